"""Signed distance fields: shapes, their normals, and the two things that are found by stepping along a ray.

A distance function is `distance(p: vec3) -> f32`: how far `p` is from the surface, negative inside.
"""

from collections.abc import Callable

from labkit.compiler import dot as dot
from labkit.compiler import f32, normalize, onchip, sqrt, u8, vec3
from labkit.compiler import length as length

TOUCH = 0.004  # a ray this near the surface has hit it; the cube's pixels are 0.06 wide
MAX_STEPS = 200
SHADOW_SHARPNESS = 4.0  # a penumbra widens by one unit for this many along the ray
SHADOW_STEP = 0.2  # the shortest

unit = normalize


@onchip
def positive(x: f32) -> f32:
    """`max(x, 0)`, without the comparison, which is the slower on an FPU."""
    return 0.5 * (x + abs(x))


@onchip
def past(x: f32, limit: f32) -> f32:
    """How far `x` lies beyond the range from `-limit` to `limit`, with its sign."""
    return x - min(max(x, -limit), limit)


@onchip(inline=True)
def from_box(p: vec3, half: f32) -> vec3:
    """The way from the nearest point of a cube, which reaches `half` along each axis, to `p`."""
    return vec3(past(p.x, half), past(p.y, half), past(p.z, half))


@onchip(inline=True)
def tetrahedral_normal(distance: Callable, p: vec3, step: f32) -> vec3:
    """The normal of any shape, from its distance at the four corners of a small tetrahedron."""
    a = distance(vec3(p.x + step, p.y - step, p.z - step))
    b = distance(vec3(p.x - step, p.y + step, p.z - step))
    c = distance(vec3(p.x - step, p.y - step, p.z + step))
    d = distance(p + step)
    return unit(vec3(a - b - c + d, b - a - c + d, c - a - b + d))


@onchip(inline=True, guards=False)
def march(distance: Callable, eye: vec3, ray: vec3, reach: f32) -> tuple[bool, vec3, u8]:
    """Sphere-trace a shape that lies within `reach` of the origin: whether `ray` hits, where, and in how many steps."""
    nearest = -dot(eye, ray)
    chord = reach * reach - dot(eye, eye) + nearest * nearest
    if chord < 0.0:
        return False, eye, 0
    chord = sqrt(chord)
    t = nearest - chord
    p = eye
    for steps in range(u8(1), MAX_STEPS + 1):
        p = eye + ray * t
        clear = distance(p)
        if clear < TOUCH:
            return True, p, steps
        t += clear
        if t > nearest + chord:
            return False, p, steps
    return True, p, MAX_STEPS  # a ray that is this slow is grazing the surface


@onchip(inline=True, guards=False)
def soft_shadow(distance: Callable, start: vec3, light: vec3, reach: f32) -> f32:
    """The share of a light that gets to `start`, past a shape that lies within `reach` of the origin."""
    nearest = -dot(start, light)
    clearest, at = f32(1.0), f32(SHADOW_SHARPNESS)  # their ratio is the narrowest angle by which the ray misses
    t = max(nearest - reach, SHADOW_STEP)
    while t < nearest + reach:
        clear = distance(start + light * t)
        if clear <= 0.0:
            return 0.0
        if clear * at < clearest * t:
            clearest, at = clear, t
        t += max(clear, SHADOW_STEP)
    lit = SHADOW_SHARPNESS * clearest / at
    return lit * lit * (3.0 - 2.0 * lit)
