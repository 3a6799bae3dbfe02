"""Blue noise: a dither mask with no pattern and no clumps, made by Ulichney's void-and-cluster method."""

import functools

import numpy as np

SPREAD = 1.5  # pixels; how far a lit pixel crowds its neighbours
FIRST_SHARE = 10  # one pixel in so many is lit to begin with


def crowding_kernel(size: int) -> np.ndarray:
    """How much a lit pixel at (0, 0) crowds each pixel of a tile that wraps round.

    Whole numbers, so that ties fall the same way on every computer.
    """
    apart = np.minimum(np.arange(size), size - np.arange(size))
    return np.rint(2**24 * np.exp(-(apart[:, None] ** 2 + apart**2) / (2 * SPREAD**2))).astype(np.int64)


@functools.cache
def void_and_cluster(size: int = 32, seed: int = 1) -> np.ndarray:
    """The order, from 0, in which the pixels of a `size` x `size` tile light up."""
    tiled = np.tile(crowding_kernel(size), (2, 2))
    lit, crowding = np.zeros(size * size, bool), np.zeros(size * size, np.int64)

    def flip(pixel: int) -> int:
        y, x = divmod(pixel, size)
        lit[pixel] ^= True
        crowding[:] += tiled[size - y :, size - x :][:size, :size].ravel() * (1 if lit[pixel] else -1)
        return pixel

    def empty_tightest_cluster() -> int:
        return flip(int(np.where(lit, crowding, -1).argmax()))

    def fill_largest_void() -> int:
        return flip(int(np.where(lit, np.iinfo(np.int64).max, crowding).argmin()))

    first_count = max(1, lit.size // FIRST_SHARE)
    for pixel in np.random.RandomState(seed).permutation(lit.size)[:first_count]:  # this generator never changes
        flip(pixel)
    while empty_tightest_cluster() != fill_largest_void():
        pass
    first = [empty_tightest_cluster() for _ in range(first_count)][::-1]
    for pixel in first:
        flip(pixel)
    rest = [fill_largest_void() for _ in range(lit.size - first_count)]
    return np.argsort(first + rest).reshape(size, size)
