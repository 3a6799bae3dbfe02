"""Surfaces and maps made from formulas. `python -m labkit.scene.shapes FOLDER` writes the bundled ones."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from labkit.errors import LabkitError
from labkit.scene.description import Material
from labkit.scene.model import Model, make_model, units
from labkit.writing import whole_file, write_whole

Formula = Callable[[np.ndarray, np.ndarray], np.ndarray]  # u and v, from 0 to 1, to points


def _grid(points: np.ndarray, columns: int) -> np.ndarray:
    """Two triangles for each cell between rows of `columns + 1` points, less those that collapse at a pole."""
    first = np.arange(len(points)).reshape(-1, columns + 1)[:-1, :-1].reshape(-1, 1)
    corners: np.ndarray = (first + [0, 1, columns + 2, 0, columns + 2, columns + 1]).reshape(-1, 3)
    return corners[(points[corners] != points[np.roll(corners, 1, 1)]).any(2).all(1)]


def surface(formula: Formula, columns: int, rows: int) -> Model:
    v, u = (axis.ravel() for axis in np.mgrid[0 : 1 : (rows + 1) * 1j, 0 : 1 : (columns + 1) * 1j])
    points, step, inner = formula(u, v).round(9) + 0.0, 1e-5, v.clip(1e-4, 1 - 1e-4)
    along_u = formula(u + step, inner) - formula(u - step, inner)
    normals = units(np.cross(along_u, formula(u, inner + step) - formula(u, inner - step)))
    corners = _grid(points, columns)
    return make_model(points, corners, (np.column_stack([u, v]), corners), (normals, corners))


def sphere(u: np.ndarray, v: np.ndarray) -> np.ndarray:
    longitude, latitude = 2 * np.pi * (u - 0.5), np.pi * (v - 0.5)
    return np.stack([np.cos(latitude) * np.sin(longitude), np.sin(latitude), np.cos(latitude) * np.cos(longitude)], -1)


def torus(u: np.ndarray, v: np.ndarray) -> np.ndarray:
    around, tube = 2 * np.pi * u, 2 * np.pi * v
    reach = 0.7 + 0.3 * np.cos(tube)
    return np.stack([reach * np.sin(around), 0.3 * np.sin(tube), reach * np.cos(around)], -1)


def square(u: np.ndarray, v: np.ndarray) -> np.ndarray:
    return np.stack([2 * u - 1, 0 * u, 1 - 2 * v], -1)


def lathe(outline: Sequence[tuple[float, float]], sides: int = 10) -> Model:
    """What an outline of (radius, height) points, listed from the bottom up, sweeps out about the y axis."""
    if len(outline) < 2 or sides < 3:
        raise LabkitError("A lathe needs at least two (radius, height) points and three sides.")
    radius, height = np.repeat(np.array(outline, float), sides + 1, axis=0).T
    angle = np.tile(np.arange(sides + 1) % sides * 2 * np.pi / sides, len(outline))
    points = np.column_stack([radius * np.sin(angle), height, radius * np.cos(angle)]) + 0.0
    welded, index = np.unique(points, axis=0, return_inverse=True)
    return make_model(welded, index[_grid(points, sides)])


def normals_of(heights: np.ndarray) -> np.ndarray:
    """A tangent-space normal map from heights in texels."""
    down, right = ((np.roll(heights, -1, axis) - np.roll(heights, 1, axis)) / 2 for axis in (0, 1))
    return np.rint(units(np.stack([-right, down, np.ones_like(down)], -1)) * 127.5 + 127.5).astype(np.uint8)


def planet(width: int, height: int) -> Material:
    """Rough land and shiny sea, from a sum of waves through the sphere."""
    v, u = np.mgrid[1 : 0 : height * 1j, 0 : 1 : 1 / width]
    points, random = sphere(u, v).astype(np.float32), np.random.default_rng(7)
    relief = np.zeros((height, width), np.float32)
    for frequency in np.geomspace(2, 70, 90):
        wave = (units(random.normal(size=3)) * frequency).astype(np.float32)
        relief += np.sin(points @ wave + np.float32(random.uniform(0, 7))) * np.float32(frequency**-0.85 / 2)
    levels = [-1.5, -0.2, 0, 0.01, 0.12, 0.55, 0.9, 1.15]
    palette = [(8, 30, 95), (18, 75, 160), (45, 150, 200), (222, 205, 150), (75, 150, 62), (40, 105, 50)]
    palette += [(135, 110, 85), (250, 250, 250)]
    colours = np.stack([np.interp(relief, levels, channel) for channel in zip(*palette, strict=True)], -1)
    shine = np.where(relief < 0, 220, 15).astype(np.uint8)
    return Material((1, 1, 1), 1, 32, colours.astype(np.uint8), shine, normals_of(relief.clip(0) * height / 22))


def tiles(size: int) -> Material:
    """Four by four chequered tiles with bevelled edges."""
    y, x = (np.mgrid[:size, :size] + 0.5) * 4 / size
    inset = np.minimum(0.5 - abs(x % 1 - 0.5), 0.5 - abs(y % 1 - 0.5))
    colours = np.where(((x // 1 + y // 1) % 2 == 0)[..., None], (235, 225, 205), (45, 110, 165))
    colours[inset < 0.03] = 70
    return Material(diffuse_map=colours.astype(np.uint8), normal_map=normals_of(inset.clip(0.03, 0.1) * size / 6))


def obj_text(model: Model) -> str:
    tables = (("v", model.positions), ("vt", model.uvs), ("vn", model.normals))
    lines = [
        " ".join([word, *(f"{round(x, 4) + 0.0:g}" for x in row)]) for word, rows in tables for row in rows.tolist()
    ]
    lines += ["f " + " ".join(f"{at}/{at}/{at}" for at in row) for row in (model.triangles[:, :3] + 1).tolist()]
    return "\n".join(lines) + "\n"


def write_bundled(folder: Path) -> None:
    for name, formula, grid in (("sphere", sphere, (48, 24)), ("ring", torus, (32, 16)), ("floor", square, (1, 1))):
        write_whole(folder / f"{name}.obj", obj_text(surface(formula, *grid)))
    for name, material in (("planet", planet(1024, 512)), ("tiles", tiles(256))):
        for role in ("diffuse", "normal", "specular"):
            if (texels := getattr(material, f"{role}_map")) is not None:
                suffix, form = ("jpg", "JPEG") if name == "planet" and role != "specular" else ("png", "PNG")
                with whole_file(folder / f"{name}-{role}.{suffix}") as file:
                    Image.fromarray(texels).save(file, form, quality=88, subsampling=0)


if __name__ == "__main__":
    write_bundled(Path(sys.argv[1]))
