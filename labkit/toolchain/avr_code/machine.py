"""AVR instructions in blocks, on as many one-byte registers as they like."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from labkit.toolchain.avr_code.ssa import Place

SPARE, ZERO_REGISTER, X, Y, Z, FLAGS = 0, 1, 26, 28, 30, 32
FIRST_VIRTUAL = 64  # once registers are allotted, numbers from here on are bytes of the frame
CALLER_SAVED = (SPARE, *range(18, 28), Z, Z + 1)
CALLEE_SAVED = (*range(2, 18), Y, Y + 1)
UNSAVED = 12  # registers that a function may use without saving them
UPPER = range(16, 32)  # only these take a constant operand
# The registers that an instruction's operands must be in, where not any will do.
CLASSES = dict.fromkeys(["ldi", "subi", "sbci", "andi", "ori", "cpi", "muls"], UPPER) | {"mulsu": range(16, 24)}

_WRITES_ONLY = {"mov", "ldi", "ld", "lds", "lpm", "sign", "clr", "pop"}
_READS_ONLY = {"cp", "cpc", "cpi", "mul", "muls", "mulsu"}
_READS_FLAGS = {"adc", "sbc", "sbci", "cpc", "rol", "ror", "sign", "branch"}
_KEEPS_CARRY = {"mov", "ldi", "ld", "lds", "lpm", "st", "sts", "swap", "clr", "push", "pop", "branch", "bit", "ret"}
_EFFECTS = {"st", "sts", "push", "pop", "call", "ret", "branch", "bit"}


class Guard(NamedTuple):
    """An instruction with one runs only if this bit is set."""

    register: int
    bit: int


class Op:
    """An instruction by its mnemonic, with a target `d`, a source `s` and a constant `k`. Besides the AVR's own:

    sign: d is minus the carry          ld, st, lpm: at `pointer` plus k          helper: a call without effects
    branch: to the block's first successor on the condition k                     bit: likewise, if bit k of s is set
    save, restore: the flags
    """

    __slots__ = ("name", "d", "s", "k", "pointer", "guard", "place", "reads", "writes", "essential")

    def __init__(self, name: str, d: int | None = None, s: int | None = None, k: int | str = 0) -> None:
        self.name, self.d, self.s, self.k = name, d, s, k
        self.pointer: tuple[int, ...] = ()
        self.guard: Guard | None = None
        self.place: Place | None = None
        self.reads: list[int] = []
        self.writes: list[int] = []
        self.essential = name in _EFFECTS
        self.refresh()

    def refresh(self) -> "Op":
        """Work out what it reads and writes. Calls and returns are told."""
        name, d = self.name, self.d
        if name not in ("call", "helper", "ret"):
            self.reads = [*self.pointer] if self.s is None else [self.s, *self.pointer]
            self.writes = [] if name in _KEEPS_CARRY else [FLAGS]
            if d is not None and (self.guard or name not in _WRITES_ONLY):
                self.reads.append(d)
            if d is not None and name not in _READS_ONLY:
                self.writes.append(d)
            if name in _READS_FLAGS:
                self.reads.append(FLAGS)
            if name.startswith("mul"):
                self.writes += [SPARE, ZERO_REGISTER]
            if self.guard:
                self.reads.append(self.guard.register)
        return self

    def rename(self, names: dict[int, int]) -> "Op":
        self.d, self.s = (one if one is None else names.get(one, one) for one in (self.d, self.s))
        if self.pointer:
            self.pointer = tuple(names.get(one, one) for one in self.pointer)
        if self.guard:
            self.guard = Guard(names.get(self.guard.register, self.guard.register), self.guard.bit)
        return self.refresh()

    def beside(self, name: str, d: int | None = None, s: int | None = None, k: int | str = 0) -> "Op":
        """Another instruction for the same line of C."""
        other = Op(name, d, s, k)
        other.place = self.place
        return other

    @property
    def is_call(self) -> bool:
        return self.name in ("call", "helper")

    @property
    def is_copy(self) -> bool:
        return self.name == "mov" and not self.guard


@dataclass(eq=False)
class Run:
    """A block of instructions."""

    depth: int  # of loops
    entrance: "Run | None" = None  # what runs before its innermost loop, and on every way there
    ops: list[Op] = field(default_factory=list)
    after: list["Run"] = field(default_factory=list)
    live: set[int] = field(default_factory=set)  # on entry

    @property
    def weight(self) -> int:
        """A guess at how often it runs."""
        return 6 ** min(self.depth, 4)

    def live_out(self) -> set[int]:
        return {ZERO_REGISTER}.union(*(following.live for following in self.after))

    def backwards(self) -> Iterator[tuple[Op, set[int]]]:
        """Each instruction from the last, with what is live after it, in one set that changes."""
        live = self.live_out()
        for op in reversed(self.ops):
            yield op, live
            live.difference_update(op.writes)
            live.update(op.reads)


def sweep(runs: list[Run]) -> None:
    """Find what is live, and drop each instruction whose results are not."""
    sources = predecessors(runs)
    for run in runs:
        run.live = set()
    kept: dict[Run, list[Op]] = {}
    stale = set(runs)
    while stale:
        for run in reversed(runs):
            if run in stale:
                stale.remove(run)
                live, kept[run] = run.live_out(), []
                for op in reversed(run.ops):
                    if op.essential or not live.isdisjoint(op.writes):
                        live.difference_update(op.writes)
                        live.update(op.reads)
                        kept[run].append(op)
                if live != run.live:
                    run.live = live
                    stale.update(sources[run])
    for run in runs:
        run.ops = kept[run][::-1]


def predecessors(runs: list[Run]) -> dict[Run, list[Run]]:
    found: dict[Run, list[Run]] = {run: [] for run in runs}
    for run in runs:
        for following in run.after:
            found[following].append(run)
    return found
