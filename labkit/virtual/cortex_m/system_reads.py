"""SysTick's count and ICSR, compiled: Arduino's `micros` reads each twice, and its `delay` does nothing else."""

import functools
from pathlib import Path
from typing import Any

import numba

from labkit.virtual import jit
from labkit.virtual.cortex_m import native, state
from labkit.virtual.cortex_m.native import ADDRESS, WORD

CVR, ICSR = 0x18, 0xD04
PENDSTCLR, PENDSTSET, PENDSVCLR, PENDSVSET = (1 << bit for bit in range(25, 29))


@functools.cache
def callback() -> Any:
    """It hands every other read to Python."""
    stamp = jit.source_stamp(Path(__file__).parent)

    def read(engine: int, offset: int, size: int, argument: int) -> int:
        core = state.core_at(argument)
        if offset == CVR and core.cycles < core.systick_wraps_at < state.NEVER:
            core.loop_start = -1
            return core.systick_wraps_at - core.cycles - 1  # as SystemControl.read_cvr
        if offset & ~3 != ICSR:
            return native.call(core.read_system, engine, offset, size)
        if core.cycles >= core.systick_wraps_at:
            native.call(core.read_system, engine, offset, size)  # which brings SysTick up to date
        active = core.active[core.depth - 1] if core.depth else 0
        status = active | PENDSTSET * core.pending[state.SYSTICK] | PENDSVSET * core.pending[state.PENDSV]
        return numba.int64(status) >> 8 * (offset & 3) if stamp else 0

    return native.callback(numba.int64(ADDRESS, ADDRESS, WORD, ADDRESS), read)
