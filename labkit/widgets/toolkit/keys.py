"""The keyboard and the tilt pad, as a board's controls."""

import math
from collections.abc import Container

from labkit.boards import BUTTONS, CONTROLS, Board
from labkit.widgets.toolkit.messages import Request

# By place on the keyboard, as browsers name them, so that W, A, S and D lie together in every layout.
KEYS = {
    "ArrowUp": "forward", "KeyW": "forward", "ArrowDown": "back", "KeyS": "back", "KeyA": "left", "KeyD": "right",
    "ArrowLeft": "turn_left", "ArrowRight": "turn_right", "Space": "fire", "KeyE": "weapon", "KeyU": "user",
    "Comma": "anticlockwise", "Period": "clockwise",
}  # fmt: skip
_LEGENDS = {
    "forward": "↑ or W", "back": "↓ or S", "left": "A", "right": "D", "turn_left": "←", "turn_right": "→",
    "fire": "Space", "weapon": "E", "user": "U", "encoder": "comma and dot",
}  # fmt: skip
PAD_MILLI_G = 700  # at the pad's edge
TiltAxes = tuple[str, str]  # the controls that grow to the right and upwards; a leading minus turns one round


def help_for(controls: Container[str] = CONTROLS) -> str:
    return " · ".join(f"{keys}: {name.replace('_', ' ')}" for name, keys in _LEGENDS.items() if name in controls)


def has_accelerometer(board: Board) -> bool:
    """It is what the I2C bus is for, where the display is not on it."""
    return board.bus != "i2c" and "sda" in board.pins


def tilt_axes(tilt: bool | TiltAxes) -> TiltAxes | None:
    """Unless told otherwise, the pad is a board held flat, whose x axis points away from the player."""
    return ("tilt_y", "tilt_x") if tilt is True else tilt or None


def controls_of(request: Request, axes: TiltAxes | None) -> dict[str, int]:
    """The controls that a browser's request for a frame holds."""
    held = {KEYS.get(code) for code in request.get("keys", ())}
    controls = {name: int(name in held) for name in BUTTONS}
    controls["encoder"] = ("clockwise" in held) - ("anticlockwise" in held)
    if axes:
        leans = [round(PAD_MILLI_G * lean) for lean in request.get("tilt", (0, 0))]
        controls["tilt_z"] = -round(math.sqrt(1000**2 - leans[0] ** 2 - leans[1] ** 2))  # z points out of the back
        for axis, lean in zip(axes, leans, strict=True):
            controls[axis.lstrip("-")] = -lean if axis.startswith("-") else lean
    return controls
