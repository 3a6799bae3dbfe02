"""The keyboard and the tilt pad, as a board's controls."""

import math
from typing import Any

from labkit.boards import BUTTONS

# By place on the keyboard, as browsers name them, so that W, A, S and D lie together in every layout.
KEYS = {
    "ArrowUp": "forward", "KeyW": "forward", "ArrowDown": "back", "KeyS": "back", "KeyA": "left", "KeyD": "right",
    "ArrowLeft": "turn_left", "ArrowRight": "turn_right", "Space": "fire", "KeyE": "weapon", "KeyU": "user",
    "Comma": "anticlockwise", "Period": "clockwise",
}  # fmt: skip
HELP = "↑ W forward, ↓ S back, ← → turn, A D left and right, Space fire, E weapon, U user, comma and dot encoder"
PAD_MILLI_G = 700  # at the pad's edge
TiltAxes = tuple[str, str]  # the controls that grow to the right and upwards; a leading minus turns one round


def tilt_axes(tilt: bool | TiltAxes) -> TiltAxes | None:
    return ("tilt_x", "tilt_y") if tilt is True else tilt or None


def controls_of(request: dict[str, Any], axes: TiltAxes | None) -> dict[str, int]:
    """The controls that a browser's request for a frame holds."""
    held = {KEYS.get(code) for code in request.get("keys", ())}
    controls = {name: int(name in held) for name in BUTTONS}
    controls["encoder"] = ("clockwise" in held) - ("anticlockwise" in held)
    if axes:
        leans = [round(PAD_MILLI_G * lean) for lean in request.get("tilt", (0, 0))]
        controls["tilt_z"] = round(math.sqrt(1000**2 - leans[0] ** 2 - leans[1] ** 2))
        for axis, lean in zip(axes, leans, strict=True):
            controls[axis.lstrip("-")] = -lean if axis.startswith("-") else lean
    return controls
