"""Chip functions under IPython's magics. Each test is a shell in a process of its own."""

import subprocess
import sys

SHELL = """
import os, pathlib, sys
from IPython.core.interactiveshell import InteractiveShell
sys.path.insert(0, ".")
shell, edits = InteractiveShell.instance(), 0

def save(text):
    global edits
    (path := pathlib.Path("mine.py")).write_text("from labkit import Record, i16, i32, onchip\\n" + text)
    edits += 1
    os.utime(path, (1e9 + 10 * edits, 1e9 + 10 * edits))

shell.user_ns["save"] = save
for cell in {cells!r}:
    shell.run_cell(cell)
"""


def printed(folder, *cells):
    (folder / "shell.py").write_text(SHELL.format(cells=cells))
    done = subprocess.run([sys.executable, "-B", "shell.py"], cwd=folder, capture_output=True, text=True, check=True)
    return [line for line in done.stdout.splitlines() if not line.startswith(("CPU", "Wall"))]


def module(step=1, offset=0, fields="x: i16"):
    return (
        f"OFFSET = {offset}\nclass Ball(Record):\n    {fields}\n"
        f"@onchip\ndef bump(x: i16) -> i16:\n    return x + {step} + OFFSET\n"
        "@onchip\ndef place(ball: Ball) -> i16:\n    return ball.x\n"
    )


def test_autoreload_reaches_an_imported_chip_function_and_its_callers(tmp_path):
    show = "print(bump(0), bump(0), twice(0), twice(0), mine.bump(0), '+ 7' in twice.c_source, place(Ball(x=3)))"
    lines = printed(
        tmp_path,
        f"save({module()!r})",
        "%load_ext autoreload\n%autoreload 2",
        "import mine\nfrom mine import Ball, bump, place\nfrom labkit import i16, onchip",
        "@onchip\ndef twice(x: i16) -> i16:\n    return bump(bump(x))\nball = Ball(x=5)",
        *(show, f"save({module(step=7)!r})", show, f"save({module(step=7, offset=100)!r})", show),
        "print(place(ball))",
        f"save({module(fields='wide: i32; x: i16')!r})",
        show,
        "try:\n    place(ball)\nexcept TypeError as error:\n    print(error)",
    )
    assert lines[:5] == [
        "1 1 2 2 1 False 3", "7 7 14 14 7 True 3", "107 107 214 214 107 True 3", "5", "1 1 2 2 1 False 3",
    ]  # fmt: skip
    assert lines[5:] == ["This Ball was made before its class was changed. Make it again."]


TIMED = """\
%%time

from labkit import i16, onchip
%precision 3

@onchip
def outer(x: i16) -> i16:
    return inner(x) + {}  # a comment

@onchip
def inner(x: i16) -> i16:
    return x * 2

def make():
    @onchip
    def late(x: i16) -> i16:
        return x
    return late
"""


def test_a_timed_cell_can_define_chip_functions(tmp_path):
    later = "try:\n    make()\nexcept Exception as error:\n    print(error)"
    show = "print(outer(1), 'a comment' in outer.c_source)"
    lines = printed(tmp_path, TIMED.format(1), show, TIMED.format(5), show, later)
    assert lines[:2] == ["3 True", "7 True"] and "`%%time`" in lines[2]
