"""The names with which a chip function gives its types."""

from typing import TYPE_CHECKING, Any, TypeVar

from labkit.compiler import types as _types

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
    Real = float
    """`f32` or any `Fixed` type, whichever the caller gives. Every `Real` in one function is the same type."""
    Vec = Any
    Array: Any
    """`Array[u8, 16]` holds 16 bytes and `Array[u8, 4, 8]` four rows of eight; `Array[u8]` has any length."""
else:
    from labkit.compiler.values import Array

    i8, u8, i16, u16 = _types.I8, _types.U8, _types.I16, _types.U16
    i32, u32, f32 = _types.I32, _types.U32, _types.F32
    Real, Vec = _types.REAL, _types.VEC


def type_variable(name: str) -> Any:
    """A `TypeVar` whose operators and attributes mypy leaves to the chip checker."""
    return TypeVar(name)


__all__ = ["Array", "Real", "Vec", "f32", "i8", "i16", "i32", "u8", "u16", "u32", "type_variable"]
