import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from labkit.errors import LabkitError
from labkit.graphics.dither import LINEAR_LIGHT, between, stretch
from labkit.graphics.dither.noise import void_and_cluster
from labkit.graphics.dither_methods import METHODS, dithered, method_number


def flat(grey):
    return np.full((64, 128), grey, np.uint8)


@pytest.mark.parametrize("method", METHODS)
@settings(max_examples=20)
@given(seed=st.integers(0, 2**32))
def test_pure_black_and_white_stay_pure_among_any_greys(method, seed):
    rng = np.random.default_rng(seed)
    greys = rng.integers(-100, 356, (64, 128)).clip(0, 255)
    lit = dithered(greys, method)
    assert lit[greys == 255].all() and not lit[greys == 0].any()


@pytest.mark.parametrize(
    ("method", "tolerance"),
    [("threshold", 1 / 2), ("bayer2", 1 / 8), ("bayer4", 1 / 32), ("bayer8", 1 / 128), ("blue-noise", 1 / 1024),
     ("floyd-steinberg", 0.012), ("atkinson", 0.135)],
)  # fmt: skip
def test_a_flat_grey_lights_its_share_of_the_pixels(method, tolerance):
    shares = np.array([dithered(flat(grey), method).mean() for grey in range(256)])
    assert np.abs(shares - np.arange(256) / 255).max() <= tolerance


def test_atkinson_drops_a_quarter_of_the_error_so_contrast_grows_by_a_third():
    for grey in range(64, 193, 16):
        assert dithered(flat(grey), "atkinson").mean() == pytest.approx(0.5 + (grey / 255 - 0.5) * 4 / 3, abs=0.03)


def test_a_2x2_matrix_is_not_off_by_one():
    assert [dithered(flat(grey), "bayer2")[:2, :2].sum() for grey in (0, 1, 64, 128, 191, 255)] == [0, 0, 1, 2, 3, 4]


@pytest.mark.parametrize(
    ("method", "shift", "shares"),
    [("floyd-steinberg", 4, {(0, 1): 7, (1, -1): 3, (1, 0): 5, (1, 1): 1}),
     ("atkinson", 3, dict.fromkeys([(0, 1), (0, 2), (1, -1), (1, 0), (1, 1), (2, 0)], 1))],
)  # fmt: skip
def test_gathering_errors_equals_scattering_them(method, shift, shares):
    greys = np.random.default_rng(2).integers(0, 256, (64, 128))
    owed, lit = np.zeros((66, 132), int), np.zeros(greys.shape, bool)
    for y, x in np.ndindex(greys.shape):
        wanted = greys[y, x] + (owed[y, x + 2] + (1 << shift - 1) >> shift)
        lit[y, x] = wanted > 127
        for (down, right), share in shares.items():
            owed[y + down, x + 2 + right] += share * (wanted - 255 * lit[y, x])
    assert np.array_equal(dithered(greys, method), lit)


@pytest.mark.parametrize("share", [0.1, 0.5, 0.85])
def test_blue_noise_has_little_power_at_low_frequencies(share):
    order = void_and_cluster(32)
    assert sorted(order.flat) == list(range(1024))
    lit = order < share * 1024
    power = np.abs(np.fft.fft2(lit - lit.mean())) ** 2
    frequency = np.hypot(*np.meshgrid(*[np.fft.fftfreq(32)] * 2))
    assert power[frequency < 0.12].mean() < 0.15 * power.mean()


def test_stretching_a_grey_and_moving_a_threshold_are_exact():
    grey, low, high = np.random.default_rng(4).integers(0, 256, (3, 50_000))
    low, high = np.minimum(low, high), np.maximum(low, high)
    assert np.array_equal(between(grey, low, high), low + grey * (high - low) // 255)
    line = np.where(grey <= low, 0, 255 * ((grey - low) / np.maximum(high - low, 1)).clip(0, 1))
    assert np.abs(stretch(grey, low, high) - line).max() <= 0.5


def test_middle_grey_is_a_fifth_of_the_light():
    assert LINEAR_LIGHT[[0, 128, 188, 255]].tolist() == [0, 55, 128, 255]


def test_methods_are_found_as_people_spell_them():
    assert {method_number(name) for name in ("Floyd–Steinberg", "floyd_steinberg", "floyd")} == {5}
    with pytest.raises(LabkitError, match="Did you mean atkinson"):
        method_number("atkinsen")
