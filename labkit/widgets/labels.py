"""Words that move about a plot. Matplotlib lays a text out afresh at every draw, which takes a millisecond each."""

import functools
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from PIL import Image, ImageDraw

from labkit.widgets import style
from labkit.widgets.toolkit.collage import font


@functools.lru_cache(1024)
def _stamp(text: str, points: float, colour: str, bold: bool) -> np.ndarray:
    face = font("DejaVuSans-Bold" if bold else "DejaVuSans", points * style.DPI / 72)
    image = Image.new("RGBA", (int(face.getlength(text)) + 2, sum(face.getmetrics())), colour)
    image.putalpha(0)
    ImageDraw.Draw(image).text((1, 0), text, colour, face)
    return np.array(image)[::-1]


class Label(Artist):
    """A line of text whose middle is at (x, y) in the data of `axes`, to which it adds itself."""

    zorder = 6

    def __init__(
        self, axes: Axes, x: float, y: float, text: str, size: float = 9, colour: str = style.INK, bold: bool = False
    ) -> None:
        super().__init__()
        self.place, self.text, self._stamp = (x, y), text, _stamp(text, size, colour, bold)
        axes.add_artist(self)

    def draw(self, renderer: Any) -> None:
        x, y = self.get_transform().transform(self.place)
        height, width, _ = self._stamp.shape
        context = renderer.new_gc()
        context.set_clip_rectangle(self.axes.bbox if self.get_clip_on() else None)  # type: ignore[union-attr]
        renderer.draw_image(context, round(x - width / 2), round(y - height / 2), self._stamp)
