"""What I2C1 was told for each DMA job of a trace's last frame."""

from typing import NamedTuple

from labkit.virtual.machine import Machine
from labkit.virtual.stm32c5 import i2c
from labkit.virtual.trace.dma_jobs import while_at_work, word_at
from labkit.virtual.trace.recording import Trace


class I2cRun(NamedTuple):
    """The bytes that I2C1 counts out before it needs the CPU again."""

    nbytes: int
    reload: bool


def i2c_runs(trace: Trace) -> list[I2cRun]:
    def read(machine: Machine) -> I2cRun:
        control = word_at(machine, i2c.BASE + i2c.CR2)
        return I2cRun((control & i2c.NBYTES) >> 16, bool(control & i2c.RELOAD))

    return while_at_work(trace, "stm32c5", read)
