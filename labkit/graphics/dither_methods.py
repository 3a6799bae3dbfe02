"""Every way of dithering a row, chosen by number, so that a button or a menu can change it."""

from collections.abc import Callable
from typing import Literal, get_args

import numpy as np

from labkit import options
from labkit.compiler import Array, i8, onchip, u8
from labkit.graphics.bayer import BAYER_8, bayer_matrix, thresholds
from labkit.graphics.dither import MIDDLE, atkinson, floyd_steinberg, ordered
from labkit.graphics.dither.noise import void_and_cluster

Method = Literal["threshold", "bayer2", "bayer4", "bayer8", "blue-noise", "floyd-steinberg", "atkinson"]
METHODS: tuple[Method, ...] = get_args(Method)
THRESHOLD, BAYER2, BAYER4, BAYER8, BLUE_NOISE, FLOYD_STEINBERG, ATKINSON = range(len(METHODS))
_SPELLINGS = {name.replace("-", ""): name for name in METHODS} | {
    "bayer": "bayer8", "blue": "blue-noise", "floyd": "floyd-steinberg",
}  # fmt: skip

# The plain threshold and the two small matrices, each repeated to fill 4x4.
SMALL_MASKS = np.array([np.tile(thresholds(bayer_matrix(size)), (4 // size,) * 2) for size in (1, 2, 4)])
NOISE_MASK = thresholds(void_and_cluster(32))


def method_number(name: str) -> int:
    """A method's place in `METHODS`. Letter case and punctuation do not matter."""
    plain = "".join(filter(str.isalnum, str(name).lower()))
    if plain not in _SPELLINGS:
        raise options.unknown("method", str(name), METHODS)
    return METHODS.index(_SPELLINGS[plain])


@onchip(inline=True, guards=False)
def bayer_threshold(x: u8, y: u8) -> u8:
    return BAYER_8[y & 7, x & 7]


@onchip(inline=True, guards=False)
def noise_threshold(x: u8, y: u8) -> u8:
    return NOISE_MASK[y & 31, x & 31]


@onchip(guards=False)
def dither_row(method: u8, row: Array[u8], y: u8, errors: Array[Array[i8]], bayer: Callable, diffuse: Callable) -> None:
    """Make each grey of row `y` 0 or 255. `errors` is two rows, each two longer than `row`, and starts zeroed."""
    above, own = errors[~y & 1], errors[y & 1]
    if method == ATKINSON:
        atkinson(row, above, own)
    elif method == FLOYD_STEINBERG:
        diffuse(row, above, own)
    elif method == BLUE_NOISE:
        ordered(row, y, noise_threshold)
    elif method == BAYER8:
        ordered(row, y, bayer)
    else:
        for x in range(len(row)):
            row[x] = 255 if row[x] > SMALL_MASKS[method, y & 3, x & 3] else 0


@onchip(guards=False)
def _dither_rows(method: u8, rows: Array[Array[u8]]) -> None:
    errors = Array[i8, 2, len(rows[0]) + 2]()
    for y in range(len(rows)):
        dither_row(method, rows[y], u8(y), errors, bayer_threshold, floyd_steinberg)


def dithered(greys: np.ndarray, method: str = "bayer8") -> np.ndarray:
    """Rows of greys from 0 to 255 as rows of lit pixels, by the code that the chip runs."""
    rows = np.array(greys, np.uint8, order="C")
    _dither_rows(method_number(method), rows)
    return rows > MIDDLE
