"""The AVR's hand-written float, multiply and divide helpers, against NumPy."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import labkit as lk
from labkit import f32, i16, i32, onchip, u16, u32
from labkit.compiler import floor, mul_high, sqrt, trunc_div, trunc_mod

EDGE_BITS = [
    exponent << 23 | fraction
    for exponent in (0, 1, 2, 24, 63, 102, 103, 126, 127, 128, 150, 158, 190, 253, 254, 255)
    for fraction in (0, 1, 0x400000, 0x7FFFFF)
]
EDGES = np.array(EDGE_BITS + [bits | 1 << 31 for bits in EDGE_BITS], np.uint32).view(np.float32)


def random_floats(rng, exponents):
    """Half of them end in zeros, which makes ties and exact results common."""
    count = len(exponents)
    zeros = rng.integers(0, 24, count) * rng.integers(0, 2, count)
    fractions = rng.integers(0, 1 << 23, count) >> zeros << zeros
    return (rng.integers(0, 2, count) << 31 | exponents.clip(0, 255) << 23 | fractions).astype("u4").view("f4")


def float_pairs(seed, count=4000):
    """Unrelated sizes, close sizes, and sizes whose product or quotient is nearly out of range."""
    rng = np.random.default_rng(seed)
    first, near = rng.integers(-8, 256, count), rng.integers(-27, 28, count)
    second = np.choose(
        rng.integers(0, 6, count),
        [rng.permutation(first), first + near, first + near // 16, 127 - first + near, first + 127 + near, 381 - first],
    )
    return random_floats(rng, first), random_floats(rng, second)


def edge_pairs():
    return [grid.ravel() for grid in np.meshgrid(EDGES, EDGES)]


def assert_same_bits(got, expected):
    bits = [np.where(np.isnan(x), np.float32("nan"), x).view(np.uint32) for x in (got, expected)]
    np.testing.assert_array_equal(*bits)


@onchip
def arithmetic(a: f32, b: f32) -> tuple[f32, f32, f32, f32, f32]:
    return a + b, a - b, a * b, a / b, sqrt(a)


def check_arithmetic(results, a, b):
    with np.errstate(all="ignore"):
        for got, expected in zip(results, [a + b, a - b, a * b, a / b, np.sqrt(a)], strict=True):
            assert_same_bits(got, expected)


def test_float_arithmetic_is_exact_for_every_pair_of_edge_values():
    check_arithmetic(lk.measure(arithmetic, *edge_pairs()).results, *edge_pairs())


@settings(max_examples=4)
@given(st.integers(0, 2**32))
def test_float_arithmetic_is_exact_for_random_values(seed):
    a, b = float_pairs(seed)
    check_arithmetic(lk.measure(arithmetic, a, b).results, a, b)


def test_float_comparisons_follow_ieee_for_nan_and_both_zeros():
    @onchip
    def compare(a: f32, b: f32) -> tuple[bool, bool, bool, bool, bool, bool, bool]:
        return a < b, a <= b, a == b, a != b, a >= b, a > b, a != a or b != b

    a, b = np.concatenate([edge_pairs(), float_pairs(1)], axis=1)
    expected = [a < b, a <= b, a == b, a != b, a >= b, a > b, np.isnan(a) | np.isnan(b)]
    np.testing.assert_array_equal(lk.measure(compare, a, b).results, expected)


def integers(kind, seed, count=3000):
    """Every length of number is as likely as another."""
    rng, limits = np.random.default_rng(seed), np.iinfo(kind)
    values = rng.integers(limits.min, limits.max, count, endpoint=True) >> rng.integers(0, limits.bits, count)
    return rng.permutation(np.r_[values, [limits.min, limits.max, 0, 1, 255, 256] * 50]).astype(kind)


def test_integers_round_to_the_nearest_float():
    @onchip
    def to_float(a: i32, b: u32) -> tuple[f32, f32]:
        return f32(a), f32(b)

    a, b = integers(np.int32, 1), integers(np.uint32, 2)
    assert_same_bits(np.array(lk.measure(to_float, a, b).results), np.array([a.astype("f4"), b.astype("f4")]))


def test_floats_truncate_and_saturate_to_integers():
    @onchip
    def to_integer(a: f32) -> tuple[i32, u32, i16, f32]:
        return i32(a), u32(a), i16(a), floor(a)

    rng = np.random.default_rng(3)
    a = np.r_[EDGES, random_floats(rng, rng.integers(120, 162, 3000))]
    *whole, floored = lk.measure(to_integer, a).results
    with np.errstate(invalid="ignore"):
        assert_same_bits(floored, np.floor(a))
        for got in whole:
            limits = np.iinfo(got.dtype)
            np.testing.assert_array_equal(got, np.trunc(np.nan_to_num(a.astype("f8"))).clip(limits.min, limits.max))


@pytest.mark.parametrize(("kind", "dtype"), [(u16, np.uint16), (i16, np.int16), (u32, np.uint32), (i32, np.int32)])
def test_division_and_the_high_product_are_exact(kind, dtype):
    @onchip
    def divide(a: kind, b: kind) -> tuple[kind, kind, kind]:
        return trunc_div(a, b), trunc_mod(a, b), mul_high(a, b)

    a, b = integers(dtype, 4), integers(dtype, 5)
    b[b == 0] = 3
    quotient, remainder, high = lk.measure(divide, a, b).results
    wide_a, wide_b = a.astype(np.int64), b.astype(np.int64)
    np.testing.assert_array_equal(remainder, np.fmod(wide_a, wide_b))
    np.testing.assert_array_equal(quotient, ((wide_a - remainder) // wide_b).astype(dtype))
    np.testing.assert_array_equal(high, a.astype(object) * b.astype(object) >> np.iinfo(dtype).bits)


def test_only_the_helpers_that_are_used_take_flash():
    @onchip
    def product(a: f32, b: f32) -> f32:
        return a * b

    cost = lk.measure(product, 1.5, 2.7)
    assert cost.flash_bytes < 400
    assert cost.cycles < 120
