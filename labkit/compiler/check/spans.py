"""The range of a whole number, and how each operator changes it."""

import math
from typing import NamedTuple

from labkit.compiler import types as t

_LONGEST_SHIFT = 40  # beyond every type, so a longer one tells nothing more
_HUGE = 1 << 200


class Span(NamedTuple):
    """An end is infinite where a loop may carry the number any distance."""

    low: float
    high: float

    @staticmethod
    def of(kind: t.Scalar) -> "Span":
        return Span(kind.min, kind.max)

    def __or__(self, other: "Span") -> "Span":
        return Span(min(self.low, other.low), max(self.high, other.high))

    def __and__(self, other: "Span") -> "Span":
        return Span(max(self.low, other.low), min(self.high, other.high))

    def fits(self, kind: t.Scalar) -> bool:
        return kind.min <= self.low and self.high <= kind.max

    @property
    def bounded(self) -> bool:
        return -math.inf < self.low and self.high < math.inf

    @property
    def room(self) -> "Span":
        """What a type should hold for it: without a known end, at least what an `i16` does."""
        low = min(self.high, t.I16.min) if self.low == -math.inf else self.low
        return Span(low, max(self.low, t.I16.max) if self.high == math.inf else self.high)

    @property
    def tamed(self) -> "Span":
        """With no end where that would be too large to work with."""
        low, high = min(self.low, _HUGE), max(self.high, -_HUGE)
        return Span(low if low >= -_HUGE else -math.inf, high if high <= _HUGE else math.inf)

    @property
    def size(self) -> float:
        return max(-self.low, self.high)


ZERO = Span(0, 0)


def hull(*spans: Span) -> Span:
    return Span(min(span.low for span in spans), max(span.high for span in spans))


def span_of(op: str, a: Span, b: Span = ZERO) -> Span:
    """A span that holds every result of `op`, in Python's arithmetic."""
    match op:
        case "+":
            return Span(a.low + b.low, a.high + b.high)
        case "-":
            return Span(a.low - b.high, a.high - b.low)
        case "*":
            products = [x * y if x and y else 0 for x in a for y in b]
            return Span(min(products), max(products))
        case "neg":
            return Span(-a.high, -a.low)
        case "~":
            return Span(-a.high - 1, -a.low - 1)
        case "abs":
            return Span(max(0, a.low, -a.high), a.size)
        case "min" | "max":
            pick = min if op == "min" else max
            return Span(pick(a.low, b.low), pick(a.high, b.high))
        case "select":
            return a | b
        case "<<":
            shifted = span_of("*", a, _powers(b))
            return shifted | ZERO if b.low < 0 else shifted
        case ">>":
            return _quotient(a, _powers(b | Span(_LONGEST_SHIFT, _LONGEST_SHIFT) if b.low < 0 else b))
        case "//":
            return _quotient(a, b)
        case "trunc_div":
            return span_of("+", _quotient(a, b), Span(0, int(a.low < 0 or b.low < 0)))
        case "%" | "trunc_mod":
            return _remainder(op, a, b)
        case "&" if a.low >= 0 or b.low >= 0:
            return Span(0, min(span.high for span in (a, b) if span.low >= 0))
    size = max(a.high, b.high, -a.low - 1, -b.low - 1)
    top = size if size == math.inf else (1 << int(size).bit_length()) - 1
    return Span(0 if min(a.low, b.low) >= 0 else -top - 1, top)


def _powers(count: Span) -> Span:
    return Span(*(1 << int(min(max(end, 0), _LONGEST_SHIFT)) for end in count))


def _quotient(a: Span, b: Span) -> Span:
    if b.low < 0:
        return Span(-a.size, a.size)
    divisors = (max(b.low, 1), min(max(b.high, 1), _HUGE * 2))
    ends = [end if math.isinf(end) else end // divisor for end in a for divisor in divisors]
    quotient = Span(min(ends), max(ends))
    return quotient | ZERO if b.low == 0 else quotient


def _remainder(op: str, a: Span, b: Span) -> Span:
    if op == "trunc_mod":
        rest = (a | ZERO) & Span(1 - max(b.size, 1), max(b.size, 1) - 1)
    elif a.low >= 0 and b.low >= 0:
        rest = Span(0, min(a.high, max(b.high - 1, 0)))
    else:
        rest = Span(min(b.low + 1, 0), max(b.high - 1, 0))
    return rest | a if b.low <= 0 <= b.high else rest  # `a % 0` is `a`
