"""Wavefront OBJ models."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from labkit.errors import LabkitError
from labkit.scene.model import MAX_TRIANGLES, Model, make_model
from labkit.scene.obj_lines import ObjLines
from labkit.scene.polygons import triangulate

LARGEST_NUMBER = 1e12
_TABLES = {"v": 3, "vt": 2, "vn": 3}  # in the order that a corner names them, each with the columns that are used


@dataclass(frozen=True)
class ObjFile:
    path: Path
    model: Model
    part_names: list[str]  # the material that each part asks for, or ""
    libraries: list[str]  # the rest of each `mtllib` line


def read_obj(path: Path) -> ObjFile:
    lines = ObjLines(path)
    faces = lines.having("f")
    _check_count(path, len(faces))
    positions, uvs, normals = (_table(lines, keyword) for keyword in _TABLES)
    if not len(faces):
        raise LabkitError(f"{path} has no faces. A model is a Wavefront OBJ file, with lines like `f 1 2 3`.")
    corners, sizes = _corners(lines)
    _check_count(path, (sizes - 2).sum())

    corner_lines = np.repeat(faces, sizes)
    position_of, uv_of, normal_of = (
        _rows(lines, keyword, numbers, corner_lines) for keyword, numbers in zip(_TABLES, corners, strict=True)
    )
    triangles, face_of = triangulate(positions[position_of], sizes)
    part_names, part_of = _parts(lines, faces)
    model = make_model(
        positions, position_of[triangles], (uvs, uv_of[triangles]), (normals, normal_of[triangles]), part_of[face_of]
    )
    return ObjFile(path, model, part_names, list(dict.fromkeys(lines.words("mtllib"))))


def _check_count(path: Path, triangles: int) -> None:
    if triangles > MAX_TRIANGLES:
        raise LabkitError(f"{path} has over {MAX_TRIANGLES:,} triangles. Simplify it in a modelling program first.")


def _table(lines: ObjLines, keyword: str) -> np.ndarray:
    """A row for each line. What a line lacks, as `vt 0.5` does, is 0."""
    values, firsts, _ = lines.numbers(keyword)
    places = firsts[:, None] + np.arange(_TABLES[keyword])
    ends = np.append(firsts, len(values))[1:, None]
    table = np.where(places < ends, values.take(places, mode="clip"), 0)
    if (huge := np.abs(table) > LARGEST_NUMBER).any():
        raise lines.error(lines.having(keyword)[huge.any(1).argmax()], f"a number is above {LARGEST_NUMBER:g}.")
    return table


def _corners(lines: ObjLines) -> tuple[np.ndarray, np.ndarray]:
    """The `v`, `vt` and `vn` numbers of every corner, with 0 for none; and how many corners each face has."""
    values, firsts, follows_slash = lines.numbers("f")
    starts = np.flatnonzero(~follows_slash)
    counts = np.diff(starts, append=len(values))
    corners = [np.where(counts > place, values.take(starts + place, mode="clip"), 0) for place in range(len(_TABLES))]
    return np.array(corners), np.diff(np.searchsorted(starts, firsts), append=len(starts))


def _rows(lines: ObjLines, keyword: str, numbers: np.ndarray, corner_lines: np.ndarray) -> np.ndarray:
    """The row of a table that each corner names, or -1. A number below 0 counts back from the face's own line."""
    table_lines, rows, backwards = lines.having(keyword), numbers - 1, numbers < 0
    rows[backwards] = np.searchsorted(table_lines, corner_lines[backwards]) + numbers[backwards]
    absent = (rows >= len(table_lines)) | ((rows < 0) & (backwards | (keyword == "v")))
    if absent.any():
        number, line = numbers[absent.argmax()], corner_lines[absent.argmax()]
        if number > 0:
            reason = f"the file has {len(table_lines)}"
        elif number < 0:
            reason = f"only {np.searchsorted(table_lines, line)} come before it"
        else:
            reason = "they count from 1"
        raise lines.error(line, f"this face uses `{keyword}` number {number}, but {reason}.")
    return rows


def _parts(lines: ObjLines, faces: np.ndarray) -> tuple[list[str], np.ndarray]:
    """The names of the materials that faces use, and which of them each face has."""
    asked = ["", *lines.words("usemtl")]  # the first holds until there is a `usemtl`
    numbers = {name: number for number, name in enumerate(dict.fromkeys(asked))}
    of_face = np.array([numbers[name] for name in asked])[np.searchsorted(lines.having("usemtl"), faces)]
    used, part_of = np.unique(of_face, return_inverse=True)
    names = list(numbers)
    return [names[number] for number in used], part_of
