"""Finding the files that a scene names, and remembering which they were."""

import functools
import re
import stat
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PureWindowsPath
from typing import Any

from labkit.errors import LabkitError
from labkit.outputs import note_input
from labkit.paths import expanded

MOST_PROBLEMS = 100  # in one message
Stamp = tuple[int, int] | None
_STRAY_BYTE = re.compile(r"\\x[89a-f][0-9a-f]")  # as the readers of OBJ and MTL files spell it


def stamp(path: Path) -> Stamp:
    """Changes when the file is saved; None if there is no such file."""
    try:
        status = path.stat()
    except OSError:  # also for a name that no file could have
        return None
    return (status.st_mtime_ns, status.st_size) if stat.S_ISREG(status.st_mode) else None


def _folded(name: str) -> str:
    """Without capitals, and with accents spelled one way: macOS has its own."""
    return unicodedata.normalize("NFD", name).casefold()


def _in_any_case(folder: Path, name: str) -> Path:
    """Files made on Windows or macOS often name each other with other capitals than they have."""
    path = folder
    for part in expanded(name).parts:
        alike = []
        with suppress(OSError):  # no such folder, or a name that no file could have
            if not (path / part).exists():
                alike = [entry for entry in path.iterdir() if _folded(entry.name) == _folded(part)]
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
        where = "" if Path(name).is_absolute() else f" in {looked}"
        hint = " Its name is not in UTF-8: save the file that names it so." if _STRAY_BYTE.search(name) else ""
        raise LabkitError(f"There is no file {name}{where}.{hint}")

    def read(self, reader: Callable[[Path], Any], path: Path) -> Any:
        """`reader(path)`, or what it gave lately if the file is unchanged, so that a live edit is quick."""
        note_input(path)
        if (reader, path) not in self._read:
            try:
                self._read[reader, path] = _remembered(reader, path, path.resolve(), self.stamps[path])
            except LabkitError as error:  # kept too, since a thousand objects may name this file
                self._read[reader, path] = error
        if isinstance(self._read[reader, path], LabkitError):
            raise self._read[reader, path]
        return self._read[reader, path]

    @property
    def changed(self) -> bool:
        return any(stamp(path) != known for path, known in self.stamps.items())


class Problems:
    """Gathers errors, so that the user hears of all the missing files at once."""

    def __init__(self) -> None:
        self._errors: dict[str, LabkitError] = {}

    @contextmanager
    def noted(self, prefix: str = "") -> Iterator[None]:
        """An error ends this block, and is kept for later."""
        try:
            yield
        except LabkitError as error:
            self._errors.setdefault(f"{prefix}{error}", error)

    def raise_any(self) -> None:
        if self._errors:
            messages, first = list(self._errors), next(iter(self._errors.values()))
            if len(messages) > MOST_PROBLEMS:
                messages[MOST_PROBLEMS:] = [f"There are {len(messages) - MOST_PROBLEMS:,} more."]
            raise type(first)("\n".join(messages))
