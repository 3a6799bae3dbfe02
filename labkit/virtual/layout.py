"""State that compiled code and Python share: a class lists the fields, and a NumPy record holds them."""

import typing
from typing import Annotated, Any, Generic, TypeVar

import numpy as np

Row = TypeVar("Row")
Byte = Annotated[int, np.uint8]


class Layout:
    """Compiled code names a field as `chip.pc`, and Python as `chip["pc"]`.

    | A field's annotation                   | It holds                          |
    | `int`, `float`, another layout         | 64 bits, or that layout           |
    | `Annotated[int, np.uint16]`            | a number of that width            |
    | `Annotated[np.ndarray, np.uint8, 32]`  | an array of that type and shape   |
    | `Annotated[Rows[Port], 4]`             | an array of another layout        |
    """

    if typing.TYPE_CHECKING:

        def __getitem__(self, field: str) -> Any: ...
        def __setitem__(self, field: str, value: object) -> None: ...


class Rows(Generic[Row]):
    """An array of records."""

    if typing.TYPE_CHECKING:

        def __getitem__(self, place: int) -> Row: ...


def dtype_of(layout: type[Layout]) -> np.dtype:
    fields = typing.get_type_hints(layout, include_extras=True)
    return np.dtype([(name, _stored(annotation)) for name, annotation in fields.items()], align=True)


def _stored(annotation: type) -> np.dtype:
    if typing.get_origin(annotation) is not Annotated:
        return np.dtype(annotation) if annotation in (int, float) else dtype_of(annotation)
    kind, *details = typing.get_args(annotation)
    element, *shape = [dtype_of(*typing.get_args(kind)), *details] if typing.get_origin(kind) is Rows else details
    return np.dtype((element, tuple(shape)))
