import errno
import random
import subprocess

import pytest
import serial
from click.testing import CliRunner

import labkit as lk
from labkit import boards, progress
from labkit.cli import main
from labkit.flash import FlashError, detect, flash, optiboot
from labkit.toolchain.image import Image, load_image
from labkit.toolchain.sizes import TooLarge
from labkit.virtual import events
from tests import tools
from tests.flash.pty_board import PtyBoard
from tests.virtual.avr import outside

UNO, UNO_ID, CH340 = boards.board("uno"), (0x2341, 0x0043), (0x1A86, 0x7523)


def noise(size, start=0):
    """It starts with an endless loop, so it is safe to run."""
    return Image([(start, b"\xff\xcf" + random.Random(size).randbytes(size - 2))])


def test_deploy_finds_the_uno_writes_it_through_real_optiboot_and_the_app_starts(plug_in):
    firmware, steps = lk.export(lk.apps.Shader(), "uno"), []
    with PtyBoard(outside.optiboot()) as uno, progress.listening(lambda *step: steps.append(step)):
        plug_in(uno.port, *UNO_ID)
        flashed = lk.deploy(firmware, to="usb")
    assert uno.holds(firmware.image) and uno.holds(outside.optiboot())
    assert (
        repr(flashed) == f"Wrote {firmware.image.flash_bytes:,} bytes to Arduino Uno at {uno.port} and read them back."
    )
    assert {"Writing", "Reading back"} <= {step for step, fraction in steps if fraction and fraction > 0.9}
    uno.machine.run(uno.machine.time + 300 * events.MILLISECOND)
    assert events.I2C_START in uno.machine.take_events()["kind"]


def test_real_avrdude_programs_real_optiboot(tmp_path):
    image = noise(1000)
    (tmp_path / "a.hex").write_bytes(image.encode(".hex", UNO))
    with PtyBoard(outside.optiboot()) as uno:
        command = f"-p atmega328p -c arduino -P {uno.port} -b 115200 -D -U flash:w:a.hex:i".split()
        done = subprocess.run([tools.program("avrdude"), *command], cwd=tmp_path, capture_output=True, timeout=60)
    assert done.returncode == 0 and b"verified" in done.stderr, done.stderr
    assert uno.holds(image)


def test_an_old_nano_is_flashed_at_57600_baud_from_the_command_line(tmp_path, plug_in):
    loader = load_image(tools.installed(f"{outside.ARDUINO}/bootloaders/atmega/ATmegaBOOT_168_atmega328.hex"))
    (tmp_path / "a.hex").write_bytes((image := noise(300)).encode(".hex", UNO))
    with PtyBoard(loader) as nano:
        plug_in(nano.port, *CH340)
        result = CliRunner().invoke(main, ["flash", str(tmp_path / "a.hex"), "--board", "uno"])
    assert "Wrote 300 bytes to a board with a CH340" in result.output
    assert nano.holds(image)


def test_only_a_board_that_usb_names_as_an_uno_takes_more_than_a_nano_holds(plug_in):
    image = Image([(32_256 - 200, noise(200).flat())])
    with PtyBoard(outside.optiboot()) as uno:
        with pytest.raises(FlashError, match="may be a Nano, which holds only 30,720"):
            flash(image, UNO, uno.port)
        assert not uno.received
        plug_in(uno.port, *UNO_ID)
        with pytest.raises(TooLarge):
            flash(noise(32_257), UNO)
        flash(image, UNO)
    assert uno.holds(image) and uno.holds(outside.optiboot())


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"tamper": lambda reply: reply.replace(b"\x1e\x95\x0f", b"\x1e\x94\x06")}, "Wrong chip.*atmega168"),
        ({"tamper": lambda reply: reply.replace(b"\xff\xcf", b"\xff\xce")}, "0x0000 reads back differently"),
        ({"pull_after": 500}, "stopped answering after 3 of 8 pages. Was the cable pulled"),
    ],
)
def test_a_fault_on_the_way_is_named(fault, message):
    with PtyBoard(outside.optiboot(), **fault) as uno, pytest.raises(FlashError, match=message):
        flash(noise(1000), UNO, uno.port)
    assert uno.holds(outside.optiboot())
    assert uno.received < 20 or "chip" not in message


def test_a_silent_port_a_busy_one_and_a_missing_one_are_told_apart(monkeypatch, tmp_path):
    monkeypatch.setattr(optiboot, "SYNC_SECONDS", 0.01)
    with PtyBoard(outside.optiboot(), tamper=lambda reply: b"") as silent:
        with pytest.raises(FlashError, match="No bootloader answers"):
            flash(noise(10), UNO, silent.port)
        with serial.Serial(silent.port, exclusive=True), pytest.raises(FlashError, match="is busy. Close"):
            flash(noise(10), UNO, silent.port)
    with pytest.raises(FlashError, match="There is no port"):
        flash(noise(10), UNO, str(tmp_path / "ttyUSB9"))


def test_no_permission_says_which_group_to_join(monkeypatch):
    def refuse(*args, **keywords):
        raise serial.SerialException(errno.EACCES, "could not open port")

    monkeypatch.setattr(serial, "Serial", refuse)
    with pytest.raises(FlashError, match="no permission.*dialout"):
        flash(noise(10), UNO, "port-a")


def test_discovery_opens_no_port_and_never_chooses_between_two(plug_in, monkeypatch):
    monkeypatch.setattr(serial, "Serial", None)
    plug_in("built-in", None, None)
    plug_in("modem", 0x1234, 0x5678)
    plug_in("r4", 0x2341, 0x1002)
    with pytest.raises(FlashError, match="No uno was found.*cable"):
        flash(noise(10), UNO)
    plug_in("port-a", *UNO_ID)
    plug_in("port-b", *CH340)
    assert [found.location for found in detect(UNO)] == ["port-a", "port-b"]
    with pytest.raises(FlashError, match="2 boards.*port-a.*port-b.*--port"):
        flash(noise(10), UNO)
    with pytest.raises(FlashError, match="Uno R4 at r4 has an ARM chip"):
        flash(noise(10), UNO, "r4")
    with pytest.raises(FlashError, match="by its port, not by a drive"):
        flash(noise(10), UNO, drive="E:")
    with pytest.raises(lk.LabkitError, match="samd21.*avr"):
        flash(Image([(0x2000, b"1234")], family="samd21"), UNO, "port-a")
    with pytest.raises(FlashError, match="another core"):
        flash(Image([(0, b"1234")], machine="EM_ARM"), UNO, "port-a")


def test_deploy_writes_to_hardware_only_when_told_to():
    with pytest.raises(lk.LabkitError, match='Add to="usb"'):
        lk.deploy(lk.export(lk.apps.Shader(), "uno"), port="port-a")
