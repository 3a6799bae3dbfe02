"""Vectors and matrices. Each operator becomes a small function, such as `vec3_add`, so that the C reads well."""

import ast
import copy
import functools
import operator
from collections.abc import Callable

from labkit.compiler import ir
from labkit.compiler import types as t
from labkit.compiler.bindings import Bindings
from labkit.compiler.check import constants, conversions, fixed_casts, members
from labkit.compiler.check.conversions import coerce, make_tuple, parts, typed
from labkit.compiler.check.hoisting import hoisted
from labkit.compiler.check.operands import UNKNOWN, Group, Operand, Static, as_whole, constant_of, own_type
from labkit.compiler.check.operators import WORDS, operate
from labkit.compiler.check.ordering import in_order
from labkit.compiler.check.scope import Scope
from labkit.compiler.source import Source
from labkit.compiler.vector import each_part

Build = Callable[[list[Operand]], Operand]
_PART_BY_PART = {"+", "-", "*", "/", "//", "%", "**", "neg", "abs", "min", "max"}
_SHORT_WORDS = {"/": "div", "//": "floor_div", "min": "min", "max": "max"}


def vector_type(operands: list[Operand]) -> t.TupleType | None:
    """That of the first vector or matrix among `operands`."""
    return next((kind for kind in map(own_type, operands) if isinstance(kind, t.TupleType) and kind.name), None)


def construct(kind: t.TupleType, scope: Scope, node: ast.AST, *given: Operand) -> Operand:
    """`vec3(x, y, z)`, `vec3(v, z)` or `vec3(s)`, and a matrix from its rows or its numbers."""
    body: list[ir.Stmt] = []
    count = kind.dtype.itemsize // kind.dtype.base.itemsize
    if len(given) != count:
        given = tuple(conversions.all_reusable(scope, list(given), body, node))
    numbers = [number for operand in given for number in _numbers_in(scope, operand, node)]
    numbers *= count if len(numbers) == 1 and not t.is_matrix(kind) else 1
    if len(numbers) != count:
        raise scope.error(node, f"`{kind.name}` takes {count} numbers, not {len(numbers)}.")
    places = node.args if isinstance(node, ast.Call) and len(node.args) == count else [node] * count
    convert = conversions.cast if isinstance(number := t.number_in(kind), t.FixedType) else coerce
    if convert is coerce:
        number = fixed_casts.shared_type(scope, numbers, node) or t.F32
    assert isinstance(number, t.Scalar)
    values = [convert(scope, value, number, at) for value, at in zip(numbers, places, strict=True)]
    if t.is_matrix(kind):
        size = len(kind.items)
        values = [_joined(values[at : at + size]) for at in range(0, count, size)]
    return conversions.block(scope, body, _joined(values))


def as_vector(scope: Scope, operand: Operand, node: ast.AST) -> Operand:
    """Two or three numbers in a tuple or a list serve as a vector. Anything else stays as it is."""
    if isinstance(operand, Group) and len(operand.items) in (2, 3):
        return construct(t.vector_type(len(operand.items), t.F32), scope, node, *operand.items)
    return operand


def _numbers_in(scope: Scope, operand: Operand, node: ast.AST) -> list[Operand]:
    many = isinstance(own_type(operand), t.TupleType | t.ArrayType) or isinstance(operand, Group)
    if not (many or (isinstance(operand, Static) and isinstance(operand.value, list))):
        return [operand]
    count = constant_of(members.length(scope, operand, node))
    assert isinstance(count, int)
    items = (members.item(scope, operand, Static(place), node) for place in range(count))
    return [number for item in items for number in _numbers_in(scope, item, node)]


def _joined(items: list[ir.Expr]) -> ir.Expr:
    """A vector of these numbers, or a matrix of these rows."""
    return make_tuple(t.vector_type(len(items), items[0].type), items)


def rule(scope: Scope, op: str, operands: list[Operand], node: ast.AST) -> Operand | None:
    if op == "@":
        return _product(scope, operands, node)
    if op not in _PART_BY_PART or not (kind := vector_type(operands)):
        return None
    if any(t.is_matrix(own_type(operand)) for operand in operands):
        raise scope.error(node, "A matrix has `@` and no other arithmetic. To apply it to a vector, write M @ v.")
    if op in ("+", "-", "*", "/", "neg") and (folded := _folded(scope, op, operands, node)):
        return folded
    # Some operators are cheaper for some constants.
    constants_inside = op in ("//", "%", "**") or (op in ("*", "/") and t.number_in(kind) != t.F32)
    word = _SHORT_WORDS.get(op) or WORDS[op]
    return part_by_part(scope, word, operands, lambda row: operate(scope, op, row, node), node, constants_inside)


def _folded(scope: Scope, op: str, operands: list[Operand], node: ast.AST) -> Operand | None:
    values = list(map(constant_of, operands))
    if any(value is UNKNOWN for value in values) or any(map(fixed_casts.fixed_type, operands)):
        return None
    return constants.fold(scope, getattr(operator, f"__{WORDS[op]}__"), operands, node)


def part_by_part(
    scope: Scope, word: str, operands: list[Operand], build: Build, node: ast.AST, constants_inside: bool = False
) -> ir.Expr:
    """The vector of what `build` gives for the first parts of `operands`, then the second. A number serves for all."""
    operands = [as_vector(scope, operand, node) for operand in operands]
    number = fixed_casts.shared_type(scope, operands, node) or t.F32
    kind = t.with_number(vector_type(operands), number)
    ready: list[Operand] = []
    for operand in operands:
        if isinstance(own_type(operand), t.TupleType) or isinstance(operand, Group):
            ready.append(coerce(scope, operand, kind, node))
        elif constants_inside and fixed_casts.plain_number(operand) is not None:
            ready.append(Static(fixed_casts.plain_number(operand), getattr(operand, "name", "")))
        elif constants_inside and as_whole(operand) and number != t.F32:
            ready.append(typed(scope, operand, node))
        else:
            ready.append(coerce(scope, operand, number, node))

    def whole(given: list[Operand]) -> ir.Expr:
        columns = [parts(each) if _is_vector(each) else [each] * len(kind.items) for each in given]  # type: ignore[arg-type]
        return _joined([coerce(scope, build(list(row)), number, node) for row in zip(*columns, strict=True)])

    inside = [constants_inside and constant_of(operand) is not UNKNOWN for operand in ready]
    suffixes = [_suffix(operand, is_inside) for operand, is_inside in zip(ready, inside, strict=True)]
    name = "_".join(filter(None, [kind.name, word, *dict.fromkeys(suffixes)]))
    return _as_function(name, ready, inside, whole)


def _is_vector(operand: Operand) -> bool:
    return t.is_vector(own_type(operand))


def _suffix(operand: Operand, inside: bool) -> str:
    if inside:
        return f"{operand.value:g}".replace("-", "minus_") if isinstance(operand, Static) else "constant"
    return "" if _is_vector(operand) else "number"


def _product(scope: Scope, operands: list[Operand], node: ast.AST) -> Operand:
    a, b = (_as_matrix_or_vector(scope, operand, node) for operand in operands)
    assert isinstance(a.type, t.TupleType) and isinstance(b.type, t.TupleType)
    if len(a.type.items) != len(b.type.items):
        raise scope.error(node, f"`@` needs two of one size, not {a.type} and {b.type}.")
    number = fixed_casts.shared_type(scope, [a, b], node) or t.F32
    ready: list[Operand] = [coerce(scope, side, t.with_number(side.type, number), node) for side in (a, b)]

    def dot(row: list[Operand], column: list[Operand]) -> ir.Expr:
        terms = [operate(scope, "*", list(pair), node) for pair in zip(row, column, strict=True)]
        return typed(scope, functools.reduce(lambda x, y: operate(scope, "+", [x, y], node), terms), node)

    def multiply(sides: list[Operand]) -> ir.Expr:
        left, right = (parts(typed(scope, side, node)) for side in sides)
        if _is_vector(left[0]):
            return _joined([multiply([row, sides[1]]) for row in left])
        if _is_vector(right[0]):
            columns = zip(*(parts(typed(scope, row, node)) for row in right), strict=True)
            return _joined([dot(left, list(column)) for column in columns])
        return dot(left, right)

    if all(constant_of(side) is not UNKNOWN for side in ready):
        return constants.fold(scope, operator.matmul, ready, node)
    return _as_function(f"{a.type.name}_times_{b.type.name}", ready, [False, False], multiply)


def _as_matrix_or_vector(scope: Scope, operand: Operand, node: ast.AST) -> ir.Expr:
    """An array of a vector's or a matrix's shape will do, as in NumPy."""
    kind = own_type(operand := as_vector(scope, operand, node))
    if isinstance(kind, t.ArrayType) and kind.dtype.shape in ((2,), (3,), (2, 2), (3, 3)):
        shaped = t.matrix_type if len(kind.dtype.shape) == 2 else t.vector_type
        operand = construct(shaped(kind.length or 0, t.F32), scope, node, operand)
    if not _is_vector(operand):
        raise scope.error(node, "`@` takes vectors and square matrices, of two or of three, as in mat3(a, b, c) @ v.")
    return typed(scope, operand, node)


@functools.cache
def _source() -> Source:
    return Source(each_part)


def _as_function(
    name: str, operands: list[Operand], inside: list[bool], build: Callable[[list[Operand]], ir.Expr]
) -> ir.Expr:
    """A call of a new function that returns `build(operands)`. Those that stay `inside` it are not passed."""
    (source := copy.copy(_source())).name = name
    passed = {place: operand for place, operand in enumerate(operands) if not inside[place]}
    args = [operand for operand in passed.values() if isinstance(operand, ir.Expr)]
    params = {place: ir.Local(chr(ord("a") + place), arg.type) for place, arg in zip(passed, args, strict=True)}
    given = [ir.Var(params[at].type, params[at]) if at in params else operand for at, operand in enumerate(operands)]
    value = build(given)
    body = hoisted([ir.Return(value, node=source.tree)], source.tree, True)
    drives = any(isinstance(node, ir.Call) and node.function.reaches_driver for node in ir.walk(value))
    function = ir.Function(
        source, list(params.values()), value.type, body, True, True, True, False, drives, Bindings(), set()
    )
    return in_order(args, lambda ordered: ir.Call(value.type, function, ordered))
