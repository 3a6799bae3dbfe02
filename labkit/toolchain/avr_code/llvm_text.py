"""The words of LLVM's IR: a module's types and lines of C, and the operands of one instruction."""

import re
import struct
from collections.abc import Callable
from typing import NamedTuple

from labkit.toolchain.avr_code.ssa import POINTER_BITS, Place, Unsupported, Value, constant, signed

DEFINITION = re.compile(r"^define (?P<head>[^\n]*?@(?P<name>[\w.]+)\(.*) \{\n(?P<body>(?:.*\n)*?)\}$", re.MULTILINE)
_WORD = re.compile(r'"[^"]*"|[%@]?[-+\w.]+|\S')
# What says nothing about the instructions to choose.
_HINTS = re.compile(
    r",? ![\w.]+ !\d+|,? align \d+| #\d+| (?:dereferenceable\w*|captures|sret|nofpclass|range|addrspace)\([^()]*\)|"
    r" initializes\(\(.*?\)\)|(?<= )(?:noundef|nonnull|noalias|readonly|writeonly|readnone|returned|writable|"
    r"dead_on_\w+|zeroext|signext|inbounds|nusw|nuw|nsw|nneg|exact|disjoint|samesign|tail|notail|fastcc|nnan|ninf|nsz|"
    r"dso_local|internal|(?:local_)?unnamed_addr)\b"
)


class Type(NamedTuple):
    bits: int
    items: tuple["Type", ...] = ()  # a structure's members, or an array's one item
    array: bool = False

    @property
    def size(self) -> int:
        return (self.bits + 7) // 8

    def member(self, index: int) -> tuple["Type", int]:
        """One item and its offset. Nothing is padded on the AVR."""
        if self.array:
            return self.items[0], index * self.items[0].size
        return self.items[index], sum(item.size for item in self.items[:index])


_SCALARS = {"void": Type(0), "ptr": Type(POINTER_BITS), "float": Type(32)}
_SCALARS |= {f"i{bits}": Type(bits) for bits in range(1, 65)}


class Module:
    def __init__(self, text: str) -> None:
        self._structures = dict(re.findall(r"^(%\S+) = type (.*)", text, re.MULTILINE))
        self._types: dict[str, Type] = {}
        self._notes = dict(re.findall(r"^!(\d+) = (.*)", text, re.MULTILINE))

    def structure(self, name: str) -> Type:
        if name not in self._types:
            self._types[name] = Words(self._structures[name], self).type()
        return self._types[name]

    def place(self, line: str) -> Place | None:
        """The line of C behind an instruction. One of an arithmetic helper's goes to the line that uses it."""
        note = self._linked(line, "!dbg ")
        while note:
            scope = note if "file: " in note else self._linked(note, "scope: ")
            name = re.search(r'filename: "(?:[^"]*(?:/|\\\\|\\5C))?([^"]*)"', self._linked(scope, "file: "))
            number = re.search(r"\bline: (\d+)", note)
            if not ('name: "lk_' in scope and "inlinedAt" in note):
                return (name[1], int(number[1])) if name and number and int(number[1]) else None
            note = self._linked(note, "inlinedAt: ")
        return None

    def _linked(self, text: str, key: str) -> str:
        found = re.search(rf"{key}!(\d+)", text)
        return self._notes[found[1]] if found else ""


def _no_locals(name: str, bits: int) -> Value:
    raise Unsupported(name)


class Words:
    """One line, read from left to right. `local` gives the value that a name stands for."""

    def __init__(self, line: str, module: Module, local: Callable[[str, int], Value] = _no_locals) -> None:
        self.left = ["", *reversed(_WORD.findall(_HINTS.sub("", line)))]
        self.module, self.local = module, local

    def take(self) -> str:
        if len(self.left) == 1:
            raise Unsupported("a line that ends early")
        return self.left.pop()

    def skip(self, word: str) -> bool:
        found = self.left[-1] == word
        if found:
            self.left.pop()
        return found

    def type(self) -> Type:
        word = self.take()
        if word in _SCALARS:
            return _SCALARS[word]
        if word.startswith("%"):
            return self.module.structure(word)
        if word == "[":
            length, _, item, _ = int(self.take()), self.take(), self.type(), self.take()
            return Type(8 * length * item.size, (item,), array=True)
        if word == "<" and self.left[-1] == "{":
            return (self.type(), self.take())[0]
        if word != "{":
            raise Unsupported(word)
        items = []
        while not self.skip("}"):
            items.append(self.type())
            self.skip(",")
        return Type(8 * sum(item.size for item in items), tuple(items))

    def typed(self) -> Value:
        return self.value(self.type())

    def listed(self, until: str = "") -> list[Value]:
        values = []
        while self.left[-1] != until:
            values.append(self.typed())
        self.skip(until or "the end")
        return values

    def value(self, kind: Type) -> Value:
        """An operand, and the comma after it."""
        word = self.take()
        value = self.local(word, kind.bits) if word.startswith("%") else self._constant(word, kind)
        self.skip(",")
        return value

    def _constant(self, word: str, kind: Type) -> Value:
        if word.startswith("@"):
            return constant(0, POINTER_BITS, word[1:])
        if word in ("true", "false", "null", "undef", "poison", "zeroinitializer"):
            return constant(word == "true", kind.bits)
        if re.fullmatch(r"-?\d+", word):
            return constant(int(word), kind.bits)
        if re.match(r"-?\d", word):  # a float, in decimal or as the bits of a double
            number = struct.unpack(">d", int(word, 16).to_bytes(8))[0] if word.startswith("0x") else float(word)
            return constant(int.from_bytes(struct.pack(">f", number)), 32)
        if word == "getelementptr" and self.skip("("):
            base, scaled, offset = self.element(")")
            if not scaled:
                return constant(base.number + offset, POINTER_BITS, base.name)
        if word in ("{", "["):
            parts = self.listed("}" if word == "{" else "]")
            if not any(part.name for part in parts):
                data = b"".join(part.number.to_bytes(part.size, "little") for part in parts)
                return constant(int.from_bytes(data, "little"), kind.bits)
        raise Unsupported(word)

    def element(self, until: str = "") -> tuple[Value, list[tuple[Value, int]], int]:
        """The operands of a `getelementptr`: a base, the indices that vary with their strides, and a constant."""
        kind = Type(0, (self.type(),), array=True)
        self.skip(",")
        base, *indices = self.listed(until)
        scaled, total = [], 0
        for index in indices:
            if index.known is None and index.bits != POINTER_BITS:
                raise Unsupported("an index that is not as wide as a pointer")
            kind, offset = kind.member(signed(index.known or 0, index.bits))
            total += offset
            if index.known is None:
                scaled.append((index, kind.size))
        return base, scaled, total
