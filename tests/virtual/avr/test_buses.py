import numpy as np
import pytest

from labkit import boards
from labkit.virtual import events
from labkit.virtual.board import VirtualBoard
from labkit.virtual.machine import BoardFault
from labkit.virtual.trace.waveform import waveform
from tests.virtual.avr.outside import CYCLE, Chip, program

SPI = "void send(uint8_t byte) { SPDR = byte; while (!(SPSR & 1 << SPIF)); }"
TWI = """void step(uint8_t bits) { TWCR = 0x84 | bits; while (!(TWCR & 1 << TWINT)); report(TW_STATUS); }
         void put(uint8_t byte) { TWDR = byte; step(0); }
         #define START 1 << TWSTA"""
PUT = "void put(uint8_t byte) { while (!(UCSR0A & 1 << UDRE0)); UDR0 = byte; }"


def lengths(log):
    return (log["length"] // CYCLE).tolist()


def test_spi_has_seven_rates_four_modes_and_two_bit_orders():
    body = "DDRB = 0x2C; for (uint8_t i = 0; i < 8; i++) { SPCR = 0x50 | i / 2 | i % 4 << 2; SPSR = ~i & 1; send(i); }"
    log = Chip(body + "SPCR = 0x70; send(0x13);", SPI).finish().events(events.SPI_BYTE)
    assert lengths(log[:8]) == [8 * divider for divider in (2, 4, 8, 16, 32, 64, 64, 128)]
    assert log["b"][:4].tolist() == [0, 1, 2, 3] and log["a"][-1] == 0xC8


def test_spi_interrupts_when_a_byte_is_done_and_reads_miso():
    body = "DDRB = 0x2C; PORTB = 0x10; SPCR = 0xD0; sei(); SPDR = 0; WAIT(20); report(1); WAIT(30); report(SPSR);"
    assert Chip(body, "ISR(SPI_STC_vect) { report(SPDR); }").finish().reports == [1, 0xFF, 0]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("DDRB = 0x2C; SPCR = 0x50; SPDR = 1; SPDR = 2;", "still going out"),
        ("DDRB = 0x28; SPCR = 0x50; SPDR = 1;", "SS high"),
        ("UCSR0B = 8; UDR0 = 1; UDR0 = 2; UDR0 = 3;", "UDRE0 was clear"),
        ("UCSR0C = 0xC0; UCSR0B = 8; UDR0 = 1;", "XCK0 is not an output"),
    ],
)
def test_a_byte_that_would_be_lost_is_a_fault(body, message):
    chip = Chip(body, TWI)
    chip.machine.connect_i2c(0x3C)
    with pytest.raises(BoardFault, match=message):
        chip.finish()


def test_twi_writes_and_reads_with_the_datasheets_status_codes_and_nine_clocks_a_byte():
    chip = Chip(
        """TWBR = 12; step(START); put(0x78); put(7); step(START); put(0x79); step(1 << TWEA); report(TWDR); step(0);
           report(TWDR); step(START | 1 << TWSTO); put(0x7A); put(7); step(START); put(0x7B);""",
        TWI,
    )
    chip.machine.connect_i2c(0x3C, iter(b"\xab\xcd").__next__)
    assert bytes(chip.finish().reports).hex(" ") == "08 18 28 10 40 50 ab 58 cd 08 20 30 10 48"
    assert set(lengths(chip.events(events.I2C_BYTE))) == {360}
    assert len(chip.events(events.I2C_STOP)) == 1


def test_the_twi_interrupt_repeats_until_twint_is_cleared_and_a_stop_raises_none():
    handler = """ISR(TWI_vect) { report(TW_STATUS);
                     if (report_count == 2) { TWDR = 0x78; TWCR = 0x85; } else if (report_count > 2) TWCR = 0x95; }"""
    chip = Chip("TWCR = 0xA5; TWDR = 9; GPIOR0 = TWCR; sei(); WAIT(2000); report(TWCR); report(GPIOR0);", handler)
    chip.machine.connect_i2c(0x3C)
    assert chip.finish().reports == [0x08, 0x08, 0x18, 0x05, 0x2D]


def test_a_start_waits_for_the_stop_before_it():
    chip = Chip("TWBR = 72; step(START); TWCR = 0x94; step(START);", TWI).finish()
    assert chip.reports == [0x08, 0x08]
    assert chip.events(events.I2C_START)["time"][1] - chip.events(events.I2C_STOP)["time"][0] == 160 * CYCLE


@pytest.mark.parametrize(
    ("setup", "cycles"), [("", 10 * 16 * 9), ("UCSR0A = 2;", 10 * 8 * 9), ("UCSR0C = 0x2C;", 11 * 16 * 9)]
)
def test_serial_bytes_follow_one_another_with_no_gap(setup, cycles):
    body = f"UBRR0 = 8; {setup} UCSR0B = 8; put('a'); put('b'); put('c'); while (!(UCSR0A & 1 << TXC0));"
    chip = Chip(body, PUT).finish()
    log = chip.events(events.SERIAL_BYTE)
    assert bytes(log["a"].tolist()) == b"abc"
    assert {*lengths(log), *np.diff(log["time"]) // CYCLE} == {cycles}
    assert (chip.machine.time - log["time"][-1]) // CYCLE == pytest.approx(cycles + 6, abs=6)


def test_a_usart_as_spi_master_sends_a_byte_in_16_cycles():
    body = "DDRD = 0x10; UCSR1C = 0xC0; UCSR1B = 8; UDR1 = 1; UDR1 = 2; WAIT(40);"
    log = Chip(body, board="atmega324a").finish().events(events.SPI_BYTE)
    assert (log["a"].tolist(), lengths(log), np.diff(log["time"]).tolist()) == ([1, 2], [16, 16], [16 * CYCLE])


@pytest.mark.parametrize(("baud", "received"), [(115_200, [0x61, 0x62, 0x0864]), (57_600, [0x1000, 0x1000, 0x0864])])
def test_the_receiver_holds_three_bytes_and_needs_the_right_rate(baud, received):
    body = """UBRR0 = 16; UCSR0A = 2; UCSR0B = 0x10; _delay_ms(1);
              while (UCSR0A & 1 << RXC0) { uint16_t errors = UCSR0A & 0x18; report(errors << 8 | UDR0); }"""
    chip = Chip(body)
    chip.machine.send_serial(b"abcd", baud)
    assert chip.finish().reports == received


def test_the_display_and_the_waveform_take_spi_that_software_makes():
    sender = """
    static void send(uint8_t byte, uint8_t bits) {
        for (; bits--; byte <<= 1) { PORTB = PORTB & 0x1F | (byte & 0x80) >> 2; PORTB |= 0x80; }
    }"""
    body = """
    DDRB = 0xB3; _delay_us(20); PORTB = 0x01;
    send(0xFF, 3); PORTB |= 0x10; send(0xA7, 8); PORTB &= ~0x10;  // a byte cut short, and one for another device
    const uint8_t commands[] = {0x8D, 0x14, 0x20, 0x00, 0xA1, 0xC8, 0xAF};
    for (uint8_t i = 0; i < sizeof commands; i++) send(commands[i], 8);
    PORTB |= 0x02;
    for (int i = 0; i < 1024; i++) send(i == 130 ? 0x04 : 0, 8);
    """
    board, logs = boards.board("atmega324a"), []
    virtual = VirtualBoard(board, program(body, sender, "atmega324a"))
    virtual.listeners.append(logs.append)
    list(virtual.frames(150 * events.MILLISECOND))
    assert np.argwhere(virtual.glass()).tolist() == [[10, 2]]
    assert waveform(np.concatenate(logs), board)["sck"].levels.sum() == 3 + 8 * (1 + 7 + 1024)
