"""What a checked function took from Python, and whether all that is still so.

Each fact is a short expression and the objects that it is about. `stale` tries them one at a time, and
`host/shortcut.py` joins them into a single test.
"""

import builtins
import functools
import inspect
import operator
from collections.abc import Callable, Collection, Hashable, Mapping, Sized
from typing import Any, NamedTuple

import numpy as np

from labkit.compiler.memory import Live, Stored, memory_of

MISSING = object()
_IMMUTABLE = (str, bytes, range, frozenset, type)
_era = [object()]


def forget_all() -> None:
    """Make every checked function stale, after a change that no fact would show."""
    _era[0] = object()


class Fact(NamedTuple):
    test: str  # in which {0}, {1} and so on are the objects; if it raises, the fact no longer holds
    about: tuple[object, ...]
    holds: Callable[..., bool]  # the test, as a function of those objects


@functools.cache
def _as_function(test: str, count: int) -> Callable[..., bool]:
    names = "abcd"[:count]
    return eval(f"lambda {', '.join(names)}: {test.format(*names)}")


class Bindings:
    def __init__(self) -> None:
        self.facts: dict[Hashable, Fact] = {}
        self._watched: dict[int, object] = {}
        self._note("{0}[0] is {1}", _era, _era[0])

    def _note(self, test: str, *about: object) -> None:
        key = test, *(thing if type(thing) is str else id(thing) for thing in about)
        self.facts[key] = Fact(test, about, _as_function(test, len(about)))

    @property
    def stale(self) -> bool:
        try:
            for _, about, holds in self.facts.values():
                if not holds(*about):
                    return True
        except Exception:
            return True
        return False

    @property
    def values(self) -> list[object]:
        """What the names and attributes meant."""
        return [about[-1] for test, about, _ in self.facts.values() if " is " in test]

    def include(self, callees: "Bindings") -> None:
        self.facts |= callees.facts

    def name(self, function: Callable[..., Any], name: str) -> Any:
        """What `name` means in the scopes around `function`, or MISSING."""
        if name not in (enclosed := function.__code__.co_freevars):
            return self._item([function.__globals__, vars(builtins)], name)
        cell = (function.__closure__ or ())[enclosed.index(name)]
        try:
            self._note("{0}.cell_contents is {1}", cell, cell.cell_contents)
        except ValueError:
            return MISSING
        return self.watch(cell.cell_contents)

    def member(self, owner: type, name: str) -> Any:
        """What a class holds, such as a method or a property, without calling it; or MISSING."""
        return self._item([vars(base) for base in inspect.getmro(owner)], name)

    def _item(self, scopes: list[Mapping[str, object]], name: str) -> Any:
        for scope in scopes:
            if name in scope:
                self._note("{0}[{1}] is {2}", scope, name, scope[name])
                return self.watch(scope[name])
            self._note("{1} not in {0}", scope, name)
        return MISSING

    def attribute(self, owner: object, name: str) -> Any:
        found = getattr(owner, name)
        if found is getattr(owner, name):
            self._note("getattr({0}, {1}) is {2}", owner, name, found)
        else:  # it is made afresh each time, as a property or a record's field is
            self._note("{0}(getattr({1}, {2}), {3})", _alike, owner, name, found)
        return self.watch(found)

    def watch(self, value: Any) -> Any:
        """Note whatever can change in `value` without its becoming another object, but for a live array's items."""
        if isinstance(value, np.ndarray):
            self._note("{0}.shape == {1} and {0}.dtype == {2}", value, value.shape, value.dtype)
        elif isinstance(value, Stored):  # whose class `%autoreload` may have changed
            self._note("{0}.chip_type == {1}", value, value.chip_type)
        elif isinstance(value, Collection) and not isinstance(value, _IMMUTABLE):
            if id(value) not in self._watched:  # a list can hold itself
                self._watch_items(value)
        elif isinstance(value, Sized) and not isinstance(value, _IMMUTABLE):
            self._note("len({0}) == {1}", value, len(value))
        return value

    def contents(self, live: Live) -> None:
        """For an array or a record that is copied while checking, and so is not live."""
        self._note("{0}({1}).tobytes() == {2}", memory_of, live, memory_of(live).tobytes())

    def _watch_items(self, value: Collection) -> None:
        self._watched[id(value)] = value
        for part in (value.keys(), value.values()) if isinstance(value, Mapping) else (value,):
            items = list(part)
            if not isinstance(value, tuple):
                self._note("len({0}) == len({1}) and all(map({2}, {0}, {1}))", part, items, operator.is_)
            for item in items:
                if type(item) not in (int, float):
                    self.watch(item)


def _alike(a: object, b: object) -> bool:
    if isinstance(a, np.ndarray) and isinstance(b, np.ndarray):  # one view of one memory, whatever that holds
        return a.__array_interface__ == b.__array_interface__
    return type(a) is type(b) and bool(a == b)
