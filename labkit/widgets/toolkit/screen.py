"""A live screen for any function that makes pictures."""

import inspect
from collections.abc import Callable
from typing import Any

from PIL import Image

from labkit.apps.inputs import Inputs
from labkit.widgets.toolkit import keys as keyboard
from labkit.widgets.toolkit import pictures
from labkit.widgets.toolkit.live import Live, Pointer

LONGEST_STEP_MS = 100  # after a stall, slow down rather than leap
LARGEST_EXACT = 320 * 240  # pixels; a larger picture travels as JPEG


class Screen(Live):
    """Shows what `frame` returns: a picture, or a picture and a caption.

    `frame` is given each named control's value. If it has a parameter `time` (in seconds) or `inputs`
    (the keys and the tilt pad), the screen is animated.
    """

    def __init__(
        self, frame: Callable[..., Any], *controls: Any, alt: str = "A live picture", zoom: float | None = None,
        on_pointer: Callable[[Pointer], object] | None = None, tilt: bool | keyboard.TiltAxes = False,
        keys: bool | str = True, start: float = 0.0, **named: Any,
    ) -> None:  # fmt: skip
        super().__init__(controls, named, alt, on_pointer)
        self.frame, self.zoom, self.tilt = frame, zoom, keyboard.tilt_axes(tilt)
        self.wants = {"time", "inputs"} & inspect.signature(frame).parameters.keys() - named.keys()
        self.time_ms = round(start * 1000)
        self.inputs = Inputs(time_ms=self.time_ms)
        self.settings |= {"animated": bool(self.wants), "tilt": bool(self.tilt)}
        if keys and "inputs" in self.wants:
            self.settings |= {"keys": list(keyboard.KEYS), "help": keyboard.help_for() if keys is True else keys}
        self.refresh()

    def advance(self, request: dict[str, Any]) -> None:
        elapsed = min(request.get("elapsed_ms", 0), LONGEST_STEP_MS)
        self.time_ms += elapsed
        self.inputs = Inputs(time_ms=self.time_ms, elapsed_ms=elapsed, **keyboard.controls_of(request, self.tilt))

    def draw(self) -> str | None:
        offered = {"time": self.time_ms / 1000, "inputs": self.inputs}
        self.inputs = Inputs(time_ms=self.time_ms)  # a redraw for a slider takes no time and presses no key
        made = self.frame(**self.values, **{name: offered[name] for name in self.wants})
        picture, caption = made if isinstance(made, tuple) else (made, None)
        self.picture = pictures.as_image(picture)
        return caption

    @property
    def _zoom(self) -> float:
        return self.zoom or pictures.natural_zoom(self.picture)

    def image(self) -> Image.Image:
        return pictures.zoomed(self.picture, self._zoom)

    def packed(self) -> tuple[dict[str, Any], bytes]:
        width, height = self.picture.size
        size = {"width": width, "height": height, "zoom": self._zoom}
        if self.wants and width * height > LARGEST_EXACT:
            return size | {"format": "jpeg"}, pictures.encoded(self.picture, "JPEG", quality=85)
        return size | {"format": "deflate"}, pictures.deflated(self.picture.convert("RGBA").tobytes())

    def checksum(self) -> str:
        return pictures.checksum(self.picture.tobytes())

    def locate(self, kind: Any, across: float, down: float) -> Pointer:
        return Pointer(kind, across * self.picture.width, down * self.picture.height)
