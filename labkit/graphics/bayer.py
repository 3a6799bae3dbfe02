"""Ordered dithering: how one-bit panels show shades."""

import numpy as np

from labkit.compiler import onchip, u8


def bayer_matrix(size: int) -> np.ndarray:
    """The order, from 0, in which the pixels of a `size` x `size` tile light up. `size` is a power of two."""
    if size == 1:
        return np.zeros((1, 1), int)
    quarter = 4 * bayer_matrix(size // 2)
    return np.block([[quarter, quarter + 2], [quarter + 3, quarter + 1]])


def thresholds(order: np.ndarray) -> np.ndarray:
    """A pixel lights when its grey is above its threshold. Each lies midway in its share of 0 to 255."""
    return ((order + 0.5) * 255 / order.size).astype(np.uint8)


BAYER_8 = thresholds(bayer_matrix(8))
# For each of 17 shades and each column of a 4x4 tile, eight rows of it as one byte.
SHADES = np.packbits(
    np.tile(bayer_matrix(4), (2, 1)).T < np.arange(17)[:, None, None], axis=-1, bitorder="little"
).reshape(17, 4)


@onchip(inline=True, guards=False)
def shade_bits(grey: u8, column: u8) -> u8:
    """Eight rows of one column of a flat grey."""
    return SHADES[((grey >> 3) + 1) >> 1, column & 3]
