"""A scene as one small mesh with a colour for each face, which is all that a board has room for."""

from dataclasses import dataclass

import fast_simplification
import numpy as np

from labkit.errors import LabkitError
from labkit.scene.description import Object, Scene
from labkit.scene.model import centred, corner_normals

_COLOUR_SAMPLES = 20_000


@dataclass(frozen=True)
class LowPoly:
    points: np.ndarray
    faces: np.ndarray  # three points each
    normals: np.ndarray  # for each corner of each face
    colours: np.ndarray  # for each face, from 0 to 1


def _face_colours(thing: Object) -> np.ndarray:
    model, parts = thing.model, thing.model.triangles[:, 3]
    colours = np.array([material.colour for material in thing.materials], float)[parts]
    middles = model.uvs[model.triangles[:, :3]].mean(1)
    for part, material in enumerate(thing.materials):
        if (texels := material.diffuse_map) is not None:
            own, (height, width) = parts == part, texels.shape[:2]
            u, v = (middles[own] * material.diffuse_tiling[:2] + material.diffuse_tiling[2:]).T
            colours[own] *= texels[(-v % 1 * height).astype(int) % height, (u % 1 * width).astype(int) % width] / 255
    return colours


def _welded(points: np.ndarray, faces: np.ndarray, cells: float) -> tuple[np.ndarray, np.ndarray]:
    """Points that share one of `cells` cells to a unit become one. What collapses or goes unused is dropped."""
    cell = np.rint(points * cells).astype(np.int64) + 2**19
    _, first, merged = np.unique(cell @ [1 << 40, 1 << 20, 1], return_index=True, return_inverse=True)
    faces = merged[faces]
    used, faces = np.unique(faces[(faces != np.roll(faces, 1, 1)).all(1)], return_inverse=True)
    return points[first[used]], faces.reshape(-1, 3)


def _reduced(points: np.ndarray, faces: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray] | None:
    """Edges collapse in order of the error that they cause. Where that stalls, near points are merged first."""
    for cells in (1e5, *np.geomspace(64, 0.6, 24)):
        kept = _welded(points, faces, cells)
        if len(kept[1]) > count > 0:
            few_points, few_faces = fast_simplification.simplify(*kept, target_count=count, agg=5)
            kept = _welded(few_points, few_faces, 1e5)
        if 0 < len(kept[1]) <= count:
            return kept
    return None


def _colours(thing: Object, middles: np.ndarray, few_middles: np.ndarray) -> np.ndarray:
    """Each new face takes the mean colour of the original faces nearest to it."""
    samples = np.linspace(0, len(middles) - 1, min(len(middles), _COLOUR_SAMPLES)).astype(int)
    middles, paints = middles[samples], _face_colours(thing)[samples]
    nearest = max(1, len(samples) // len(few_middles) // 2)
    distances = (np.square(middles - middle).sum(1) for middle in few_middles)
    return np.array([paints[np.argpartition(away, nearest - 1)[:nearest]].mean(0) for away in distances])


def _simplified(thing: Object, count: int) -> LowPoly:
    matrix, faces = thing.transform.matrix(0), thing.model.triangles[:, :3]
    faces = faces[:, ::-1] if np.linalg.det(matrix) < 0 else faces
    points, middle, radius = centred(thing.model.positions @ matrix[:3, :3].T + matrix[:3, 3])
    if not (reduced := _reduced(points, faces, count)):
        raise LabkitError(f"{thing.name} cannot be simplified to {count} triangles. Allow more, or leave it out.")
    few_points, few_faces = reduced
    normals, normal_of = corner_normals(few_points, few_faces)
    colours = _colours(thing, points[faces].mean(1), few_points[few_faces].mean(1))
    return LowPoly(few_points * radius + middle, few_faces, normals[normal_of], colours)


def simplify(scene: Scene, count: int) -> LowPoly:
    """All the scene's objects, as they stand at time 0, in at most `count` triangles, shared equally.

    The result is centred, and its farthest point is 1 from the origin.
    """
    if not scene.objects:
        raise LabkitError("This scene has no objects.")
    parts: list[LowPoly] = []
    for thing in sorted(scene.objects, key=lambda thing: len(thing.model.triangles)):  # small ones leave a surplus
        parts.append(_simplified(thing, count // (len(scene.objects) - len(parts))))
        count -= len(parts[-1].faces)
    firsts = np.cumsum([0] + [len(part.points) for part in parts])
    return LowPoly(
        centred(np.concatenate([part.points for part in parts]))[0],
        np.concatenate([part.faces + first for part, first in zip(parts, firsts, strict=False)]),
        np.concatenate([part.normals for part in parts]),
        np.concatenate([part.colours for part in parts]),
    )
