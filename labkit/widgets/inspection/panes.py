"""What the views here share: panes of code, and a widget whose script works on them."""

from collections.abc import Iterable
from pathlib import Path

import anywidget
import pygments
import traitlets
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name

_HERE = Path(__file__).parent
STYLE = (_HERE / "panes.css").read_text(encoding="utf-8")


def script(name: str) -> str:
    """A view's module, after the code that keeps its keys from JupyterLab."""
    return "".join(path.read_text(encoding="utf-8") for path in (_HERE.parent / "toolkit/keyboard.js", _HERE / name))


class Panes(anywidget.AnyWidget):
    _css = STYLE
    html = traitlets.Unicode().tag(sync=True)


def coloured(lines: Iterable[str], language: str) -> list[str]:
    """Each line as HTML, which wraps under its own indentation. JupyterLab's theme gives the colours."""
    lines = list(lines)
    lexer = get_lexer_by_name(language, stripnl=False)
    marked = pygments.highlight("\n".join(lines) + "\n", lexer, HtmlFormatter(nowrap=True)).split("\n")
    return [
        f'<span class="code" style="--hang:{len(line) - len(line.lstrip()) + 2}ch">{code}</span>'
        for line, code in zip(lines, marked, strict=False)
    ]


def pane(title: str, rows: Iterable[str], name: str) -> str:
    """`title` and `rows` are HTML."""
    body = f'<div class="labkit-rows" tabindex="0"><div class="highlight">{"".join(rows)}</div></div>'
    return f'<section class="labkit-pane {name}"><header>{title}</header>{body}</section>'
