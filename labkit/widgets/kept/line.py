"""The line under a view that says that its changes are kept, and resets them."""

import html
from collections.abc import Callable, Sequence

import ipywidgets

from labkit.widgets.kept import notebook, work
from labkit.widgets.kept.file import Entry
from labkit.widgets.kept.work import Kept


class KeptLine(ipywidgets.Box):
    """Empty until there is something to say."""

    children: Sequence[ipywidgets.Widget]

    def __init__(self, kept: Sequence[Kept]) -> None:
        super().__init__(layout={"flex_flow": "row wrap"})
        self.kept, self._book, self._said = kept, notebook.current(), ""
        if self._book and kept:
            for listeners in (self._book.on_problem, *(each.on_change for each in kept)):
                listeners.append(self._update)
            self._update()

    def _update(self) -> None:
        if any(each.entry.is_changed for each in self.kept):
            self._say("Your changes are kept.", Entry.reset, "Reset this view", "Reset all views")
        elif any(each.entry.can_undo for each in self.kept):
            self._say("Your changes are put aside.", Entry.undo, "Bring them back", "Bring all back")
        else:
            self._say("", Entry.reset)

    def _say(self, state: str, how: Callable[[Entry], Entry], *labels: str) -> None:
        assert self._book
        text = f"⚠ {self._book.problem}" if self._book.problem else state
        if text + state == self._said:
            return
        self._said = text + state
        actions = (lambda _: work.change(self.kept, how), lambda _: work.change_all(how))
        buttons = [ipywidgets.Button(description=label, layout={"width": "auto"}) for label in labels]
        for button, action in zip(buttons, actions, strict=False):
            button.on_click(action)
        old, self.children = self.children, [ipywidgets.HTML(html.escape(text)), *buttons] if text else []
        for widget in old:
            widget.close()
