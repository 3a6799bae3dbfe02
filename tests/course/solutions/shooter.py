import numpy as np

from labkit import f32, i8, i16, i32, mul_high, mul_wide, onchip, u8

STEPS = np.array([[0, 1, -1, 0], [-1, 0, 0, 1], [1, 0, 0, -1], [0, -1, 1, 0]], np.int8)


@onchip
def to_view(dx: i16, dy: i16, cosine: i16, sine: i16) -> tuple[i16, i16]:
    return mul_high(2 * dx, cosine) + mul_high(2 * dy, sine), mul_high(2 * dy, cosine) - mul_high(2 * dx, sine)


@onchip
def to_view_halved(dx: i16, dy: i16, cosine: i16, sine: i16) -> tuple[i16, i16]:
    return mul_high(dx, cosine) + mul_high(dy, sine), mul_high(dy, cosine) - mul_high(dx, sine)


@onchip
def to_view_overflowing(dx: i16, dy: i16, cosine: i16, sine: i16) -> tuple[i16, i16]:
    return (dx * cosine + dy * sine) >> 15, (dy * cosine - dx * sine) >> 15


@onchip
def to_view_dividing(dx: i16, dy: i16, cosine: i16, sine: i16) -> tuple[i16, i16]:
    depth = (mul_wide(dx, cosine) + mul_wide(dy, sine)) // 32767
    return i16(depth), i16((mul_wide(dy, cosine) - mul_wide(dx, sine)) // 32767)


@onchip
def project(depth: i16, side: i16) -> tuple[i16, u8]:
    return 64 + i16(i32(side) * 96 // i32(depth)), u8(96 * 256 // depth)


@onchip
def project_overflowing(depth: i16, side: i16) -> tuple[i16, u8]:
    return 64 + side * 96 // depth, u8(96 * 256 // depth)


@onchip
def encoder_step(before: u8, now: u8) -> i8:
    return STEPS[before, now]


@onchip
def encoder_step_counting(before: u8, now: u8) -> i8:
    return i8(now > before) - i8(now < before)


@onchip
def mix(a: i8, b: i8) -> u8:
    total = i16(a) + i16(b) + 128
    if total < 0:
        return 0
    return 255 if total > 255 else u8(total)


@onchip
def mix_wrapping(a: i8, b: i8) -> u8:
    return u8(a + b) + 128


@onchip
def mix_in_float(a: i8, b: i8) -> u8:
    return u8(f32(a) + f32(b) + 128)


SOLUTIONS = {"to_view": to_view, "project": project, "encoder_step": encoder_step, "mix": mix}
WRONG = [
    ("to_view", to_view_halved, "half"),
    ("to_view", to_view_overflowing, "overflowed"),
    ("project", project_overflowing, "passes 341"),
    ("encoder_step", encoder_step_counting, "counting order"),
    ("mix", mix_wrapping, "wraps"),
]
OVER_BUDGET = [("to_view", to_view_dividing), ("mix", mix_in_float)]
