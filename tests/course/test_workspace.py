from pathlib import Path

import nbformat
import pytest
from click.testing import CliRunner

import labkit as lk
from labkit import paths
from labkit.cli import main


def labkit(*words):
    return CliRunner().invoke(main, list(map(str, words)))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_init_copies_every_lesson_without_outputs_and_the_manual(folder):
    assert labkit("init", folder / "my lessons").exit_code == 0
    lessons = {path.name for path in paths.NOTEBOOKS.glob("*.ipynb")}
    assert {path.name for path in (folder / "my lessons").iterdir()} == lessons | {"labkit.toml", "docs"}
    for name in lessons:
        assert not any(cell.get("outputs") for cell in nbformat.read(folder / "my lessons" / name, 4).cells)


def test_init_again_keeps_work_and_brings_back_only_what_is_missing(folder):
    labkit("init", folder, "--board", "atmega324a")
    (folder / "00-first-pixels.ipynb").write_text("my work")
    (folder / "starter-pong.ipynb").unlink()
    assert labkit("init", folder).output.endswith(": starter-pong.ipynb\n")
    assert (folder / "00-first-pixels.ipynb").read_text() == "my work"
    assert lk.board().name == "atmega324a"


def test_a_new_board_replaces_the_old_and_keeps_comments(folder):
    (folder / "labkit.toml").write_text('board = "uno"  # bench 4\n')
    labkit("init", folder, "--board", "ATmega324A")
    assert lk.board().name == "atmega324a" and "bench 4" in (folder / "labkit.toml").read_text()


def test_a_named_board_beats_the_remembered_one_which_beats_the_default(folder, monkeypatch):
    labkit("init", folder)
    assert lk.board(default="atmega324a").name == "atmega324a"
    labkit("init", folder, "--board", "uno")
    (folder / "project").mkdir()
    monkeypatch.chdir(folder / "project")
    assert (lk.board(default="atmega324a").name, lk.board("atmega324a").name) == ("uno", "atmega324a")


def test_a_labs_own_board_file_is_remembered(folder):
    (folder / "bench.toml").write_text('base = "uno"\npanel = "sh1106"')
    labkit("init", folder, "--board", "bench.toml")
    assert lk.board().panel.name == "sh1106"


def test_an_unknown_board_makes_no_folder(folder):
    result = labkit("init", "lessons", "--board", "unno")
    assert result.exit_code and "Did you mean uno" in result.output and not (folder / "lessons").exists()


def test_settings_as_windows_saves_them_read_the_same(folder):
    (folder / "labkit.toml").write_bytes(b'\xef\xbb\xbf\r\nBoard = " ATMEGA324A"\r\n\r\n')
    assert lk.board().name == "atmega324a"


@pytest.mark.parametrize("text", [b"board = uno", b"bored = 'uno'", b"board = 3"])
def test_unclear_settings_name_the_file_and_what_to_write(folder, text):
    (folder / "labkit.toml").write_bytes(text)
    with pytest.raises(lk.LabkitError, match='labkit.toml.*board = "uno"'):
        lk.board()


@pytest.mark.parametrize("lesson", [1, "1", "01", Path("01-taylor-trig.ipynb")])
def test_a_lesson_is_restored_by_its_number_however_that_is_written(tmp_path, lesson):
    labkit("init", tmp_path)
    assert lk.restore(lesson, str(tmp_path)).startswith("01-taylor-trig.ipynb is as new")
