"""What one call of a chip function from Python costs, beside a call of the same function under plain numba."""

import time
import timeit

import numba
import numpy as np

from labkit import Array, Fixed, Param, Record, f32, i16, i32, onchip, sin, sqrt, u8, vec3

TARGET_MICROSECONDS = 2
SQUARES = np.arange(100, dtype=np.int16) ** 2
SCALE = [262, 294, 330, 349, 392, 440, 494, 523]
Q = Fixed[i16, 8]
GAIN, OFFSET = Param(i16, 3), 7


class Ball(Record):
    x: i16
    speed: i16


@onchip
def cubic_term(x: i16) -> i16:
    t = (x * 50) >> 10
    return t * t * t


@onchip
def quotient_and_remainder(a: i16, b: i16) -> tuple[i16, i16]:
    return a // b, a % b


@onchip
def with_outside_values(i: u8) -> i16:
    return cubic_term(SQUARES[i]) * GAIN + OFFSET


@onchip
def wave(x: f32) -> f32:
    return sin(x) * 0.5


@onchip
def unit(v: vec3) -> vec3:
    return v / sqrt(v.x * v.x + v.y * v.y + v.z * v.z)


@onchip
def total(xs: Array[i16]) -> i32:
    result: i32 = 0
    for i in range(len(xs)):
        result += i32(xs[i])
    return result


@onchip
def move(ball: Ball) -> None:
    ball.x += ball.speed


@onchip
def bounced(ball: Ball) -> Ball:
    return Ball(ball.x, -ball.speed)


@onchip
def note(step: u8) -> i16:
    return SCALE[step]


@onchip
def square(x: Q) -> Q:
    return x * x


CALLS = {
    "one number": "cubic_term(200)",
    "a NumPy number": "cubic_term(number)",
    "a named argument": "cubic_term(x=200)",
    "two results": "quotient_and_remainder(17, 5)",
    "a helper, a table, a Param and a constant": "with_outside_values(9)",
    "labkit's sine": "wave(0.5)",
    "fixed point": "square(fixed)",
    "a vector": "unit(v)",
    "an array": "total(SQUARES)",
    "a record": "move(ball)",
    "a record as the result": "bounced(ball)",
    "a list as a table": "note(3)",
    "plain numba: one number": "plain(200)",
}


def microseconds(call: str, names: dict[str, object]) -> float:
    timer = timeit.Timer(call, timer=time.process_time, globals=names)
    timer.timeit(1)
    return min(timer.repeat(7, 50_000)) / 50_000 * 1e6


def main() -> None:
    values = {
        "number": np.int16(200),
        "v": vec3(0, 3, 4),
        "ball": Ball(),
        "fixed": Q(1.5),
        "plain": numba.njit(cubic_term.python),
    }
    print(f"{'call':45}{'µs of CPU':>10}   (target: {TARGET_MICROSECONDS})")
    for name, call in CALLS.items():
        print(f"{name:45}{microseconds(call, globals() | values):10.2f}")


if __name__ == "__main__":
    main()
