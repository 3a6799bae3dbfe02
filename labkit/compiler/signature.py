"""What a chip function's parameters accept."""

import inspect
from typing import Any, NamedTuple, TypeVar

from labkit.compiler import ir
from labkit.compiler import types as t


class Argument(NamedTuple):
    """What one parameter is specialised on: a type, or for a function parameter the function itself."""

    type: Any
    flash: bool = False


class Specialisable:
    """A chip function as the checker sees it. The class also stands for the type of a function parameter."""

    __name__: str
    signature: inspect.Signature

    @property
    def parameter_types(self) -> dict[str, Any]:
        raise NotImplementedError

    def specialise(self, *arguments: Argument) -> ir.Function:
        raise NotImplementedError


def accepts(wanted: Any, given: Any, variables: dict[Any, t.Type]) -> bool:
    """Whether a `given` may stand for a `wanted`. Type variables are settled in `variables`."""
    if isinstance(wanted, TypeVar):
        allowed = not wanted.__constraints__ or given in wanted.__constraints__
        return allowed and variables.setdefault(wanted, given) == given
    if isinstance(wanted, t.ArrayType) and isinstance(given, t.ArrayType):
        return wanted.length in (None, given.length) and accepts(wanted.item, given.item, variables)
    if isinstance(wanted, t.RecordType) and isinstance(given, t.RecordType):
        return issubclass(given.python, wanted.python)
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
