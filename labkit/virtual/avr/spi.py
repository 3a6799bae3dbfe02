"""The SPI master."""

from labkit.virtual import events
from labkit.virtual.avr import state
from labkit.virtual.avr.state import NEVER, Chip, halt, log
from labkit.virtual.jit import part

SPCR, SPSR, SPDR = 0x4C, 0x4D, 0x4E
SPIE, SPE, DORD, MSTR = 0x80, 0x40, 0x20, 0x10
SPIF, SPI2X = 0x80, 0x01
PINB, DDRB = 0x23, 0x24


@part
def catch_up(chip: Chip) -> int:
    if chip.cycles >= chip.spi_done:
        chip.data[SPSR] |= SPIF
        chip.spi_done = NEVER
    return chip.spi_done


@part
def send(chip: Chip, byte: int) -> None:
    control, outputs = chip.data[SPCR], chip.data[DDRB]
    wired = outputs & chip.spi_mosi and outputs & chip.spi_sck and (outputs | chip.data[PINB]) & chip.spi_ss
    if not (control & SPE and control & MSTR and wired):
        halt(chip, state.SPI_PINS, 0)
    if chip.cycles < chip.spi_free:
        halt(chip, state.SPI_COLLISION, 0)
    cycles = 8 * min(4 << 2 * (control & 3), 128) >> (chip.data[SPSR] & SPI2X)
    log(chip, events.SPI_BYTE, cycles, byte, control >> 2 & 3)
    chip.data[SPSR] &= ~SPIF
    # 18 cycles a byte at the fastest rate is known to work on silicon; 17 is not.
    chip.spi_done, chip.spi_free = chip.cycles + cycles + 1, chip.cycles + cycles + 2
