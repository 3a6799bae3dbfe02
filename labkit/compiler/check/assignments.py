"""`=`, `+=` and annotated assignments."""

import ast
import inspect
from dataclasses import replace

from labkit.compiler import ir
from labkit.compiler import types as t
from labkit.compiler.check import chip_calls, conversions, members, operators, records, variables
from labkit.compiler.check.expressions import constant, expression, subscript
from labkit.compiler.check.operands import (
    Each,
    Fresh,
    Group,
    Operand,
    Replace,
    Run,
    Static,
    Table,
    constant_of,
    expressions_in,
    own_type,
)
from labkit.compiler.check.ordering import can_change, has_calls, holder, keep, settle
from labkit.compiler.check.scope import Scope, Untyped, stored_names
from labkit.compiler.signature import Specialisable, accepts


def assignment(scope: Scope, node: ast.Assign) -> list[ir.Stmt]:
    value, (first, *others) = expression(scope, node.value), node.targets
    body: list[ir.Stmt] = []
    if others:
        value = conversions.held(scope, value, body, node.value)
    for target in (first, *others):
        body += assign(scope, target, value, node.value)
    return body


def annotated(scope: Scope, node: ast.AnnAssign) -> list[ir.Stmt]:
    target, kind = node.target, scope.chip_type(constant(scope, node.annotation, "A type"), node.annotation)
    value = expression(scope, node.value) if node.value else None
    if not isinstance(target, ast.Name):
        if value is None or own_type(expression(scope, target)) != kind:
            raise scope.error(node, "Only a variable takes a type here. Remove the annotation.")
    elif isinstance(variable := scope.variables.get(target.id), Untyped) and isinstance(kind, t.Scalar):
        if variable.clue.fixed not in (None, kind):
            raise scope.error(target, f"`{target.id}` already holds another kind of value. Use a new name.")
        variable.clue.fixed = kind
    elif not t.by_reference(kind):
        variables.declare(scope, target, kind)
    elif value is None:
        value = records.new(scope, kind, [], {}, node)
    elif isinstance(kind, t.ArrayType) and kind.item != t.LETTER and isinstance(value, Group | Static | Each):
        variables.declare(scope, target, records.sized(scope, kind, value, node), owns=True)
    elif own_type(value) and not accepts(kind, own_type(value), {}):
        raise scope.error(node.value or node, f"This must be {kind}, not {own_type(value)}.")
    return assign(scope, target, value, node.value or node) if value else []


def augmented(scope: Scope, node: ast.AugAssign) -> list[ir.Stmt]:
    op, word = operators.OPERATORS[type(node.op)]
    current, change = expression(scope, node.target), expression(scope, node.value)
    if chip_calls.method_of(scope, own_type(current), f"__i{word}__"):
        raise scope.error(node, f"A chip does not call `__i{word}__`. Give that method a plain name, and call it.")
    if not isinstance(current, ir.Index | ir.Field):
        if any(isinstance(inner, ast.Call) for inner in ast.walk(node.target)):
            raise scope.error(node.target, "This would be worked out twice. Give the record a name first.")
        return assign(scope, node.target, operators.operate(scope, op, [current, change], node), node)
    body: list[ir.Stmt] = []
    place = _checked(scope, current, node.target)
    if has_calls(place) or any(map(ir.has_effects, expressions_in(change))):
        place = settle(place, body)
    return [*body, *_store(scope, place, operators.operate(scope, op, [place, change], node), node)]


def assign(scope: Scope, target: ast.expr, value: Operand, at: ast.AST) -> list[ir.Stmt]:
    if isinstance(target, ast.Name):
        return variables.assign(scope, target, value, at)
    if isinstance(target, ast.Tuple | ast.List):
        return _unpack(scope, target, value, at)
    if not isinstance(target, ast.Attribute | ast.Subscript):
        raise scope.error(target, "A chip has no heap for the rest. Give each value a name.")
    base = expression(scope, target.value)
    if setter := _setter(scope, base, target):
        body: list[ir.Stmt] = []
        value = conversions.reusable(scope, value, body, at)
        index = [expression(scope, target.slice)] if isinstance(target, ast.Subscript) else []
        return [*body, *chip_calls.statements(scope, chip_calls.call(scope, setter, [base, *index, value], target), at)]
    if isinstance(base, Group | Table) or isinstance(constant_of(base), list):
        inside = isinstance(target.value, ast.Name) and target.value.id in scope.variables
        outside = "Keep changing values in an array or a record that is passed in as a parameter."
        raise scope.error(
            target, f"A chip cannot change a list or a tuple. {conversions.LIST_ADVICE if inside else outside}"
        )
    if isinstance(target, ast.Attribute):
        place = members.attribute(scope, base, target.attr, target)
    else:
        place = subscript(scope, base, target)
    return _store(scope, _checked(scope, place, target), value, at)


def _setter(scope: Scope, base: Operand, target: ast.Attribute | ast.Subscript) -> Specialisable | None:
    kind = own_type(base)
    if isinstance(target, ast.Subscript):
        return chip_calls.method_of(scope, kind, "__setitem__")
    if isinstance(kind, t.RecordType) and isinstance(
        found := inspect.getattr_static(kind.declared, target.attr, None), property
    ):
        if not found.fset:
            raise scope.error(target, f"The property `{target.attr}` has no setter.")
        return chip_calls.as_method(scope, found.fset, kind.declared)
    return None


def _checked(scope: Scope, place: Operand, target: ast.expr) -> ir.Expr:
    """`place`, if it can be written."""
    if isinstance(place, Run):
        raise scope.error(target, "A chip cannot assign to a slice. Set the items in a loop.")
    if not isinstance(place, ir.Index | ir.Field):
        raise scope.error(target, "This is a constant, so it cannot be changed.")
    if not t.by_reference(place.base.type):
        advice = conversions.LIST_ADVICE if isinstance(target, ast.Subscript) else "Make a new one: vec2(x, v.y)."
        raise scope.error(target, f"A vector, a tuple or a list cannot be changed. {advice}")
    if place.type == t.LETTER or t.is_frozen(place.base.type):
        raise scope.error(target, "A text or a frozen record cannot be changed. Make a new one.")
    chip_calls.write_to(scope, place, target)
    return place


def _store(scope: Scope, place: ir.Expr, value: Operand, at: ast.AST) -> list[ir.Stmt]:
    if t.by_reference(place.type):
        return records.put(scope, place, records.contents(scope, value, place.type, at))
    body: list[ir.Stmt] = []
    stored = conversions.coerce(scope, value, place.type, at)
    moves = any(can_change(node.index) for node in ir.walk(place) if isinstance(node, ir.Index))
    if ir.has_effects(place) or (moves and ir.has_effects(stored)):
        stored = keep(stored, body)
    return [*body, ir.Assign(place, stored)]


def _unpack(scope: Scope, targets: ast.Tuple | ast.List, value: Operand, at: ast.AST) -> list[ir.Stmt]:
    """Python works every value out before it stores any."""
    first: list[ir.Stmt] = []
    then: list[ir.Stmt] = []
    pairs = _pairs(scope, targets, value, at, first)
    assigned = set(stored_names(targets))
    read = {node.id for node in ast.walk(at) if isinstance(node, ast.Name)}
    plain = all(isinstance(target, ast.Name) and target.id not in read for target, _, _ in pairs)
    unpacked_call = isinstance(value, ir.Expr) and isinstance(value.type, t.TupleType)  # which is in a temporary now
    swapped = all(target is not node for target, _, node in pairs) and sorted(
        ast.unparse(target) for target, _, _ in pairs
    ) == sorted(ast.unparse(node) for _, _, node in pairs)
    for target, item, node in pairs:
        if isinstance(target, ast.Name) and target.id == "_" and not scope.reads_underscore:
            (then if plain else first).extend(
                ir.Evaluate(part) for part in expressions_in(item) if ir.has_effects(part)
            )
        elif plain or unpacked_call:
            then += assign(scope, target, item, node)
        elif isinstance(item, Fresh) or (t.by_reference(own_type(item)) and not isinstance(target, ast.Name)):
            steps = assign(scope, target, _set_aside(scope, item, swapped, first, node), node)
            then += [replace(step, swaps=swapped) if isinstance(step, Replace) else step for step in steps]
        else:
            steps = assign(scope, target, item, node)
            if steps and isinstance(last := steps[-1], ir.Assign) and not _stays(last.value, assigned):
                first += [*steps[:-1], ir.Assign(kept := holder(last.value, f"new_{_last_name(target)}"), last.value)]
                steps = [ir.Assign(last.target, kept)]
                if isinstance(last.target, ir.Var) and t.by_reference(kept.type):
                    last.target.local.refers_to.add(kept.local)
            elif steps and not isinstance(last, ir.Assign):
                raise scope.error(target, "Assign this on a line of its own.")
            then += steps
    return [*first, *then]


def _stays(value: ir.Expr, assigned: set[str]) -> bool:
    """Whether `value` is the same before and after the variables `assigned` and any memory are written."""
    return isinstance(value, ir.Const) or (isinstance(value, ir.Var) and value.local.name not in assigned)


def _last_name(target: ast.expr) -> str:
    return getattr(target, "id", None) or getattr(target, "attr", "item")


def _set_aside(scope: Scope, item: Operand, swapped: bool, body: list[ir.Stmt], node: ast.AST) -> Fresh:
    """A copy of an array or a record, made now. Records that only change places are shared with nothing."""
    kind = own_type(item)
    assert kind
    fresh = (
        records.copy_of(item) if swapped and isinstance(item, ir.Expr) else records.contents(scope, item, kind, node)
    )
    return records.copy_of(settle(conversions.made(scope, fresh), body))


def _pairs(
    scope: Scope, targets: ast.Tuple | ast.List, value: Operand, at: ast.AST, body: list[ir.Stmt]
) -> list[tuple[ast.expr, Operand, ast.AST]]:
    """Each single target with its value, and where that is written."""
    if starred := next((target for target in targets.elts if isinstance(target, ast.Starred)), None):
        raise scope.error(starred, "A chip has no heap for the rest. Give each value a name.")
    items = variables.unpacked(scope, value, targets, body, at)
    nodes = at.elts if isinstance(at, ast.Tuple | ast.List) and len(at.elts) == len(items) else None
    pairs: list[tuple[ast.expr, Operand, ast.AST]] = []
    for target, item, node in zip(targets.elts, items, nodes or targets.elts, strict=True):
        nested = isinstance(target, ast.Tuple | ast.List)
        pairs += _pairs(scope, target, item, node, body) if nested else [(target, item, node)]  # type: ignore[arg-type]
    return pairs
