"""While no value leaves a type that the text names, a chip function gives CPython's answer or refuses."""

import os
import random
from collections import Counter

import numpy as np
import pytest

import labkit as lk
from labkit.compiler.faults import Overflow
from tests.compiler.oracle import LeftItsType, in_python, on_chip
from tests.compiler.people import SHARED, Person, arguments

PROGRAMS = 15 * int(os.environ.get("LABKIT_RANDOM_PROGRAMS", "6"))
FIRST = int(os.environ.get("LABKIT_FIRST_PROGRAM", "0"))


def judged(seed, folder, board=None):
    """How many of a random program's runs agreed with CPython, were stopped, or were of a refused program."""
    person = Person(seed)
    text = person.function()
    python, rows = in_python(SHARED + text, person.inferred)["program"], {}
    for row in map(arguments, [random.Random(seed)] * 40):
        try:
            rows[tuple(row)] = int(python(*row))
        except (LeftItsType, ZeroDivisionError, ValueError):
            continue
    try:
        function = on_chip(SHARED + text, folder, f"program_{seed}")["program"]
    except lk.CompileError:
        return Counter(refused=len(rows))
    agreed = {}
    for row, expected in rows.items():
        try:
            agreed[row] = function(*row)
        except Overflow:
            continue
        assert agreed[row] == expected, f"seed {seed}, program{row}\n{text}"
    if board and agreed:
        results = lk.measure(function, *np.array(list(agreed)).T, board=board).results
        assert results.tolist() == list(agreed.values()), f"seed {seed}\n{text}"
    return Counter(agreed=len(agreed), stopped=len(rows) - len(agreed))


def test_the_notebook_agrees_with_cpython_and_seldom_refuses(tmp_path):
    runs = sum((judged(seed, tmp_path) for seed in range(FIRST, FIRST + PROGRAMS)), Counter())
    assert runs["agreed"] > 0.7 * runs.total() > 10 * PROGRAMS


@pytest.mark.parametrize("board", ["uno", "hallowing-m0"])
def test_a_virtual_chip_agrees_with_cpython(board, tmp_path):
    assert sum((judged(seed, tmp_path, board) for seed in range(FIRST, FIRST + PROGRAMS // 20)), Counter())["agreed"]
