"""Calling a chip function from Python, on single values or element by element."""

import math
from typing import Any, NamedTuple, TypeVar

import numpy as np

from labkit.compiler import ir
from labkit.compiler import types as t
from labkit.compiler.host.kernel import kernel_for
from labkit.compiler.signature import Argument, Specialisable, accepts, describe
from labkit.compiler.values import ChipTypeError, Param, Stored, memory_of, to_memory, type_of, view


class Bound(NamedTuple):
    """A specialisation with the memory of its arguments. Each value's memory has a row per call."""

    function: ir.Function
    memory: list[np.ndarray]
    shape: tuple[int, ...]


def call(function: Specialisable, args: tuple, kwargs: dict[str, Any], trap_overflow: bool = False) -> Any:
    checked, memory, shape = bind(function, args, kwargs)
    count = math.prod(shape)
    results = np.zeros(count, checked.result.dtype)
    steps = [0 if t.by_reference(p.type) else rows.strides[0] for p, rows in zip(checked.params, memory, strict=True)]
    columns = [*zip(memory, steps, strict=True), (results, checked.result.dtype.itemsize)]
    kernel_for(checked, trap_overflow).run(columns, count)
    return unpack(checked.result, results, shape)


def unpack(kind: t.Type, results: np.ndarray, shape: tuple[int, ...]) -> Any:
    """The Python value for a row of results per call."""
    if not shape:
        return view(kind, results[0, ...])
    if isinstance(kind, t.TupleType) and not kind.name:
        return tuple(unpack(item, results[name], shape) for name, item in kind.fields.items()) or None
    return results.reshape(shape + kind.dtype.shape)


def bind(function: Specialisable, args: tuple, kwargs: dict[str, Any]) -> Bound:
    try:
        bound = function.signature.bind(*args, **kwargs)
    except TypeError as error:
        raise ChipTypeError(f"{function.__name__}({', '.join(function.parameter_types)}): {error}.") from None
    bound.apply_defaults()
    variables: dict[Any, t.Type] = {}
    arguments: dict[str, Argument] = {}
    memory: dict[str, np.ndarray] = {}
    # Typed values go first, to settle the type variables that plain numbers then take.
    for name, value in sorted(bound.arguments.items(), key=lambda item: isinstance(item[1], int | float)):
        wanted, what = function.parameter_types[name], f"`{name}` of {function.__name__}"
        if wanted is Specialisable:
            if not isinstance(value, Specialisable | None):
                raise ChipTypeError(f"{what} is a chip function. Put @onchip above the one that you pass.")
            arguments[name] = Argument(value)
            continue
        if t.by_reference(wanted):
            kind, memory[name] = _reference(wanted, value, what)
        else:
            kind = (variables.get(wanted) or _own_type(value)) if isinstance(wanted, TypeVar) else wanted
            memory[name] = to_memory(kind, value, what)
        if not accepts(wanted, kind, variables):
            raise ChipTypeError(f"{what} is {describe(wanted, kind)}.")
        arguments[name] = Argument(kind)
    checked = function.specialise(*(arguments[name] for name in function.parameter_types))
    return _broadcast(checked, memory, bound.arguments)


def _broadcast(function: ir.Function, memory: dict[str, np.ndarray], given: dict[str, Any]) -> Bound:
    values = [param for param in function.params if not t.by_reference(param.type)]
    shapes = [memory[p.name].shape[: memory[p.name].ndim - len(p.type.dtype.shape)] for p in values]
    try:
        shape = np.broadcast_shapes(*shapes) if any(shapes) else ()
    except ValueError:
        raise ChipTypeError(f"The arrays given to {function.name} differ in shape: {shapes}.") from None
    columns = []
    for param in function.params:
        data, item = memory[param.name], param.type.dtype.shape
        if not t.by_reference(param.type):
            single = data.shape == item
            data = np.asarray(data if single else np.broadcast_to(data, shape + item), order="C").reshape(-1, *item)
            columns.append(np.broadcast_to(data, (math.prod(shape), *item)) if single and shape else data)
            continue
        original = given[param.name]
        shared = isinstance(original, np.ndarray | Stored) and memory_of(original) is data
        if param.written and not (shared and data.flags.c_contiguous and data.flags.writeable):
            raise ChipTypeError(
                f"{function.name} writes to `{param.name}`, so pass a whole, writable NumPy array of "
                f"{data.dtype}, such as {param.type}()."
            )
        columns.append(np.asarray(data, order="C"))
    return Bound(function, columns, shape)


def _own_type(value: Any) -> t.Type:
    if isinstance(value, Param) or hasattr(value, "chip_type"):
        return value.chip_type
    dtype = np.asarray(value).dtype
    return t.SCALARS.get(dtype, t.F32 if dtype.kind == "f" else t.I16)


def _reference(wanted: Any, value: Any, what: str) -> tuple[t.Type, np.ndarray]:
    if isinstance(value, Stored):
        return value.chip_type, memory_of(value)
    if isinstance(wanted, t.RecordType):
        if value is wanted.python:
            raise ChipTypeError(f"{what} is one {wanted}, not the class. Make one: {wanted}().")
        raise ChipTypeError(
            f"{what} is {wanted}, not {type(value).__name__}. "
            "To make records in Python, derive their class from labkit.Record."
        )
    if isinstance(value, str | bytes):
        value = np.frombuffer(value.encode() if isinstance(value, str) else value, np.uint8)
    depth, kind = 0, wanted
    while isinstance(kind, t.ArrayType):
        depth, kind = depth + 1, kind.item
    if isinstance(kind, TypeVar):
        return type_of(np.asarray(value)), np.asarray(value)
    memory = to_memory(kind, value, what)
    shape = memory.shape[: memory.ndim - len(kind.dtype.shape)]
    if len(shape) != depth or 0 in shape:
        raise ChipTypeError(f"{what} is {wanted}, but what it was given has shape {memory.shape}.")
    for length in reversed(shape):
        kind = t.ArrayType(kind, length)
    return kind, memory
