"""The AVR CPU, with the instruction set manual's cycle counts."""

from numba import int8, int64, uint64

from labkit.virtual import events
from labkit.virtual.avr import decode as ops
from labkit.virtual.avr import gpio, io, state
from labkit.virtual.avr.io import LOAD, NO_ACCESS, STORE
from labkit.virtual.avr.registers import SMCR, SP, SREG
from labkit.virtual.avr.state import RAM_END, RAM_START, Chip, halt, log
from labkit.virtual.jit import part

C, Z, N, V, S, H, T, I = (1 << bit for bit in range(8))  # noqa: E741
PC_MASK = ops.FLASH_WORDS - 1
SE, SM = 0x01, 0x0E


@part
def _flags(result: int, overflow: int) -> int:
    """Z, N, V and S of a byte."""
    negative = result >> 7
    return (result == 0) * Z | negative * N | overflow * V | (negative ^ overflow) * S


@part
def _carried(a: int, b: int, whole: int) -> int:
    """All six flags of `whole`, which is a + b or a - b, perhaps with a carry."""
    carries = a ^ b ^ whole
    return _flags(whole & 255, (carries >> 7 ^ carries >> 8) & 1) | carries >> 8 & C | carries << 1 & H


@part
def _pair(chip: Chip, low: int) -> int:
    return int64(chip.data[uint64(low)]) | int64(chip.data[uint64(low + 1)]) << 8


@part
def _set_pair(chip: Chip, low: int, value: int) -> None:
    chip.data[uint64(low)] = value
    chip.data[uint64(low + 1)] = value >> 8


@part
def _grow_stack(chip: Chip, count: int) -> int:
    """Make room for `count` bytes, and give the address of the lowest."""
    pointer = _pair(chip, SP) - count
    _set_pair(chip, SP, pointer)
    if pointer < chip.lowest_stack or pointer + count >= RAM_END:
        if pointer + 1 < chip.stack_limit or pointer + count >= RAM_END:
            halt(chip, state.STACK_OVERFLOW, pointer + 1)
            return RAM_START
        chip.lowest_stack = pointer
    return pointer + 1


@part
def _shrink_stack(chip: Chip, count: int) -> int:
    pointer = _pair(chip, SP)
    _set_pair(chip, SP, pointer + count)
    if pointer + count >= RAM_END:
        halt(chip, state.BAD_ADDRESS, pointer + count)
        return RAM_START
    return pointer + 1


@part
def _push_address(chip: Chip, address: int) -> None:
    _set_pair(chip, _grow_stack(chip, 2), address >> 8 | (address & 255) << 8)


@part
def _allow_interrupts(chip: Chip, after: int) -> None:
    chip.hold = after
    if chip.wanted:
        chip.deadline = 0


@part
def _attend(chip: Chip) -> None:
    """Between two instructions: take an interrupt, wake, or sleep on to the deadline."""
    chip.wanted = number = io.most_urgent(chip)
    if chip.asleep and not number:
        chip.slept += chip.deadline - chip.cycles
        chip.cycles = chip.deadline
    elif chip.asleep:
        chip.asleep, chip.deadline = 0, 0
        chip.cycles += 4
        chip.slept += 4
        if chip.data[SMCR] & SM:
            chip.call = state.ON_WAKE
            halt(chip, state.PAUSED, 0)
    elif number and chip.cycles == chip.hold:  # the instruction after SEI or RETI runs before any interrupt
        chip.deadline = chip.cycles + 1
    elif number and chip.data[SREG] & I:
        vector = chip.vectors[number]
        chip.data[vector.flag] &= ~vector.clears
        chip.data[SREG] &= ~I
        _push_address(chip, chip.pc)
        chip.pc = chip.vector_base + 2 * number
        chip.spent[chip.pc] += 4
        chip.cycles += 4


@part
def execute(chip: Chip) -> None:
    """Run until `chip.until`, or until something sets `chip.stop`. The peripherals are left up to date."""
    for port in range(chip.first_port, state.PORTS):
        gpio.settle(chip, port, chip.cycles)
    while True:
        chip.deadline = min(chip.until, io.catch_up(chip))
        if chip.cycles >= chip.until or chip.stop != state.RUNNING:
            return
        _attend(chip)
        while chip.cycles < chip.deadline:
            _run_to_deadline(chip)
            if chip.access != NO_ACCESS:
                chip.cycles -= 1  # the bus is used in an instruction's last cycle
                io.access(chip, chip.access == STORE, chip.address, chip.operand)
                chip.access = NO_ACCESS
                chip.cycles += 1


@part
def _run_to_deadline(chip: Chip) -> None:
    """Or to an access that a peripheral must attend to, which it leaves in `chip.access`."""
    pc, cycles, sreg = chip.pc, chip.cycles, int64(chip.data[SREG])
    data = chip.data
    while cycles < chip.deadline:
        here = uint64(pc & PC_MASK)
        row = chip.code[here]
        op, d, r, k = int64(row.op), uint64(row.d), uint64(row.r), int64(row.k)
        if op == ops.WATCHED:
            if chip.passing != cycles:
                chip.passing = chip.hold = cycles
                log(chip, events.MARK, cycles, 0, 2 * int64(here), cycles)
                if row.own_op >> 8:
                    halt(chip, state.AT_WATCH, 2 * int64(here))
                    break
            op = int64(row.own_op & 255)
        a, pc, took, access, address = int64(data[d]), int64(here) + 1, 1, NO_ACCESS, k

        if op == ops.MOV:
            data[d] = data[r]
        elif op == ops.LDI:
            data[d] = k
        elif op == ops.MOVW:
            _set_pair(chip, int64(d), _pair(chip, int64(r)))
        elif op == ops.ADD or op == ops.ADC:
            b = int64(data[r])
            data[d] = whole = a + b + (sreg & (op - ops.ADD))
            sreg = sreg & (I | T) | _carried(a, b, whole)
        elif op == ops.SUB or op == ops.SUBI or op == ops.CP or op == ops.CPI:
            b = int64(data[r]) if op == ops.SUB or op == ops.CP else k
            data[d] = a if op >= ops.CP else a - b
            sreg = sreg & (I | T) | _carried(a, b, a - b)
        elif op == ops.SBC or op == ops.SBCI or op == ops.CPC:
            b = k if op == ops.SBCI else int64(data[r])
            whole = a - b - (sreg & C)
            data[d] = a if op == ops.CPC else whole
            sreg = sreg & (I | T) | _carried(a, b, whole) & (sreg | ~Z)
        elif op == ops.AND or op == ops.ANDI:
            data[d] = result = a & (k if op == ops.ANDI else int64(data[r]))
            sreg = sreg & (I | T | H | C) | _flags(result, 0)
        elif op == ops.OR or op == ops.ORI:
            data[d] = result = a | (k if op == ops.ORI else int64(data[r]))
            sreg = sreg & (I | T | H | C) | _flags(result, 0)
        elif op == ops.EOR:
            data[d] = result = a ^ int64(data[r])
            sreg = sreg & (I | T | H | C) | _flags(result, 0)
        elif op == ops.COM:
            data[d] = a ^ 255
            sreg = sreg & (I | T | H) | _flags(a ^ 255, 0) | C
        elif op == ops.NEG:
            data[d] = -a
            sreg = sreg & (I | T) | _carried(0, a, -a)
        elif op == ops.INC or op == ops.DEC:
            data[d] = result = (a + 1 if op == ops.INC else a - 1) & 255
            sreg = sreg & (I | T | H | C) | _flags(result, int64(result == (128 if op == ops.INC else 127)))
        elif op == ops.ASR or op == ops.LSR or op == ops.ROR:
            data[d] = result = a >> 1 | (a & 128 if op == ops.ASR else (sreg & C) << 7 if op == ops.ROR else 0)
            sreg = sreg & (I | T | H) | _flags(result, (result >> 7 ^ a) & 1) | a & C
        elif op == ops.SWAP:
            data[d] = a << 4 | a >> 4
        elif op == ops.ADIW or op == ops.SBIW:
            before = _pair(chip, int64(d))
            whole = before + k if op == ops.ADIW else before - k
            _set_pair(chip, int64(d), whole)
            carries, high = before ^ whole, whole >> 8 & 255 | int64(whole & 255 != 0)
            sreg = sreg & (I | T | H) | _flags(high, (carries >> 15 ^ carries >> 16) & 1) | carries >> 16 & C
            took = 2
        elif (
            op == ops.MUL or op == ops.MULS or op == ops.MULSU or op == ops.FMUL or op == ops.FMULS or op == ops.FMULSU
        ):
            a = a if op == ops.MUL or op == ops.FMUL else int64(int8(a))
            product = a * (int64(int8(data[r])) if op == ops.MULS or op == ops.FMULS else int64(data[r]))
            result = (product << 1 if op >= ops.FMUL else product) & 0xFFFF
            _set_pair(chip, 0, result)
            sreg, took = sreg & ~(Z | C) | (result == 0) * Z | product >> 15 & C, 2
        elif op == ops.BRBS or op == ops.BRBC:
            if (sreg & int64(r) != 0) == (op == ops.BRBS):
                pc, took = k, 2
        elif op == ops.RJMP:
            pc, took = k, 2
        elif op == ops.JMP:
            pc, took = k, 3
        elif op == ops.IJMP:
            pc, took = _pair(chip, ops.Z), 2
        elif op == ops.RCALL or op == ops.CALL or op == ops.ICALL:
            _push_address(chip, pc + (op == ops.CALL))
            pc, took = _pair(chip, ops.Z) if op == ops.ICALL else k, 3 + (op == ops.CALL)
        elif op == ops.RET or op == ops.RETI:
            swapped = _pair(chip, _shrink_stack(chip, 2))
            pc, took = swapped >> 8 | (swapped & 255) << 8, 4
            if op == ops.RETI:
                sreg |= I
                _allow_interrupts(chip, cycles + 4)
        elif op == ops.CPSE or op == ops.SBRC or op == ops.SBRS:
            if a == data[r] if op == ops.CPSE else (a & int64(r) != 0) == (op == ops.SBRS):
                pc, took = pc + row.skip, 1 + row.skip
        elif op == ops.LDD or op == ops.STD:
            address, access, took = _pair(chip, int64(r)) + k, LOAD if op == ops.LDD else STORE, 2
        elif op == ops.LD_UP or op == ops.ST_UP:
            address, access, took = _pair(chip, int64(r)), LOAD if op == ops.LD_UP else STORE, 2
            _set_pair(chip, int64(r), address + 1)
        elif op == ops.LD_DOWN or op == ops.ST_DOWN:
            address, access, took = _pair(chip, int64(r)) - 1 & 0xFFFF, LOAD if op == ops.LD_DOWN else STORE, 2
            _set_pair(chip, int64(r), address)
        elif op == ops.LDS or op == ops.STS:
            pc, access, took = pc + 1, LOAD if op == ops.LDS else STORE, 2
        elif op == ops.IN or op == ops.OUT:
            access = LOAD if op == ops.IN else STORE
        elif op == ops.PUSH:
            data[uint64(_grow_stack(chip, 1))], took = a, 2
        elif op == ops.POP:
            data[d], took = data[uint64(_shrink_stack(chip, 1))], 2
        elif op == ops.LPM or op == ops.LPM_UP:
            address = _pair(chip, ops.Z)
            _set_pair(chip, ops.Z, address + (op == ops.LPM_UP))
            data[d], took = chip.flash[uint64(address & (2 * PC_MASK + 1))], 3
        elif op == ops.BSET:
            if int64(r) & ~sreg & I:
                _allow_interrupts(chip, cycles + 1)
            sreg |= int64(r)
        elif op == ops.BCLR:
            sreg &= ~int64(r)
        elif op == ops.BST:
            sreg = sreg & ~T | (a & int64(r) != 0) * T
        elif op == ops.BLD:
            data[d] = a | int64(r) if sreg & T else a & ~int64(r)
        elif op == ops.SBIC or op == ops.SBIS:
            if chip.registers[uint64(k)].reader != state.PLAIN:
                halt(chip, state.UNMODELLED, k)
            if (data[uint64(k)] & int64(r) != 0) == (op == ops.SBIS):
                pc, took = pc + row.skip, 1 + row.skip
        elif op == ops.SBI or op == ops.CBI:  # one bit, so they toggle no other pin and clear no other flag
            a = int64(data[uint64(k)] & chip.registers[uint64(k)].writable)
            a, access, took = a | int64(r) if op == ops.SBI else a & ~int64(r), STORE, 2
        elif op == ops.WDR:
            chip.watchdog_at = chip.epoch + cycles * chip.picoseconds
        elif op == ops.SLEEP:
            chip.asleep, chip.deadline = data[SMCR] & SE, 0
            if chip.asleep and data[SMCR] & SM:
                chip.call = state.ON_SLEEP
                halt(chip, state.PAUSED, 0)
        elif op == ops.SPM:
            chip.call = state.ON_SPM
            halt(chip, state.PAUSED, 0)
        elif op != ops.NOP:
            halt(chip, state.BAD_OPCODE, int64(chip.flash[2 * here]) | int64(chip.flash[2 * here + 1]) << 8)
            pc = int64(here)

        cycles += took
        chip.spent[here] += took
        if access == NO_ACCESS:
            pass
        elif RAM_START <= address < RAM_END or address < 0x20:
            if access == LOAD:
                data[d] = data[uint64(address)]
            else:
                data[uint64(address)] = a
        elif address == SREG:
            if access == LOAD:
                data[d] = sreg
            else:
                if a & ~sreg & I:
                    _allow_interrupts(chip, cycles)
                sreg = a
        elif access == LOAD and address < RAM_START and chip.registers[uint64(address)].reader == state.PLAIN:
            data[d] = data[uint64(address)]
        else:
            chip.access, chip.address, chip.operand = access, address, a if access == STORE else int64(d)
            break
    chip.pc, chip.cycles, chip.data[SREG] = pc & PC_MASK, cycles, sreg
