"""`==` and its kin, `in` and `is`."""

import ast
import enum
from dataclasses import replace

from labkit.compiler import ir
from labkit.compiler import types as t
from labkit.compiler.check import chip_calls, constants, conversions, operators, reductions
from labkit.compiler.check.operands import Operand, Static, Table, is_bool, own_type
from labkit.compiler.check.ordering import in_flash, in_order
from labkit.compiler.check.scope import Scope


def compare(scope: Scope, op: ast.cmpop, left: Operand, right: Operand, node: ast.AST) -> Operand:
    if isinstance(op, ast.Is | ast.IsNot):
        test = _identical(scope, left, right, node)
    elif isinstance(op, ast.In | ast.NotIn) and (
        method := chip_calls.method_of(scope, own_type(right), "__contains__")
    ):
        test = chip_calls.call(scope, method, [right, left], node)
    elif isinstance(op, ast.In | ast.NotIn):
        test = reductions.contains(scope, left, right, node)
    else:
        return operators.operate(scope, operators.OPERATORS[type(op)][0], [left, right], node)
    test = operators.truth(scope, test, node)
    return operators.negation(test) if isinstance(op, ast.IsNot | ast.NotIn) else test


def _identical(scope: Scope, left: Operand, right: Operand, node: ast.AST) -> Operand:
    if isinstance(left, Static) and isinstance(right, Static):
        return Static(left.value is right.value)
    if isinstance(left, Table) and isinstance(right, Static):
        return constants.pick(scope, replace(left, values=[value is right.value for value in left.values]), node)
    if any(isinstance(side, Static) and side.value is None for side in (left, right)):
        return Static(False)
    if all(map(is_bool, (left, right))) or all(map(_is_member, (left, right))):
        return operators.operate(scope, "==", [left, right], node)
    records = [conversions.typed(scope, side, node) for side in (left, right)]
    if not (isinstance(records[0].type, t.RecordType) and records[0].type == records[1].type):
        raise scope.error(node, "`is` is for two records of one type, or members of an enum. Write `==` for numbers.")
    if in_flash(records[0]) != in_flash(records[1]):
        return Static(False)
    return in_order(records, lambda ordered: ir.Operation(t.BOOL, "is", ordered, node))


def _is_member(operand: Operand) -> bool:
    return isinstance(own_type(operand), t.EnumType) or isinstance(getattr(operand, "value", None), enum.Enum)
