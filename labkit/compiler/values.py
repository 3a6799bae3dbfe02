"""Chip values as Python sees them: vectors, arrays, records and slider parameters."""

import inspect
import operator
import typing
from collections.abc import Callable, Iterator
from numbers import Real
from typing import Any, ClassVar, Self, TypeVar

import numpy as np

from labkit.compiler import types as t
from labkit.errors import LabkitError


class ChipTypeError(LabkitError, TypeError):
    """A value or an annotation has no place among the chip's types."""


class DoesNotFit(LabkitError, OverflowError, ValueError):
    """A number is outside the range of the type that it was given to."""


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


class ArrayAnnotation:
    """What `Array[u8, 16]` gives. Calling it makes a zeroed array."""

    def __init__(self, chip_type: t.ArrayType) -> None:
        self.chip_type = chip_type

    def __call__(self, *contents: Any) -> Any:
        if contents:
            raise ChipTypeError(f"{self}() starts at zero. For an array with contents, write np.array(xs, np.int16).")
        return view(self.chip_type, np.zeros((), storable(self.chip_type).dtype))

    def __repr__(self) -> str:
        return repr(self.chip_type)


class Array:
    """`Array[u8, 16]` holds 16 bytes and `Array[u8, 4, 8]` four rows of eight; `Array[u8]` has any length."""

    def __class_getitem__(cls, key: Any) -> ArrayAnnotation:
        item, *lengths = key if isinstance(key, tuple) else (key,)
        kind = annotated_type(item)
        for length in reversed(lengths or [None]):
            if length is not None and not (isinstance(length, int | np.integer) and length > 0):
                raise ChipTypeError(f"An array's length is a whole number above 0, not {length!r}.")
            kind = t.ArrayType(kind, None if length is None else int(length))
        return ArrayAnnotation(kind)


class Stored:
    """A record, or an array of records, over NumPy's memory."""

    chip_type: Any
    _memory: np.ndarray


class RecordArray(Stored):
    def __init__(self, chip_type: t.ArrayType, memory: np.ndarray) -> None:
        self.chip_type, self._memory = chip_type, memory

    def __len__(self) -> int:
        return len(self._memory)

    def __getitem__(self, index: int) -> Any:
        return view(self.chip_type.item, self._memory[index, ...])

    def __iter__(self) -> Iterator[Any]:
        return (self[index] for index in range(len(self)))

    def __repr__(self) -> str:
        return repr(list(self))


class Record(Stored):
    """Base of annotated classes. Fields start at zero; a name without an annotation is a constant."""

    def __init_subclass__(cls) -> None:
        inherited = getattr(cls, "chip_type", None)
        fields = dict(inherited.fields) if inherited else {}
        for name, annotation in inspect.get_annotations(cls, eval_str=True).items():
            if typing.get_origin(annotation) is ClassVar:
                continue
            if name in vars(cls):
                raise ChipTypeError(
                    f"{cls.__name__}.{name} has a default, but fields start at zero. "
                    f"Give it when you make the record: {cls.__name__}({name}={vars(cls)[name]!r})."
                )
            try:
                fields[name] = storable(annotated_type(annotation))
            except ChipTypeError as error:
                raise ChipTypeError(f"{cls.__name__}.{name}: {error}") from None
        cls.chip_type = t.RecordType(cls, fields)

    def __init__(self, *unnamed: Any, **values: Any) -> None:
        if unnamed:
            raise ChipTypeError(f"Name each value that you give {type(self).__name__}, as in x=1.")
        vars(self)["_memory"] = np.zeros((), storable(self.chip_type).dtype)
        for name, value in values.items():
            setattr(self, name, value)

    def _field(self, name: str) -> t.Type:
        if name not in self.chip_type.fields:
            known = ", ".join(self.chip_type.fields)
            raise AttributeError(f"{type(self).__name__} has no field {name!r}. It has: {known}.")
        return self.chip_type.fields[name]

    def __getattr__(self, name: str) -> Any:
        return view(self._field(name), self._memory[name])

    def __setattr__(self, name: str, value: Any) -> None:
        kind = self._field(name)
        self._memory[name] = to_memory(kind, value, f"{type(self).__name__}.{name}")

    def __copy__(self) -> Self:
        memory = np.frombuffer(bytearray(self._memory.tobytes()), self._memory.dtype)  # NumPy goes field by field
        return view(self.chip_type, memory[0, ...])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and bool(self._memory == other._memory)

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={getattr(self, name)!r}" for name in self.chip_type.fields)
        return f"{type(self).__name__}({fields})"


class Param:
    """A number that a slider can change without a compilation. An export takes its current value."""

    def __init__(
        self, kind: Any, value: Any, low: float | None = None, high: float | None = None,
        step: float | None = None, label: str = "",
    ) -> None:  # fmt: skip
        self.chip_type = annotated_type(kind)
        if not isinstance(self.chip_type, t.Scalar):
            raise ChipTypeError("A Param holds one number, as in Param(i16, 40, 0, 100).")
        self.low, self.high, self.step, self.label = low, high, step, label
        self._memory = np.zeros((), self.chip_type.dtype)
        for checked in (low, high, value):
            if checked is not None:
                self.value = checked

    @property
    def value(self) -> Any:
        return self._memory.item()

    @value.setter
    def value(self, value: Any) -> None:
        self._memory[...] = to_memory(self.chip_type, value, self.label or "the parameter")

    def __repr__(self) -> str:
        return f"Param({self.chip_type}, {self._memory[()]})"


Live = np.ndarray | Stored | Param  # what a chip function can read from outside without being compiled again


def as_record(cls: type) -> t.RecordType:
    """The type of a record class. A plain annotated class is a record too."""
    if issubclass(cls, tuple):
        raise ChipTypeError(f"A named tuple is not a record. Write `class {cls.__name__}(Record):`.")
    if "chip_type" not in vars(cls):
        members = {k: v for k, v in vars(cls).items() if not k.startswith("__")}
        members |= {"__annotations__": inspect.get_annotations(cls), "__module__": cls.__module__}
        cls.chip_type = type(cls.__name__, (Record,), members).chip_type  # type: ignore[attr-defined]
    return vars(cls)["chip_type"]


def annotated_type(annotation: Any) -> Any:
    """The chip type that an annotation means. Type variables stay as they are."""
    if annotation is None:
        return t.VOID
    if annotation is bool:
        return t.BOOL
    if isinstance(annotation, t.Type | TypeVar):
        return annotation
    if typing.get_origin(annotation) is tuple:
        items = tuple(map(annotated_type, typing.get_args(annotation)))
        if any(map(t.by_reference, items)):
            raise ChipTypeError("A tuple holds numbers and vectors. Pass arrays and records as parameters.")
        return t.TupleType(items)
    if isinstance(annotation, type | ArrayAnnotation) and "chip_type" in vars(annotation):
        return vars(annotation)["chip_type"]
    if isinstance(annotation, type) and inspect.get_annotations(annotation):
        return as_record(annotation)
    if isinstance(annotation, tuple):
        raise ChipTypeError(f"Several values are written tuple[{', '.join(map(repr, annotation))}].")
    advice = {int: "Say how wide it is: i8, u8, i16, u16, i32 or u32.", float: "Write f32."}
    otherwise = "Use i8, u8, i16, u16, i32, u32, f32, bool, vec2, vec3, Array[u8, 16] or a record class."
    hint = advice.get(annotation, otherwise) if isinstance(annotation, type) else otherwise
    raise ChipTypeError(f"`{getattr(annotation, '__name__', annotation)}` is not a chip type. {hint}")


def storable(kind: Any) -> Any:
    """`kind`, if memory can be set aside for it."""
    size, item = 1, kind
    while isinstance(item, t.ArrayType):
        if item.length is None:
            raise ChipTypeError(f"{kind} needs a length here, as in Array[u8, 16].")
        size, item = size * item.length, item.item
    if isinstance(item, t.RecordType) and not item.fields:
        raise ChipTypeError(f"The record {item} has no fields. Give it one, as in `x: i16`.")
    if not (isinstance(item, t.Scalar | t.RecordType) or t.is_vector(item)):
        raise ChipTypeError(f"Arrays and records hold numbers, vectors, arrays and records, not {item}.")
    if size * item.dtype.itemsize > t.MAX_BYTES:
        raise ChipTypeError(f"{kind} is over {t.MAX_BYTES:,} bytes, more than any board holds.")
    return kind


def memory_of(value: Any) -> np.ndarray:
    """The NumPy memory behind an array, a record or a parameter."""
    return value if isinstance(value, np.ndarray) else value._memory


def type_of(value: Any) -> t.Type:
    """The chip type of an array or a record."""
    if isinstance(value, Stored):
        return value.chip_type
    if value.dtype not in t.SCALARS:
        suggestion = "float32" if value.dtype.kind == "f" else "int16"
        raise ChipTypeError(
            f"This array holds {value.dtype}, which no chip type matches. "
            f"Convert it first, as in `.astype(np.{suggestion})`."
        )
    return storable(Array[(t.SCALARS[value.dtype], *value.shape)].chip_type)  # type: ignore[misc]


def view(kind: t.Type, memory: np.ndarray) -> Any:
    """The Python value for `memory`, which holds one `kind`. Arrays and records share the memory."""
    if isinstance(kind, t.RecordType):
        record: Any = object.__new__(kind.python)
        vars(record)["_memory"] = memory
        return record
    if isinstance(kind, t.ArrayType):
        return RecordArray(kind, memory) if memory.dtype.names else memory
    if isinstance(kind, t.Scalar):
        return memory.item()
    if kind.name:
        return (vec2 if kind == t.VEC2 else vec3)(*memory)
    return tuple(view(item, memory[name]) for name, item in kind.fields.items()) or None


def to_memory(kind: t.Type, value: Any, what: str) -> np.ndarray:
    """`value`, or many such values, in the layout of `kind`. Numbers that do not fit are refused."""
    if type(value) is int and isinstance(kind, t.Scalar) and kind.integer and kind.min <= value <= kind.max:
        return np.array(value, kind.dtype)  # the commonest case, in a tenth of the time
    if isinstance(value, Stored | Param):
        if value.chip_type != kind:
            raise ChipTypeError(f"{what} is {kind}, not {value.chip_type}.")
        return value._memory
    if isinstance(kind, t.TupleType) and not kind.name:
        if not isinstance(value, tuple | list) or len(value) != len(kind.items):
            raise ChipTypeError(f"{what} is {kind}, so give it {len(kind.items)} values in a tuple.")
        parts = zip(kind.items, value, strict=True)
        return np.array(tuple(to_memory(item, part, what) for item, part in parts), kind.dtype)
    scalar = t.SCALARS.get(kind.dtype.base)
    given = np.asarray(value)
    numbers = given.dtype.kind in "iufb" or all(isinstance(item, Real) for item in given.flat)
    if scalar is None or not numbers:
        raise ChipTypeError(f"{what} is {kind}, not {type(value).__name__}.")
    shape = kind.dtype.shape
    if shape and given.shape[-len(shape) :] != shape:
        raise ChipTypeError(f"{what} is {kind}, but what it was given has shape {given.shape}.")
    if scalar != t.F32 and given.dtype != scalar.dtype:
        wrong = np.asarray((given < scalar.min) | (given > scalar.max), bool)
        if given.dtype.kind not in "iub":
            with np.errstate(invalid="ignore"):
                wrong = wrong | (given % 1 != 0)
        if wrong.any():
            raise DoesNotFit(
                f"{given[wrong].flat[0]} does not fit {what}: "
                f"{scalar} holds whole numbers from {scalar.min} to {scalar.max}."
            )
    return given.astype(scalar.dtype, copy=False)
