"""The ray caster in exact fractions: slow, and the standard that the fixed-point ones are held to."""

import heapq
import itertools
import math
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from labkit.graphics.raycast import CELL, EAST, NORTH, SOUTH, UNIT, WEST


class Crossing(NamedTuple):
    """A ray entering a cell."""

    column: int
    row: int
    way: int
    distance: Fraction  # in lengths of the ray's direction


def crossings(walls: np.ndarray, x: int, y: int, dx: int, dy: int) -> Iterator[Crossing]:
    """Each cell that a ray enters, up to its first wall. The arguments are as for `cast_ray`."""

    def lines(position: int, direction: int, ways: tuple[int, int]) -> Iterator[tuple[Fraction | float, int]]:
        first = position // CELL + (direction >= 0)
        for line in itertools.count(first, -1 if direction < 0 else 1):
            reach = Fraction((line * CELL - position) * UNIT, direction * CELL) if direction else math.inf
            yield reach, ways[direction < 0]

    x, y, dx, dy = int(x), int(y), int(dx), int(dy)
    column, row = x // CELL, y // CELL
    # At a corner the merge takes from its first sequence, so the ray steps north or south first.
    for distance, way in heapq.merge(lines(y, dy, (SOUTH, NORTH)), lines(x, dx, (EAST, WEST)), key=lambda at: at[0]):
        column += (way == EAST) - (way == WEST)
        row += (way == SOUTH) - (way == NORTH)
        yield Crossing(column, row, way, Fraction(distance))
        if walls[row, column]:
            return


def exact_hit(walls: np.ndarray, x: int, y: int, dx: int, dy: int) -> Crossing:
    *_, last = crossings(walls, x, y, dx, dy)
    return last


def random_rays(walls: np.ndarray, count: int, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
    """Arrays of x, y, dx and dy: from anywhere on the floor, one unit long, in any direction."""
    y, x = (rng.choice(np.argwhere(~walls), count) * CELL + rng.integers(0, CELL, (count, 2))).T
    angle = rng.uniform(0, math.tau, count)
    return x, y, np.rint(UNIT * np.cos(angle)).astype(int), np.rint(UNIT * np.sin(angle)).astype(int)
