"""The vocabulary of shaders and distance fields, for `f32` and for fixed point."""

from labkit.compiler.annotations import Real, Vec
from labkit.compiler.builtins import clamp, floor, sqrt
from labkit.compiler.fixed import Fixed
from labkit.compiler.function import onchip
from labkit.compiler.runtime.fixed import fixed_length
from labkit.compiler.signature import offered
from labkit.compiler.vector import vec3


@offered
@onchip
def dot(a: Vec, b: Vec) -> Real:
    """The dot product. For unit vectors, it is the cosine of the angle between them."""
    if len(a) == 2:
        return a.x * b.x + a.y * b.y
    return a.x * b.x + a.y * b.y + a.z * b.z


@offered
@onchip
def length(v: Vec) -> Real:
    """The length of a vector."""
    if isinstance(v.x, Fixed):
        return fixed_length(v.x, v.y, v.z if len(v) == 3 else 0)
    return sqrt(dot(v, v))


@onchip
def normalize(v: Vec) -> Vec:
    """`v` with length 1. The zero vector stays zero, and does not become NaN."""
    if isinstance(v.x, Fixed):
        return v / length(v)
    return v * (1.0 / (length(v) + 1e-30))


@onchip(inline=True)
def cross(a: vec3[Real], b: vec3[Real]) -> vec3[Real]:  # type: ignore[type-arg]
    """The cross product, which is at right angles to both."""
    return vec3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x)


@onchip(inline=True)
def reflect(ray: Vec, normal: Vec) -> Vec:
    """The direction of `ray` after a mirror with this unit normal."""
    return ray - normal * (2 * dot(ray, normal))


@onchip(inline=True)
def mix(a: Real, b: Real, t: Real) -> Real:
    """The blend that is `a` where `t` is 0, and `b` where it is 1."""
    return a + (b - a) * t


@onchip(inline=True)
def smoothstep(start: Real, end: Real, x: Real) -> Real:
    """A smooth rise from 0 to 1, as `x` goes from `start` to `end`."""
    t = clamp((x - start) / (end - start), 0, 1)
    return t * t * (3 - 2 * t)


@onchip(inline=True)
def fract(x: Real) -> Real:
    """How far `x` is past the whole number below it."""
    return x - floor(x)


@onchip(inline=True)
def sign(x: Real) -> Real:
    """-1, 0 or 1."""
    return 1.0 if x > 0 else -1.0 if x < 0 else 0.0
