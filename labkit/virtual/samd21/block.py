"""What the peripherals that are modelled in Python have in common."""

from typing import TYPE_CHECKING, ClassVar

from labkit.virtual.cortex_m import Peripheral
from labkit.virtual.machine import BoardFault

if TYPE_CHECKING:
    from labkit.virtual.samd21.machine import Samd21


class Block(Peripheral):
    """It has a bus clock that PM gates, a generic clock, and one interrupt with the usual three registers."""

    machine: "Samd21"
    NAME: ClassVar[str]
    BASE: ClassVar[int]
    IRQ: ClassVar[int]
    GATE: ClassVar[tuple[str, int]]  # a register of PM, and the block's bit in it
    CLOCK: ClassVar[int]  # its number in GCLK.CLKCTRL
    CTRLA_SWRST, CTRLA_ENABLE = 1, 2

    def __init__(self, machine: "Samd21") -> None:
        super().__init__(machine, self.NAME, self.BASE)

    def check_access(self, register: str) -> None:
        masks, bit = self.GATE
        if not self.machine.pm.values[masks] >> bit & 1:
            raise BoardFault(f"it used {self.name}, whose bus clock is off in PM.{masks}")

    def clock_hz(self) -> float:
        if not (hz := self.machine.gclk.hz(self.CLOCK)):
            raise BoardFault(f"it enabled {self.name}, which GCLK gives no clock, so it would stay busy for ever")
        return hz

    def write_ctrla(self, value: int) -> None:
        self.values["CTRLA"] = value
        if value & self.CTRLA_SWRST:
            self.reset_registers()
            self.set_flags(0)
        elif value & self.CTRLA_ENABLE:
            self.clock_hz()

    def read_intenclr(self) -> int:
        return self.values["INTENSET"]

    def write_intenclr(self, value: int) -> None:
        self.values["INTENSET"] &= ~value
        self.write_intflag(0)

    def write_intenset(self, value: int) -> None:
        self.values["INTENSET"] |= value
        self.write_intflag(0)

    def write_intflag(self, value: int) -> None:
        self.set_flags(self.values["INTFLAG"] & ~value)

    def set_flags(self, flags: int) -> None:
        self.values["INTFLAG"] = flags
        self.machine.set_irq(self.IRQ, bool(flags & self.values["INTENSET"]))
