"""Fixed point: against exact fractions, against CPython on the same text, and on each core."""

import copy
import functools
import math
import pickle
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import labkit as lk
from labkit import Array, Fixed, Param, Real, Record, f32, i8, i16, i32, onchip, u8, u16, u32, vec2, vec3
from labkit.widgets.toolkit.controls import control
from tests.compiler.formulas import assert_same_on_each_core, defined, one, several
from tests.compiler.host_c import run_as_c

Q, WIDE = Fixed[i16, 8], Fixed[i32, 16]
KINDS = [Q, WIDE, Fixed[i8, 4], Fixed[u8, 8], Fixed[u16, 12], Fixed[i16, 15], Fixed[i32, 30], Fixed[u32, 32]]

# Each formula with its exact result, from fractions `a` and `b` and a whole number `n`.
EXACT = {
    "Q: a + b": lambda a, b, n: a + b,
    "Q: a - b": lambda a, b, n: a - b,
    "Q: a * b": lambda a, b, n: a * b,
    "Q: a / b": lambda a, b, n: a / b if b else 0,
    "Q: a // b": lambda a, b, n: a // b if b else 0,
    "Q: a % b": lambda a, b, n: a % b if b else a,
    "Q: -a": lambda a, b, n: -a,
    "Q: abs(a)": lambda a, b, n: abs(a),
    "Q: max(a, b)": lambda a, b, n: max(a, b),
    "Q: n * a": lambda a, b, n: n * a,
    "Q: a / n": lambda a, b, n: a / n if n else 0,
    "Q: a + n": lambda a, b, n: a + n,
    "Q: a * 0.25": lambda a, b, n: a / 4,
    "Q: a * 0.75": lambda a, b, n: a * 3 / 4,
    "Q: a / 3.0": lambda a, b, n: a / 3,
    "Q: a / 0.5": lambda a, b, n: a * 2,
    "Q: a + 0.75 * (n & 1)": lambda a, b, n: a + Fraction(3 * (n & 1), 4),
    "Q: floor(a)": lambda a, b, n: math.floor(a),
    "Q: sqrt(a)": lambda a, b, n: Fraction(math.isqrt(math.floor(max(a, 0) * 4**40)), 2**40),
    "Q: length(vec2(a, b))": lambda a, b, n: Fraction(math.isqrt(math.floor((a * a + b * b) * 4**40)), 2**40),
    "i32: round(a)": lambda a, b, n: round(a),
    "i32: int(a)": lambda a, b, n: int(a),
    "i32: math.ceil(a)": lambda a, b, n: math.ceil(a),
    "u8: u8(a)": lambda a, b, n: min(max(int(a), 0), 255),
    "bool: a < b": lambda a, b, n: a < b,
    "bool: a <= n": lambda a, b, n: a <= n,
    "bool: n == a": lambda a, b, n: n == a,
    "bool: a > 0.3": lambda a, b, n: a > 0.3,
    "bool: 1e-12 > a": lambda a, b, n: a < 1e-12,
    "bool: a < 100000": lambda a, b, n: True,
    "f32: f32(a)": lambda a, b, n: f32(float(a)),
    "OTHER: OTHER(a)": lambda a, b, n: a,
}
OTHER = Fixed[i16, 10]


@functools.cache
def everything(kind):
    return several("a: Q, b: Q, n: N", "\n".join(EXACT), N=u8 if kind.raw_type == u32 else i16, Q=kind, OTHER=OTHER)


def values_of(kind):
    low, high, one = kind.min.raw, kind.max.raw, 1 << kind.fraction_bits
    halves = st.integers(-8, 8).map(lambda n: n * one // 2)
    return (st.integers(low, high) | halves | st.sampled_from([low, high, 0, 1])).map(kind.from_raw)


@pytest.mark.parametrize("kind", KINDS)
@given(data=st.data(), n=st.integers(-5, 5) | st.integers(i16.min, i16.max))
def test_each_result_is_the_exact_one_rounded_down_and_wrapped(kind, data, n):
    a, b, f = data.draw(values_of(kind)), data.draw(values_of(kind)), everything(kind)
    n = n % 256 if kind.raw_type == u32 else n
    for (text, exact), ours, plain in zip(EXACT.items(), f(a, b, n), f.python(a, b, n), strict=True):
        wanted = exact(Fraction(a.raw, 2**kind.fraction_bits), Fraction(b.raw, 2**kind.fraction_bits), n)
        if "length" in text and wanted >= 2 ** (kind.bits - kind.fraction_bits):
            continue  # more than a word holds
        if isinstance(ours, Fixed):
            ours, plain, wanted = ours.raw, plain.raw, ours.raw_type.convert(math.floor(wanted * 2**ours.fraction_bits))
        assert ours == plain == wanted, text


@pytest.mark.parametrize("kind", [Q, WIDE, Fixed[u8, 8], Fixed[i32, 30]])
def test_each_core_and_sanitised_c_give_the_notebooks_bits(kind, tmp_path):
    random = np.random.default_rng(1)
    a, b = (kind.from_raw(random.integers(-(2**31), 2**31, 40) >> random.integers(0, 31, 40)) for _ in range(2))
    a[:3], b[:3] = kind.min, [kind.min, 0, kind.max]
    texts = [*EXACT, "Q: sin(a)", "Q: Q(f32(a) * 1.7)", "vec2[Q]: vec2(a, b).yx * b"]
    f = several("a: Q, b: Q, n: i16", "\n".join(texts), Q=kind, OTHER=OTHER)
    assert_same_on_each_core(f, a, b, n := random.integers(-9, 9, 40))
    in_c = run_as_c(f, [a, b, n], "C99" if kind.signed and kind.bits == 32 else "C++11", tmp_path)
    for text, ours, theirs in zip(texts, f(a, b, n), in_c, strict=True):
        np.testing.assert_array_equal(getattr(ours, "raw", ours), theirs, text)


@pytest.mark.parametrize("kind", [*KINDS, Fixed[i16, 14], Fixed[i32, 18], Fixed[i32, 24]])
def test_a_sine_keeps_to_its_bound(kind):
    x = kind.from_raw(np.linspace(kind.min.raw, kind.max.raw, 65536).astype("i8"))
    bound = float(kind.step) + (3e-4 if kind.bits < 32 else 1e-8)
    for ours, exact in ((lk.sin(x), np.sin(x)), (lk.cos(x), np.cos(x))):
        assert abs(ours - exact)[exact > (-2 if kind.signed else 0.01)].max() <= bound
    assert lk.sin(kind(0)) == 0
    assert lk.cos(kind(0)) == min(1, kind.max) or kind.fraction_bits > 24


@pytest.mark.parametrize("kind", [Q, WIDE])
def test_arithmetic_on_whole_numbers_and_literals_needs_no_float(kind):
    f = several("n: i16", "Q: (n - 64) / 96\nQ: 0.25 - 0.01 * n\nQ: Q(n / 1024)", Q=kind)
    n = np.arange(-12_000, 12_000, 7)
    wanted = [
        (n - 64) * 2**kind.fraction_bits // 96,
        kind(0.25).raw - n * 2**kind.fraction_bits // 100,
        kind(n / 1024).raw,
    ]
    np.testing.assert_array_equal([column.raw for column in f(n)], wanted)
    assert "float" not in f.c_source


@given(st.floats(width=32))
def test_an_f32_is_rounded_down_and_stops_at_the_ends(x):
    wanted = 0 if math.isnan(x) else math.floor(min(max(x * 256, -32768), 32767))
    assert FROM_F32(x).raw == Q(x).raw == wanted


FROM_F32 = one("x: f32", "Q", "Q(x)", Q=Q)


@pytest.mark.parametrize("board", ["uno", "hallowing-m0"])
@pytest.mark.parametrize(
    ("kind", "by_hand"),
    [
        (Q, "i16(mul_wide(a, b) >> 8)"),
        (WIDE, "mul_high(a, b) << 16 | i32(u32(a * b) >> 16)"),
        (Fixed[i8, 4], "i8(mul_wide(a, b) >> 4)"),
    ],
)
def test_a_multiply_costs_no_more_than_the_shift_by_hand(kind, by_hand, board):
    a, b = kind([1.5, -3.25, 0.75]), kind([-2.5, -1.125, 7])
    ours = lk.measure(one("a: Q, b: Q", "Q", "a * b", Q=kind), a, b, board=board)
    theirs = lk.measure(one("a: R, b: R", "R", by_hand, R=kind.raw_type), a.raw, b.raw, board=board)
    assert (ours.results.raw == theirs.results).all()
    assert (ours.cycles <= theirs.cycles).all()


@onchip
def falling(height: Real, seconds: Real) -> Real:
    speed = 0.0
    step = 0.125
    down = vec2(0, -9.8)
    clock = 0
    while clock < seconds:
        speed += down.y * step
        height += speed * step
        clock += step
    return height if height > 0 else 0.0


def test_one_source_runs_in_each_number_type():
    exact = falling.python(50.0, 2.0)
    results = [falling(kind(50), 2) for kind in (f32, WIDE, Q)]
    assert list(map(type, results)) == [float, WIDE, Q]
    errors = [abs(float(result) - exact) for result in results]
    assert errors[0] < errors[1] < errors[2] < 0.1
    assert "float" in falling.c_source


def test_fixed_point_leaves_no_float_in_the_c():
    source = one(
        "h: Q", "Q", "falling(h, 2) * 0.3 + math.sin(h) - 1.5 * round(h) + int(h) / 10", Q=Q, falling=falling
    ).c_source
    assert "float" not in source
    assert "q8_8 speed = 0;" in source
    assert "/* 0.125 */ 32" in source


class Ball(Record):
    place: vec2[Q]
    speed: Q = 1.5
    trail: Array[Q, 3]


def test_records_arrays_tables_and_params_hold_it():
    gain, weights, choices = Param(Q, 0.5, 0, 2), Q([0.25, 0.5, 4]), [Q(1), Q(2)]

    @onchip
    def step(ball: Ball, which: u8) -> Q:
        ball.place += ball.speed * gain
        for i, weight in enumerate(weights):
            ball.trail[i] += weight * choices[which]
        return sum(ball.trail)

    ball = Ball(trail=[1, 0, 0])
    twin = copy.deepcopy(ball)
    assert step(ball, 1) == 10.5
    assert (ball.place, ball.trail.raw.tolist(), ball.trail[0].raw) == (vec2(0.75, 0.75), [384, 256, 2048], 384)
    assert lk.measure(step, twin, 1).results == 10.5
    gain.value = 2
    step(ball, 0)
    assert ball.place.x == 3.75


def test_a_slider_moves_a_param_by_whole_steps():
    gain = Param(Q, 0.3, 0, 2)
    slider = control(gain)
    assert (slider.value, slider.max, slider.step * 256 % 1) == (76 / 256, 2, 0)
    slider.value = 1.25
    assert gain.value.raw == 320
    gain.value = Q(3)
    assert control(gain).value == 3


def test_python_gives_numbers_and_arrays_and_gets_them_back():
    half = one("x: Q", "Q", "x / 2", Q=Q)
    assert repr(half(3)) == "Fixed[i16, 8](1.5)"
    assert half(np.array([1.0, -0.1])).raw.tolist() == [128, -13]
    assert abs(half(Q([[1, 2]])) - [0.5, 1.25]).max() == 0.25
    assert pickle.loads(pickle.dumps(vec3(Q(1), 2, 3))).z.raw == 768
    with pytest.raises(OverflowError, match=r"200 does not fit `x` of f: Fixed\[i16, 8\] holds -128 to 127.99"):
        half(200)


def test_it_prints_and_formats_as_its_value(capsys):
    defined("def f(x: Q) -> None:\n    print(x, vec2(x, 1), f'{x:.1f}', len(f'{x:.2f}'))\n", Q=Q)(-1.75)
    assert capsys.readouterr().out == "-1.75 vec2[Fixed[i16, 8]](-1.75, 1.0) -1.8 5\n"


@pytest.mark.parametrize("kind", [Q, WIDE])
@pytest.mark.parametrize(
    "formula", ["x * x", "x + x", "x / 0.01", "x * 3", "dot(vec2(x), vec2(x))", "(vec2(x) + x).x", "length(vec3(x))"]
)
def test_a_checked_call_names_the_line_that_overflows(kind, formula):
    f = one("x: Q", "Q", formula, Q=kind)
    assert f.checked(-0.5) == f(-0.5)
    with pytest.raises(OverflowError, match=r"This overflows Fixed\[i\d+, \d+\], which holds .*\n  in f, line 2"):
        f.checked(kind.max * 0.75)


@pytest.mark.parametrize(
    ("formula", "advice"),
    [
        ("q * x", "Put Q(...) around the f32"),
        ("q + 200", "200 does not fit Fixed[i16, 8], which holds -128"),
        ("q * 0.001", "0.001 would be 0 in Fixed[i16, 8]"),
        ("q + Fixed[i16, 12](1)", "neither holds the other"),
        ("q >> 1", "`.raw`"),
        ("WIDE(q)", "Put Q(...) around the Fixed[i32, 16]"),
    ],
)
def test_what_would_lose_digits_is_refused(formula, advice):
    with pytest.raises(lk.CompileError) as refusal:
        one("q: Q, x: f32", "Q", formula, Q=Q, WIDE=WIDE)
    assert advice in str(refusal.value)


@pytest.mark.parametrize("key", [(i16, 16), (i16, 0), (f32, 8), i16, (8, 8)])
def test_a_type_that_cannot_be_says_why(key):
    with pytest.raises(lk.LabkitError, match="fraction bits"):
        Fixed[key]
