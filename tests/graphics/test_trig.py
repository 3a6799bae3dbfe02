import numpy as np
import pytest

import labkit as lk
from labkit import i16, mul_high, onchip, u16
from labkit.graphics.trig import cos_q7, cos_q15, fold, sin_q7, sin_q15

KINDS = pytest.mark.parametrize(
    ("sine", "cosine", "turn", "one"), [(sin_q15, cos_q15, 65536, 32767), (sin_q7, cos_q7, 256, 127)], ids=["q15", "q7"]
)


@KINDS
def test_the_peaks_are_full_scale_and_keep_their_sign(sine, cosine, turn, one):
    quarters = np.arange(4) * turn // 4
    assert sine(quarters).tolist() == [0, one, 0, -one]
    assert cosine(quarters).tolist() == [one, 0, -one, 0]


@KINDS
def test_the_sine_is_odd_and_the_cosine_even(sine, cosine, turn, one):
    angles = np.arange(turn)
    assert np.array_equal(sine(-angles % turn), -sine(angles))
    assert np.array_equal(cosine(-angles % turn), cosine(angles))


@KINDS
def test_the_sine_never_jumps_and_is_monotonic_in_each_quadrant(sine, cosine, turn, one):
    steps = np.diff(sine(np.arange(turn + 1) % turn).astype(int))
    assert abs(steps).max() <= np.ceil(one * 2 * np.pi / turn)
    assert (steps.reshape(4, -1) * [[1], [-1], [-1], [1]]).min() >= 0


@pytest.mark.parametrize(
    ("sine", "turn", "one", "error", "cycles"),
    [(sin_q15, 65536, 32767, 1e-4, 50), (sin_q7, 256, 127, 1e-2, 21)],
    ids=["q15", "q7"],
)
def test_every_angle_on_an_uno_is_within_budget(sine, turn, one, error, cycles):
    angles = np.arange(turn)
    cost = lk.measure(sine, angles, board="uno")
    assert np.array_equal(cost.results, sine(angles))
    for scale in (one, one + 1):
        assert abs(cost.results / scale - np.sin(2 * np.pi * angles / turn)).max() <= error
    assert cost.cycles.mean() <= cycles
    assert cost.flash_bytes <= 1024


def test_a_distant_point_turned_with_high_multiplies_stays_in_place():
    @onchip
    def turned_x(x: i16, y: i16, angle: u16) -> i16:
        return mul_high(x * 2, cos_q15(angle)) - mul_high(y * 2, sin_q15(angle))

    angles = np.arange(0, 65536, 97)
    for x, y in ((64, 0), (-65, 64), (10_000, -9000)):
        exact = ((x + 1j * y) * np.exp(1j * angles * np.pi / 32768)).real
        assert abs(turned_x.checked(x, y, angles) - exact).max() < 3


def test_a_folded_angle_is_within_a_quarter_turn_and_has_the_same_sine():
    angles = np.arange(65536)
    assert abs(fold(angles)).max() == 16384
    assert np.array_equal(sin_q15(fold(angles).astype(np.uint16)), sin_q15(angles))
