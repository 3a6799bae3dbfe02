"""The state that the block hook, compiled peripherals and Python share."""

from typing import Any

import numpy as np

from labkit import jit
from labkit.virtual import events
from labkit.virtual.cortex_m import native

Core = Any  # a record of type CORE
NEVER = 1 << 62
EXCEPTIONS, FIRST_IRQ, PENDSV, SYSTICK = 128, 16, 14, 15
THREAD_PRIORITY = 256
LOG_SIZE, LOG_MARGIN = 1 << 16, 1 << 12
RETURN_ADDRESS = 0x1FFF_F000  # handlers return to here, where neither chip has memory

# Why the core has stopped.
RUNNING, AT_TIME, AT_WATCH, LOG_FULL, FAULT = range(5)

# A block's flags. HINTS: it ends in an instruction at which unicorn returns, such as WFI, which also SLEEPS.
WAITS, INSIDE_IT, MOVES_STACK, WATCHED, STOPS, HINTS, SLEEPS = (1 << bit for bit in range(7))
IMPURE = 1 << 17  # among a block's reads and writes: it does more than compute registers from memory
LITERALS = 6

# A run of instructions that unicorn executes as one. There is a row for each halfword of flash and RAM.
BLOCK = np.dtype(
    [
        ("spent", "i8"),
        ("cache_version", "i8"),  # the core's, when it last looked itself up in the flash cache
        ("reads", "i4"),  # registers that it reads before it writes them, a bit each
        ("writes", "i4"),
        ("literals", "u4", LITERALS),  # addresses of the constants that it loads, up to a zero
        ("stack", "i4"),  # how far below its first value the stack pointer goes
        ("size", "u2"),  # 0 until it has been priced
        ("cycles", "u2"),
        ("taken", "u1"),  # further cycles if it ends in a conditional branch that is taken
        ("landing", "u1"),  # further cycles when it is jumped to
        ("flags", "u1"),
    ],
    align=True,
)

_NUMBERS = """
    cycles idle_cycles deadline until epoch_cycles epoch_time pc stop fault detail asleep passing
    last_block last_end loop_start loop_cycles loop_reads loop_writes
    flash_start flash_size ram_start ram_size lowest_stack stack_limit
    line_shift set_mask ways miss_cycles cache_version
    vector_table exception_count may_interrupt depth entry_cycles exit_cycles has_basepri subpriority_mask saves_fpu
    tick_due log_used systick_control systick_reload systick_count systick_wraps_at
    engine blocks ram_at flash_at scratch_at read_register write_register start_engine stop_engine
    price tick tick_argument read_system write_system
"""  # the last two rows hold addresses in the host
CORE = np.dtype(
    [
        *((name, "i8") for name in _NUMBERS.split()),
        ("picoseconds", "f8"),  # of a cycle
        ("scratch", "u8"),
        *((name, "u1", EXCEPTIONS) for name in ("line", "pending", "enabled", "priority", "active")),
        ("tags", "i4", 1024),  # of the flash cache; in a set, the most recent comes first
        ("log", events.EVENT, LOG_SIZE),
    ],
    align=True,
)
core_at, block_at = native.record_at(CORE), native.record_at(BLOCK)
word_at = native.record_at(np.dtype([("value", "u4")]))
byte_at = native.record_at(np.dtype([("value", "u1")]))


@jit.part
def now(core: Core) -> int:
    return core.epoch_time + int((core.cycles - core.epoch_cycles) * core.picoseconds)


@jit.part
def cycle_at(core: Core, time: int) -> int:
    """The first cycle that is after `time`."""
    return NEVER if time >= NEVER else core.epoch_cycles + int((time - core.epoch_time) / core.picoseconds) + 1


@jit.part
def log(core: Core, time: int, length: int, kind: int, a: int, b: int) -> None:
    event = core.log[min(core.log_used, LOG_SIZE - 1)]
    event.time, event.length, event.kind, event.a, event.b = time, length, kind, a, b
    core.log_used += 1
    if core.log_used > LOG_SIZE - LOG_MARGIN:
        core.deadline = 0


@jit.part
def set_irq(core: Core, irq: int, level: bool) -> None:
    if level and not core.line[FIRST_IRQ + irq]:
        core.pending[FIRST_IRQ + irq] = core.may_interrupt = 1
        core.deadline = 0
    core.line[FIRST_IRQ + irq] = level


@jit.part
def pause(core: Core, why: int, detail: int) -> None:
    """Stop before the next block. The first reason stands."""
    if core.stop == RUNNING:
        core.stop, core.detail, core.deadline = why, detail, 0


@jit.part
def host_address(core: Core, address: int, size: int) -> int:
    """Where the host keeps this much of the chip's RAM or flash, or 0."""
    if 0 <= address - core.ram_start <= core.ram_size - size:
        return core.ram_at + address - core.ram_start
    if 0 <= address - core.flash_start <= core.flash_size - size:
        return core.flash_at + address - core.flash_start
    return 0
