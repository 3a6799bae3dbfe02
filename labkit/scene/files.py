"""Finding the files that a scene names, and remembering which they were."""

import functools
from collections.abc import Callable
from pathlib import Path, PureWindowsPath
from typing import Any

from labkit.errors import LabkitError
from labkit.outputs import note_input

Stamp = tuple[int, int] | None


def stamp(path: Path) -> Stamp:
    """Changes when the file is saved; None if there is no such file."""
    return ((status := path.stat()).st_mtime_ns, status.st_size) if path.is_file() else None


def _in_any_case(folder: Path, name: str) -> Path:
    """Files made on Windows or macOS often name each other with other capitals than they have."""
    path = folder
    for part in Path(name).expanduser().parts:
        near = [] if (path / part).exists() or not path.is_dir() else path.iterdir()
        alike = [entry for entry in near if entry.name.casefold() == part.casefold()]
        path = alike[0] if len(alike) == 1 else path / part
    return path


@functools.lru_cache(maxsize=16)
def _remembered(reader: Callable[[Path], Any], path: Path, place: Path, version: Stamp) -> Any:
    return reader(path)


class Files:
    """The files that one reading of a scene looked for, found or not."""

    def __init__(self) -> None:
        self.stamps: dict[Path, Stamp] = {}
        self._read: dict[tuple[Any, Path], Any] = {}

    def find(self, name: str, *folders: Path, or_bare: bool = False) -> Path:
        """`name` in the first of `folders` that has it. `or_bare` also tries it without the folders that it names."""
        names = [name.replace("\\", "/"), *[PureWindowsPath(name).name] * or_bare]
        for path in (_in_any_case(folder, spelling) for spelling in names for folder in folders):
            self.stamps[path] = stamp(path)
            if self.stamps[path]:
                return path
        looked = " or ".join(dict.fromkeys(str(folder.resolve()) for folder in folders))
        raise LabkitError(f"There is no file {name}{'' if Path(name).is_absolute() else f' in {looked}'}.")

    def read(self, reader: Callable[[Path], Any], path: Path) -> Any:
        """`reader(path)`, or what it gave lately if the file is unchanged, so that a live edit is quick."""
        note_input(path)
        if (reader, path) not in self._read:
            self._read[reader, path] = _remembered(reader, path, path.resolve(), self.stamps[path])
        return self._read[reader, path]

    @property
    def changed(self) -> bool:
        return any(stamp(path) != known for path, known in self.stamps.items())
