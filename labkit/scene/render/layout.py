"""The records that the renderer's stages hand to each other."""

from typing import NamedTuple

import numpy as np

from labkit.scene.render.lanes import LANES

Array = np.ndarray
# A row of FACE, FRAME, LIGHT or MATERIAL, below.
Face = np.record
Frame = np.record
Light = np.record
Material = np.record

BLOCK_WIDTH, BLOCK_HEIGHT = 4, 2  # a block is one pixel for each lane
TILE_WIDTH, TILE_HEIGHT = 64, 32  # a tile is drawn by one thread, within its cache
TILE_COLUMNS = TILE_WIDTH // BLOCK_WIDTH
TILE_BLOCKS = TILE_WIDTH * TILE_HEIGHT // LANES

# A vertex is a row of floats: its place in clip space, the attributes that are interpolated, and 1 / w.
X, Y, W, ATTRIBUTES, NEARNESS, VERTEX_SIZE = 0, 1, 2, 3, 12, 13
U, V, NORMAL, TANGENT, HANDEDNESS, ATTRIBUTE_COUNT = 0, 1, 2, 5, 8, 9
# Beside it is a row of integers: its place in sub-pixel steps, and a bit for each clipping plane that it is beyond.
OUTSIDE = 2

# A tile's planes hold a block's attributes side by side, then 1 / w, and 1 where the pixel awaits shading.
DEPTH, WAITING, PLANE_COUNT = 9, 10, 11
BLOCK_SIZE = PLANE_COUNT * LANES

# A triangle that faces the camera, and the box of the pixel centres that it may cover.
FACE = np.dtype(
    [("a", "i4"), ("b", "i4"), ("c", "i4"), ("material", "i4")]
    + [(side, "i2") for side in ("left", "top", "right", "bottom")]
)
# Places and directions are in the camera's space. A directional light has `is_point` 0 and `place` towards it.
LIGHT = np.dtype([("place", "f4", 3), ("is_point", "f4"), ("colour", "f4", 3)])
MATERIAL = np.dtype(
    [
        ("colour", "f4", 3),
        ("specular", "f4"),
        ("shininess", "f4"),
        ("plain_colour", "i4"),  # the bytes of a texel's first word that no map provides
        ("has_normals", "i4"),
        ("layer_count", "i4"),
        ("address", "i8", 3),
        ("width", "i4", 3),
        ("height", "i4", 3),
        *((name, "f4", 3) for name in ("scale_u", "scale_v", "offset_u", "offset_v")),
    ]
)
FRAME = np.dtype(
    [
        *((name, "i8") for name in ("width", "height", "bits", "bilinear", "background")),
        *((name, "i8") for name in ("vertex_count", "face_count")),
        *((name, "f4") for name in ("zoom_x", "zoom_y", "near", "far", "ambient")),
    ],
    align=True,
)


class Geometry(NamedTuple):
    """What the camera sees. The one row of `frames` counts the vertices and faces that are in use."""

    frames: Array
    vertices: Array
    spots: Array
    faces: Array


class Bands(NamedTuple):
    """The faces of each row of tiles: `members[ends[band]:ends[band + 1]]`. Threads take turns by `counter`."""

    ends: Array
    members: Array
    counter: Array


class Look(NamedTuple):
    materials: Array
    lights: Array


class Scratch(NamedTuple):
    """A thread's own memory: a tile's planes, and the integers and the floats of the stage at work."""

    planes: Array
    numbers: Array
    work: Array


class Tile(NamedTuple):
    left: int
    top: int


class Batch(NamedTuple):
    """A stretch of the list of a tile's waiting blocks."""

    first: int
    size: int
