"""Points, rectangles, lines and sprites on any strip.

Coordinates are the screen's, and may be any `i16`; what falls outside the strip is left out.
Colours are RGB565, and one-bit panels dither them.
"""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from labkit.compiler import Array, i8, i16, mul_wide, onchip, u8, u16, u32
from labkit.errors import LabkitError
from labkit.graphics.bayer import BAYER_8, shade_bits
from labkit.graphics.colour import BLACK, WHITE, brightness, rgb
from labkit.graphics.strip import Strip

Item = TypeVar("Item")
LONGEST = 0x3FFF  # far more than any screen

# An AVR shifts one place a cycle, so a table is quicker.
ROW_BIT = (1 << np.arange(8)).astype(np.uint8)
ROWS_FROM = (0xFF << np.arange(8) & 0xFF).astype(np.uint8)


@onchip(inline=True, guards=False)
def ink_bits(colour: u16, x: i16) -> u8:
    """Eight rows of column `x` in this colour, on a one-bit panel."""
    if colour == WHITE:
        return 0xFF
    return 0 if colour == BLACK else shade_bits(brightness(colour), u8(x))


@onchip(guards=False)
def point(strip: Strip, x: i16, y: i16, colour: u16 = WHITE) -> None:
    """Paint the pixel at (x, y) on the screen."""
    column = u16(x - strip.x)
    row = u16(y - strip.y)
    if column < strip.width and row < strip.height:
        if strip.colour:
            strip.pixels[column * strip.height + row] = colour
        else:
            at = (row >> 3) * strip.width + column
            strip.pixels[at] ^= (strip.pixels[at] ^ ink_bits(colour, x)) & ROW_BIT[row & 7]


@onchip(inline=True)
def shortened(start: i16, length: i16) -> tuple[i16, i16]:
    """A span that covers the same pixels of any screen, and is 0 to `LONGEST` long."""
    if length > 0 and start < 0:
        length += start
        start = 0
    return start, min(max(length, 0), LONGEST)


@onchip(guards=False)
def fill_rect(strip: Strip, x: i16, y: i16, width: i16, height: i16, colour: u16 = WHITE) -> None:
    """Paint a rectangle whose top left corner is at (x, y) on the screen."""
    if u16(width | height) > LONGEST:  # or below 0: the sums that follow could overflow
        x, width = shortened(x, width)
        y, height = shortened(y, height)
    left = max(x - strip.x, 0)
    right = min(x - strip.x + width, strip.width)
    top = max(y - strip.y, 0)
    bottom = min(y - strip.y + height, strip.height)
    if left >= right or top >= bottom:
        return
    if strip.colour:
        for column in range(left, right):
            for at in range(column * strip.height + top, column * strip.height + bottom):
                strip.pixels[at] = colour
    else:
        for page in range(top >> 3, (bottom + 7) >> 3):
            rows = ROWS_FROM[top & 7] if page == top >> 3 else 0xFF
            if page == bottom >> 3:
                rows &= ~ROWS_FROM[bottom & 7]
            for at in range(page * strip.width + left, page * strip.width + right):
                # The pattern repeats every four columns, so in most strips `at` will do for x.
                ink = ink_bits(colour, at if strip.width % 4 == 0 else strip.x + at - page * strip.width)
                strip.pixels[at] ^= (strip.pixels[at] ^ ink) & rows


@onchip
def fill(strip: Strip, colour: u16) -> None:
    """Paint the whole strip in one colour."""
    fill_rect(strip, strip.x, strip.y, strip.width, strip.height, colour)


@onchip
def rect(strip: Strip, x: i16, y: i16, width: i16, height: i16, colour: u16 = WHITE) -> None:
    """The outline of a rectangle."""
    if width > 0 and height > 0:
        fill_rect(strip, x, y, width, 1, colour)
        fill_rect(strip, x, y + height - 1, width, 1, colour)
        fill_rect(strip, x, y, 1, height, colour)
        fill_rect(strip, x + width - 1, y, 1, height, colour)


@onchip(inline=True)
def touches(strip: Strip, left: i16, top: i16, right: i16, bottom: i16) -> bool:
    """Whether a box, edges included, reaches into the strip."""
    return right >= strip.x and left < strip.x + strip.width and bottom >= strip.y and top < strip.y + strip.height


@onchip
def line(strip: Strip, x0: i16, y0: i16, x1: i16, y1: i16, colour: u16 = WHITE) -> None:
    """Bresenham's line, with both ends. The steps outside the strip are skipped, so they cost little."""
    if not touches(strip, min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)):
        return
    # From here on y is the axis in which strips are thin, and it rises along the line.
    if strip.colour:
        x0, y0, x1, y1 = y0, x0, y1, x1
    if y0 > y1:
        x0, y0, x1, y1 = x1, y1, x0, y0
    first = strip.x if strip.colour else strip.y
    last = min(y1, first + (strip.width if strip.colour else strip.height) - 1)
    side = strip.y if strip.colour else strip.x
    breadth = strip.height if strip.colour else strip.width
    step = 1 if x1 >= x0 else -1
    run = u16(x1 - x0) if step > 0 else u16(x0 - x1)  # up to 65,535, which only an unsigned number holds
    rise = u16(y1 - y0)
    flat = run > rise
    long, short = (run, rise) if flat else (rise, run)
    # A tie goes to the smaller coordinate whichever end the walk starts from.
    error = (long - (flat or step > 0)) >> 1 if long else 0
    left = long
    if y0 < first:
        rows = u16(first - y0)
        taken = quotient(mul_wide(rows, run) - error + rise - 1, rise) if flat else rows
        across = taken if flat else quotient(mul_wide(rows, run) + error, rise)
        error += taken * short - (rows if flat else across) * long
        x0 += i16(across) * step
        y0 = first
        left -= taken
    if flat and run > u16(breadth):  # it may still be thousands of steps from the strip's side
        edge = side if step > 0 else side + breadth - 1
        if x0 < edge if step > 0 else x0 > edge:
            taken = u16(edge - x0) if step > 0 else u16(x0 - edge)
            rows = quotient(mul_wide(taken, rise) + error, run)
            error += taken * rise - rows * run
            x0 = edge
            y0 += i16(rows)
            left -= taken
        left = min(left, u16(breadth))
    while y0 <= last:
        point(strip, y0 if strip.colour else x0, x0 if strip.colour else y0, colour)
        if left == 0:
            return
        left -= 1
        if error >= long - short:  # error + short could overflow
            error -= long - short
            x0 += step
            y0 += 1
        else:
            error += short
            if flat:
                x0 += step
            else:
                y0 += 1


@onchip(inline=False)
def quotient(a: u32, b: u16) -> u16:
    """A 16-bit division takes a third of the time of a 32-bit one, and nearly always does."""
    return u16(a // b) if a > 0xFFFF else u16(a) // b


@onchip(guards=False)
def column_bits(strip: Strip, x: i16, y: i16, bits: u8, colour: u16 = WHITE) -> None:
    """Eight pixels downwards from (x, y), lowest bit first. Zero bits leave the strip as it is."""
    column = u16(x - strip.x)
    row = y - strip.y
    if column >= strip.width or row <= -8 or row >= strip.height:
        return
    if strip.colour:
        while bits:
            if bits & 1:
                point(strip, x, y, colour)
            bits >>= 1
            y += 1
    else:
        rows: u16 = bits * ROW_BIT[row & 7]
        at = (row >> 3) * strip.width + i16(column)
        ink = ink_bits(colour, x)
        if row >= 0:
            strip.pixels[at] ^= (strip.pixels[at] ^ ink) & u8(rows)
        if row < strip.height - 8:
            at += strip.width
            strip.pixels[at] ^= (strip.pixels[at] ^ ink) & u8(rows >> 8)


@onchip
def sprite(strip: Strip, x: i16, y: i16, picture: Array[Array[Item]], colour: u16 = WHITE) -> None:
    """A one-bit picture with its top left corner at (x, y). Unlit pixels are see-through.

    It comes from `bitmap`, or is rows of booleans or `uint8` that are lit where they are not zero.
    """
    if isinstance(picture[0, 0], i8):  # from `bitmap`, with eight rows to an item
        for page in range(len(picture)):
            top = y + page * 8
            if top + 8 > strip.y and top < strip.y + strip.height:
                for column in range(max(strip.x - x, 0), min(strip.x + strip.width - x, len(picture[0]))):
                    column_bits(strip, x + column, top, u8(picture[page, column]), colour)
    else:
        for row in range(max(strip.y - y, 0), min(strip.y + strip.height - y, len(picture))):
            for column in range(max(strip.x - x, 0), min(strip.x + strip.width - x, len(picture[0]))):
                if picture[row, column]:
                    point(strip, x + column, y + row, colour)


@onchip
def shade(strip: Strip, pixel: Callable, time: u16) -> None:
    """Fill the strip with the greys, 0 to 255, that `pixel(x, y, time)` gives."""
    for column in range(strip.width):
        x = strip.x + column
        if strip.colour:
            for row in range(strip.height):
                grey: u8 = pixel(x, strip.y + row, time)
                strip.pixels[column * strip.height + row] = rgb(grey, grey, grey)
        else:
            for page in range(strip.height // 8):
                bits = u8(0)
                for row in range(8):
                    bits >>= 1
                    level: u8 = pixel(x, strip.y + page * 8 + row, time)
                    if level > BAYER_8[row, x & 7]:
                        bits |= 0x80
                strip.pixels[page * strip.width + column] = bits


def pack_pages(lit: np.ndarray) -> np.ndarray:
    """Rows of booleans as pages of bytes, eight rows to a byte with the top one in the lowest bit."""
    return np.ascontiguousarray(np.packbits(lit, axis=0, bitorder="little"))


def bitmap(art: str | np.ndarray) -> np.ndarray:
    """A picture for `sprite`, from rows of text in which `#` is lit and `.` is not, or from an array.

    Eight rows share a byte, so it is smaller and quicker than an array. Its type, `int8`, tells `sprite` so.
    """
    if isinstance(art, str):
        rows = art.split()
        if not rows or set("".join(rows)) - set("#."):
            raise LabkitError("Draw a bitmap as rows of `#` for lit and `.` for unlit, with no other characters.")
        art = np.array([list(row.ljust(max(map(len, rows)), ".")) for row in rows]) == "#"
    if np.ndim(art) != 2 or not np.size(art):
        raise LabkitError(f"A bitmap is rows of pixels that are lit or not, not an array of shape {np.shape(art)}.")
    return pack_pages(np.not_equal(art, 0)).view(np.int8)
