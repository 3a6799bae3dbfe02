"""A picture that does not change."""

import base64
import html
from typing import Any

import ipywidgets
from PIL import Image

from labkit.widgets import pictures
from labkit.widgets.view import View, captioned


class Still(View):
    """An array or a PIL image, with alt text for those who cannot see it."""

    is_still = True

    def __init__(self, picture: Any, alt: str = "A picture", caption: str = "", zoom: float | None = None) -> None:
        self.image, self.alt, self.caption = pictures.as_image(picture), alt, caption
        self.zoom = zoom or pictures.natural_zoom(self.image)

    @property
    def widget(self) -> ipywidgets.Widget:
        image = pictures.zoomed(self.image, self.zoom)
        source = f"data:image/png;base64,{base64.b64encode(pictures.encoded(image, 'PNG')).decode()}"
        return ipywidgets.HTML(
            f'<img src="{source}" alt="{html.escape(self.alt)}" style="display:block;max-width:100%">'
            f'<div style="max-width:{image.width}px;line-height:1.5">{html.escape(self.caption)}</div>'
        )

    def still(self) -> Image.Image:
        return captioned(pictures.zoomed(self.image, self.zoom), self.caption)

    def __repr__(self) -> str:
        return f"{self.alt} [picture {pictures.checksum(self.image.tobytes())}]\n{self.caption}".strip()
