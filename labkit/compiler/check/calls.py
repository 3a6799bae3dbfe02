"""Calls: casts, built-ins, vectors and other chip functions."""

import ast
import inspect
import math
from functools import reduce
from typing import Any, TypeVar

from labkit.compiler import builtins, ir
from labkit.compiler import types as t
from labkit.compiler.check.expressions import Expressions
from labkit.compiler.check.operands import Group, Operand, Static, default_type
from labkit.compiler.signature import Argument, Specialisable, accepts, describe
from labkit.compiler.source import CompileError, DefinedLater
from labkit.compiler.values import Vector

_BUILT_IN_ARITY: dict[Any, int] = {
    abs: 1, len: 1, builtins.sqrt: 1, builtins.floor: 1, builtins.trunc_div: 2, builtins.trunc_mod: 2,
    builtins.mul_wide: 2, builtins.mul_high: 2,
}  # fmt: skip
_FOLDED = (int, float, round, ord, pow, len, abs, min, max, builtins.trunc_div, builtins.trunc_mod)
_ADVICE = {
    "int": "Say how wide it is, as in i16(x).",
    "float": "Write f32(x).",
    "round": "Write i16(floor(x + 0.5)).",
    "range": "`range` belongs in a for loop.",
    "print": "`print` stands on a line of its own.",
    "copy": "`copy(target, source)` stands on a line of its own.",
    "sqrt": "Use labkit's: `from labkit import sqrt`.",
    "floor": "Use labkit's: `from labkit import floor`.",
    "Array": "Write its type and length in square brackets: Array[i16, 8]().",
    "divmod": "Write `a // b` and `a % b`.",
    "ord": "An item of a text is a number already.",
    **dict.fromkeys(
        ["str", "format", "bin", "hex"], 'To print a value, write print(f"x is {x}") or print(f"{x:08b}").'
    ),
    **dict.fromkeys(["sum", "any", "all", "sorted"], "Write a for loop."),
    **dict.fromkeys(["zeros", "empty", "array"], "Make a fixed array, as in `xs = Array[i16, 8]()`."),
    **dict.fromkeys(["absolute", "fabs"], "Write abs(x)."),
    **dict.fromkeys(["clip", "minimum", "maximum"], "Use `min` and `max`, as in max(low, min(x, high))."),
    **{dtype.name: f"Write {kind}(x)." for dtype, kind in t.SCALARS.items()},
    **{name: f"Use labkit's: `from labkit import {name}`." for name in ("sin", "cos", "pow")},
}


class Calls(Expressions):
    calls_driver = False

    def on_Call(self, node: ast.Call) -> Operand:
        target = self.expression(node.func)
        if not isinstance(target, Static) or not (callable(target.value) or isinstance(target.value, TypeVar)):
            raise self.error(node.func, "This is not a function. To multiply, write `*`.")
        callee = target.value
        args = [self.expression(arg) for arg in node.args]
        if isinstance(callee, Specialisable):
            return self.call_chip(callee, self.name_arguments(callee, args, node), node)
        name = getattr(callee, "__name__", repr(callee))
        if self.made_type(node) is not None:
            raise self.error(node, f"Give a new array or record a name first, as in `thing = {name}()`.")
        if node.keywords:
            raise self.error(node, f"`{name}` takes no named arguments on a chip.")
        if isinstance(callee, t.Scalar | TypeVar) or callee is bool:
            self.count(name, args, 1, node)
            return self.cast(args[0], self.chip_type(callee, node), node)
        if isinstance(callee, type) and issubclass(callee, Vector):
            self.count(name, args, len(callee.chip_type.items), node)
            pairs = zip(args, node.args, strict=True)
            return self.make_tuple(callee.chip_type, [self.coerce(arg, t.F32, at) for arg, at in pairs])
        foldable = callee in _FOLDED or getattr(math, name, None) is callee
        if foldable and all(isinstance(arg, Static) for arg in args):
            return self.fold(callee, args, node)
        if callee in (min, max):
            if len(args) < 2:
                raise self.error(node, f"`{name}` takes two or more numbers. For an array, write a loop.")
            return reduce(lambda a, b: self.elementwise(name, [a, b], node), args)
        if callee in _BUILT_IN_ARITY:
            self.count(name, args, _BUILT_IN_ARITY[callee], node)
            return self.built_in(name, args, node)
        raise self.error(node.func, f"`{name}` is not a chip function. {self.advice(callee, name)}")

    def advice(self, callee: Any, name: str) -> str:
        if not (inspect.isfunction(callee) and callee.__module__ == self.function.__module__):
            return _ADVICE.get(name, "Work its result out beforehand, or write a function of your own with @onchip.")
        if next(iter(inspect.signature(callee).parameters), "") == "self":
            return "A record has no methods. Put @onchip above a function that takes the record as a parameter."
        return "Put @onchip above its definition, or work its result out beforehand."

    def count(self, name: str, args: list[Any], wanted: int, node: ast.AST) -> None:
        if len(args) != wanted:
            raise self.error(node, f"`{name}` takes {wanted} argument{'s' * (wanted > 1)}, not {len(args)}.")

    def made_type(self, node: ast.expr) -> Any:
        """The type of the new array or record, if `node` makes one."""
        if isinstance(node, ast.Call) and isinstance(target := self.expression(node.func), Static):
            value = target.value
            record = isinstance(value, type) and not issubclass(value, Vector) and inspect.get_annotations(value)
            if record or t.by_reference(getattr(value, "chip_type", None)):
                return self.chip_type(value, node)
        return None

    def built_in(self, name: str, args: list[Operand], node: ast.AST) -> Operand:
        if name == "len":
            if isinstance(args[0], Group):
                return Static(len(args[0].items))
            kind = self.typed(args[0], node).type
            if not isinstance(kind, t.ArrayType):
                raise self.error(node, f"`len` takes an array, not {kind}.")
            return Static(kind.length)
        if name in ("sqrt", "floor"):
            return ir.Operation(t.F32, name, [self.coerce(args[0], t.F32, node)], node)
        if name in ("mul_wide", "mul_high"):
            return self.multiply(name, args, node)
        return self.elementwise(name, args, node)

    def multiply(self, name: str, args: list[Operand], node: ast.AST) -> ir.Expr:
        known = next((arg.type for arg in args if isinstance(arg, ir.Expr)), t.I16)
        a, b = (arg if isinstance(arg, ir.Expr) else self.coerce(arg, known, node) for arg in args)
        if not (t.is_integer(a.type) and t.is_integer(b.type) and a.type.bits == b.type.bits):
            raise self.error(node, f"`{name}` takes two integers of one width, not {a.type} and {b.type}.")
        bits = a.type.bits * (2 if name == "mul_wide" else 1)
        if bits > 32:
            raise self.error(node, "No type holds a 64-bit product. Take mul_high(a, b) and `a * b`.")
        result = t.integer_type(bits, a.type.signed or b.type.signed)
        return self.in_order([a, b], lambda ordered: ir.Operation(result, name, ordered, node))

    def name_arguments(self, callee: Specialisable, args: list[Operand], node: ast.Call) -> dict[str, Operand]:
        """The arguments by parameter name, in the order in which they are written."""
        named = {keyword.arg or "**": self.expression(keyword.value) for keyword in node.keywords}
        try:
            callee.signature.bind(*args, **named)
        except TypeError as error:
            expected = ", ".join(callee.signature.parameters)
            raise self.error(node, f"{callee.__name__}({expected}): {error}.") from None
        given = dict(zip(callee.signature.parameters, args, strict=False)) | named
        for name, parameter in callee.signature.parameters.items():
            if name not in given:
                given[name] = self.lift(parameter.default, "", node)
        return given

    def call_chip(self, function: Specialisable, args: dict[str, Operand], node: ast.AST) -> ir.Expr:
        written_at = dict(zip(args, getattr(node, "args", []), strict=False))
        variables: dict[Any, t.Type] = {}
        arguments: dict[str, Argument] = {}
        values: dict[str, ir.Expr] = {}
        # Typed arguments go first, to settle the type variables that plain numbers then take.
        for name in sorted(args, key=lambda name: not isinstance(args[name], ir.Expr)):
            wanted, arg, at = function.parameter_types[name], args[name], written_at.get(name, node)
            if wanted is Specialisable:
                if not (isinstance(arg, Static) and isinstance(arg.value, Specialisable | None)):
                    raise self.error(at, f"`{name}` of {function.__name__} is a chip function.")
                arguments[name] = Argument(arg.value)
                continue
            wanted = variables.get(wanted, wanted)
            plain = isinstance(wanted, t.Scalar) or (isinstance(wanted, t.TupleType) and not default_type(arg))
            value = self.coerce(arg, wanted, at) if plain else self.typed(arg, at)
            if not accepts(wanted, value.type, variables):
                raise self.error(at, f"`{name}` of {function.__name__} is {describe(wanted, value.type)}.")
            values[name] = value
            arguments[name] = Argument(value.type, t.by_reference(value.type) and ir.in_flash(value))
        try:
            callee = function.specialise(*(arguments[name] for name in function.parameter_types))
        except DefinedLater:
            raise
        except CompileError as error:
            raise CompileError(self.source.point(node, f"{error}\n  which is called")) from None
        self.bindings |= callee.bindings
        self.calls_driver |= callee.reaches_driver
        for param in callee.params:
            if param.written:
                self.write_to(values[param.name], written_at.get(param.name, node))
        order = [name for name in args if name in values]

        def call(ordered: list[ir.Expr]) -> ir.Expr:
            return ir.Call(callee.result, callee, [ordered[order.index(p.name)] for p in callee.params])

        return self.in_order([values[name] for name in order], call)

    def write_to(self, place: ir.Expr, node: ast.AST) -> None:
        if ir.in_flash(place):
            raise self.error(
                node,
                "This comes from outside the function, so it lies in flash, which cannot be written. "
                "Keep changing values in an array or a record that is passed in as a parameter.",
            )
        base = ir.root(place)
        assert isinstance(base, ir.Var)
        base.local.written = True
