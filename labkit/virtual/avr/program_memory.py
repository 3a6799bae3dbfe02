"""Flash, and a bootloader's writes to it (datasheet: "Boot Loader Support")."""

import numpy as np

from labkit.toolchain.image import Image
from labkit.virtual import events
from labkit.virtual.avr import decode
from labkit.virtual.avr.host import TIMED_SEQUENCE, Bits, Host, Refusal
from labkit.virtual.avr.registers import SPMCSR
from labkit.virtual.avr.state import Chip

SPMIE, RWWSB, SIGRD, RWWSRE, BLBSET, PGWRT, PGERS, SPMEN = (0x80 >> bit for bit in range(8))
SIZE, PAGE_BYTES = 2 * decode.FLASH_WORDS, 128
RWW_END = 0x7000  # the CPU runs on while a page below this is written, but can read none of them
WRITE_TIME = 4500 * events.MICROSECOND  # the longest that the datasheet gives
_COMMAND = SIGRD | RWWSRE | BLBSET | PGWRT | PGERS | SPMEN
_LOCK_BITS = 0xCF


class Flash:
    """The cells, which outlive a reset, and the core's decoded view of them."""

    def __init__(self, chip: Chip) -> None:
        self.chip, self.cells = chip, np.full(SIZE, 0xFF, np.uint8)
        self._watches: dict[int, bool] = {}

    def load(self, image: Image) -> None:
        for address, data in image.segments:
            self.cells[address : address + len(data)] = np.frombuffer(data, np.uint8)
        self.show()

    def show(self) -> None:
        self.chip["flash"], self.chip["code"] = self.cells, decode.decode(self.cells)
        for address, stop in self._watches.items():
            self.watch(address, stop)

    def hide_rww(self) -> None:
        self.chip["flash"][:RWW_END] = 0xFF
        self.chip["code"]["family"][: RWW_END // 2] = decode.ILLEGAL

    def watch(self, address: int, stop: bool) -> None:
        self._watches[address] = stop
        self.chip["code"]["family"][address // 2] = decode.STOPS if stop else decode.WATCHED


class SelfProgramming:
    def __init__(self, host: Host, flash: Flash, boot_start: int) -> None:
        self.host, self.flash, self.boot_start = host, flash, boot_start
        self._buffer = np.full(PAGE_BYTES, 0xFF, np.uint8)
        self._busy = False
        host.register(SPMCSR, SPMIE, self._arm)
        host.vector("SPM_READY", Bits(SPMCSR, SPMEN), Bits(SPMCSR, SPMIE), low=True)

    def _arm(self, value: int, before: int) -> None:
        host = self.host
        if self._busy or not value & SPMEN:
            return
        host.data[SPMCSR] = host.data[SPMCSR] & ~_COMMAND | value & _COMMAND
        host.alarms[self._finish] = host.after(TIMED_SEQUENCE)
        if value & (SIGRD | BLBSET):  # for a moment, LPM reads these in place of flash
            low, high, extended = host.part.fuses
            first, second, third = host.part.signature
            row = (first, 0x80, second, 0xFF, third) if value & SIGRD else (low, _LOCK_BITS, extended, high)
            host.chip["flash"][: len(row)] = row

    def _finish(self) -> None:
        data = self.host.data
        self._busy = False
        data[SPMCSR] &= ~_COMMAND
        self.host.chip["flash"][:8] = 0xFF if data[SPMCSR] & RWWSB else self.flash.cells[:8]

    def spm(self) -> None:
        host, address = self.host, self.host.word(decode.Z) % SIZE
        command = host.data[SPMCSR] & _COMMAND
        if 2 * host.chip["pc"] <= self.boot_start:
            raise Refusal("it ran SPM outside the boot section, where it has no effect")
        if self._busy or not command:
            return
        if command & (PGERS | PGWRT):
            self._program(address - address % PAGE_BYTES, erases=bool(command & PGERS))
            return
        if command & BLBSET:
            raise Refusal("it wrote the lock bits, which the virtual board does not model")
        if command & RWWSRE:
            self._buffer[:] = 0xFF
            if host.data[SPMCSR] & RWWSB:
                host.data[SPMCSR] &= ~RWWSB
                self.flash.show()
        elif command == SPMEN:
            place = address % PAGE_BYTES & ~1
            self._buffer[place : place + 2] &= host.chip["data"][:2]
        self._finish()

    def _program(self, address: int, erases: bool) -> None:
        host, page = self.host, self.flash.cells[address : address + PAGE_BYTES]
        if address >= self.boot_start:
            raise Refusal(f"it wrote over the bootloader, at {address:#06x}")
        if erases:
            page[:] = 0xFF
        else:
            page &= self._buffer
            self._buffer[:] = 0xFF
        self._busy = True
        host.alarms[self._finish] = host.time + WRITE_TIME
        if address < RWW_END:
            host.data[SPMCSR] |= RWWSB
        else:
            host.stall(WRITE_TIME // int(host.chip["picoseconds"]) + 1)
            self.flash.show()
        if host.data[SPMCSR] & RWWSB:
            self.flash.hide_rww()
