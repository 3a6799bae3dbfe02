import io
import subprocess
import zipfile

import numpy as np
import pytest

import labkit as lk
from labkit.toolchain.image import load_image
from labkit.virtual.events import SECOND
from labkit.workflow.export import downloads
from labkit.workflow.run import Run
from tests import tools


@lk.onchip
def pixel(x: lk.i16, y: lk.i16, time: lk.u16) -> lk.u8:
    B0 = lk.f32(x) * 0.75  # a macro in Arduino.h
    return lk.u8(B0) ^ lk.u8(y * y // 3)


def built_by_the_ide(firmware, folder):
    zipfile.ZipFile(io.BytesIO(downloads(firmware)["sketch.zip"])).extractall(folder)
    (folder / "out").mkdir()
    command = [
        *(tools.program("arduino-builder"), "-hardware", "/usr/share/arduino-builder", "-tools", "/usr/bin"),
        *("-hardware", tools.installed("/usr/share/arduino/hardware"), "-fqbn", "arduino:avr:uno"),
        *("-prefs", "compiler.cpp.extra_flags=-DDECIMAL_DIG=__DECIMAL_DIG__"),  # Debian's core needs it
        *("-build-path", folder / "out", folder / "sketch" / "sketch.ino"),
    ]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return load_image(folder / "out" / "sketch.ino.hex")


def test_the_sketch_builds_with_arduinos_own_builder_and_shows_the_same_picture(tmp_path):
    firmware = lk.export(lk.apps.Shader(pixel), "uno")
    theirs = Run(built_by_the_ide(firmware, tmp_path), firmware.board).advance(1.5)
    ours = Run(firmware).advance(1.5)
    assert ours.figures.matches_model and ours.picture().any() and theirs.virtual.machine.time >= SECOND
    assert np.array_equal(theirs.picture(), ours.picture())


@pytest.mark.parametrize("board, names", [("uno", {"firmware.hex", "sketch.zip"}), ("atmega324a", {"firmware.hex"})])
def test_only_an_arduino_gets_a_sketch_and_an_export_holds_it(board, names, tmp_path):
    firmware = lk.export(lk.apps.Shader(pixel), board, to=tmp_path)
    assert downloads(firmware) == {name: (tmp_path / name).read_bytes() for name in names}
