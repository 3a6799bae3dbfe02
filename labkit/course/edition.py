"""The lessons as web pages: labkit's own copies, with their stored pictures and their exercises unsolved."""

import html
import re
from pathlib import Path

import nbformat
from nbconvert import HTMLExporter

from labkit import progress
from labkit.course.cells import originals, read_cells, title
from labkit.course.workspace import INDEX
from labkit.workflow.export import write_keeping_edits

_CONTENTS = """# labkit

Real-time graphics on microcontrollers, in which the Python that you edit is the firmware. The pictures on these pages
are stills. In JupyterLab (`labkit lab`) they move, and the exercises are checked.

"""


def write_edition(folder: Path) -> Path:
    """Gives the page of contents."""
    exporter = HTMLExporter(exclude_input_prompt=True, exclude_output_prompt=True)
    titles = {lesson: title(read_cells(lesson)) for lesson in originals() if lesson.name != INDEX}
    links = "\n".join(f"- [{name}]({lesson.stem}.html)" for lesson, name in titles.items())
    contents = nbformat.v4.new_notebook(cells=[nbformat.v4.new_markdown_cell(_CONTENTS + links, id="contents")])
    pages = {"index.html": exporter.from_notebook_node(contents, {"metadata": {"name": "labkit"}})[0]}
    for lesson, name in titles.items():
        progress.report("Writing pages", len(pages) / (len(titles) + 1))
        notebook = nbformat.read(lesson, 4)
        for output in (output for cell in notebook.cells for output in cell.get("outputs", ())):
            if png := output.get("data", {}).get("image/png"):  # nbconvert would drop its alt text
                alt = html.escape(output.metadata.get("alt", ""))
                output.data = {"text/html": f'<img alt="{alt}" src="data:image/png;base64,{png.strip()}">'}
        notebook.cells.insert(0, nbformat.v4.new_markdown_cell("[All lessons](index.html)", id="contents"))
        page = exporter.from_notebook_node(notebook, {"metadata": {"name": html.escape(name)}})[0]
        pages[f"{lesson.stem}.html"] = re.sub(r'(href="[\w-]+)\.ipynb', r"\1.html", page)
    write_keeping_edits(folder, {name: page.encode() for name, page in pages.items()})
    return folder / "index.html"
