"""Functions of one f32 or one `Fixed`: roots, rounding, and those that only f32 has."""

import ast

from labkit.compiler import ir
from labkit.compiler import types as t
from labkit.compiler.check import conversions, fixed_casts, fixed_point, widths
from labkit.compiler.check.chip_calls import call_runtime
from labkit.compiler.check.conversions import coerce
from labkit.compiler.check.operands import Loose, Operand, as_whole, is_real, own_type
from labkit.compiler.check.operators import operate
from labkit.compiler.check.scope import Scope
from labkit.compiler.check.spans import ZERO, Span


def as_f32(scope: Scope, x: Operand, node: ast.AST) -> ir.Expr:
    """`float(x)`. Arithmetic on narrow integers inside it gives Python's answer."""
    whole = as_whole(x)
    if whole and all(kind.bits < 32 for kind in widths.named(whole)):
        return coerce(scope, x, t.F32, node)
    return conversions.cast(scope, x, t.F32, node)


def in_f32(scope: Scope, name: str, args: list[Operand], node: ast.AST) -> ir.Expr:
    """A function of the runtime's that takes only f32. For fixed point, the result is converted back."""
    result = call_runtime(scope, name, [as_f32(scope, arg, node) for arg in args], node)
    kind = fixed_casts.shared_type(scope, args, node)
    return conversions.cast(scope, result, kind, node) if kind and result.type == t.F32 else result


def root(scope: Scope, x: Operand, node: ast.AST) -> ir.Expr:
    if isinstance(own_type(x), t.FixedType):
        return call_runtime(scope, "fixed_sqrt", [x], node)
    return ir.Operation(t.F32, "sqrt", [as_f32(scope, x, node)], node)


def rounded(scope: Scope, way: str, x: Operand, node: ast.AST) -> ir.Expr:
    """`x` made whole, in its own type. The `way` is "floor", "ceil", "trunc" or "round"."""
    if isinstance(x, ir.Expr) and isinstance(kind := x.type, t.FixedType):
        if way == "floor":
            whole_bits = kind.convert(-1 << kind.fraction_bits)
            return ir.Operation(kind, "&", [fixed_casts.raw(x), ir.Const(kind.raw, whole_bits)], node)
        return conversions.cast(scope, fixed_point.whole_part(scope, way, x, node), kind, node)
    value = coerce(scope, x, t.F32, node)
    if way in ("floor", "round"):
        return ir.Operation(t.F32, way, [value], node)
    return call_runtime(scope, f"{way}_f32", [value], node)


def to_whole(scope: Scope, way: str, x: Operand, node: ast.AST) -> Operand:
    """`x` as a whole number, which like Python's has no type of its own."""
    if whole := as_whole(x):
        return whole
    if isinstance(x, ir.Expr) and isinstance(x.type, t.FixedType):
        return fixed_point.whole_part(scope, way, x, node)
    if way in ("floor", "ceil"):
        x = rounded(scope, way, x, node)
    return Loose(call_runtime(scope, "round_to_int" if way == "round" else "int_of", [x], node), Span.of(t.I32), ZERO)


def rule(scope: Scope, op: str, operands: list[Operand], node: ast.AST) -> Operand | None:
    """`x - math.floor(x)` and `s * round(x / s)` stay in f32, rather than go to an integer and back."""
    if any(map(is_real, operands)):
        for place, operand in enumerate(operands):
            if real := _before_conversion(scope, operand, node):
                return operate(scope, op, [*operands[:place], real, *operands[place + 1 :]], node)
    return None


def _before_conversion(scope: Scope, operand: Operand, node: ast.AST) -> ir.Expr | None:
    match operand:
        case Loose(value=ir.Call(function=ir.Function(name="round_to_int", library=True), args=[x])):
            return rounded(scope, "round", x, node)
        case Loose(
            value=ir.Call(function=ir.Function(name="int_of", library=True), args=[ir.Operation(op="floor") as x])
        ):
            return x
    return None
