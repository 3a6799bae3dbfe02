"""The state of I2C1 and LPDMA1. They are compiled, since they act for every byte on the wire."""

from typing import Any

import numpy as np

from labkit import jit
from labkit.virtual.cortex_m import faults, native
from labkit.virtual.cortex_m import state as cortex

Bus = Any  # a record of type BUS
CHANNELS, NO_CHANNEL, NO_DEVICE = 8, -1, -1

_NUMBERS = """
    core i2c_gated dma_gated pins_fault scl_held sda_held device divider
    cr1 cr2 oar1 oar2 timingr isr txdr phase ends left target acknowledged low high feeding
"""
BUS = np.dtype(
    [*((name, "i8") for name in _NUMBERS.split()), ("half", "i8", CHANNELS), ("channels", "i8", (CHANNELS, 0x80))]
)  # a channel's registers are kept by their offsets
bus_at = native.record_at(BUS)


@jit.part
def fail(bus: Bus, number: int, about: int) -> None:
    faults.halt(cortex.core_at(bus.core), number, about)


@jit.part
def field(value: int, mask: int) -> int:
    return (value & mask) // (mask & -mask)
