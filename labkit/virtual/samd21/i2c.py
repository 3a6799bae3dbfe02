"""SERCOM3 as an I2C master, with the accelerometer on its bus."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from labkit.virtual import events
from labkit.virtual.machine import BoardFault
from labkit.virtual.samd21 import port
from labkit.virtual.samd21.block import Block

if TYPE_CHECKING:
    from labkit.virtual.samd21.machine import Samd21

PINS, _RISE_SECONDS, _FASTEST_HZ = (16, 17), 125e-9, 400_000
_MASTER = 5 << 2
_UNKNOWN, _IDLE, _OWNER = 0, 1 << 4, 2 << 4
_RESTART, _READ_ON, _STOP = (command << 16 for command in (1, 2, 3))


class I2cMaster(Block):
    NAME, BASE, IRQ, GATE, CLOCK = "SERCOM3", 0x4200_1400, 12, ("APBCMASK", 5), 23
    REGISTERS = {
        "CTRLA": (0, 4, 0), "CTRLB": (4, 4, 0), "BAUD": (12, 4, 0), "INTENCLR": (0x14, 1, 0), "INTENSET": (0x16, 1, 0),
        "INTFLAG": (0x18, 1, 0), "STATUS": (0x1A, 2, 0), "SYNCBUSY": (0x1C, 4, 0), "ADDR": (0x24, 4, 0),
        "DATA": (0x28, 1, 0),
    }  # fmt: skip
    CTRLA_MODE = 7 << 2
    CTRLB_SMEN, CTRLB_CMD, CTRLB_ACKACT = 1 << 8, 3 << 16, 1 << 18
    INTFLAG_MB, INTFLAG_SB, STATUS_RXNACK, STATUS_BUSSTATE = 1, 2, 4, 3 << 4

    def __init__(self, machine: "Samd21") -> None:
        super().__init__(machine)
        self._clock = self._free_at = 0
        self._selected = False

    def write_ctrla(self, value: int) -> None:
        super().write_ctrla(value)
        if not self.values["CTRLA"] & self.CTRLA_ENABLE:
            self.values["STATUS"] = _UNKNOWN
        elif value & self.CTRLA_MODE != _MASTER:
            raise BoardFault("SERCOM3 is enabled as something other than an I2C master, which labkit does not model")

    def write_baud(self, value: int) -> None:
        if self.values["CTRLA"] & self.CTRLA_ENABLE:
            raise BoardFault("it set the BAUD of SERCOM3 while that is enabled, which the chip ignores")
        self.values["BAUD"] = value

    def write_status(self, value: int) -> None:
        if value & self.STATUS_BUSSTATE == _IDLE and self.values["CTRLA"] & self.CTRLA_ENABLE:
            self.values["STATUS"] = _IDLE

    def _occupy(self, kind: int, clocks: int, byte: int = 0, acknowledged: bool = False) -> None:
        """Put something on the wire, after what is on it already."""
        start = max(self._free_at, self.machine.time)
        self._free_at = start + clocks * self._clock
        self.machine.at(start, lambda: self.machine.log(kind, byte, acknowledged, clocks * self._clock))

    def _then(self, action: Callable[[], None]) -> None:
        self.set_flags(0)
        self.machine.at(self._free_at, action)

    def _check_wiring(self) -> None:
        if self.values["STATUS"] & self.STATUS_BUSSTATE == _UNKNOWN:
            raise BoardFault("it addressed an I2C device before enabling SERCOM3 and forcing BUSSTATE to idle")
        for pin in PINS:
            if not port.is_muxed.py_func(self.machine.chip, pin, port.FUNCTION_D):
                raise BoardFault(f"SERCOM3 is in use, but PA{pin} is not given to it with PMUXEN and function D")
        if self.machine.chip["outside"][PINS[0]] == events.LOW:
            raise BoardFault("it started an I2C transfer while SDA was held low, so it would lose the bus")
        high, low = self.values["BAUD"] & 255, self.values["BAUD"] >> 8 & 255
        period = (10 + high + (low or high)) / self.clock_hz() + _RISE_SECONDS
        if 1 / period > _FASTEST_HZ * 1.001:
            raise BoardFault(f"I2C runs at {1 / period:,.0f} Hz, and the LIS3DH is rated for {_FASTEST_HZ:,}")
        self._clock = round(period * events.SECOND)

    def write_addr(self, value: int) -> None:
        self._check_wiring()
        self.values["ADDR"] = value
        self._selected = self.machine.accelerometer.select(value >> 1 & 127, self.machine.time)
        self._occupy(events.I2C_START, 1)
        self._send(value & 255, receives=bool(value & 1) and self._selected)

    def write_data(self, value: int) -> None:
        if self.values["STATUS"] & self.STATUS_BUSSTATE != _OWNER or self.machine.time < self._free_at:
            raise BoardFault("it wrote to SERCOM3's DATA without an address, or before INTFLAG.MB")
        if self._selected:
            self.machine.accelerometer.write(value)
        self._send(value, receives=False)

    def _send(self, byte: int, receives: bool) -> None:
        self._occupy(events.I2C_BYTE, 9, byte, self._selected)
        self.values["STATUS"] = _OWNER if self._selected else _OWNER | self.STATUS_RXNACK
        if receives:
            self._receive()
        else:
            self._then(lambda: self.set_flags(self.INTFLAG_MB))

    def _receive(self) -> None:
        def arrive() -> None:
            self.values["DATA"] = byte
            self.set_flags(self.INTFLAG_SB)

        byte = self.machine.accelerometer.read()
        self._occupy(events.I2C_BYTE, 9, byte, True)
        self._then(arrive)

    def read_data(self) -> int:
        control = self.values["CTRLB"]
        if control & self.CTRLB_SMEN and self.values["INTFLAG"] & self.INTFLAG_SB and not control & self.CTRLB_ACKACT:
            self._receive()
        return self.values["DATA"]

    def write_ctrlb(self, value: int) -> None:
        command, self.values["CTRLB"] = value & self.CTRLB_CMD, value & ~self.CTRLB_CMD
        if not self.values["INTFLAG"]:  # a command counts only while the master holds the clock
            return
        if command == _RESTART:
            self.write_addr(self.values["ADDR"])
        elif command == _READ_ON and self.values["INTFLAG"] & self.INTFLAG_SB:
            self._receive()
        elif command == _STOP:
            if self.values["INTFLAG"] & self.INTFLAG_SB and not value & self.CTRLB_ACKACT:
                raise BoardFault("it acknowledged the last byte of an I2C read, so the device may block the stop")
            self._occupy(events.I2C_STOP, 1)
            self.set_flags(0)
            self.values["STATUS"] = _IDLE
