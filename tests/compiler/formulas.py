"""Chip functions made from a list of formulas, so that CPython can work out the very same text."""

import itertools
import linecache
import math

import numpy as np

import labkit as lk
from labkit import compiler

NAMES = {name: getattr(lk, name) for name in compiler.__all__ if name in lk.__all__ and name != "pow"} | {"math": math}
_numbers = itertools.count()


def defined(text, **names):
    """The function `f` that `text` defines, as a chip function. Its `.python` is the plain one."""
    path = f"<formulas {next(_numbers)}>"
    linecache.cache[path] = (len(text), None, text.splitlines(True), path)
    exec(compile(text, path, "exec"), scope := NAMES | names | {"__name__": "formulas"})
    return lk.onchip(scope["f"])


def one(parameters, result, formula, **names):
    return defined(f"def f({parameters}) -> {result}:\n    return {formula}\n", **names)


def several(parameters, formulas, **names):
    """`formulas` has a line for each result: its type, a colon, and its text."""
    kinds, texts = zip(*(line.strip().split(": ", 1) for line in formulas.strip().splitlines()), strict=True)
    made = one(parameters, f"tuple[{', '.join(kinds)}]", f"({', '.join(texts)},)", **names)
    made.texts = texts
    return made


def assert_same_on_each_core(function, *args):
    """NaNs count as the same, since their bits are not defined."""
    here = function(*args)
    for board in ("uno", "hallowing-m0", "nucleo-c562re"):
        there = lk.measure(function, *args, board=board).results
        for text, ours, theirs in zip(function.texts, here, there, strict=True):
            ours, theirs = np.asarray(ours), np.asarray(theirs)
            np.testing.assert_array_equal(theirs, ours, f"{text} on {board}")
            assert (np.signbit(ours) == np.signbit(theirs))[ours == ours].all(), f"{text} on {board}"
