import textwrap

import pytest

from labkit import CompileError, LabkitError
from tests.compiler.programs import load

AROUND = """
import math
import numpy as np
from labkit import Record, copy, vec2
TABLE = np.arange(4, dtype=np.uint8)
WIDE = np.arange(4)
OPTIONS = {"speed": 1}
count = 0
class Ball(Record):
    x: i16
    def move(self): ...
def plain(x): return x
@onchip
def poke(xs: Array[u8]) -> None:
    xs[0] = 1
"""
REFUSED = {
    "return x + small": "mixes i16 and u8",
    "return x + 40000": "40000 does not fit i16",
    "return x * 0.5": "0.5 is a float",
    "return x / 2": "`/` is for f32",
    "return x ** 2": "x * x",
    "return small": "write i16(...)",
    "return x + (x > 0)": "mixes i16 and bool",
    "return x or 1": "joins bools",
    "return i16(real // 2.0)": "floor(a / b)",
    "return [x][0]": "no heap",
    "return int(real)": "i16(x)",
    "return i16(math.sin(real))": "from labkit import sin",
    "return plain(x)": "Put @onchip",
    "return f(x, small, real)": "cannot call itself",
    "return smal": "Did you mean `small`?",
    "return i16(cos(real))": "Import it: `from labkit import cos`",
    "return WIDE[0]": "astype",
    "return x in (1, 2)": "compares with",
    "TABLE[0] = 1\nreturn x": "flash",
    "poke(TABLE)\nreturn x": "flash",
    "poke(x)\nreturn x": "is Array[u8], not i16",
    "poke()\nreturn x": "missing a required argument",
    "a = Ball()\nb = a\nreturn b.x": "copy(target, source)",
    "a = Ball()\nb = Ball()\nb = a\nreturn b.x": "copy(target, source)",
    "a = Array[Ball, 2]()\na[0] = a[1]\nreturn x": "copy(target, source)",
    "a = Ball()\nreturn a.y": "has no field `y`",
    "v = vec2(real, real)\nv.x = 1.0\nreturn x": "cannot be changed",
    "if x > 0:\n    y = x\nreturn y": "may have no value",
    "if x > 0:\n    return x": "without returning i16",
    "for i in range(3):\n    i += 1\nreturn x": "The loop sets `i`",
    "for i in range(3):\n    pass\nreturn i": "ends with its loop",
    "for v in TABLE:\n    pass\nreturn x": "range(len(xs))",
    "for i in range(0, 9, x):\n    pass\nreturn x": "step must be known",
    "y = x\ny = small\nreturn y": "This is u8, where i16",
    "y = 70000\nreturn x": "70000 does not fit i16",
    "x + 1\nreturn x": "thrown away",
    "a, b = x\nreturn x": "cannot be unpacked",
    "big = Array[u8, 1000, 1000]()\nreturn x": "more RAM than any board",
    "return x + (1 << 10**9)": "too large",
    "count += 1\nreturn x": "not the `count` outside",
    "return sum(TABLE)": "Write a for loop",
    "return np.int16(real)": "Write i16(x)",
    "return np.median(TABLE)": "beforehand, or write a function of your own",
    "a = np.zeros(3)\nreturn x": "Array[i16, 8]()",
    "a = Ball()\na.move()\nreturn x": "no methods",
    "return Ball.x": "is the class",
    "return OPTIONS['speed']": "no dicts",
    "print('x is %d' % x)\nreturn x": 'f"x is {x}"',
    "return i16(small & -257)": "-257 does not fit u8",
    "try:\n    return x\nexcept Exception:\n    return 0": "no exceptions",
}


@pytest.mark.parametrize(("body", "advice"), REFUSED.items())
def test_code_outside_the_subset_is_refused_when_the_cell_runs_with_a_caret_and_advice(body, advice, tmp_path):
    text = f"{AROUND}@onchip\ndef f(x: i16, small: u8, real: f32) -> i16:\n{textwrap.indent(body, '    ')}\n"
    with pytest.raises(CompileError) as refusal:
        load(text, tmp_path)
    assert advice in str(refusal.value)
    assert "in f, line " in str(refusal.value)
    assert set(str(refusal.value).splitlines()[-1].strip()) == {"^"}


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("@onchip\ndef f(x) -> i16:\n    return x", "`x` needs a type"),
        ("@onchip\ndef f(x: int) -> i16:\n    return x", "Say how wide"),
        ("@onchip\ndef f(x: i16):\n    return x", "-> i16"),
        ("@onchip\ndef f(x: Array[u8, 2]) -> Array[u8, 2]:\n    return x", "cannot be returned"),
        ("@onchip\ndef f(x: i16) -> (i16, u8):\n    return x, 1", "tuple[i16, u8]"),
        ("@onchip\ndef f(x: f32) -> f32:\n    return x\nf([1, None])", "is f32, not list"),
        ("@onchip\ndef f(x: tuple[i16, u8]) -> i16:\n    return x[0]\nf(1)", "2 values"),
        (f"{AROUND}@onchip\ndef f(b: Ball) -> i16:\n    return b.x\nf(Ball)", "not the class"),
        ("from labkit import Record\nclass S(Record):\n    x: i16\nS(1)", "Name each value"),
        ("Array[u8, 2]([1, 2])", "np.array"),
        ("from labkit import Record\nclass S(Record):\n    x: i16 = 3", "S(x=3)"),
        ("from labkit import Record\nclass S(Record):\n    x: Array[u8]", "needs a length"),
        (
            "@onchip\ndef f(x: i16) -> i16:\n    return g(x)\n@onchip\ndef g(x: i16) -> i16:\n    return f(x)\nf(1)",
            "calling itself",
        ),
    ],
)
def test_a_wrong_definition_says_what_to_write(text, advice, tmp_path):
    with pytest.raises(LabkitError) as refusal:
        load(text, tmp_path)
    assert advice in str(refusal.value)


def test_the_caret_stands_under_the_fault_after_accented_names(tmp_path):
    with pytest.raises(CompileError) as refusal:
        load("@onchip\ndef f(é: i16) -> i16:\n    return é + é / 2\n", tmp_path)
    assert str(refusal.value).splitlines()[-2:] == ["    return é + é / 2", "               ^^^^^"]
