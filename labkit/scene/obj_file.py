"""Wavefront OBJ models and their MTL materials, parsed by tinyobjloader."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import tinyobjloader

from labkit.errors import LabkitError
from labkit.scene.description import Material
from labkit.scene.files import Files
from labkit.scene.model import MAX_TRIANGLES, Model, make_model
from labkit.scene.polygons import triangulate
from labkit.scene.textures import colour_map, grey_map, is_grey
from labkit.text_files import read_text

MAX_OBJ_MEGABYTES = 1000
MAX_CORNERS = 4096  # of one polygon
PLAIN = Material(colour=(0.8, 0.8, 0.8))

# tinyobjloader reads a bad number as 0 and passes over a line that it does not know, so these look first.
_NUMBER = rb"(?:[ \t]++[-+]?+(?:\d++\.?+\d*+|\.\d++)(?:[eE][-+]?+\d++)?+)"
_INDEX = rb"-?+0*+[1-9]\d{0,8}+"
_CORNER = rb"(?:[ \t]++%s(?:/(?:%s)?+(?:/%s)?+)?+)" % (_INDEX, _INDEX, _INDEX)
_OBJ_LINES = {b"v": _NUMBER + b"{3,7}+", b"vt": _NUMBER + b"{1,3}+", b"vn": _NUMBER + b"{3}"}
_OBJ_LINES[b"f"] = _CORNER + b"{3,%d}+" % MAX_CORNERS
_MTL_LINES = {b"Kd": _NUMBER + b"{3}", b"Ks": _NUMBER + b"{3}", b"Ns": _NUMBER}
_FORMS = {
    "v": "v 0.5 1 -2",
    "vt": "vt 0.5 1",
    "vn": "vn 0 1 0",
    "f": f"f 1 2 3` or `f 1/1/1 2/2/2 3/3/3`, with 3 to {MAX_CORNERS} corners that count from `1",
    "kd": "Kd 0.8 0.5 0.2",
    "ks": "Ks 0.5 0.5 0.5",
    "ns": "Ns 32",
}


@dataclass(frozen=True)
class ObjFile:
    model: Model
    part_names: list[str | None]  # the material that each part asks for
    libraries: list[str]


def _text(path: Path) -> bytes:
    """With a line feed before and after each line, and no comment at the end of a line of numbers."""
    text = b"\n%s\n" % read_text(path, MAX_OBJ_MEGABYTES).replace("\\\n", " ").encode()
    return re.sub(rb"#(?<=\s#)[^\n]*+", b"", text)


def _check_lines(path: Path, text: bytes, lines: dict[bytes, bytes]) -> None:
    good = b"|".join(word + rest for word, rest in lines.items())
    if bad := re.search(rb"\n[ \t]*+(?!(?:%s)[ \t]*+\n)((?i:(%s))\b[^\n]{0,60})" % (good, b"|".join(lines)), text):
        line, form = text.count(b"\n", 0, bad.start(1)), _FORMS[bad[2].decode().lower()]
        raise LabkitError(f"{path}, line {line}: `{bad[1].decode(errors='replace')}` should be like `{form}`.")


def _parse(path: Path, obj: bytes, mtl: bytes) -> Any:
    reader, config = tinyobjloader.ObjReader(), tinyobjloader.ObjReaderConfig()
    config.triangulate = False  # its own way cuts a concave quadrilateral along the wrong diagonal
    if not reader.ParseFromString(obj, mtl, config):
        # The parser counts one line too many: the `mtllib` that is put before the text.
        problem = re.sub(r"(?i)line (\d+)", lambda found: f"line {int(found[1]) - 1}", reader.Error().strip())
        raise LabkitError(f"{path}: {problem}")
    return reader


def _name(raw: bytes) -> str:
    return raw.decode().strip()


def _number_names(text: bytes, word: bytes, names: dict[str, int]) -> bytes:
    """Put numbers for the material names after `word`, since the parser cuts a name at its first space."""

    def numbered(match: re.Match) -> bytes:
        return b"\n%s %d" % (word, names.setdefault(_name(match[1]), len(names)))

    return re.sub(rb"\n[ \t]*+%s\b([^\n]*+)" % word, numbered, text)


def read_obj(path: Path) -> ObjFile:
    text = _text(path)
    too_many = LabkitError(f"{path} has over {MAX_TRIANGLES:,} triangles. Simplify it in a modelling program first.")
    if text.count(b"\nf ") > MAX_TRIANGLES:
        raise too_many
    text = re.sub(rb"/(?<=\d/)/?(?=\s)", b"", text)  # some programs write `f 1// 2// 3//`
    _check_lines(path, text, _OBJ_LINES)
    names: dict[str, int] = {}
    text = _number_names(text, b"usemtl", names)
    reader = _parse(path, b"mtllib parts" + text, b"".join(b"newmtl %d\n" % number for number in names.values()))
    meshes = [shape.mesh for shape in reader.GetShapes() if shape.mesh.num_face_vertices]
    # Lists throughout: the parser's numpy_ methods give wrong strides under NumPy 2.
    sizes = np.concatenate([[], *(mesh.num_face_vertices for mesh in meshes)]).astype(int)
    if not len(sizes):
        raise LabkitError(f"{path} has no faces. A model is a Wavefront OBJ file, with lines like `f 1 2 3`.")
    if (sizes - 2).sum() > MAX_TRIANGLES:
        raise too_many
    attributes = reader.GetAttrib()
    positions, normals = np.reshape(attributes.vertices, (-1, 3)), np.reshape(attributes.normals, (-1, 3))
    uvs = np.reshape(attributes.texcoords, (-1, 2))
    columns = [[mesh.vertex_indices(), mesh.normal_indices(), mesh.texcoord_indices()] for mesh in meshes]
    indices = np.concatenate(columns, axis=1).T
    for kind, table, used in zip(("v", "vn", "vt"), (positions, normals, uvs), indices.T, strict=True):
        if (beyond := used >= len(table)).any():
            face = np.searchsorted(np.cumsum(sizes), beyond.argmax(), "right")
            line = text.count(b"\n", 0, [found.end() for found in re.finditer(rb"\n[ \t]*+f\b", text)][face])
            wanted = f"`{kind}` number {used[beyond.argmax()] + 1}"
            raise LabkitError(f"{path}, line {line}: this face uses {wanted}, but the file has {len(table)}.")
        if np.abs(table).max(initial=0) > 1e12:
            raise LabkitError(f"{path}: a `{kind}` line holds a number above 1e12.")
    triangles, polygon_of = triangulate(positions[indices[:, 0]], sizes)
    used, part_of = np.unique(np.concatenate([mesh.material_ids for mesh in meshes]), return_inverse=True)
    corners, normal_of, uv_of = np.moveaxis(indices[triangles], -1, 0)
    model = make_model(positions, corners, (uvs, uv_of), (normals, normal_of), part_of[polygon_of])
    libraries = [_name(found) for found in re.findall(rb"\n[ \t]*+mtllib[ \t]++([^\n]++)", text)]
    part_names = [*names, None]
    return ObjFile(model, [part_names[number] for number in used], list(dict.fromkeys(libraries)))


def _read_mtl(path: Path) -> dict[str, Any]:
    text = _text(path)
    _check_lines(path, text, _MTL_LINES)
    names: dict[str, int] = {}
    text = _number_names(text, b"newmtl", names)
    entries = {entry.name: entry for entry in _parse(path, b"mtllib parts\n", text).GetMaterials()}
    return {name: entries[str(number)] for name, number in names.items()}


def _material(files: Files, entry: Any, library: Path) -> Material:
    def texture(name: str, reader: Any) -> np.ndarray | None:
        try:
            return files.read(reader, files.find(name.strip(), library.parent, Path(), or_bare=True)) if name else None
        except LabkitError as error:
            raise LabkitError(f"{library}: {error}") from None

    diffuse = texture(entry.diffuse_texname, colour_map)
    normals = texture(entry.normal_texname or entry.bump_texname, colour_map)
    return Material(
        colour=tuple(np.clip(entry.diffuse, 0, 1)) if diffuse is None else (1, 1, 1),
        specular=1 if entry.specular_texname else float(np.clip(np.mean(entry.specular), 0, 1)),
        shininess=float(np.clip(entry.shininess, 1, 10_000)),
        diffuse_map=diffuse,
        specular_map=texture(entry.specular_texname, grey_map),
        normal_map=None if normals is None or is_grey(normals) else normals,  # a grey bump map holds heights
    )


def own_materials(obj: ObjFile, path: Path, files: Files) -> tuple[Material, ...]:
    """A material for each part, from the MTL files that the model names."""
    entries: dict[Any, tuple[Any, Path]] = {}
    for line in obj.libraries if any(obj.part_names) else []:
        # One name may hold spaces, or the line may list several.
        for name in re.split(r"(?i)(?<=\.mtl)\s+", line):
            try:
                library = files.find(name, path.parent, Path(), or_bare=True)
            except LabkitError as error:
                fix = "Put it there, or delete the `mtllib` line, or give the object a `color` in a scene."
                raise LabkitError(f"{path} keeps its materials in another file. {error} {fix}") from None
            entries |= {key: (entry, library) for key, entry in files.read(_read_mtl, library).items()}
    # Blender writes these for faces without a material.
    if obj.libraries and (unknown := set(obj.part_names) - {*entries, None, "", "None", "(null)"}):
        raise LabkitError(f"{path} uses the material {min(map(str, unknown))!r}, which {obj.libraries[0]} lacks.")
    return tuple(_material(files, *entries[name]) if name in entries else PLAIN for name in obj.part_names)
