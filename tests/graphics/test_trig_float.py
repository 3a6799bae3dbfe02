import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import labkit as lk
from labkit import cos, pow, sin

FINITE = st.floats(width=32, allow_nan=False, allow_infinity=False)


@pytest.mark.parametrize(("ours", "exact"), [(sin, np.sin), (cos, np.cos)], ids=["sin", "cos"])
def test_angles_of_every_size_are_right_to_seven_places(ours, exact):
    random = np.random.default_rng(1)
    x = np.concatenate([random.uniform(-7, 7, 50_000), random.uniform(-9000, 9000, 50_000)])
    x = np.concatenate([x, 2 ** random.uniform(-140, 127.9, 20_000), [8192, np.finfo("f4").max]]).astype("f4")
    assert abs(ours(x) - exact(x.astype("f8"))).max() < 1.5e-7
    assert abs(ours(x)).max() <= 1


@given(FINITE)
def test_the_sine_is_odd_and_the_cosine_even(x):
    assert sin(-x) == -sin(x)
    assert cos(-x) == cos(x)


@pytest.mark.parametrize("x", [math.inf, -math.inf, math.nan])
def test_an_angle_that_is_not_finite_gives_nan(x):
    assert math.isnan(sin(x))
    assert math.isnan(cos(x))


def test_a_power_loses_digits_only_as_its_exponent_grows():
    random = np.random.default_rng(2)
    x = np.concatenate([2 ** random.uniform(-149, 127, 20_000), random.uniform(0.01, 2, 20_000)]).astype("f4")
    y = (random.uniform(-120, 120, len(x)) * random.random(len(x)) ** 4 / np.log2(x)).astype("f4")
    exact = x.astype("f8") ** y
    assert (abs(pow(x, y) / exact - 1) < 3e-7 * (1 + abs(np.log2(exact)))).all()


def test_the_special_cases_of_a_power_are_those_of_c():
    values = np.array([0, -0.0, 1, -1, 2, -2, 0.5, -0.5, 3, -3, 1e30, -1e30, np.inf, -np.inf, np.nan], "f4")
    x, y = np.meshgrid(values, values)
    with np.errstate(all="ignore"):
        np.testing.assert_allclose(pow(x, y), np.power(x, y), rtol=3e-5)


def test_an_uno_gives_the_same_bits_as_the_notebook():
    x, y = (2 ** np.linspace(-30, 127, 40)).astype("f4"), np.linspace(-3, 0.9, 40).astype("f4")
    assert lk.measure(sin, x, board="uno").results.tobytes() == sin(x).tobytes()
    assert lk.measure(pow, x, y, board="uno").results.tobytes() == pow(x, y).tobytes()
