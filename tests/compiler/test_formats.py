"""An f-string on the chip gives the letters that Python's does."""

from hypothesis import example, given, settings
from hypothesis import strategies as st

from labkit import f32, i8, i32, onchip, u32


def wholes(small: i8, signed: i32, big: u32) -> str:
    return f"{small}|{small:+05d}|{small:*^7}|{small:b}|{signed: 12}|{signed:<4}|{signed:=9X}|{big}|{big:o}|{big:08x}"


def reals(x: f32) -> str:
    return f"{x:.0f}|{x:.1f}|{x:+08.2f}|{x:f}|{x:<14.9f}"


WHOLES, REALS = onchip(wholes), onchip(reals)
quickly = settings(max_examples=300, deadline=None, derandomize=True)


@quickly
@given(st.integers(-128, 127), st.integers(-(2**31), 2**31 - 1), st.integers(0, 2**32 - 1))
@example(-128, -(2**31), 2**32 - 1)
def test_whole_numbers(small, signed, big):
    assert WHOLES(small, signed, big) == wholes(small, signed, big)


@quickly
@given(st.floats(-(2**31), 2**31, width=32) | st.integers(-9999, 9999).map(lambda n: n / 256))
@example(-0.0)
@example(float("inf"))
@example(9.9999990463256836)
def test_decimals_are_rounded_as_python_rounds_them(x):
    assert REALS(x) == reals(x)
