"""Sine, cosine and power in `f32`, from the four operations alone, so that every chip gives the same bits."""

import math

import numpy as np

from labkit.compiler import f32, floor, i16, i32, onchip, u8, u32

# π/2 in three parts. The first two are so short that their products with a count of quadrants are exact.
HALF_PI_HIGH = 201 / 2**7
HALF_PI_MIDDLE = 2029 / 2**22
HALF_PI_LOW = math.pi / 2 - HALF_PI_HIGH - HALF_PI_MIDDLE
TWO_OVER_PI = 2 / math.pi
NEAR = 8192.0  # the angle up to which that holds
RADIANS_PER_STEP = 2 * math.pi / 2**32

# 2**127 radians in 2**32nds of a turn: the fraction of a turn, and the bytes of the whole turns from the lowest up.
_TOP_ANGLE = 0x28BE60DB9391054A7F09D5F47D4D377036D8A566 >> 1
TOP_FRACTION = _TOP_ANGLE & 0xFFFFFFFF
TOP_TURNS = np.array(list((_TOP_ANGLE >> 32).to_bytes(18, "little")), np.uint8)
TOP_POWER = 2.0**127

# Multiplying by these changes the exponent alone.
EXPONENTS = np.array([64, 32, 16, 8, 4, 2, 1], np.uint8)
GROW, SHRINK = (2.0**EXPONENTS).astype(np.float32), (0.5**EXPONENTS).astype(np.float32)
LARGEST = float(np.finfo(np.float32).max)
SQRT_2 = math.sqrt(2)

# Taylor coefficients of sin r and cos r, of log2((1 + s) / (1 - s)) and of 2**r.
S3, S5, S7, S9 = ((-1) ** (n // 2) / math.factorial(n) for n in (3, 5, 7, 9))
C2, C4, C6, C8 = ((-1) ** (n // 2) / math.factorial(n) for n in (2, 4, 6, 8))
L1, L3, L5, L7, L9 = (2 / (n * math.log(2)) for n in (1, 3, 5, 7, 9))
E1, E2, E3, E4, E5, E6 = (math.log(2) ** n / math.factorial(n) for n in range(1, 7))


@onchip(guards=False)
def fraction_of_turn(x: f32) -> u32:
    """An angle of 8,192 radians or more, in 2**32nds of a turn: the sum of what each of its bits is worth."""
    power = f32(TOP_POWER)
    worth = u32(TOP_FRACTION)
    total = u32(0)
    for bit in range(u8(138)):
        if x >= power:
            x -= power
            total += worth
        power *= 0.5
        worth = worth >> 1 | u32(TOP_TURNS[bit >> 3] >> (bit & 7)) << 31
    return total


@onchip(guards=False)
def shifted_sine(x: f32, quadrant: u8) -> f32:
    """The sine of `x`, which is not negative, plus so many quarter turns."""
    if x < NEAR:
        count = i16(x * TWO_OVER_PI + 0.5)
        whole = f32(count)
        r = x - whole * HALF_PI_HIGH - whole * HALF_PI_MIDDLE - whole * HALF_PI_LOW
        quadrant += u8(count)
    elif x <= LARGEST:
        steps = fraction_of_turn(x) + 0x20000000
        r = f32(i32(steps & 0x3FFFFFFF) - 0x20000000) * RADIANS_PER_STEP
        quadrant += u8(steps >> 30)
    else:
        return x - x  # NaN
    r2 = r * r
    if quadrant & 1:
        y = 1.0 + r2 * (C2 + r2 * (C4 + r2 * (C6 + r2 * C8)))
    else:
        y = r + r * r2 * (S3 + r2 * (S5 + r2 * (S7 + r2 * S9)))
    return -y if quadrant & 2 else y


@onchip
def sin(x: f32) -> f32:
    """The sine of an angle in radians."""
    return shifted_sine(abs(x), 2 if x < 0.0 else 0)


@onchip
def cos(x: f32) -> f32:
    """The cosine of an angle in radians."""
    return shifted_sine(abs(x), 1)


@onchip(guards=False)
def log2(x: f32) -> f32:
    """The logarithm to base 2 of a finite number above zero."""
    exponent = i16(0)
    for step in range(len(EXPONENTS)):
        while x >= GROW[step]:
            x *= SHRINK[step]
            exponent += i16(EXPONENTS[step])
        while x * 0.5 < SHRINK[step]:
            x *= GROW[step]
            exponent -= i16(EXPONENTS[step])
    if x > SQRT_2:
        x *= 0.5
        exponent += 1
    s = (x - 1.0) / (x + 1.0)
    s2 = s * s
    return f32(exponent) + s * (L1 + s2 * (L3 + s2 * (L5 + s2 * (L7 + s2 * L9))))


@onchip(guards=False)
def exp2(x: f32) -> f32:
    """2 to the power `x`."""
    x = min(160.0, max(-160.0, x))  # past these, the result is infinite or zero anyway
    whole = floor(x + 0.5)
    r = x - whole
    y = 1.0 + r * (E1 + r * (E2 + r * (E3 + r * (E4 + r * (E5 + r * E6)))))
    left = u8(abs(whole))
    for step in range(len(EXPONENTS)):
        while left >= EXPONENTS[step]:
            y *= SHRINK[step] if whole < 0.0 else GROW[step]
            left -= EXPONENTS[step]
    return y


@onchip
def pow(x: f32, y: f32) -> f32:
    """`x` to the power `y`. As in C, a negative `x` needs a whole `y`, or the result is NaN."""
    size = abs(x)
    if y == 0.0 or x == 1.0:
        return 1.0
    if x != x or y != y:
        return x + y
    if size == 0.0 or size > LARGEST:
        size = size if y > 0.0 else 1.0 / size
    elif x < 0.0 and floor(y) != y:
        return (x - x) / (x - x)
    elif size != 1.0:
        size = exp2(y * log2(size))
    odd = floor(y) == y and floor(y * 0.5) != y * 0.5
    negative = x < 0.0 or (x == 0.0 and 1.0 / x < 0.0)
    return -size if negative and odd else size
