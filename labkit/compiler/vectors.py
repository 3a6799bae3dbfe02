"""The operators of vec2 and vec3. The checker turns `a + b` into a call of one of these."""

from labkit.compiler import f32, onchip, vec2, vec3


@onchip(inline=True)
def vec2_of(s: f32) -> vec2:
    return vec2(s, s)


@onchip(inline=True)
def vec2_neg(a: vec2) -> vec2:
    return vec2(-a.x, -a.y)


@onchip(inline=True)
def vec2_add(a: vec2, b: vec2) -> vec2:
    return vec2(a.x + b.x, a.y + b.y)


@onchip(inline=True)
def vec2_sub(a: vec2, b: vec2) -> vec2:
    return vec2(a.x - b.x, a.y - b.y)


@onchip(inline=True)
def vec2_mul(a: vec2, b: vec2) -> vec2:
    return vec2(a.x * b.x, a.y * b.y)


@onchip(inline=True)
def vec2_div(a: vec2, b: vec2) -> vec2:
    return vec2(a.x / b.x, a.y / b.y)


@onchip(inline=True)
def vec3_of(s: f32) -> vec3:
    return vec3(s, s, s)


@onchip(inline=True)
def vec3_neg(a: vec3) -> vec3:
    return vec3(-a.x, -a.y, -a.z)


@onchip(inline=True)
def vec3_add(a: vec3, b: vec3) -> vec3:
    return vec3(a.x + b.x, a.y + b.y, a.z + b.z)


@onchip(inline=True)
def vec3_sub(a: vec3, b: vec3) -> vec3:
    return vec3(a.x - b.x, a.y - b.y, a.z - b.z)


@onchip(inline=True)
def vec3_mul(a: vec3, b: vec3) -> vec3:
    return vec3(a.x * b.x, a.y * b.y, a.z * b.z)


@onchip(inline=True)
def vec3_div(a: vec3, b: vec3) -> vec3:
    return vec3(a.x / b.x, a.y / b.y, a.z / b.z)
