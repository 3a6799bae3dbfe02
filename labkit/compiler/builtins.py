"""The built-in functions of the chip language, as plain Python runs them.

The checker recognises these very objects, and folds calls on constants with them.
"""

import math
from collections.abc import Callable
from copy import deepcopy
from functools import partial
from typing import Any

import numpy as np

from labkit.compiler.fixed import Fixed
from labkit.compiler.memory import memory_of
from labkit.compiler.vector import Vector, each_part


def trunc_div(a: int, b: int) -> int:
    """Divide as C does, rounding towards zero. Dividing by zero gives zero."""
    a, b = int(a), int(b)
    return 0 if b == 0 else abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def trunc_mod(a: int, b: int) -> int:
    """The remainder of `trunc_div`, which has the sign of `a`."""
    return int(a) - int(b) * trunc_div(a, b)


def mul_wide(a: int, b: int) -> int:
    """The whole product of two numbers of one width, twice as wide; signed if either is.

    No variable holds 64 bits, so take a part of such a product at once, with `>>`, `//`, `%`, `&` or a cast.
    """
    return int(a) * int(b)


def mul_high(a: Any, b: Any) -> int:
    """The upper half of the whole product of two numbers of one width; signed if either is."""
    widths = [value.dtype.itemsize * 8 for value in (a, b) if isinstance(value, np.integer)]
    if not widths:
        raise TypeError("mul_high needs to know the width: cast an operand, as in mul_high(i16(a), b).")
    return mul_wide(a, b) >> widths[0]


def sqrt(x: Any) -> Any:
    """The square root of an `f32`, a `Fixed`, or each part of a vector. Below zero it is NaN, or 0 for a `Fixed`."""
    if isinstance(x, Vector | Fixed):
        return x.sqrt() if isinstance(x, Fixed) else each_part(sqrt, x)
    return math.sqrt(x) if x >= 0 else math.nan


def floor(x: Any) -> Any:
    """The largest whole number that is not above `x`, in its own type: an `f32`, a `Fixed` or a vector."""
    return type(x)(math.floor(x)) if isinstance(x, Vector | Fixed) else float(np.floor(x))


def minimum(a: Any, b: Any) -> Any:
    """The lesser of two numbers, or of each part of vectors. Unlike `min`, it does that in plain Python too."""
    return _chosen(min, a, b)


def maximum(a: Any, b: Any) -> Any:
    """The greater of two numbers, or of each part of vectors. Unlike `max`, it does that in plain Python too."""
    return _chosen(max, a, b)


def _chosen(choose: Callable[[Any, Any], Any], a: Any, b: Any) -> Any:
    if isinstance(a, Vector) or isinstance(b, Vector):
        return each_part(partial(_chosen, choose), a, b)
    fixed = next((type(x) for x in (a, b) if isinstance(x, Fixed)), None)
    return fixed(choose(a, b)) if fixed and not isinstance(choose(a, b), Fixed) else choose(a, b)


def clamp(x: Any, low: Any, high: Any) -> Any:
    """`x`, held from `low` to `high`: any number, or each part of a vector."""
    return minimum(maximum(x, low), high)


def bits_of(x: float) -> int:
    """The `u32` that has the bits of an `f32`."""
    return int(np.float32(x).view(np.uint32))


def from_bits(bits: int) -> float:
    """The `f32` that has these bits."""
    return float(np.uint32(bits).view(np.float32))


def copy(target: Any, source: Any = None) -> Any:
    """`copy(target, source)` fills an array or a record from another of its type. `copy(thing)` makes a new one."""
    if source is None:
        return deepcopy(target)
    memory_of(target)[...] = memory_of(source)
    return None
