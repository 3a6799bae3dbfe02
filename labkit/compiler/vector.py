"""vec2 and vec3, as plain Python runs them."""

import operator
from collections.abc import Callable
from typing import Any, ClassVar, Self

import numpy as np

from labkit.compiler import types as t
from labkit.compiler.types import ChipTypeError


def _componentwise(operation: Callable[[Any, Any], Any]) -> Callable[..., Any]:
    def method(self: "Vector", other: Any) -> "Vector":
        with np.errstate(all="ignore"):
            return type(self)(*operation(np.array(self, np.float32), np.array(other, np.float32)))

    return method


class Vector(tuple):
    chip_type: ClassVar[t.TupleType]
    __array_ufunc__ = None  # so that a NumPy number times a vector is a vector

    def __new__(cls, *components: float) -> Self:
        if len(components) != len(cls.chip_type.items):
            raise ChipTypeError(f"{cls.__name__} takes {len(cls.chip_type.items)} numbers.")
        return super().__new__(cls, map(t.F32.convert, components))

    def __getnewargs__(self) -> tuple:
        return tuple(self)

    x = property(operator.itemgetter(0))
    y = property(operator.itemgetter(1))
    __add__ = __radd__ = _componentwise(operator.add)
    __sub__ = _componentwise(operator.sub)
    __rsub__ = _componentwise(lambda a, b: b - a)
    __mul__ = __rmul__ = _componentwise(operator.mul)
    __truediv__ = _componentwise(operator.truediv)
    __rtruediv__ = _componentwise(lambda a, b: b / a)

    def __abs__(self) -> Self:
        return type(self)(*map(abs, self))

    def __neg__(self) -> Self:
        return type(self)(*(-component for component in self))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(str(np.float32(c)) for c in self)})"


class vec2(Vector):
    """Two f32, `x` and `y`. Arithmetic works on each."""

    chip_type = t.VEC2


class vec3(Vector):
    """Three f32, `x`, `y` and `z`. Arithmetic works on each."""

    chip_type = t.VEC3
    z = property(operator.itemgetter(2))
