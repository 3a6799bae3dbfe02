import numpy as np


def random_tiling(random, cells, cell):
    """Triangles, anticlockwise with y downwards, that tile a square: a grid with jogged points and any diagonals."""
    points = np.stack(np.meshgrid(*[np.arange(cells + 1) * cell] * 2), -1)
    reach = (cell - 1) // 4  # so that every cell stays convex
    points[1:-1, 1:-1] += random.integers(-reach, reach + 1, (cells - 1, cells - 1, 2))
    corners = []
    for first in (row * (cells + 1) + column for row in range(cells) for column in range(cells)):
        a, b, c, d = np.roll([first, first + cells + 1, first + cells + 2, first + 1], random.integers(2))
        corners += [(a, b, c), (a, c, d)]
    return points.reshape(-1, 2), np.array(corners)
