"""A triangle mesh in the renderer's form, and what makes one from bare corners."""

from dataclasses import dataclass
from typing import Any

import numpy as np

MAX_TRIANGLES = 5_000_000
CREASE = np.radians(55)  # a prism of six sides keeps its edges, and one of seven looks round


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    vertices: np.ndarray  # f32 rows: position (3), texture coordinates (2), normal (3), tangent (3), handedness
    triangles: np.ndarray  # i32 rows, in order of part: three vertices, anticlockwise from outside, and the part
    parts: int = 1

    def __post_init__(self) -> None:
        # The renderer checks no index, so they are checked here, and then may not change.
        limits = [len(self.vertices)] * 3 + [self.parts]
        if self.vertices.shape[1] != 12 or self.triangles.min(initial=0) < 0 or (self.triangles >= limits).any():
            raise ValueError("A model's triangles must refer to its own vertices and parts.")
        self.vertices.flags.writeable = self.triangles.flags.writeable = False

    @property
    def positions(self) -> np.ndarray:
        return self.vertices[:, :3]

    @property
    def uvs(self) -> np.ndarray:
        return self.vertices[:, 3:5]

    @property
    def normals(self) -> np.ndarray:
        return self.vertices[:, 5:8]

    def __repr__(self) -> str:
        return f"<model of {len(self.triangles):,} triangles>"


def units(vectors: Any) -> np.ndarray:
    """Each of length one, unless it has none."""
    vectors = np.asarray(vectors)
    lengths = np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None]
    return vectors / np.where(lengths > 0, lengths, 1)


def centred(points: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """The points, moved and scaled to just fit the unit ball; and the middle and the radius that they had."""
    middle = (points.min(0).astype(float) + points.max(0)) / 2
    radius = float(np.linalg.norm(points - middle, axis=1).max()) or 1
    return (points - middle) / radius, middle, radius


def sum_by(groups: np.ndarray, vectors: np.ndarray, count: int) -> np.ndarray:
    """For each group, the sum of the vectors of the triangles whose corners are in it."""
    return np.stack([np.bincount(groups.ravel(), np.repeat(axis, 3), count) for axis in vectors.T], -1)


def corner_normals(positions: np.ndarray, corners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Normals for a mesh without any, and each corner's index into them.

    The faces round a point share one, except across an edge at which they bend by more than `CREASE`.
    """
    points = positions[corners]
    sides = units(np.roll(points, -1, 1) - points)
    flat = units(np.cross(points[:, 1] - points[:, 0], points[:, 2] - points[:, 0]))
    # Weighted by angle, so that it does not matter how a polygon was cut into triangles.
    angles = np.arccos(-np.einsum("tci,tci->tc", sides, np.roll(sides, 1, 1)).clip(-1, 1))
    fans, fan_of = np.unique(_fans(corners, flat), return_inverse=True)
    sums = [np.bincount(fan_of, (angles * axis[:, None]).ravel(), len(fans)) for axis in flat.T]
    return units(np.stack(sums, -1)), fan_of.reshape(-1, 3)


def _fans(corners: np.ndarray, flat: np.ndarray) -> np.ndarray:
    """A number for each corner, the same for all that gentle edges join round one point."""
    start, end, own = corners.ravel(), np.roll(corners, -1, 1).ravel(), np.arange(corners.size)
    edges, backwards = start << 32 | end, end << 32 | start
    order = np.argsort(edges)
    twin = order[np.searchsorted(edges[order], backwards).clip(max=len(order) - 1)]
    gentle = (edges[twin] == backwards) & (np.einsum("ci,ci->c", flat[own // 3], flat[twin // 3]) > np.cos(CREASE))
    # Each corner leads to the next round its point. Strides double until they reach a fan's end or go right round.
    ahead, least = np.where(gentle, twin - twin % 3 + (twin + 1) % 3, own), own
    for _ in range(int(np.bincount(start).max(initial=0)).bit_length()):
        ahead, least = ahead[ahead], np.minimum(least, least[ahead])
    return least[ahead]


def make_model(
    positions: np.ndarray,
    corners: np.ndarray,
    uvs: tuple[np.ndarray, np.ndarray] | None = None,
    normals: tuple[np.ndarray, np.ndarray] | None = None,
    part_of: np.ndarray | None = None,
) -> Model:
    """`corners` has three indices into `positions` for each triangle.

    `uvs` and `normals` each pair a table with such indices, in which -1 marks a corner that has none.
    """
    positions, corners = np.asarray(positions, float), np.asarray(corners, np.int64)
    nothing = np.full(corners.shape, -1)
    uv_table, uv_of = uvs or (np.zeros((0, 2)), nothing)
    uv_table = np.concatenate([uv_table, np.zeros((1, 2))])  # which index -1 reaches
    normal_table, normal_of = normals or (np.zeros((0, 3)), nothing)
    if (lacking := ~np.append(normal_table.any(1), False)[normal_of]).any():
        made, made_of = corner_normals(positions, corners)
        normal_of = np.where(lacking, len(normal_table) + made_of, normal_of)
        normal_table = np.concatenate([normal_table, made])

    # The tangent is the way that u grows across a face. A mirrored patch of texture gets vertices of its own.
    (a, b, c), (uv_a, uv_b, uv_c) = positions[corners.T], uv_table[uv_of.T]
    (du_b, dv_b), (du_c, dv_c) = (uv_b - uv_a).T, (uv_c - uv_a).T
    handedness = np.where(du_b * dv_c - du_c * dv_b < 0, -1, 1)
    along_u = ((b - a) * dv_c[:, None] - (c - a) * dv_b[:, None]) * handedness[:, None]

    key = np.unique(corners * (len(uv_table) + 1) + uv_of + 1, return_inverse=True)[1].reshape(-1, 3)
    key = (key * len(normal_table) + normal_of) * 2 + (handedness < 0)[:, None]
    _, first, vertex_of = np.unique(key.ravel(), return_index=True, return_inverse=True)
    facing = units(normal_table[normal_of.ravel()[first]].astype(float))
    tangents = sum_by(vertex_of, along_u, len(first))
    tangents = units(tangents - facing * np.einsum("vi,vi->v", facing, tangents)[:, None])
    columns = positions[corners.ravel()[first]], uv_table[uv_of.ravel()[first]], facing, tangents
    part_of = np.zeros(len(corners), int) if part_of is None else part_of
    triangles = np.column_stack([vertex_of.reshape(-1, 3), part_of])[np.argsort(part_of, kind="stable")]
    vertices = np.column_stack([*columns, handedness[first // 3]])
    parts = int(part_of.max(initial=0)) + 1
    return Model(np.ascontiguousarray(vertices, np.float32), np.ascontiguousarray(triangles, np.int32), parts)
