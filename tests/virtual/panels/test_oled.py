import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import labkit as lk
from labkit import boards
from labkit.virtual import events
from labkit.virtual.machine import BoardFault
from labkit.virtual.panels.oled import Oled
from labkit.workflow.run import Run

LATER = events.SECOND
UPRIGHT = "8D 14 A1 C8 AF"


def send(panel, *bytes_on_the_wire, hz=400_000):
    log = np.zeros(1 + len(bytes_on_the_wire), events.EVENT)
    log["kind"], log["length"] = events.I2C_BYTE, 9 * events.SECOND // hz
    log["kind"][0], log["a"][1:], log["b"][1:] = events.I2C_START, bytes_on_the_wire, 1
    panel.consume(log)


def oled(commands, data=b"", blank=True, **settings):
    panel = Oled(boards.board("uno", **settings), seed=0)
    if blank:
        panel.ram[:] = 0
    send(panel, 0x78, 0x00, *bytes.fromhex(commands))
    send(panel, 0x78, 0x40, *data)
    return panel


def lit(panel):
    return [(x, y) for y, x in np.argwhere(panel.glass(LATER)).tolist()]


@given(st.integers(0, 127), st.integers(0, 63), st.sampled_from([("ssd1306", 0), ("sh1106", 2)]))
def test_a_pixel_is_bit_y_mod_8_of_its_column_in_its_page(x, y, chip):
    column = x + chip[1]
    position = bytes([0xB0 + y // 8, column & 15, 0x10 | column >> 4]).hex()
    assert lit(oled(UPRIGHT * (chip[1] == 0) + "A1 C8 AF" + position, [1 << y % 8], panel=chip[0])) == [(x, y)]


@pytest.mark.parametrize(
    ("commands", "pixels"),
    [
        ("20 00 21 04 05 22 02 03", [(4, 16), (5, 16), (4, 24)]),
        ("20 01 21 04 05 22 02 03", [(4, 16), (5, 16), (4, 24)]),
        ("20 01 21 04 09 22 01 03", [(4, 8), (4, 16), (4, 24)]),
        ("B1 0E 17", [(0, 8), (126, 8), (127, 8)]),
        ("A0 C0", [(125, 63), (126, 63), (127, 63)]),
        ("41", [(0, 63), (1, 63), (2, 63)]),
    ],
)
def test_addressing_and_orientation_place_three_bytes(commands, pixels):
    assert lit(oled(UPRIGHT + commands, [1, 1, 1])) == pixels


def test_the_segment_remap_steers_later_writes_but_the_scan_direction_acts_at_once():
    panel = oled(UPRIGHT, [1])
    send(panel, 0x78, 0x00, 0xA0, 0xC0)
    assert lit(panel) == [(0, 63)]


def test_a_horizontal_frame_changes_one_page_of_an_sh1106():
    panel = oled("A1 C8 AF 20 00", bytes(1024), blank=False, panel="sh1106")
    glass = panel.glass(LATER)
    assert not glass[:8].any() and all(glass[row : row + 8].any() for row in range(8, 64, 8))
    assert "has no command 20" in panel.why_not_shown(LATER)


def test_the_control_byte_chooses_single_bytes_or_streams_and_other_addresses_are_ignored():
    panel = oled(UPRIGHT)
    send(panel, 0x78, 0x80, 0xB2, 0xC0, 0x01, 0x80, 0x05, 0x40, 0x02, 0x04)
    send(panel, 0x7A, 0x40, 0xFF)
    assert lit(panel) == [(0, 16), (5, 17), (6, 18)]


@pytest.mark.parametrize(("commands", "count"), [("A7", 8191), ("A5", 8192), ("AE", 0), ("8D 10", 0)])
def test_inverse_all_on_off_and_the_pump_change_the_whole_glass(commands, count):
    assert len(lit(oled(UPRIGHT + commands, [1]))) == count


def test_the_glass_lights_100_ms_after_it_is_switched_on_and_shows_garbage():
    panel = oled(UPRIGHT, blank=False)
    assert not panel.glass(99 * events.MILLISECOND).any()
    assert 3500 < np.count_nonzero(panel.glass(101 * events.MILLISECOND)) < 4700


def test_a_bus_above_the_datasheets_rate_is_a_fault_unless_overclocking_was_chosen():
    with pytest.raises(BoardFault, match="rated for 400,000"):
        send(oled(UPRIGHT), 0x78, 0x40, 1, hz=1_000_000)
    send(panel := oled(UPRIGHT, overclock=True), 0x78, 0x40, 1, hz=1_000_000)
    assert lit(panel) == [(0, 0)]


@pytest.mark.parametrize(
    ("scroll", "place"),
    [("26 00 00 00 07 00 FF", (21, 0)), ("27 00 00 00 07 00 FF", (107, 0)), ("26 00 01 00 07 00 FF", (0, 0)),
     ("29 00 00 00 07 01", (21, 43))],
)  # fmt: skip
def test_scrolling_takes_a_step_every_five_refreshes(scroll, place):
    panel = oled(UPRIGHT, [1])
    send(panel, 0x78, 0x00, *bytes.fromhex(scroll), 0x2F)
    assert lit(panel) == [place]
    assert "scrolling" in panel.why_not_shown(LATER)


def test_the_firmware_stops_the_scrolling_that_an_earlier_program_left_on():
    run = Run(lk.export(lk.apps.Shader(), "nucleo-c562re"))
    run.virtual.panel.receive(0, False, bytes.fromhex("26 00 00 00 07 00 FF 2F"))
    figures = run.advance(0.25).figures
    assert figures.frames
    assert figures.matches_model


@given(st.integers(0, 62), st.integers(1, 64), st.integers(0, 63), st.integers(0, 200))
def test_only_the_scroll_area_rises_and_it_wraps_within_itself(fixed, moving, y, steps):
    moving = min(moving, 64 - fixed)
    other_page = (y // 8 + 1) % 8  # is the one that turns sideways
    panel = oled(UPRIGHT + f"{0xB0 + y // 8:02x}", [1 << y % 8])
    send(panel, 0x78, 0x00, 0xA3, fixed, moving, 0x29, 0, other_page, 0, other_page, 1, 0x2F)
    steps += 3  # so that it has lit up
    expected = fixed + (y - fixed - steps) % moving if fixed <= y < fixed + moving else y
    assert np.argwhere(panel.glass(steps * 5 * LATER // 107 + 1000)).tolist() == [[expected, 0]]


@pytest.mark.parametrize(("name", "on", "off"), [("ssd1306", 0x06, 0x46), ("sh1106", 0x08, 0x48)])
def test_the_status_byte_tells_the_chips_apart_and_says_whether_the_display_is_off(name, on, off):
    panel = oled("AF", panel=name)
    send(panel, 0x78, 0x00)
    assert panel.read() == on
    send(panel, 0x78, 0x00, 0xAE)
    assert panel.read() == off


def test_an_sh1106s_ram_is_read_after_a_dummy_and_read_modify_write_keeps_the_column():
    panel = oled("A1 C8 AF 02", [0x11, 0x22, 0x33], panel="sh1106")
    send(panel, 0x78, 0x80, 0x02, 0x40)
    assert [panel.read() for _ in range(4)][1:] == [0x11, 0x22, 0x33]
    send(panel, 0x78, 0x80, 0x03, 0x80, 0xE0, 0xC0)
    old = [panel.read(), panel.read()][1]
    send(panel, 0x78, 0xC0, old | 0x80, 0x80, 0xEE)
    assert (panel.ram[0, 2:5].tolist(), panel.column) == ([0x11, 0xA2, 0x33], 3)
