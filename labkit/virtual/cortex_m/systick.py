"""SysTick, and ICSR's reads. They are compiled: the timer wraps each millisecond, and Arduino's `delay` polls both."""

import numba

from labkit import jit
from labkit.virtual.cortex_m import faults, native, state
from labkit.virtual.cortex_m.state import NEVER, Core

CSR, RVR, CVR, ICSR = 0x10, 0x14, 0x18, 0xD04
PENDSTCLR, PENDSTSET, PENDSVCLR, PENDSVSET = (1 << bit for bit in range(25, 29))
_ENABLE, _TICKINT, _CLKSOURCE, _COUNTFLAG = 1, 2, 4, 1 << 16

_REFERENCE_CLOCK = faults.fault("SysTick is set to count a reference clock that labkit does not model: set CLKSOURCE")


@jit.part
def _count_from(core: Core, count: int, cycle: int) -> None:
    counts = core.systick_control & _ENABLE and (count or core.systick_reload)
    core.systick_count = count
    core.systick_wraps_at = cycle + (count or core.systick_reload + 1) if counts else NEVER
    core.deadline = min(core.deadline, core.systick_wraps_at)


@jit.part
def _count(core: Core) -> int:
    """A cycle on. A block's reads share one instant, and on the chip no two see zero with the interrupt pending."""
    return core.systick_count if core.systick_wraps_at == NEVER else core.systick_wraps_at - core.cycles - 1


@jit.part
def catch_up(core: Core) -> None:
    while core.cycles >= core.systick_wraps_at:
        core.systick_control |= _COUNTFLAG
        core.loop_start = -1
        if core.systick_control & _TICKINT:
            core.pending[state.SYSTICK] = core.may_interrupt = 1
        _count_from(core, 0, core.systick_wraps_at)


@jit.part
def _read(core: Core, register: int) -> int:
    if register == CSR:
        control = core.systick_control
        core.systick_control &= ~_COUNTFLAG
        return control
    if register == RVR:
        return core.systick_reload
    if register == CVR:
        core.loop_start = -1
        return _count(core)
    active = numba.int64(core.active[core.depth - 1]) if core.depth else 0
    return active | PENDSTSET * (core.pending[state.SYSTICK] != 0) | PENDSVSET * (core.pending[state.PENDSV] != 0)


@jit.part
def _write(core: Core, register: int, value: int) -> None:
    count = _count(core)
    if register == CSR:
        if value & _ENABLE and not value & _CLKSOURCE:
            faults.halt(core, _REFERENCE_CLOCK, 0)
        switched = (value ^ core.systick_control) & _ENABLE
        core.systick_control = core.systick_control & _COUNTFLAG | value & 7
        if switched:
            _count_from(core, count, core.cycles)
    elif register == RVR:
        core.systick_reload = value & 0xFF_FFFF
        if core.systick_wraps_at == NEVER:
            _count_from(core, count, core.cycles)
    else:
        core.systick_control &= ~_COUNTFLAG
        _count_from(core, 0, core.cycles)


@jit.callback(native.READ)
def read(engine: int, offset: int, size: int, argument: int) -> int:
    """A read of the system control space. It hands the other registers to Python, as `write` does."""
    core = state.core_at(argument)
    catch_up(core)
    if offset & ~3 not in (CSR, RVR, CVR, ICSR):
        return native.call(core.read_system, engine, offset, size, 0)
    return _read(core, offset & ~3) >> 8 * (offset & 3)


@jit.callback(native.WRITE)
def write(engine: int, offset: int, size: int, value: int, argument: int) -> None:
    core = state.core_at(argument)
    catch_up(core)
    if offset in (CSR, RVR, CVR):
        _write(core, offset, value)
    else:
        native.call(core.write_system, engine, offset, size, value, 0)
