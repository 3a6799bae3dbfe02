"""Arithmetic on numbers of two words, a `high` one and a `low` one, for which a chip has no type."""

from typing import Any

from labkit.compiler.annotations import i16, i32, type_variable, u8, u16, u32
from labkit.compiler.builtins import mul_high, mul_wide
from labkit.compiler.function import onchip
from labkit.compiler.signature import offered

Word: Any = type_variable("Word")  # any unsigned type
A: Any = type_variable("A")  # i32 or u32
B: Any = type_variable("B")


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
def product_quotient(a: A, b: B, divisor: Word) -> u32:
    """The low 32 bits of `mul_wide(a, b) // divisor`."""
    if divisor == 0:
        return 0
    x, y, size = size_of(a), size_of(b), size_of(divisor)
    quotient, rest = long_division(mul_high(x, y) % size, x * y, size, 32)
    return rounded_down(quotient, rest, is_negative(a) ^ is_negative(b) ^ is_negative(divisor))


@offered
@onchip
def product_remainder(a: A, b: B, divisor: Word) -> Word:
    """`mul_wide(a, b) % divisor`."""
    return Word(u32(a) * u32(b) - product_quotient(a, b, divisor) * u32(divisor))


@onchip(guards=False)
def wide_root(high: Word, low: Word) -> Word:
    """The square root, rounded down. Each two bits of the number give one of the root."""
    root, rest = Word(0), Word(0)
    for _ in range(u8(Word.bits // 4)):
        byte = u8(high >> (Word.bits - 8))
        high, low = high << 8 | low >> (Word.bits - 8), low << 8
        if root or byte:
            for _pair in range(u8(4)):
                pair = byte >> 6
                byte <<= 2
                if rest > root or (rest == root and pair):  # 4 * rest + pair > 4 * root, which might overflow
                    rest = ((rest - root) << 2) + pair - 1
                    root += root + 1
                else:
                    rest = (rest << 2) + pair
                    root += root
    return root


@offered
@onchip(inline=True)
def isqrt(n: u32) -> u16:
    return wide_root(u16(n >> 16), u16(n))
