"""A triangle mesh in the renderer's form, and what makes one from bare corners."""

from dataclasses import dataclass

import numpy as np

MAX_TRIANGLES = 5_000_000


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


def units(vectors: np.ndarray) -> np.ndarray:
    """Each of length one, unless it has none."""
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


def corner_normals(
    positions: np.ndarray, corners: np.ndarray, crease_degrees: float = 35
) -> tuple[np.ndarray, np.ndarray]:
    """Normals for a mesh without any, and each corner's index into them: smooth, but flat beside a sharp edge."""
    a, b, c = positions[corners.T]
    areas = np.cross(b - a, c - a)
    smooth, flat = units(sum_by(corners, areas, len(positions))), units(areas)
    crease = np.cos(np.radians(crease_degrees))  # between a face and the mean normal at its corner
    is_sharp = np.zeros(len(positions), bool)
    is_sharp[corners[(np.einsum("tci,ti->tc", smooth[corners], flat) < crease) & flat.any(1, keepdims=True)]] = True
    own = len(positions) + np.arange(len(corners))[:, None]
    return np.concatenate([smooth, flat]), np.where(is_sharp[corners], own, corners)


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
