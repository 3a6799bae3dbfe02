"""Complete programs for a board."""

import lazy_loader

# The names in __init__.pyi, each loaded on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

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
