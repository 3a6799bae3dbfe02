"""A C translation unit: the types, constants, helpers and functions that some roots need."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

from labkit.compiler import ir
from labkit.compiler import types as t
from labkit.compiler.c import data, helpers, terms
from labkit.compiler.c.colours import colours_in
from labkit.compiler.c.names import Names, fenced
from labkit.compiler.c.results import Result, result_of, unpackings
from labkit.compiler.c.statements import FunctionWriter, Line, Origin, heading
from labkit.compiler.memory import memory_of

_INCLUDES = "#include <stdbool.h>\n#include <stdint.h>"
_MACROS = {
    "LK_INLINE": "#define LK_INLINE inline __attribute__((always_inline))",
    "LK_NOINLINE": "#define LK_NOINLINE __attribute__((noinline))",
    "LK_FLASH": (
        '#ifdef __AVR__\n#define LK_FLASH __attribute__((section(".progmem.data")))\n#else\n#define LK_FLASH\n#endif'
    ),
}


class Written(NamedTuple):
    function: ir.Function
    prototype: str
    lines: list[Line]


class Unit:
    """`reserved` are names that the hand-written C beside this file uses."""

    def __init__(self, reserved: Iterable[str] = ()) -> None:
        self.names = Names()
        self.names.taken |= set(reserved)
        self.types: list[str] = []
        self.drivers: list[ir.Function] = []
        self.functions: list[Written] = []  # each after those that it calls
        self._constants: dict[str, str] = {}
        self._tables: dict[str, str] = {}
        self._helpers: dict[str, str] = {}
        self._results: dict[ir.Function, Result | t.Type] = {}
        self._known: dict[Any, str] = {}
        self._members: dict[Any, dict[str, str]] = {}

    def type_name(self, kind: t.Type | Result) -> str:
        if isinstance(kind, t.FixedType) and kind not in self._known:
            self._known[kind] = name = self.names.fresh(_c_name(kind))
            self.types.append(
                f"typedef {helpers.c_scalar(kind)} {name}; /* {kind}: 1.0 is {1 << kind.fraction_bits} */"
            )
        if isinstance(kind, t.Scalar):
            return self._known.get(kind) or helpers.c_scalar(kind)
        if kind == t.VOID:
            return "void"
        if kind not in self._known:
            assert not isinstance(kind, t.ArrayType)
            scope, wanted = self.names.inner(), kind.names if isinstance(kind, Result) else kind.fields
            self._members[kind] = members = dict(zip(kind.fields, map(scope.fresh, wanted), strict=True))
            fields = [f"    {self.declarator(field, members[name])};\n" for name, field in kind.fields.items()]
            self._known[kind] = name = self.names.fresh(_c_name(kind))
            self.types.append(f"typedef struct {{\n{''.join(fields)}}} {name};")
        return self._known[kind]

    def declarator(self, kind: t.Type | Result, name: str) -> str:
        while isinstance(kind, t.ArrayType):
            kind, name = kind.item, f"{name}[{kind.length}]"
        return f"{self.type_name(kind)} {name}"

    def member(self, kind: t.Type | Result, field: str) -> str:
        self.type_name(kind)
        return self._members[kind][field]

    def maker(self, kind: t.TupleType | Result) -> str:
        own = self.type_name(kind)
        name = f"lk_{own}"
        parameters = ", ".join(self.declarator(item, field) for field, item in kind.fields.items())
        body = f"    {own} whole = {{{', '.join(kind.fields)}}};\n    return whole;"
        self._helpers[name] = f"static LK_INLINE {own} {name}({parameters}) {{\n{body}\n}}"
        return name

    def result(self, function: ir.Function) -> Result | t.Type:
        return self._results.get(function, function.result)

    def converter(self, result: Result) -> str:
        """The helper that makes a plain tuple of a function's own."""
        own, plain, maker = self.type_name(result), self.type_name(result.plain), self.maker(result.plain)
        parts = ", ".join(f"whole.{member}" for member in self._members[result].values())
        name = f"lk_tuple_of_{own}"
        self._helpers[name] = f"static LK_INLINE {plain} {name}({own} whole) {{\n    return {maker}({parts});\n}}"
        return name

    def helper(self, op: str, *kinds: t.Scalar) -> str:
        name, self._helpers[name] = helpers.helper(op, *kinds)
        return name

    def flash_copier(self) -> str:
        self.helper("read_flash", t.U8)
        self._helpers["lk_copy_from_flash"] = helpers.COPY_FROM_FLASH
        return "lk_copy_from_flash"

    def constant(self, constant: ir.Const, colour: bool = False) -> terms.Term:
        if constant.name.startswith("-"):
            return self._negated(constant)
        spelling = constant.spelling or (data.hexadecimal(int(constant.value)) if colour else "")
        value = terms.literal(constant.value, constant.type, spelling)
        if not constant.name:
            return value
        small = constant.type.integer and value.rank == terms.Rank.INT
        declared = "int" if small else helpers.c_scalar(constant.type)
        key = (constant.name, declared, repr(constant.value))
        if key not in self._known:
            self._known[key] = self.names.fresh(constant.name)
        if (name := self._known[key]) not in self._constants or spelling:
            self._constants[name] = f"static const {declared} {name} = {value.text};"
        rank = value.rank if small else terms.of_type("", constant.type).rank
        return replace(value, text=name, precedence=terms.ATOM, rank=rank, literal=False)

    def _negated(self, constant: ir.Const) -> terms.Term:
        """`-LIMIT`, where its type holds LIMIT as well."""
        kind, value = constant.type, constant.value
        if kind.integer and not kind.min < min(value, -value):
            return terms.literal(value, kind)
        named = self.constant(ir.Const(kind, -value, constant.name[1:]))
        return replace(terms.prefix("-", named), low=-named.high, high=-named.low)

    def frozen(self, number: ir.Captured, colour: bool = False) -> terms.Term:
        """A live number, as the constant that it is now."""
        return self.constant(ir.Const(number.scalar, memory_of(number.value).item(), number.name), colour)

    def captured(self, captured: ir.Captured, colours: bool = False) -> str:
        kind, memory, text = captured.type, memory_of(captured.value), data.text_of(captured.value)
        key = (kind, memory.tobytes())
        if key not in self._known:
            words = re.findall(r"[A-Z0-9]+", text.upper())[:3] if text and captured.name == "TEXT" else []
            self._known[key] = self.names.symbol("_".join([captured.name, *words]))
        if (name := self._known[key]) not in self._tables or colours:
            if text and memory.ndim == 1:  # C++ insists on room for a string's final zero
                declared, items = f"uint8_t {name}[]", data.quoted(text)
            else:
                style = "text" if text else "colours" * colours
                declared, items = self.declarator(kind, name), data.initialiser(kind, memory, style)
            self._tables[name] = f"static const {declared} LK_FLASH = {items};"
        return name

    def function(self, function: ir.Function, public: bool = False, name: str = "") -> str:
        """Add `function` if it is new, and give its C name. A `name` is for hand-written C to call."""
        if function.driver:
            self.drivers.append(function)
            return function.name
        if function in self._known and not public:
            return self._known[function]
        self._results.setdefault(function, function.result if name else result_of(function, {}))
        self._name_what_it_uses(function)
        parameters, body = (writer := FunctionWriter(self, function)).write()
        result = self.type_name(self.result(function))
        same = (function.name, result, parameters, *(line.text for line in body))
        if same not in self._known or public:
            self._known[same] = name = name or self.names.symbol(function.name)
            hint = {True: "LK_INLINE ", False: "LK_NOINLINE ", None: ""}[function.inline]
            first = f"{'' if public else 'static ' + hint}{result} {name}({parameters})"
            origin = Origin(function.source, function.source.tree.lineno)
            lines = [*heading(function), Line(f"{first} {{", origin), *body, Line("}", origin)]
            self.functions.append(Written(function, f"{first};", lines))
        self._known[function] = self._known[same]
        return self._known[function]

    def _name_what_it_uses(self, function: ir.Function) -> None:
        """File-wide names are given first, so that no local variable hides one."""
        colours, unpacked = colours_in(function), unpackings(function)
        self.type_name(self.result(function))
        for node in ir.walk(*function.body):
            if isinstance(node, ir.Call):
                if node.function not in self._results and not node.function.driver:
                    self._results[node.function] = result_of(node.function, unpacked.get(node.function, {}))
                self.function(node.function)
            elif isinstance(node, ir.Const) and node.name:
                self.constant(node, node in colours)
            elif isinstance(node, ir.Captured) and isinstance(node.type, t.Scalar):
                self.frozen(node, node in colours)
            elif isinstance(node, ir.Captured):
                self.captured(node, node in colours)
            elif isinstance(node, ir.Var | ir.Operation) and not _is_plain_tuple(node.type):
                self.declarator(node.type, "")
        for param in function.params:
            self.declarator(param.type, "")

    def preamble(self) -> str:
        """The includes and the types, which a header can share with hand-written C."""
        return "\n\n".join([_INCLUDES, *self.types])

    def macros(self) -> str:
        used = "".join([self.tables(), self.helpers(), *(function.prototype for function in self.functions)])
        return "\n".join(f"#ifndef {name}\n{macro}\n#endif" for name, macro in _MACROS.items() if name in used)

    def tables(self) -> str:
        """The constants, and then the tables and the text."""
        return paragraphs("\n".join(self._constants.values()), "\n".join(self._tables.values()))

    def helpers(self) -> str:
        return paragraphs(*self._helpers.values())

    def lines(self, preamble: str) -> list[Line]:
        """Everything in one file, line by line, each with the Python that it came from."""
        return lines_of(paragraphs(preamble, self.macros(), self.tables(), self.helpers()), self.functions)


def _c_name(kind: t.Type | Result) -> str:
    """`Fixed[i16, 8]` is `q8_8`, by its bits before and after the point."""

    def short(found: re.Match[str]) -> str:
        return f"{found[1].strip('i')}q{int(found[2]) - int(found[3])}_{found[3]}"

    return re.sub(r"Fixed\[([iu])(\d+), (\d+)\]", short, repr(kind)).rstrip("]")


def _is_plain_tuple(kind: t.Type) -> bool:
    """Its structure is named only if it is used, since a function's own may take its place."""
    return isinstance(kind, t.TupleType) and not kind.name


def paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def lines_of(top: str, functions: Iterable[Written] = ()) -> list[Line]:
    lines = [Line(line) for line in top.splitlines()]
    for function in functions:
        lines += [Line("")] * bool(lines) + function.lines
    return lines


def join(lines: list[Line]) -> str:
    return "".join(f"{line.text}\n" for line in lines)


def standalone(function: ir.Function, to_paste: bool = True) -> str:
    """The function and all that it needs. Code `to_paste` is fenced off from the names around it."""
    unit = Unit()
    name = unit.function(function, public=True)
    code = join(unit.lines(paragraphs(*unit.types)))
    return f"{_INCLUDES}\n\n{fenced(code, unit.names, name) if to_paste else code}"
