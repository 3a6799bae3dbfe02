"""The registers of SPI, TWI and the USARTs, and a USART's receiver."""

from collections import deque

from labkit.virtual import events
from labkit.virtual.avr import registers as reg
from labkit.virtual.avr import spi, state, twi, usart
from labkit.virtual.avr.host import Bits, Host
from labkit.virtual.avr.system import PRSPI, PRTWI, PRUSART0, PRUSART1

BAUD_TOLERANCE = 0.04  # about what the datasheet allows between the two ends, for eight data bits
_HELD_BYTES = 3  # two in the buffer, and one in the shift register
Incoming = deque[tuple[int, int | None]]  # bytes on their way to the chip, each with its baud rate if that is known


def add_spi(host: Host) -> None:
    chip = host.chip
    chip["spi_ss"], chip["spi_miso"] = host.pin("SS")[1], host.pin("MISO")[1]
    chip["spi_outputs"] = host.pin("MOSI")[1] | host.pin("SCK")[1]
    chip["spi_done"], chip["spi_free"], chip["spi_seen"] = state.NEVER, 0, 0
    host.register(reg.SPCR, gate=PRSPI)
    host.register(reg.SPSR, spi.SPI2X, reader=state.BY_SPI, gate=PRSPI)
    host.register(reg.SPDR, 0, state.BY_SPI, reader=state.BY_SPI, gate=PRSPI)
    host.vector("SPI_STC", Bits(reg.SPSR, spi.SPIF), Bits(reg.SPCR, spi.SPIE))


def add_twi(host: Host) -> None:
    chip, data = host.chip, host.data
    chip["twi_sda"], chip["twi_scl"] = host.pin("SDA")[1], host.pin("SCL")[1]
    chip["twi_done"], chip["twi_status"], chip["twi_requested"] = state.NEVER, twi.IDLE, 0
    data[reg.TWSR], data[reg.TWDR], data[reg.TWAR] = twi.IDLE, 0xFF, 0xFE
    for address, writable in {reg.TWBR: 0xFF, reg.TWSR: 0x03, reg.TWAR: 0xFF, reg.TWAMR: 0xFE}.items():
        host.register(address, writable, gate=PRTWI)
    host.register(reg.TWDR, 0, state.BY_TWI, gate=PRTWI)
    writable = twi.TWEA | twi.TWSTA | twi.TWSTO | twi.TWEN | twi.TWIE
    host.register(reg.TWCR, writable, state.BY_TWI, clears=twi.TWINT, gate=PRTWI)
    host.vector("TWI", Bits(reg.TWCR, twi.TWINT), Bits(reg.TWCR, twi.TWIE), clears=0)


class Usart:
    def __init__(self, host: Host, number: int, incoming: Incoming) -> None:
        self.host, self.incoming, self.gate = host, incoming, (PRUSART0, PRUSART1)[number]
        addresses = (reg.UCSR0A, reg.UCSR0B, reg.UCSR0C, reg.UBRR0, reg.UDR0)
        self.status, self.enables, self.form, self.rate, self.buffer = (a + usart.SPACING * number for a in addresses)
        self.unit = host.chip["usarts"][number]
        self.unit["clock_port"], self.unit["clock_mask"] = host.pin(f"XCK{number}")
        self._received: deque[tuple[int, int]] = deque()  # each byte with its error flags
        host.data[self.status], host.data[self.form] = usart.UDRE0, usart.UCSZ0
        host.register(self.status, 0x03, clears=usart.TXC0, gate=self.gate)
        for address, writable in {self.enables: 0xFD, self.form: 0xFF, self.rate: 0xFF, self.rate + 1: 0x0F}.items():
            host.register(address, writable, gate=self.gate)
        host.register(self.buffer, 0, state.BY_USART, reader=state.BY_HOST, unit=number, gate=self.gate)
        host.on_read[self.buffer], host.on_write[self.enables] = self._taken, self._flush
        for name, bit in {"RX": usart.RXC0, "UDRE": usart.UDRE0, "TX": usart.TXC0}.items():
            host.vector(
                f"USART{number}_{name}", Bits(self.status, bit), Bits(self.enables, bit), clears=bit & usart.TXC0
            )
        self.expect()

    def _flush(self, value: int, before: int) -> None:
        if not value & usart.RXEN0:
            self._received.clear()
            self._show()

    def expect(self) -> None:
        """Have the next incoming byte arrive one frame from now."""
        if self.incoming and self._arrive not in self.host.alarms:
            baud = self.incoming[0][1]
            self.host.alarms[self._arrive] = self.host.time + 10 * (events.SECOND // baud if baud else self._bit_time)

    @property
    def _bit_time(self) -> int:
        cycles = (8 if self.host.data[self.status] & usart.U2X0 else 16) * (self.host.word(self.rate) + 1)
        return cycles * int(self.host.chip["picoseconds"])

    def _arrive(self) -> None:
        byte, baud = self.incoming.popleft()
        if self.host.data[self.enables] & usart.RXEN0 and not self.host.stopped & self.gate:
            if len(self._received) == _HELD_BYTES:
                self._received[-1] = (byte, usart.DOR0)
            elif baud and abs(baud * self._bit_time / events.SECOND - 1) > BAUD_TOLERANCE:
                self._received.append((0, usart.FE0))
            else:
                self._received.append((byte, 0))
            self._show()
        self.expect()

    def _taken(self) -> None:
        if self._received:
            self._received.popleft()
        self._show()

    def _show(self) -> None:
        data = self.host.data
        data[self.status] &= ~(usart.RXC0 | usart.FE0 | usart.DOR0)
        # Serial drivers write UCSRB for every byte that they send, so it is watched only while it matters.
        if not self.host.data[reg.PRR] & self.gate:
            self.host.chip["registers"][self.enables]["writer"] = state.BY_HOST if self._received else state.PLAIN
        if self._received:
            data[self.buffer], errors = self._received[0]
            data[self.status] |= usart.RXC0 | errors
