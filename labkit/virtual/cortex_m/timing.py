"""Cycle estimates for a block of instructions, with no wait states. docs/hallowing-m0.md gives the rules."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from unicorn import arm_const as arm

from labkit.virtual.cortex_m.instructions import Instruction


class Price(NamedTuple):
    cycles: list[int]  # of each instruction; a conditional branch is not taken
    taken: int  # further cycles if the last one branches after all
    landing: int = 0  # further cycles when the block is jumped to


@dataclass(frozen=True)
class CoreModel:
    unicorn_model: int
    price: Callable[[list[Instruction]], Price]
    call_cycles: int
    entry_cycles: int  # of an interrupt
    exit_cycles: int
    priority_bits: int
    irqs: int
    mainline: bool  # has BASEPRI, a cycle counter and, on our chip, an FPU
    cpuid: int


_MEMORY = re.compile(r"v?(ldr|str|ldm|stm|push|pop).*")
_BRANCHES = ("b", "bl", "bx", "blx", "cbz", "cbnz")


def _m0_cycles(instruction: Instruction) -> int:
    name, jumps = instruction.name, "pc" in instruction.written
    if _MEMORY.fullmatch(name):
        return 1 + instruction.words + 2 * jumps
    if name in ("bl", "mrs", "msr", "dmb", "dsb", "isb"):
        return 3
    return 2 if jumps or name in ("wfi", "wfe") or (name in _BRANCHES and not instruction.conditional) else 1


def _price_m0(block: list[Instruction]) -> Price:
    return Price([_m0_cycles(instruction) for instruction in block], int(block[-1].conditional))


_DIVIDE_CYCLES = 7  # 2 to 11 by the operands; this is for a quotient of 12 to 15 bits
_FPU_CYCLES = {"vdiv": 14, "vsqrt": 14, **dict.fromkeys("vfma vfms vfnma vfnms vmla vmls vnmla vnmls".split(), 3)}
_MULTIPLIES = re.compile(r"muls?|ml[as]|[su]m(ul|la|ls|ml|mu|ua|us|aa).*")
_LATE = re.compile(r"ldr.*|ldm.*|pop|[su]div|sel|[su][qh]?(add|sub)(8|16)|v(add|sub|n?mul)")
_ACCUMULATES = re.compile(r"ml[as]|[su]mla.*|vfn?m[as]|vn?ml[as]")


def _is_late(instruction: Instruction) -> bool:
    """Whether the very next instruction would have to wait a cycle for its result."""
    name = instruction.name
    if name == "vmov":
        return instruction.registers[0][0] == "r"
    shifted = re.search(r"(lsr|asr|ror) #|lsl #([4-9]|\d\d|0x)", instruction.operands) and not _MEMORY.fullmatch(name)
    return bool(shifted or name in _FPU_CYCLES or _LATE.fullmatch(name) or _MULTIPLIES.fullmatch(name))


def _waits_for(before: Instruction, instruction: Instruction) -> bool:
    needed = instruction.read
    if instruction.name.startswith(("str", "vstr")):
        needed = needed[1:]
    elif _ACCUMULATES.fullmatch(instruction.name) and instruction.name[0] != "v":
        needed = needed[:2]
    return _is_late(before) and any(register in needed for register in before.written[-1:])


def _price_m33(block: list[Instruction]) -> Price:
    cycles: list[int] = []
    clock = fpu_free = 0
    for before, instruction in zip([None, *block], block, strict=False):
        name = instruction.name
        stall = int(before is not None and _waits_for(before, instruction))
        own = instruction.words if _MEMORY.fullmatch(name) else _DIVIDE_CYCLES if name in ("sdiv", "udiv") else 1
        if name[0] == "v":
            stall += max(0, fpu_free - clock)
            fpu_free = clock + stall + _FPU_CYCLES.get(name, own)
        pairs = before is not None and before.size == instruction.size == 2 and cycles[-1] > 0
        if before and pairs and name in ("it", "nop", "b", "bx"):
            sets_flags = before.name in ("cmp", "cmn", "tst") or before.name.endswith("s")
            own = int(name == "b" and instruction.conditional and sets_flags)
        if not instruction.conditional:
            own += 1 if name in _BRANCHES else 3 if "pc" in instruction.written else 0
        cycles.append(stall + own)
        clock += stall + own
    cycles[-1] += max(0, fpu_free - clock)  # the next block is priced as if the FPU were free
    first, last = block[0], block[-1]
    taken = (3 if "pc" in last.written else 1) if last.conditional else 0
    return Price(cycles, taken, int(first.size == 4 and first.address % 4 == 2))


M0_PLUS = CoreModel(arm.UC_CPU_ARM_CORTEX_M0, _price_m0, 3, 15, 11, 2, 32, False, 0x410C_C601)
M33 = CoreModel(arm.UC_CPU_ARM_CORTEX_M33, _price_m33, 2, 12, 10, 4, 96, True, 0x410F_D214)
