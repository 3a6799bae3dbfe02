"""A picture that does not change."""

from numpy.typing import ArrayLike
from PIL import Image

from labkit.widgets.toolkit import pictures
from labkit.widgets.toolkit.collage import captioned, figure, zoomed
from labkit.widgets.toolkit.view import View


class Still(View):
    """An array or a PIL image, with alt text for those who cannot see it."""

    is_still = True

    def __init__(
        self, picture: ArrayLike | Image.Image, alt: str = "A picture", caption: str = "", zoom: float | None = None
    ) -> None:
        self.image, self.alt, self.caption = pictures.as_image(picture), alt, caption
        self.zoom = zoom or pictures.natural_zoom(self.image)

    @property
    def markup(self) -> str:
        return figure(zoomed(self.image, self.zoom), self.alt, self.caption)

    def still(self) -> Image.Image:
        return captioned(zoomed(self.image, self.zoom), self.caption)

    def __repr__(self) -> str:
        return f"{self.alt} [picture {pictures.checksum(self.image.tobytes())}]\n{self.caption}".strip()
