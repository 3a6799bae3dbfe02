"""A scene and a time in, a picture out."""

import math
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Literal, get_args

import numpy as np

from labkit import options
from labkit.errors import LabkitError
from labkit.scene.description import Camera, Material, Scene
from labkit.scene.render import layout
from labkit.scene.render.geometry import POLYGON_SIZE, add_model, sort_into_bands
from labkit.scene.render.lanes import LANES
from labkit.scene.render.layout import Bands, Geometry, Look, Scratch
from labkit.scene.render.shading import WORK_SIZE
from labkit.scene.render.tiles import HITS_SIZE, draw_bands

Sampling = Literal["bilinear", "nearest"]
MAX_SIZE = 8192
MAX_THREADS = 256
_GRID = 46_340  # sub-pixel steps a side: the square root of what an i32 edge function holds


def _aligned(count: int, kind: type, fill: bool = True) -> np.ndarray:
    """`count` words that start on a cache line, so that no vector straddles two."""
    memory: np.ndarray = (np.zeros if fill else np.empty)(count + 16, kind)
    return memory[-memory.ctypes.data % 64 // 4 :][:count]


def _material_row(material: Material, first_with: dict[tuple, Material]) -> tuple:
    """Materials with the same maps share the layers of the first, which `first_with` remembers."""
    maps = id(material.diffuse_map), id(material.specular_map), id(material.normal_map), material.tilings
    layers = first_with.setdefault(maps, material).layers
    columns = [(texels.ctypes.data, texels.shape[1] - 2, texels.shape[0] - 2, *tiling) for texels, tiling in layers]
    plain = (0xFFFFFF if material.diffuse_map is None else 0) | (-0x1000000 if material.specular_map is None else 0)
    settings = material.colour, material.specular, material.shininess, plain, material.normal_map is not None
    return *settings, len(layers), *zip(*columns, *[(0,) * 7] * (3 - len(layers)), strict=True)


def _scratch() -> Scratch:
    planes = _aligned(layout.TILE_BLOCKS * layout.BLOCK_SIZE, np.float32)
    return Scratch(planes, _aligned(HITS_SIZE, np.int32), _aligned(WORK_SIZE, np.float32))


class Renderer:
    """Draws scenes on this computer. It keeps its working memory and its threads from one frame to the next."""

    def __init__(self, threads: int | None = None, sampling: Sampling = "bilinear") -> None:
        self.threads = min(os.cpu_count() or 1, 8) if threads is None else threads
        if not 1 <= self.threads <= MAX_THREADS:
            raise LabkitError(f"The renderer takes 1 to {MAX_THREADS} threads, not {threads}.")
        if sampling not in get_args(Sampling):
            raise options.unknown("sampling", sampling, get_args(Sampling))
        self.sampling = sampling
        self._lock = threading.Lock()
        self._pool = ThreadPoolExecutor(max(self.threads - 1, 1), "labkit-render")
        self._scratches = [_scratch() for _ in range(self.threads)]
        self._frames = np.zeros(1, layout.FRAME)
        self._polygons = np.zeros((2, POLYGON_SIZE), np.int64)
        self._members = np.empty(0, np.int32)
        self._scene: Scene | None = None
        self._make_room(0, 0)

    def render(
        self, scene: Scene, size: tuple[int, int] = (800, 800), time: float = 0.0, camera: Camera | None = None
    ) -> np.ndarray:
        """A new picture of `scene` at `time` seconds: `size[1]` rows of red, green, blue and alpha bytes."""
        width, height = size
        if not (1 <= width <= MAX_SIZE and 1 <= height <= MAX_SIZE):
            raise LabkitError(f"A picture is 1 to {MAX_SIZE} pixels a side, not {width}x{height}.")
        if not math.isfinite(time):
            raise LabkitError(f"The time must be a number of seconds, not {time}.")
        camera = camera or scene.camera.at(time)
        pitch, rows = math.ceil(width / LANES) * LANES, height + height % layout.BLOCK_HEIGHT
        picture = _aligned(rows * pitch, np.int32, fill=False).reshape(rows, pitch)
        with self._lock:
            self._adopt(scene)
            while not self._place_objects(scene, camera, size, time):
                self._make_room(2 * len(self._geometry.vertices), 2 * len(self._geometry.faces))
            lights = np.array([light.seen_by(camera) for light in scene.lights], layout.LIGHT)
            job = self._geometry, self._sorted_into_bands(height), Look(self._materials, lights), picture
            others = [self._pool.submit(draw_bands, *job, scratch) for scratch in self._scratches[1:]]
            try:
                draw_bands(*job, self._scratches[0])
            finally:
                for other in others:
                    if not other.cancel():
                        other.result()
        return picture.view(np.uint8).reshape(rows, pitch, 4)[:height, :width]

    @property
    def working_bytes(self) -> int:
        """The memory that grows with the scene."""
        return sum(array.nbytes for array in (*self._geometry, self._members))

    def _adopt(self, scene: Scene) -> None:
        if scene is not self._scene:
            first_with: dict[tuple, Material] = {}
            rows = [_material_row(material, first_with) for thing in scene.objects for material in thing.materials]
            # Holding the scene keeps alive the textures whose addresses are in the rows.
            self._scene, self._materials = scene, np.array(rows, layout.MATERIAL)
            vertices = sum(len(thing.model.vertices) for thing in scene.objects)
            if vertices > len(self._geometry.vertices) or scene.triangles > len(self._geometry.faces):
                self._make_room(vertices, scene.triangles)

    def _make_room(self, vertices: int, faces: int) -> None:
        spare = 1024  # for what clipping adds
        self._geometry = Geometry(
            self._frames,
            np.empty((vertices + spare, layout.VERTEX_SIZE), np.float32),
            np.empty((vertices + spare, 3), np.int32),
            np.empty(faces + spare, layout.FACE),
        )

    def _sorted_into_bands(self, height: int) -> Bands:
        ends = np.empty(math.ceil(height / layout.TILE_HEIGHT) + 2, np.int64)
        while not sort_into_bands(self._geometry, bands := Bands(ends, self._members, np.zeros(1, np.int64))):
            self._members = np.empty(2 * ends[-1], np.int32)
        return bands

    def _place_objects(self, scene: Scene, camera: Camera, size: tuple[int, int], time: float) -> bool:
        width, height = size
        bits = min(8, (_GRID // (max(size) + LANES)).bit_length() - 1)
        zoom = 1 / math.tan(math.radians(camera.fov) / 2)
        red, green, blue = (round(min(level, 1) * 255) for level in scene.background)
        background = red | green << 8 | blue << 16 | -0x1000000
        lens = zoom * height / width, zoom, camera.near, camera.far
        self._frames[0] = width, height, bits, self.sampling == "bilinear", background, 0, 0, *lens, scene.ambient
        first_material = 0
        for thing in scene.objects:
            model, placing = thing.model, camera.view @ thing.transform.matrix(time)
            if not add_model(self._geometry, model.vertices, model.triangles, first_material, placing, self._polygons):
                return False
            first_material += len(thing.materials)
        return True
