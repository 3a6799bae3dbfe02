"""Timer 0, counting to OCR0A."""

from labkit.virtual.avr.state import NEVER, Chip
from labkit.virtual.jit import part

TIFR0, TCCR0A, TCCR0B, OCR0A, TIMSK0 = 0x35, 0x44, 0x45, 0x47, 0x6E
OCF0A = 0x02
PRESCALERS = (0, 1, 8, 64, 256, 1024, 0, 0)


@part
def catch_up(chip: Chip) -> int:
    period = PRESCALERS[chip.data[TCCR0B] & 7] * (chip.data[OCR0A] + 1)
    if not period:
        chip.timer_base = chip.cycles
        return NEVER
    if chip.cycles >= chip.timer_base + period:
        chip.data[TIFR0] |= OCF0A
        chip.timer_base += (chip.cycles - chip.timer_base) // period * period
    return chip.timer_base + period
