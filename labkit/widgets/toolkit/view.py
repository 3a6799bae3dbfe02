"""What every view provides: a live widget, a still picture for where there is no kernel, and a text form."""

import base64
import html
import textwrap
from typing import Any

import ipywidgets
from PIL import Image, ImageDraw

from labkit.errors import LabkitError
from labkit.widgets.labels import font
from labkit.widgets.server.shell import WIDGET_VIEW, widget_view
from labkit.widgets.style import INK
from labkit.widgets.toolkit.pictures import encoded

GAP = 12  # pixels between neighbours
_FONT = font("DejaVuSansMono", 12)


class View:
    """Base of all that a notebook shows. It shows itself when it is the last line of a cell."""

    alt = ""
    is_still = False  # then its markup is all there is to show, and it outlives the kernel

    @property
    def widget(self) -> ipywidgets.Widget:
        return ipywidgets.HTML(f'<div class="jp-RenderedHTMLCommon" style="line-height:1.4">{self.markup}</div>')

    @property
    def markup(self) -> str:
        raise NotImplementedError

    def still(self) -> Image.Image:
        return lettered(repr(self))

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        # JupyterLab gives a bare PNG no alt text, and cannot theme its caption. The PNG is for stored notebooks.
        shown = {"text/html": self.markup} if self.is_still else {WIDGET_VIEW: widget_view(self.widget)}
        return shown | {"image/png": _png(self.still()), "text/plain": repr(self)}, {"alt": self.alt}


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

    @property
    def markup(self) -> str:
        parts = "".join(f"<div>{view.markup}</div>" for view in self.views)
        return f'<div style="display:flex;flex-flow:{self.flow};gap:{GAP}px">{parts}</div>'

    def still(self) -> Image.Image:
        return joined([view.still() for view in self.views], across=self.flow != "column")

    def __repr__(self) -> str:
        return "\n".join(map(repr, self.views))


class Column(Row):
    """Views one under another."""

    flow = "column"


def _png(image: Image.Image) -> str:
    return base64.b64encode(encoded(image, "PNG")).decode()


def figure(image: Image.Image, alt: str, caption: str) -> str:
    """A picture as HTML. The faint outline keeps a black one apart from a dark page."""
    looks = "display:block;max-width:100%;margin:1px 1px 4px;outline:1px solid #76767660"
    return (
        f'<img src="data:image/png;base64,{_png(image)}" alt="{html.escape(alt)}" style="{looks}">'
        f'<div style="max-width:{image.width}px;white-space:pre-wrap">{html.escape(caption)}</div>'
    )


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
