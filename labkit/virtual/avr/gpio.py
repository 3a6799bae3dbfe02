"""I/O ports and pin-change interrupts."""

from labkit.virtual import events
from labkit.virtual.avr.state import Chip, log
from labkit.virtual.jit import part

PINA, PORTD = 0x20, 0x2B  # each port has PIN, DDR and PORT side by side
PCIFR, PCICR, PCMSK0, PCMSK2, PCMSK3 = 0x3B, 0x68, 0x6B, 0x6D, 0x73


@part
def settle(chip: Chip, port: int) -> None:
    """Work out a port's levels after any change, log its outputs and raise its pin-change flag."""
    pins = PINA + 3 * port
    outputs, wanted = chip.data[pins + 1], chip.data[pins + 2]
    held = chip.outside[port, 0] & ~outputs
    levels = wanted & ~held | chip.outside[port, 1] & held  # a free input follows its pull-up
    group = port - chip.first_port
    if (levels ^ chip.data[pins]) & chip.data[PCMSK3 if group == 3 else PCMSK0 + group]:
        chip.data[PCIFR] |= 1 << group
    chip.data[pins] = levels
    changed = chip.driven[port, 0] ^ outputs | chip.driven[port, 1] ^ wanted & outputs
    chip.driven[port, 0], chip.driven[port, 1] = outputs, wanted & outputs
    for bit in range(8):
        if changed >> bit & 1:
            log(chip, events.PIN, 0, 32 * port + bit, wanted >> bit & 1 if outputs >> bit & 1 else events.FLOATING)


@part
def write(chip: Chip, address: int, value: int) -> None:
    if (address - PINA) % 3 == 0:  # a one written to PIN toggles PORT
        chip.data[address + 2] ^= value
    else:
        chip.data[address] = value
    settle(chip, (address - PINA) // 3)
