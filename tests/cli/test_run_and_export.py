import json
import subprocess
import sys

import pytest
from click.testing import CliRunner
from PIL import Image

from labkit.cli import main

OWN_APP = """\
import labkit as lk
from labkit import Inputs, Strip, i16, onchip
from labkit.graphics.draw import point

print("chatter")

class State:
    x: i16

@onchip
def update(state: State, inputs: Inputs) -> None:
    if inputs.fire:
        state.x = 100

@onchip
def draw(state: State, strip: Strip) -> None:
    point(strip, state.x, 3)

app = lk.App(State, update, draw)
"""


def labkit(*arguments):
    return CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)


@pytest.mark.parametrize("where", [["uno"], ["atmega324a"], ["uno", "--set", "panel=sh1106"]], ids=" ".join)
def test_the_trig_app_matches_its_model(where):
    figures = json.loads(labkit("run", "trig", "--seconds", 0.6, "--json", "--board", *where).stdout)
    assert figures["matches_model"] is True
    assert figures["fps"] >= figures["fps_worst"] > 0
    assert figures.keys() >= {"frames", "cpu_cycles_per_frame", "bus_bytes_per_frame", "flash_bytes", "ram_bytes"}


def test_a_users_own_file_runs_with_inputs_and_saves_an_upright_picture(tmp_path):
    (tmp_path / "mine.py").write_text(OWN_APP)
    (tmp_path / "keys.csv").write_text("ms,control,value\n250,fire,1\n")
    files = ["--inputs", tmp_path / "keys.csv", "--png", tmp_path / "glass.png"]
    assert json.loads(labkit("run", tmp_path / "mine.py", "--seconds", 0.3, "--json", *files).stdout)["matches_model"]
    with Image.open(tmp_path / "glass.png") as glass:
        assert (glass.size, glass.getbbox()) == ((128, 64), (100, 3, 101, 4))


def test_an_exported_image_runs_without_its_python(tmp_path):
    assert "bytes of flash" in labkit("export", "shader", "-o", tmp_path).stdout
    figures = json.loads(labkit("run", tmp_path / "firmware.elf", "--seconds", 0.3, "--json").stdout)
    assert figures["frames"] > 0
    assert figures["matches_model"] is None
    assert "does not mark its frames" in labkit("run", tmp_path / "firmware.hex", "--seconds", 0.3).stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["shadr"], "Did you mean shader?"),
        (["shader", "--board", "mega"], "no board 'mega'"),
        (["shader", "--set", "colour=red"], "no shader option 'colour'"),
        (["shader", "--set", "panel"], "NAME=VALUE"),
        (["absent.py"], "no file absent.py"),
        (["broken.py"], "broken.py, line 2: NameError"),
        (["broken.hex"], "not a sound .hex file"),
        (["broken.elf"], "not a sound .elf file"),
        (["shader", "--seconds", "nan"], "not a number of seconds"),
        (["shader", "--seconds", "3600", "--png", "absent/end.png"], "no folder absent"),
        (["broken.py", "--png", "broken.py"], "not a name for a PNG file"),
        (["shader", "--png", "out", "--vcd", "out"], "would be overwritten"),
        (["shader", "--inputs", "broken.hex"], "no header line"),
    ],
)
def test_a_mistake_ends_in_one_message_and_a_failing_status(arguments, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for suffix in ("py", "hex", "elf"):
        (tmp_path / f"broken.{suffix}").write_text("1\nnonsense\n")
    result = labkit("run", *arguments)
    assert (result.exit_code != 0, result.stdout) == (True, "")
    assert cause in result.stderr


def test_help_loads_neither_numpy_nor_numba():
    code = "import sys, labkit.cli as c; c.main(['--help'], standalone_mode=False); sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0


def test_a_name_that_the_terminal_cannot_spell_is_no_crash(tmp_path):
    result = CliRunner(charset="cp1252").invoke(main, ["init", str(tmp_path / "課")], catch_exceptions=False)
    assert result.exit_code == 0 and "\\u8ab2" in result.stdout
