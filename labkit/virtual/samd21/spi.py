"""SERCOM5 as an SPI master: one byte waits in DATA while another is shifted out."""

from labkit import jit
from labkit.virtual.cortex_m import state as cortex
from labkit.virtual.cortex_m.faults import fault
from labkit.virtual.cortex_m.state import NEVER
from labkit.virtual.events import SECOND, SPI_BYTE
from labkit.virtual.samd21 import port
from labkit.virtual.samd21.state import UNMODELLED, Chip, fail

BASE, IRQ = 0x4200_1C00, 14
CTRLA, CTRLB, BAUD, INTENCLR, INTENSET, INTFLAG, STATUS, SYNCBUSY, DATA = 0, 4, 12, 0x14, 0x16, 0x18, 0x1A, 0x1C, 0x28
CTRLA_SWRST, CTRLA_ENABLE, CTRLA_MODE, CTRLA_DOPO = 1, 2, 7 << 2, 3 << 16
CTRLA_CPHA, CTRLA_CPOL, CTRLA_DORD = 1 << 28, 1 << 29, 1 << 30
CTRLB_CHSIZE, CTRLB_RXEN, STATUS_BUFOVF = 7, 1 << 17, 4
INTFLAG_DRE, INTFLAG_TXC, INTFLAG_RXC = 1, 2, 4
EMPTY = -1
_MASTER_ON_PADS_2_AND_3, _MOSI, _SCK = 3 << 2 | 1 << 16, 32 + 22, 32 + 23

_GATED = fault("it used SERCOM5, whose bus clock is off in PM.APBCMASK")
_UNCLOCKED = fault("it enabled SERCOM5, which GCLK gives no clock, so it would stay busy for ever")
_DISABLED = fault("it wrote to the DATA register of SERCOM5, which is not enabled")
_WRONG_MODE = fault("SERCOM5 is not an 8-bit SPI master with data on pad 2 and the clock on pad 3: CTRLA is {:#010x}")
_UNMUXED = fault("SERCOM5 sent a byte, but PB{} is not given to it with PMUXEN and function D")
_OVERRUN = fault("it wrote to SERCOM5's DATA while DRE was clear, which loses a byte")
_PROTECTED = fault("it changed a setting of SERCOM5 while that is enabled, which the chip ignores")


@jit.part
def flags(chip: Chip) -> int:
    empty = chip.spi_waiting == EMPTY and chip.spi_ctrla & CTRLA_ENABLE != 0
    return INTFLAG_DRE * empty | INTFLAG_TXC * chip.spi_txc | INTFLAG_RXC * (chip.spi_received > 0)


@jit.part
def _shift(chip: Chip, time: int, byte: int) -> None:
    if chip.spi_ctrla & CTRLA_DORD:
        byte = (byte * 0x0202020202 & 0x010884422010) % 1023  # reverses its bits
    mode = 2 * (chip.spi_ctrla & CTRLA_CPOL != 0) + (chip.spi_ctrla & CTRLA_CPHA != 0)
    cortex.log(cortex.core_at(chip.core), time, chip.spi_byte_time, SPI_BYTE, byte, mode)
    chip.spi_done = time + chip.spi_byte_time


@jit.part
def finish_byte(chip: Chip) -> None:
    if chip.spi_ctrlb & CTRLB_RXEN:
        chip.spi_overflow |= chip.spi_received == 2
        chip.spi_received = min(2, chip.spi_received + 1)
    if chip.spi_waiting == EMPTY:
        chip.spi_txc, chip.spi_done = 1, NEVER
    else:
        _shift(chip, chip.spi_done, chip.spi_waiting)
        chip.spi_waiting = EMPTY


@jit.part
def send(chip: Chip, time: int, byte: int) -> None:
    chip.spi_txc = 0
    if chip.spi_waiting != EMPTY:
        fail(chip, _OVERRUN, 0)
    elif chip.spi_done != NEVER:
        chip.spi_waiting = byte
    elif not chip.spi_ctrla & CTRLA_ENABLE:
        fail(chip, _DISABLED, 0)
    elif not chip.spi_reference_hz:
        fail(chip, _UNCLOCKED, 0)
    else:
        for pin in (_MOSI, _SCK):
            if not port.is_muxed(chip, pin, port.FUNCTION_D):
                fail(chip, _UNMUXED, pin % 32)
        chip.spi_byte_time = round(16 * (chip.spi_baud + 1) * SECOND / chip.spi_reference_hz)
        _shift(chip, time, byte)


@jit.part
def _control(chip: Chip, value: int) -> None:
    if value & CTRLA_SWRST:
        value = chip.spi_ctrlb = chip.spi_baud = chip.spi_inten = 0
    elif value & chip.spi_ctrla & CTRLA_ENABLE and value != chip.spi_ctrla:
        fail(chip, _PROTECTED, 0)
    if not value & CTRLA_ENABLE:
        chip.spi_waiting, chip.spi_done, chip.spi_txc, chip.spi_received = EMPTY, NEVER, 0, 0
    elif not chip.spi_reference_hz:
        fail(chip, _UNCLOCKED, 0)
    elif value & (CTRLA_MODE | CTRLA_DOPO) != _MASTER_ON_PADS_2_AND_3 or chip.spi_ctrlb & CTRLB_CHSIZE:
        fail(chip, _WRONG_MODE, value)
    chip.spi_ctrla = value


@jit.part
def read(chip: Chip, offset: int, size: int) -> int:
    if chip.spi_gated:
        fail(chip, _GATED, 0)
    elif offset == INTFLAG:
        return flags(chip)
    elif offset < BAUD - 4:
        return (chip.spi_ctrla if offset < CTRLB else chip.spi_ctrlb) >> 8 * (offset & 3)
    elif offset == BAUD:
        return chip.spi_baud
    elif offset == INTENCLR or offset == INTENSET:
        return chip.spi_inten
    elif offset == STATUS:
        return STATUS_BUFOVF * chip.spi_overflow
    elif offset == DATA:  # nothing drives MISO
        chip.spi_received = max(0, chip.spi_received - 1)
        cortex.core_at(chip.core).loop_start = -1
    elif offset != SYNCBUSY:
        fail(chip, UNMODELLED, BASE + offset)
    return 0


@jit.part
def write(chip: Chip, offset: int, size: int, value: int) -> None:
    if chip.spi_gated:
        fail(chip, _GATED, 0)
    elif offset == DATA:
        send(chip, cortex.now(cortex.core_at(chip.core)), value & 0xFF)
    elif offset == CTRLA and size == 4:
        _control(chip, value)
    elif offset == CTRLB and size == 4:
        chip.spi_ctrlb = value
    elif offset == BAUD and chip.spi_ctrla & CTRLA_ENABLE:
        fail(chip, _PROTECTED, 0)
    elif offset == BAUD:
        chip.spi_baud = value & 0xFF
    elif offset == INTENCLR or offset == INTENSET:
        chip.spi_inten = chip.spi_inten & ~value | (value if offset == INTENSET else 0)
    elif offset == INTFLAG:
        chip.spi_txc &= not value & INTFLAG_TXC
    elif offset == STATUS:
        chip.spi_overflow &= not value & STATUS_BUFOVF
    else:
        fail(chip, UNMODELLED, BASE + offset)
