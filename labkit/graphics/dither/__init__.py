"""Turning greys into lit and unlit pixels: tone curves, ordered masks and error diffusion."""

from collections.abc import Callable

import numpy as np

from labkit.compiler import Array, f32, i8, i16, mul_wide, onchip, u8, u16

MIDDLE = 127  # error diffusion lights what is above this


def srgb_to_linear(fraction: np.ndarray) -> np.ndarray:
    """The light that an sRGB grey stands for, both from 0 to 1 (IEC 61966-2-1)."""
    return np.where(fraction <= 0.04045, fraction / 12.92, ((fraction + 0.055) / 1.055) ** 2.4)


LINEAR_LIGHT = np.rint(255 * srgb_to_linear(np.arange(256) / 255)).astype(np.uint8)


@onchip
def fraction_to_grey(fraction: f32) -> u8:
    return u8(fraction * 255.0 + 0.5)


@onchip
def stretch(grey: u8, low: u8, high: u8) -> u8:
    """Black up to `low`, white from `high` on, and a straight line between."""
    if grey <= low:
        return 0
    if grey >= high:
        return 255
    span = u16(high - low)
    return u8((u16(grey - low) * 255 + (span >> 1)) // span)


@onchip
def between(threshold: u8, low: u8, high: u8) -> u8:
    """A threshold moved into the range from `low` to `high`, which spares stretching every pixel."""
    if high <= low:
        return low
    scaled = threshold * u16(high - low)
    return low + u8((scaled + 1 + (scaled >> 8)) >> 8)  # divided by 255


@onchip(guards=False)
def ordered(row: Array[u8], y: u8, threshold: Callable) -> None:
    """Make each grey of a row 0 or 255, by comparing it with `threshold(x, y)`."""
    for x in range(len(row)):
        row[x] = 255 if row[x] > threshold(u8(x), y) else 0


@onchip(inline=True, guards=False)
def settle(row: Array[u8], x: i16, wanted: i16) -> i8:
    """Make a pixel black or white, whichever is nearer to `wanted`, and give what is still owed."""
    if wanted > MIDDLE:
        row[x] = 255
        return i8(wanted - 255)
    row[x] = 0
    return i8(wanted)


@onchip(guards=False)
def floyd_steinberg(row: Array[u8], above: Array[i8], errors: Array[i8]) -> None:
    """Make each grey 0 or 255. Pixel x leaves its error in `errors[x + 1]`; `above` has those of the row before."""
    left, up_left, up = i8(0), above[0], above[1]
    for x in range(len(row)):
        up_right = above[x + 2]
        owed = mul_wide(left, i8(7)) + up_left + mul_wide(up, i8(5)) + mul_wide(up_right, i8(3))
        left = settle(row, x, row[x] + ((owed + 8) >> 4))
        errors[x + 1], up_left, up = left, up, up_right


@onchip(guards=False)
def atkinson(row: Array[u8], above: Array[i8], errors: Array[i8]) -> None:
    """As `floyd_steinberg`, with an eighth from each of six pixels. `errors` comes in with those of two rows before."""
    left, second_left = i16(0), i16(0)
    for x in range(len(row)):
        owed = left + second_left + above[x] + above[x + 1] + above[x + 2] + errors[x + 1]
        errors[x + 1] = settle(row, x, row[x] + ((owed + 4) >> 3))
        left, second_left = errors[x + 1], left
