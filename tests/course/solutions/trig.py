import numpy as np

from labkit import i16, mul_high, mul_wide, onchip, u16
from labkit.graphics.trig import fold, sin_q15

WHOLE = np.round(32767 * np.sin(np.arange(129) * np.pi / 64)).astype(np.int16)
HALF = WHOLE[:65].copy()


@onchip
def my_fold(angle: u16) -> i16:
    if 16384 < angle < 49152:
        return i16(32768 - angle)
    return i16(angle)


@onchip
def fold_one_off(angle: u16) -> i16:
    return i16(32767 - angle if 16384 < angle < 49152 else angle)


@onchip
def fold_by_cast(angle: u16) -> i16:
    return i16(angle)


@onchip
def fold_to_the_end(angle: u16) -> i16:
    return i16(32768 - angle if angle > 16384 else angle)


@onchip
def fold_backwards(angle: u16) -> i16:
    return i16(angle - 32768 if 16384 < angle < 49152 else angle)


@onchip
def borrowed_fold(angle: u16) -> i16:
    return fold(angle)


@onchip(inline=True)
def multiply_q14(a: i16, b: i16) -> i16:
    return i16((mul_wide(a, b) + 8192) >> 14)


@onchip
def multiply_flooring(a: i16, b: i16) -> i16:
    return i16(mul_wide(a, b) >> 14)


@onchip
def multiply_narrow(a: i16, b: i16) -> i16:
    return (a * b + 8192) >> 14


@onchip
def series_sine(angle: u16) -> i16:
    z = fold(angle)
    size = u16(min(abs(z), 16383)) << 2
    z2 = mul_high(size, size)
    y = i16(min(mul_high(size, 51456 - mul_high(z2, 21041 - mul_high(z2, u16(2355)))), 32767))
    return -y if z < 0 else y


@onchip
def series_shifted_late(angle: u16) -> i16:
    z = fold(angle)
    z2 = mul_high(z, z) << 2
    y = mul_high(z, 25728 + (mul_high(z2, -10520 + (mul_high(z2, i16(1177)) << 2)) << 2)) << 2
    return max(-16383, min(y, 16383)) * 2


def q14_series(c0, c1, c2, limit=16383, scale=2):
    @onchip
    def sine(angle: u16) -> i16:
        z = fold(angle)
        z2 = multiply_q14(z, z)
        y = multiply_q14(z, c0 + multiply_q14(z2, c1 + multiply_q14(z2, c2)))
        return max(-limit, min(y, limit)) * scale

    return sine


@onchip
def my_sine(angle: u16) -> i16:
    index = (angle >> 9) & 63
    size = HALF[index] + mul_high(HALF[index + 1] - HALF[index], angle << 7)
    return -size if angle >= 32768 else size


@onchip
def whole_table(angle: u16) -> i16:
    index = angle >> 9
    return WHOLE[index] + mul_high(WHOLE[index + 1] - WHOLE[index], angle << 7)


@onchip
def entry_alone(angle: u16) -> i16:
    return WHOLE[angle >> 9]


@onchip
def never_negative(angle: u16) -> i16:
    return my_sine(angle & 32767)


@onchip
def borrowed_sine(angle: u16) -> i16:
    return sin_q15(angle)


MINIMAX, TAYLOR = (25728, -10520, 1177), (25736, -10583, 1306)
SOLUTIONS = {"my_fold": my_fold, "multiply_q14": multiply_q14, "series_sine": series_sine, "my_sine": my_sine}
WRONG = [
    ("my_fold", fold_one_off, "one off"),
    ("my_fold", fold_by_cast, "mirror it"),
    ("my_fold", fold_to_the_end, "last quarter"),
    ("my_fold", fold_backwards, "wrong sign"),
    ("my_fold", borrowed_fold, "labkit's fold"),
    ("multiply_q14", multiply_flooring, "rounds down"),
    ("multiply_q14", multiply_narrow, "mul_wide"),
    ("series_sine", q14_series(*TAYLOR), "minimax"),
    ("series_sine", q14_series(*MINIMAX, limit=32767), "peak overflows"),
    ("series_sine", q14_series(*MINIMAX, scale=1), "half as tall"),
    ("series_sine", series_shifted_late, "low bits are lost"),
    ("my_sine", entry_alone, "Interpolate"),
    ("my_sine", never_negative, "should be negative"),
    ("my_sine", borrowed_sine, "labkit's sin_q15"),
]
OVER_BUDGET = [("series_sine", q14_series(*MINIMAX)), ("my_sine", whole_table), ("my_sine", series_sine)]
