"""A whole C file: the types, constants, helpers and functions that some roots need."""

import functools
import textwrap
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from labkit.compiler import ir
from labkit.compiler import types as t
from labkit.compiler.c import helpers, terms
from labkit.compiler.c.names import Names
from labkit.compiler.c.statements import FunctionWriter, Line, heading
from labkit.compiler.values import memory_of

_INCLUDES = "#include <stdbool.h>\n#include <stdint.h>"
_MACROS = {
    "LK_INLINE": "#define LK_INLINE inline __attribute__((always_inline))",
    "LK_NOINLINE": "#define LK_NOINLINE __attribute__((noinline))",
    "LK_FLASH": (
        '#ifdef __AVR__\n#define LK_FLASH __attribute__((section(".progmem.data")))\n#else\n#define LK_FLASH\n#endif'
    ),
}


class Unit:
    """`reserved` are names that the hand-written C beside this file uses."""

    def __init__(self, reserved: Iterable[str] = ()) -> None:
        self.names = Names()
        self.names.taken |= set(reserved)
        self.types: list[str] = []
        self.drivers: list[ir.Function] = []
        self._constants: list[str] = []
        self._helpers: dict[str, str] = {}
        self._functions: list[list[Line]] = []
        self._known: dict[Any, str] = {}
        self._members: dict[Any, dict[str, str]] = {}

    def type_name(self, kind: t.Type) -> str:
        if isinstance(kind, t.Scalar):
            return helpers.c_scalar(kind)
        if kind == t.VOID:
            return "void"
        if kind not in self._known:
            assert not isinstance(kind, t.ArrayType)
            scope = Names(Names())
            self._members[kind] = members = {field: scope.fresh(field) for field in kind.fields}
            fields = [f"    {self.declarator(field, members[name])};\n" for name, field in kind.fields.items()]
            self._known[kind] = name = self.names.fresh(repr(kind).rstrip("]"))
            self.types.append(f"typedef struct {{\n{''.join(fields)}}} {name};")
        return self._known[kind]

    def declarator(self, kind: t.Type, name: str) -> str:
        while isinstance(kind, t.ArrayType):
            kind, name = kind.item, f"{name}[{kind.length}]"
        return f"{self.type_name(kind)} {name}"

    def member(self, kind: t.Type, field: str) -> str:
        self.type_name(kind)
        return self._members[kind][field]

    def maker(self, kind: t.TupleType) -> str:
        own = self.type_name(kind)
        name = f"lk_{own}"
        parameters = ", ".join(self.declarator(item, field) for field, item in kind.fields.items())
        body = f"    {own} whole = {{{', '.join(kind.fields)}}};\n    return whole;"
        self._helpers[name] = f"static LK_INLINE {own} {name}({parameters}) {{\n{body}\n}}"
        return name

    def helper(self, op: str, *kinds: t.Scalar) -> str:
        name, self._helpers[name] = helpers.helper(op, *kinds)
        return name

    def flash_copier(self) -> str:
        self.helper("read_flash", t.U8)
        self._helpers["lk_copy_from_flash"] = helpers.COPY_FROM_FLASH
        return "lk_copy_from_flash"

    def constant(self, constant: ir.Const) -> terms.Term:
        value = terms.literal(constant.value, constant.type, constant.spelling)
        if not constant.name:
            return value
        small = constant.type.integer and value.rank == terms.Rank.INT
        declared = "int" if small else helpers.c_scalar(constant.type)
        key = (constant.name, declared, value.text)
        if key not in self._known:
            self._known[key] = name = self.names.fresh(constant.name)
            self._constants.append(f"static const {declared} {name} = {value.text};")
        rank = value.rank if small else terms.of_type("", constant.type).rank
        return replace(value, text=self._known[key], precedence=terms.ATOM, rank=rank, literal=False)

    def frozen(self, number: ir.Captured) -> terms.Term:
        """A live number, as the constant that it is now."""
        return self.constant(ir.Const(number.scalar, memory_of(number.value).item(), number.name))

    def captured(self, captured: ir.Captured) -> str:
        memory = memory_of(captured.value)
        key = (captured.type, memory.tobytes())
        if key not in self._known:
            self._known[key] = name = self.names.fresh(captured.name)
            definition = f"static const {self.declarator(captured.type, name)} LK_FLASH ="
            self._constants.append(f"{definition} {initialiser(captured.type, memory)};")
        return self._known[key]

    def function(self, function: ir.Function, public: bool = False, name: str = "") -> str:
        """Add `function` if it is new, and give its C name. A `name` is used as it is."""
        if function.driver:
            self.drivers.append(function)
            return function.name
        if function in self._known and not public:
            return self._known[function]
        self._name_what_it_uses(function)
        parameters, body = (writer := FunctionWriter(self, function)).write()
        result = self.type_name(function.result)
        same = (function.name, result, parameters, *(line.text for line in body))
        if same not in self._known or public:
            self._known[same] = name = name or self.names.fresh(function.name)
            hint = {True: "LK_INLINE ", False: "LK_NOINLINE ", None: ""}[function.inline]
            first = f"{'' if public else 'static ' + hint}{result} {name}({parameters}) {{"
            origin = body[0].origin if body else None
            origin = origin and origin._replace(line=writer.source.tree.lineno)
            self._functions.append([*heading(function), Line(first, origin), *body, Line("}")])
        self._known[function] = self._known[same]
        return self._known[function]

    def _name_what_it_uses(self, function: ir.Function) -> None:
        """File-wide names are given first, so that no local variable hides one."""
        for node in ir.walk(*function.body):
            if isinstance(node, ir.Call):
                self.function(node.function)
            elif isinstance(node, ir.Const) and node.name:
                self.constant(node)
            elif isinstance(node, ir.Captured) and isinstance(node.type, t.Scalar):
                self.frozen(node)
            elif isinstance(node, ir.Captured):
                self.captured(node)
            if isinstance(node, ir.Var | ir.Call | ir.Operation):
                self.declarator(node.type, "")
        for param in function.params:
            self.declarator(param.type, "")

    def preamble(self) -> str:
        """The includes and the types, which a header can share with hand-written C."""
        return "\n\n".join([_INCLUDES, *self.types])

    def lines(self, preamble: str) -> list[Line]:
        """The file, line by line, each with the Python that it came from."""
        sections = ["\n".join(self._constants), *self._helpers.values()]
        text = "".join([*sections, *(line.text for function in self._functions for line in function)])
        macros = [f"#ifndef {name}\n{macro}\n#endif" for name, macro in _MACROS.items() if name in text]
        top = "\n\n".join(filter(None, [preamble, "\n".join(macros), *sections]))
        lines = [Line(line) for line in top.splitlines()]
        for function in self._functions:
            lines += [Line(""), *function]
        return lines


@functools.lru_cache(4096)
def _spelt(whole: int, kind: t.Scalar) -> str:
    return terms.literal(whole, kind).text


def initialiser(kind: t.Type, memory: np.ndarray) -> str:
    def braces(kind: t.Type, memory: Any) -> str:
        if isinstance(kind, t.Scalar):
            return terms.literal(memory.item(), kind).text
        if isinstance(kind, t.RecordType):
            parts = [braces(field, memory[name]) for name, field in kind.fields.items()]
        elif isinstance(kind, t.ArrayType) and t.is_integer(kind.item):
            parts = [_spelt(whole, kind.item) for whole in memory.tolist()]
        else:
            parts = [braces(kind.item if isinstance(kind, t.ArrayType) else t.F32, item) for item in memory]
        return f"{{{', '.join(parts)}}}"

    text = braces(kind, memory)
    if len(text) < 60:
        return text
    rows = textwrap.wrap(text[1:-1], 96, break_on_hyphens=False)
    return "{\n" + "".join(f"    {row}\n" for row in rows) + "}"


def join(lines: list[Line]) -> str:
    return "".join(f"{line.text}\n" for line in lines)


def standalone(function: ir.Function) -> str:
    unit = Unit()
    unit.function(function, public=True)
    return join(unit.lines(unit.preamble()))
