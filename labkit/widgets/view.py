"""What every view provides: a live widget, a still picture for where there is no kernel, and a text form."""

import base64
import textwrap
from pathlib import Path
from typing import Any

import ipywidgets
import matplotlib
from PIL import Image, ImageDraw, ImageFont

from labkit.errors import LabkitError
from labkit.widgets.pictures import encoded
from labkit.widgets.style import INK

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
GAP = 12  # pixels between neighbours
_FONT = ImageFont.truetype(Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSansMono.ttf"), 12)


class View:
    """Shows itself when it is the last line of a cell."""

    alt = ""
    is_still = False  # then its picture is all there is to show, and it outlives the kernel

    @property
    def widget(self) -> ipywidgets.Widget:
        raise NotImplementedError

    def still(self) -> Image.Image:
        return lettered(repr(self))

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        data, metadata = self.still_bundle()
        return data if self.is_still else data | {WIDGET_VIEW: widget_view(self.widget)}, metadata

    def still_bundle(self) -> tuple[dict[str, Any], dict[str, Any]]:
        png = base64.b64encode(encoded(self.still(), "PNG")).decode()
        return {"image/png": png, "text/plain": repr(self)}, {"alt": self.alt, "image/png": {"alt": self.alt}}


class Row(View):
    """Views side by side. They wrap where the page is narrow."""

    flow = "row wrap"

    def __init__(self, *views: View) -> None:
        if not views or not all(isinstance(view, View) for view in views):
            raise LabkitError("A row or a column holds one or more views, such as a Screen, a Plot or a Still.")
        self.views, self.is_still = views, all(view.is_still for view in views)
        self.alt = " ".join(view.alt for view in views if view.alt)

    @property
    def widget(self) -> ipywidgets.Widget:
        layout = {"flex_flow": self.flow, "grid_gap": f"{GAP}px", "align_items": "flex-start"}
        return ipywidgets.Box([view.widget for view in self.views], layout=layout)

    def still(self) -> Image.Image:
        return joined([view.still() for view in self.views], across=self.flow != "column")

    def __repr__(self) -> str:
        return "\n".join(map(repr, self.views))


class Column(Row):
    """Views one under another."""

    flow = "column"


def widget_view(widget: ipywidgets.Widget) -> dict[str, Any]:
    return {"version_major": 2, "version_minor": 0, "model_id": widget.model_id}


def joined(images: list[Image.Image], across: bool, gap: int = GAP) -> Image.Image:
    widths, heights = zip(*(image.size for image in images), strict=True)
    gaps = gap * (len(images) - 1)
    size = (sum(widths) + gaps, max(heights)) if across else (max(widths), sum(heights) + gaps)
    whole, at = Image.new("RGB", size, "white"), 0
    for image in images:
        whole.paste(image, (at, 0) if across else (0, at))
        at += gap + (image.width if across else image.height)
    return whole


def lettered(text: str, width: int = 720) -> Image.Image:
    """`text` as a picture no wider than `width`, for stills."""
    letters = max(20, int((width - 8) / _FONT.getlength("m")))
    text = "\n".join(textwrap.fill(line, letters) for line in text.splitlines())
    _, _, right, bottom = ImageDraw.Draw(Image.new("1", (1, 1))).multiline_textbbox((4, 4), text, _FONT)
    image = Image.new("RGB", (int(right) + 4, int(bottom) + 4), "white")
    ImageDraw.Draw(image).multiline_text((4, 4), text, INK, _FONT)
    return image


def captioned(image: Image.Image, caption: str) -> Image.Image:
    return joined([image, lettered(caption, image.width)], across=False, gap=0) if caption else image
