"""Scene files, models and the desktop renderer."""

import lazy_loader

# The names in __init__.pyi, each loaded on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
