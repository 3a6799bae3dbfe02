import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from labkit import onchip
from labkit.apps.mesh.filling import SHADES, Band, band_type, fill_dithered, fill_in_colour, lambert
from labkit.apps.mesh.scanning import LitCorner, Triangle
from labkit.boards import PANELS
from labkit.graphics.strip import Strip, strip_type
from labkit.graphics.triangle import edge, first_pixel, last_pixel, owns_edge
from tests.graphics.meshes import random_tiling

RAMP = np.arange(1, SHADES + 1, dtype=np.uint16)
BANDS = {panel: band_type(8, PANELS[panel].height) for panel in ("st7735", "ssd1306")}


@onchip
def fill(strip: Strip, band: Band, triangle: Triangle) -> None:
    if strip.colour:
        fill_in_colour(edge, owns_edge, triangle, RAMP, strip, band)
    else:
        fill_dithered(edge, owns_edge, triangle, strip, band)


def drawn(panel, corners, lights=(255, 255, 255)):
    """The strip and the depth buffer of the first band, after one triangle."""
    strip = strip_type(PANELS[panel], *((8, 128) if panel == "st7735" else (128, 8)))()
    band = BANDS[panel]()
    a, b, c = (
        LitCorner(x=x, y=y, nearness=near, light=light) for (x, y, near), light in zip(corners, lights, strict=True)
    )
    fill(strip, band, Triangle(a=a, b=b, c=c))
    return np.asarray(strip.pixels), band.depth.reshape(8, -1)


def test_the_edge_function_is_twice_the_area_and_positive_on_the_left():
    assert [edge(0, 0, 4, 0, 1, y) for y in (-3, 0, 3)] == [12, 0, -12]


@given(st.integers(-99, 99), st.integers(-99, 99))
def test_exactly_one_of_two_neighbours_owns_their_edge(dx, dy):
    assert owns_edge(dx, dy) != owns_edge(-dx, -dy) or dx == dy == 0


def test_a_box_holds_the_pixels_whose_centres_are_in_it():
    assert first_pixel(np.array([2, 3, 6]), 2).tolist() == [0, 1, 1]
    assert last_pixel(np.array([1, 2, 5, 6]), 2).tolist() == [-1, 0, 0, 1]


@pytest.mark.parametrize(("panel", "left"), [("st7735", 0), ("ssd1306", 128)])
@given(seed=st.integers(0, 10_000))
def test_a_random_mesh_covers_every_pixel_of_a_band_exactly_once(panel, left, seed):
    points, corners = random_tiling(np.random.default_rng(seed), cells=2, cell=16)
    hits = sum(drawn(panel, [(left + x, y, 1) for x, y in points[one].tolist()])[1] for one in corners)
    assert (hits[:, :8] == 1).all() and not hits[:, 8:].any()


def test_nearness_and_light_are_interpolated():
    pixels, depth = drawn("st7735", [(2, 2, 10), (2, 258, 138), (258, 2, 74)], (0, 128, 0))
    assert depth[0, :4].tolist() == [10, 12, 14, 16] and depth[:4, 0].tolist() == [10, 11, 12, 13]
    assert pixels[[0, 4, 40]].tolist() == [1, 2, 11]


def test_lambert_is_a_clamped_dot_product():
    assert [lambert(0, 0, 127, 0, y, z) for y, z in ((0, 127), (110, 64), (0, -127))] == [252, 127, 0]


@given(st.integers(0, 10_000))
def test_interpolation_stays_near_the_exact_value_even_on_slivers(seed):
    random = np.random.default_rng(seed)
    (x, y), nearness, lights = random.integers(0, [[32], [512]], (2, 3)), *random.integers(3, 254, (2, 3))
    x[2], y[2] = ((x[0] + x[1]) // 2 + 1, (y[0] + y[1]) // 2) if seed % 2 else (x[2], y[2])
    if edge(x[0], y[0], x[1], y[1], x[2], y[2]) < 0:
        x, y = x[::-1], y[::-1]
    pixels, depth = drawn("st7735", np.column_stack([x, y, nearness]).tolist(), lights)
    column, row = np.nonzero(depth)
    areas = np.array([edge(x[i - 2], y[i - 2], x[i - 1], y[i - 1], 4 * column + 2, 4 * row + 2) for i in range(3)])
    weights = areas / areas.sum(0)
    assert (weights >= 0).all() and (abs(depth[column, row] - nearness @ weights) <= 3).all()
    assert (abs(pixels.reshape(8, -1)[column, row] * 8.0 - 4.5 - lights @ weights) <= 5).all()
