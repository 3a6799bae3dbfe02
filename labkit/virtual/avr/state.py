"""Everything that one virtual AVR holds, as a single record, so that compiled code passes one pointer."""

from typing import Any

import numpy as np

from labkit.virtual.avr.decode import FLASH_WORDS, INSTRUCTION
from labkit.virtual.events import EVENT
from labkit.virtual.jit import part

RAM_START, RAM_END = 0x100, 0x900
SPL, SPH, SREG = 0x5D, 0x5E, 0x5F
NEVER = 1 << 62
LOG_SIZE = 1 << 13
PORTS = 4

# Why the core has handed control back. From BAD_OPCODE on they are faults, which `FAULTS` words.
(RUNNING, AT_WATCH, LOG_FULL, BAD_OPCODE, BAD_ADDRESS, UNMODELLED, STACK_OVERFLOW, SPI_PINS, SPI_COLLISION) = range(9)
FAULTS = {
    BAD_OPCODE: "it reached {0:#06x}, which is no instruction of this chip",
    BAD_ADDRESS: "it used address {0:#06x}, which is past the end of RAM",
    UNMODELLED: "it used the register at {0:#04x} in a way that the virtual board does not model",
    STACK_OVERFLOW: "the stack grew down to {0:#06x} and met the variables",
    SPI_PINS: "it sent an SPI byte, but SPI is not an enabled master with MOSI and SCK as outputs and SS high",
    SPI_COLLISION: "it wrote SPDR while a byte was still going out, so the new byte was lost",
}

_NUMBERS = """
pc cycles until deadline stop detail hold passing picoseconds log_used lowest_stack stack_limit
spi_port spi_ss spi_mosi spi_sck spi_done spi_free first_port twi_done twi_status twi_device twi_acked
timer_base timer_due vector_count
"""
STATE = np.dtype(
    [
        ("data", "u1", RAM_END),
        *((name, "i8") for name in _NUMBERS.split()),
        ("outside", "u1", (PORTS, 2)),  # which pins are driven from outside, and their levels
        ("driven", "u1", (PORTS, 2)),  # which pins the chip drives, and their levels
        ("vectors", "u1", (32, 4)),  # the flag's register and mask, then the enable bit's
        ("flash", "u1", 2 * FLASH_WORDS),
        ("code", INSTRUCTION, FLASH_WORDS),
        ("spent", "i8", FLASH_WORDS),  # cycles at each instruction
        ("log", EVENT, LOG_SIZE),
    ],
    align=True,
)
Chip = Any  # one record of STATE


@part
def halt(chip: Chip, reason: int, detail: int) -> None:
    if chip.stop <= LOG_FULL:
        chip.stop, chip.detail = reason, detail
    chip.deadline = 0


@part
def log(chip: Chip, kind: int, cycles: int, a: int, b: int) -> None:
    event = chip.log[chip.log_used]
    event.time, event.length = chip.cycles * chip.picoseconds, cycles * chip.picoseconds
    event.kind, event.a, event.b = kind, a, b
    chip.log_used += 1
    if chip.log_used > LOG_SIZE - 64 and chip.stop == RUNNING:
        halt(chip, LOG_FULL, 0)
