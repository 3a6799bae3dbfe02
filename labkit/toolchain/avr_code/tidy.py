"""The last improvements, once every value has its register."""

import itertools

from labkit.toolchain.avr_code.machine import FIRST_VIRTUAL, FLAGS, ZERO_REGISTER, Op, Run, X, Y, predecessors, sweep
from labkit.toolchain.avr_code.ssa import in_order, signed

_SHORT = 3  # instructions
_LARGEST_STEP = 63  # of `adiw` and `sbiw`


def tidy(runs: list[Run]) -> list[Run]:
    """The blocks in the order in which to write them."""
    _drop_repeats(runs)
    sweep(runs)
    runs = _without_detours(runs)
    sources = predecessors(runs)
    for run in runs:
        _share_endings(run, sources)
        _hoist_moves(run, sources)
    runs = _without_detours(runs)
    for run in runs:
        _step_pointers(run)
        _step_down(run)
        _reach_far_slots(run)
        _join_pairs(run)
    return _with_fewer_jumps(runs)


def _with_fewer_jumps(runs: list[Run]) -> list[Run]:
    places: dict[Run, float] = {run: place for place, run in enumerate(runs)}
    for run in runs:  # a loop that tests at its top, as a shift does, is turned to test at its end
        if len(run.after) == 1 and (top := run.after[0]) is not runs[0] and places[top] < places[run]:
            if len(top.after) == 2 and any(one.depth < top.depth for one in top.after):
                places[top] = places[run] + 0.5
    runs = sorted(runs, key=places.__getitem__)
    for run, following in itertools.pairwise(runs):  # a loop's short last test is repeated, to save a jump to it
        if len(run.after) == 1 and (last := run.after[0]) is not following and run.depth == last.depth:
            repeats = any(places[one] <= places[run] and one.depth == run.depth for one in last.after)
            if len(last.after) == 2 and len(last.ops) <= _SHORT and repeats:
                run.ops, run.after = run.ops + last.ops, last.after
    return runs


def _drop_repeats(runs: list[Run]) -> None:
    """Drop each move to a register that holds the value already."""
    sources = predecessors(runs)
    ends: dict[Run, dict[int, object]] = {}
    for run in runs:
        first, *others = [ends.get(source, {}) for source in sources[run]] or [{}]
        held = {home: value for home, value in first.items() if all(one.get(home) == value for one in others)}
        held[ZERO_REGISTER] = 0
        kept = []
        for op in run.ops:
            if op.name in ("mov", "ldi", "clr") and op.d is not None and not op.guard:
                value = op.k if op.s is None else held.setdefault(op.s, op)
                if held.get(op.d) == value:
                    continue
                held[op.d] = value
            else:
                for home in op.writes:
                    held.pop(home, None)
            kept.append(op)
        run.ops, ends[run] = kept, held


def _without_detours(runs: list[Run]) -> list[Run]:
    for run in runs:
        for place, following in enumerate(run.after):
            passed = {run}
            while not following.ops and following not in passed:
                passed.add(following)
                following = following.after[0]
            run.after[place] = following
    sources = predecessors(runs := in_order(runs[0]))
    for run in reversed(runs):
        if len(run.after) == 1 and len(sources[following := run.after[0]]) == 1:
            run.ops, run.after = run.ops + following.ops, following.after
    return in_order(runs[0], lambda run: run.depth)


def _share_endings(run: Run, sources: dict[Run, list[Run]]) -> None:
    """Where both sides of a branch load the same constant, load it once they have met."""
    if len(run.after) == 2 and all(sources[side] == [run] and side.ops and len(side.after) == 1 for side in run.after):
        one, other = sorted(run.after, key=lambda side: len(side.ops))
        load = one.ops[0]
        uses = [op for op in other.ops if load.d in op.reads or load.d in op.writes]
        same = uses and (uses[-1].name, uses[-1].k, uses[-1].guard) == ("ldi", load.k, None)
        if same and len(one.ops) == 1 and load.name == "ldi" and not load.guard and one.after == other.after:
            other.ops.remove(uses[-1])
            other.after, sources[one] = [one], [run, other]


def _hoist_moves(run: Run, sources: dict[Run, list[Run]]) -> None:
    """Moves on one side of a branch go before it where they do the other side no harm. That saves a jump."""
    for side, other in [run.after, run.after[::-1]] if len(run.after) == 2 else []:
        only_moves = all(op.name in ("mov", "ldi") and not op.guard for op in side.ops) and len(side.after) == 1
        if not only_moves or sources[side] != [run] or side.depth < run.depth:
            continue
        in_line = side.after == [other]  # then it is only skipped
        written = {home for op in side.ops for home in op.writes}
        cheap = other.depth < side.depth or (len(side.ops) <= 2 and not in_line)
        if cheap and written.isdisjoint({*other.live, *run.ops[-1].reads}):
            run.ops[-1:-1], side.ops, side.live = side.ops, [], side.after[0].live
            return


def _constant_step(ops: list[Op], low: int) -> int | None:
    """What the first two instructions add to a pair of registers, if that is all that they are for."""
    if [(op.name, op.d) for op in ops[:2]] != [("subi", low), ("sbci", low + 1)]:
        return None
    following = next((op for op in ops[2:] if FLAGS in op.reads or FLAGS in op.writes), None)
    carries = following and FLAGS in following.reads and following.name != "branch"
    if isinstance(ops[0].k, str) or isinstance(ops[1].k, str) or carries or ops[0].guard:
        return None
    return -signed(ops[1].k << 8 | ops[0].k, 16)


def _stepping(beside: Op, low: int, step: int) -> list[Op]:
    return [beside.beside("subi", low, k=-step & 255), beside.beside("sbci", low + 1, k=-step >> 8 & 255)] * (step != 0)


def _step_pointers(run: Run) -> None:
    """Let accesses step their pointer: where it is stepped next anyway, and where they take no displacement."""
    if not any(op.pointer for op in run.ops):
        return
    live_after = {op: set(live) for op, live in run.backwards() if op.pointer or op.name == "sbci"}
    place = 0
    while place < len(run.ops):
        first = run.ops[place]
        if not first.pointer or first.name.endswith("+") or first not in live_after:
            place += 1
            continue
        low, pair = first.pointer[0], {*first.pointer}
        accesses, step, stepper = [], None, []
        for at, op in enumerate(run.ops[place:], place):
            if op.pointer == first.pointer and pair.isdisjoint((op.d, op.s)):
                accesses.append(op)
            elif not pair.isdisjoint((*op.reads, *op.writes)) or _uses_frame(op, low):
                step = _constant_step(run.ops[at:], low)
                stepper = run.ops[at : at + 2] * (step is not None and FLAGS not in live_after.get(run.ops[at + 1], ()))
                break
        accesses = accesses or [first]
        offsets = [int(op.k) for op in accesses]
        steps_all_the_way = bool(stepper) and [at for at, _ in itertools.groupby(offsets)] == list(range(step or 0))
        if steps_all_the_way or low == X or first.name == "lpm":
            _walk(
                run, accesses, stepper, step if stepper and step else 0, not pair.isdisjoint(live_after[accesses[-1]])
            )
        for op in accesses:
            del live_after[op]


def _step_down(run: Run) -> None:
    """An access can also step its pointer down by one beforehand."""
    for place in reversed(range(2, len(run.ops))):
        op = run.ops[place]
        plain = op.name in ("ld", "st") and op.k == 0 and op.d not in op.pointer and op.s not in op.pointer
        if plain and _constant_step(run.ops[place - 2 :], op.pointer[0]) == -1 and not _flags_wanted(run.ops[place:]):
            op.name, run.ops[place - 2].name, run.ops[place - 1].name = f"{op.name}-", "", ""
    run.ops = [op for op in run.ops if op.name]


def _flags_wanted(ops: list[Op]) -> bool:
    return next((FLAGS in op.reads for op in ops if FLAGS in op.reads or FLAGS in op.writes), False)


def _uses_frame(op: Op, low: int) -> bool:
    return low == Y and max(op.d or 0, op.s or 0) >= FIRST_VIRTUAL


def _walk(run: Run, accesses: list[Op], stepper: list[Op], step: int, still_wanted: bool) -> None:
    """Move the pointer to each access in turn, and leave it `step` beyond where it began."""
    low, at = accesses[0].pointer[0], 0
    goals = [*(int(op.k) for op in accesses[1:]), step if still_wanted else None]
    for op, goal in zip(accesses, goals, strict=True):
        place, offset = run.ops.index(op), int(op.k)
        run.ops[place:place] = _stepping(op, low, offset - at)
        op.k, at = 0, offset
        if goal is not None and goal > at and op.s not in op.pointer:
            op.name, at = f"{op.name}+", at + 1
    if still_wanted:
        place = run.ops.index(stepper[0]) if stepper else run.ops.index(accesses[-1]) + 1
        run.ops[place : place + len(stepper)] = _stepping(accesses[-1], low, step - at)


def _reach_far_slots(run: Run) -> None:
    """Move Y up for the bytes of the frame that no displacement reaches. Such frames begin with those bytes."""
    if all(max(op.d or 0, op.s or 0) < FIRST_VIRTUAL + _LARGEST_STEP for op in run.ops):
        return
    carrying, flags_live = set(), False
    for op in reversed(run.ops):
        flags_live = FLAGS in op.reads or (flags_live and FLAGS not in op.writes)
        if flags_live:
            carrying.add(op)
    ops: list[Op] = []
    back: list[Op] = []  # the last instructions, if they moved Y back
    for op in run.ops:
        step = max(0, max(op.d or 0, op.s or 0) - FIRST_VIRTUAL) // _LARGEST_STEP * _LARGEST_STEP
        op.d, op.s = (one - step if one and one >= FIRST_VIRTUAL else one for one in (op.d, op.s))
        moved = [*_stepping(op, Y, step), op, *_stepping(op, Y, -step)]
        if step and op in carrying:
            spare = 2 + (2 in (op.d, op.s))
            keep, restore = [op.beside("push", s=spare), op.beside("save", spare)], op.beside("restore", s=spare)
            moved = [*keep, *moved, restore, op.beside("pop", spare)]
        elif step and _constant_step(back, Y) == -step:
            del ops[-2:], moved[:2]
        ops += moved
        back = moved[-2:]
    run.ops = ops


def _join_pairs(run: Run) -> None:
    """Two bytes at once: `movw`, `adiw` and `sbiw`."""
    ops, place = run.ops, 0
    while place < len(ops) - 1:
        first, second = ops[place : place + 2]
        if first.is_copy and second.is_copy:
            (d, s), (other_d, other_s) = sorted((op.d or 0, op.s or 0) for op in (first, second))
            if (other_d, other_s) == (d + 1, s + 1) and d % 2 == s % 2 == 0 and max(d, s) < FLAGS:
                ops[place : place + 2] = [first.beside("movw", d, s)]
        elif first.name == "subi" and first.d in (24, 26, 28, 30):
            step = _constant_step(ops[place:], first.d)
            if step and abs(step) <= _LARGEST_STEP:
                ops[place : place + 2] = [first.beside("adiw" if step > 0 else "sbiw", first.d, k=abs(step))]
        place += 1
