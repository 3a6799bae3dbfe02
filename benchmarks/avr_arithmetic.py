"""Simulated cycles and flash of the AVR's arithmetic helpers, through `lk.measure`."""

import numpy as np

import labkit as lk
from labkit import f32, i32, onchip, u16, u32
from labkit.compiler import mul_high, sqrt


@onchip
def add(a: f32, b: f32) -> f32:
    return a + b


@onchip
def multiply(a: f32, b: f32) -> f32:
    return a * b


@onchip
def divide(a: f32, b: f32) -> f32:
    return a / b


@onchip
def square_root(a: f32) -> f32:
    return sqrt(a)


@onchip
def less(a: f32, b: f32) -> bool:
    return a < b


@onchip
def to_float(a: i32) -> f32:
    return f32(a)


@onchip
def to_integer(a: f32) -> i32:
    return i32(a)


@onchip
def divide_u16(a: u16, b: u16) -> u16:
    return a // b


@onchip
def divide_u32(a: u32, b: u32) -> u32:
    return a // b


@onchip
def high_u32(a: u32, b: u32) -> u32:
    return mul_high(a, b)


rng = np.random.default_rng(0)
x, y = rng.uniform(-100, 100, (2, 1000)).astype(np.float32)
short, other_short = rng.integers(1, 2**16, (2, 1000))
long, other_long = rng.integers(1, 2**32, (2, 1000))
print(f"{'uno, simulated':16}{'mean cycles':>12}{'most':>8}{'flash':>8}")
for function, *arguments in [
    (add, x, y), (multiply, x, y), (divide, x, y), (square_root, abs(x)), (less, x, y), (to_float, short),
    (to_integer, x), (divide_u16, short, other_short % 1000 + 1), (divide_u32, long, short),
    (high_u32, long, other_long),
]:  # fmt: skip
    cost = lk.measure(function, *arguments)
    print(f"{function.__name__:16}{cost.cycles.mean():12.0f}{cost.cycles.max():8}{cost.flash_bytes:8}")
