"""Scene files, models and the desktop renderer. The names here are imported when first used."""

import importlib
from typing import Any

_HOMES = {
    "load_scene": "scene_file",
    "parse_scene": "scene_file",
    "showcase": "scene_file",
    "lathe": "shapes",
    "Material": "description",
    "Scene": "description",
    "Renderer": "render.renderer",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"labkit.scene has no {name!r}. It has: {', '.join(_HOMES)}.")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
