"""The longest that a cell of each lesson runs without a sign of life: an output, or a move of its progress bar.

It takes about five minutes. Name lessons by the start of their file's name to time only those.
"""

import itertools
import os
import sys
import tempfile
import time
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from labkit import paths


class Listener(NotebookClient):
    signs: list[tuple[float, int]]  # when, and from which cell

    def process_message(self, msg, cell, cell_index):
        shows = msg["msg_type"] in ("execute_input", "stream", "display_data", "execute_result", "status")
        if shows or "<progress" in str(msg["content"].get("data")):
            self.signs.append((time.perf_counter(), cell_index))
        return super().process_message(msg, cell, cell_index)


def longest_silence(path: Path, folder: str) -> str:
    listener = Listener(nbformat.read(path, 4))
    listener.signs = []
    listener.execute(cwd=folder, env=os.environ | {"LABKIT_CACHE": f"{folder}/labkit"})
    gaps = [(now - before, cell) for (before, cell), (now, _) in itertools.pairwise(listener.signs)]
    seconds, cell = max(gaps)
    return f"{seconds:6.2f} s in [{listener.nb.cells[cell].execution_count:2}]"


if __name__ == "__main__":
    print(f"{'':24}{'cold':>16}{'warm':>16}")
    for path in sorted(paths.NOTEBOOKS.glob("*.ipynb")):
        if path.name.startswith(tuple(sys.argv[1:]) or ""):
            with tempfile.TemporaryDirectory() as folder:
                print(f"{path.stem:24}{longest_silence(path, folder)}{longest_silence(path, folder)}", flush=True)
