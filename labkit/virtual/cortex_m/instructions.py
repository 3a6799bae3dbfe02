"""Thumb instructions as capstone spells them, and what a run of them does to registers and the stack."""

import functools
import re
from typing import NamedTuple

import capstone

from labkit.virtual.cortex_m.state import IMPURE

_CONDITIONS = "eq ne hs lo mi pl vs vc hi ls ge lt gt le cs cc".split()
_ALIASES = {"sb": "r9", "sl": "r10", "fp": "r11", "ip": "r12"}
_BITS = {**{f"r{n}": 1 << n for n in range(13)}, "sp": 1 << 13, "lr": 1 << 14, "pc": 0}
_FLAGS = 1 << 16
_REGISTER = re.compile(r"\b(?:[rsd]\d+|sb|sl|fp|ip|sp|lr|pc)\b")
_ONLY_READS = re.compile(r"cmp|cmn|tst|teq|b|cbn?z|nop|v?str.*|v?stm.*|v?push|vcmpe?|bl?x?")
_REPLACES = re.compile(r"movs?|movw|mvns?|[su]xt[bh]|v?ldr.*|adr|rev.*|clz|rbit|v(mov|abs|neg|sqrt|cvt.*|rint.)")
_PURE = re.compile(r"cmp|tst|b|cbn?z|nop|ldr(s?[bh])?|movw|[su](xt[bh]|bfx)|(mov|mvn|and|orr|eor|bic|add|sub|ls[lr])s?")


class Instruction(NamedTuple):
    address: int
    size: int
    name: str  # without its width, data type or condition
    operands: str
    conditional: bool
    registers: list[str]

    @property
    def written(self) -> list[str]:
        if _ONLY_READS.fullmatch(self.name):
            return []
        if "{" in self.operands:
            return self.listed
        return self.registers[: 2 if re.fullmatch(r"ldrd|[su]m(ul|la)l", self.name) else 1]

    @property
    def read(self) -> list[str]:
        written = len(self.written)
        if "{" in self.operands:
            return self.registers[: len(self.registers) - written]
        replaces = _REPLACES.fullmatch(self.name) or self.operands.count(",") > 1
        return self.registers[written:] if replaces else self.registers

    @property
    def listed(self) -> list[str]:
        return self.registers[len(self.registers) - self.operands.partition("{")[2].count(",") - 1 :]

    @property
    def words(self) -> int:
        """That a load or a store moves."""
        moved = self.listed if "{" in self.operands else self.registers[: 2 if self.name in ("ldrd", "strd") else 1]
        return sum(2 if register[0] == "d" else 1 for register in moved)

    @property
    def immediate(self) -> int | None:
        found = re.search(r"#(-?(?:0x[0-9a-f]+|\d+))\]?!?$", self.operands)
        return int(found[1], 0) if found else None

    @property
    def literal(self) -> int | None:
        """The address of the constant that it loads from beside the code."""
        return (self.address + 4 & ~3) + (self.immediate or 0) if re.search(r"\[pc(\]|, #)", self.operands) else None


@functools.cache
def _disassembler() -> capstone.Cs:
    return capstone.Cs(capstone.CS_ARCH_ARM, capstone.CS_MODE_THUMB | capstone.CS_MODE_MCLASS | capstone.CS_MODE_V8)


def decode(code: bytes, start: int, governed: int = 0) -> tuple[list[Instruction], int]:
    """The instructions, and how many more an IT governs after them; `governed` is that number before them."""
    found: list[Instruction] = []
    offset = 0
    while offset < len(code):
        size = 4 if code[offset + 1] >= 0xE8 else 2
        piece = code[offset : offset + size]
        if size == 2 and piece[1] == 0xBF and (mask := piece[0] & 15):
            # Capstone would remember an IT instruction into the next block that it is given.
            found.append(Instruction(start + offset, 2, "it", "", False, []))
            governed = 5 - (mask & -mask).bit_length()
        else:
            *_, mnemonic, operands = next(_disassembler().disasm_lite(piece, start + offset), ("unknown", ""))
            name = mnemonic.partition(".")[0]
            branches = name[0] == "b" and name[1:] in _CONDITIONS
            conditional = branches or governed > 0 or name in ("cbz", "cbnz")
            registers = [_ALIASES.get(register, register) for register in _REGISTER.findall(operands)]
            found.append(Instruction(start + offset, size, "b" if branches else name, operands, conditional, registers))
            governed = max(0, governed - 1)
        offset += size
    return found, governed


def dependencies(block: list[Instruction]) -> tuple[int, int]:
    """The registers that a block reads before it writes them, and those that it writes, a bit each."""
    reads = writes = 0
    for instruction in block:
        name = instruction.name
        if not _PURE.fullmatch(name) or re.search(r"!|\], ", instruction.operands):
            return IMPURE, IMPURE
        reads |= sum({_BITS[register] for register in instruction.read}) & ~writes
        reads |= _FLAGS & ~writes if name == "b" and instruction.conditional else 0
        writes |= sum(_BITS[register] for register in instruction.written)
        writes |= _FLAGS if name in ("cmp", "tst") or name.endswith("s") else 0
    return reads, writes


def stack_use(block: list[Instruction]) -> tuple[int, bool]:
    """How far a block lowers the stack pointer, and whether it also moves it by an amount that is not in the code."""
    depth = deepest = 0
    unknown = False
    for instruction in block:
        name, amount = instruction.name, instruction.immediate
        if name in ("push", "vpush", "pop", "vpop"):
            depth += 4 * instruction.words * (1 if name.endswith("push") else -1)
        elif instruction.written == ["sp"] and name[:3] in ("add", "sub") and amount is not None:
            depth += amount if name[:3] == "sub" else -amount
        elif "[sp" in instruction.operands and instruction.operands.endswith("!"):
            depth -= amount or 0
        elif instruction.written == ["sp"] or name == "msr":
            unknown = True
        deepest = max(deepest, depth)
    return deepest, unknown
