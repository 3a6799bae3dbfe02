"""The figures in the prose of lessons 03 and 04, worked out with the lessons' own functions."""

import math

import numpy as np
import pytest

import labkit as lk
from labkit.apps.cube import SPIN_RATE, TUMBLE_RATE
from labkit.apps.cube.camera import DISTANCE, FOCAL
from labkit.display.oled import SPAN_COST
from labkit.widgets.sdf import camera_rays
from tests.notebooks.lessons import column, definitions, stored

NUCLEO = "nucleo-c562re"


@pytest.fixture(scope="module")
def sdf(tmp_path_factory):
    return definitions("03-sdf-normals", tmp_path_factory.mktemp("lesson"), until="def soft_shadow(")


@pytest.fixture(scope="module")
def dithering(tmp_path_factory):
    return definitions("04-dithering", tmp_path_factory.mktemp("lesson"), until="def sierra_lite(")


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


def test_the_shortcuts_make_the_tracer_twice_as_fast():
    general, *_, fast = column(stored("03", "stages = "), -2)
    assert general > 2 * fast


def test_the_fpu_is_worth_tens_of_times_and_knowing_the_shape_several_more():
    fpu, uno = (np.array(column(stored("03", "costs = "), place)) for place in (1, 3))
    assert ((20 < uno / fpu) & (uno / fpu < 100)).all() and (fpu[:3] > 3 * fpu[3]).all()


def test_the_hallowing_takes_about_three_fifths_of_the_unos_cycles():
    hallowing, uno = (np.array(column(stored("03", "costs = "), place)) for place in (2, 3))
    assert hallowing / uno == pytest.approx(0.6, abs=0.05)


def test_pow_costs_more_than_the_rest_of_the_lighting(sdf):
    @lk.onchip
    def highlight(glint: lk.f32) -> lk.f32:
        return lk.pow(glint, 32.0)

    normal, ray = lk.vec3(-0.3, 0.5, -0.81), lk.vec3(0.0, 0.0, 1.0)
    whole = lk.measure(sdf.lighting, normal, ray, board=NUCLEO).cycles
    assert lk.measure(highlight, 0.99, board=NUCLEO).cycles > whole / 2


def test_a_row_of_grey_100_owes_100_and_then_minus_111(dithering):
    row, errors = np.full(2, 100, np.uint8), np.zeros((2, 4), np.int8)
    dithering.floyd_steinberg(row, *errors)
    assert (row.tolist(), errors[1, 1:3].tolist()) == ([0, 255], [100, -111])
