"""Everything that the compiled half of a virtual AVR holds, as a single record, so that it passes one pointer."""

from typing import Any

import numpy as np

from labkit.jit import part
from labkit.virtual.avr.decode import FLASH_WORDS, INSTRUCTION
from labkit.virtual.events import EVENT

RAM_START, RAM_END = 0x100, 0x900
NEVER = 1 << 62
LOG_SIZE = 1 << 13
PORTS, TIMERS, USARTS = 4, 3, 2

# Why the core has handed control back. From BAD_OPCODE on they are faults, which `FAULTS` words.
(
    RUNNING, PAUSED, AT_WATCH, BAD_OPCODE, BAD_ADDRESS, UNMODELLED, GATED, STACK_OVERFLOW, SPI_PINS, SPI_COLLISION,
    SERIAL_OVERRUN, SERIAL_CLOCK, TWI_READ,
) = range(13)  # fmt: skip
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
    TWI_READ: "it read from the I2C device at {0:#04x}, whose replies are not modelled",
}

# Who attends to a read or a write of a register. BY_HOST is Python, once the instruction has ended.
PLAIN, BY_HOST, BY_HOST_IF_CHANGED, BY_GPIO, BY_TIMER, BY_SPI, BY_TWI, BY_USART, BY_STACK, ABSENT, OFF = range(11)
# What Python is called for, besides a register's address.
ON_SPM, ON_SLEEP, ON_WAKE = 1, 2, 3


def _record(numbers: str, *others: tuple) -> np.dtype:
    return np.dtype([*((name, "i8") for name in numbers.split()), *others], align=True)


# A write replaces the `writable` bits, and a one clears any of the `clears` bits.
REGISTER = np.dtype([(name, "u1") for name in ("reader", "writer", "writable", "clears", "unit")])
# It is due when data[flag] & mask == raised and its enable bit is set. Taking it clears the `clears` bits.
VECTOR = np.dtype([(name, "u1") for name in ("flag", "mask", "raised", "clears", "enable", "enable_mask")])
# Masks. A peripheral has `taken` pins and drives them to `alternate`; `modulated` ones are logged as PWM; JTAG
# makes pins `released`; `deaf` ones read 0; `held` ones are driven from outside; Python hears of `sensitive` ones.
PORT = _record("taken alternate modulated released deaf held held_high pulled_up sensitive edges logged")
CHANNEL = _record("compare action port mask pin high period")
TIMER = _record(
    "count down at shift blocked slope top_from fixed_top largest flags count_at compare_at", ("channels", CHANNEL, 2)
)
USART = _record("done waiting clock_port clock_mask")
STATE = np.dtype(
    [
        ("data", "u1", RAM_END),
        *_record(
            "pc cycles until deadline stop detail hold passing wanted asleep slept epoch picoseconds log_used "
            "logged_at lowest_stack stack_limit first_port vector_base vector_count watchdog_at access address "
            "operand call written before timer_temp spi_ss spi_outputs spi_miso spi_done spi_free spi_seen "
            "twi_pins twi_done twi_status twi_device twi_replies twi_replied twi_requested"
        ).descr,
        ("ports", PORT, PORTS),
        ("timers", TIMER, TIMERS),
        ("usarts", USART, USARTS),
        ("registers", REGISTER, RAM_START),
        ("vectors", VECTOR, 32),
        ("twi_reply", "u1", 32),
        ("flash", "u1", 2 * FLASH_WORDS),
        ("code", INSTRUCTION, FLASH_WORDS),
        ("spent", "i8", FLASH_WORDS),  # cycles at each instruction
        ("log", EVENT, LOG_SIZE),
    ],
    align=True,
)
Chip = Any  # one record of STATE
Unit = Any  # a record within it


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
