"""Python values from outside, as operands and as tables in flash."""

import ast
import enum
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from labkit.compiler import ir
from labkit.compiler import types as t
from labkit.compiler.check import fixed_casts
from labkit.compiler.check.operands import (
    Group,
    Loose,
    Operand,
    PlainReals,
    Static,
    Table,
    constant_of,
    is_row,
    resized,
)
from labkit.compiler.check.scope import Scope
from labkit.compiler.check.spans import Span
from labkit.compiler.fixed import Fixed
from labkit.compiler.memory import Held, Stored, to_memory
from labkit.compiler.values import Param, text_type, type_of
from labkit.compiler.vector import Parts
from labkit.errors import LabkitError

LONGEST_TEXT = 255


def lift(scope: Scope, value: object, name: str, node: ast.AST) -> Operand:
    """The operand for a Python value."""
    if isinstance(value, np.ndarray) and value.ndim == 0:
        if value.dtype in t.SCALARS:
            return ir.Captured(t.SCALARS[value.dtype], name, value)
        scope.bindings.contents(value)
        value = value[()]
    if isinstance(value, np.generic):
        scalar = t.SCALARS.get(value.dtype)
        return ir.Const(scalar, value.item(), name) if scalar else Static(value.item(), name)
    if isinstance(value, Param):
        return ir.Captured(value.chip_type, name, value)
    if isinstance(value, np.ndarray | Stored):
        try:
            return ir.Captured(type_of(value), name, value)
        except LabkitError as error:
            raise scope.error(node, str(error)) from None
    if isinstance(value, Fixed):
        return fixed_casts.constant(value.chip_type, value.raw, name)
    if isinstance(value, Parts):
        items = [ir.Const(t.F32, item) if type(item) is float else lift(scope, item, "", node) for item in value]
        return ir.Operation(value.chip_type, "tuple", items)  # type: ignore[arg-type]
    if isinstance(value, enum.Enum) and value.name:
        return Static(value, f"{type(value).__name__}_{value.name}")
    if type(value) is tuple:
        return Group([lift(scope, item, "", node) for item in value], name)
    return Static(value, name)


def fold(
    scope: Scope, function: Callable[..., object], operands: list[Operand], node: ast.AST, name: str = ""
) -> Operand:
    """Work a result out now, with Python's own arithmetic."""
    try:
        return lift(scope, function(*map(constant_of, operands)), name, node)
    except (ArithmeticError, LookupError, TypeError, ValueError) as error:
        said = f"there is no {error}" if isinstance(error, KeyError) else str(error).rstrip(".")
        raise scope.error(node, f"This cannot be worked out: {said}.") from None


def member(value: enum.Enum) -> ir.Const:
    kind = t.enum_type(type(value))
    return ir.Const(kind, kind.codes.get(value, value.value), f"{kind}_{value.name}")


def text(scope: Scope, value: str | bytes, name: str, node: ast.AST) -> ir.Expr:
    if not value:
        return in_flash(scope, value, text_type(0), name or "NO_TEXT", node)
    data = np.frombuffer(encoded(scope, value, node), np.uint8)
    return ir.Captured(type_of(data), name or "TEXT", data)


def encoded(scope: Scope, value: str | bytes, node: ast.AST) -> bytes:
    if isinstance(value, str) and not value.isascii():
        raise scope.error(node, "Text on a chip is ASCII. Leave out the other characters.")
    return value.encode() if isinstance(value, str) else value


def in_flash(scope: Scope, value: Any, kind: t.Type, name: str, node: ast.AST) -> ir.Captured:
    """A constant of `kind` that holds `value`: a list, a text, or an object of a record class."""
    item = t.innermost(kind)

    def prepared(part: Any) -> Any:
        if isinstance(part, np.ndarray | Stored):
            scope.bindings.contents(part)
        if isinstance(part, str | bytes) and isinstance(item, t.TextType):
            letters = list(encoded(scope, part, node).ljust(item.room, b"\0"))
            return Held(item, np.array((len(part), letters), item.dtype))
        if isinstance(item, t.RecordType) and type(part) is item.declared is not item.python:
            for field in item.fields:
                if hasattr(part, field):
                    scope.bindings.attribute(part, field)
            return part
        if isinstance(part, str | bytes) and not isinstance(part, enum.Enum):
            return list(encoded(scope, part, node))
        return [prepared(inner) for inner in part] if isinstance(part, list | tuple | range) else part

    try:
        memory = np.array(to_memory(kind, prepared(value), f"`{name}`" if name else "this"), order="C")
    except (LabkitError, ValueError) as error:
        raise scope.error(node, str(error)) from None
    if memory.shape != kind.dtype.shape:
        raise scope.error(node, f"This has shape {memory.shape}, where {kind} is needed.")
    if item in (t.U8, t.LETTER) and isinstance(np.array(value, object).flat[0], str):
        memory = np.frombuffer(memory.tobytes(), np.uint8).reshape(memory.shape)  # which C shows as text
    return ir.Captured(kind, name or "TABLE", Held(kind, memory) if memory.dtype.names else memory)


def pick(scope: Scope, table: Table, node: ast.AST) -> Operand:
    """The chosen one of a table of numbers. A table of anything else stays as it is, until its use is known."""
    values: list[Any] = table.values
    if len({type(value) for value in values}) == 1 and isinstance(values[0], enum.Enum):
        return chosen(scope, table, t.enum_type(type(values[0])), node)
    if all(isinstance(value, Parts | Fixed) and type(value) is type(values[0]) for value in values):
        return chosen(scope, table, values[0].chip_type, node)
    if not all(isinstance(value, int | float | np.number | np.bool_) for value in values):
        return table
    kinds = {t.SCALARS.get(value.dtype) if isinstance(value, np.generic) else None for value in values}
    if len(kinds) == 1 and (kind := kinds.pop()):
        return chosen(scope, table, kind, node)
    if all(isinstance(value, bool) for value in values):
        return chosen(scope, table, t.BOOL, node)
    if any(isinstance(value, float | np.floating) for value in values):
        return chosen(scope, table, t.F32, node)
    span = Span(int(min(values)), int(max(values)))
    return Loose(chosen(scope, table, smallest_type(span), node), span, span)


def smallest_type(span: Span) -> t.Scalar:
    return next((kind for kind in (t.U8, t.I8, t.I16, t.U16, t.I32) if span.fits(kind)), t.U32)


def chosen(scope: Scope, table: Table, item: t.Type, node: ast.AST) -> ir.Expr:
    """The chosen one of a table whose values are stored as `item`."""
    kind, rows = item, table.values
    for length in reversed(table.shape):
        kind, rows = t.ArrayType(kind, length), [rows[at : at + length] for at in range(0, len(rows), length)]
    place: ir.Expr = in_flash(scope, rows[0], kind, table.name, node)
    if isinstance(place, ir.Captured) and t.number_in(item) == t.F32:
        place = PlainReals(kind, place.name, place.value)
    for index in table.indices:
        assert isinstance(place.type, t.ArrayType)
        place = ir.Index(place.type.item, place, index, node)
    return place


def text_kind(scope: Scope, texts: list[Any], node: ast.AST) -> t.Type:
    lengths = set(map(len, texts))
    if max(lengths) > LONGEST_TEXT:
        raise scope.error(node, f"A text that is chosen on the chip has at most {LONGEST_TEXT} letters. Split it.")
    return t.ArrayType(t.U8, max(lengths)) if len(lengths) == 1 and max(lengths) else text_type(max(lengths))


def array_type(values: list[Any], wanted: t.Type | None) -> t.Type | None:
    """The one type for rows of like lengths. The items of `wanted` decide theirs, if it has a type for them."""
    if not all(map(is_row, values)) or isinstance(values[0], Parts):
        if isinstance(wanted, t.Scalar | t.RecordType) or t.is_vector(wanted):
            return wanted
        return _own_type(values)
    lengths = set(map(len, values))
    inner = wanted.item if isinstance(wanted, t.ArrayType) else None
    item = array_type([item for row in values for item in row], inner) if len(lengths) == 1 and max(lengths) else None
    return item and t.ArrayType(item, max(lengths))


def _own_type(values: list[Any]) -> t.Type | None:
    kinds = {
        getattr(value, "chip_type", None) or t.SCALARS.get(getattr(value, "dtype", np.dtype(object)))
        for value in values
    }
    if kinds != {None} or not all(isinstance(value, int | float) for value in values):
        return kinds.pop() if len(kinds) == 1 else None
    if any(isinstance(value, float) for value in values):
        return t.F32
    return t.I16 if Span(min(values), max(values)).fits(t.I16) else t.I32


def flat_index(table: Table, guards: list[ir.Stmt]) -> ir.Expr:
    """The place in `table.values` of the chosen one. Its indices are used twice: the notebook `guards` them first."""
    place: ir.Expr | None = None
    for index, length in zip(table.indices, table.shape, strict=True):
        if not (isinstance(index, ir.Operation) and index.op == "cast" and index.args[0].type == t.BOOL):
            inside = ir.Operation(t.BOOL, "<", [resized(index, t.U32), ir.Const(t.U32, length)])
            guards.append(ir.Assert(inside, f"An index is outside this list, which has 0 to {length - 1}."))
        step = resized(index, index_type(math.prod(table.shape)))
        if place:
            rows = ir.Operation(step.type, "*", [place, ir.Const(step.scalar, length)])
            step = ir.Operation(step.type, "+", [rows, step])
        place = step
    assert place
    return place


def index_type(count: int) -> t.Scalar:
    return smallest_type(Span(0, count))
