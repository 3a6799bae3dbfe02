"""Calling a chip function from Python, and on a chip with the same arguments."""

import _thread
import collections
import enum
import pathlib
import threading
import time
from collections.abc import Callable
from typing import TypeVar

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import labkit as lk
from labkit import Array, Param, Record, copy, f32, i16, i32, onchip, u8, u32, vec2
from labkit.compiler.host import call
from tests.compiler.programs import load

T = TypeVar("T")
Q = lk.Fixed[i16, 8]
MASK = np.array(Image.frombytes("L", (3, 1), bytes([255, 0, 255])).convert("1"))
TABLE = np.arange(4, dtype=np.int16)
BOARDS = ["uno", "hallowing-m0"]


class Ball(Record):
    lit: bool
    xs: Array[i32, 3]


class World(Record):
    tag: u8
    balls: Array[Ball, 2]


@onchip
def smear(target: Array[i32], source: Array[i32]) -> i32:
    for i in range(len(target)):
        target[i] = source[i] + source[0]
    return target[len(target) - 1]


@pytest.mark.parametrize("board", BOARDS)
def test_any_byte_but_zero_is_true(board):
    flags = MASK[0].view(np.uint8) * np.array([2, 1, 1], np.uint8)
    odd_ones = flags.view(bool)  # the bytes 254, 0 and 255

    @onchip
    def count(x: u8, flag: bool, row: Array[bool]) -> tuple[u8, u8, u8, bool]:
        return u8(MASK[0, x]), u8(flag), u8(row[x]), not flag

    args = np.arange(3), odd_ones, odd_ones
    for results in count(*args), lk.measure(count, *args, board=board).results:
        assert [result.view(np.uint8).tolist() for result in results] == [[1, 0, 1]] * 3 + [[0, 1, 0]]


@pytest.mark.parametrize("board", BOARDS)
@pytest.mark.parametrize("parts", [lambda a: (a, a), lambda a: (a[1:], a[:-1]), lambda a: (a[:2], a[2:])])
def test_arguments_that_overlap_do_so_on_the_chip_too(parts, board):
    values = np.array([1, 2, 3, 4], np.int32)
    on_chip = lk.measure(smear, *parts(values), board=board).results
    assert values.tolist() == [1, 2, 3, 4]
    in_python = smear.python(*parts(values.copy()))
    assert on_chip == smear(*parts(values)) == in_python


def test_a_part_of_a_record_is_found_on_a_chip_that_pads_records_differently():
    @onchip
    def poke(xs: Array[i32], world: World, ball: Ball) -> i32:
        xs[0] = 7
        return world.balls[1].xs[1] * 10 + ball.xs[1]

    world = World()
    assert lk.measure(poke, world.balls[1].xs[1:], world, world.balls[1]).results == 77


def test_an_overlap_that_a_chip_cannot_follow_is_refused():
    values, grid = np.arange(4, dtype=np.int32), np.zeros((2, 2), np.int16)
    flipped = grid.T

    @onchip
    def poke(rows: Array[i16, 2, 2]) -> i16:
        rows[0, 1] = 5
        return flipped[1, 0]

    assert poke(grid.copy()) == 0
    for attempt in (lambda: smear(values, values[::-1]), lambda: poke(grid), lambda: lk.measure(poke, grid)):
        with pytest.raises(TypeError, match="is a view of that"):
            attempt()


def test_values_are_taken_before_the_calls_write_over_them():
    @onchip
    def add_to_last(xs: Array[i16], x: i16) -> i16:
        xs[len(xs) - 1] += x
        return x

    xs = np.array([1, 2, 3], np.int16)
    assert lk.measure(add_to_last, xs, xs).results.tolist() == add_to_last(xs, xs).tolist() == [1, 2, 3]


@pytest.mark.parametrize("guards", [True, False])
def test_measuring_raises_what_the_call_would_and_prints_nothing(guards, capsys):
    @onchip(guards=guards)
    def look(i: u8) -> i16:
        print(i)
        return TABLE[i]

    with pytest.raises(IndexError, match="Index 4 is outside"):
        lk.measure(look, np.arange(6))
    assert not capsys.readouterr().out


def test_an_endless_loop_of_copies_is_stopped_by_the_guard():
    @onchip
    def stuck(a: Array[u8, 32768], b: Array[u8, 32768]) -> None:
        n = 0
        while n < 10:
            copy(a, b)

    with pytest.raises(RuntimeError, match="while n < 10"):
        stuck(Array[u8, 32768](), Array[u8, 32768]())


LONG_CALLS = {
    "unguarded": "@onchip(guards=False)\ndef f(a: Array[u8]):\n    while a[0] == 0:\n        a[1] += a[2] + 1\n",
    "short loops": "@onchip(guards=False)\ndef f(a: Array[u8]):\n    for _ in range(30000):\n"
    "        for _ in range(30000):\n            for k in range(30000):\n                a[k] += a[a[k]]\n",
    "no loops": "@onchip\ndef f0(a: Array[u8]):\n    a[a[0]] += 1\n"
    + "".join(f"@onchip\ndef f{n + 1}(a: Array[u8]):\n    f{n}(a)\n    f{n}(a)\n" for n in range(45))
    + "f = f45",
}


@pytest.mark.parametrize("text", LONG_CALLS.values(), ids=LONG_CALLS)
def test_an_interrupt_from_another_thread_ends_any_call(text, tmp_path):
    """That is how Jupyter interrupts on Windows."""
    function = load(text, tmp_path)["f"]
    bound = call.bind(function, (np.zeros(30000, np.uint8),), {})
    kernel = call.kernel_for(bound.function, call.Checks.USUAL)
    threading.Timer(0.1, _thread.interrupt_main).start()
    began = time.thread_time()
    with pytest.raises(KeyboardInterrupt):
        kernel.run(bound.columns())
    assert time.thread_time() - began < 1


@onchip
def mixed(
    whole: i16, real: f32, flag: bool, pair: tuple[u8, vec2], extra: u32 = 7, part: Q = 0.5
) -> tuple[i16, vec2, bool, u32, Q]:
    return whole, pair[1] * real + f32(pair[0]), flag, extra, part


def outcome(function, *args, **kwargs):
    try:
        return repr(function(*args, **kwargs))
    except lk.LabkitError as error:
        return str(error)


NUMBERS = st.one_of(
    st.integers(-3, 3), st.integers(-(2**33), 2**33), st.booleans(), st.floats(width=32), st.sampled_from([None, "1"]),
    st.integers(0, 255).map(np.uint8), st.floats(width=32).map(np.float64), st.just(np.array(1)),
    st.floats(-129, 129), st.integers(-9, 9).map(Q),
)  # fmt: skip


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.sampled_from(["whole", "real", "flag", "pair", "extra", "part"]), NUMBERS, NUMBERS)
def test_a_repeated_call_does_what_a_first_one_would(name, first, second):
    mixed._shortcuts.clear()
    usual = {"real": 1.5, "flag": True, "pair": (2, vec2(1, 2))}
    for value in (1, first, second, first):
        named = usual | {name: (value, (0.5, 1)) if name == "pair" else value}
        args = [named.pop("whole", 3)]
        assert outcome(mixed, *args, **named) == outcome(mixed.checked, *args, **named)


def test_a_repeated_call_skips_the_ordinary_way_but_follows_every_change(monkeypatch):
    gain, world, table, step = Param(i16, 2), World(), np.array([5, 0, 6], np.int16)[::2], 1

    @onchip
    def same(x: T) -> T:
        return x

    @onchip
    def total(through: Callable, xs: Array[i16], ball: Ball) -> i16:
        return through(xs[len(xs) - 1]) * gain + table[1] + i16(world.tag) + i16(ball.lit) + step

    assert total(same, TABLE, Ball()) == 13
    with monkeypatch.context() as patched:
        patched.setattr(call, "call", None)
        gain.value, world.tag, table[1] = 3, 10, 7
        assert total(same, TABLE + 1, Ball(lit=True)) == 31
    step = 101
    assert total(same, TABLE, Ball()) == 127
    assert [total(same, xs, Ball()) for xs in (TABLE[:2], TABLE[::-1], TABLE.astype(np.int8))] == [121, 118, 127]
    assert [same(x) for x in (1, 1.5, np.int32(70000)) * 2] == [1, 1.5, 70000] * 2


def test_a_repeated_call_takes_each_text_and_each_param_as_it_is():
    @onchip
    def letter(text: Array[u8], at: u8) -> u8:
        return text[len(text) - 1 - at]

    at = Param(u8, 0)
    assert [chr(letter(text, at)) for text in ("ab", "cd", "efg", "hi")] == list("bdgi")
    at.value = 1
    assert chr(letter("ab", at)) == "a"
    with pytest.raises(TypeError, match="is u8, not i16"):
        letter("ab", Param(i16, 0))


def test_a_repeated_call_still_has_its_guards():
    @onchip
    def store(xs: Array[i16], i: i16) -> None:
        xs[i] = 1

    xs = np.zeros(2, np.int16)
    store(xs, 0)
    with pytest.raises(IndexError, match="Index 2"):
        store(xs, 2)
    store(xs, 1)
    assert xs.tolist() == [1, 1]
    xs.flags.writeable = False
    with pytest.raises(TypeError, match="writable"):
        store(xs, 0)


class Level:
    def __init__(self):
        self.walls, self.count = [1], 1

    def __len__(self):
        return self.count

    @property
    def depth(self):
        return self.count * 1000


CHANGES = {
    "len(THING)": [
        ({1: 1}, lambda thing: thing.update({2: 2})),
        ({1}, lambda thing: thing.add(2)),
        (bytearray(1), lambda thing: thing.append(1)),
        (collections.deque([1]), lambda thing: thing.append(1)),
        (Level(), lambda thing: setattr(thing, "count", 2)),
        (np.zeros((1, 2), np.int16), lambda thing: thing.resize((2, 1), refcheck=False)),
    ],
    "THING + 0": [(np.array(1, kind), lambda thing: thing.fill(2)) for kind in (np.int16, np.int64)],
    "THING[0][1]": [(([0, 1],), lambda thing: thing[0].reverse())],
    "THING['a']": [({"a": 1}, lambda thing: thing.update(a=2))],
    "len(THING.walls)": [(Level(), lambda thing: thing.walls.append(1))],
    "THING.depth": [(Level(), lambda thing: setattr(thing, "count", 2))],
}


@pytest.mark.parametrize(("text", "thing", "change"), [(text, *row) for text in CHANGES for row in CHANGES[text]])
def test_whatever_is_changed_in_place_is_seen_by_the_next_call(text, thing, change, tmp_path):
    function = load(f"@onchip\ndef f() -> i16:\n    return {text}\nTHING = None\n", tmp_path)["f"]
    function.python.__globals__["THING"] = thing
    before = function()
    assert before == function() == function.python()
    checked = function.checked_form()
    assert function.checked_form() is checked
    change(thing)
    assert function() == function() == function.python() != before


def test_a_new_global_that_hides_a_built_in_is_seen(tmp_path):
    names = load(
        "@onchip\ndef f(x: i16) -> i16:\n    return abs(x)\n@onchip\ndef g(x: i16) -> i16:\n    return 9\n", tmp_path
    )
    assert [names["f"](-1), names["f"](-1)] == [1, 1]
    names["f"].python.__globals__["abs"] = names["g"]
    assert names["f"](-1) == 9


class Way(enum.Enum):
    LEFT = "left"
    RIGHT = "right"


@pytest.mark.parametrize("board", BOARDS)
def test_records_and_members_come_back_from_repeated_calls_and_from_a_chip(board):
    @onchip
    def turned(way: Way) -> Way:
        return Way.LEFT if way == Way.RIGHT else Way.RIGHT

    @onchip
    def made(tag: u8) -> World:
        world = World(tag=tag)
        world.balls[1].xs[2] = 70000
        return world

    assert [turned(way) for way in (*Way, Way.LEFT)] == [Way.RIGHT, Way.LEFT, Way.RIGHT]
    worlds = [made(1), made(2), made(3), lk.measure(made, 4, board=board).results, lk.steps(made, 5)[-1].result]
    assert [(world.tag, world.balls[1].xs[2]) for world in worlds] == [(tag, 70000) for tag in range(1, 6)]


def test_a_repeated_call_notices_that_its_arguments_now_overlap():
    @onchip
    def renew(world: World, ball: Ball) -> bool:
        world.balls[0] = Ball()
        return ball.lit

    world = World()
    assert [renew(world, Ball(lit=True)) for _ in range(2)] == [True, True]
    world.balls[0].lit = True
    first_way = outcome(renew.checked, other := world.__copy__(), other.balls[0])
    assert outcome(renew, world, world.balls[0]) == first_way != "False"


def test_text_that_has_moved_since_it_was_imported_is_not_taken_for_the_function(tmp_path):
    maker = "def make():\n    @onchip\n    def {}() -> i16:\n        return {}\n    return {}\n"
    make = load(maker.format("one", 1, "one"), tmp_path)["make"]
    path = pathlib.Path(make.__code__.co_filename)
    path.write_text(path.read_text().replace(maker.format("one", 1, "one"), maker.format("other", 2, "other")))
    with pytest.raises(lk.CompileError, match="edited since it was imported"):
        make()


def test_a_variables_annotation_may_name_a_variable_of_the_enclosing_function():
    def doubler(T):  # and not the T of this module
        @onchip
        def double(x: u8) -> i32:
            y: T = x
            return i32(y + y)

        return double

    assert [doubler(kind)(200) for kind in (u8, i16)] == [144, 400]


def test_an_array_as_part_of_a_tuple_is_refused_by_name():
    @onchip
    def first(pair: tuple[i16, i16]) -> i16:
        return pair[0]

    with pytest.raises(lk.LabkitError, match="one value, not an array"):
        first((np.array([1, 0]), 2))
