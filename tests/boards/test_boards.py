import pytest
from hypothesis import given
from hypothesis import strategies as st

from labkit import LabkitError, boards


def test_a_lab_changes_a_board_in_a_file_of_its_own(tmp_path):
    text = (
        '\ufeffbase = "Uno"\r\n\r\nPanel = "SH1106"\r\ni2c_address = 0x3D\r\npin_fire = "d12"\r\npin_user = "none"\r\n'
    )
    (tmp_path / "lab.toml").write_bytes(text.encode())
    board = boards.board(tmp_path / "lab.toml", bus_hz="100000")
    assert (board.panel.name, board.column_offset, board.i2c_address, board.bus_hz) == ("sh1106", 2, 0x3D, 100_000)
    assert board.pins["fire"] == "PB4"
    assert "user" not in board.pins


def test_a_slower_panel_slows_the_bus_to_its_datasheet():
    assert boards.board("atmega324a", panel="sh1106").bus_hz == 4_000_000


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"bus_hz": "1000000"}, "overclock=true"),
        ({"bus_hz": "fast"}, "whole number"),
        ({"panel": "st7735"}, "ssd1306, sh1106"),
        ({"pannel": "sh1106"}, "Did you mean panel"),
        ({"i2c_address": "0x78"}, "marked 0x78 is 0x3C"),
        ({"pin_sda": "D4"}, "only be on A4"),
        ({"pin_fire": "D2"}, "forward and fire are both on D2"),
        ({"pin_fire": "D44"}, "no free uno pin"),
        ({"pin_encoder_a": "none"}, "two pins"),
    ],
)
def test_a_wrong_setting_is_refused_with_its_cause(settings, cause):
    with pytest.raises(LabkitError, match=cause):
        boards.board("uno", **settings)


@given(st.integers(0, 255))
def test_pin_numbers_and_names_are_one_to_one(number):
    assert boards.pin_number(boards.pin_name(number)) == number
