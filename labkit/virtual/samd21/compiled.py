"""The C entry points of the compiled peripherals, and the loop that keeps them in step with the core."""

from labkit import jit
from labkit.virtual.cortex_m import native
from labkit.virtual.cortex_m import state as cortex
from labkit.virtual.samd21 import dma, port, spi
from labkit.virtual.samd21.state import Chip, chip_at

PORT, SPI, DMA = range(3)  # added to the chip's address, to tell one pair of callbacks which block is meant
_MOST_BYTES_LATE = 32  # DMA reads memory at most this far behind the core


@jit.part
def _advance(chip: Chip) -> None:
    core = cortex.core_at(chip.core)
    time = cortex.now(core)
    while min(chip.spi_done, chip.dma_due) <= time and core.stop != cortex.FAULT:
        due = min(chip.spi_done, chip.dma_due)
        if due == chip.spi_done:
            spi.finish_byte(chip)
        else:
            dma.finish_beat(chip)
        dma.arbitrate(chip, due)
    if core.cycles >= core.tick_due:
        core.loop_start = -1
        _plan(chip)


@jit.part
def _plan(chip: Chip) -> None:
    """Set the interrupt lines, and tell the core when it could next see a change."""
    core = cortex.core_at(chip.core)
    cortex.set_irq(core, spi.IRQ, spi.flags(chip) & chip.spi_inten != 0)
    cortex.set_irq(core, dma.IRQ, chip.dma_interrupting != 0)
    due = min(chip.spi_done, chip.dma_due)
    if chip.spi_done != cortex.NEVER and not chip.spi_inten & ~spi.INTFLAG_TXC:
        due += max(0, min(dma.quiet_beats(chip), _MOST_BYTES_LATE)) * chip.spi_byte_time
    core.tick_due = cortex.cycle_at(core, due)
    core.deadline = min(core.deadline, core.tick_due)


@jit.callback(native.READ)
def read(engine: int, offset: int, size: int, argument: int) -> int:
    chip, block = chip_at(argument & ~3), argument & 3
    _advance(chip)
    if block == SPI:
        value = spi.read(chip, offset, size)
        if offset == spi.DATA:
            _plan(chip)
    else:
        value = port.read(chip, offset, size) if block == PORT else dma.read(chip, offset, size)
    return value & (1 << 8 * size) - 1


@jit.callback(native.WRITE)
def write(engine: int, offset: int, size: int, value: int, argument: int) -> None:
    chip, block, value = chip_at(argument & ~3), argument & 3, value & (1 << 8 * size) - 1
    _advance(chip)
    if block == PORT:
        port.write(chip, offset, size, value)
        return
    if block == SPI:
        spi.write(chip, offset, size, value)
    else:
        dma.write(chip, offset, size, value)
    dma.arbitrate(chip, cortex.now(cortex.core_at(chip.core)))
    _plan(chip)


@jit.callback(native.TICK)
def tick(argument: int) -> None:
    _advance(chip_at(argument))


CALLBACKS = read, write, tick
