"""The figures in lesson 06's prose, worked out with the lesson's own functions."""

import pytest

import labkit as lk
from labkit.apps.sound import SAMPLE_HZ
from labkit.budget.clocks import real_hz
from labkit.budget.drivers import driver_of
from tests.notebooks.lessons import definitions


@pytest.fixture(scope="module")
def lesson(tmp_path_factory):
    return definitions("06-sprites-input-sound", tmp_path_factory.mktemp("lesson"), until="def mix(")


def test_the_sprite_jumps_just_past_64_units(lesson):
    assert (lesson.side_of(64, 0, 0, 512), lesson.side_of(65, 0, 0, 512)) == (-64, 63)


def test_three_transitions_to_a_reading_count_backwards(lesson):
    assert lesson.count(([0b00, 0b01, 0b11, 0b10] * 4)[::3]) == -5


@pytest.mark.parametrize("volume, fits", [(128, True), (140, False)])
def test_two_voices_fit_a_byte_up_to_a_volume_of_about_128(lesson, volume, fits):
    total = lesson.voice(440, volume) + lesson.voice(660, volume)
    assert (total.astype("int8") == total).all() == fits


def test_the_board_has_the_rates_that_the_lesson_gives():
    board = lk.board("atmega324a")
    assert (SAMPLE_HZ, board.cpu_hz // 256) == (8000, 62_500)
    assert 8 * board.cpu_hz / real_hz(board) + driver_of(board).full_speed_gap == 18
