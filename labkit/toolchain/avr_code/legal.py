"""Making every instruction one that the AVR has, whichever registers or bytes of the frame its operands were given."""

from collections.abc import Sequence

from labkit.toolchain.avr_code.machine import (
    CLASSES,
    FIRST_VIRTUAL,
    FLAGS,
    SPARE,
    UPPER,
    ZERO_REGISTER,
    Guard,
    Op,
    Run,
    X,
    Z,
)

_WITH_REGISTER = {"ldi": "mov", "subi": "sub", "sbci": "sbc", "andi": "and", "ori": "or", "cpi": "cp"}
_ANY = (SPARE, *range(25, 1, -1))


def legalise(run: Run, usable: set[int]) -> None:
    """`usable` are the registers that the function may change."""
    dirty, multiplying = set(), False  # the instructions at which r1 does not hold zero
    for op in run.ops:
        if multiplying:
            dirty.add(op)
        multiplying = op.name != "clr" and (multiplying or op.name.startswith("mul"))
    backwards = []
    for op, live in run.backwards():
        backwards += [op] if _is_legal(op) else _Mender(op, live, usable).mended(op not in dirty)[::-1]
    run.ops = backwards[::-1]


def _is_legal(op: Op) -> bool:
    if op.is_copy:
        return min(op.d or 0, op.s or 0) < FIRST_VIRTUAL
    allowed = CLASSES.get(op.name, range(FLAGS))
    return (op.d is None or op.d in allowed) and (op.s is None or op.s in allowed) and (op.guard or [0])[0] < FLAGS


class _Mender:
    def __init__(self, op: Op, live: set[int], usable: set[int]) -> None:
        self.op, self.free = op, usable - live - {*op.reads}
        self.busy = {*op.reads, op.d}
        self.before: list[Op] = []
        self.after: list[Op] = []

    def borrow(self, allowed: Sequence[int]) -> int:
        """A register that holds nothing just now, or else one that is put back afterwards."""
        candidates = [one for one in (Z + 1, X + 1, Z, X, *_ANY) if one in allowed and one not in self.busy]
        candidates.sort(key=lambda one: one != SPARE)
        register = next((one for one in candidates if one in self.free), candidates[-1])
        self.busy.add(register)
        if register in self.free:
            return register
        if SPARE in self.free and SPARE not in self.busy and SPARE not in self.op.writes:
            self.busy.add(SPARE)
            self.before.append(self.op.beside("mov", SPARE, register))
            self.after.insert(0, self.op.beside("mov", register, SPARE))
        else:
            self.before.append(self.op.beside("push", s=register))
            self.after.insert(0, self.op.beside("pop", register))
        return register

    def fetch(self, home: int, allowed: Sequence[int], reads: bool = True, writes: bool = False) -> int:
        if home in allowed:
            return home
        register = self.borrow(allowed)
        self.before += [self.op.beside("mov", register, home)] * reads
        self.after[:0] = [self.op.beside("mov", home, register)] * writes
        return register

    def mended(self, has_zero: bool) -> list[Op]:
        old = self.op
        op = old.beside(old.name, old.d, old.s, old.k)
        op.pointer, allowed = old.pointer, CLASSES.get(old.name, range(FLAGS))
        if op.name in _WITH_REGISTER and op.d is not None and op.d not in UPPER:
            if op.k == 0 and has_zero:
                op.name, op.s, allowed = _WITH_REGISTER[op.name], ZERO_REGISTER, range(FLAGS)
            elif op.d < FIRST_VIRTUAL:
                op.name, op.s, allowed = _WITH_REGISTER[op.name], self.borrow(UPPER), range(FLAGS)
                self.before.append(old.beside("ldi", op.s, k=op.k))
        if old.guard:
            op.guard = Guard(self.fetch(old.guard.register, range(FLAGS)), old.guard.bit)
        if op.s is not None:
            op.s = self.fetch(op.s, allowed)
        if op.d is not None and not op.is_copy:
            op.d = self.fetch(op.d, allowed, op.d in old.reads, op.d in old.writes and not op.name.startswith("mul"))
        return [*self.before, op.refresh(), *self.after]
