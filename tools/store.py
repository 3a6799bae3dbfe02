"""Run notebooks and store them with their outputs: python -m tools.store notebooks/00-first-pixels.ipynb"""

import sys
import tempfile
import time
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError

from labkit.widgets.toolkit.messages import LIVE, WIDGET_VIEW

METADATA = {
    "kernelspec": {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


def store(path: Path) -> None:
    notebook = nbformat.read(path, as_version=4)
    notebook.metadata = nbformat.from_dict(METADATA)
    with tempfile.TemporaryDirectory() as scratch:  # so that exports land outside the project
        client = NotebookClient(notebook, coalesce_streams=True, record_timing=False, store_widget_state=False)
        client.execute(cwd=scratch)
    notebook.metadata, notebook.nbformat_minor = nbformat.from_dict(METADATA), 5
    for place, cell in enumerate(notebook.cells):
        cell.id, cell.metadata = f"cell-{place}", {}
        if cell.cell_type == "code":
            for output in cell.outputs:
                data = output.get("data", {})
                if data.pop(WIDGET_VIEW, None):
                    output.metadata[LIVE] = {}  # so that labkit's server says how to bring it to life
                if "image/png" in data:  # the same picture, in a form that every viewer shows
                    data.pop("text/html", None)
            cell.outputs = [output for output in cell.outputs if output.get("data") != {}]
    path.write_text(nbformat.writes(notebook) + "\n", encoding="utf-8", newline="\n")


if __name__ == "__main__":
    for name in sys.argv[1:] or sys.exit(__doc__):
        began = time.perf_counter()
        try:
            store(Path(name))
        except CellExecutionError as error:
            sys.exit(f"{name} was left as it was.\n{error}")
        print(f"{name}: {time.perf_counter() - began:.1f} s, {Path(name).stat().st_size // 1024} KB")
