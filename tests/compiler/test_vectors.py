"""Vectors and matrices as distance fields use them, against CPython on the same text."""

import functools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import labkit as lk
from labkit import Fixed, Real, Record, f32, i16, i32, mat3, onchip, vec2, vec3
from tests.compiler.formulas import assert_same_on_each_core, defined, one, several

TILT = mat3((0.6, -0.8, 0), (0.8, 0.6, 0), (0, 0, 1))
FORMULAS = """
    vec3[N]: p.zxy + q * s - 1
    vec2[N]: (p - q).xz * q.yy
    vec3[N]: vec3(p.xy, s) / 4 + vec3(0.5, p.zx) - vec3(s)
    vec3[N]: p % 2.0 + p // 3 + (q + 0.25) % vec3(1.5, 2, 3)
    vec3[N]: floor(p) + round(q) - math.ceil(q) + math.trunc(p) + fract(q)
    vec3[N]: -abs(p) ** 2 + sqrt(abs(q)) + sign(p)
    vec3[N]: maximum(p, 0.5) + minimum(p, q) + clamp(p, -1, s)
    vec3[N]: mix(p, q, s) + smoothstep(-1, 3, q) + sin(p) + cos(q * 0.5)
    vec3[N]: cross(p, q) + reflect(p, normalize(vec3(1, 2, 2)))
    vec2[N]: normalize(p.xy)
    N: dot(p, q) + dot(p.xy, q.zy) + p @ q
    N: length(p) + length(q.xz) + math.hypot(p.x, p.y)
    N: s - 1.5 * round(s / 1.5) + p[1] * math.floor(s)
    vec3[N]: TILT @ p + q @ TILT.T + (TILT @ TILT) @ q
    vec2[N]: mat2(s, -1, 1, s) @ p.xy + mat2(p.xy, q.xy).T[1] * TILT[0, 1]
    mat3[N]: mat3(p, q, p.zyx) @ TILT
    N: dot(p + (1, 2, 3), (0, s, 0)) + sum(s * c for c in (0.5, 1.5))
    N: min(length(p.xy - c) for c in CORNERS)
    bool: p.xy == q.xy
"""
NUMBERS = st.integers(-4 * 64, 4 * 64).map(lambda n: n / 64)


@functools.cache
def everything(number):
    return several("p: vec3[N], q: vec3[N], s: N", FORMULAS, N=number, TILT=TILT, CORNERS=[vec2(1, 1), vec2(-1, 0.5)])


@pytest.mark.parametrize("number", [f32, Fixed[i16, 8], Fixed[i32, 16]])
@given(p=st.tuples(*[NUMBERS] * 3), q=st.tuples(*[NUMBERS] * 3), s=NUMBERS)
def test_each_formula_means_what_it_does_in_cpython(number, p, q, s):
    f, args = everything(number), (vec3[number](p), vec3[number](q), s if number is f32 else number(s))
    for text, ours, plain in zip(f.texts, f(*args), f.python(*args), strict=True):
        assert type(ours) is type(plain), text
        # CPython works single floats out in double precision, and `math` gives it floats.
        allowed = 4e-6 if number is f32 else float(number.step) * ("hypot" in text)
        np.testing.assert_allclose(ours, plain, atol=allowed, rtol=0, err_msg=text)


@pytest.mark.parametrize("number", [f32, Fixed[i32, 16]])
def test_each_core_gives_the_notebooks_bits(number):
    p, q = np.random.default_rng(1).uniform(-4, 4, (2, 6, 3))
    assert_same_on_each_core(everything(number), p, q, q[:, 0])


def test_the_vocabulary_agrees_with_numpy():
    p, q = np.random.default_rng(2).uniform(-4, 4, (2, 50, 3))
    close = functools.partial(np.testing.assert_allclose, atol=1e-5)
    close(lk.cross(p, q), np.cross(p, q))
    close(lk.dot(p[:, :2], q[:, :2]), (p * q)[:, :2].sum(1))
    close(lk.normalize(p), p / np.linalg.norm(p, axis=1, keepdims=True))
    close(lk.mix(p, q, 0.25), 0.75 * p + 0.25 * q)
    close(lk.smoothstep(1, 3, [0, 1.5, 2, 4]), [0, 0.15625, 0.5, 1])
    close(lk.reflect(vec2(1, -2), vec2(0, 1)), (1, 2))
    turn = np.array(TILT, np.float32)
    close(several("p: vec3", "vec3: turn @ p\nvec3: p @ TILT", turn=turn, TILT=TILT)(p), [p @ turn.T, p @ turn])
    close(turn @ vec3(p[0]), turn @ p[0])


def test_a_vector_unpacks_and_a_record_holds_a_matrix():
    class Camera(Record):
        turn: mat3 = TILT

    f = defined("def f(c: Camera, p: vec3) -> vec2:\n    x, _, z = c.turn @ p\n    return vec2(z, x)\n", Camera=Camera)
    assert f(Camera(), vec3(0, 1, 2)) == f.python(Camera(), vec3(0, 1, 2)) == vec2(2, -0.8)
    assert lk.measure(f, Camera(), vec3(0, 1, 2)).results == vec2(2, -0.8)


def test_a_function_of_reals_is_applied_to_each_part():
    @onchip
    def halfway(a: Real, b: Real) -> Real:
        return (a + b) / 2

    assert one("p: vec2", "vec2", "halfway(p, 1)", halfway=halfway)(vec2(3, 5)) == halfway(vec2(3, 5), 1) == vec2(2, 3)


def test_the_c_names_each_operation():
    source = one("p: vec3, s: f32", "f32", "length(p.xz % 2.0 - p.yy * s)").c_source
    assert "vec2_sub(vec2_mod_2(lk_vec2(p.x, p.z)), vec2_mul_number(lk_vec2(p.y, p.y), s))" in source


def test_pythons_own_max_does_not_quietly_pick_a_whole_vector():
    with pytest.raises(TypeError, match="`maximum` and `minimum`"):
        max(vec2(1, 0), vec2(0, 1))


@pytest.mark.parametrize(
    ("formula", "advice"),
    [
        ("TILT * p", "write M @ v"),
        ("p + p.xy", "must be vec3, not vec2"),
        ("mat2(1, 0, 0, 1) @ p", "two of one size"),
        ("vec3(p.xy)", "takes 3 numbers, not 2"),
        ("p.xw", "has no field `xw`"),
        ("math.sin(p)", "vec3"),
    ],
)
def test_what_is_refused_comes_with_advice(formula, advice):
    with pytest.raises(lk.CompileError) as refusal:
        one("p: vec3", "vec3", formula, TILT=TILT)
    assert advice in str(refusal.value)
