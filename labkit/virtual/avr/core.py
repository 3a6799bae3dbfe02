"""The AVR CPU, with the instruction set manual's cycle counts."""

import numpy as np
from numba import int8, int64, uint64

from labkit.jit import part
from labkit.virtual import events
from labkit.virtual.avr import decode as ops
from labkit.virtual.avr import gpio, io, state
from labkit.virtual.avr.io import LOAD, NO_ACCESS, STORE
from labkit.virtual.avr.registers import SMCR, SP, SREG
from labkit.virtual.avr.state import RAM_END, RAM_START, Chip, halt, log

C, Z, N, V, S, H, T, I = (1 << bit for bit in range(8))  # noqa: E741
PC_MASK = ops.FLASH_WORDS - 1
SE, SM = 0x01, 0x0E
# Flags by a result, and by the carries into bits 4 to 8. S is N xor V, so the two are combined by xor.
_BY_RESULT = np.array([(n == 0) * Z | (n >> 7) * (N | S) for n in range(256)], np.uint8)
_BY_CARRIES = np.array([(n & 1) * H | (n >> 4) * C | ((n >> 3 ^ n >> 4) & 1) * (V | S) for n in range(32)], np.uint8)


@part
def _flags(result: int, overflow: int) -> int:
    """Z, N, V and S of a byte."""
    return int64(_BY_RESULT[uint64(result)]) ^ overflow * (V | S)


@part
def _carried(a: int, b: int, whole: int) -> int:
    """All six flags of `whole`, which is a + b or a - b, perhaps with a carry."""
    return int64(_BY_RESULT[uint64(whole & 255)] ^ _BY_CARRIES[uint64((a ^ b ^ whole) >> 4 & 31)])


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
            elif chip.cycles < chip.deadline:
                chip.passing = chip.hold = chip.cycles
                log(chip, events.MARK, chip.cycles, 0, 2 * chip.pc, chip.cycles)
                if chip.code[chip.pc].family == ops.STOPS:
                    halt(chip, state.AT_WATCH, 2 * chip.pc)


@part
def _run_to_deadline(chip: Chip) -> None:
    """Or to a watched instruction, or to an access that a peripheral must attend to, left in `chip.access`."""
    pc, cycles, sreg = chip.pc, chip.cycles, int64(chip.data[SREG])
    data = chip.data
    while cycles < chip.deadline:
        here = uint64(pc & PC_MASK)
        row = chip.code[here]
        family = int64(row.family)
        if family >= ops.WATCHED:
            if chip.passing != cycles:
                break
            family = int64(row.own_family)
        op, d, r, k = int64(row.op), uint64(row.d), uint64(row.r), int64(row.k)
        a, pc, took, access, address = int64(data[d]), int64(here) + 1, 1, NO_ACCESS, k

        if family == ops.MOV:
            data[d] = data[r]
        elif family == ops.LDI:
            data[d] = k
        elif family == ops.MOVW:
            _set_pair(chip, int64(d), _pair(chip, int64(r)))
        elif family == ops.ADD:
            b = int64(data[r])
            data[d] = whole = a + b + (sreg & (op - ops.ADD))
            sreg = sreg & (I | T) | _carried(a, b, whole)
        elif family == ops.SUB:
            b = int64(data[r]) if op == ops.SUB or op == ops.CP else k
            data[d] = a if op >= ops.CP else a - b
            sreg = sreg & (I | T) | _carried(a, b, a - b)
        elif family == ops.SBC:
            b = k if op == ops.SBCI else int64(data[r])
            whole = a - b - (sreg & C)
            data[d] = a if op == ops.CPC else whole
            sreg = sreg & (I | T) | _carried(a, b, whole) & (sreg | ~Z)
        elif family == ops.AND:
            data[d] = result = a & (k if op == ops.ANDI else int64(data[r]))
            sreg = sreg & (I | T | H | C) | _flags(result, 0)
        elif family == ops.OR:
            data[d] = result = a | (k if op == ops.ORI else int64(data[r]))
            sreg = sreg & (I | T | H | C) | _flags(result, 0)
        elif family == ops.EOR:
            data[d] = result = a ^ int64(data[r])
            sreg = sreg & (I | T | H | C) | _flags(result, 0)
        elif family == ops.COM:
            data[d] = a ^ 255
            sreg = sreg & (I | T | H) | _flags(a ^ 255, 0) | C
        elif family == ops.NEG:
            data[d] = -a
            sreg = sreg & (I | T) | _carried(0, a, -a)
        elif family == ops.INC:
            data[d] = result = (a + 1 if op == ops.INC else a - 1) & 255
            sreg = sreg & (I | T | H | C) | _flags(result, int64(result == (128 if op == ops.INC else 127)))
        elif family == ops.ASR:
            data[d] = result = a >> 1 | (a & 128 if op == ops.ASR else (sreg & C) << 7 if op == ops.ROR else 0)
            sreg = sreg & (I | T | H) | _flags(result, (result >> 7 ^ a) & 1) | a & C
        elif family == ops.SWAP:
            data[d] = a << 4 | a >> 4
        elif family == ops.ADIW:
            before = _pair(chip, int64(d))
            whole = before + k if op == ops.ADIW else before - k
            _set_pair(chip, int64(d), whole)
            carries, high = before ^ whole, whole >> 8 & 255 | int64(whole & 255 != 0)
            sreg = sreg & (I | T | H) | _flags(high, (carries >> 15 ^ carries >> 16) & 1) | carries >> 16 & C
            took = 2
        elif family == ops.MUL:
            a = a if op == ops.MUL or op == ops.FMUL else int64(int8(a))
            product = a * (int64(int8(data[r])) if op == ops.MULS or op == ops.FMULS else int64(data[r]))
            result = (product << 1 if op >= ops.FMUL else product) & 0xFFFF
            _set_pair(chip, 0, result)
            sreg, took = sreg & ~(Z | C) | (result == 0) * Z | product >> 15 & C, 2
        elif family == ops.BRBS:
            if (sreg & int64(r) != 0) == (op == ops.BRBS):
                pc, took = k, 2
        elif family == ops.RJMP:
            pc, took = k, 2
        elif family == ops.JMP:
            pc, took = k, 3
        elif family == ops.IJMP:
            pc, took = _pair(chip, ops.Z), 2
        elif family == ops.RCALL:
            _push_address(chip, pc + (op == ops.CALL))
            pc, took = _pair(chip, ops.Z) if op == ops.ICALL else k, 3 + (op == ops.CALL)
        elif family == ops.RET:
            swapped = _pair(chip, _shrink_stack(chip, 2))
            pc, took = swapped >> 8 | (swapped & 255) << 8, 4
            if op == ops.RETI:
                sreg |= I
                _allow_interrupts(chip, cycles + 4)
        elif family == ops.CPSE:
            if a == data[r] if op == ops.CPSE else (a & int64(r) != 0) == (op == ops.SBRS):
                pc, took = pc + row.skip, 1 + row.skip
        elif family == ops.LDD:
            address, access, took = _pair(chip, int64(r)) + k, LOAD if op == ops.LDD else STORE, 2
        elif family == ops.LD_UP:
            address, access, took = _pair(chip, int64(r)), LOAD if op == ops.LD_UP else STORE, 2
            _set_pair(chip, int64(r), address + 1)
        elif family == ops.LD_DOWN:
            address, access, took = _pair(chip, int64(r)) - 1 & 0xFFFF, LOAD if op == ops.LD_DOWN else STORE, 2
            _set_pair(chip, int64(r), address)
        elif family == ops.LDS:
            pc, access, took = pc + 1, LOAD if op == ops.LDS else STORE, 2
        elif family == ops.IN:
            access = LOAD if op == ops.IN else STORE
        elif family == ops.PUSH:
            data[uint64(_grow_stack(chip, 1))], took = a, 2
        elif family == ops.POP:
            data[d], took = data[uint64(_shrink_stack(chip, 1))], 2
        elif family == ops.LPM:
            address = _pair(chip, ops.Z)
            _set_pair(chip, ops.Z, address + (op == ops.LPM_UP))
            data[d], took = chip.flash[uint64(address & (2 * PC_MASK + 1))], 3
        elif family == ops.BSET:
            if int64(r) & ~sreg & I:
                _allow_interrupts(chip, cycles + 1)
            sreg |= int64(r)
        elif family == ops.BCLR:
            sreg &= ~int64(r)
        elif family == ops.BST:
            sreg = sreg & ~T | (a & int64(r) != 0) * T
        elif family == ops.BLD:
            data[d] = a | int64(r) if sreg & T else a & ~int64(r)
        elif family == ops.SBIC:
            if chip.registers[uint64(k)].reader != state.PLAIN:
                halt(chip, state.UNMODELLED, k)
            if (data[uint64(k)] & int64(r) != 0) == (op == ops.SBIS):
                pc, took = pc + row.skip, 1 + row.skip
        elif family == ops.SBI:  # one bit, so they toggle no other pin and clear no other flag
            a = int64(data[uint64(k)] & chip.registers[uint64(k)].writable)
            a, access, took = a | int64(r) if op == ops.SBI else a & ~int64(r), STORE, 2
        elif family == ops.WDR:
            chip.watchdog_at = chip.epoch + cycles * chip.picoseconds
        elif family == ops.SLEEP:
            chip.asleep, chip.deadline = data[SMCR] & SE, 0
            if chip.asleep and data[SMCR] & SM:
                chip.call = state.ON_SLEEP
                halt(chip, state.PAUSED, 0)
        elif family == ops.SPM:
            chip.call = state.ON_SPM
            halt(chip, state.PAUSED, 0)
        elif family != ops.NOP:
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
