"""The built-in functions of the chip language, as plain Python runs them.

The checker recognises these very objects, and folds calls on constants with them.
"""

import math
from copy import deepcopy
from typing import Any

import numpy as np

from labkit.compiler.memory import memory_of


def trunc_div(a: int, b: int) -> int:
    """Divide as C does, rounding towards zero. Dividing by zero gives zero."""
    a, b = int(a), int(b)
    return 0 if b == 0 else abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def trunc_mod(a: int, b: int) -> int:
    """The remainder of `trunc_div`, which has the sign of `a`."""
    return int(a) - int(b) * trunc_div(a, b)


def mul_wide(a: int, b: int) -> int:
    """The whole product of two 8-bit or two 16-bit numbers, twice as wide; signed if either is."""
    return int(a) * int(b)


def mul_high(a: Any, b: Any) -> int:
    """The upper half of the whole product of two numbers of one width; signed if either is."""
    widths = [value.dtype.itemsize * 8 for value in (a, b) if isinstance(value, np.integer)]
    if not widths:
        raise TypeError("mul_high needs to know the width: cast an operand, as in mul_high(i16(a), b).")
    return mul_wide(a, b) >> widths[0]


def sqrt(x: float) -> float:
    """The correctly rounded square root of an f32; NaN below zero."""
    return math.sqrt(x) if x >= 0 else math.nan


def floor(x: float) -> float:
    """The largest whole f32 that is not above `x`."""
    return float(np.floor(x))


def copy(target: Any, source: Any = None) -> Any:
    """`copy(target, source)` fills an array or a record from another of its type. `copy(thing)` makes a new one."""
    if source is None:
        return deepcopy(target)
    memory_of(target)[...] = memory_of(source)
    return None
