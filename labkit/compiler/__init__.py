"""The chip language. Library code imports its names from here; users import them from `labkit`."""

from typing import TYPE_CHECKING, Any

from labkit.compiler import types as _types
from labkit.compiler.builtins import copy, floor, mul_high, mul_wide, sqrt, trunc_div, trunc_mod
from labkit.compiler.function import ChipFunction, driver, onchip
from labkit.compiler.source import CompileError, Unsolved
from labkit.compiler.values import Param, Record, vec2, vec3

if TYPE_CHECKING:  # the chip checker holds the widths; to mypy these are plain numbers
    i8 = int
    u8 = int
    i16 = int
    u16 = int
    i32 = int
    u32 = int
    f32 = float
    Array: Any
else:
    from labkit.compiler.values import Array

    i8, u8, i16, u16 = _types.I8, _types.U8, _types.I16, _types.U16
    i32, u32, f32 = _types.I32, _types.U32, _types.F32

__all__ = [
    "Array", "ChipFunction", "CompileError", "Param", "Record", "Unsolved", "copy", "driver", "f32", "floor",
    "i8", "i16", "i32", "mul_high", "mul_wide", "onchip", "sqrt", "trunc_div", "trunc_mod", "u8", "u16",
    "u32", "vec2", "vec3",
]  # fmt: skip
