import numpy as np

import labkit as lk
from labkit import f32, i32, onchip, u32
from labkit.compiler import mul_high, sqrt, trunc_div, trunc_mod
from tests.compiler.programs import assert_same

COUNT = 30_000


@onchip
def floats(a: f32, b: f32) -> tuple[f32, f32, f32, f32, f32, bool, bool, bool, bool, bool, i32, u32]:
    return a + b, a - b, a * b, a / b, sqrt(a), a < b, a <= b, a == b, a > b, a >= b, i32(a), u32(a)


@onchip
def integers(a: u32, b: u32) -> tuple[u32, u32, i32, i32, u32, i32, f32, f32]:
    c = i32(a)
    d = i32(b)
    return a // b, a % b, trunc_div(c, d), trunc_mod(c, d), mul_high(a, b), mul_high(c, d), f32(a), f32(c)


def test_soft_float_gives_the_bits_of_the_hosts_fpu():
    rng = np.random.default_rng(0)
    # Runs of ones and zeros find ties and carries; the exponents meet, underflow and overflow.
    digits = rng.choice([0, 1, 2**23 - 1, 2**22, 2**22 + 1], (2, COUNT))
    digits ^= rng.integers(0, 2**23, (2, COUNT)) >> rng.integers(0, 30, (2, COUNT)) << rng.integers(0, 23, (2, COUNT))
    first = np.where(
        rng.random(COUNT) < 0.3, rng.choice([0, 1, 2, 127, 158, 254, 255], COUNT), rng.integers(0, 256, COUNT)
    )
    partners = [first, 127 - first, 381 - first, first + 127, first - 127, rng.integers(0, 256, COUNT)]
    second = np.choose(rng.integers(0, 6, COUNT), partners) + rng.integers(-27, 28, COUNT) // rng.choice([1, 14], COUNT)
    bits = rng.integers(0, 2, (2, COUNT)) << 31 | np.clip([first, second], 0, 255) << 23 | digits % 2**23
    a, b = bits.astype(np.uint32).view(np.float32)
    with np.errstate(all="ignore"):
        assert_same(lk.measure(floats, a, b, board="hallowing-m0").results, floats(a, b))


def test_division_wide_products_and_conversions_are_exact_for_operands_of_every_length():
    rng = np.random.default_rng(1)
    a, b = rng.integers(0, 2**32, (2, COUNT)) >> rng.integers(0, 33, (2, COUNT))
    a, b = np.where(rng.random((2, COUNT)) < 0.2, -np.array([a, b]) % 2**32, [a, b])
    assert_same(lk.measure(integers, a, b, board="hallowing-m0").results, integers(a, b))


def test_the_quick_paths_are_exact_for_ordinary_numbers_near_squares_and_near_equals():
    rng = np.random.default_rng(2)
    b = rng.uniform(-4, 4, COUNT).astype(np.float32)
    a = np.choose(rng.integers(0, 4, COUNT), [b, b * b, b * rng.integers(1, 99, COUNT), rng.uniform(1, 4, COUNT)])
    a = (a.astype(np.float32).view(np.int32) + rng.integers(-2, 3, COUNT, np.int32)).view(np.float32)
    with np.errstate(all="ignore"):
        assert_same(lk.measure(floats, a, b, board="hallowing-m0").results, floats(a, b))
