from .description import Material as Material
from .description import Scene as Scene
from .render.renderer import Renderer as Renderer
from .scene_file import load_scene as load_scene
from .scene_file import parse_scene as parse_scene
from .scene_file import showcase as showcase
from .shapes import lathe as lathe
