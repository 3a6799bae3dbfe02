"""An everyday form costs no more cycles than the loop or the assignments that it stands for."""

import textwrap

import numpy as np
import pytest

import labkit as lk
from tests.compiler.oracle import on_chip

AROUND = """
POINTS = [20, 50, 1000, 3]
POINTS_ARRAY = np.array(POINTS, np.int16)
STEPS = ((1, 0), (0, 1), (-1, 0), (0, -1))
DX, DY = np.array(STEPS, np.int8).T.copy()
class Mode(enum.Enum):
    MENU = 1
    PLAY = 2
    OVER = 3
class Rock(Record):
    x: i16
    speed: i16 = 3
    alive: bool
    def moved(self) -> i16:
        self.x += self.speed
        return self.x
class World(Record):
    xs: Array[u8, 16]
    ys: Array[i16, 16]
    rocks: Array[Rock, 8]
    mode: Mode
    code: u8
@onchip
def moved(rock: Rock) -> i16:
    rock.x += rock.speed
    return rock.x
@onchip
def made(x: i16) -> Rock:
    return Rock(x, alive=True)
@onchip
def fill(rock: Rock, x: i16) -> None:
    rock.speed = 3
    rock.x = x
    rock.alive = True
"""
ADD = "total: i16 = 0\nfor {}:\n    total += {}\nreturn total"
SET = "rock = w.rocks[n & 7]\nrock.speed = 3\nrock.x = i16(n)\nrock.alive = True\nreturn 0"
PAIRS = {
    "for": (ADD.format("y in w.ys", "y"), ADD.format("i in range(16)", "w.ys[i]")),
    "enumerate": (ADD.format("i, y in enumerate(w.ys)", "i ^ y"), ADD.format("i in range(16)", "i ^ w.ys[i]")),
    "zip": (ADD.format("x, y in zip(w.xs, w.ys)", "x ^ y"), ADD.format("i in range(16)", "i16(w.xs[i]) ^ w.ys[i]")),
    "reversed": (
        ADD.format("y in reversed(w.ys)", "total ^ y"),
        ADD.format("i in range(15, -1, -1)", "total ^ w.ys[i]"),
    ),
    "slice": (ADD.format("y in w.ys[:n]", "y"), ADD.format("i in range(min(i16(n), 16))", "w.ys[i]")),
    "tuples": (
        ADD.format("dx, dy in STEPS", "dx * n + dy"),
        ADD.format("i in range(4)", "i16(DX[i]) * i16(n) + i16(DY[i])"),
    ),
    "sum": ("return sum(w.xs)", ADD.format("i in range(16)", "i16(w.xs[i])")),
    "any": (
        "return any(rock.x > n for rock in w.rocks)",
        "for i in range(8):\n    if w.rocks[i].x > i16(n):\n        return 1\nreturn 0",
    ),
    "in": ("return n in (1, 7, 20)", "return i16(n == 1 or n == 7 or n == 20)"),
    "table": ("return POINTS[n & 3]", "return POINTS_ARRAY[n & 3]"),
    "method": ("return w.rocks[n & 7].moved()", "return moved(w.rocks[n & 7])"),
    "constructor": ("w.rocks[n & 7] = Rock(x=n, alive=True)\nreturn 0", SET),
    "result": ("w.rocks[n & 7] = made(n)\nreturn 0", "fill(w.rocks[n & 7], i16(n))\nreturn 0"),
    "match": (
        "match w.mode:\n    case Mode.MENU:\n        return n\n    case Mode.PLAY:\n        return 7\n    "
        "case Mode.OVER:\n        return w.ys[0]",
        "if w.code == 0:\n    return i16(n)\nelif w.code == 1:\n    return 7\nreturn w.ys[0]",
    ),
    "assert": ("assert n < 250\nreturn n", "return i16(n)"),
    "widening": ("w.ys[0] += n * 10\nreturn min(w.xs[0], n)", "w.ys[0] += i16(n) * 10\nreturn i16(min(w.xs[0], n))"),
}


@pytest.mark.parametrize("name", PAIRS)
def test_a_form_is_as_quick_on_the_uno_as_its_long_hand(name, tmp_path):
    bodies = (textwrap.indent(body, "    ") for body in PAIRS[name])
    text = "".join(f"@onchip\ndef f{at}(w: World, n: u8) -> i16:\n{body}\n" for at, body in enumerate(bodies))
    names = on_chip(AROUND + text, tmp_path)
    world = names["World"](xs=np.arange(16) * 9, ys=np.arange(16) * 70 - 300)
    world.rocks[5].x = 15
    short, long = (lk.measure(names[f], world, np.array([1, 7, 20, 200])) for f in ("f0", "f1"))
    assert short.results.tolist() == long.results.tolist()
    assert short.cycles.sum() <= long.cycles.sum()
