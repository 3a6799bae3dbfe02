"""Teaching `%autoreload` about chip functions, which are compiled from their text and not from Python's bytecode."""

import sys
from types import ModuleType
from typing import Any

from IPython.extensions import autoreload


def install() -> None:
    autoreload.UPDATE_RULES.append((_are_chip_functions, lambda old, new: old.become(new)))
    # IPython 9 first tries to patch single functions, from text of its own making whose lines are not the file's.
    if patcher := getattr(autoreload, "DeduperReloader", None):
        patch = patcher.maybe_reload_module
        patcher.maybe_reload_module = lambda self, module: not _uses_labkit(module) and patch(self, module)


def _are_chip_functions(*things: Any) -> bool:
    compiler = sys.modules.get("labkit.compiler")  # which is not loaded just to ask
    return compiler is not None and all(isinstance(thing, compiler.ChipFunction) for thing in things)


def _uses_labkit(module: ModuleType) -> bool:
    homes = (
        value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", None)
        for value in vars(module).values()
    )
    return any(isinstance(home, str) and home.partition(".")[0] == "labkit" for home in homes)
