"""Simulated cycles and flash of the AVR's arithmetic helpers, through `lk.measure`."""

import numpy as np
from operations import add, divide, divide_u16, divide_u32, high_u32, less, multiply, square_root, to_float, to_integer

import labkit as lk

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
