"""A model's own materials: the entries of its MTL files, with their textures."""

import re
from collections.abc import Callable
from pathlib import Path

import numpy as np

from labkit.errors import LabkitError
from labkit.scene.description import Material, Tiling
from labkit.scene.files import Files, Problems
from labkit.scene.mtl_file import MtlEntry, read_mtl
from labkit.scene.obj_file import ObjFile
from labkit.scene.textures import colour_map, grey_map, holds_normals, is_grey

PLAIN = Material(colour=(0.8, 0.8, 0.8))
_NO_MATERIAL = ("", "none", "(null)")  # Blender writes these for faces without one
# One name may hold spaces, or the line may list several.
_LIBRARY = re.compile(r""" "([^"]++)" | (\#\s.*) | (\S.*?(?:\.mtl(?!\S)|$)) """, re.IGNORECASE | re.VERBOSE)


def own_materials(obj: ObjFile, files: Files) -> tuple[Material, ...]:
    """One for each part of the model. An error names every file that is missing or unreadable."""
    if not obj.libraries or not any(obj.part_names):
        return (PLAIN,) * len(obj.part_names)
    entries, problems = _entries_of_parts(obj, files), Problems()
    materials = tuple(_material(entry, files, problems) if entry else PLAIN for entry in entries)
    problems.raise_any()
    return materials


def _entries_of_parts(obj: ObjFile, files: Files) -> list[MtlEntry | None]:
    entries = _read_libraries(obj, files)
    alike: dict[str, list[MtlEntry]] = {}
    for name, entry in entries.items():
        alike.setdefault(_loosely(name), []).append(entry)

    found: list[MtlEntry | None] = []
    lacking = []
    for name in obj.part_names:
        matches = [entries[name]] if name in entries else alike.get(_loosely(name), [])
        found.append(matches[0] if len(matches) == 1 else None)
        if len(matches) != 1 and _loosely(name) not in _NO_MATERIAL:
            lacking.append(repr(name))
    if lacking:
        materials = f"material{'s' if len(lacking) > 1 else ''} {', '.join(lacking)}"
        raise LabkitError(f"{obj.path} uses the {materials}, which {obj.libraries[0]} lacks.")
    return found


def _loosely(name: str) -> str:
    """Without capitals, quotes, odd spaces or a comment. The # of 3ds Max's `Material #25` starts none."""
    return " ".join(re.split(r"\s#(?!\d)", name)[0].split()).strip('"').casefold()


def _read_libraries(obj: ObjFile, files: Files) -> dict[str, MtlEntry]:
    """Of two entries with one name, that of the first file holds."""
    entries: dict[str, MtlEntry] = {}
    problems = Problems()
    names = [quoted or plain for line in obj.libraries for quoted, _, plain in _LIBRARY.findall(line)]
    for name in dict.fromkeys(filter(None, names)):
        with problems.noted():
            entries = files.read(read_mtl, _find_library(name, obj.path, files)) | entries
    problems.raise_any()
    return entries


def _find_library(name: str, model: Path, files: Files) -> Path:
    try:
        return files.find(name, model.parent, Path(), or_bare=True)
    except LabkitError as error:
        fix = "Put it there, or delete the `mtllib` line, or give the object a `color` in a scene."
        raise LabkitError(f"{model} keeps its materials in another file. {error} {fix}") from None


def _material(entry: MtlEntry, files: Files, problems: Problems) -> Material:
    def texels(role: str, reader: Callable[[Path], np.ndarray | None]) -> np.ndarray | None:
        if role in entry.maps:
            with problems.noted(f"{entry.library}: "):
                return files.read(reader, files.find(entry.maps[role].name, entry.library.parent, Path(), or_bare=True))
        return None

    def tiling(role: str) -> Tiling:
        return entry.maps[role].tiling if role in entry.maps else Tiling()

    relief, read_relief = ("normal", _normal_map) if "normal" in entry.maps else ("bump", _bump_map)
    return Material(
        colour=(1, 1, 1) if "diffuse" in entry.maps else entry.colour,
        specular=1 if "specular" in entry.maps else entry.specular,
        shininess=entry.shininess,
        diffuse_map=texels("diffuse", colour_map),
        specular_map=texels("specular", grey_map),
        normal_map=texels(relief, read_relief),
        diffuse_tiling=tiling("diffuse"),
        specular_tiling=tiling("specular"),
        normal_tiling=tiling(relief),
    )


def _normal_map(path: Path) -> np.ndarray | None:
    texels = colour_map(path)
    return None if is_grey(texels) else texels


def _bump_map(path: Path) -> np.ndarray | None:
    """The format means heights here, which are not drawn. But this is also where Blender puts a normal map."""
    texels = colour_map(path)
    return texels if holds_normals(texels) else None
