"""The chip language. Library code imports its names from here; users import them from `labkit`."""

from labkit.compiler.annotations import Array, Real, f32, i8, i16, i32, u8, u16, u32
from labkit.compiler.builtins import (
    clamp,
    copy,
    floor,
    maximum,
    minimum,
    mul_high,
    mul_wide,
    sqrt,
    trunc_div,
    trunc_mod,
)
from labkit.compiler.fixed import Fixed
from labkit.compiler.function import ChipFunction, driver, onchip
from labkit.compiler.runtime import text  # noqa: F401 (it offers its functions to the checker)
from labkit.compiler.runtime.geometry import cross, dot, fract, length, mix, normalize, reflect, sign, smoothstep
from labkit.compiler.runtime.powers import pow
from labkit.compiler.runtime.trig import cos, sin
from labkit.compiler.source import CompileError, Unsolved
from labkit.compiler.values import Param, Record
from labkit.compiler.vector import mat2, mat3, vec2, vec3

__all__ = [
    "Array", "ChipFunction", "CompileError", "Fixed", "Param", "Real", "Record", "Unsolved", "clamp", "copy", "cos",
    "cross", "dot", "driver", "f32", "floor", "fract", "i16", "i32", "i8", "length", "mat2", "mat3", "maximum",
    "minimum", "mix", "mul_high", "mul_wide", "normalize", "onchip", "pow", "reflect", "sign", "sin", "smoothstep",
    "sqrt", "trunc_div", "trunc_mod", "u16", "u32", "u8", "vec2", "vec3",
]  # fmt: skip
