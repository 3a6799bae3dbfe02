import math

import labkit as lk
from labkit import f32, onchip, sqrt, vec3
from labkit.graphics.sdf import length, tetrahedral_normal, unit


@onchip
def torus(p: vec3) -> f32:
    out = sqrt(p.x * p.x + p.z * p.z) - 1.0
    return sqrt(out * out + p.y * p.y) - 0.4


@onchip
def torus_on_edge(p: vec3) -> f32:
    return torus(vec3(p.x, p.z, p.y))


@onchip
def cube(p: vec3) -> f32:
    """As the lesson writes it."""
    q = vec3(abs(p.x), abs(p.y), abs(p.z)) - 0.76
    return length(vec3(max(q.x, 0.0), max(q.y, 0.0), max(q.z, 0.0))) + min(max(q.x, max(q.y, q.z)), 0.0) - 0.24


@onchip
def bitten_cube(p: vec3) -> f32:
    return max(cube(p), 0.6 - length(vec3(abs(p.x), abs(p.y), abs(p.z)) - 1.0))


@onchip
def bitten_once(p: vec3) -> f32:
    return max(cube(p), 0.6 - length(p - 1.0))


@onchip
def clamp(x: f32) -> f32:
    return min(max(x, -0.76), 0.76)


@onchip
def bitten_normal(p: vec3) -> vec3:
    to_ball = vec3(1.0 if p.x > 0.0 else -1.0, 1.0 if p.y > 0.0 else -1.0, 1.0 if p.z > 0.0 else -1.0) - p
    if 0.6 - length(to_ball) > cube(p):
        return unit(to_ball)
    return unit(p - vec3(clamp(p.x), clamp(p.y), clamp(p.z)))


@onchip
def normal_without_bites(p: vec3) -> vec3:
    return unit(p - vec3(clamp(p.x), clamp(p.y), clamp(p.z)))


@onchip
def normal_too_short(p: vec3) -> vec3:
    return bitten_normal(p) * 0.6


@onchip
def normal_from_samples(p: vec3) -> vec3:
    return tetrahedral_normal(bitten_cube, p, 0.0005)


@onchip
def power_32(x: f32) -> f32:
    x *= x
    x *= x
    x *= x
    x *= x
    return x * x


@onchip
def power_64(x: f32) -> f32:
    return power_32(x * x)


@onchip
def power_borrowed(x: f32) -> f32:
    return lk.pow(x, 32.0)


@onchip
def power_by_operator(x: f32) -> f32:
    return x**32


@onchip
def power_from_math(x: f32) -> f32:
    return math.pow(x, 32)


@onchip
def power_by_counting(x: f32) -> f32:
    product = f32(1.0)
    for _ in range(32):
        product *= x
    return product


SOLUTIONS = {"torus": torus, "bitten_cube": bitten_cube, "bitten_normal": bitten_normal, "power_32": power_32}
WRONG = [
    ("torus", torus_on_edge, "on its edge"),
    ("bitten_cube", bitten_once, "one corner"),
    ("bitten_normal", normal_without_bites, "lies on a bite"),
    ("bitten_normal", normal_too_short, "length 1"),
    ("power_32", power_64, "power 64"),
    ("power_32", power_borrowed, "labkit's pow"),
    ("power_32", power_by_operator, "x ** 32"),
    ("power_32", power_from_math, "Python's pow"),
]
OVER_BUDGET = [("bitten_normal", normal_from_samples), ("power_32", power_by_counting)]
