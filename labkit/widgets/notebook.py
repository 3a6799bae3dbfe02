"""What importing labkit does to an IPython shell: plain results show live, and long jobs show progress."""

import html
import time
from contextlib import ExitStack
from typing import Any

from labkit import progress

_UPDATE_SECONDS = 0.1


def install(shell: Any) -> None:
    shell.display_formatter.mimebundle_formatter.for_type_by_name("labkit.workflow.run", "Run", _live_board)
    if hasattr(shell, "kernel"):
        bar = ProgressBar()
        shell.events.register("pre_run_cell", bar.listen)
        shell.events.register("post_run_cell", bar.clear)
        bar.listen()  # for the rest of the cell that imports labkit


def _live_board(run: Any) -> Any:
    from labkit.widgets.speaker import live_board

    return live_board(run)._repr_mimebundle_()


def progress_markup(step: str, fraction: float | None) -> str:
    value = "" if fraction is None else f' value="{fraction:.3f}"'
    return f"<progress{value}></progress> {html.escape(step)}"


class ProgressBar:
    """Appears at a cell's first report and is gone at its end, so that it leaves nothing in the notebook."""

    def __init__(self) -> None:
        self._cleanup = ExitStack()
        self._label: Any = None
        self._last = ("", 0.0)

    def listen(self, *_: Any) -> None:
        self._cleanup.enter_context(progress.listening(self.show))

    def clear(self, *_: Any) -> None:
        self._cleanup.close()
        self._label, self._last = None, ("", 0.0)

    def show(self, step: str, fraction: float | None) -> None:
        if step == self._last[0] and time.monotonic() - self._last[1] < _UPDATE_SECONDS:
            return
        self._last = (step, time.monotonic())
        self._label = self._label or self._new_label()
        self._label.value = progress_markup(step, fraction)

    def _new_label(self) -> Any:
        import ipywidgets
        from IPython.display import display

        from labkit.widgets.view import WIDGET_VIEW, widget_view

        label = ipywidgets.HTML()
        shown = display({WIDGET_VIEW: widget_view(label)}, raw=True, display_id=True)
        self._cleanup.callback(shown.update, {}, raw=True)
        return label


def show(*views: Any) -> None:
    """Show each view now, as an output of its own."""
    from IPython.display import display

    display(*filter(None, views))
