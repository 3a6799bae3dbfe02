"""Presses of a button whose contacts bounce."""

from labkit.compiler import Record, onchip, u8, u16

SETTLE_MS = 30


class Button(Record):
    down: bool
    settling_ms: u8  # until it is believed again


@onchip
def was_pressed(button: Button, down: bool, elapsed_ms: u16) -> bool:
    """Call this once a frame. It is true in one frame for each press."""
    button.settling_ms -= u8(min(u16(button.settling_ms), elapsed_ms))
    if down == button.down or button.settling_ms != 0:
        return False
    button.down, button.settling_ms = down, SETTLE_MS
    return down
