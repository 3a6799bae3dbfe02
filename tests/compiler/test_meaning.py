"""Everyday Python gives CPython's answer, in the notebook and on a virtual chip."""

import re
from pathlib import Path

import numpy as np
import pytest

import labkit as lk
from tests.compiler.oracle import KINDS, in_python, on_chip

TEXT = (Path(__file__).parent / "everyday.txt").read_text(encoding="utf-8")
SHARED, *CASES = re.split(r"\n\n\n(?=@onchip\ndef \w+\(n: u8\))", TEXT)
NAMES = [re.search(r"def (\w+)", case)[1] for case in CASES]
INPUTS = [0, 1, 2, 3, 7, 20, 100, 255]


@pytest.fixture(scope="module")
def python():
    return in_python(TEXT, kinds=dict.fromkeys(KINDS, int))


@pytest.mark.parametrize(("name", "case"), list(zip(NAMES, CASES, strict=True)), ids=NAMES)
def test_the_notebook_gives_pythons_answer(name, case, python, tmp_path):
    function = on_chip(f"{SHARED}\n{case}", tmp_path)[name]
    assert function(np.array(INPUTS)).tolist() == [python[name](n) for n in INPUTS]


@pytest.mark.parametrize("board", ["uno", "nucleo-c562re"])
@pytest.mark.parametrize("part", range(3))
def test_a_virtual_chip_gives_pythons_answers(part, board, python, tmp_path):
    names = NAMES[part::3]
    every = f"@onchip\ndef every(which: u8, n: u8) -> i32:\n    return ({', '.join(names)},)[which](n)\n"
    every = on_chip(f"{TEXT}\n{every}".replace("@onchip\n", "@onchip(inline=False)\n"), tmp_path)["every"]
    results = lk.measure(every, np.arange(len(names))[:, None], np.array(INPUTS), board=board).results
    assert dict(zip(names, results.tolist(), strict=True)) == {name: list(map(python[name], INPUTS)) for name in names}
