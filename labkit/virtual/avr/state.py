"""Everything that the compiled half of a virtual AVR holds, as a single record, so that it passes one pointer."""

from typing import Annotated

import numpy as np

from labkit.jit import part
from labkit.virtual.avr.decode import FLASH_WORDS, INSTRUCTION
from labkit.virtual.events import EVENT
from labkit.virtual.i2c_target import Target
from labkit.virtual.layout import Byte, Layout, Rows, dtype_of

RAM_START, RAM_END = 0x100, 0x900
NEVER = 1 << 62
LOG_SIZE = 1 << 13
PORTS, TIMERS, USARTS = 4, 3, 2

# Why the core has handed control back. From BAD_OPCODE on they are faults, which `FAULTS` words.
(
    RUNNING, PAUSED, AT_WATCH, BAD_OPCODE, BAD_ADDRESS, UNMODELLED, GATED, STACK_OVERFLOW, SPI_PINS, SPI_COLLISION,
    SERIAL_OVERRUN, SERIAL_CLOCK,
) = range(12)  # fmt: skip
FAULTS = {
    BAD_OPCODE: "it reached {0:#06x}, which is no instruction of this chip",
    BAD_ADDRESS: "it used address {0:#06x}, which is past the end of RAM",
    UNMODELLED: "it used address {0:#04x}, where the virtual board models no register",
    GATED: "it used the register at {0:#04x}, whose peripheral is switched off in PRR",
    STACK_OVERFLOW: "the stack grew down to {0:#06x} and met the variables",
    SPI_PINS: "it sent an SPI byte, but SPI is not an enabled master with MOSI and SCK as outputs and SS high",
    SPI_COLLISION: "it wrote SPDR while a byte was still going out, so the new byte was lost",
    SERIAL_OVERRUN: "it wrote UDR{0} while UDRE{0} was clear, so the byte was lost",
    SERIAL_CLOCK: "it sent a byte with USART{0} as an SPI master, but XCK{0} is not an output",
}

# Who attends to a read or a write of a register. BY_HOST is Python, once the instruction has ended.
PLAIN, BY_HOST, BY_HOST_IF_CHANGED, BY_GPIO, BY_TIMER, BY_SPI, BY_TWI, BY_USART, BY_STACK, ABSENT, OFF = range(11)
# What Python is called for, besides a register's address.
ON_SPM, ON_SLEEP, ON_WAKE = 1, 2, 3


class Register(Layout):
    """A write replaces the `writable` bits, and a one clears any of the `clears` bits."""

    reader: Byte
    writer: Byte
    writable: Byte
    clears: Byte
    unit: Byte


class Vector(Layout):
    """It is due when data[flag] & mask == raised and its enable bit is set. Taking it clears the `clears` bits."""

    flag: Byte
    mask: Byte
    raised: Byte
    clears: Byte
    enable: Byte
    enable_mask: Byte


class Port(Layout):
    """Masks of its pins."""

    taken: int  # by a peripheral
    alternate: int  # the levels to which it drives those
    modulated: int  # logged as PWM
    released: int  # by JTAG
    deaf: int  # which read 0
    held: int  # from outside
    held_high: int
    pulled_up: int
    sensitive: int  # whose edges Python hears of
    edges: int
    logged: int


class Channel(Layout):
    """A timer's compare unit."""

    compare: int
    action: int
    port: int
    mask: int
    pin: int
    high: int
    period: int


class Timer(Layout):
    count: int
    down: int
    at: int
    shift: int
    blocked: int
    slope: int
    top_from: int
    fixed_top: int
    largest: int
    flags: int
    count_at: int
    compare_at: int
    channels: Annotated[Rows[Channel], 2]


class Usart(Layout):
    done: int
    waiting: int
    clock_port: int
    clock_mask: int


class Chip(Layout):
    """Its times are in cycles."""

    data: Annotated[np.ndarray, np.uint8, RAM_END]
    # The core.
    pc: int
    cycles: int
    until: int
    deadline: int
    stop: int
    detail: int
    hold: int
    passing: int
    wanted: int
    asleep: int
    slept: int
    epoch: int
    picoseconds: int
    log_used: int
    logged_at: int
    lowest_stack: int
    stack_limit: int
    first_port: int
    vector_base: int
    vector_count: int
    watchdog_at: int
    # An access to a register that the instruction has left to a peripheral, or to Python.
    access: int
    address: int
    operand: int
    call: int
    written: int
    before: int
    # Peripherals.
    timer_temp: int
    spi_ss: int
    spi_outputs: int
    spi_miso: int
    spi_done: int
    spi_free: int
    spi_seen: int
    twi_sda: int
    twi_scl: int
    twi_done: int
    twi_status: int
    twi_selected: int
    twi_requested: int
    ports: Annotated[Rows[Port], PORTS]
    timers: Annotated[Rows[Timer], TIMERS]
    usarts: Annotated[Rows[Usart], USARTS]
    registers: Annotated[Rows[Register], RAM_START]
    vectors: Annotated[Rows[Vector], 32]
    target: Target  # the display, on the I2C pins
    flash: Annotated[np.ndarray, np.uint8, 2 * FLASH_WORDS]
    code: Annotated[np.ndarray, INSTRUCTION, FLASH_WORDS]
    spent: Annotated[np.ndarray, np.int64, FLASH_WORDS]  # cycles at each instruction
    log: Annotated[np.ndarray, EVENT, LOG_SIZE]


STATE = dtype_of(Chip)


@part
def halt(chip: Chip, reason: int, detail: int) -> None:
    if chip.stop <= PAUSED:
        chip.stop, chip.detail = reason, detail
    chip.deadline = 0


@part
def log(chip: Chip, kind: int, start: int, cycles: int, a: int, b: int) -> None:
    """Peripherals catch up between instructions, so `start` may be a few cycles ago. The log stays in order."""
    event = chip.log[chip.log_used]
    chip.logged_at = max(start, chip.logged_at)
    event.time, event.length = chip.epoch + chip.logged_at * chip.picoseconds, cycles * chip.picoseconds
    event.kind, event.a, event.b = kind, a, b
    chip.log_used += 1
    if chip.log_used > LOG_SIZE - 256:
        halt(chip, PAUSED, 0)
