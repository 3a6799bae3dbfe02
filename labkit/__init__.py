"""Real-time graphics on microcontrollers: the Python that you edit is the firmware."""

import importlib
import sys

import lazy_loader

# The names in __init__.pyi, each loaded on first use, so that the command line starts without NumPy or numba.
__getattr__, __dir__, _names = lazy_loader.attach_stub(__name__, __file__)
# `from labkit import *` brings no packages, which would replace a notebook's own `widgets` or `budget`.
__all__ = sorted(set(_names) - {"apps", "boards", "budget", "graphics", "scene", "widgets"})

if "IPython" in sys.modules and (_shell := sys.modules["IPython"].get_ipython()):
    importlib.import_module("labkit.widgets.server.shell").install(_shell)
