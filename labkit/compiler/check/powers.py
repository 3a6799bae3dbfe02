"""`**`, and `%` and `//` on f32."""

import ast
import math
from dataclasses import replace

from labkit.compiler import ir
from labkit.compiler import types as t
from labkit.compiler.check import choices, constants, conversions, widths
from labkit.compiler.check.chip_calls import call_runtime
from labkit.compiler.check.fixed_casts import fixed_type, plain_number
from labkit.compiler.check.operands import Loose, Operand, Static, Table, as_whole, is_real
from labkit.compiler.check.operators import operate
from labkit.compiler.check.reals import as_f32, in_f32, root
from labkit.compiler.check.scope import Scope
from labkit.compiler.check.spans import ZERO
from labkit.compiler.fixed import MOST_MULTIPLIED, power


def rule(scope: Scope, op: str, operands: list[Operand], node: ast.AST) -> Operand | None:
    if not all(as_whole(operand) or is_real(operand) or fixed_type(operand) for operand in operands):
        return None
    if op == "**":
        return _power(scope, operands[0], operands[1], node)
    if op in ("%", "//") and any(map(is_real, operands)) and not any(map(fixed_type, operands)):
        return _divided(scope, op, operands[0], operands[1], node)
    return None


def _divided(scope: Scope, op: str, a: Operand, b: Operand, node: ast.AST) -> Operand:
    divisor = plain_number(b)
    if divisor is None or math.frexp(divisor)[0] != 0.5:
        return call_runtime(scope, "modulo" if op == "%" else "floor_quotient", [a, b], node)
    if op == "%":
        return call_runtime(scope, "modulo_power_of_two", [a, b], node)
    return ir.Operation(t.F32, "floor", [conversions.typed(scope, operate(scope, "/", [a, b], node), node)], node)


def _power(scope: Scope, base: Operand, exponent: Operand, node: ast.AST) -> Operand:
    count = plain_number(exponent)
    if as_whole(base) and as_whole(exponent) and (count is None or count > MOST_MULTIPLIED):
        return _of_a_constant(scope, base, exponent, node)
    if count == 0.5:
        return root(scope, base, node)
    if count is None or not float(count).is_integer() or abs(count) > MOST_MULTIPLIED:
        doubles = plain_number(base) == 2
        return in_f32(scope, "exp2" if doubles else "pow", [exponent] if doubles else [base, exponent], node)
    if as_whole(base) and (count < 0 or isinstance(count, float)):
        base = as_f32(scope, base, node)
    body: list[ir.Stmt] = []
    if as_whole(base) or abs(int(count)).bit_count() != 1:
        base = conversions.reusable(scope, base, body, node)

    def multiply(a: Operand, b: Operand) -> Operand:
        if a is b and not as_whole(a) and not _is_a_name(a):
            return call_runtime(scope, "squared", [a], node)
        return operate(scope, "*", [a, b], node)

    if count:
        result = power(base, abs(int(count)), multiply)
    else:
        result = Static(1) if as_whole(base) else conversions.coerce(scope, Static(1), fixed_type(base) or t.F32, node)
    return conversions.after(scope, body, operate(scope, "/", [Static(1), result], node) if count < 0 else result, node)


def _is_a_name(operand: Operand) -> bool:
    return _is_a_name(operand.base) if isinstance(operand, ir.Field) else isinstance(operand, ir.Var | ir.Const)


def _of_a_constant(scope: Scope, base: Operand, exponent: Operand, node: ast.AST) -> Operand:
    """`2 ** n` is a shift, and `10 ** n` an item of a table."""
    if not isinstance(radix := plain_number(base), int) or not (number := as_whole(exponent)):
        raise scope.error(
            node,
            f"A power of a whole number needs a constant base, or a constant exponent up to {MOST_MULTIPLIED}. "
            "Multiply in a loop, or make the base an f32.",
        )
    if radix == -1:
        odd = operate(scope, "&", [number, Static(1)], node)
        return choices.select(scope, conversions.cast(scope, odd, t.BOOL, node), Static(-1), Static(1), node)
    if radix != 2:
        powers: list[object] = [radix**count for count in range(MOST_MULTIPLIED) if abs(radix**count) <= t.I32.max]
        table = Table(powers, (len(powers),), [conversions.typed(scope, number, node)], f"POWERS_OF_{radix}")
        item = constants.pick(scope, table, node)
        return replace(item, written=ZERO) if isinstance(item, Loose) else item
    if (span := widths.span(number)).low < 0:
        body: list[ir.Stmt] = []
        count = conversions.once(conversions.typed(scope, number, node), body)
        is_whole = ir.Operation(t.BOOL, ">=", [count, ir.Const(count.scalar, 0)])
        body.append(ir.Assert(is_whole, "A negative power of 2 is not a whole number. Write 2.0 ** n."))
        exponent = Loose(conversions.block(scope, body, count), span._replace(low=0), span._replace(low=0))
    return operate(scope, "<<", [Static(1), exponent], node)
