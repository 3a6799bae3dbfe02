"""The chip language. Library code imports its names from here; users import them from `labkit`."""

from typing import TYPE_CHECKING, Any

from labkit.compiler import types as _types
from labkit.compiler.builtins import copy, floor, mul_high, mul_wide, sqrt, trunc_div, trunc_mod
from labkit.compiler.function import ChipFunction, driver, onchip
from labkit.compiler.source import CompileError, Unsolved
from labkit.compiler.values import Param, Record, vec2, vec3

if TYPE_CHECKING:  # the chip checker holds the widths; to mypy these are plain numbers
    i8 = int
    """An integer from -128 to 127."""
    u8 = int
    """An integer from 0 to 255."""
    i16 = int
    """An integer from -32,768 to 32,767."""
    u16 = int
    """An integer from 0 to 65,535."""
    i32 = int
    """An integer from -2,147,483,648 to 2,147,483,647."""
    u32 = int
    """An integer from 0 to 4,294,967,295."""
    f32 = float
    """A 32-bit float, good to about seven digits."""
    Array: Any
    """`Array[u8, 16]` holds 16 bytes and `Array[u8, 4, 8]` four rows of eight; `Array[u8]` has any length."""
else:
    from labkit.compiler.values import Array

    i8, u8, i16, u16 = _types.I8, _types.U8, _types.I16, _types.U16
    i32, u32, f32 = _types.I32, _types.U32, _types.F32

__all__ = [
    "Array", "ChipFunction", "CompileError", "Param", "Record", "Unsolved", "copy", "driver", "f32", "floor",
    "i8", "i16", "i32", "mul_high", "mul_wide", "onchip", "sqrt", "trunc_div", "trunc_mod", "u8", "u16",
    "u32", "vec2", "vec3",
]  # fmt: skip
