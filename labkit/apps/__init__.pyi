from .cube import Cube as Cube
from .dither import Dither as Dither
from .maze import Maze as Maze
from .mesh import Mesh as Mesh
from .shader import Shader as Shader
from .shooter import Shooter as Shooter
from .testcard import TestCard as TestCard
from .trig import TrigPlot as TrigPlot

BUNDLED: dict[str, str]
