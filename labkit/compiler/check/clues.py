"""The type of a variable that starts as a plain number, as in `total = 0`, from all that its function does with it."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from labkit.compiler import types as t
from labkit.compiler.check.spans import ZERO, Span, hull

_PATIENCE = 4  # how often a span may grow round a loop before it counts as endless


class Verdict(NamedTuple):
    storage: t.Scalar
    typed: bool  # it has the type of the values given to it, as if that were its annotation
    guarded: bool  # its value matters, and may not fit


@dataclass(eq=False)
class Clue:
    """What the passes so far have found out about one variable. It only ever grows."""

    span: Span = ZERO  # of every value given to it, had none wrapped
    carried: Span | None = None  # of those that go round a loop
    written: Span = ZERO  # of the literals and the types in those values
    room: Span = ZERO  # what it needs even if `span` is endless
    plain: Span = ZERO  # of the values that have no type and a known end
    given: set[t.Scalar] = field(default_factory=set)  # the types of the others
    met: list[t.Scalar] = field(default_factory=list)  # the types that it is used with
    named_bits: int = 0  # the width of the widest of those that the text names
    exact: bool = False  # some use needs its whole value, not only its low bits
    whole: bool = False  # some use needs a whole number
    real: bool = False  # some use needs an f32
    computed: bool = False  # it is given more than literals
    accumulates: bool = False  # it is worked out from itself, or from other plain numbers with no known end
    untyped: bool = False  # some use has room for more than the types given to it, or divides it
    fixed: t.Scalar | None = None  # by an annotation further down, or by being given an f32
    growths: int = 0

    def meet(self, kind: t.Scalar | None, exact: bool) -> None:
        self.whole = True
        self.exact |= exact
        if kind and kind not in self.met:
            self.met.append(kind)

    def carry(self, span: Span, known: Span, from_itself: bool) -> Span:
        """Note a value that goes round a loop, where the variable was `known` to lie. It may go on growing."""
        if span | known != known:
            self.growths += 1
            if from_itself or self.growths > _PATIENCE:
                low, high = span
                span = Span(-math.inf if low < known.low else low, math.inf if high > known.high else high)
            self.carried = span | self.carried if self.carried else span
        return span

    def verdict(self) -> Verdict:
        if self.fixed or (self.real and not self.whole and not self.computed):
            return Verdict(self.fixed or t.F32, True, False)
        met = [*self.met, *[t.I32] * self.real]
        for kind in self.given:
            if hull(self.plain, self.written, *map(Span.of, self.given)).fits(kind):
                roomier = self.untyped or self.real or self.named_bits > kind.bits
                if self.span.fits(kind) or not (roomier and self.accumulates) or kind.bits == 32:
                    return Verdict(kind, True, False)
        storage = self._storage(met)
        return Verdict(storage, False, (self.exact or self.real) and not self.span.fits(storage))

    def _storage(self, met: list[t.Scalar]) -> t.Scalar:
        narrow = [kind for kind in met if kind in (t.U8, t.I8, t.I16)]
        for kind in (*narrow, t.I16, t.U16):
            if self.span.fits(kind) and (kind in met or self.exact or self.real or not met):
                return kind
        widest = sorted(met, key=lambda kind: -kind.bits)
        if met and not self.exact and not self.real:
            return t.I16 if self.span.fits(t.I16) and widest[0].bits == 32 else widest[0]
        if t.U32 in met and (self.written | self.room).low >= 0 and not self.span.bounded:
            return t.U32  # nothing else can be compared with a u32
        needed = self.span.room | self.room
        bits = widest[0].bits if met and not self.span.bounded else 16
        holders = (kind for kind in (*widest, t.I16, t.U16, t.I32, t.U32) if kind.bits >= bits and needed.fits(kind))
        return next(holders, t.U32 if needed.low >= 0 else t.I32)
