"""The C entry points of I2C1 and LPDMA1."""

import functools
from pathlib import Path
from typing import Any

from labkit.virtual import jit
from labkit.virtual.cortex_m import native
from labkit.virtual.stm32c5 import dma, i2c
from labkit.virtual.stm32c5.state import bus_at

FOR_DMA = 1  # added to the state's address, to tell the callbacks which block is meant


@functools.cache
def callbacks() -> tuple[Any, Any, Any]:
    """For a read, for a write, and for the passing of time."""
    here = Path(__file__).parent
    stamp = jit.source_stamp(here) ^ jit.source_stamp(here.with_name("cortex_m"))

    def read(engine: int, offset: int, size: int, argument: int) -> int:
        bus = bus_at(argument & ~FOR_DMA)
        i2c.advance(bus)
        value = dma.read(bus, offset, size) if argument & FOR_DMA else i2c.read(bus, offset, size)
        return value if stamp else 0

    def write(engine: int, offset: int, size: int, value: int, argument: int) -> int:
        bus = bus_at(argument & ~FOR_DMA)
        i2c.advance(bus)
        if argument & FOR_DMA:
            dma.write(bus, offset, size, value & 0xFFFF_FFFF)
        else:
            i2c.write(bus, offset, size, value & 0xFFFF_FFFF)
        i2c.advance(bus)
        return stamp

    def tick(argument: int) -> int:
        i2c.advance(bus_at(argument))
        return stamp

    return native.callback(native.READ, read), native.callback(native.WRITE, write), native.callback(native.TICK, tick)
