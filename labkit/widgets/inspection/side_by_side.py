"""A chip function's Python, C and assembly side by side."""

import functools
import html
import itertools
from collections.abc import Iterator

import ipywidgets

from labkit import boards
from labkit.boards import BoardLike
from labkit.compiler import ChipFunction
from labkit.errors import LabkitError, explained
from labkit.widgets.inspection.panes import STYLE, Panes, coloured, pane, script
from labkit.widgets.toolkit.controls import choice
from labkit.widgets.toolkit.view import View
from labkit.workflow.translation import Translation, translate

_TINTS = 4


class _LinkedPanes(Panes):
    _esm = script("side_by_side.js")


class SideBySide(View):
    """The Python, the C and the instructions of a chip function, linked by line, with a menu of boards.

    With `args`, as for `measure`, it runs on the virtual chip and shows each line's cycles.
    """

    def __init__(self, function: ChipFunction, *args: object, board: BoardLike = "uno") -> None:
        self._translate = functools.partial(translate, function, *args)
        self.translation = self._translate(board=board)
        self.alt = f"The Python, the C and the assembly of {self.translation.name}"

    @functools.cached_property
    def widget(self) -> ipywidgets.Widget:
        panes, given = _LinkedPanes(html=_panes(self.translation)), self.translation.board
        menu = choice(dict.fromkeys([*boards.NAMES, given.name]).keys(), given.name, "board")

        def change_board(_: object) -> None:
            panes.html = '<div class="labkit-says">Compiling…</div>'
            try:
                self.translation = self._translate(board=given if menu.value == given.name else menu.value)
                panes.html = _panes(self.translation)
            except LabkitError as error:
                panes.html = f'<div class="labkit-says failed">{html.escape(explained(error))}</div>'

        menu.style.description_width, menu.layout.width = "auto", "16em"
        menu.observe(change_board, "value")
        return ipywidgets.VBox([menu, panes], layout={"width": "100%"})

    @property
    def markup(self) -> str:
        return f'<style>{STYLE}</style><div class="labkit-panes">{_panes(self.translation)}</div>'

    def __repr__(self) -> str:
        return repr(self.translation)


def _panes(translation: Translation) -> str:
    rows = _Rows(translation)
    cycles = "<span>cycles a call</span>" if translation.cost else ""
    panes = [
        pane(f"Python{cycles}", rows.python(), "python"),
        pane("C", rows.c(), "c"),
        pane(f"Assembly{cycles}", rows.assembly(), "assembly"),
    ]
    hint = "Click a line to find it in the other panes. A line without a colour has no instructions of its own."
    if not translation.cost:
        hint += " Give the function's inputs after it, to see each line's cycles."
    return (
        f'<div class="labkit-says">{html.escape(translation.summary)}</div>'
        f'<div class="labkit-across">{"".join(panes)}</div><div class="labkit-hint">{hint}</div>'
    )


class _Rows:
    def __init__(self, translation: Translation) -> None:
        self.translation = translation
        with_instructions = sorted({line.python for line in translation.assembly if line.python is not None})
        self._tints = {place: number % _TINTS for number, place in enumerate(with_instructions)}
        self._decimals = int(any(line.cycles % 1 for line in translation.assembly))
        self._linked = {*with_instructions, *(line.python for line in translation.c)} - {None}

    def python(self) -> Iterator[str]:
        lines = self.translation.python
        for place, (line, code) in enumerate(
            zip(lines, coloured((line.text for line in lines), "python"), strict=True)
        ):
            yield self._row(place, str(line.number or ""), code, self._cycles(line.cycles))

    def c(self) -> Iterator[str]:
        lines = self.translation.c
        for line, code in zip(lines, coloured((line.text for line in lines), "c"), strict=True):
            yield self._row(line.python, "", code)

    def assembly(self) -> Iterator[str]:
        for routine, lines in itertools.groupby(self.translation.assembly, lambda line: line.routine):
            yield f'<div class="labkit-row routine">{html.escape(routine)}:</div>'
            for line in lines:
                cycles = self._cycles(line.cycles + line.called_cycles)
                yield self._row(
                    line.python, f"{line.address:04x}", f'<span class="code">{html.escape(line.text)}</span>', cycles
                )

    def _cycles(self, cycles: float) -> str:
        if not (cost := self.translation.cost):
            return ""
        text = f"{cycles:,.{self._decimals}f}" if cycles else ""
        return f'<span class="cycles" style="--share:{cycles / cost.cycles.mean():.0%}">{text}</span>'

    def _row(self, python: int | None, margin: str, code: str, cycles: str = "") -> str:
        tint = f" tint{self._tints[python]}" if python in self._tints else ""
        link = f' data-python="{python}"' if python in self._linked else ""
        margin = f'<span class="margin">{margin}</span>' if margin else ""
        return f'<div class="labkit-row{tint}"{link}>{margin}{code}{cycles}</div>'
