"""Presses of the user button, whose contacts bounce."""

from labkit.apps.inputs import Inputs
from labkit.compiler import Record, onchip, u8

SETTLE_MS = 30


class Button(Record):
    """What `was_pressed` remembers of a button from one frame to the next. Keep it in the app's state."""

    down: bool
    settling_ms: u8  # until it is believed again


@onchip
def was_pressed(button: Button, inputs: Inputs) -> bool:
    """Call this once a frame. It is true in one frame for each press."""
    down = inputs.user or inputs.forward  # the HalloWing has touch pads, but no user button
    button.settling_ms -= u8(min(button.settling_ms, inputs.elapsed_ms))
    if down == button.down or button.settling_ms != 0:
        return False
    button.down, button.settling_ms = down, SETTLE_MS
    return down
