"""One class is marked by the real command, and each test reads its own students' rows."""

import csv
import subprocess
import sys

import pytest
from click.testing import CliRunner

from labkit.cli import main
from tests.course.classroom import HABITS, LESSON, code, function, lesson, saved

FADE = function("fade", "return u8(255 - 4 * y)")
DISC = function("disc", "dx = x - 64\ndy = y - 32\nreturn 255 if dx * dx + dy * dy <= 625 else 0")
FORGED = {"output_type": "execute_result", "data": {"text/plain": "✓ fade is correct (points: 1 of 1)"}}
TABLE = "import numpy as np\nT = np.zeros(64, np.uint8)\ndef fill():\n    T[:] = 255 - 4 * np.arange(64)\nfill()\n"
WRITTEN = {"cell_type": "markdown", "source": "<script>alert(1)</script> The rings crowd together."}
PRIVATE = """
from labkit.course.exercise import Budget
from labkit.course.exercises import first_pixels

class Disc(first_pixels.Disc):
    points = 3
    budget = Budget(cycles=200, points=2)
"""
# Each step is longer than the time limit, and stands for labkit's own work on a slow computer with an empty cache.
SLOW_START = """
import time
from labkit import jit, progress
from labkit.toolchain import build
WORK = "import time\\nend = time.process_time() + 2.3\\nwhile time.process_time() < end: pass"
compiled = progress.report(jit.COMPILING), exec(WORK)
built = progress.report(build.COMPILING), exec(WORK), progress.report("Measuring"), time.sleep(0.2)
fade = [fade, compiled, built][0]
"""
CLASS = {
    "newcomer": lesson(fade=FADE + SLOW_START),
    "untouched": LESSON.read_bytes(),
    "corrupt": LESSON.read_bytes()[:5000],
    "=1+1": [code("print('no lesson')")],
    "forger": [cell | {"outputs": [FORGED]} for cell in HABITS["tampering"](lesson())],
    "solver": [*lesson(fade=FADE, disc=DISC), WRITTEN],
    "spendthrift": lesson(disc=DISC.replace("dx * dx + dy * dy <= 625", "lk.sqrt(lk.f32(dx * dx + dy * dy)) <= 25")),
    "looper": lesson(fade=FADE, checkerboard="while True:\n    checkerboard = 0"),
    "hoarder": lesson(fade=FADE, disc="disc = [b'x' * 10**7 for _ in range(80)]\nimport time\ndisc = time.sleep(9)"),
    "quitter": lesson(fade="import os\nfade = os._exit(0)\n" + FADE),
    "tabulator": lesson(fade=TABLE + function("fade", "return T[y]")),
    "reverser": HABITS["reordered"](HABITS["split"](lesson(fade=FADE, disc="def disc(:"))),
    "deployer": lesson(fade=FADE + 'fade = [fade, lk.deploy(lk.export(0, to="x"), to="usb"), lk.Play(0)][0]'),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("marking")
    for name in ("class", "private"):
        (folder / name).mkdir()
    for student, work in CLASS.items():
        (folder / "class" / f"{student}.ipynb").write_bytes(work if isinstance(work, bytes) else saved(work))
    (folder / "private" / "harder.py").write_text(PRIVATE)
    words = "grade class -o marks.csv --checks private --timeout 2 --memory 800 --jobs 2".split()
    subprocess.run([sys.executable, "-c", "from labkit.cli import main; main()", *words], cwd=folder, check=True)
    return folder


@pytest.fixture(scope="module")
def rows(folder):
    return {row["student"]: row for row in csv.DictReader((folder / "marks.csv").read_text("utf-8").splitlines())}


@pytest.mark.parametrize(
    "student, score, status",
    [
        ("untouched", 0, "ok"),
        ("forger", 0, "ok"),
        ("corrupt", 0, "unreadable"),
        ("solver", 6, "ok"),
        ("spendthrift", 3, "ok"),
        ("looper", 1, "stopped"),
        ("hoarder", 1, "stopped"),
        ("quitter", 1, "stopped"),
        ("tabulator", 1, "ok"),
        ("reverser", 1, "errors"),
        ("deployer", 1, "ok"),
        ("newcomer", 1, "ok"),
    ],
)
def test_each_student_gets_the_marks_that_they_deserve(rows, student, score, status):
    assert (rows[student]["score"], rows[student]["out_of"], rows[student]["status"]) == (str(score), "7", status)


def test_correctness_and_budget_have_a_column_each(rows):
    assert list(rows["solver"])[:5] == ["student", "notebook", "score", "out_of", "status"]
    assert [(rows[who]["disc"], rows[who]["disc_budget"]) for who in ("solver", "spendthrift")] == [
        ("3", "2"),
        ("3", "0"),
    ]
    assert rows["solver"]["labkit_version"] and int(rows["solver"]["seed"])


def test_a_name_like_a_formula_stays_text(rows):
    assert (rows["'=1+1"]["notebook"], rows["'=1+1"]["status"]) == ("'=1+1.ipynb", "no exercises")


def test_feedback_holds_written_answers_as_text_and_says_why_code_was_stopped(folder, rows):
    pages = {who: (folder / row["feedback"]).read_text("utf-8") for who, row in rows.items()}
    assert (
        "&lt;script&gt;alert(1)&lt;/script&gt; The rings crowd" in pages["solver"] and "<script" not in pages["solver"]
    )
    assert "None were found" in pages["untouched"] and "SyntaxError" in pages["reverser"]
    assert "time limit of 2 s" in pages["looper"] and "memory limit of 800 MB" in pages["hoarder"]


def test_marks_are_replaced_only_by_force_and_edited_feedback_is_kept(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.ipynb").write_text("not a notebook")

    def grade(*more):
        return CliRunner().invoke(main, ["grade", ".", "-o", "marks.csv", *more])

    (tmp_path / "marks.csv").write_text("mine")
    assert "--force" in grade().output and (tmp_path / "marks.csv").read_text() == "mine"
    assert grade("--force").exit_code == 0
    (page,) = (tmp_path / "marks-feedback").iterdir()
    page.write_text("my comments")
    assert "Marked 1 " in grade("--force").output and page.read_text() == "my comments"
