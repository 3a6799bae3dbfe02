"""Thumb machine code as text, by capstone."""

import re
from collections.abc import Iterator

import capstone

from labkit.virtual.assembly import Instruction

_BRANCH = re.compile(r"(bl?|b(eq|ne|hs|lo|mi|pl|vs|vc|hi|ls|ge|lt|gt|le)|cbn?z)(\.w)?")


def disassemble(code: bytes, address: int) -> Iterator[Instruction]:
    reader = capstone.Cs(capstone.CS_ARCH_ARM, capstone.CS_MODE_THUMB | capstone.CS_MODE_MCLASS | capstone.CS_MODE_V8)
    reader.syntax, reader.skipdata = capstone.CS_OPT_SYNTAX_NOREGNAME, True
    for here, size, mnemonic, operands in reader.disasm_lite(code, address):
        target = None
        if _BRANCH.fullmatch(mnemonic):
            operands, _, number = operands.rpartition("#")
            operands, target = operands + "{target}", int(number, 0)
        yield Instruction(here, size, mnemonic, operands, target, calls=mnemonic in ("bl", "blx"))
