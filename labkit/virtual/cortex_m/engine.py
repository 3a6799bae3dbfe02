"""unicorn, which runs the instructions.

Its Python API takes only Python callbacks, which are many times too slow. So this module, and no other, reaches past
that to its C handle and library, and pyproject.toml bounds the version.
"""

import ctypes
from collections.abc import Callable
from typing import Any, Protocol

import numpy as np
import unicorn
from unicorn.unicorn_py3.unicorn import Uc, uclib

from labkit.virtual.cortex_m import state
from labkit.virtual.machine import BoardFault

PAGE = 0x400
UNKNOWN_INSTRUCTION = "it reached an instruction that this core does not have, or jumped to an even address"
_BRANCH_TO_SELF = b"\xfe\xe7"
_CODE, _DATA = unicorn.UC_PROT_READ | unicorn.UC_PROT_EXEC, unicorn.UC_PROT_READ | unicorn.UC_PROT_WRITE
_TRAPS = {
    2: "it made a supervisor call, which labkit does not model",
    3: "it jumped to an address that holds no code",
    4: "it read or wrote at an address that is not a multiple of the size",
    7: "it reached a breakpoint",
    17: "it used a coprocessor that is missing or switched off",
    18: "it jumped to an even address, which is not Thumb code",
}


class _PageEntry(Protocol):
    paddr: int
    perms: int


def address_of(pointer: Any) -> int:
    """Of a ctypes pointer or function."""
    return ctypes.cast(pointer, ctypes.c_void_p).value or 0


class Engine:
    """A Thumb core of unicorn's `model`. It tells `fail` of each trap and each bad access."""

    def __init__(self, model: int, fail: Callable[[BoardFault], None]) -> None:
        self.uc = Uc(unicorn.UC_ARCH_ARM, unicorn.UC_MODE_THUMB, model)
        self._fail = fail
        self._code_pages: set[int] = set()
        self.uc.ctl_set_tcg_buffer_size(16 << 20)
        self.uc.ctl_exits_enabled(True)  # with none listed, so that only the hook ends a run

    def map_memories(self, flash_start: int, flash: np.ndarray, ram_start: int, ram: np.ndarray) -> None:
        self.uc.mem_map_ptr(flash_start, len(flash), _CODE, flash.ctypes.data)
        self.uc.mem_map_ptr(ram_start, len(ram), unicorn.UC_PROT_ALL, ram.ctypes.data)
        self.uc.mem_map(state.RETURN_ADDRESS, PAGE, _CODE)
        self.uc.mem_write(state.RETURN_ADDRESS, _BRANCH_TO_SELF)
        # A store is many times slower if its page has a hook or may hold code, so RAM's pages have and do neither.
        self.uc.ctl_set_tlb_mode(unicorn.UC_TLB_VIRTUAL)
        self.uc.hook_add(unicorn.UC_HOOK_TLB_FILL, self._on_new_page)
        for begin, end in ((0, ram_start - 1), (ram_start + len(ram), 0xFFFF_FFFF)):
            self.uc.hook_add(unicorn.UC_HOOK_MEM_INVALID, self._on_bad_access, begin=begin, end=end)
        self.uc.hook_add(unicorn.UC_HOOK_INTR, self._on_trap)

    def map_rom(self, address: int, data: bytes) -> None:
        self.uc.mem_map(address, PAGE, unicorn.UC_PROT_READ)
        self.uc.mem_write(address, data)

    def map_registers(self, block: range, argument: int, read: int, write: int) -> None:
        """`read` and `write` are the addresses of C functions, which are given `argument`."""
        if status := uclib.uc_mmio_map(self.uc._uch, block.start, len(block), read, argument, write, argument):
            raise unicorn.UcError(status)

    def hook_blocks(self, function: int, argument: int) -> None:
        """Call the C function at this address before each block of instructions."""
        handle, pointers = ctypes.byref(ctypes.c_size_t()), map(ctypes.c_void_p, (function, argument))
        if status := uclib.uc_hook_add(self.uc._uch, handle, unicorn.UC_HOOK_BLOCK, *pointers, 1, 0):
            raise unicorn.UcError(status)

    def introduce_to(self, core: state.Core) -> None:
        """Tell compiled code where the engine and its C functions are."""
        core.engine = address_of(self.uc._uch)
        core.read_register, core.write_register = address_of(uclib.uc_reg_read), address_of(uclib.uc_reg_write)
        core.start_engine, core.stop_engine = address_of(uclib.uc_emu_start), address_of(uclib.uc_emu_stop)

    def _on_new_page(self, engine: Uc, address: int, access: int, entry: _PageEntry, _: None) -> bool:
        if access == unicorn.UC_MEM_FETCH:
            self._code_pages.add(address // PAGE)
        entry.paddr, entry.perms = address, unicorn.UC_PROT_ALL if address // PAGE in self._code_pages else _DATA
        return True

    def _on_bad_access(self, engine: Uc, access: int, address: int, *_: object) -> bool:
        if access == unicorn.UC_MEM_WRITE_PROT:
            self._fail(BoardFault(f"it wrote to {address:#010x}, which is read-only"))
        else:
            verb = {unicorn.UC_MEM_READ_UNMAPPED: "read", unicorn.UC_MEM_WRITE_UNMAPPED: "wrote to"}.get(access)
            self._fail(BoardFault(f"it {verb or 'jumped to'} {address:#010x}, where labkit models nothing"))
        return False

    def _on_trap(self, engine: Uc, number: int, _: None) -> None:
        self._fail(BoardFault(_TRAPS.get(number, UNKNOWN_INSTRUCTION)))
        self.uc.emu_stop()
