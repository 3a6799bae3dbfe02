"""What runs before each block of instructions: it counts cycles, skips waits, and stops or interrupts the core."""

import numba

from labkit import jit
from labkit.virtual import events
from labkit.virtual.cortex_m import exceptions, native, state, systick
from labkit.virtual.cortex_m.state import Block, Core, block_at

_ROW_BYTES, _MARK = state.BLOCK.itemsize, events.MARK


@jit.inline
def _spend(core: Core, block: Block, cycles: int) -> None:
    core.cycles += cycles
    block.spent += cycles
    if block.flags & state.WAITS:
        core.idle_cycles += cycles


@jit.inline
def _misses(core: Core, line: int) -> int:
    """Look a line of flash up in the cache, and bring it in."""
    first = (line & core.set_mask) * 2
    newest = core.tags[first]
    if newest == line:
        return 0
    hit = core.ways == 2 and core.tags[first + 1] == line
    core.tags[first], core.tags[first + 1] = line, newest
    core.cache_version += 1
    return 0 if hit else 1


@jit.inline
def _fetch_cycles(core: Core, block: Block, address: int) -> int:
    """Lost to the flash cache's misses. A block that left the cache as it found it will do so until that changes."""
    if block.cache_version == core.cache_version:
        return 0
    block.cache_version, misses = core.cache_version, 0
    for line in range(address >> core.line_shift, ((address + block.size - 1) >> core.line_shift) + 1):
        misses += _misses(core, line)
    for slot in range(state.LITERALS):
        if not block.literals[slot]:
            break
        misses += _misses(core, numba.int64(block.literals[slot]) >> core.line_shift)
    return misses * core.miss_cycles


@jit.part
def _catch_up(core: Core) -> None:
    """Bring SysTick, and the chip's compiled peripherals if it has any, up to now."""
    systick.catch_up(core)
    if core.tick:
        native.call(core.tick, core.tick_argument)
        core.loop_start = -1
    if core.log_used > state.LOG_SIZE - state.LOG_MARGIN:
        state.pause(core, state.LOG_FULL, 0)


@jit.inline
def _next_event(core: Core) -> int:
    return min(core.until, core.tick_due, core.systick_wraps_at)


@jit.part
def _attend(core: Core, address: int) -> bool:
    """Do what has fallen due. True if the block is not to run now."""
    _catch_up(core)
    while core.asleep and not core.stop:
        if core.may_interrupt and exceptions.most_urgent(core):
            core.asleep = 0
        elif core.cycles >= core.until:
            break
        else:
            slept = max(1, _next_event(core) - core.cycles)
            core.cycles += slept
            core.idle_cycles += slept
            block_at(core.last_block).spent += slept
            _catch_up(core)
    if core.cycles >= core.until:
        state.pause(core, state.AT_TIME, 0)
    if core.stop:
        return True
    core.deadline = _next_event(core)
    if core.may_interrupt and core.passing != address:
        number = exceptions.most_urgent(core)
        if not number:
            core.may_interrupt = 0
        elif not exceptions.is_masked(core, number):
            exceptions.enter(core, number, address)
            _spend(core, block_at(core.last_block), core.entry_cycles)
            core.loop_start = -1
            return True
    if core.may_interrupt:
        core.deadline = 0
    return False


@jit.part
def _stops_at_watch(core: Core, address: int, flags: int) -> bool:
    if core.tick:
        native.call(core.tick, core.tick_argument)
    if core.passing != address and flags & state.STOPS:
        core.passing = address
        state.pause(core, state.AT_WATCH, address)
        return True
    core.passing = core.loop_start = -1
    state.log(core, state.now(core), 0, _MARK, address, core.cycles)
    return False


@jit.inline
def _skip_repeats(core: Core, block: Block, address: int) -> None:
    """After a jump backwards. A turn of a loop that changed nothing it reads will repeat until something happens."""
    if address == core.loop_start and not core.loop_reads & core.loop_writes:
        turn = core.cycles - core.loop_cycles
        if turn > 0 and core.deadline > core.cycles:
            _spend(core, block, (core.deadline - core.cycles) // turn * turn)
    core.loop_start, core.loop_cycles = address, core.cycles
    core.loop_reads = core.loop_writes = 0


@jit.inline
def _runs(core: Core, address: int, size: int) -> bool:
    """Account for the block at `address`. False if something else is to happen first."""
    offset = address - core.flash_start
    in_flash = 0 <= offset < core.flash_size
    if not in_flash:
        offset = address - core.ram_start + core.flash_size
        if not 0 <= address - core.ram_start < core.ram_size:
            if not core.stop:
                exceptions.leave(core)
                _spend(core, block_at(core.last_block), core.exit_cycles)
                core.last_end = core.loop_start = -1
            return False
    row = core.blocks + (offset >> 1) * _ROW_BYTES
    block, last = block_at(row), block_at(core.last_block)
    if block.size != size:
        native.call(core.price, address, size)
    if address != core.last_end and core.last_end >= 0:
        _spend(core, last, last.taken + block.landing)
        if address < core.last_end:
            _skip_repeats(core, block, address)
    core.last_end = -1
    if block.stack or last.flags & state.MOVES_STACK:
        exceptions.note_stack(core, exceptions.register(core, exceptions.SP) - block.stack)
    if core.cycles >= core.deadline and not block.flags & state.INSIDE_IT and _attend(core, address):
        return False
    if block.flags & state.WATCHED and _stops_at_watch(core, address, block.flags):
        return False

    _spend(core, block, block.cycles + (_fetch_cycles(core, block, address) if core.miss_cycles and in_flash else 0))
    core.loop_reads |= block.reads & (~core.loop_writes | state.IMPURE)
    core.loop_writes |= block.writes
    core.last_block, core.last_end, core.pc = row, address + size, address
    return True


@jit.callback(native.HOOK)
def on_block(engine: int, address: int, size: int, argument: int) -> None:
    core = state.core_at(argument)
    if not _runs(core, address, numba.int64(size)) and core.stop:
        if core.stop != state.FAULT:  # which the block before is to blame for
            core.pc = address
        native.call(core.stop_engine, engine)


@jit.callback(native.TICK)
def run(argument: int) -> None:
    """Run unicorn until the core stops, or meets an instruction that it does not have."""
    core = state.core_at(argument)
    while True:
        core.stop, core.deadline, core.loop_start = state.RUNNING, 0, -1
        native.call(core.start_engine, core.engine, core.pc | 1, 0, 0, 0)
        flags = block_at(core.last_block).flags
        if core.stop or core.last_end < 0 or not flags & state.HINTS:
            return
        core.pc, core.asleep = core.last_end, flags & state.SLEEPS
