"""Screens, plots and controls: the only code that knows Jupyter."""

import lazy_loader

# The names in __init__.pyi, each loaded on first use: every notebook imports this package, and matplotlib is slow.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
