"""What an expression can be before it has a type, and how it gets one."""

import ast
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from labkit.compiler import ir
from labkit.compiler import types as t
from labkit.compiler.source import CompileError, Source
from labkit.compiler.values import ChipTypeError, Param, Stored, Vector, type_of


@dataclass
class Static:
    """A Python object that is known while checking: a number, a type, a function, a module."""

    value: Any
    name: str = ""
    spelling: str = ""


@dataclass
class Open:
    """Computed on the chip from untyped numbers, like `1 << n`, and waiting for a type.

    `build` also learns whether the type is a real use, or only the default for want of one.
    """

    build: Callable[[t.Scalar, bool], ir.Expr]
    default: t.Scalar


@dataclass
class Group:
    """A tuple as written, whose items may still be untyped."""

    items: list["Operand"]


Operand = ir.Expr | Static | Open | Group


def is_number(operand: Operand) -> bool:
    return isinstance(operand, Static) and isinstance(operand.value, int | float)


def default_type(operand: Operand) -> t.Scalar | None:
    """The type that an untyped number has when nothing gives it one."""
    if isinstance(operand, Open):
        return operand.default
    if isinstance(operand, Static) and is_number(operand):
        return {bool: t.BOOL, float: t.F32}.get(type(operand.value), t.I16)
    return None


class Typer:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.error = source.error
        self.misfits: list[CompileError] = []  # raised only if no later use gives the number a wider type

    def lift(self, value: Any, name: str, node: ast.AST) -> Operand:
        """The operand for a Python value from outside the function."""
        if isinstance(value, np.ndarray) and value.ndim == 0:
            if value.dtype in t.SCALARS:
                return ir.Captured(t.SCALARS[value.dtype], name, value)
            value = value[()]
        if isinstance(value, np.generic):
            scalar = t.SCALARS.get(value.dtype)
            return ir.Const(scalar, value.item(), name) if scalar else Static(value.item(), name)
        if isinstance(value, Param):
            return ir.Captured(value.chip_type, name, value)
        if isinstance(value, np.ndarray | Stored):
            try:
                return ir.Captured(type_of(value), name, value)
            except ChipTypeError as error:
                raise self.error(node, str(error)) from None
        if isinstance(value, Vector):
            return ir.Operation(value.chip_type, "tuple", [ir.Const(t.F32, item) for item in value])
        if isinstance(value, tuple):
            return Group([self.lift(item, "", node) for item in value])
        return Static(value, name)

    def typed(self, operand: Operand, node: ast.AST) -> ir.Expr:
        """`operand` with its own type, or else the default one."""
        if isinstance(operand, ir.Expr):
            if operand.type == t.VOID:
                raise self.error(node, "This returns nothing, so it has no value to use.")
            return operand
        if isinstance(operand, Group):
            items = [self.typed(item, node) for item in operand.items]
            if not items or any(t.by_reference(item.type) for item in items):
                raise self.error(node, "A tuple holds numbers and vectors, and at least one.")
            return self.make_tuple(t.TupleType(tuple(item.type for item in items)), items)
        if default := default_type(operand):
            return self.coerce(operand, default, node, firm=False)
        assert isinstance(operand, Static)
        if isinstance(operand.value, str | bytes):
            return self.text(operand, node)
        if isinstance(operand.value, list):
            raise self.error(node, "A list cannot go to a chip. Make it an array: np.array(xs, np.int16).")
        if callable(operand.value):
            raise self.error(node, "This is not a value. To call it, add parentheses and its arguments.")
        raise self.error(node, f"A chip has no {type(operand.value).__name__} values. Use a number.")

    def text(self, operand: Static, node: ast.AST) -> ir.Expr:
        text = operand.value
        if not text or (isinstance(text, str) and not text.isascii()):
            raise self.error(node, "Text on a chip is one or more ASCII characters.")
        data = np.frombuffer(text.encode() if isinstance(text, str) else text, np.uint8)
        return ir.Captured(type_of(data), operand.name or "TEXT", data)

    def make_tuple(self, kind: t.TupleType, items: list[ir.Expr]) -> ir.Expr:
        return self.in_order(items, lambda ordered: ir.Operation(kind, "tuple", ordered))

    def coerce(self, operand: Operand, kind: t.Type, node: ast.AST, firm: bool = True) -> ir.Expr:
        """`operand` as a `kind`. Untyped numbers take the type; typed ones must have it already."""
        if isinstance(operand, Group) and isinstance(kind, t.TupleType) and not kind.name:
            if len(operand.items) != len(kind.items):
                raise self.error(node, f"{kind} has {len(kind.items)} values, not {len(operand.items)}.")
            pairs = zip(operand.items, kind.items, strict=True)
            return self.make_tuple(kind, [self.coerce(item, want, node) for item, want in pairs])
        if isinstance(kind, t.Scalar) and isinstance(operand, Static) and is_number(operand):
            return self.constant(operand, kind, node, firm)
        if isinstance(kind, t.Scalar) and kind != t.BOOL and isinstance(operand, Open):
            return operand.build(kind, firm)
        value = self.typed(operand, node)
        if value.type != kind:
            castable = isinstance(kind, t.Scalar) and isinstance(value.type, t.Scalar)
            hint = f" Nothing converts by itself: write {kind}(...) around it." if castable else ""
            raise self.error(node, f"This is {value.type}, where {kind} is needed.{hint}")
        return value

    def constant(self, number: Static, kind: t.Scalar, node: ast.AST, firm: bool) -> ir.Const:
        value = number.value
        if isinstance(value, bool) != (kind == t.BOOL):
            wanted = "True or False" if kind == t.BOOL else "1 or 0"
            raise self.error(node, f"{value} is not {kind}. Write {wanted}.")
        if kind.integer and isinstance(value, float):
            raise self.error(
                node,
                f"{value} is a float, but {kind} holds whole numbers. Scale instead, as in "
                "`(x * 3) >> 2` for 0.75, or convert with f32(...).",
            )
        if kind == t.F32 and 3.4028235e38 < abs(value) < math.inf:
            raise self.error(node, "This number is too large for f32.")
        if kind.integer and not kind.min <= value <= kind.max:
            misfit = self.error(
                node,
                f"{value} does not fit {kind}, which holds {kind.min} to {kind.max}. "
                "Use a type that holds it, as in i32(x) or `total: i32 = 0`.",
            )
            if firm:
                raise misfit
            self.misfits.append(misfit)
        return ir.Const(kind, kind.convert(value), number.name, number.spelling)

    def integer(self, operand: Operand, node: ast.AST, what: str) -> ir.Expr:
        """An index or a shift count, which may be of any integer type."""
        wide = isinstance(operand, Static) and isinstance(operand.value, int) and operand.value > t.I16.max
        value = self.coerce(operand, t.I32, node) if wide else self.typed(operand, node)
        if not t.is_integer(value.type):
            raise self.error(node, f"{what} is a whole number, not {value.type}. Convert it with i16(...).")
        return value

    def once(self, value: ir.Expr) -> tuple[ir.Var, ir.Local]:
        """A temporary variable that can hold `value`."""
        local = ir.Local("part", value.type, flash=t.by_reference(value.type) and ir.in_flash(value))
        local.temporary = True
        if t.by_reference(value.type) and isinstance(base := ir.root(value), ir.Var):
            local.refers_to.add(base.local)
        return ir.Var(value.type, local), local

    def in_order(self, args: list[ir.Expr], build: Callable[[list[ir.Expr]], ir.Expr]) -> ir.Expr:
        """`build(args)`, evaluated left to right where that matters: C leaves the order open."""
        fragile = [place for place, arg in enumerate(args) if can_change(arg)]
        if len(fragile) < 2 or not any(map(ir.has_effects, args)):
            return build(args)
        temporaries = {place: self.once(args[place]) for place in fragile[:-1]}
        result = build([temporaries[at][0] if at in temporaries else arg for at, arg in enumerate(args)])
        for place, (_, local) in reversed(temporaries.items()):
            result = ir.Let(result.type, local, args[place], result)
        return result


def can_change(expr: ir.Expr) -> bool:
    """Whether a call that writes to memory could change what `expr` gives."""
    return any(
        isinstance(node, ir.Call) or (isinstance(node, ir.Index | ir.Field) and not t.by_reference(node.type))
        for node in ir.walk(expr)
    )
