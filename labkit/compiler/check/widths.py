"""Which type a statement's whole numbers are worked out in.

If a type that the statement names holds all of its numbers, the work is done in that and wraps there. Otherwise
nobody has written a width down, so there is no working type (None) and the result must be Python's.
"""

import ast
from collections.abc import Iterator

from labkit.compiler import ir
from labkit.compiler import types as t
from labkit.compiler.check.operands import Formula, Loose, Static, Whole
from labkit.compiler.check.spans import Span, hull, span_of

# The low bits of these results depend only on the low bits of their operands.
MODULAR = {"+", "-", "*", "&", "|", "^", "<<", "neg", "~", "select"}


def formula(
    op: str, args: list[Whole], node: ast.AST, extra: ir.Expr | None = None, count: Span | None = None
) -> Formula:
    result = span_of(op, *map(span, args), *([count] if count else [])).tamed
    return Formula(op, args, node, result, frozenset().union(*map(named, args)), extra)


def span(number: Whole) -> Span:
    if isinstance(number, Static | ir.Const):
        assert isinstance(number.value, int)
        return Span(number.value, number.value)
    return number.span if isinstance(number, Loose | Formula) else Span.of(number.scalar)


def named(number: Whole) -> frozenset[t.Scalar]:
    match number:
        case Formula():
            return number.named
        case Loose(named=t.Scalar() as kind) | ir.Expr(type=t.Scalar() as kind):
            return frozenset([kind])
    return frozenset()


def leaves(number: Whole) -> Iterator[ir.Expr | Static | Loose]:
    if isinstance(number, Formula):
        for arg in number.args:
            yield from leaves(arg)
    else:
        yield number


def written(number: Whole) -> Span:
    """What the literals and the types in `number` ask of a type that takes it."""
    match number:
        case Formula(op="&", args=[Static(value=int(mask)), other] | [other, Static(value=int(mask))]) if mask < 0:
            return written(other) | Span(0, ~mask)  # `flags & ~4` suits an unsigned type, although ~4 is -5
        case Formula():
            return hull(*map(written, number.args))
        case Loose():
            return number.written
        case ir.Expr():
            return Span.of(number.scalar)
    return span(number)


def loses_all(number: Formula, kind: t.Scalar) -> bool:
    """Whether this is a constant shift by all of `kind`, of something that a wider type would keep."""
    if number.op not in ("<<", ">>") or not isinstance(number.extra, ir.Const) or number.extra.value < kind.bits:
        return False
    return number.op == "<<" or not span(number.args[0]).fits(kind)


def admits(kind: t.Scalar, number: Whole) -> bool:
    """Whether `number` can be worked out in `kind` with no cast."""
    if not named(number):
        return span(number).fits(kind) or written(number).fits(kind)
    if not isinstance(number, Formula):
        return written(number).fits(kind)
    masked = number.op == "&" and any(isinstance(arg, Static) for arg in number.args)
    parts = [arg for arg in number.args if not (masked and _is_mask(arg, kind))]
    return not loses_all(number, kind) and all(admits(kind, part) for part in parts)


def _is_mask(number: Whole, kind: t.Scalar) -> bool:
    return isinstance(number, Static) and ~kind.max <= span(number).low < 0


def stays_in(kind: t.Scalar, number: Whole) -> bool:
    """Whether no step of `number` can leave `kind`."""
    parts = number.args if isinstance(number, Formula) else []
    return span(number).fits(kind) and all(stays_in(kind, part) for part in parts)


def plain_parts(number: Whole) -> Iterator[Whole]:
    """The largest parts of `number` in which nothing has a type."""
    if not named(number):
        yield number
    elif isinstance(number, Formula):
        for arg in number.args:
            yield from plain_parts(arg)


def working_type(*numbers: Whole, cast: t.Scalar | None = None) -> t.Scalar | None:
    """The type for these numbers together, where no place that they go to names one. They may be about to be `cast`."""
    kinds = frozenset().union(*map(named, numbers))
    own = next((kind for kind in kinds if all(admits(kind, number) for number in numbers)), None)
    parts = [part for number in numbers for part in plain_parts(number) if not isinstance(part, Static)]
    if own and own.bits == 8 and any(written(part).size > own.max + 1 for part in parts):
        own = None  # a counter is an i16, even if it stays small
    if cast is None or not kinds or (own and own.bits >= cast.bits):
        return own
    if own and len(kinds) == 1 and all(span(part).fits(own) for part in parts):
        return own  # `i32(a * b)` has always been the product at the width of a and b
    return cast if all(admits(cast, number) for number in numbers) else None
