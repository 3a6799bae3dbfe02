"""The marks as a CSV file, and a page of feedback for each notebook."""

import csv
import hashlib
import importlib.metadata
import io
import itertools
import platform
import re
from collections.abc import Iterator
from html import escape
from pathlib import Path

from labkit.course.marking.marks import Marked
from labkit.writing import write_whole

_STYLE = """body{font:16px/1.5 system-ui,sans-serif;max-width:50em;margin:2em auto;padding:0 1em}
pre,blockquote,.lines{white-space:pre-wrap;overflow-wrap:anywhere}pre{background:#f4f4f4;padding:.6em}
blockquote{color:#555;margin:1em 0 0;border-left:3px solid #bbb;padding-left:.8em}h3{margin-bottom:0}"""


def write_pages(marked: list[Marked], folder: Path) -> list[str]:
    """Gives their names. An earlier page is replaced unless it was edited, as it may hold an instructor's comments."""
    names, used = [], {path.name.casefold() for path in folder.iterdir() if not _is_sealed(path)}
    for each in marked:
        stem = re.sub(r"\W+", "-", f"{each.submission.student[:50]} {each.lesson or 'notebook'}").strip("-")
        numbered = (f"{stem}-{copy}.html" if copy > 1 else f"{stem}.html" for copy in itertools.count(1))
        names.append(name := next(name for name in numbered if name.casefold() not in used))
        used.add(name.casefold())
        write_whole(folder / name, _sealed(_page(each)))
    return names


def _sealed(page: bytes) -> bytes:
    return page + f"<!-- {hashlib.sha256(page).hexdigest()} -->".encode()


def _is_sealed(path: Path) -> bool:
    page = path.read_bytes() if path.is_file() else b""
    return page == _sealed(page.rpartition(b"<!-- ")[0])


def table(marked: list[Marked], pages: list[str], seed: int) -> bytes:
    versions = {f"{name.split('-')[0]}_version": importlib.metadata.version(name)
                for name in ("labkit-workbook", "numba", "ziglang")}  # fmt: skip
    points = [{name: won for mark in each.marks for name, won in mark.points.items()} for each in marked]
    columns = dict.fromkeys((name for row in points for name in row), "")
    rows = [
        {"student": each.submission.student, "notebook": each.submission.notebook}
        | {"score": each.score, "out_of": each.out_of, "status": each.status}
        | columns
        | won
        | {"lesson": each.lesson, "problem": each.problem, "feedback": page, "seed": seed}
        | versions
        | {"python_version": platform.python_version()}
        for each, won, page in zip(marked, points, pages, strict=True)
    ]
    text = io.StringIO()
    csv.writer(text).writerows([list(rows[0]), *(map(_as_text, row.values()) for row in rows)])
    # Excel needs a byte order mark to read names with accents.
    return text.getvalue().encode("utf-8" if text.getvalue().isascii() else "utf-8-sig", "replace")


def _as_text(value: object) -> object:
    """A spreadsheet would run a cell that starts like a formula. Some also start a cell at a semicolon or a tab."""
    return re.sub(r"(^|[;\t\r\n])(?=[\s\"]*[=+@-])", r"\1'", value) if isinstance(value, str) else value


def _page(marked: Marked) -> bytes:
    title = escape(f"{marked.submission.student}: {marked.score:g} of {marked.out_of:g}")
    head = f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title><style>{_STYLE}</style>'
    return "\n".join([head, f"<h1>{title}</h1>", *_sections(marked), "</html>\n"]).encode(errors="replace")


def _sections(marked: Marked) -> Iterator[str]:
    yield f"<p>{escape(marked.submission.notebook)}</p>"
    if marked.problem:
        yield f"<p><b>{escape(marked.problem)}</b></p>"
    for mark in marked.marks:
        if mark.outcome.lines:
            headline, *details = map(escape, mark.outcome.lines)
            yield f"<h3>{headline}</h3>"
            yield from (f"<pre>{line}</pre>" if "\n" in line else f"<div>{line}</div>" for line in details)
        if mark.code:
            yield f"<details><summary>The code that was marked</summary><pre>{escape(mark.code)}</pre></details>"
    yield "<h2>Written answers</h2>" + ("" if marked.written else "<p>None were found.</p>")
    for asked, answer in marked.written:
        yield f"<blockquote>{escape(asked)}</blockquote>" * bool(asked) + f'<p class="lines">{escape(answer)}</p>'
