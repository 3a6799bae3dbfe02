import numpy as np

from labkit import Array, i8, i16, onchip, u8, u16
from labkit.graphics import dither
from labkit.graphics.bayer import bayer_matrix

TABLE = (4 * bayer_matrix(8) + 1).astype(np.uint8)


@onchip
def stretch(grey: u8, low: u8, high: u8) -> u8:
    if grey <= low:
        return 0
    return 255 if grey >= high else u8(u16(grey - low) * 255 // u16(high - low))


@onchip
def stretch_dividing_first(grey: u8, low: u8, high: u8) -> u8:
    if grey <= low:
        return 0
    return 255 if grey >= high else (grey - low) // (high - low) * 255


@onchip
def stretch_signed(grey: u8, low: u8, high: u8) -> u8:
    if grey <= low:
        return 0
    return 255 if grey >= high else u8(i16(grey - low) * 255 // i16(high - low))


@onchip
def stretch_borrowed(grey: u8, low: u8, high: u8) -> u8:
    return dither.stretch(grey, low, high)


@onchip
def bayer_bits(x: u8, y: u8) -> u8:
    order = u8(0)
    for _ in range(u8(3)):
        order = order << 2 | ((x ^ y) & 1) << 1 | y & 1
        x, y = x >> 1, y >> 1
    return 4 * order + 1


@onchip
def bayer_transposed(x: u8, y: u8) -> u8:
    return bayer_bits(y, x)


@onchip
def bayer_from_a_table(x: u8, y: u8) -> u8:
    return TABLE[y & 7, x & 7]


@onchip
def sierra_lite(row: Array[u8], above: Array[i8], errors: Array[i8]) -> None:
    left = i16(0)
    for x in range(len(row)):
        left = i16(row[x]) + ((2 * left + i16(above[x + 1]) + i16(above[x + 2]) + 2) >> 2)
        row[x] = 255 if left > 127 else 0
        left -= i16(row[x])
        errors[x + 1] = i8(left)


@onchip
def sierra_from_the_wrong_side(row: Array[u8], above: Array[i8], errors: Array[i8]) -> None:
    for x in range(len(row)):
        wanted = i16(row[x]) + ((2 * i16(errors[x]) + i16(above[x + 1]) + i16(above[x]) + 2) >> 2)
        row[x] = 255 if wanted > 127 else 0
        errors[x + 1] = i8(wanted - i16(row[x]))


SOLUTIONS = {"stretch": stretch, "bayer_bits": bayer_bits, "sierra_lite": sierra_lite}
WRONG = [
    ("stretch", stretch_dividing_first, "multiply before you divide"),
    ("stretch", stretch_signed, "does not fit an i16"),
    ("stretch", stretch_borrowed, "labkit's stretch"),
    ("bayer_bits", bayer_transposed, "transposed"),
    ("sierra_lite", sierra_from_the_wrong_side, "above[x + 2]"),
]
OVER_BUDGET = [("bayer_bits", bayer_from_a_table)]
