"""Numbers into and out of fixed point. Whatever falls between two values is rounded down."""

import ast
import math
from dataclasses import replace
from fractions import Fraction

import numpy as np

from labkit.compiler import ir
from labkit.compiler import types as t
from labkit.compiler.check import arithmetic
from labkit.compiler.check.operands import Operand, PlainReals, Static, as_whole, constant_of, own_type, resized
from labkit.compiler.check.ordering import in_order, temporary
from labkit.compiler.check.scope import Scope
from labkit.compiler.memory import DoesNotFit, to_memory


def fixed_type(operand: Operand) -> t.FixedType | None:
    """The `Fixed` that an operand is, or that its vector or array holds."""
    number = t.number_in(own_type(operand))
    return number if isinstance(number, t.FixedType) else None


def shared_type(scope: Scope, operands: list[Operand], node: ast.AST) -> t.FixedType | None:
    """The `Fixed` type of these operands that holds the others."""
    shared = None
    for kind in filter(None, map(fixed_type, operands)):
        try:
            shared = t.wider(shared or kind, kind)
        except t.ChipTypeError as error:
            raise scope.error(node, str(error)) from None
    return shared


def kind_of(value: ir.Expr) -> t.FixedType:
    """The type of an expression that is known to be a `Fixed`."""
    assert isinstance(value.type, t.FixedType)
    return value.type


def raw(value: ir.Expr) -> ir.Expr:
    """The integer of a `Fixed`."""
    return resized(value, t.SCALARS[value.scalar.dtype])


def plain_number(operand: Operand) -> float | None:
    """The value of a constant that is not a `Fixed`."""
    value = constant_of(operand) if isinstance(operand, Static | ir.Const) else None
    return value.item() if isinstance(value, np.number) else value if isinstance(value, int | float) else None


def constant(kind: t.FixedType, number: int, name: str = "") -> ir.Const:
    return ir.Const(kind, number, name, f"/* {float(kind.meaning(number)):.6g} */ {number}" if number else "")


def literal(scope: Scope, operand: Operand, kind: t.FixedType, node: ast.AST) -> ir.Const:
    value = plain_number(operand)
    assert value is not None
    if not (kind.holds(value) or math.isinf(value)):  # an infinity, as a search starts from, is the type's end
        raise scope.error(node, f"{value:g} does not fit {kind}, which {kind.range_text}. Use a type that holds it.")
    made = kind.python(value)
    if value and not made:
        raise scope.error(
            node,
            f"{value:g} would be 0 in {kind}, whose smallest step is {float(kind.python.step):.3g}. "
            "Use a larger number, or more fraction bits.",
        )
    return constant(kind, made.raw, getattr(operand, "name", ""))


def implied(scope: Scope, operand: Operand, kind: t.FixedType, node: ast.AST) -> ir.Expr:
    """`operand` where a `kind` is needed: a literal, a whole number, or a `Fixed` that loses nothing."""
    if plain_number(operand) is not None:
        return literal(scope, operand, kind, node)
    if isinstance(operand, ir.Operation) and operand.op == "select" and operand.type == t.F32:
        test, *sides = operand.args
        return ir.Operation(kind, "select", [test, *(implied(scope, side, kind, node) for side in sides)], node)
    if isinstance(operand, ir.Index | ir.Field) and operand.type == t.F32 and isinstance(ir.root(operand), PlainReals):
        return _from_table(scope, operand, kind, node)
    own = own_type(operand)
    if as_whole(operand) or _is_of_wholes(operand) or (isinstance(own, t.FixedType) and kind.holds_all(own)):
        return converted(scope, operand, kind, node)
    if isinstance(operand, ir.Expr):
        scope.learn_fixed(operand, kind)
    if own != t.F32 and not isinstance(own, t.FixedType):
        raise scope.error(node, f"This must be {kind}{f', not {own}' if own else ''}.")
    raise scope.error(node, f"This mixes {own} with Q = {kind}, which has fewer digits. Put Q(...) around the {own}.")


def _from_table(scope: Scope, place: ir.Expr, kind: t.FixedType, node: ast.AST) -> ir.Expr:
    """The same place in a table of `kind`."""
    own = t.with_number(place.type, kind)
    if isinstance(place, ir.Index | ir.Field):
        return replace(place, type=own, base=_from_table(scope, place.base, kind, node))
    assert isinstance(place, PlainReals)
    try:
        return ir.Captured(own, place.name, to_memory(own, place.value, f"`{place.name}`"))
    except DoesNotFit as error:
        raise scope.error(node, str(error)) from None


def _is_of_wholes(operand: Operand) -> bool:
    """Whether this is arithmetic on whole numbers and literals alone, like `x / 64`, which names no f32."""
    if not (isinstance(operand, ir.Operation) and operand.type == t.F32):
        return False
    if operand.op == "cast":
        return not isinstance(operand.args[0].type, t.FixedType)
    return all(isinstance(arg, ir.Const) or _is_of_wholes(arg) for arg in operand.args)


def converted(scope: Scope, operand: Operand, kind: t.FixedType, node: ast.AST) -> ir.Expr:
    """`Q(operand)`. As with an integer's cast, an f32 stops at the type's ends and all else wraps."""
    own = own_type(operand)
    if isinstance(operand, ir.Expr) and own == kind:
        return operand
    if plain_number(operand) is not None or isinstance(operand, ir.Const):
        return constant(kind, kind.python(constant_of(operand)).raw, getattr(operand, "name", ""))
    if whole := as_whole(operand):
        return _rescaled(arithmetic.value(scope, whole, node), 0, kind, node)
    if not (isinstance(operand, ir.Expr) and (own == t.F32 or isinstance(own, t.FixedType))):
        raise scope.error(node, f"Only one number can be made a {kind}. For a vector, write vec3[Q](v).")
    if isinstance(own, t.FixedType):
        return _rescaled(raw(operand), own.fraction_bits, kind, node)
    if _is_of_wholes(operand) and (cheap := _without_floats(operand, kind, node)):
        return cheap
    steps = ir.Operation(t.F32, "*", [operand, ir.Const(t.F32, 2.0**kind.fraction_bits)], node)
    return resized(resized(ir.Operation(t.F32, "floor", [steps], node), kind.raw), kind)


def _without_floats(value: ir.Expr, kind: t.FixedType, node: ast.AST) -> ir.Expr | None:
    """Sums of terms like `1.5 * n` and `n / 64`, on integers alone."""
    match value:
        case ir.Const(value=number) if kind.holds(number):
            return constant(kind, kind.python(number).raw, value.name)
        case ir.Operation(op="+" | "-" | "neg", args=args):
            terms = [raw(term) for arg in args if (term := _without_floats(arg, kind, node))]
            fits = len(terms) == len(args)
            return in_order(terms, lambda ordered: ir.Operation(kind, value.op, ordered, node)) if fits else None
        case ir.Operation(op="cast", args=[n]):
            return _times(n, Fraction(1), kind, node)
        case ir.Operation(op="*", args=[ir.Const(value=by), ir.Operation(op="cast", args=[n])]):
            return _times(n, _as_written(by), kind, node)
        case ir.Operation(op="*" | "/", args=[ir.Operation(op="cast", args=[n]), ir.Const(value=by)]) if by:
            return _times(n, _as_written(by) ** (1 if value.op == "*" else -1), kind, node)
    return None


def _as_written(number: float) -> Fraction:
    """3/10 for the f32 that is nearest to 0.3. An infinity gives a factor that is too large to be used."""
    if not math.isfinite(number):
        return Fraction(2**128)
    return min(Fraction(number), Fraction(str(np.float32(number))), key=lambda fraction: fraction.denominator)


def _times(n: ir.Expr, factor: Fraction, kind: t.FixedType, node: ast.AST) -> ir.Expr | None:
    """A whole number times `factor`, rounded down, unless that needs more than 32 bits."""
    up, down = (factor * 2**kind.fraction_bits).as_integer_ratio()
    work = t.U32 if n.type == t.U32 else t.I32
    if not work.min <= up * down <= work.max or (kind.bits < 32 and down > t.I16.max):
        return None

    def step(op: str, a: ir.Expr, b: int) -> ir.Expr:
        return a if b == 1 else ir.Operation(work, op, [a, ir.Const(work, b)])

    n = resized(n, work)
    if kind.bits < 32 or 1 in (up, down):  # the product fits if the result does
        return wrapped(step("//", step("*", n, up), down), kind, node)
    held = temporary(work, "whole")
    parts = [step("*", step("//", held, down), up), step("//", step("*", step("%", held, down), up), down)]
    return wrapped(ir.Let(work, held.local, n, ir.Operation(work, "+", parts)), kind, node)


def _rescaled(number: ir.Expr, fraction_bits: int, kind: t.FixedType, node: ast.AST) -> ir.Expr:
    """`number`, which has so many fraction bits, as a `kind`."""
    places = ir.Const(t.U8, abs(kind.fraction_bits - fraction_bits))
    if kind.fraction_bits <= fraction_bits:
        return wrapped(ir.Operation(number.type, ">>", [number, places], node) if places.value else number, kind, node)
    return ir.Operation(kind, "<<", [raw(wrapped(number, kind, node)), places], node)


def wrapped(number: ir.Expr, kind: t.FixedType, node: ast.AST) -> ir.Expr:
    """The `kind` that has this integer."""
    if isinstance(number, ir.Const):
        return constant(kind, kind.convert(number.value), number.name)
    return ir.Operation(kind, "cast", [number], node)


def to_scalar(value: ir.Expr, to: t.Scalar, node: ast.AST) -> ir.Expr:
    """A cast of a `Fixed`. As for an f32, an integer's rounds towards zero and stops at its type's ends."""
    kind = kind_of(value)
    if to == t.BOOL:
        return ir.Operation(to, "cast", [raw(value)], node)
    if to == t.F32:
        return ir.Operation(to, "*", [ir.Operation(to, "cast", [value]), ir.Const(to, 2.0**-kind.fraction_bits)], node)
    whole = truncated(value) if to.signed else floored(value)  # they differ only below zero
    if kind.min >> kind.fraction_bits < to.min:
        whole = ir.Operation(whole.type, "max", [whole, ir.Const(whole.scalar, to.min)])
    if kind.max >> kind.fraction_bits > to.max:
        whole = ir.Operation(whole.type, "min", [whole, ir.Const(whole.scalar, to.max)])
    return resized(whole, to)


def floored(value: ir.Expr) -> ir.Expr:
    kind = kind_of(value)
    return ir.Operation(kind.raw, ">>", [raw(value), ir.Const(t.U8, kind.fraction_bits)])


def truncated(value: ir.Expr) -> ir.Expr:
    kind = kind_of(value)
    if not kind.signed:
        return floored(value)
    if (one := 1 << kind.fraction_bits) > kind.max:  # only its least value, -1, is whole
        least = ir.Operation(t.BOOL, "==", [raw(value), ir.Const(kind.raw, kind.min)])
        return ir.Operation(kind.raw, "neg", [resized(least, kind.raw)])
    return ir.Operation(kind.raw, "trunc_div", [raw(value), ir.Const(kind.raw, one)])
