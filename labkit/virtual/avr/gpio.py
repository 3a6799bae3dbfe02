"""I/O ports and pin-change interrupts (datasheet: "I/O-Ports", "External Interrupts")."""

from labkit.jit import part
from labkit.virtual import events
from labkit.virtual.avr import state, twi
from labkit.virtual.avr.registers import MCUCR, PCIFR, PCMSK0, PCMSK3, PINA
from labkit.virtual.avr.state import Chip, halt, log

PUD = 0x10


@part
def settle(chip: Chip, number: int, when: int) -> None:
    """Work out a port's levels after any change, log its outputs and raise its pin-change flag."""
    port, pins, data = chip.ports[number], PINA + 3 * number, chip.data
    outputs, written = data[pins + 1] & ~port.released, data[pins + 2]
    driven = (written & ~port.taken | port.alternate & port.taken) & outputs
    pulled = port.pulled_up | (0 if data[MCUCR] & PUD else written)  # a floating input reads 0
    levels = driven | (port.held_high | pulled & ~port.held) & ~outputs
    if number == twi.PORT_C:
        twi.follow_pins(chip, levels, when)
        if chip.target.holds_sda:
            levels &= ~chip.twi_sda
    levels &= ~port.deaf
    edges, group = levels ^ data[pins], number - chip.first_port
    data[pins] = levels
    if edges & data[PCMSK3 if group == 3 else PCMSK0 + group]:
        data[PCIFR] |= 1 << group
        chip.deadline = 0
    if edges & port.sensitive:
        port.edges |= edges & port.sensitive
        halt(chip, state.PAUSED, 0)
    modulated = port.modulated & outputs
    shown = outputs | (driven & ~modulated) << 8 | modulated << 16
    changed, port.logged = shown ^ port.logged, shown
    changed, bit = (changed | changed >> 8 | changed >> 16) & 255 & ~modulated, 0
    while changed >> bit:
        if changed >> bit & 1:
            level = driven >> bit & 1 if outputs >> bit & 1 else events.FLOATING
            log(chip, events.PIN, when, 0, 32 * number + bit, level)
        bit += 1
