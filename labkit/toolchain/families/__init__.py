"""How each chip family's firmware is built. A family is a module here with a function `recipe(board)`."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from labkit.boards import Board
from labkit.toolchain.image import Image


class Clang(Protocol):
    def __call__(self, source: str, options: list[str], text: str | None = None) -> Path:
        """Compile a file of the project, or a new one with this `text`, and give the output."""


@dataclass(frozen=True)
class Recipe:
    """File names are relative to firmware/. In a project they all lie side by side."""

    start_up: list[str]  # enough to reach main and to run at full speed, headers and link.ld included
    arithmetic: list[str]  # helpers that compiled code may call
    drivers: list[str]  # controls and the display bus
    clang_only: list[str]  # among the above, what GCC brings itself
    defines: dict[str, int]  # for board_config.h
    bus_hz: float  # the rate that the chip's dividers really give
    entry: str
    clang_flags: list[str]
    gcc: str  # the prefix of its tools, as in "avr-"
    gcc_flags: list[str]
    gcc_link_flags: list[str]
    image_suffix: str  # of the file that the bootloader takes
    assembly: Callable[[str, Clang], str] | None = None  # of a C file, where clang's own will not do
    deepest_stack: Callable[[Image], int] | None = None  # in bytes
    stack_top: Callable[[Image], int] | None = None  # where that is not the end of RAM


def recipe(board: Board) -> Recipe:
    return importlib.import_module(f"{__name__}.{board.family}").recipe(board)
