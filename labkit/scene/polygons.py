"""Cutting polygons into triangles that face the same way."""

import numpy as np


def triangulate(points: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`points` lists the corners of polygons of these `sizes`. Returns triangles of its rows, and their polygons."""
    starts, counts = np.cumsum(sizes) - sizes, sizes - 2
    polygon_of, first_triangle = np.repeat(np.arange(len(sizes)), counts), np.cumsum(counts) - counts
    step = np.arange(len(polygon_of)) - first_triangle[polygon_of]
    triangles = starts[polygon_of, None] + np.column_stack([0 * step, step + 1, step + 2])
    if len(triangles) > len(sizes):
        # A fan from the first corner is right unless one of its triangles faces backwards.
        a, b, c = points[triangles.T]
        areas = np.cross(b - a, c - a)
        normals = np.add.reduceat(areas, first_triangle)
        for polygon in np.unique(polygon_of[np.einsum("ti,ti->t", areas, normals[polygon_of]) < 0]):
            ears = _clip_ears(points[starts[polygon] :][: sizes[polygon]], normals[polygon])
            triangles[first_triangle[polygon] :][: counts[polygon]] = starts[polygon] + np.array(ears)
    return triangles, polygon_of


def _clip_ears(points: np.ndarray, normal: np.ndarray) -> list[tuple[int, int, int]]:
    axis = np.abs(normal).argmax()
    flat = points[:, (axis + 1) % 3] + 1j * points[:, (axis + 2) % 3] * np.sign(normal[axis])

    def turn(start: int, end: int, to: np.ndarray) -> np.ndarray:
        return ((flat[end] - flat[start]).conjugate() * (to - flat[start])).imag

    def is_ear(a: int, b: int, c: int) -> bool:
        if turn(a, b, flat[c]) < 0:
            return False
        within = flat[(turn(a, b, flat) >= 0) & (turn(b, c, flat) >= 0) & (turn(c, a, flat) >= 0) & remains]
        return bool(((within == flat[a]) | (within == flat[b]) | (within == flat[c])).all())

    ring, ears, at, misses = list(range(len(points))), [], 0, 0
    remains = np.ones(len(points), bool)
    while len(ring) > 2:
        at %= len(ring)
        ear = ring[at - 1], ring[at], ring[(at + 1) % len(ring)]
        stuck = misses >= len(points)  # an outline that crosses itself may have no ear left
        if stuck or is_ear(*ear):
            ears.append(ear)
            remains[ring.pop(at)] = False
            if not stuck:
                misses = 0
        else:
            misses += 1
        at += 1
    return ears
