"""Flat pictures in a 3D world: into view space, onto the screen, and painted a column at a time.

Lengths count 256 to a cell, as in `raycast`. A picture is kept as runs, so a column costs the same at any size.
"""

from collections.abc import Sequence

import numpy as np

from labkit.compiler import Array, i16, i32, mul_high, mul_wide, onchip, trunc_div, u8, u16
from labkit.graphics.draw import ROWS_FROM
from labkit.graphics.pictures import to_grey

TEXELS = 32  # to a cell
FOCAL = 96  # the pixels that one cell covers, one cell away
NEAREST = 97  # the least depth at which a cell's size fits a byte
CLEAR, BLACK_RUN, WHITE_RUN, GREY_RUN = range(4)


@onchip
def to_view(dx: i16, dy: i16, cosine: i16, sine: i16) -> tuple[i16, i16]:
    """How far ahead and how far to the right an offset within ±16,383 is, for a heading's Q15 cosine and sine."""
    dx <<= 1  # mul_high divides by 65,536, and Q15 wants 32,768
    dy <<= 1
    return mul_high(dx, cosine) + mul_high(dy, sine), mul_high(dy, cosine) - mul_high(dx, sine)


@onchip
def project(depth: i16, side: i16) -> tuple[i16, u8]:
    """The screen column of a point at least `NEAREST` ahead, and the pixels that a cell covers there."""
    return 64 + i16(trunc_div(mul_wide(side, i16(FOCAL)), i32(depth))), u8(FOCAL * 256 // u16(depth))


def to_inks(rgba: np.ndarray, outline: bool = True) -> np.ndarray:
    """A picture of up to 32 by 32 as inks, standing on the floor of its cell. An outline sets it off from the wall."""
    grey = to_grey(rgba)
    inks = np.where(rgba[..., 3] < 128, CLEAR, np.select([grey < 85, grey < 170], [BLACK_RUN, GREY_RUN], WHITE_RUN))
    margin = int(outline and inks.shape[1] <= TEXELS - 2)
    inks = np.pad(inks, [(TEXELS - len(inks), 0), (margin, margin)])
    lit = np.pad(inks > BLACK_RUN, 1)
    beside = lit[:-2, 1:-1] | lit[2:, 1:-1] | lit[1:-1, :-2] | lit[1:-1, 2:]
    return np.where(outline & beside & (inks == CLEAR), BLACK_RUN, inks)


def pack_runs(pictures: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Where each column of each picture starts in the runs, and the runs. Equal columns share theirs.

    A run is one byte: four times the row before which it ends, plus its ink. A zero ends the column.
    """
    starts: dict[bytes, int] = {}
    runs, columns = bytearray(), []
    for column in (column for picture in pictures for column in picture.T):
        ends = np.flatnonzero(np.diff(column, append=CLEAR))
        packed = bytes([*(4 * (ends + 1) + column[ends]), 0])
        if packed not in starts:
            starts[packed] = len(runs)
            runs += packed
        columns.append(starts[packed])
    return np.array(columns, np.uint16), np.array(runs, np.uint8)


@onchip(inline=False, guards=False)
def paint_runs(pixels: Array[u8], runs: Array[u8], at: u16, top: i16, size: u8, grey: u8) -> None:
    """Paint the column at `runs[at]`, `size` rows high from row `top`, over all but the last byte of `pixels`."""
    rows = u8(8 * (len(pixels) - 1))
    if top >= i16(rows) or top < -255:
        return
    hidden = u8(-top) if top < 0 else u8(0)
    lowered = u8(0) if top < 0 else u8(top)
    room = rows - lowered
    page = lowered >> 3
    below = ROWS_FROM[lowered & 7]  # the rows of this page that no run has reached
    byte = pixels[page]
    while True:
        run = runs[at]
        at += 1
        if run == 0:
            break
        end = u8((mul_wide(run & 0xFC, size) << 1) >> 8)
        if end <= hidden:
            continue
        end -= hidden
        if end >= room:
            end = room
        end += lowered
        last_page = end >> 3
        if run & 3 == CLEAR:
            pixels[page] = byte
            page = last_page
            byte = pixels[page]
            below = ROWS_FROM[end & 7]
        else:
            bits = u8(0) if run & 2 == 0 else grey if run & 1 else u8(0xFF)
            while page != last_page:
                pixels[page] = byte ^ ((byte ^ bits) & below)
                page += 1
                byte = pixels[page]
                below = 0xFF
            rest = ROWS_FROM[end & 7]
            byte ^= (byte ^ bits) & (below ^ rest)
            below = rest
        if end == rows:
            break
    pixels[page] = byte
