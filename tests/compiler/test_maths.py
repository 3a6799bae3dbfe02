"""Powers, remainders, rounding and the `math` module, against CPython on the same text."""

import math

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import labkit as lk
from tests.compiler.formulas import assert_same_on_each_core, defined, one, several
from tests.compiler.host_c import run_as_c

FINITE = st.floats(width=32, allow_nan=False, allow_infinity=False)
EVERYDAY = st.floats(-1000, 1000, width=32) | st.integers(-40, 40).map(lambda n: n / 4)
ODD_ONES = np.array([0, -0.0, 1, -1, 0.5, -2.5, 1e-42, -1e-42, 1e-30, 3e38, -3e38, np.inf, -np.inf, np.nan], "f4")


def spread(low, high, count=20_000, seed=1):
    return np.random.default_rng(seed).uniform(low, high, count).astype("f4")


def of_every_size(count=20_000, seed=2):
    signs = np.random.default_rng(seed).choice([-1, 1], count)
    return (signs * 2.0 ** spread(-149, 127.9, count, seed + 1)).astype("f4")


@pytest.fixture(scope="module")
def remainders():
    return several("a: f32, b: f32", "f32: a % b\nf32: math.fmod(a, b)\nf32: a // b\nf32: divmod(a, b)[1]")


@given(a=FINITE | EVERYDAY, b=(FINITE | EVERYDAY).filter(bool))
def test_a_remainder_is_pythons_to_the_last_bit(remainders, a, b):
    assume(abs(a / b) < 2**24)
    assert np.array(remainders(a, b)).tobytes() == lk.f32(remainders.python(a, b)).astype("f8").tobytes()


def test_remainders_of_every_size_are_numpys(remainders):
    a, b = (
        np.concatenate([of_every_size(3000), spread(-50, 50)]),
        np.concatenate([of_every_size(3000, 5), spread(-3, 3, seed=6)]),
    )
    a[-500:], b[-500:] = np.arange(500) / 10, 0.1  # where the quotient rounds up to a whole number
    with np.errstate(over="ignore"):
        small = abs(a / b) < 2**24  # a larger quotient may be out by one in its last bit
        exact = [lk.f32(how(a.astype("f8"), b)) for how in (np.mod, np.fmod, np.floor_divide, np.mod)]
    for text, ours, theirs in zip(remainders.texts, remainders(a, b), exact, strict=True):
        np.testing.assert_array_equal(*(side[small | ("//" not in text)] for side in (ours, theirs)), text)


def test_the_remainders_of_zeros_infinities_and_nan_are_numpys(remainders):
    a, b = np.meshgrid(ODD_ONES, ODD_ONES)
    with np.errstate(all="ignore"):
        np.testing.assert_array_equal(remainders(a, b)[:2], [np.mod(a, b), np.fmod(a, b)])


def test_a_constant_divisor_gives_what_a_variable_does(remainders):
    x = np.concatenate([spread(-100, 100), np.arange(-40, 40) / 4, [-1e-20]]).astype("f4")
    for divisor in (2, 0.25, 3.0, -4.0):
        ours = several("x: f32", f"f32: x % {divisor}\nf32: x // {divisor}")(x)
        np.testing.assert_array_equal(ours, remainders(x, divisor)[::2])


@pytest.fixture(scope="module")
def roundings():
    ways = ("round", "int", "math.floor", "math.ceil", "math.trunc")
    return several(
        "x: f32", "\n".join([*(f"i32: {way}(x)" for way in ways), "f32: x - round(x)", "f32: x - math.ceil(x)"])
    )


@given(x=EVERYDAY | st.floats(-(2**30), 2**30, width=32) | st.integers(2**23, 2**24).map(lambda n: n / 2))
def test_rounding_is_pythons_with_ties_to_even(roundings, x):
    ours, theirs = roundings(x), roundings.python(x)
    assert ours == (*theirs[:5], *lk.f32(theirs[5:]))


@pytest.mark.parametrize("x", [math.nan, math.inf, 3e9])
def test_a_number_that_no_integer_holds_stops_the_call_at_the_students_line(roundings, x):
    with pytest.raises(lk.LabkitError, match=r"too large for a whole number[^$]*in f, line 2"):
        roundings(x)


def test_a_rounded_number_needs_no_cast():
    f = defined("def f(x: f32, n: u8) -> i16:\n    y: u8 = round(x)\n    return int(x) * 100 + y + n\n")
    assert f(7.5, 200) == f.python(7.5, 200) == 908


@given(x=st.integers(-30, 30), n=st.integers(0, 14))
def test_whole_powers_and_divmod_are_pythons(x, n):
    assert WHOLES(x, n) == WHOLES.python(x, n)


WHOLES = several(
    "x: i16, n: i16",
    """
    i16: x ** 3
    i32: (x + 1) ** 6
    i16: pow(x, 2) + x ** 0
    i16: 2 ** n
    i32: 3 ** n * (-1) ** x
    tuple[i16, i16]: divmod(x, n + 1)
    i16: math.isqrt(x * x + n)
    i16: clamp(x, -n, n)
    """,
)


def test_a_whole_square_root_is_exact():
    roots = np.arange(1, 65536, dtype="u4")
    f = one("n: u32", "u16", "math.isqrt(n)")
    np.testing.assert_array_equal([f(roots**2), f(roots**2 - 1) + 1, f(roots**2 + 2 * roots)], [roots] * 3)


# A formula, where it is tried, and the bound of docs/numbers.md on its error, from the exact result.
BOUNDS = {
    "math.sin(x)": (spread(-100, 100), lambda y: 1.5e-7),
    "math.cos(x)": (spread(-100, 100), lambda y: 1.5e-7),
    "math.tan(x)": (spread(-100, 100), lambda y: 2e-7 * (1 + y * y)),
    "math.asin(x)": (spread(-1, 1), lambda y: 4e-7 * abs(y)),
    "math.acos(x)": (spread(-1, 1), lambda y: 4e-7 * abs(y)),
    "math.atan(x)": (np.append(spread(-3, 3), of_every_size()), lambda y: 3e-7 * abs(y)),
    "math.exp(x)": (spread(-87, 88), lambda y: 3e-7 * y),
    "2 ** x": (spread(-126, 127), lambda y: 3e-7 * y),
    "math.log(x)": (np.append(spread(0.5, 2), abs(of_every_size())), lambda y: 4e-7 * abs(y)),
    "math.log2(x)": (np.append(spread(0.5, 2), abs(of_every_size())), lambda y: 4e-7 * abs(y)),
    "math.log10(x)": (np.append(spread(0.5, 2), abs(of_every_size())), lambda y: 4e-7 * abs(y)),
    "math.log(x, 3)": (spread(0.01, 50), lambda y: 5e-7 * abs(y)),
    "math.sqrt(x) + x ** 0.5": (spread(0, 50), lambda y: 6e-8 * y),
    "math.radians(x)": (spread(-720, 720), lambda y: 1.2e-7 * abs(y)),
    "math.degrees(x)": (spread(-7, 7), lambda y: 1.2e-7 * abs(y)),
    "x ** 7": (spread(-9, 9), lambda y: 7 * 6e-8 * abs(y)),
    "x ** -2": (spread(0.1, 9), lambda y: 2 * 6e-8 * y),
    "math.pow(x, 2.2)": (spread(0.01, 9), lambda y: 3e-7 * y * (1 + abs(np.log2(y)))),
    "math.copysign(math.fabs(x), -x)": (spread(-9, 9), lambda y: 0),
}


@pytest.mark.parametrize("formula", BOUNDS)
def test_a_function_of_one_number_keeps_to_its_bound(formula):
    (x, bound), f = BOUNDS[formula], one("x: f32", "f32", formula)
    exact = np.array(list(map(f.python, x.tolist())))
    assert (abs(f(x) - exact) <= bound(exact)).all()


@pytest.mark.parametrize(("name", "bound"), [("atan2", 3e-7), ("hypot", 1.5e-7)])
def test_a_function_of_two_numbers_keeps_to_its_bound(name, bound):
    f = one("a: f32, b: f32", "f32", f"math.{name}(a, b)")
    a, b = (np.append(spread(-9, 9, seed=seed), of_every_size(seed=seed)) for seed in (3, 7))
    exact = np.array(list(map(f.python, a.tolist(), b.tolist())))
    ordinary = (abs(exact) > 1e-37) & (abs(exact) < 3e38)
    assert abs(f(a, b)[ordinary] / exact[ordinary] - 1).max() < bound


ALL = several(
    "a: f32, b: f32",
    """
    f32: math.atan2(a, b)
    f32: math.hypot(a, b)
    f32: math.exp(a)
    f32: math.log(a)
    f32: math.asin(a)
    f32: math.copysign(a, b if b == b else 1.0)
    bool: math.isnan(a)
    bool: math.isinf(a)
    f32: a % b
    f32: a // b
    f32: floor(a)
    f32: floor(a * 1000)
    f32: 1.0 * round(a)
    f32: 1.0 * round(floor(a * 8) / 2)
    i32: round(a) if abs(a) < 1e9 else 0
    """,
)


def test_zeros_infinities_and_nan_give_what_they_do_in_c():
    a, b = np.meshgrid(ODD_ONES, ODD_ONES)
    with np.errstate(all="ignore"):
        exact = [np.arctan2(a, b), np.hypot(a, b), np.exp(a), np.log(a), np.arcsin(a)]
    exact += [np.copysign(a, np.nan_to_num(b, nan=1)), np.isnan(a), np.isinf(a)]
    for text, ours, theirs in zip(ALL.texts, ALL(a, b), exact, strict=False):
        np.testing.assert_allclose(ours, theirs, rtol=1e-6, atol=2e-45, err_msg=text)


def test_each_core_and_sanitised_c_give_the_notebooks_bits(tmp_path):
    a, b = (np.concatenate([ODD_ONES, spread(-2, 2, 20, seed), of_every_size(10, seed)]) for seed in (1, 2))
    assert_same_on_each_core(ALL, a, np.roll(b, 3))
    np.testing.assert_array_equal(run_as_c(ALL, [a, b], "C++11", tmp_path), ALL(a, b))


@pytest.mark.parametrize("board", ["uno", "hallowing-m0"])
def test_the_new_forms_cost_no_more_than_those_by_hand(board):
    a, b = spread(-10, 10, 30), spread(0.5, 5, 30, seed=2)
    pairs = {
        "(a + b) ** 3 * mix(a, b, 0.3)": "(a + b) * (a + b) * (a + b) * (a + (b - a) * 0.3)",
        "a % b + round(a)": "a - b * floor(a / b) + floor(a + 0.5)",
        "(mat2(a, -b, b, a) @ vec2(b, 3).yx).x": "a * 3 + -b * b",
    }
    for pair in pairs.items():
        ours, by_hand = (lk.measure(one("a: f32, b: f32", "f32", formula), a, b, board=board) for formula in pair)
        assert ours.cycles.mean() <= by_hand.cycles.mean(), pair


PRODUCTS = """
    u32: u32(mul_wide(a, b))
    u32: u32(mul_wide(a, b) >> 7)
    u32: u32(mul_wide(a, b) >> 16)
    u32: u32(mul_wide(a, b) >> 27)
    u32: u32(mul_wide(a, b) >> 32)
    u32: u32(mul_wide(a, b) >> 45)
    u32: u32(divmod(mul_wide(a, b), 2**32)[0])
    u32: mul_wide(a, b) & 0x7FFFFFFF
    u32: u32(mul_wide(a, b) // c)
    u32: u32(mul_wide(a, b) % c)
    u32: u32(mul_wide(a, b) % 2147483647)
"""


@pytest.mark.parametrize("kinds", ["i32 i32 i32", "u32 u32 u32", "i32 u32 u32", "u32 i32 i16"])
def test_each_part_of_a_64_bit_product_is_pythons(kinds):
    f = several("a: {}, b: {}, c: {}".format(*kinds.split()), PRODUCTS)
    random = np.random.default_rng(4)
    columns = [
        getattr(lk, kind)(random.integers(0, 2**32, 600) >> random.choice([0, 0, 9, 25], 600)) for kind in kinds.split()
    ]
    columns[0][:2], columns[1][:2] = lk.i32.min & 0xFFFFFFFF if kinds[0] == "u" else lk.i32.min, columns[1].min()
    columns[2][columns[2] == 0] = 1
    rows = zip(*(column.tolist() for column in columns), strict=True)
    np.testing.assert_array_equal(np.transpose(f(*columns)), [f.python(*row) for row in rows])
    if kinds == "i32 u32 u32":
        assert_same_on_each_core(f, *(column[:40] for column in columns))


@pytest.mark.parametrize(
    ("formula", "advice"),
    [
        ("n ** n", "Multiply in a loop"),
        ("round(x, 2)", "round(x * 100) / 100"),
        ("mul_wide(n, n) + 1", "No type holds 64 bits"),
        ("math.gamma(x)", "is not a chip function"),
        ("x & 1", "is for integers"),
    ],
)
def test_what_is_refused_comes_with_advice(formula, advice):
    with pytest.raises(lk.CompileError) as refusal:
        one("x: f32, n: i32", "f32", formula)
    assert advice in str(refusal.value)
