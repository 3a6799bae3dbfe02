"""The LIS3DH accelerometer, as its I2C bus sees it."""

import struct

from labkit.virtual.events import MILLISECOND, SECOND
from labkit.virtual.machine import BoardFault

ADDRESS = 0x18
_WHO_AM_I, _CTRL_REG1, _CTRL_REG4, _STATUS, _OUT = 0x0F, 0x20, 0x23, 0x27, 0x28
# The settings of its filter, queue, interrupts and taps are kept, and do nothing. Their results stay zero.
_SETTINGS = (*range(0x1E, 0x27), 0x2E, 0x30, *range(0x32, 0x35), *range(0x36, 0x39), *range(0x3A, 0x40))
_RESULTS = (*range(0x07, 0x0E), 0x2F, 0x31, 0x35, 0x39)
_AUTO_INCREMENT, _LOW_POWER, _HIGH_RESOLUTION, _NEW_SAMPLE = 0x80, 0x08, 0x08, 0x08
_BOOT = 5 * MILLISECOND
_RATES = (0, 1, 10, 25, 50, 100, 200, 400, 1600, 1344)
_COUNTS_PER_MG = (16, 8, 4, 4 / 3)  # by range


class Lis3dh:
    def __init__(self) -> None:
        self._milli_g = [0, 0, -1000]  # flat, with the screen up
        self._registers = bytearray(128)
        self._registers[_WHO_AM_I], self._registers[_CTRL_REG1] = 0x33, 0x07
        self._pointer = 0
        self._pointer_next = self._increments = False
        self._sample = self._read_sample = 0
        self._measured = bytes(6)

    def feel(self, axis: int, milli_g: int, time: int) -> None:
        self._measure(time)
        self._milli_g[axis] = milli_g

    def _measure(self, time: int) -> None:
        first, fourth = self._registers[_CTRL_REG1], self._registers[_CTRL_REG4]
        sample = time * _RATES[min(first >> 4, 9)] // SECOND
        if sample and sample != self._sample:
            unused_bits = 8 if first & _LOW_POWER else 4 if fourth & _HIGH_RESOLUTION else 6
            scale = _COUNTS_PER_MG[fourth >> 4 & 3]
            counts = [max(-32768, min(32767, round(g * scale))) * (first >> i & 1) for i, g in enumerate(self._milli_g)]
            self._measured = struct.pack("<3h", *(count >> unused_bits << unused_bits for count in counts))
            self._sample = sample

    def select(self, address: int, time: int) -> bool:
        """Whether it acknowledges this address."""
        self._measure(time)
        self._registers[_OUT : _OUT + 6] = self._measured
        self._registers[_STATUS] = _NEW_SAMPLE if self._sample != self._read_sample else 0
        self._pointer_next = True
        return address == ADDRESS and time >= _BOOT

    def _next(self) -> int:
        register = self._pointer
        self._pointer = register + self._increments & 127
        return register

    def write(self, byte: int) -> None:
        if self._pointer_next:
            self._pointer, self._increments, self._pointer_next = byte & 127, bool(byte & _AUTO_INCREMENT), False
        elif (register := self._next()) in _SETTINGS:
            self._registers[register] = byte
        else:
            raise BoardFault(f"it wrote to register {register:#04x} of the LIS3DH, which labkit does not model")

    def read(self) -> int:
        register = self._next()
        if register not in (_WHO_AM_I, *_SETTINGS, *_RESULTS, *range(_STATUS, _OUT + 6)):
            raise BoardFault(f"it read register {register:#04x} of the LIS3DH, which labkit does not model")
        if _OUT <= register < _OUT + 6:
            self._read_sample = self._sample
        return self._registers[register]
