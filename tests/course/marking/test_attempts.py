import pytest
from hypothesis import given
from hypothesis import strategies as st

from labkit.course.cells import Cell
from labkit.course.marking.attempts import Notebook
from labkit.course.marking.statements import statements_of


def attempts(*cells):
    notebook = Notebook(statements_of([Cell("code", text, "") for text in cells]))
    return ["".join(notebook.statements[at].text for at in each.steps) for each in notebook.attempts("f")]


ANSWER = "@onchip\ndef f(x):\n    y = x % 2\n    return y\n"


@pytest.mark.parametrize(
    "cells",
    [
        ["@onchip", "def f(x):\n    y = x % 2\n    return y"],
        ["@onchip\ndef f(x):", "    y = x % 2\n    return y"],
        ["@onchip\ndef f(x):\n    y = x % 2", "    return y"],
        ["%%time\n" + ANSWER],
        ["%matplotlib inline\n!ls\nf?\n" + ANSWER],
        ["def broken(:\n    pass\n" + ANSWER + "x = = 1"],
        [ANSWER, "@onchip\ndef f(x): ..."],
        ["while True: pass", "y = 1; x = 2", ANSWER, "lk.Play(f)", "%%bash\nf=1"],
    ],
)
def test_the_answer_alone_is_found_however_its_cells_were_treated(cells):
    assert attempts(*cells) == [ANSWER]


def test_what_fills_a_table_is_run_and_what_looks_at_it_is_not():
    needed = "T = [0]\ndef fill():\n    T[0] = 1\nfill()\ndef f():\n    return T[0]\n"
    assert attempts(needed, "print(T)\nlk.Plot(T)", "other = 3") == [needed]


def test_a_name_that_is_reused_after_its_check_is_also_tried_as_the_check_saw_it():
    assert attempts(ANSWER, 'lk.check("f", f)', "f = 3") == [ANSWER + "f = 3\n", ANSWER]


def test_an_answer_may_have_any_name_that_its_check_gives():
    assert attempts("def mine(): pass", "lk.check('f', mine)")[0] == "def mine(): pass\n"


@given(st.lists(st.text("fx=(:'\"\\\n @%é;#\0\f", max_size=12), max_size=4), st.booleans())
def test_no_other_cells_lose_the_answer(others, first):
    cells = [ANSWER, "pass", *others] if first else [*others, "pass", ANSWER]
    assert ANSWER in attempts(*cells)[0]
