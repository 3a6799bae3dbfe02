"""A student's work outlasts the kernel."""

import itertools
import json
from contextlib import contextmanager
from datetime import UTC, datetime

import ipywidgets
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import labkit as lk
from labkit import Param, f32, i16, onchip, u8, u16
from labkit.course import workspace
from labkit.widgets import maze
from labkit.widgets.dither import Pictures
from labkit.widgets.kept import file, notebook, work
from labkit.widgets.scenes import SceneEditor
from labkit.widgets.toolkit import collage
from tests.widgets.viewer import Viewer


class Kernel:
    """Stands in for a kernel that can be restarted. Whatever happens outside `cell` is the student's doing."""

    def __init__(self, folder, monkeypatch):
        self.folder, self.book, self.now, self.requests = folder, None, None, itertools.count()
        monkeypatch.setattr(notebook, "current", lambda: self.book)
        monkeypatch.setattr(notebook, "running", lambda: self.now)
        monkeypatch.setattr(notebook, "WRITE_AFTER", 0.01)
        self.restart()

    def restart(self, name="lesson.ipynb", cells="abc"):
        if self.book:
            self.book.write()
        work._holders.clear()
        (self.folder / name).write_text(json.dumps({"cells": [{"id": id, "source": ""} for id in cells]}))
        self.book = notebook.Notebook(lambda: self.folder / name)

    @contextmanager
    def cell(self, id="a"):
        self.now = notebook.Running(str(next(self.requests)), id, "")
        yield
        self.now = None

    def show(self, *controls, cell="a", **named):
        with self.cell(cell):
            return lk.Screen(lambda **values: ([[0]], repr(values)), *controls, **named)


@pytest.fixture
def kernel(tmp_path, monkeypatch):
    yield (made := Kernel(tmp_path, monkeypatch))
    made.book.write()


def line(view):
    return view.widget.children[-1].children


def click(view, label):
    next(part for part in line(view) if part.description == label).click()


def upload(control, content):
    about = {"name": "a.png", "type": "image/png", "size": len(content), "last_modified": datetime.now(UTC)}
    control.value = (about | {"content": memoryview(content)},)


def flat(grey):
    return collage.encoded(Image.new("L", (128, 64), grey), "PNG")


CONTROLS = {
    "slider": (lambda: lk.slider(2, 0, 9), 7),
    "log slider": (lambda: lk.slider(1, 1, 1000, log=True), 31.6),
    "menu of functions": (lambda: lk.choice({"least": min, "most": max}), max),
    "check box": (lambda: True, False),
    "range": (lambda: ipywidgets.IntRangeSlider(value=(1, 2)), (3, 8)),
    "text": (lambda: ipywidgets.Text("a"), "Grüße <b>"),
    "float Param": (lambda: Param(f32, 0.22, 0.0, 1.0, 0.01), 0.3),
}


@pytest.mark.parametrize(("make", "tuned"), CONTROLS.values(), ids=CONTROLS)
def test_a_tuned_control_is_in_the_first_picture_after_run_all_and_after_a_restart(kernel, make, tuned):
    kernel.show(it=make()).named["it"].value = tuned
    assert kernel.show(it=make()).caption == repr({"it": tuned})
    kernel.restart()
    assert kernel.show(it=make()).caption == repr({"it": tuned})


def test_nothing_is_written_for_defaults_for_what_a_cell_sets_or_for_a_password(kernel):
    view = kernel.show(it=(0, 9), secret=ipywidgets.Password())
    with kernel.cell("b"):
        view.named["it"].value = 5
    view.named["secret"].value = "hush"
    kernel.restart()
    assert [path.name for path in kernel.folder.iterdir()] == ["lesson.ipynb"]


def test_the_browsers_rounding_to_a_step_is_no_change_and_spoils_no_later_one(kernel):
    def show():
        level = Param(f32, 1.6, 0.0, 2.5, 0.05)
        view = kernel.show(level)
        view.controls[0].value = round(level.value, 2)
        return view, kernel.show(level, cell="b").controls[0]

    view, slider = show()
    assert line(view) == ()
    slider.value = 1.65
    kernel.restart()
    assert show()[1].value == 1.65


def test_an_edited_default_wins_and_the_tuned_value_can_be_brought_back(kernel):
    kernel.show(it=lk.slider(2, 0, 9)).named["it"].value = 7
    assert kernel.show(it=lk.slider(5, 0, 9)).values == {"it": 5}
    view = kernel.show(it=lk.slider(2, 0, 9))
    assert view.values == {"it": 2}
    click(view, "Bring them back")
    assert view.values == {"it": 7}


@pytest.mark.parametrize("narrower", [lambda: lk.slider(2, 0, 5), lambda: lk.choice([2, 3])])
def test_a_value_that_no_longer_fits_gives_the_default(kernel, narrower):
    kernel.show(it=lk.choice([2, 7]) if narrower().has_trait("options") else lk.slider(2, 0, 9)).named["it"].value = 7
    assert kernel.show(it=narrower()).values == {"it": 2}


def test_like_controls_of_two_views_two_cells_and_two_notebooks_are_kept_apart(kernel):
    def run_all():
        with kernel.cell("a"):
            views = [lk.Screen(lambda it: [[0]], it=(0, 9)) for _ in range(2)]
        return [view.named["it"] for view in (*views, kernel.show(it=(0, 9), cell="b"))]

    run_all()[1].value = 7
    kernel.restart("other.ipynb")
    assert [slider.value for slider in run_all()] == [0, 0, 0]
    kernel.restart()
    assert [slider.value for slider in run_all()] == [0, 7, 0]


def test_work_follows_code_that_was_moved_to_a_new_cell(kernel):
    kernel.show(it=(0, 9)).named["it"].value = 7
    kernel.restart(cells="bcd")
    assert kernel.show(it=(0, 9), cell="d").values == {"it": 7}


def test_a_param_in_two_views_gets_its_latest_value_whichever_cells_are_run(kernel):
    def run(cells):
        kernel.restart()
        level = Param(f32, 0.22, 0.0, 1.0, 0.01, "level")
        return level, [kernel.show(level, cell=cell) for cell in cells][-1].controls[0]

    run("ab")[1].value = 0.3
    level, slider = run("b")
    assert level.value == np.float32(0.3)
    slider.value = 0.7
    level, slider = run("ab")
    assert level.value == np.float32(0.7)
    assert run("a")[0].value == np.float32(0.7)


def test_a_reset_lasts_and_can_be_undone_after_a_restart(kernel):
    views = [kernel.show(it=(0, 9), cell=cell) for cell in "abc"]
    assert line(views[0]) == ()
    for view in views:
        view.named["it"].value = 7
    click(views[0], "Reset this view")
    assert [view.values["it"] for view in views] == [0, 7, 7]
    kernel.restart()
    click(kernel.show(it=(0, 9), cell="b"), "Reset all views")  # c has not been run
    kernel.restart()
    views = [kernel.show(it=(0, 9), cell=cell) for cell in "abc"]
    assert [view.values["it"] for view in views] == [0, 0, 0]
    click(views[0], "Bring all back")
    assert [view.values["it"] for view in views] == [7, 7, 7]


def test_an_upload_is_kept_and_one_that_cannot_be_drawn_leaves_it_in_place(kernel):
    def show():
        with kernel.cell():
            return lk.Screen(lambda files: ([[0]], str([int(f["content"]) for f in files])), files=lk.upload())

    viewer = Viewer(view := show())
    upload(view.named["files"], b"12")
    for bad in (b"twelve", b"dozen"):
        upload(view.named["files"], bad)
        assert "ValueError" in viewer.last["error"] and viewer.last["caption"] == "[12]"
    kernel.restart()
    assert show().caption == "[12]"
    assert len(list(kernel.folder.glob("kept-work/lesson/*.bin"))) == 1


def test_lesson_04_keeps_the_last_good_picture_for_the_export(kernel):
    with kernel.cell():
        view = (shared := Pictures()).dithered_by(lambda greys: greys > 127, alt="")
    for content in (flat(9), flat(51), b"not a picture"):
        upload(view.controls[0], content)
    assert view.error and shared.yours == flat(51)
    kernel.restart()
    with kernel.cell():
        assert Pictures().yours == flat(51)


def test_lesson_02_keeps_the_map_and_the_colours_even_if_only_their_cells_are_run_again(kernel):
    def tools(sketch):
        with kernel.cell():
            return maze.Editor(sketch), maze.picker(sketch)

    drawn, stock = lk.apps.Maze(), lk.apps.Maze()
    for view in tools(drawn):
        Viewer(view).ask(pointer=[["down", 0.3, 0.3], ["up", 0.3, 0.3]])
    tools(drawn)[0].press(tools(drawn)[0].controls[1])
    kernel.restart()
    views = tools(again := lk.apps.Maze())

    def made(it):
        return it.walls.tobytes(), it.palette.inks.tobytes(), it.palette.one_bit_inks.tobytes()

    assert made(again) == made(drawn) and not set(made(drawn)) & set(made(stock))
    click(views[0], "Reset all views")
    assert made(again) == made(stock)


def test_an_edited_scene_comes_back(kernel):
    text = "camera: {fov: 45}\nobjects:\n  - model: sphere.obj\n"
    with kernel.cell():
        view = SceneEditor(text, size=(16, 16))
    view.editor.value = text.replace("45", "20")
    kernel.restart()
    with kernel.cell():
        assert SceneEditor(text, size=(16, 16)).scene.camera.at(0).fov == 20


def test_a_user_keeps_an_array_that_the_pointer_draws_in(kernel):
    def show():
        with kernel.cell():
            cells = np.zeros((2, 2), np.uint8)
            return cells, lk.Screen(lambda: cells, lk.keep(cells, "drawing"), on_pointer=lambda _: cells[0].fill(9))

    Viewer(show()[1]).ask(pointer=[["down", 0, 0]])
    kernel.restart()
    assert show()[0].tolist() == [[9, 9], [0, 0]]
    with pytest.raises(lk.LabkitError, match="array of numbers"):
        lk.keep(object(), "thing")


def test_a_check_judges_the_code_as_marking_will_wherever_the_sliders_stand(kernel):
    steepness = Param(i16, 4, 0, 9)

    @onchip
    def fade(x: i16, y: i16, time: u16) -> u8:
        return u8(255 - steepness * y)

    untuned = repr(lk.check("fade", fade))
    kernel.show(steepness).controls[0].value = 1
    assert repr(lk.check("fade", fade)) == untuned and steepness.value == 1


def test_a_fresh_lesson_starts_afresh_and_the_old_copy_takes_its_work_along(kernel):
    workspace.create(kernel.folder)
    kernel.restart("00-first-pixels.ipynb")
    kernel.show(it=(0, 9)).named["it"].value = 7
    kernel.book.write()
    workspace.restore("0", kernel.folder)
    assert kernel.show(it=(0, 9)).values == {"it": 0}
    kernel.restart("old/00-first-pixels-1.ipynb")
    assert kernel.show(it=(0, 9)).values == {"it": 7}


VERSION_1 = """{"version": 1, "entries": [
    {"cell": "a", "name": "it", "number": 0, "default": 0, "value": 7, "aside": null, "at": 1.5}]}"""


def stored(kernel, text):
    (path := kernel.folder / "kept-work/lesson/values.json").parent.mkdir(parents=True)
    path.write_text(text)
    return path


def test_the_first_version_of_the_file_opens(kernel):
    stored(kernel, VERSION_1)
    assert kernel.show(it=(0, 9)).values == {"it": 7}


@pytest.mark.parametrize("text", [VERSION_1[:60], "", "[]", VERSION_1.replace("7", '{"file": "../../lesson.ipynb"}')])
def test_a_damaged_file_is_named_and_put_aside_and_new_work_is_kept(kernel, text):
    path = stored(kernel, text)
    view = kernel.show(it=(0, 9))
    assert "damaged-1.json" in line(view)[0].value and path.with_name("damaged-1.json").read_text() == text
    view.named["it"].value = 3
    kernel.restart()
    assert kernel.show(it=(0, 9)).values == {"it": 3}


def test_a_file_of_a_later_version_is_left_alone(kernel):
    path = stored(kernel, text := VERSION_1.replace("1", "2", 1))
    view = kernel.show(it=(0, 9))
    view.named["it"].value = 3
    kernel.book.write()
    assert path.read_text() == text and "newer labkit" in line(view)[0].value


def test_work_that_cannot_be_written_says_so_and_is_written_later(kernel):
    (in_the_way := kernel.folder / "kept-work").touch()
    view = kernel.show(it=(0, 9))
    view.named["it"].value = 3
    kernel.book.write()
    assert "Your changes are not kept" in line(view)[0].value
    in_the_way.unlink()
    kernel.restart()
    assert kernel.show(it=(0, 9)).values == {"it": 3}


SCALARS = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text() | st.binary()
KEYS = st.text() | st.just("file")
VALUES = st.recursive(SCALARS, lambda values: st.lists(values) | st.dictionaries(KEYS, values), max_leaves=5)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(VALUES, VALUES, st.text())
def test_any_value_comes_back_as_it_was_written(tmp_path_factory, default, value, name):
    folder = tmp_path_factory.mktemp("kept")
    file.write(folder, entries := {file.Place("a", name, 0): file.Entry(default, value, at=1.0)})
    assert file.read(folder) == entries
