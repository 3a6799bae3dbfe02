"""Operators on fixed-point numbers, as operations on their integers."""

import ast
import math
from fractions import Fraction

from labkit.compiler import ir
from labkit.compiler import types as t
from labkit.compiler.check import arithmetic, conversions
from labkit.compiler.check.chip_calls import call_runtime
from labkit.compiler.check.fixed_casts import (
    floored,
    implied,
    kind_of,
    literal,
    plain_number,
    raw,
    shared_type,
    truncated,
    wrapped,
)
from labkit.compiler.check.operands import Loose, Operand, Static, as_whole, own_type, resized
from labkit.compiler.check.operators import COMPARISONS, join, operate, truth
from labkit.compiler.check.ordering import in_order
from labkit.compiler.check.scope import Scope
from labkit.compiler.check.spans import ZERO, Span

_AS_INTEGERS = {"+", "-", "%", "neg", "abs", "min", "max"}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}


def rule(scope: Scope, op: str, operands: list[Operand], node: ast.AST) -> Operand | None:
    numbers = all(isinstance(own_type(operand), t.Scalar | None) for operand in operands)
    if not numbers or op == "@" or not (kind := shared_type(scope, operands, node)):
        return None
    a, b = operands[0], operands[-1]
    if op in COMPARISONS:
        return _compare(scope, op, a, b, kind, node)
    if op in ("<<", ">>") or op not in {"*", "/", "//", *_AS_INTEGERS}:
        raise scope.error(node, f"`{op}` is for integers. Multiply or divide by a power of two, or use its `.raw`.")
    if op == "*" and own_type(a) != kind and not isinstance(own_type(a), t.FixedType):
        if (product := _scaled(scope, op, b, a, node, mirrored=True)) is not None:
            return product
    elif op in ("*", "/") and own_type(a) == kind and (scaled := _scaled(scope, op, a, b, node)) is not None:
        return scaled
    args = [implied(scope, operand, kind, node) for operand in operands]
    if op in ("*", "/"):
        return call_runtime(scope, "fixed_mul" if op == "*" else "fixed_div", list(args), node)
    if op == "//":
        whole = in_order(args, lambda ordered: ir.Operation(kind.raw, op, list(map(raw, ordered)), node))
        return implied(scope, whole, kind, node)
    return in_order(args, lambda ordered: ir.Operation(kind, op, list(map(raw, ordered)), node))


def _scaled(scope: Scope, op: str, x: Operand, by: Operand, node: ast.AST, mirrored: bool = False) -> ir.Expr | None:
    """`x` times or over a whole number or a power of two, which needs no wider product."""
    kind = kind_of(x := conversions.typed(scope, x, node))
    if (number := plain_number(by)) is not None:
        if not float(number).is_integer():
            number = float(kind.meaning(int(literal(scope, by, kind, node).value)))
        factor = Fraction(number)
        factor = factor if op == "*" or not factor else 1 / factor
        if factor.denominator > 1 and abs(factor.numerator) > 1:
            return None
        op, by = ("*", Static(int(factor))) if factor.denominator == 1 else ("/", Static(int(1 / factor)))
    if (whole := as_whole(by)) is None:
        return None
    if op == "/":
        quotient = operate(scope, "//", [_unnamed(raw(x)), whole], node)
        return wrapped(conversions.typed(scope, quotient, node), kind, node)
    args = [raw(x), arithmetic.cast(scope, whole, kind.raw)]
    return in_order(args[::-1] if mirrored else args, lambda ordered: ir.Operation(kind, "*", ordered, node))


def _unnamed(number: ir.Expr) -> Loose:
    """An integer whose arithmetic is exact, since the text does not name its type."""
    return Loose(number, Span.of(number.scalar), Span.of(number.scalar))


def _compare(scope: Scope, op: str, a: Operand, b: Operand, kind: t.FixedType, node: ast.AST) -> Operand:
    """A comparison is exact: a literal is not rounded first, nor does a whole number wrap."""
    if plain_number(a) is not None:
        op, a, b = _MIRRORED[op], b, a
    if (number := plain_number(b)) is not None and math.isfinite(number):
        steps = Fraction(number) * 2**kind.fraction_bits
        limit = math.ceil(steps) if op in ("<", ">=") else math.floor(steps)
        if (op in ("==", "!=") and limit != steps) or not kind.min <= limit <= kind.max:
            always = op == "!=" or (op != "==" and (op in ("<", "<=")) == (limit > kind.max))
            body: list[ir.Stmt] = []
            conversions.reusable(scope, a, body, node)
            return conversions.block(scope, body, ir.Const(t.BOOL, always))
        b = wrapped(ir.Const(kind.raw, limit, getattr(b, "name", "")), kind, node)
    if as_whole(a) or as_whole(b):
        return _compare_with_whole(scope, op, a, b, node)
    args = [raw(implied(scope, operand, kind, node)) for operand in (a, b)]
    return in_order(args, lambda ordered: ir.Operation(t.BOOL, op, ordered, node))


def _compare_with_whole(scope: Scope, op: str, a: Operand, b: Operand, node: ast.AST) -> Operand:
    body: list[ir.Stmt] = []
    a, b = (conversions.reusable(scope, operand, body, node) for operand in (a, b))
    op, x, whole = (_MIRRORED[op], b, a) if as_whole(a) else (op, a, b)
    assert isinstance(x, ir.Expr)
    ways = {"<": ["floor"], ">=": ["floor"], ">": ["ceil"], "<=": ["ceil"]}.get(op, ["floor", "ceil"])
    tests = [truth(scope, operate(scope, op, [whole_part(scope, way, x, node), whole], node), node) for way in ways]
    return conversions.after(scope, body, join("and" if op == "==" else "or", tests), node)


def whole_part(scope: Scope, way: str, x: ir.Expr, node: ast.AST) -> Loose:
    """`x` as a whole number. The `way` is "floor", "ceil", "trunc" or "round"."""
    kind = kind_of(x)
    body: list[ir.Stmt] = []
    if way in ("floor", "trunc"):
        whole = floored(x) if way == "floor" else truncated(x)
    else:
        x = conversions.once(x, body)
        whole = ir.Operation(
            kind.raw, "+", [floored(x), resized(call_runtime(scope, f"{way}_goes_up", [x], node), kind.raw)]
        )
    span = Span(kind.min >> kind.fraction_bits, (kind.max >> kind.fraction_bits) + (way in ("ceil", "round")))
    return Loose(conversions.block(scope, body, whole), span, ZERO)
