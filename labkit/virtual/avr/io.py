"""The I/O space: which peripheral each register belongs to, and which interrupt is due."""

from labkit.virtual.avr import gpio, spi, state, timers, twi
from labkit.virtual.avr.state import RAM_END, SPH, SPL, Chip, halt
from labkit.virtual.jit import part

_PLAIN = (
    SPL, SPH, gpio.PCICR, gpio.PCMSK0, gpio.PCMSK0 + 1, gpio.PCMSK2, gpio.PCMSK3, spi.SPCR, twi.TWBR, twi.TWDR,
    timers.TCCR0A, timers.TCCR0B, timers.OCR0A, timers.TIMSK0,
)  # fmt: skip


@part
def catch_up(chip: Chip) -> int:
    """Bring the peripherals to the present, and give the cycle at which one next changes by itself."""
    return min(spi.catch_up(chip), twi.catch_up(chip), timers.catch_up(chip))


@part
def take_interrupt(chip: Chip) -> int:
    """The number of the most urgent vector that is due, or 0."""
    for vector in range(1, chip.vector_count):
        row = chip.vectors[vector]
        if chip.data[row[0]] & row[1] and chip.data[row[2]] & row[3]:
            if row[0] != twi.TWCR:
                chip.data[row[0]] &= ~row[1]
            return vector
    return 0


@part
def read(chip: Chip, address: int) -> int:
    if address >= RAM_END:
        halt(chip, state.BAD_ADDRESS, address)
        return 0
    return chip.data[address] + 0


@part
def write(chip: Chip, address: int, value: int) -> None:
    chip.deadline = 0
    if gpio.PINA + 3 * chip.first_port <= address <= gpio.PORTD:
        gpio.write(chip, address, value)
    elif address == spi.SPDR:
        spi.send(chip, value)
    elif address == twi.TWCR:
        twi.control(chip, value)
    elif address == spi.SPSR or address == twi.TWSR:
        writable = spi.SPI2X if address == spi.SPSR else 3
        chip.data[address] = chip.data[address] & ~writable | value & writable
    elif address == gpio.PCIFR or address == timers.TIFR0:
        chip.data[address] &= ~value
    elif address in _PLAIN:
        chip.data[address] = value
    else:
        halt(chip, state.BAD_ADDRESS if address >= RAM_END else state.UNMODELLED, address)


@part
def write_bit(chip: Chip, address: int, mask: int, one: bool) -> None:
    """SBI and CBI touch one bit, so they toggle no other pin and clear no other flag."""
    strobes = address > gpio.PORTD or (address - gpio.PINA) % 3 == 0
    others = 0 if strobes else chip.data[address] & ~mask
    write(chip, address, others | mask if one else others)
