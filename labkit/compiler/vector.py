"""Vectors and matrices, as plain Python runs them."""

import functools
import math
import operator
from array import array
from collections.abc import Callable, Iterable
from typing import Any, ClassVar, Self, TypeVar

import numpy as np

from labkit.compiler import types as t
from labkit.compiler.types import ChipTypeError

_PLAIN_NUMBERS = {int, float, np.float32, np.float64}


def _is_fixed(value: object) -> bool:
    return isinstance(getattr(value, "chip_type", None), t.FixedType)


def _numbers(values: Iterable[Any]) -> list[Any]:
    """The numbers in some numbers, vectors and rows."""
    return [number for value in values for number in (_numbers(value) if np.iterable(value) else [value])]


class Parts(tuple):
    """What vectors and matrices share. Their numbers are `f32`, unless one of them or `[...]` names a `Fixed`."""

    chip_type: ClassVar[t.TupleType]
    __array_ufunc__ = None  # so that a NumPy number times a vector is a vector

    def __class_getitem__(cls, number: Any) -> Any:
        kind = getattr(number, "chip_type", number)
        if not (kind == t.F32 or isinstance(kind, t.FixedType | TypeVar)):
            raise ChipTypeError(f"A {cls.__name__} holds f32 or a Fixed type, as in {cls.__name__}[Fixed[i16, 8]].")
        return class_for(t.with_number(cls.chip_type, kind))

    def __new__(cls, *given: Any) -> Any:
        kind = cls.chip_type
        if kind.items[0] is t.F32 and len(given) == len(kind.items) and _PLAIN_NUMBERS.issuperset(map(type, given)):
            return tuple.__new__(cls, array("f", given))  # the commonest case, in a tenth of the time
        numbers = _numbers(given)
        if not isinstance(t.number_in(kind), t.FixedType):
            fixed = [number.chip_type for number in numbers if _is_fixed(number)]
            kind = t.with_number(kind, functools.reduce(t.wider, fixed) if fixed else t.F32)
        item, size, count = kind.items[0], len(kind.items), math.prod(kind.dtype.shape)
        if len(numbers) != count and not (len(numbers) == 1 and size == count):
            raise ChipTypeError(f"{kind.name} takes {count} numbers.")
        if isinstance(item, t.TupleType):
            parts = [class_for(item)(*numbers[at : at + size]) for at in range(0, count, size)]
        else:
            parts = list(map(item.python if isinstance(item, t.FixedType) else t.F32.convert, numbers))
        return tuple.__new__(class_for(kind), parts * (size // len(parts)))

    def __reduce__(self) -> Any:
        return _PLAIN[self.chip_type.name], tuple(self)

    def __matmul__(self, other: Any) -> Any:
        return _product(self, _as_parts(other))

    def __rmatmul__(self, other: Any) -> Any:
        return _product(_as_parts(other), self)

    def _has_no_order(self, other: object) -> bool:
        raise ChipTypeError(
            "Vectors are not greater or less. Compare their parts or, in place of `max` and `min`, "
            "write labkit's `maximum` and `minimum`."
        )

    __lt__ = __le__ = __gt__ = __ge__ = _has_no_order

    def __repr__(self) -> str:
        shown = (str(np.float32(part) if isinstance(part, float) else part) for part in self)
        return f"{self.chip_type}({', '.join(shown)})"


def each_part(operation: Callable[..., Any], *operands: Any) -> Any:
    size = next(len(operand) for operand in operands if isinstance(operand, Vector))
    columns = [list(operand) if np.iterable(operand) else [operand] * size for operand in operands]
    if any(len(column) != size for column in columns):
        raise ChipTypeError(f"This needs {size} parts in each vector.")
    fixed = [column[0].chip_type for column in columns if _is_fixed(column[0])]
    made = class_for(t.vector_type(size, functools.reduce(t.wider, fixed))) if fixed else _PLAIN[f"vec{size}"]
    with np.errstate(all="ignore"):
        return made(*map(operation, *(columns if fixed else np.array(columns, np.float32))))


def _operator(operation: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *operands: each_part(operation, *operands)


def _both_ways(operation: Callable[[Any, Any], Any]) -> tuple[Any, Any]:
    return _operator(operation), lambda a, b: each_part(operation, b, a)


def _rounding(for_f32: Callable[[Any], Any], for_fixed: Callable[[Any], int]) -> Callable[..., Any]:
    return _operator(lambda part: for_fixed(part) if _is_fixed(part) else for_f32(part))


class Vector(Parts):
    x = property(operator.itemgetter(0))
    y = property(operator.itemgetter(1))
    __add__, __radd__ = _both_ways(operator.add)
    __sub__, __rsub__ = _both_ways(operator.sub)
    __mul__, __rmul__ = _both_ways(operator.mul)
    __truediv__, __rtruediv__ = _both_ways(operator.truediv)
    __floordiv__, __rfloordiv__ = _both_ways(operator.floordiv)
    __mod__, __rmod__ = _both_ways(operator.mod)
    __pow__, __rpow__ = _both_ways(operator.pow)
    __abs__, __neg__, __pos__ = _operator(abs), _operator(operator.neg), _operator(operator.pos)
    __floor__, __ceil__ = _rounding(np.floor, math.floor), _rounding(np.ceil, math.ceil)
    __trunc__, __round__ = _rounding(np.trunc, math.trunc), _rounding(np.rint, round)

    def __divmod__(self, other: Any) -> tuple[Self, Self]:
        return self // other, self % other

    def __getattr__(self, name: str) -> Any:
        if not (kind := t.swizzled(self.chip_type, name)):
            raise AttributeError(f"{self.chip_type} has no `{name}`.")
        return class_for(kind)(*(getattr(self, letter) for letter in name))


class vec2(Vector):
    """Two `f32`, `x` and `y`. Arithmetic works on each. `vec2[Q]` holds a `Fixed` type instead."""

    chip_type = t.VEC2


class vec3(Vector):
    """Three `f32`, `x`, `y` and `z`. Arithmetic works on each. `vec3[Q]` holds a `Fixed` type instead."""

    chip_type = t.VEC3
    z = property(operator.itemgetter(2))


class Matrix(Parts):
    @property
    def T(self) -> Self:
        """The transpose, which undoes a rotation."""
        return type(self)(*zip(*self, strict=True))

    def __getitem__(self, index: Any) -> Any:
        return self[index[0]][index[1]] if isinstance(index, tuple) else super().__getitem__(index)

    def _has_no_arithmetic(self, other: object) -> Any:
        raise ChipTypeError("A matrix has `@` and no other arithmetic.")

    __add__ = __mul__ = __rmul__ = _has_no_arithmetic


class mat2(Matrix):
    """A 2x2 matrix, from its rows or its four numbers row by row. `M @ v` applies it to a `vec2`."""

    chip_type = t.matrix_type(2, t.F32)


class mat3(Matrix):
    """A 3x3 matrix, from its rows or its nine numbers row by row. `M @ v` applies it to a `vec3`."""

    chip_type = t.matrix_type(3, t.F32)


_PLAIN: dict[str, type[Parts]] = {cls.__name__: cls for cls in (vec2, vec3, mat2, mat3)}


@functools.cache
def class_for(kind: t.TupleType) -> type[Parts]:
    plain = _PLAIN[kind.name]
    return plain if kind == plain.chip_type else type(repr(kind), (plain,), {"chip_type": kind})


def _as_parts(value: Any) -> Parts:
    shapes = {cls.chip_type.dtype.shape: cls for cls in _PLAIN.values()}
    if np.shape(value) not in shapes:
        raise ChipTypeError("`@` takes vectors and square matrices, of two or of three.")
    return value if isinstance(value, Parts) else shapes[np.shape(value)](value)


def _product(a: Any, b: Any) -> Any:
    if isinstance(a, Matrix):
        return _as_parts([_product(row, b) for row in a])
    if isinstance(b, Matrix):
        return _product(b.T, a)
    terms = [np.float32(term) if isinstance(term, float) else term for term in a * b]
    total = functools.reduce(operator.add, terms)
    return total if _is_fixed(total) else float(total)
