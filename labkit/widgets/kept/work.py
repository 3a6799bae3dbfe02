"""`lk.keep`: one thing that a student changes in a view, and its way to and from the notebook's kept entries."""

import time
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from labkit.errors import LabkitError
from labkit.widgets.kept import notebook
from labkit.widgets.kept.file import Entry, Place, Value


class Kept:
    """Give it to a view as a control. The view then notes each change that the student makes."""

    def __init__(self, thing: object, read: Callable[[], object], write: Callable[[Any], object]) -> None:
        self.thing, self._read, self._write = thing, read, write
        self.entry = Entry(value := self._value(), value)
        self.places: list[Place] = []  # one for each view of it, since any of their cells may be the first to run
        self.on_change: list[Callable[[], object]] = []
        self.on_write: list[Callable[[], object]] = []

    def _value(self) -> Value:
        return _plain(self._read())

    def note(self) -> None:
        """Keep its value, if that is new. A value that a cell gave it is its new default."""
        if (value := self._value()) != self.entry.value:
            by_student = Entry(self.entry.default, value, self.entry.aside, time.time())
            self._record(Entry(value, value) if notebook.running() else by_student)

    def join(self, name: str) -> None:
        """Take a place in the running cell, and the value that was kept there."""
        self.note()
        if (book := notebook.current()) and (place := book.next_place(name)):
            self.places = [*(other for other in self.places if other != place), place]
            _holders[place] = self
            stored, default = book.entries().get(place), self.entry.default
            if stored and stored.at > self.entry.at:
                self.take(stored if stored.default == default else stored.under(default))
            else:
                self._record(self.entry)

    def take(self, entry: Entry) -> None:
        """A value that no longer fits, as after a change to a slider's range, is put aside."""
        if not self._fits(entry):
            self._fits(entry := entry.under(entry.default))
        self._record(entry)
        for listener in self.on_write:
            listener()

    def _fits(self, entry: Entry) -> bool:
        self.entry = entry  # first, so that the views which the writing wakes see nothing new
        try:
            if self._value() != entry.value:
                self._write(entry.value)
        except Exception:
            return False
        return self._value() == entry.value

    def _record(self, entry: Entry) -> None:
        self.entry = entry
        if entry.at and (book := notebook.current()):
            stored = book.entries()
            for place in self.places:
                if _holders[place] is self and stored.get(place) != entry:
                    book.put(place, entry)
        for listener in self.on_change:
            listener()


_all: dict[tuple[int, str], Kept] = {}
_holders: dict[Place, Kept] = {}  # from each cell's latest run


def keep(
    thing: object, name: str, read: Callable[[], object] | None = None, write: Callable[[Any], object] | None = None
) -> Kept:
    """Bring back what the student last made of `thing`. Give the result to the view in which they change it.

    `thing` is an array, which is changed in place, or else `read()` gives its state and `write(state)` sets it.
    A state is made of numbers, text, bytes, lists and dicts.
    """
    if not (read and write):
        if read or write or not isinstance(thing, np.ndarray) or thing.dtype.hasobject:
            raise LabkitError(
                f"To keep {name!r}, give an array of numbers, or a function to read it and one to write it."
            )
        array = thing
        read, write = (
            array.tobytes,
            lambda data: np.copyto(array, np.frombuffer(data, array.dtype).reshape(array.shape)),
        )
    if (key := (id(thing), name)) not in _all:
        _all[key] = Kept(thing, read, write)
    _all[key].join(name)
    return _all[key]


def change(kept: Iterable[Kept], how: Callable[[Entry], Entry]) -> None:
    """`how` is `Entry.reset` or `Entry.undo`."""
    for each, entry in [(each, how(each.entry)) for each in kept]:
        if entry != each.entry:
            each.take(entry)


def change_all(how: Callable[[Entry], Entry]) -> None:
    """The same for the whole notebook, with the cells that have not been run."""
    if book := notebook.current():
        for place, entry in book.entries().items():
            if place not in _holders:
                book.put(place, how(entry))
    change(set(_holders.values()), how)


def _plain(value: object) -> Value:
    """A copy, in the types in which it comes back from the file."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if value is None or isinstance(value, bool | int | float | str | bytes):
        return value
    if isinstance(value, memoryview | bytearray):
        return bytes(value)
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, Mapping) and all(isinstance(key, str) for key in value):
        return {key: _plain(item) for key, item in value.items()}
    raise LabkitError(f"Only numbers, text, bytes, lists and dicts with text for keys can be kept, not {value!r}.")
