"""Turning `--set NAME=VALUE` text into typed values."""

import difflib
import types
import typing
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

from labkit.errors import LabkitError


def unknown(what: str, name: str, known: Iterable[str]) -> LabkitError:
    """The error for a name that is not among `known`."""
    known = list(known)
    hint = "".join(f" Did you mean {close}?" for close in difflib.get_close_matches(name.lower(), known, 1))
    return LabkitError(f"There is no {what} {name!r}.{hint} Choose from: {', '.join(known)}.")


def parse(name: str, value: Any, kind: Any) -> Any:
    """`value` as a `kind`, if it is text. A union takes its first member that text can spell."""
    if typing.get_origin(kind) is typing.Literal:
        choices = {str(choice): choice for choice in typing.get_args(kind)}
        if str(value).lower() not in choices:
            raise unknown(name, str(value), choices)
        return choices[str(value).lower()]
    if not isinstance(value, str):
        return value
    if typing.get_origin(kind) in (typing.Union, types.UnionType):
        return parse(name, value, next(filter(is_spellable, typing.get_args(kind)), None))
    if not is_spellable(kind):
        raise LabkitError(f"{name} cannot be given as text. Pass it from Python.")
    try:
        if kind is int:
            return int(value, 16 if value.lower().startswith("0x") else 10)
        return click.BOOL(value) if kind is bool else kind(value)
    except (ValueError, click.BadParameter):
        wanted = {int: "a whole number", float: "a number", bool: "true or false"}[kind]
        raise LabkitError(f"{name} must be {wanted}, not {value!r}.") from None


def is_spellable(kind: Any) -> bool:
    if typing.get_origin(kind) in (typing.Union, types.UnionType):
        return any(map(is_spellable, typing.get_args(kind)))
    return kind in (int, float, bool, str, Path) or typing.get_origin(kind) is typing.Literal
