"""One chip function for each arithmetic operation that the benchmarks measure."""

from labkit import f32, i32, mul_high, onchip, sqrt, u16, u32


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
