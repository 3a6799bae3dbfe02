"""Pictures and words put together as one still. The server does this too, so it needs nothing but Pillow."""

import base64
import functools
import html
import importlib.metadata
import io
import textwrap

from PIL import Image, ImageDraw, ImageFont

from labkit.widgets.style import INK

GAP = 12  # pixels between neighbours


@functools.cache
def font(name: str, pixels: float) -> ImageFont.FreeTypeFont:
    """One of the fonts that come with matplotlib, which is slow to import."""
    file = importlib.metadata.distribution("matplotlib").locate_file(f"matplotlib/mpl-data/fonts/ttf/{name}.ttf")
    return ImageFont.truetype(str(file), pixels)


def zoomed(image: Image.Image, zoom: float) -> Image.Image:
    size = (round(image.width * zoom), round(image.height * zoom))
    return image.resize(size, Image.Resampling.NEAREST if zoom >= 1 else Image.Resampling.LANCZOS)


def encoded(image: Image.Image, form: str, **settings: int) -> bytes:
    file = io.BytesIO()
    image.save(file, form, **settings)
    return file.getvalue()


def png(image: Image.Image) -> str:
    """In base 64, as a notebook stores it."""
    return base64.b64encode(encoded(image, "PNG")).decode()


def image_tag(png: str, alt: str) -> str:
    """The faint outline keeps a black picture apart from a dark page."""
    looks = "display:block;max-width:100%;margin:1px 1px 4px;outline:1px solid #76767660"
    return f'<img src="data:image/png;base64,{html.escape(png)}" alt="{html.escape(alt)}" style="{looks}">'


def figure(image: Image.Image, alt: str, caption: str) -> str:
    """A picture and its caption as HTML."""
    under = f'<div style="max-width:{image.width}px;white-space:pre-wrap">{html.escape(caption)}</div>'
    return image_tag(png(image), alt) + under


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
    face = font("DejaVuSansMono", 12)
    letters = max(20, int((width - 8) / face.getlength("m")))
    text = "\n".join(textwrap.fill(line, letters) for line in text.splitlines())
    _, _, right, bottom = ImageDraw.Draw(Image.new("1", (1, 1))).multiline_textbbox((4, 4), text, face)
    image = Image.new("RGB", (int(right) + 4, int(bottom) + 4), "white")
    ImageDraw.Draw(image).multiline_text((4, 4), text, INK, face)
    return image


def captioned(image: Image.Image, caption: str) -> Image.Image:
    return joined([image, lettered(caption, image.width)], across=False, gap=0) if caption else image
