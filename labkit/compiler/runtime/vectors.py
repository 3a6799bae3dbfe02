"""The operators of vec2 and vec3. The checker turns `a + b` into a call of one of these."""

from labkit.compiler.annotations import f32
from labkit.compiler.function import onchip
from labkit.compiler.signature import offered
from labkit.compiler.vector import vec2, vec3


@offered
@onchip(inline=True)
def vec2_of(s: f32) -> vec2:
    return vec2(s, s)


@offered
@onchip(inline=True)
def vec2_neg(a: vec2) -> vec2:
    return vec2(-a.x, -a.y)


@offered
@onchip(inline=True)
def vec2_add(a: vec2, b: vec2) -> vec2:
    return vec2(a.x + b.x, a.y + b.y)


@offered
@onchip(inline=True)
def vec2_sub(a: vec2, b: vec2) -> vec2:
    return vec2(a.x - b.x, a.y - b.y)


@offered
@onchip(inline=True)
def vec2_mul(a: vec2, b: vec2) -> vec2:
    return vec2(a.x * b.x, a.y * b.y)


@offered
@onchip(inline=True)
def vec2_div(a: vec2, b: vec2) -> vec2:
    return vec2(a.x / b.x, a.y / b.y)


@offered
@onchip(inline=True)
def vec3_of(s: f32) -> vec3:
    return vec3(s, s, s)


@offered
@onchip(inline=True)
def vec3_neg(a: vec3) -> vec3:
    return vec3(-a.x, -a.y, -a.z)


@offered
@onchip(inline=True)
def vec3_add(a: vec3, b: vec3) -> vec3:
    return vec3(a.x + b.x, a.y + b.y, a.z + b.z)


@offered
@onchip(inline=True)
def vec3_sub(a: vec3, b: vec3) -> vec3:
    return vec3(a.x - b.x, a.y - b.y, a.z - b.z)


@offered
@onchip(inline=True)
def vec3_mul(a: vec3, b: vec3) -> vec3:
    return vec3(a.x * b.x, a.y * b.y, a.z * b.z)


@offered
@onchip(inline=True)
def vec3_div(a: vec3, b: vec3) -> vec3:
    return vec3(a.x / b.x, a.y / b.y, a.z / b.z)


@offered
@onchip(inline=True)
def vec2_abs(a: vec2) -> vec2:
    return vec2(abs(a.x), abs(a.y))


@offered
@onchip(inline=True)
def vec2_min(a: vec2, b: vec2) -> vec2:
    return vec2(min(a.x, b.x), min(a.y, b.y))


@offered
@onchip(inline=True)
def vec2_max(a: vec2, b: vec2) -> vec2:
    return vec2(max(a.x, b.x), max(a.y, b.y))


@offered
@onchip(inline=True)
def vec3_abs(a: vec3) -> vec3:
    return vec3(abs(a.x), abs(a.y), abs(a.z))


@offered
@onchip(inline=True)
def vec3_min(a: vec3, b: vec3) -> vec3:
    return vec3(min(a.x, b.x), min(a.y, b.y), min(a.z, b.z))


@offered
@onchip(inline=True)
def vec3_max(a: vec3, b: vec3) -> vec3:
    return vec3(max(a.x, b.x), max(a.y, b.y), max(a.z, b.z))
