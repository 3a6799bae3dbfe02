"""The state of the peripherals that are compiled, because a frame uses them thousands of times: PORT, SPI and DMA."""

from typing import Any

import numpy as np

from labkit import jit
from labkit.virtual.cortex_m import faults, native
from labkit.virtual.cortex_m import state as cortex

Chip = Any  # a record of type CHIP
PINS, CHANNELS = 64, 12

CHANNEL = np.dtype([(name, "i8") for name in "ctrlb inten flags triggered btctrl beats source target next".split()])
_NUMBERS = """
    core owners backlight_wave port_gated dma_gated spi_gated
    spi_ctrla spi_ctrlb spi_baud spi_inten spi_txc spi_waiting spi_received spi_overflow spi_byte_time spi_done
    dma_ctrl dma_base dma_write_back dma_chid dma_enabled dma_interrupting dma_active dma_due
"""
CHIP = np.dtype(
    [
        *((name, "i8") for name in _NUMBERS.split()),
        ("spi_reference_hz", "f8"),
        ("dir", "i8", 2),
        ("out", "i8", 2),
        ("channels", CHANNEL, CHANNELS),
        *((name, "u1", PINS) for name in ("pmux", "pincfg", "outside", "driven")),
    ],
    align=True,
)
chip_at = native.record_at(CHIP)

UNMODELLED = faults.fault("it used {:#010x}, where labkit models no register of that size")


@jit.part
def fail(chip: Chip, number: int, about: int) -> None:
    faults.halt(cortex.core_at(chip.core), number, about)
