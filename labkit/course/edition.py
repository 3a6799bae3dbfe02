"""The lessons as web pages: labkit's own copies, with their stored pictures and their exercises unsolved.

A page loads nothing from elsewhere, so it reads without a network.
"""

import html
import re
from pathlib import Path
from typing import Any

import nbformat
from latex2mathml.converter import convert
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from pygments.formatters import HtmlFormatter

from labkit.course.cells import originals, read_cells, title
from labkit.course.workspace import INDEX
from labkit.outputs import write_folder

_CONTENTS = """# labkit

Real-time graphics on microcontrollers, in which the Python that you edit is the firmware. The pictures on these pages
are stills. In JupyterLab (`labkit lab`) they move, and the exercises are checked.

"""
_STYLE = """
body { max-width: 56rem; margin: 0 auto; padding: 1rem; font: 1rem/1.55 system-ui, sans-serif; color: #222; }
pre, table, math[display="block"] { overflow-x: auto; }
pre { margin: 0; padding: 0.6em; font-size: 0.8rem; line-height: 1.35; }
code { background: #f2f2f2; padding: 0 0.2em; }
math { font-family: "Cambria Math", "STIX Two Math", "Latin Modern Math", "DejaVu Math TeX Gyre", math; }
img { max-width: 100%; }
table { display: block; border-collapse: collapse; margin: 0.8em 0; }
th, td { padding: 0.2em 0.8em; border-bottom: 1px solid #ddd; text-align: left; }
.output { margin: 0.5em 0 1em; }
""" + HtmlFormatter().get_style_defs(".highlight")


class _Renderer(IPythonRenderer):
    def block_math(self, body: str) -> str:
        return convert(body, display="block")

    def inline_math(self, body: str) -> str:
        return convert(body)


def _prose(markdown: str) -> str:
    return MarkdownWithMath(renderer=_Renderer(escape=False, exclude_anchor_links=True)).render(markdown)


def _output(output: Any) -> str:
    data = output.get("data", {})
    if png := data.get("image/png"):
        return f'<img alt="{html.escape(output.metadata.get("alt", ""))}" src="data:image/png;base64,{png.strip()}">'
    return data.get("text/html") or f"<pre>{html.escape(output.get('text') or data.get('text/plain', ''))}</pre>"


def _cell(cell: Any) -> str:
    if cell.cell_type != "code":
        return re.sub(r'(href="[\w-]+)\.ipynb', r"\1.html", _prose(cell.source))
    outputs = "".join(f'<div class="output">{_output(output)}</div>' for output in cell.outputs)
    return _Renderer().block_code(cell.source, "python") + (outputs or "<br>")


def _page(name: str, body: str) -> bytes:
    return (
        '<!DOCTYPE html>\n<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">\n'
        f"<title>{html.escape(name)}</title>\n<style>{_STYLE}</style>\n{body}</html>\n"
    ).encode()


def write_edition(folder: Path) -> Path:
    """Gives the page of contents."""
    titles = {lesson: title(read_cells(lesson)) for lesson in originals() if lesson.name != INDEX}
    links = "\n".join(f"- [{name}]({lesson.stem}.html)" for lesson, name in titles.items())
    pages, back = {"index.html": _page("labkit", _prose(_CONTENTS + links))}, _prose("[All lessons](index.html)")
    for lesson, name in titles.items():
        pages[f"{lesson.stem}.html"] = _page(name, "\n".join([back, *map(_cell, nbformat.read(lesson, 4).cells), back]))
    write_folder(folder, pages)
    return folder / "index.html"
