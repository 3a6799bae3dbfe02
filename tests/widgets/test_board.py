import base64
import re

import pytest

import labkit as lk
from labkit import Inputs, Record, Strip, flash, onchip
from labkit.graphics.draw import fill_rect
from labkit.widgets.server.flashing import FlashPanel
from labkit.widgets.toolkit.board import LiveBoard
from tests.widgets.viewer import Viewer

UNO = flash.Candidate("a stand-in port", "Uno <R3>")


class Lamp(Record):
    lit: bool


@onchip
def update(lamp: Lamp, inputs: Inputs) -> None:
    lamp.lit = lamp.lit or inputs.fire


@onchip
def draw(lamp: Lamp, strip: Strip) -> None:
    if lamp.lit:
        fill_rect(strip, 0, 0, 8, 8)


@pytest.fixture(scope="module")
def firmware():
    return lk.export(lk.App(Lamp, update, draw), "uno", update="full", bus_hz=100_000)  # ten frames a second


@pytest.fixture
def plugged(monkeypatch):
    """Stands in for the USB bus."""
    boards = []
    monkeypatch.setattr(flash, "detect", lambda board: boards)
    return boards


@pytest.fixture
def written(monkeypatch):
    calls = []
    monkeypatch.setattr(flash, "flash", lambda image, board, port: calls.append(port) or "Wrote it.")
    return calls


def test_a_tap_shorter_than_a_frame_reaches_the_firmware_and_the_run_stays_as_it_was(firmware):
    run = lk.deploy(firmware)
    before, viewer = repr(run), Viewer(live := LiveBoard(run))
    for step in range(30):
        viewer.ask(elapsed_ms=1 if step == 15 else 40, keys=["Space"] * (step == 15))
    assert live.picture.getbbox() == (0, 0, 8, 8)
    assert re.search(r"simulated\): (9|10)\.\d frames/s", viewer.last["caption"])
    assert repr(run) == before


def test_the_download_is_the_image(firmware, plugged):
    link = LiveBoard(lk.deploy(firmware)).widget.children[1].children[1].value
    assert base64.b64decode(re.search(r"base64,([^\"]+)", link)[1]) == firmware.download[1]


def test_only_a_click_writes_to_a_board(firmware, plugged, written):
    panel = FlashPanel(firmware)
    assert not panel.buttons
    plugged.append(UNO)
    panel.look()
    assert not written
    panel.buttons[0].click()
    assert written == [UNO.location] and "Wrote it." in panel.status.value


def test_a_board_that_has_gone_is_not_written(firmware, plugged, written):
    plugged.append(UNO)
    panel = FlashPanel(firmware)
    plugged[0] = flash.Candidate(UNO.location, "something else")
    panel.buttons[0].click()
    assert not written and "Uno &lt;R3&gt; at a stand-in port is no longer there" in panel.status.value
