"""The whole product of two 32-bit numbers. No type holds it, so the operator that takes it picks the bits to make."""

import ast

from labkit.compiler import ir
from labkit.compiler import types as t
from labkit.compiler.check import conversions
from labkit.compiler.check.chip_calls import call_runtime
from labkit.compiler.check.operands import Operand, Product, Static, as_whole, constant_of, resized
from labkit.compiler.check.operators import operate
from labkit.compiler.check.ordering import in_order
from labkit.compiler.check.scope import Scope


def rule(scope: Scope, op: str, operands: list[Operand], node: ast.AST) -> Operand | None:
    product, other = operands[0], operands[-1]
    if not isinstance(product, Product) or not as_whole(other):
        return None
    factors: list[Operand] = [*product.factors]
    count = constant_of(other) if isinstance(other, Static) else None
    if op in ("//", "%") and isinstance(count, int) and count > 1 and count.bit_count() == 1:
        op, count = (">>", count.bit_length() - 1) if op == "//" else ("&", count - 1)
        other = Static(count)
    if op == ">>" and isinstance(count, int) and 0 < count < 32:
        return resized(call_runtime(scope, "shifted_product", [*factors, other], node), product.half_type)
    if op == ">>" and isinstance(count, int) and 32 <= count < 64:
        high = in_order(product.factors, lambda ordered: ir.Operation(product.half_type, "mul_high", ordered, node))
        return operate(scope, ">>", [high, Static(count - 32)], node) if count > 32 else high
    if op == "&" and isinstance(count, int) and 0 <= count <= t.U32.max:
        return operate(scope, "&", [conversions.cast(scope, product, t.U32, node), other], node)
    if op not in ("//", "%"):
        return None
    divisor = conversions.typed(scope, other, node)
    divisor = resized(
        divisor, t.U32 if t.U32 in (divisor.type, product.half_type) and not _may_be_negative(divisor) else t.I32
    )
    if op == "%":
        return call_runtime(scope, "product_remainder", [*factors, divisor], node)
    quotient = call_runtime(scope, "product_quotient", [*factors, divisor], node)
    return resized(quotient, t.I32 if _may_be_negative(divisor) else product.half_type)


def _may_be_negative(number: ir.Expr) -> bool:
    return number.value < 0 if isinstance(number, ir.Const) else number.scalar.signed
