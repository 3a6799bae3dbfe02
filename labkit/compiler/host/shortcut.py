"""Repeating a call in about a microsecond.

Most of an ordinary call goes into working out what its arguments are. So after one, a few lines of Python are
written that only confirm that the next call is like it, and then run the kernel. For `double(21)` they come to:

    [a0] = args
    if not (len(kwargs) == 0 and type(a0) is int and <no outside name has changed>):
        return NotImplemented
    cell[0] = a0
    run(context)
    return result[0]

Whatever is unlike it, or wrong, goes the ordinary way, which has the messages.
"""

import ctypes
import itertools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from labkit.compiler import types as t
from labkit.compiler.host.kernel import Column, Kernel
from labkit.compiler.host.memory import LIVE
from labkit.compiler.memory import Stored, memory_of, view
from labkit.compiler.signature import Specialisable
from labkit.compiler.values import Param
from labkit.compiler.vector import Parts

Shortcut = Callable[[tuple, dict[str, Any]], Any]

_TEMPLATE = """
def shortcut(args, kwargs):
    try:
        [{positional}] = args
        if not ({tests}):
            return NotImplemented
        free.pop()  # fails while another thread is using the cells
    except Exception:
        return NotImplemented
    try:
        try:
            {stores}
        except (ArithmeticError, LookupError, TypeError, ValueError):  # a value that does not fit
            return NotImplemented
        if run(address):
            raise fault(context)
        return {result}
    finally:
        free.append(True)
"""


class Unsupported(Exception):
    """A kind of value for which there is no shortcut."""


class ShortcutWriter:
    """Collects the tests and the stores, as text, and the objects that they name."""

    def __init__(self, kernel: Kernel) -> None:
        self.kernel = kernel
        self.tests: list[str] = []
        self.stores: list[str] = []
        self.references: list[tuple[str, np.ndarray]] = []  # how each is spelt, and what it was
        self.names: dict[str, object] = {}
        kinds = [*(param.type for param in kernel.function.params), kernel.function.result]
        self.cells = [np.zeros(0 if t.by_reference(kind) else 1, kind.dtype) for kind in kinds]

    def name(self, value: object) -> str:
        self.names[name := f"n{len(self.names)}"] = value
        return name

    def argument(self, parameter: str, spelling: str, value: object) -> None:
        """Take `spelling` for `parameter` as long as it is like `value`."""
        places = {param.name: place for place, param in enumerate(self.kernel.function.params)}
        if isinstance(value, Specialisable | None):
            self.tests.append(f"{spelling} is {self.name(value)}")
            return
        place = places[parameter]
        param = self.kernel.function.params[place]
        self.tests.append(f"type({spelling}) is {self.name(type(value))}")
        if t.by_reference(param.type):
            memory = self._memory(param.type, spelling, value, param.written)
            self.stores.append(f"context[{self.kernel.column_word(place)}] = id({memory})")
        else:
            self._value(param.type, spelling, value, self.cells[place])

    def _memory(self, kind: t.Type, spelling: str, value: object, written: bool) -> str:
        if isinstance(value, str) and kind.dtype.base == np.uint8:
            self.tests.append(f"len({spelling}.encode()) == {kind.dtype.itemsize}")
            letters = f"{self.name(np.frombuffer)}({spelling}.encode(), {self.name(kind.dtype.base)})"
            return f"text{len(self.stores)} := {letters}"  # the name keeps it alive
        if not isinstance(value, np.ndarray | Stored):
            raise Unsupported
        if isinstance(value, Stored):
            self.tests.append(f"{spelling}.chip_type == {self.name(value.chip_type)}")
            spelling = f"{spelling}._memory"
        memory = memory_of(value)
        if memory.dtype != kind.dtype.base or not memory.flags.c_contiguous:
            raise Unsupported
        self.tests += [
            f"{spelling}.dtype == {self.name(memory.dtype)}",
            f"{spelling}.shape == {self.name(memory.shape)}",
            f"{spelling}.flags.{'carray' if written else 'c_contiguous'}",
        ]
        self.references.append((spelling, memory))
        return spelling

    def _value(self, kind: t.Type, spelling: str, value: object, cell: np.ndarray) -> None:
        if isinstance(kind, t.TupleType) and isinstance(value, tuple):
            self.tests.append(f"len({spelling}) == {len(value)}")
            for place, (item, part) in enumerate(zip(kind.items, _parts(kind, cell), strict=True)):
                self.tests.append(f"type({spelling}[{place}]) is {self.name(type(value[place]))}")
                self._value(item, f"{spelling}[{place}]", value[place], part)
        else:
            self.stores.append(f"{self.name(cell.data)}[0] = {self._number(kind, spelling, value)}")

    def _number(self, kind: t.Type, spelling: str, value: object) -> str:
        """What the chip holds for a value."""
        if kind in t.SCALARS.values() and isinstance(value, _numbers_for(kind)):
            return spelling
        if isinstance(value, Param):
            self.tests.append(f"{spelling}.chip_type is {self.name(kind)}")
            return f"{spelling}._memory.item()"
        if isinstance(kind, t.EnumType) and isinstance(value, kind.python) and value in kind.codes:
            return f"{self.name(kind.codes)}[{spelling}]"
        if isinstance(kind, t.FixedType) and type(value) is kind.python:
            return f"{spelling}.raw"
        if isinstance(kind, t.FixedType) and type(value) in (int, float):
            return f"{self.name(math.floor)}({spelling} * {2**kind.fraction_bits})"
        raise Unsupported

    def _result(self, kind: t.Type, example: object, cell: np.ndarray) -> str:
        if example is None:
            return "None"
        if kind in t.SCALARS.values() and type(example) in (int, float, bool):
            return f"{self.name(cell.data)}[0]"
        if isinstance(kind, t.Scalar):
            return f"{self.name(kind.meaning)}({self.name(cell.data)}[0])"
        if not (isinstance(kind, t.TupleType) and isinstance(example, tuple)):
            raise Unsupported
        parts = zip(kind.items, example, _parts(kind, cell), strict=True)
        items = "".join(f"{self._result(*part)}, " for part in parts)
        return f"tuple.__new__({self.name(type(example))}, ({items}))" if isinstance(example, Parts) else f"({items})"

    def text(self, positional: list[str], example_result: object) -> str:
        function = self.kernel.function
        self.tests += [test.format(*map(self.name, about)) for test, about, _ in function.bindings.facts.values()]
        if function.replaced:  # then it was checked for arguments that overlap, or for ones that do not
            overlap = self.name(np.may_share_memory)
            for (a, a_now), (b, b_now) in itertools.combinations(self.references, 2):
                self.tests.append(f"{overlap}({a}, {b}) is {np.may_share_memory(a_now, b_now)}")
        for word, value in enumerate(self.kernel.live, LIVE):
            if not memory_of(value).flags.c_contiguous:
                if any(param.written for param in function.params):
                    raise Unsupported  # each call must be checked for overlaps
                self.stores.append(f"context[{word}] = id(copy{word} := {self.name(memory_of(value))}.copy())")
            elif not isinstance(value, np.ndarray | Param):
                self.stores.append(f"context[{word}] = id({self.name(value)}._memory)")
        if out := function.out:
            new = f"{self.name(np.zeros)}((), {self.name(out.type.dtype)})"
            self.stores.append(f"context[{self.kernel.column_word(len(function.params) - 1)}] = id(out := {new})")
            result = f"{self.name(view)}({self.name(out.type)}, out)"
        else:
            result = self._result(function.result, example_result, self.cells[-1])
        return _TEMPLATE.format(
            positional=", ".join(positional),
            tests=" and ".join(self.tests),
            stores="; ".join(self.stores) or "pass",
            result=result,
        )

    def compiled(self, text: str) -> Shortcut:
        kernel = self.kernel
        context = kernel.context([Column(cell) for cell in self.cells], [memory_of(value) for value in kernel.live])
        scope: dict[str, Any] = self.names | {
            "free": [True],
            "cells": self.cells,  # which the context points into
            "context": context,
            "address": ctypes.c_void_p(context.buffer_info()[0]),
            "run": kernel.compiled,
            "fault": kernel.fault,
        }
        exec(compile(text, f"<call of {kernel.function.name}>", "exec"), scope)
        return scope["shortcut"]


def _numbers_for(kind: t.Type) -> tuple[type, ...]:
    """The types that a memoryview stores as `to_memory` would, or else refuses."""
    if kind == t.BOOL:
        return bool, np.bool_
    return (int, float, np.integer, np.floating) if kind == t.F32 else (int, np.integer)


def _parts(kind: t.TupleType, cell: np.ndarray) -> list[np.ndarray]:
    if cell.dtype.names:
        return [cell[name] for name in cell.dtype.names]
    return [cell[:, place] for place in range(len(kind.items))]


def shortcut_for(
    function: Specialisable, kernel: Kernel, args: tuple, kwargs: dict[str, Any], result: object
) -> Shortcut | None:
    """For calls like this one, which gave `result`."""
    if list in map(type, args):  # the commonest that has none: spare each such call the attempt
        return None
    writer = ShortcutWriter(kernel)
    writer.tests.append(f"len(kwargs) == {len(kwargs)}")
    positional = [f"a{place}" for place in range(len(args))]
    given = dict(zip(function.signature.parameters, zip(positional, args, strict=True), strict=False))
    given |= {name: (f"kwargs[{name!r}]", value) for name, value in kwargs.items()}
    try:
        for name, parameter in function.signature.parameters.items():
            writer.argument(name, *given.get(name) or (writer.name(parameter.default), parameter.default))
        return writer.compiled(writer.text(positional, result))
    except Unsupported:
        return None
