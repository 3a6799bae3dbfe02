"""The SPI master (datasheet: "SPI - Serial Peripheral Interface")."""

from labkit.jit import part
from labkit.virtual import events
from labkit.virtual.avr import state
from labkit.virtual.avr.registers import DDRB, PINB, SPCR, SPDR, SPSR
from labkit.virtual.avr.state import NEVER, Chip, halt, log

SPIE, SPE, DORD, MSTR = 0x80, 0x40, 0x20, 0x10
SPIF, SPI2X = 0x80, 0x01


@part
def mirrored(byte: int) -> int:
    return (byte * 0x0202020202 & 0x010884422010) % 1023


@part
def catch_up(chip: Chip) -> int:
    if chip.cycles >= chip.spi_done:
        chip.data[SPSR] |= SPIF
        chip.data[SPDR] = 0xFF if chip.data[PINB] & chip.spi_miso else 0
        chip.spi_done = NEVER
    return chip.spi_done if chip.data[SPCR] & SPIE else NEVER


@part
def touch(chip: Chip, address: int) -> None:
    """SPIF clears when SPSR has been read with it set, and SPDR is then used."""
    catch_up(chip)
    if address == SPDR:
        chip.data[SPSR] &= ~chip.spi_seen
    chip.spi_seen = chip.data[SPSR] & SPIF if address == SPSR else 0
    if chip.data[SPCR] & SPIE:
        chip.deadline = 0


@part
def send(chip: Chip, byte: int) -> None:
    control, outputs = chip.data[SPCR], chip.data[DDRB]
    if ~control & (SPE | MSTR) or chip.spi_outputs & ~outputs or not (outputs | chip.data[PINB]) & chip.spi_ss:
        halt(chip, state.SPI_PINS, 0)
    if chip.cycles < chip.spi_free:
        halt(chip, state.SPI_COLLISION, 0)
    cycles = 8 * min(4 << 2 * (control & 3), 128) >> (chip.data[SPSR] & SPI2X)
    log(chip, events.SPI_BYTE, chip.cycles, cycles, mirrored(byte) if control & DORD else byte, control >> 2 & 3)
    # 18 cycles a byte at the fastest rate is known to work on silicon; 17 is not.
    chip.spi_done, chip.spi_free = chip.cycles + cycles + 1, chip.cycles + cycles + 2
