import pytest

from labkit.errors import LabkitError
from labkit.workflow.loading import load_app

SOURCE = """# Übung
import labkit as lk

@lk.onchip
def pixel(x: lk.i16, y: lk.i16, time: lk.u16) -> lk.u8:
    return 77  # größer

made = lk.apps.Shader(pixel)
"""


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252"])
def test_an_app_loads_however_its_editor_saved_it(tmp_path, encoding):
    (tmp_path / "mine.py").write_text(SOURCE + "alias = made", encoding, newline="\r\n")
    assert load_app(tmp_path / "mine.py").name == "shader"


def test_a_function_that_makes_the_app_takes_options_and_finds_its_neighbours(tmp_path):
    (tmp_path / "neighbour_of_mine.py").write_text("UNIT = 'x'")
    maker = "def app(count: int):\n  from neighbour_of_mine import UNIT\n  made.name = UNIT * count\n  return made"
    (tmp_path / "mine.py").write_text(SOURCE + maker, "utf-8")
    assert load_app(tmp_path / "mine.py", count="3").name == "xxx"


@pytest.mark.parametrize(
    ("ending", "cause"),
    [
        ("def app(): 1 / 0", "line 9: ZeroDivisionError"),
        ("def app(): pass", "must make one app"),
        ("def app(speed: int): return made", "--set speed="),
        ("raise SystemExit", "line 9: SystemExit"),
    ],
)
def test_a_file_that_makes_no_app_is_refused_with_its_cause(tmp_path, ending, cause):
    (tmp_path / "mine.py").write_text(SOURCE + ending, "utf-8")
    with pytest.raises(LabkitError, match=cause):
        load_app(tmp_path / "mine.py")
