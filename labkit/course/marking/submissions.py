"""Finding the notebooks, and whose they are, in a folder or in a course system's zip."""

import re
import shutil
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from labkit.course.cells import LARGEST_BYTES, LARGEST_MEGABYTES, originals
from labkit.course.marking.names import CourseSystem, without_lesson
from labkit.course.workspace import DEFAULT_FOLDER
from labkit.errors import LabkitError

MOST_FILES = 50_000
MOST_BYTES = 4 * 10**9
_DEEPEST_ZIP = 2  # a student's zip inside the course system's
_NOTEBOOK = re.compile(r"\.ipynb(\.json|\.txt)?$", re.IGNORECASE)
_CLUTTER = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini"}
_BAD_ZIP = (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError, ValueError)
Parts = tuple[str, ...]
Content = Path | str  # a file, or why there is none


@dataclass(frozen=True)
class Submission:
    student: str
    notebook: str  # its place among the submissions
    content: Content
    beside: dict[str, Path] = field(default_factory=dict)  # the other files in the student's own folder


class _Unpacker:
    """Files from a zip are stored under numbers, so no name in it can choose where they go."""

    def __init__(self, scratch: Path) -> None:
        self.scratch, self.files, self.bytes = scratch, 0, 0

    def entries(self, parts: Parts, content: Content, depth: int = 0) -> Iterator[tuple[Parts, Content]]:
        if not (isinstance(content, Path) and parts[-1].lower().endswith(".zip") and depth < _DEEPEST_ZIP):
            yield parts, content
            return
        try:
            for inner, unpacked in self.unpack(content):
                yield from self.entries((*parts[:-1], parts[-1][:-4], *inner), unpacked, depth + 1)
        except LabkitError as error:
            yield parts, str(error)

    def unpack(self, path: Path) -> list[tuple[Parts, Content]]:
        try:
            with zipfile.ZipFile(path) as archive:
                named = [(_parts(info.filename), info) for info in archive.infolist() if not info.is_dir()]
                kept = [(parts, info) for parts, info in named if _matters(parts)]
                size = sum(info.file_size for _, info in kept)
                if self.files + len(kept) > MOST_FILES or self.bytes + size > MOST_BYTES:
                    raise ValueError(f"it passes the limit of {MOST_FILES:,} files or {MOST_BYTES // 10**9} GB")
                self.bytes += size
                return [(parts, self._store(archive, info)) for parts, info in kept]
        except _BAD_ZIP as error:
            raise LabkitError(f"The zip cannot be unpacked: {error}.") from None

    def _store(self, archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> Content:
        self.files += 1
        if info.file_size > LARGEST_BYTES:
            return f"The file is over the limit of {LARGEST_MEGABYTES} MB."
        stored = self.scratch / str(self.files)
        try:
            with archive.open(info) as source, stored.open("wb") as target:
                shutil.copyfileobj(source, target)
        except _BAD_ZIP as error:
            return f"The file cannot be unpacked: {error}."
        return stored


def _parts(name: str) -> Parts:
    return tuple(part for part in re.split(r"[/\\]", name) if part not in ("", ".", ".."))


def _matters(parts: Parts) -> bool:
    return bool(parts) and not any(part.startswith(".") or part.lower() in _CLUTTER for part in parts)


def find(source: Path, scratch: Path, leave_out: Sequence[Path] = ()) -> tuple[list[Submission], list[str]]:
    """The submissions, and the loose files that are not notebooks. Zips are unpacked into `scratch`."""
    unpacker, top = _Unpacker(scratch), list[tuple[Parts, Content]]()
    if source.is_dir():
        files = ((path.relative_to(source).parts, path) for path in source.rglob("*") if not path.is_dir())
        others = [
            source / path.resolve().relative_to(source.resolve())
            for path in leave_out
            if source.resolve() in path.resolve().parents
        ]
        top += [(parts, path) for parts, path in files if _matters(parts) and not any(map(path.is_relative_to, others))]
    else:
        top += [((source.name,), source)] if _NOTEBOOK.search(source.name) else unpacker.unpack(source)
    depth = int(not source.is_dir())
    entries = sorted((entry for item in top for entry in unpacker.entries(*item, depth)), key=lambda entry: entry[0])
    if not (notebooks := [parts for parts, _ in entries if _NOTEBOOK.search(parts[-1])]):
        raise LabkitError(f"There is no notebook (.ipynb) in {source}.")
    level = _wrapper(notebooks, [parts for parts, _ in entries])
    return _by_student(entries, level, CourseSystem({parts[level] for parts in notebooks}))


def _wrapper(notebooks: list[Parts], files: list[Parts]) -> int:
    """How many levels of folders hold the whole class, and not one student's work."""
    own = {DEFAULT_FOLDER.name, *(path.name for path in originals())}
    level = 0
    while all(len(parts) > level + 1 for parts in notebooks):
        folders = {parts[level] for parts in files if len(parts) > level + 1}
        is_workspace = 2 * sum(parts[level + 1].lower() in own for parts in notebooks) >= len(notebooks)
        if len(folders) > 1 or is_workspace or len(notebooks) == 1 or _is_a_students(*folders):
            break
        level += 1
    return level


def _is_a_students(folder: str) -> bool:
    return bool(CourseSystem([folder]).owner(folder)) or without_lesson(folder) != folder


def _by_student(
    entries: list[tuple[Parts, Content]], level: int, system: CourseSystem
) -> tuple[list[Submission], list[str]]:
    beside: dict[tuple[str, Parts], dict[str, Path]] = defaultdict(dict)
    found, ignored, folders = [], [], {}
    for parts, content in entries:
        place, in_folder, file = "/".join(parts), len(parts) > level + 1, parts[-1]
        name = parts[level] if in_folder else file
        if owner := system.owner(name):
            student, file = owner.student, file if in_folder else owner.file
        else:
            student = without_lesson(name if in_folder else re.sub(r"(?i)\.zip$", "", _NOTEBOOK.sub("", name)))
        if _NOTEBOOK.search(place) or (isinstance(content, str) and place.lower().endswith(".zip")):
            found.append(Submission(student, place, content, beside[student, parts[:-1]]))
        elif not (in_folder or owner):
            ignored.append(place)
        else:
            folders[student] = "/".join(parts[: level + 1])
            if isinstance(content, Path) and re.fullmatch(r"\w[\w .()-]*", file):
                beside[student, parts[:-1]][file] = content
    handed_in = {submission.student for submission in found}
    empty = (Submission(who, place, "What was handed in holds no notebook.") for who, place in folders.items())
    found += [submission for submission in empty if submission.student not in handed_in]
    return sorted(found, key=lambda each: (each.student.casefold(), each.notebook)), ignored
