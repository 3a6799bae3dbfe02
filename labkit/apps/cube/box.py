"""What knowing that the shape is a rounded box buys: its normal, its outline and its hits, all without marching."""

import numpy as np

from labkit.apps.cube.camera import HALF, INNER, ROUNDING, View, project
from labkit.compiler import Array, f32, onchip, sqrt, u8, vec2, vec3
from labkit.graphics.sdf import TOUCH, dot, from_box, length, past, unit

ON_SURFACE = (ROUNDING + 2e-4) ** 2  # a squared distance from the inner box, with room for rounding errors
GRAZING = (ROUNDING + TOUCH) ** 2
OUTER = HALF + TOUCH
ALREADY_THERE = 1e6
MAX_PIECES = 6
# Bits 0, 1 and 2 of a corner's number say on which side it lies along x, y and z.
EDGES = np.array([(corner, corner | bit) for corner in range(8) for bit in (1, 2, 4) if not corner & bit], np.uint8)


@onchip(inline=True)
def cube_distance(p: vec3) -> f32:
    """Exact outside and down to the inner box, which is deeper than any ray goes."""
    return length(from_box(p, INNER)) - ROUNDING


@onchip(inline=True)
def cube_normal(p: vec3) -> vec3:
    return unit(from_box(p, INNER))


@onchip
def approach(eye: f32, ray: f32) -> f32:
    """One over how far a ray goes before it is between two opposite faces. All rays share the division."""
    gap = past(eye, HALF)
    return ray * (-1.0 / gap if gap != 0.0 else 0.0) + (0.0 if gap != 0.0 else ALREADY_THERE)


@onchip(inline=True, guards=False)
def exact_hit(eye: vec3, ray: vec3) -> tuple[bool, vec3, vec3]:
    """Whether a ray of unit length hits the rounded box, where, and the normal there.

    A hit on the sharp box is the answer on a face. Elsewhere the point lies beside an edge or a corner, and
    the ray is solved against that cylinder or sphere; again, if the solution lies beside another piece.
    """
    slowest = min(approach(eye.x, ray.x), min(approach(eye.y, ray.y), approach(eye.z, ray.z)))
    if slowest <= 0.0:
        return False, eye, ray
    p = eye + ray * (1.0 / slowest)
    for _ in range(u8(MAX_PIECES)):
        out = from_box(p, INNER)
        squared = dot(out, out)
        if abs(squared - ROUNDING * ROUNDING) < ON_SURFACE - ROUNDING * ROUNDING:
            return True, p, out * (1.0 / ROUNDING)
        closing = dot(out, ray)
        if abs(closing) < 1e-4:  # the ray is at its nearest, and counts as a hit if a march would count it
            return squared < GRAZING, p, out * (1.0 / ROUNDING)
        # Along the axes that `out` has no part in, the piece is straight.
        part = vec3(ray.x if out.x != 0.0 else 0.0, ray.y if out.y != 0.0 else 0.0, ray.z if out.z != 0.0 else 0.0)
        speed = dot(part, part)
        room = closing * closing - speed * (squared - ROUNDING * ROUNDING)
        p -= ray * ((closing + sqrt(room) if room > 0.0 else closing) / speed)
    return False, p, ray


@onchip(guards=False)
def project_corners(corners: Array[vec2, 8], view: View) -> None:
    for at in range(u8(8)):
        corner = vec3(OUTER if at & 1 else -OUTER, OUTER if at & 2 else -OUTER, OUTER if at & 4 else -OUTER)
        corners[at] = project(view, corner)


@onchip(guards=False)
def box_span(corners: Array[vec2, 8], v: f32) -> tuple[f32, f32]:
    """The least and the greatest `u` at which row `v` crosses an edge of the sharp box."""
    left, right = f32(1000.0), f32(-1000.0)
    for edge in range(len(EDGES)):
        a, b = corners[EDGES[edge, 0]], corners[EDGES[edge, 1]]
        if (a.y < v) != (b.y < v):
            u = a.x + (b.x - a.x) * (v - a.y) / (b.y - a.y)
            left, right = min(left, u), max(right, u)
    return left, right
