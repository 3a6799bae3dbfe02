"""The C entry points of I2C1 and LPDMA1."""

from labkit import jit
from labkit.virtual.cortex_m import native
from labkit.virtual.stm32c5 import dma, i2c
from labkit.virtual.stm32c5.state import bus_at

FOR_DMA = 1  # added to the state's address, to tell the callbacks which block is meant


@jit.callback(native.READ)
def read(engine: int, offset: int, size: int, argument: int) -> int:
    bus = bus_at(argument & ~FOR_DMA)
    i2c.advance(bus)
    return dma.read(bus, offset, size) if argument & FOR_DMA else i2c.read(bus, offset, size)


@jit.callback(native.WRITE)
def write(engine: int, offset: int, size: int, value: int, argument: int) -> None:
    bus = bus_at(argument & ~FOR_DMA)
    i2c.advance(bus)
    if argument & FOR_DMA:
        dma.write(bus, offset, size, value & 0xFFFF_FFFF)
    else:
        i2c.write(bus, offset, size, value & 0xFFFF_FFFF)
    i2c.advance(bus)


@jit.callback(native.TICK)
def tick(argument: int) -> None:
    i2c.advance(bus_at(argument))


CALLBACKS = read, write, tick
