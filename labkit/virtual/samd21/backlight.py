"""TCC2, as far as `analogWrite` uses it to dim the backlight."""

from labkit.virtual import events
from labkit.virtual.machine import BoardFault
from labkit.virtual.samd21 import port
from labkit.virtual.samd21.block import Block

_NORMAL_PWM = 2


class BacklightTimer(Block):
    """It does not count. The picture has no brightness, so its pin is high for pulses of any width but zero."""

    NAME, BASE, IRQ, GATE, CLOCK = "TCC2", 0x4200_2800, 17, ("APBCMASK", 10), 27
    REGISTERS = {
        "CTRLA": (0, 4, 0), "CTRLBCLR": (4, 1, 0), "CTRLBSET": (5, 1, 0), "SYNCBUSY": (8, 4, 0),
        "INTENSET": (0x28, 4, 0), "INTFLAG": (0x2C, 4, 0), "WAVE": (0x3C, 4, 0), "PER": (0x40, 4, 0xFFFF_FFFF),
        "CC": (0x44, 4, 0), "CCB": (0x70, 4, 0),
    }  # fmt: skip

    def write_ccb(self, value: int) -> None:
        self.values["CC"] = self.values["CCB"] = value

    def write(self, offset: int, size: int, value: int) -> None:
        super().write(offset, size, value)
        enabled, chip = self.values["CTRLA"] & self.CTRLA_ENABLE, self.machine.chip
        if enabled and (self.values["WAVE"] != _NORMAL_PWM or self.values["INTENSET"]):
            raise BoardFault("labkit models TCC2 only as normal PWM for the backlight, without interrupts")
        chip["backlight_wave"] = level = events.HIGH if enabled and self.values["CC"] else events.LOW
        if port.is_muxed.py_func(chip, port.BACKLIGHT, port.FUNCTION_E) and level != chip["driven"][port.BACKLIGHT]:
            chip["driven"][port.BACKLIGHT] = level
            self.machine.log(events.PIN, port.BACKLIGHT, level)
