"""A chip function as the checker sees it, and what its parameters accept."""

import inspect
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from labkit.compiler import ir
from labkit.compiler import types as t
from labkit.compiler.source import Source


class Argument(NamedTuple):
    """What one parameter is specialised on: a type, or for a function parameter the function itself."""

    type: Any
    flash: bool = False
    shared: bool = False  # it may be a part of another argument


class Specialisable:
    """A chip function as the checker sees it. The class also stands for the type of a function parameter."""

    __name__: str
    python: Callable[..., Any]
    signature: inspect.Signature
    guards: bool
    inline: bool | None
    library: bool
    driver: bool
    enclosed: Mapping[str, object] = {}  # see enclosing.py
    # A test that spares a caller from writing an f-string for nothing. It gets those arguments whose names it shares,
    # with the most letters that the text can have in the text's place.
    worth_calling: "Specialisable | None" = None

    @cached_property
    def source(self) -> Source:
        return Source(self.python)

    @property
    def parameter_types(self) -> dict[str, Any]:
        raise NotImplementedError

    @property
    def result_annotation(self) -> Any:
        raise NotImplementedError

    def specialise(self, *arguments: Argument) -> ir.Function:
        raise NotImplementedError

    @staticmethod
    def method(python: Callable[..., Any], owner: type) -> "Specialisable":
        """The chip function for a plain method of a record class."""
        raise NotImplementedError


RUNTIME: dict[str, Specialisable] = {}  # the chip functions that the checker itself may call, by name
Function = TypeVar("Function", bound=Specialisable)


def offered(function: Function) -> Function:
    """Let the checker call this chip function, which it cannot import."""
    RUNTIME[function.__name__] = function
    return function


def accepts(wanted: Any, given: Any, variables: dict[Any, t.Type]) -> bool:
    """Whether a `given` may stand for a `wanted`. Type variables are settled in `variables`."""
    if isinstance(wanted, TypeVar):
        allowed = not wanted.__constraints__ or given in wanted.__constraints__
        return allowed and variables.setdefault(wanted, given) == given
    if isinstance(wanted, t.ArrayType) and isinstance(given, t.TextType):
        return wanted.length is None and wanted.item in (t.U8, t.LETTER)
    if isinstance(wanted, t.ArrayType) and isinstance(given, t.ArrayType):
        letters = {wanted.item, given.item} == {t.U8, t.LETTER}
        return wanted.length in (None, given.length) and (letters or accepts(wanted.item, given.item, variables))
    if isinstance(wanted, t.RecordType) and isinstance(given, t.RecordType):
        return issubclass(given.python, wanted.declared)
    return wanted == given


def describe(wanted: Any, given: Any) -> str:
    if repr(wanted) == repr(given):
        return f"another {wanted} than this one. Its class was defined again: run the cells that use it again"
    return f"{wanted}, not {given}"


def is_concrete(kind: Any) -> bool:
    """Whether an annotation leaves nothing for the caller to choose."""
    if isinstance(kind, t.ArrayType):
        return kind.length is not None and is_concrete(kind.item)
    return isinstance(kind, t.Type)
