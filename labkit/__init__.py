"""Real-time graphics on microcontrollers: the Python that you edit is the firmware."""

import importlib
import sys
from typing import Any

# Loaded on first use, so that the command line starts without NumPy or numba.
_HOMES = {
    "labkit.compiler": (
        "Array CompileError Param Record copy f32 floor i8 i16 i32 mul_high mul_wide onchip sqrt trunc_div "
        "trunc_mod u8 u16 u32 vec2 vec3"
    ),
    "labkit.errors": "LabkitError",
    "labkit.apps.app": "App",
    "labkit.apps.inputs": "Inputs",
    "labkit.apps.sound": "Sound",
    "labkit.graphics.strip": "Strip",
    "labkit.graphics.trig.floating": "cos pow sin",
    "labkit.workflow.measure": "measure",
    "labkit.workflow.export": "export",
    "labkit.workflow.timing": "profile trace",
    "labkit.workflow.deploy": "deploy",
    "labkit.widgets": "Column Listing Play Plot Row Screen Still Table Wiring button choice slider toggle upload",
    "labkit.course.checking": "check",
    "labkit.course.workspace": "board restore",
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names.split()}
_PARTS = ("apps", "boards", "budget", "graphics", "widgets")
__all__ = sorted(_HOME_OF)


def __getattr__(name: str) -> Any:
    if name in _PARTS:
        return importlib.import_module(f"labkit.{name}")
    if name not in _HOME_OF:
        raise AttributeError(f"module 'labkit' has no attribute {name!r}")
    return getattr(importlib.import_module(_HOME_OF[name]), name)


def __dir__() -> list[str]:
    return [*__all__, *_PARTS]


if "IPython" in sys.modules and (_shell := sys.modules["IPython"].get_ipython()):
    importlib.import_module("labkit.widgets.server.shell").install(_shell)
