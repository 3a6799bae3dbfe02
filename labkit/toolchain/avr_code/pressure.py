"""Changing which values are alive together, according to how many registers there are for them."""

import itertools
from collections import Counter, defaultdict

from labkit.toolchain.avr_code.machine import FIRST_VIRTUAL, FLAGS, UNSAVED, ZERO_REGISTER, Op, Run

_NEAR = 10  # instructions between two uses that share one load from the frame


def hoist_constants(runs: list[Run]) -> None:
    """Load an innermost loop's constants before it begins, as far as it has registers to spare."""
    writers = Counter(register for run in runs for op in run.ops for register in op.writes)
    bodies: dict[Run | None, list[Run]] = defaultdict(list)
    for run in runs:
        bodies[run.entrance].append(run)
    for entrance, body in bodies.items():
        if not entrance or any(run in bodies or any(op.is_call for op in run.ops) for run in body):
            continue
        crowds = (len(live - {ZERO_REGISTER, FLAGS}) for run in body for _, live in run.backwards())
        constants = [
            (run, op)
            for run in body
            for op in run.ops
            if op.name == "ldi" and op.k != 0 and op.d and op.d >= FIRST_VIRTUAL and writers[op.d] == 1
        ]
        hoisted: dict[int | str, int] = {}
        names, room = {}, UNSAVED - max(crowds, default=0)
        for run, op in constants:
            if op.d and (op.k in hoisted or len(hoisted) < room):
                run.ops.remove(op)
                names[op.d] = hoisted.setdefault(op.k, op.d)
                entrance.ops[:0] = [op] * (names[op.d] == op.d)
        for op in (op for run in runs for op in run.ops if not names.keys().isdisjoint(op.reads)):
            op.rename(names)


def work_on_copies(runs: list[Run], in_frame: set[int], unused: int) -> None:
    """Where a value that lives in the frame is used several times close together, use a register meanwhile.

    The registers from `unused` on are free.
    """
    fresh = itertools.count(unused)
    for run in runs:
        spells: list[tuple[int, list[int]]] = []  # a value, and the places of the instructions that use it
        current: dict[int, list[int]] = {}
        for place, op in enumerate(run.ops):
            if op.is_call:
                current = {}
            for value in sorted(in_frame.intersection((*op.reads, *op.writes))):
                if value not in current or place - current[value][-1] > _NEAR:
                    current[value] = []
                    spells.append((value, current[value]))
                current[value].append(place)
        before: dict[int, list[Op]] = defaultdict(list)
        after: dict[int, list[Op]] = defaultdict(list)
        for value, places in spells:
            ops = [run.ops[place] for place in places]
            if len(ops) > 1 or not ops[0].is_copy:
                copy = next(fresh)
                before[places[0]].append(ops[0].beside("mov", copy, value))  # swept away if it is not read
                for place in [place for place in places if value in run.ops[place].writes][-1:]:
                    after[place].append(run.ops[place].beside("mov", value, copy))
                for op in ops:
                    op.rename({value: copy})
        run.ops = [one for place, op in enumerate(run.ops) for one in (*before[place], op, *after[place])]
