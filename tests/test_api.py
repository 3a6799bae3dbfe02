"""What editors, type checkers and JupyterLab can see of labkit."""

import inspect
import pkgutil
import subprocess
import sys
import typing

import jedi
import pytest
from IPython.core.oinspect import getdoc

import labkit
from tools import reference
from tools.public import PACKAGES, ROOT, public_names


def editor(text):
    return jedi.Script(text, project=jedi.Project(ROOT), environment=jedi.InterpreterEnvironment())


@pytest.mark.parametrize("package", PACKAGES)
def test_an_editor_completes_every_exported_name(package):
    for typed in (f"import {package} as lk\nlk.", f"from {package} import "):
        offered = {completion.name for completion in editor(typed).complete()}
        assert offered >= set(pkgutil.resolve_name(package).__all__)


def test_an_editor_says_what_each_name_is_for():
    def hovering(name):
        return "".join(found.docstring(raw=True) for found in editor(f"import labkit as lk\nlk.{name}").help())

    assert [name for name in labkit.__all__ if not hovering(name)] == []
    assert "-32,768" in hovering("i16")


@pytest.mark.parametrize(
    "call, parameter", [("export", "board"), ("apps.Maze", "textured"), ("sin", "x"), ("graphics.draw.point", "colour")]
)
def test_an_editor_shows_parameters(call, parameter):
    signatures = editor(f"import labkit.graphics.draw\nlabkit.{call}(").get_signatures()
    assert parameter in {each.name for signature in signatures for each in signature.params}


def test_a_type_checker_passes_a_users_program_but_for_its_mistakes(tmp_path):
    (tmp_path / "mine.py").write_text(
        "import labkit as lk\n"
        "from labkit import i16, onchip, u8, u16\n"
        "@onchip\n"
        "def pixel(x: i16, y: i16, time: u16) -> u8:\n"
        "    return u8(x * y)\n"
        "lk.deploy(lk.export(lk.apps.Shader(pixel), board='uno')).advance(1)\n"
        "lk.exprot\n"
        "lk.slider('five', 0, 10)\n"
    )
    command = [sys.executable, "-m", "mypy", "--config-file=", "--follow-imports=silent", "--ignore-missing-imports"]
    command += ["--cache-dir", ROOT / ".mypy_cache" / "user", tmp_path / "mine.py"]
    lines = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout.splitlines()
    assert [line.split(": error:")[0][-2:] for line in lines if ": error:" in line] == [":7", ":8"], lines


def test_shift_tab_says_what_each_public_name_is_for():
    def is_explained(thing):
        made_up = f"{getattr(thing, '__name__', '')}("  # by a dataclass or a named tuple
        return bool(thing.__doc__) and not getdoc(thing).startswith(made_up)

    things = {name: pkgutil.resolve_name(name) for name in public_names()}
    wanted = [name for name, thing in things.items() if callable(thing) or inspect.ismodule(thing)]
    assert "labkit.graphics.draw.fill_rect" in wanted
    assert [name for name in wanted if not typing.get_origin(things[name]) and not is_explained(things[name])] == []


def test_the_reference_is_up_to_date():
    is_current = reference.PAGE.read_text(encoding="utf-8") == reference.reference()
    assert is_current, "Run: python -m tools.reference"


def test_a_star_import_leaves_a_notebooks_own_names_alone():
    names = {"widgets": "mine", "budget": "mine"}
    exec("from labkit import *", names)
    assert (names["widgets"], names["budget"], names["onchip"]) == ("mine", "mine", labkit.onchip)


def test_every_exported_app_has_a_name_on_the_command_line():
    assert sorted(labkit.apps.BUNDLED.values()) == labkit.apps.__all__


def test_importing_labkit_and_asking_for_help_load_nothing_slow():
    code = "import sys; from labkit.cli import main; main(['--help'], standalone_mode=False); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "labkit.cli.run" in loaded and not {"numpy", "numba", "matplotlib", "IPython"} & set(loaded)
