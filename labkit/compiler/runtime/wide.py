"""Arithmetic on numbers of two words, a `high` one and a `low` one, for which a chip has no type."""

import math
from typing import Any

import numpy as np

from labkit.compiler.annotations import i16, i32, type_variable, u8, u16, u32
from labkit.compiler.builtins import mul_high, mul_wide
from labkit.compiler.function import onchip
from labkit.compiler.signature import offered

A: Any = type_variable("A")  # i32 or u32
B: Any = type_variable("B")
C: Any = type_variable("C")

# The roots of the numbers whose top byte is 64 to 256. The last wraps to 0, which its difference does not mind.
FIRST_ROOT = 64
ROOTS = np.array([math.isqrt(byte << 24) for byte in range(FIRST_ROOT, 257)]).astype(np.uint16)


@offered
@onchip(inline=True)
def shifted_product(a: A, b: B, places: u8) -> u32:
    """The low 32 bits of `mul_wide(a, b) >> places`, for 1 to 31 places."""
    if places > 16:
        return u32(mul_high(a, b)) << (32 - places) | (u32(a) * u32(b)) >> places
    a_high = i16(a >> 16) if isinstance(a, i32) else u16(a >> 16)
    above = u32(a) * u32(b >> 16) + u32(mul_wide(a_high, u16(b)))  # all but the product of the low halves
    return (above << (16 - places)) + (mul_wide(u16(a), u16(b)) >> places)


@onchip(guards=False)
def long_division(rest: u32, digits: u32, divisor: u32, steps: u8) -> tuple[u32, u32]:
    """Bring the top bits of `digits` down to `rest` one by one. Those of the quotient take their places."""
    for _ in range(steps):
        carry = i32(rest) < 0
        rest = rest << 1 | digits >> 31
        digits <<= 1
        if carry or rest >= divisor:
            rest -= divisor
            digits |= 1
    return digits, rest


@onchip(inline=True)
def size_of(number: A) -> u32:
    return u32(abs(number))


@onchip(inline=True)
def is_negative(number: A) -> bool:
    return isinstance(number, i32) and number < 0


@onchip(inline=True)
def rounded_down(quotient: u32, rest: u32, negative: bool) -> u32:
    """The quotient that `//` gives, from that of the two sizes."""
    if not negative:
        return quotient
    return ~quotient if rest else -quotient


@offered
@onchip
def product_quotient(a: A, b: B, divisor: C) -> u32:
    """The low 32 bits of `mul_wide(a, b) // divisor`."""
    if divisor == 0:
        return 0
    x, y, size = size_of(a), size_of(b), size_of(divisor)
    quotient, rest = long_division(mul_high(x, y) % size, x * y, size, 32)
    return rounded_down(quotient, rest, is_negative(a) ^ is_negative(b) ^ is_negative(divisor))


@offered
@onchip
def product_remainder(a: A, b: B, divisor: C) -> C:
    """`mul_wide(a, b) % divisor`."""
    return C(u32(a) * u32(b) - product_quotient(a, b, divisor) * u32(divisor))


@offered
@onchip(guards=False)
def isqrt(n: u32) -> u16:
    """The square root, rounded down. A table gives one that is a little too small, which is then put right."""
    if n == 0:
        return 0
    top, halvings = n, u8(0)
    if top >> 16 == 0:
        top, halvings = top << 16, 8
    if top >> 24 == 0:
        top, halvings = top << 8, halvings + 4
    while top >> 30 == 0:
        top, halvings = top << 2, halvings + 1
    place = u8(top >> 24) - FIRST_ROOT
    root = (ROOTS[place] + mul_high(ROOTS[place + 1] - ROOTS[place], u16(top >> 8))) >> halvings
    rest = n - mul_wide(root, root)
    while rest > u32(root) * 2:
        rest -= u32(root) * 2 + 1
        root += 1
    return root


@onchip(guards=False)
def wide_root(high: u32, low: u32) -> u32:
    """The square root, rounded down: that of the top 32 bits, and then one more bit for each two of the others."""
    others, pairs = u32(0), u8(0)
    while high:
        others = others >> 2 | low << 30
        high, low = high >> 2, low >> 2 | high << 30
        pairs += 1
    first = isqrt(low)
    root, rest = u32(first), low - mul_wide(first, first)
    for _ in range(pairs):
        pair = others >> 30
        others <<= 2
        if rest > root or (rest == root and pair):  # 4 * rest + pair > 4 * root, which might overflow
            rest = ((rest - root) << 2) + pair - 1
            root += root + 1
        else:
            rest = (rest << 2) + pair
            root += root
    return root


@onchip(inline=True)
def add_square(high: u32, low: u32, size: u32) -> tuple[u32, u32]:
    upper, lower = u16(size >> 16), u16(size)
    square_high = mul_wide(upper, upper) + ((mul_wide(upper, lower) + (mul_wide(lower, lower) >> 17)) >> 15)
    total = low + size * size
    return high + square_high + u32(total < low), total


@offered
@onchip
def bit_length(size: u32) -> u8:
    count: u8 = 0
    while size:
        size >>= 1
        count += 1
    return count
