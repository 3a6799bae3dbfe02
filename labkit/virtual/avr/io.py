"""The I/O space: which peripheral attends to an access, and which interrupt is due."""

from labkit.jit import part
from labkit.virtual.avr import gpio, spi, state, timers, twi, usart
from labkit.virtual.avr.registers import PINA, SP, SPDR
from labkit.virtual.avr.state import RAM_END, Chip, halt

NO_ACCESS, LOAD, STORE = range(3)


@part
def catch_up(chip: Chip) -> int:
    """Bring the peripherals to the present, and give the cycle at which one next changes by itself."""
    due = min(spi.catch_up(chip), twi.catch_up(chip))
    for number in range(state.TIMERS):
        due = min(due, timers.catch_up(chip, chip.timers[number]))
    for number in range(state.USARTS):
        due = min(due, usart.catch_up(chip, number))
    return due


@part
def most_urgent(chip: Chip) -> int:
    """The number of the first vector that is due, or 0."""
    for number in range(1, chip.vector_count):
        vector = chip.vectors[number]
        if chip.data[vector.enable] & vector.enable_mask and chip.data[vector.flag] & vector.mask == vector.raised:
            return number
    return 0


@part
def access(chip: Chip, stores: bool, address: int, operand: int) -> None:
    """`operand` is the value to store, or the number of the register to load."""
    if address >= RAM_END:
        halt(chip, state.BAD_ADDRESS, address)
        return
    register, data = chip.registers[address], chip.data
    owner, unit, before = register.writer if stores else register.reader, register.unit + 0, data[address] + 0
    if stores:
        data[address] = before & ~register.writable & ~(operand & register.clears) | operand & register.writable
    if owner == state.BY_SPI:
        spi.touch(chip, address)
        if not stores:
            data[operand] = data[address]
        elif address == SPDR:
            spi.send(chip, operand)
        return
    if owner == state.BY_GPIO:
        if address == PINA + 3 * unit:  # a one written to PIN toggles PORT
            data[address + 2] ^= operand
        gpio.settle(chip, unit, chip.cycles)
        return
    if owner == state.BY_STACK:
        pointer = operand | data[SP + 1] << 8  # compilers write the low byte last
        chip.lowest_stack = min(chip.lowest_stack, pointer)
        if pointer + 1 < chip.stack_limit:
            halt(chip, state.STACK_OVERFLOW, pointer + 1)
        return
    chip.deadline = 0
    if owner == state.BY_TIMER:
        timer = chip.timers[unit]
        timers.catch_up(chip, timer)
        if stores:
            timers.write(chip, timer, address, operand)
        else:
            data[operand] = timers.read(chip, timer, address)
    elif owner == state.BY_TWI:
        twi.write(chip, address, operand)
    elif owner == state.BY_USART:
        usart.send(chip, unit, operand)
    elif owner >= state.ABSENT:
        halt(chip, state.GATED if owner == state.OFF else state.UNMODELLED, address)
    elif owner == state.BY_HOST or (owner == state.BY_HOST_IF_CHANGED and operand != before):
        chip.call, chip.written, chip.before = address, operand if stores else -1, before
        halt(chip, state.PAUSED, 0)
        if not stores:
            data[operand] = before
