import subprocess
from collections.abc import Callable
from typing import TypeVar

import numba
import numpy as np
import pytest

import labkit as lk
from labkit import Array, Param, Record, copy, f32, i8, i16, i32, onchip, sqrt, u8, u16, u32, vec2, vec3
from labkit.compiler import Unsolved, driver
from labkit.compiler.host import native
from tests import tools
from tests.compiler.programs import load

T = TypeVar("T")
SQUARES = (np.arange(12) ** 2).astype(np.int16).reshape(3, 4)


class Ball(Record):
    at: vec2
    hits: u8


class World(Record):
    balls: Array[Ball, 3]
    grid: Array[i16, 3, 4]
    count: i16
    GRAVITY = 2


FROZEN = World(count=7)
FROZEN.balls[1].at = vec2(1.5, -2)


@onchip
def cubic_term(x: i16) -> i16:
    t = (x * 50) >> 10  # radians, times eight
    return t * t * t


@onchip
def bump(world: World) -> i16:
    world.count += 1
    return world.count


@onchip
def twice(function: Callable, x: T) -> T:
    return function(function(x))


@onchip
def square(x: T) -> T:
    return x * x


@onchip
def total(xs: Array[i16]) -> i32:
    result = 0
    for i in range(len(xs)):
        result += i32(xs[i])
    return result


def on_both(function, *args):
    """The result in the notebook, once the virtual chip has given the same."""
    on_chip = lk.measure(function, *args).results
    np.testing.assert_equal(here := function(*args), on_chip)
    return here


def test_every_step_wraps_at_its_own_width():
    assert on_both(cubic_term, np.array([200, 600, 700])).tolist() == [729, 24389, -27000]


def test_arrays_broadcast_and_keep_their_shape():
    @onchip
    def divide(a: i8, b: i8) -> tuple[i8, i8]:
        return a // b, a % b

    quotient, remainder = on_both(divide, np.array([[-7], [-128]]), np.array([2, 0, -1]))
    assert quotient.tolist() == [[-4, 0, 7], [-64, 0, -128]]
    assert remainder.tolist() == [[1, -7, 0], [0, -128, 0]]


@pytest.mark.parametrize("value", [32768, -32769, 1.5, np.array([1, 40000]), 10**30, float("nan")])
def test_an_argument_that_does_not_fit_raises(value):
    with pytest.raises(OverflowError, match="does not fit `x`"):
        cubic_term(value)


def test_a_local_takes_the_type_of_its_first_typed_use():
    @onchip
    def climb(step: u8) -> tuple[u8, i32]:
        level = 0
        spare = level + 1
        large = 100_000
        for _ in range(3):
            spare += step
        return spare, large

    assert climb(100) == (45, 100_000)


def test_what_wrapped_at_a_type_that_the_text_names_still_does():
    @onchip
    def wrapped(a: u8) -> tuple[u16, u8, i32]:
        phase = 0
        x = 0
        for _ in range(3):
            x = i16(a) * 300 + SQUARES[0, phase & 3]
            phase += a
        return u16(a * a), phase >> 1, i32(x)

    assert on_both(wrapped, 200) == (40_000 % 256, 600 % 256 >> 1, 60_000 - 65_536)


def test_calls_that_write_are_made_from_left_to_right():
    @onchip
    def order() -> tuple[i16, i16, i16, bool]:
        world = World()
        world.grid[0, bump(world)] = bump(world)
        world.count += bump(world)
        return world.count * 10 + bump(world), world.grid[0, 2], bump(world) - bump(world), 8 < bump(world) < 10

    assert on_both(order) == (56, 1, -1, True)


def test_one_function_serves_flash_and_ram_and_any_length():
    @onchip
    def sums(row: u8) -> tuple[i32, i32, f32]:
        world = World()
        copy(world, FROZEN)
        copy(world.grid, SQUARES)
        world.grid[row, -1] += world.count * world.GRAVITY
        ball = world.balls[1]
        return total(SQUARES[row]), total(world.grid[row]), (ball.at + FROZEN.balls[row].at).x

    assert on_both(sums, 1) == (126, 140, 3.0)
    assert total([1, 2, 3]) == 6


def test_functions_specialise_on_functions_and_on_number_types():
    @onchip
    def fourth(a: u8, b: f32) -> tuple[u8, f32]:
        return twice(square, a), twice(square, b)

    assert on_both(fourth, 5, 1.5) == (625 % 256, 5.0625)
    assert twice(square, np.int32(5)) == 625


def test_vectors_have_operators_inside_and_outside_chip_functions():
    @onchip
    def unit(v: vec3) -> vec3:
        x, y, z = v * v
        return -(2.0 * v - v) / sqrt(x + y + z)

    assert on_both(unit, vec3(0, 3, 4)) == -vec3(0, 3, 4) / 5
    assert unit(np.ones((5, 2, 3))).shape == (5, 2, 3)


def test_abs_min_and_max_of_vectors_go_component_by_component():
    @onchip
    def outside_box(p: vec3) -> vec3:
        return min(max(abs(p) - 1.0, 0.0), vec3(9, 9, 2))

    assert outside_box(vec3(-3, 0.5, 7)) == vec3(2, 0, 2)


def test_records_are_shared_with_python_and_check_what_is_stored():
    world = World(count=4)
    assert (bump(world), world.count) == (5, 5)
    with pytest.raises(OverflowError, match="Ball.hits"):
        world.balls[0].hits = 256
    with pytest.raises(AttributeError, match="no field 'cuont'"):
        world.cuont = 1


def test_a_loop_works_its_end_out_once_and_never_wraps_round():
    @onchip
    def passes(end: u8) -> u16:
        count = 0
        for _ in range(u8(5), end, 100):
            end -= 100
            count += 1
        return count

    assert on_both(passes, np.array([0, 6, 255])).tolist() == [0, 1, 3]


def test_live_values_change_results_and_exports_without_a_compilation():
    gain, table = Param(i16, 2, 0, 9), np.array([5, 6], np.int16)

    @onchip
    def scaled(i: u8) -> i16:
        return table[i] * gain

    assert scaled(1) == 12
    compiled = native.compiled.cache_info().misses
    gain.value, table[1] = 3, 7
    assert on_both(scaled, 1) == 21
    table = np.array([1, 2], np.int16)
    assert scaled(1) == 6
    assert native.compiled.cache_info().misses == compiled


def test_redefining_a_helper_changes_its_callers(tmp_path):
    helper = "@onchip\ndef helper(x: i16) -> i16:\n    return x + {}\n"
    caller = "@onchip\ndef caller(x: i16) -> i16:\n    return helper(x)\n"
    names = load(f"{caller}{helper.format(1)}before = caller(0)\n{helper.format(2)}after = caller(0)\n", tmp_path)
    assert (names["before"], names["after"]) == (1, 2)


def test_a_bad_index_names_its_line_and_stops_all_callers():
    @onchip
    def look(i: i16) -> i16:
        return SQUARES[1, i]

    @onchip(guards=False)
    def look_then_bump(world: World, i: i16) -> None:
        world.count = look(i) + bump(world)

    for index in (4, -1):
        with pytest.raises(IndexError, match=rf"Index {index} .* 0 to 3(.|\n)*SQUARES\[1, i\]"):
            look_then_bump(world := World(), index)
        assert world.count == 0


def test_an_endless_loop_ends_in_an_error_that_names_that_loop():
    @onchip
    def stuck(x: u8) -> u8:
        for _ in range(10):
            while x != 255:
                for _ in range(50):
                    x += 2
        return x

    with pytest.raises(RuntimeError, match="while x != 255"):
        stuck(0)


def test_the_first_overflow_is_reported_on_request():
    assert cubic_term.checked(200) == 729
    with pytest.raises(OverflowError, match=r"700 \* 50 overflows i16"):
        cubic_term.checked(np.array([200, 700, 800]))


def test_print_works_in_the_notebook_and_is_capped(capsys):
    @onchip
    def chatty(x: u32) -> None:
        print("{x} is", x, f"or {x:#x},", f32(x) / 10.0, x > 2)

    chatty(31)
    assert capsys.readouterr().out == "{x} is 31 or 0x1f, 3.1 True\n"
    chatty(np.arange(100_000))
    assert len(capsys.readouterr().out.splitlines()) == 201


def test_a_stub_can_be_defined_and_says_so_when_called():
    @onchip
    def exercise(x: i16) -> i16:
        return ...

    assert exercise.is_stub
    with pytest.raises(Unsolved, match="exercise is not written yet"):
        exercise(1)


def test_plain_numba_code_can_call_a_chip_function():
    kernel = cubic_term.numba
    assert numba.njit(lambda x: kernel(x) + kernel(x + 1))(699) == 2 * -27000


def test_the_c_keeps_names_comments_and_structure():
    assert cubic_term.c_source.endswith(
        "int16_t cubic_term(int16_t x) {\n"
        "    int16_t t = (int16_t)(x * 50u) >> 10; /* radians, times eight */\n"
        "    return (unsigned)t * t * t;\n"
        "}\n"
    )


def test_a_branch_that_a_constant_rules_out_leaves_nothing_in_the_c():
    @onchip
    def pick(x: i16) -> i16:
        if World.GRAVITY > 5:
            # heavy
            x += 1
        else:
            # light
            x -= 1
        return x

    assert "light" in pick.c_source
    assert "heavy" not in pick.c_source


def test_clashing_names_and_awkward_comments_still_paste_into_an_arduino_sketch(tmp_path):
    text = """
PI = 3
@onchip
def loop(int: i16, new: i16, θ: i16, _X: i16, B1: i16, PORTB: i16, uint8_t: i16) -> i16:
    '''Ends */ early /* ??/'''
    round = int + new  # a path like C:\\
    return round + θ + _X + B1 + PORTB + uint8_t + PI
"""
    sketch = f"#include <Arduino.h>\n{load(text, tmp_path)['loop'].c_source}\nvoid setup() {{}}\nvoid loop() {{}}\n"
    (tmp_path / "sketch.cpp").write_text(sketch, encoding="utf-8")
    core = tools.installed("/usr/share/arduino/hardware/arduino/avr")
    includes = [f"-I{core}/cores/arduino", f"-I{core}/variants/standard"]
    command = [tools.program("avr-g++"), "-mmcu=atmega328p", "-DF_CPU=16000000", "-Os", "-Wall", "-Werror", *includes]
    done = subprocess.run([*command, "-c", "sketch.cpp"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_casts_outside_chip_functions_match_those_inside():
    assert (u8(300), i8(200), i16(1e9), u8(-3.5), i32(float("nan"))) == (44, -56, 32767, 0, 0)
    assert u8(np.array([-1.0, 7.9, 300.0])).tolist() == [0, 7, 255]


def test_a_driver_is_still_called_when_its_caller_also_fills_a_local_array():
    @driver
    def bus_poke(value: u8) -> None: ...

    @onchip
    def fill_and_send(buffer: Array[u8, 2]) -> None:
        buffer[0] = 7
        bus_poke(buffer[0])

    @onchip
    def sent() -> u8:
        buffer = Array[u8, 2]()
        fill_and_send(buffer)
        return buffer[0]

    @onchip
    def chatty() -> None:
        print(sent())

    assert "(void)(sent());" in chatty.c_source


def test_a_complemented_constant_clears_bits_of_an_unsigned_number():
    @onchip
    def cleared(flags: u8, wide: u32) -> tuple[u8, u32]:
        flags &= ~(1 << 2)
        return flags, ~3 & wide

    assert cleared(255, 2**32 - 1) == lk.measure(cleared, 255, 2**32 - 1).results == (251, 2**32 - 4)
    assert "flags &= 0xFB;" in cleared.c_source


def test_a_list_or_a_single_number_array_that_is_changed_in_place_is_not_read_stale():
    names, gain = ["a"], np.array(2, np.int16)

    @onchip
    def total() -> i16:
        return len(names) * gain

    assert total() == 2
    names.append("b")
    gain[()] = 5
    assert total() == 10
    assert "gain = 5;" in total.c_source


def test_vectors_outside_a_chip_function_take_a_number_on_either_side():
    assert (1 + vec2(1, 2), 1 - vec2(1, 2), 2 / vec2(1, 2), abs(vec2(-1, 2))) == ((2, 3), (0, -1), (2, 1), (1, 2))
