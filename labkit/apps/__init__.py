"""Complete programs for a board."""

import importlib
from typing import Any

# The name on the command line, which is also the module's, and the class.
BUNDLED = {
    "shader": "Shader",
    "trig": "TrigPlot",
    "maze": "Maze",
    "cube": "Cube",
    "dither": "Dither",
    "shooter": "Shooter",
    "mesh": "Mesh",
    "testcard": "TestCard",
}


def __getattr__(name: str) -> Any:
    for module, constructor in BUNDLED.items():
        if constructor == name:
            return getattr(importlib.import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"There is no app {name!r}. There are: {', '.join(BUNDLED.values())}.")


def __dir__() -> list[str]:
    return list(BUNDLED.values())
