"""A USART's transmitter, also as an SPI master (datasheet: "USART0", "USART in SPI Mode")."""

from labkit.jit import part
from labkit.virtual import events
from labkit.virtual.avr import spi, state
from labkit.virtual.avr.registers import UBRR0, UCSR0A, UCSR0B, UCSR0C
from labkit.virtual.avr.state import NEVER, Chip, halt, log

RXC0, TXC0, UDRE0, FE0, DOR0, U2X0 = 0x80, 0x40, 0x20, 0x10, 0x08, 0x02
RXEN0, TXEN0, UCSZ02 = 0x10, 0x08, 0x04
UMSEL0, UCSZ0, UDORD0 = 0xC0, 0x06, 0x04
SPACING = 8  # between the two USARTs' registers


@part
def catch_up(chip: Chip, number: int) -> int:
    usart, base, when = chip.usarts[number], SPACING * number, chip.cycles
    status, enabled, form = UCSR0A + base, chip.data[UCSR0B + base], chip.data[UCSR0C + base]
    is_spi = form & UMSEL0 == UMSEL0
    if when >= usart.done:
        when, usart.done = usart.done, NEVER
        chip.data[status] |= (chip.data[status] & UDRE0) << 1 | (RXC0 if is_spi and enabled & RXEN0 else 0)
    if usart.done == NEVER and not chip.data[status] & UDRE0 and enabled & TXEN0:
        chip.data[status] |= UDRE0
        byte, divisor = usart.waiting, (chip.data[UBRR0 + base] | chip.data[UBRR0 + base + 1] << 8) + 1
        if is_spi:
            if not chip.ports[usart.clock_port].logged & usart.clock_mask:
                halt(chip, state.SERIAL_CLOCK, number)
            kind, detail, cycles = events.SPI_BYTE, form >> 1 & 1 | form << 1 & 2, 16 * divisor
            byte = spi.mirrored(byte) if form & UDORD0 else byte
        else:
            bits = 9 if enabled & UCSZ02 else 5 + (form >> 1 & 3)
            kind, detail, byte = events.SERIAL_BYTE, number, byte & (1 << bits) - 1
            per_bit = 2 if form & UMSEL0 else 8 if chip.data[status] & U2X0 else 16
            cycles = (2 + bits + (form >> 5 & 1) + (form >> 3 & 1)) * per_bit * divisor  # with parity and stop bits
        log(chip, kind, when, cycles, byte, detail)
        usart.done = when + cycles
    return usart.done


@part
def send(chip: Chip, number: int, byte: int) -> None:
    status = UCSR0A + SPACING * number
    if not chip.data[status] & UDRE0:
        halt(chip, state.SERIAL_OVERRUN, number)
    chip.data[status] &= ~UDRE0
    chip.usarts[number].waiting = byte
