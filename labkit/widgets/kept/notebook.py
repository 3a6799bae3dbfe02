"""The notebook that this kernel runs: its file, its running cell, and its kept entries."""

import functools
import json
import os
import threading
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from IPython.core.getipython import get_ipython

from labkit.errors import LabkitError
from labkit.widgets.kept import file
from labkit.widgets.kept.file import Entry, Place

WRITE_AFTER = 0.25  # seconds; a dragged slider must not wait for the disk


class Running(NamedTuple):
    """One run of one cell."""

    request: str
    cell: str | None  # not every client tells its id
    code: str


def running() -> Running | None:
    """None while the kernel is answering a view."""
    kernel = getattr(get_ipython(), "kernel", None)
    message = kernel.get_parent() if kernel else {}
    if message.get("header", {}).get("msg_type") != "execute_request":
        return None
    return Running(message["header"]["msg_id"], message["metadata"].get("cellId"), message["content"]["code"])


@functools.cache
def current() -> "Notebook | None":
    """A Jupyter server names it. Under another client, it is the one in this folder with all the code run so far."""
    shell = get_ipython()
    if not (shell and hasattr(shell, "kernel")):
        return None
    if named := shell.user_ns.get("__vsc_ipynb_file__") or os.environ.get(file.NOTEBOOK_VARIABLE):
        is_console = not named.endswith(".ipynb")
        return None if is_console else Notebook(lambda: Path(os.environ.get(file.NOTEBOOK_VARIABLE, named)))
    assert shell.history_manager
    run = {code.strip() for code in shell.history_manager.input_hist_raw[1:]}
    found = [path for path in Path.cwd().glob("*.ipynb") if run and run <= set(_saved_cells(path).values())]
    return Notebook(lambda: found[0]) if len(found) == 1 else None


def _saved_cells(path: Path) -> dict[str, str]:
    """Each cell's text, by its id."""
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
        cells = json.loads(path.read_bytes())["cells"]
        return {cell.get("id", str(at)): "".join(cell["source"]).strip() for at, cell in enumerate(cells)}
    return {}


class Notebook:
    def __init__(self, path: Callable[[], Path]) -> None:
        self._path = path  # it may be renamed
        self.problem = ""  # why the work could not be read or kept
        self.on_problem: list[Callable[[], object]] = []
        self._stored: dict[Place, Entry] = {}
        self._stamp: tuple[int, int] | None = None  # of the file when it was last read
        self._unwritten: dict[Place, Entry | None] = {}
        self._timer: threading.Timer | None = None
        self._lock, self._writing = threading.RLock(), threading.Lock()
        self._names: Counter[tuple[str, str]] = Counter()
        self._cells_run: set[str] = set()

    def next_place(self, name: str) -> Place | None:
        """A place for one more thing of the running cell. It takes over from a cell that is no longer there."""
        if not (now := running()):
            return None
        cell = now.cell or next((id for id, text in _saved_cells(self._path()).items() if text == now.code.strip()), "")
        place = Place(cell, name, self._names[now.request, name])
        self._names[now.request, name] += 1
        self._cells_run.add(cell)
        entries = self.entries()
        others = [other for other in entries if other[1:] == place[1:] and other.cell not in self._cells_run]
        if others and place not in entries and (saved := _saved_cells(self._path())):
            if orphan := next((other for other in others if other.cell not in saved), None):
                self.put(place, entries[orphan])
                self.put(orphan, None)
        return place

    def entries(self) -> dict[Place, Entry]:
        try:
            return self._entries()
        except LabkitError as error:
            self._report(str(error))
            return {}

    def _entries(self) -> dict[Place, Entry]:
        with self._lock:
            folder, stamp = file.folder_of(self._path()), None
            with suppress(OSError):
                status = (folder / file.VALUES).stat()
                stamp = (status.st_mtime_ns, status.st_ino)
            if stamp != self._stamp:
                self._stored, self._stamp = file.read(folder), stamp
            return {place: entry for place, entry in (self._stored | self._unwritten).items() if entry}

    def put(self, place: Place, entry: Entry | None) -> None:
        with self._lock:
            self._unwritten[place] = entry
            if not self._timer:
                self._timer = threading.Timer(WRITE_AFTER, self.write)
                self._timer.daemon = False  # so that a kernel that is shut down waits for it
                self._timer.start()

    def write(self) -> None:
        with self._writing:
            try:
                with self._lock:
                    self._timer, written = None, dict(self._unwritten)
                    entries = self._entries()
                if written:
                    file.write(file.folder_of(self._path()), entries)
            except LabkitError as error:
                self._report(f"Your changes are not kept. {error}")
                return
            with self._lock:
                self._unwritten = {at: new for at, new in self._unwritten.items() if new != written.get(at, ...)}
            self._report("")

    def _report(self, problem: str) -> None:
        if problem != self.problem:
            self.problem = problem
            for listener in self.on_problem:
                listener()
