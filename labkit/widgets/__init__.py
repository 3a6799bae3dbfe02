"""Screens, plots and controls: the only code that knows Jupyter."""

import importlib
from typing import Any

# Loaded on first use: a notebook imports this package with labkit, and matplotlib is slow to import.
_HOMES = {
    "view": "View Column Row",
    "still": "Still",
    "live": "Pointer",
    "screen": "Screen",
    "plot": "Plot",
    "play": "Play",
    "controls": "button choice slider toggle upload",
    "text": "Listing Note Table Wiring",
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names.split()}
__all__ = sorted(_HOME_OF)


def __getattr__(name: str) -> Any:
    if name not in _HOME_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.toolkit.{_HOME_OF[name]}"), name)
