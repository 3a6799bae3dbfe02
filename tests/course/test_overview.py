import json

import pytest
from click.testing import CliRunner

import labkit as lk
from labkit.cli import main
from labkit.course import workspace
from labkit.course.overview import Overview, progress_in
from tests.course.classroom import LESSON, code, saved
from tests.course.solutions import first_pixels


@pytest.fixture
def folder(tmp_path):
    workspace.create(tmp_path)
    return tmp_path


def test_progress_follows_the_checks_that_a_saved_notebook_shows(folder):
    assert {each.points for each in progress_in(folder)} == {0}
    results = [lk.check("fade", first_pixels.fade_across), lk.check("fade", first_pixels.fade)]
    results.append(lk.check("checkerboard", first_pixels.stripes))
    outputs = [{"data": {"text/plain": repr(result)}} for result in results]
    (folder / LESSON.name).write_bytes(saved([code("") | {"outputs": outputs}]))
    first = progress_in(folder)[0]
    assert (first.signs, first.points, first.out_of) == ({"fade": "✓", "checkerboard": "✗", "disc": "○"}, 1, 4)
    assert f'<a href="{LESSON.name}">' in Overview(folder).markup


def test_a_damaged_lesson_is_named_and_each_restore_keeps_the_old_copy(folder):
    for work in ("first", "second"):
        (folder / LESSON.name).write_text(work)
        assert "damaged" in repr(Overview(folder))
        assert CliRunner().invoke(main, ["restore", "0", str(folder)]).exit_code == 0
    assert [path.read_text() for path in sorted((folder / "old").iterdir())] == ["first", "second"]
    assert json.loads((folder / LESSON.name).read_bytes())["cells"]


@pytest.mark.parametrize("name", ["99", "", "i"])
def test_restore_refuses_a_name_that_is_not_one_lesson(folder, name):
    with pytest.raises(lk.LabkitError, match="lesson"):
        workspace.restore(name, folder)
    assert not (folder / "old").exists()
