"""The chip language. Library code imports its names from here; users import them from `labkit`."""

from labkit.compiler.annotations import Array, f32, i8, i16, i32, u8, u16, u32
from labkit.compiler.builtins import copy, floor, mul_high, mul_wide, sqrt, trunc_div, trunc_mod
from labkit.compiler.function import ChipFunction, driver, onchip
from labkit.compiler.runtime import text, vectors  # noqa: F401 (they offer their functions to the checker)
from labkit.compiler.source import CompileError, Unsolved
from labkit.compiler.values import Param, Record
from labkit.compiler.vector import vec2, vec3

__all__ = [
    "Array", "ChipFunction", "CompileError", "Param", "Record", "Unsolved", "copy", "driver", "f32", "floor",
    "i8", "i16", "i32", "mul_high", "mul_wide", "onchip", "sqrt", "trunc_div", "trunc_mod", "u8", "u16",
    "u32", "vec2", "vec3",
]  # fmt: skip
