"""Text and numbers in a 5x7 font of capitals, six pixels to a character."""

import numpy as np

from labkit import paths
from labkit.compiler import Array, i16, onchip, u8, u16
from labkit.graphics.colour import WHITE
from labkit.graphics.draw import bitmap, sprite, touches
from labkit.graphics.strip import Strip

FIRST_GLYPH, ADVANCE, LINE_HEIGHT = ord("!"), 6, 8
_ART = (paths.DATA / "fonts" / "labkit-5x7.txt").read_text(encoding="utf-8")
FONT = np.array([bitmap(row[2:]) for row in _ART.splitlines()])
DIGITS = FONT[ord("0") - FIRST_GLYPH :][:10, 0].view(np.uint8)  # five columns each, eight rows to a byte
POWERS_OF_TEN = [10_000, 1000, 100, 10, 1]


@onchip
def glyph(strip: Strip, x: i16, y: i16, code: u8, colour: u16 = WHITE) -> None:
    """One ASCII character. Small letters are drawn as capitals, and characters outside the font as spaces."""
    if ord("a") <= code <= ord("z"):
        code -= ord("a") - ord("A")
    if code - FIRST_GLYPH < len(FONT):
        sprite(strip, x, y, FONT[code - FIRST_GLYPH], colour)


@onchip(inline=True)
def may_show(strip: Strip, x: i16, y: i16, string: i16) -> bool:
    """Whether a text of `string` letters reaches into the strip."""
    return touches(strip, x, y, x + string * ADVANCE, y + LINE_HEIGHT - 2)


@onchip
def text(strip: Strip, x: i16, y: i16, string: Array[u8], colour: u16 = WHITE) -> None:
    """A line of text, which may be an f-string, with its top left corner at (x, y)."""
    if may_show(strip, x, y, len(string)):
        for place, letter in enumerate(string):
            glyph(strip, x + place * ADVANCE, y, letter, colour)


text.worth_calling = may_show  # so that an f-string is written only for the strips that show it


@onchip
def number(strip: Strip, x: i16, y: i16, value: i16, colour: u16 = WHITE) -> None:
    """A number in decimal. Digits are found by subtraction, since the small chips cannot divide."""
    if not touches(strip, x, y, x + 6 * ADVANCE, y + LINE_HEIGHT - 2):
        return
    if value < 0:
        glyph(strip, x, y, ord("-"), colour)
        x += ADVANCE
    size = u16(abs(value))
    rest = size
    for power in POWERS_OF_TEN:
        if size >= power or power == 1:
            digit = u8(ord("0"))
            while rest >= power:
                rest -= power
                digit += 1
            glyph(strip, x, y, digit, colour)
            x += ADVANCE
