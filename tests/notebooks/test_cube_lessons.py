"""The figures in the prose of lessons 03 and 04, worked out with the lessons' own functions."""

import math

import numpy as np
import pytest

import labkit as lk
from labkit.apps.cube import SPIN_RATE, TUMBLE_RATE
from labkit.apps.oled_screen import SPAN_COST
from labkit.graphics.sdf_camera import DISTANCE, FOCAL
from labkit.widgets.sdf import camera_rays
from tests.notebooks.lessons import definitions

NUCLEO = "nucleo-c562re"


@pytest.fixture(scope="module")
def sdf(tmp_path_factory):
    return definitions("03-sdf-normals", tmp_path_factory.mktemp("lesson"), until="def forward(")


@pytest.fixture(scope="module")
def dithering(tmp_path_factory):
    return definitions("04-dithering", tmp_path_factory.mktemp("lesson"), until="def void_and_cluster(")


def test_a_pixel_is_six_hundredths_wide_at_the_cube():
    assert round(DISTANCE / FOCAL, 2) == 0.06


def test_most_steps_go_on_rays_that_hit_nothing(sdf):
    gone, steps = sdf.march(*camera_rays())
    assert steps[gone >= sdf.FAR].sum() > steps.sum() / 2


def test_a_smooth_minimum_joins_shapes_that_do_not_touch(sdf):
    assert sdf.smooth_min(0.1, 0.1, 1.0) < 0


def test_the_panel_and_its_wire_are_as_quick_as_the_lessons_say():
    board = lk.board(NUCLEO)
    assert (board.panel.refresh_hz, board.bus_hz, SPAN_COST) == (107, 400_000, 7)
    assert round(1024 * 9 / board.bus_hz * 1000) == 23


def test_half_the_light_is_grey_188(dithering):
    assert np.abs(dithering.light_of(np.arange(256)) - 0.5).argmin() == 188


def test_a_mask_shows_one_more_shade_than_it_has_pixels(dithering):
    for size in (2, 4, 8):
        shades = {dithering.ordered(np.full((size, size), grey), dithering.bayer(size)).sum() for grey in range(256)}
        assert len(shades) == size * size + 1


def test_the_cube_turns_less_than_a_degree_between_frames_and_has_the_lessons_thresholds(dithering):
    assert math.degrees(math.hypot(SPIN_RATE, TUMBLE_RATE) * 0.01) < 1
    cube = lk.apps.Cube()
    assert (cube.low.value, cube.high.value) == (dithering.low.value, dithering.high.value)
