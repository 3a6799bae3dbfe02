"""Flashing the Nucleo, with folders for drives and scripts for the programmers."""

import io
import json
import os
import struct
import sys
from types import SimpleNamespace

import pytest
from intelhex import IntelHex

from labkit import boards, flash
from labkit.errors import LabkitError
from labkit.flash import FlashError, drive, programmers, stlink
from labkit.toolchain.image import Image

NUCLEO = boards.board("nucleo-c562re")
IMAGE = Image([(0x0800_0000, struct.pack("<II", 0x2001_0000, 0x0800_0009) + bytes(range(200)))])


@pytest.fixture(autouse=True)
def desk(tmp_path, monkeypatch):
    """Nothing real can be found: only what a test puts here."""
    desk = SimpleNamespace(drives=[], ports=[], tool=None)
    monkeypatch.setattr(drive, "drives", lambda: desk.drives)
    monkeypatch.setattr(stlink.list_ports, "comports", lambda: desk.ports)
    monkeypatch.setattr(programmers, "installed", lambda: desk.tool)
    monkeypatch.setattr(stlink, "REMOUNT_SECONDS", 0)

    def mount(label, details="Version: V3J16M9\r\n"):
        (folder := tmp_path / label).mkdir()
        if details:
            (folder / "DETAILS.TXT").write_text(details)
        desk.drives.append(folder)
        return folder

    def install(name, replies, status=0):
        """A program that logs its arguments, and prints the reply to the first word that it finds among them."""
        if os.name == "nt":
            pytest.skip("the stand-in is a script with a #! line")
        log, script = tmp_path / "calls", tmp_path / name
        script.write_text(
            f'#!/bin/sh\n"exec" "{sys.executable}" "-S" "$0" "$@"\n'  # a #! line cannot hold a path with spaces
            f"import json, sys\nprint(json.dumps(sys.argv[1:]), file=open({str(log)!r}, 'a'))\n"
            f"print(*[reply for word, reply in {replies!r}.items() if word in str(sys.argv[1:])][:1])\n"
            f"sys.exit({status})\n"
        )
        script.chmod(0o755)
        desk.tool, desk.ports = str(script), [SimpleNamespace(vid=0x0483, pid=0x374E, serial_number="0042")]
        return lambda: [json.loads(line) for line in log.read_text().splitlines()]

    desk.mount, desk.install = mount, install
    return desk


def test_the_image_goes_to_the_drive_of_this_board_and_no_other(desk):
    other, own = desk.mount("NODE_F401RE"), desk.mount("NOD_C562RE")
    assert not flash.flash(IMAGE, NUCLEO).verified
    records = IntelHex(io.StringIO((own / stlink.FILE_NAME).read_text()))
    assert (records.minaddr(), records.tobinstr()) == (IMAGE.start, IMAGE.flat())
    assert [path.name for path in other.iterdir()] == ["DETAILS.TXT"]


def test_it_refuses_to_choose_between_two_boards(desk):
    desk.mount("NOD_C562RE"), desk.mount("NOD_C562RE1")
    with pytest.raises(FlashError, match="2 boards"):
        flash.flash(IMAGE, NUCLEO)


@pytest.mark.parametrize(
    ("label", "details", "message"),
    [("NOD_H563ZI", "Version: V3", "STM32H563ZI"), ("HOLIDAY", None, "not an ST-LINK"),
     ("MICROBIT", "# DAPLink Firmware", "not an ST-LINK")],
)  # fmt: skip
def test_a_named_drive_of_something_else_is_left_alone(desk, label, details, message):
    folder = desk.mount(label, details)
    with pytest.raises(FlashError, match=message):
        flash.flash(IMAGE, NUCLEO, drive=folder)
    assert not (folder / stlink.FILE_NAME).exists()


def test_an_image_without_a_vector_table_is_refused(desk):
    folder = desk.mount("NOD_C562RE")
    with pytest.raises(LabkitError):
        flash.flash(Image([(0x0800_0000, bytes(64))]), NUCLEO)
    assert not (folder / stlink.FILE_NAME).exists()


def test_the_probes_own_complaint_is_passed_on_but_not_an_old_one(desk, monkeypatch):
    folder = desk.mount("NOD_C562RE")
    (folder / "FAIL.TXT").write_text("FAILED to reset/halt\r\nthe target MCU")
    assert flash.flash(IMAGE, NUCLEO).flash_bytes == IMAGE.flash_bytes
    (folder / stlink.FILE_NAME).unlink()
    monkeypatch.setattr(drive, "copy_to", lambda *_: None)  # as if the drive had come back without the file
    with pytest.raises(FlashError, match="reset/halt the target"):
        flash.flash(IMAGE, NUCLEO)


def test_without_a_drive_cube_programmer_checks_the_chip_and_verifies(desk):
    calls = desk.install("STM32_Programmer_CLI", {"SWD": "\x1b[39mDevice ID   : 0x44E"})
    assert flash.flash(IMAGE, NUCLEO).verified
    halting = ["-c", "port=SWD", "sn=0042", "mode=NORMAL", "reset=HWrst"]
    assert calls() == [[*halting, "-rst"], [*halting, "-w", "firmware.bin", "0x8000000", "-v", "-rst"]]


def test_without_a_drive_pyocd_checks_the_chip_and_compares(desk):
    calls = desk.install("pyocd", {"read32": "44024000:  1000644e  |..dN|", "compare": "All 208 bytes match."})
    assert flash.flash(IMAGE, NUCLEO).verified
    assert [call[0] for call in calls()] == ["commander", "load", "commander"]
    for call in calls():
        assert "--connect halt -O resume_on_disconnect=true -O auto_unlock=false" in " ".join(call)


@pytest.mark.parametrize(
    ("name", "replies", "status", "message", "call_count"),
    [("STM32_Programmer_CLI", {"SWD": "Device ID   : 0x484"}, 0, "0x484.*Nothing was written", 1),
     ("STM32_Programmer_CLI", {"": "Error: No STM32 target found!"}, 1, "No STM32 target", 1),
     ("pyocd", {"": "Target type stm32c562ret6 not recognized."}, 1, "pyocd pack install", 1),
     ("pyocd", {"read32": "44024000:  1000644e", "compare": "Mismatched byte"}, 0, "differs", 3)],
)  # fmt: skip
def test_a_programmers_trouble_is_named(desk, name, replies, status, message, call_count):
    calls = desk.install(name, replies, status)
    with pytest.raises(FlashError, match=message):
        flash.flash(IMAGE, NUCLEO)
    assert len(calls()) == call_count


def test_a_probe_whose_drive_names_another_board_is_no_candidate(desk):
    desk.install("pyocd", {})
    desk.mount("NOD_H563ZI")
    assert flash.detect(NUCLEO) == []
