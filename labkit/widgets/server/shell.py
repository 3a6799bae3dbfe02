"""What importing labkit does to an IPython shell: live results, progress bars and reloading."""

import contextvars
import html
import threading
import time
from contextlib import ExitStack
from typing import TYPE_CHECKING

import ipywidgets
from IPython.core.interactiveshell import InteractiveShell
from IPython.display import display

from labkit import progress
from labkit.widgets.server import reloading
from labkit.widgets.toolkit.messages import WIDGET_VIEW

if TYPE_CHECKING:
    from labkit.widgets.toolkit.view import Bundle, View
    from labkit.workflow.run import Run

_QUIET_SECONDS, _UPDATE_SECONDS = 0.7, 0.2


def install(shell: InteractiveShell) -> None:
    assert shell.display_formatter
    shell.display_formatter.mimebundle_formatter.for_type_by_name("labkit.workflow.run", "Run", _live_board)
    reloading.install()
    if hasattr(shell, "kernel"):
        bar = ProgressBar()
        shell.events.register("pre_run_cell", bar.start)
        shell.events.register("post_run_cell", bar.stop)
        bar.start()  # for the rest of the cell that imports labkit


def _live_board(run: "Run") -> "Bundle":
    from labkit.widgets.speaker import live_board

    return live_board(run)._repr_mimebundle_()


def widget_view(widget: ipywidgets.Widget) -> dict[str, object]:
    return {"version_major": 2, "version_minor": 0, "model_id": widget.model_id}


def progress_markup(step: str, fraction: float | None) -> str:
    value = "" if fraction is None else f' value="{fraction:.3f}"'
    return f"<progress{value}></progress> {html.escape(step)}"


class ProgressBar:
    """Appears once a cell has run for a while, whatever it is doing, and leaves nothing in the notebook."""

    def __init__(self) -> None:
        self._cleanup = ExitStack()
        self._latest: tuple[str, float | None, float] = ("", None, 0.0)  # a step, its fraction, and when it was heard

    def start(self, *_: object) -> None:
        self._note("Working", None)
        ended = threading.Event()
        # The context tells the kernel to which cell this thread's output belongs.
        ticker = threading.Thread(target=contextvars.copy_context().run, args=(self._tick, ended), daemon=True)
        ticker.start()
        self._cleanup.callback(ticker.join)
        self._cleanup.callback(ended.set)
        self._cleanup.enter_context(progress.listening(self._note))

    def stop(self, *_: object) -> None:
        self._cleanup.close()

    def _note(self, step: str, fraction: float | None) -> None:
        self._latest = (step, fraction, time.monotonic())

    def _tick(self, ended: threading.Event) -> None:
        began = time.monotonic()
        if ended.wait(_QUIET_SECONDS):
            return
        label = ipywidgets.HTML()
        shown = display({WIDGET_VIEW: widget_view(label)}, raw=True, display_id=True)
        while not ended.is_set():
            (step, fraction, heard), now = self._latest, time.monotonic()
            fraction = fraction if now - heard < 1 else None  # that job is over, or stuck
            label.value = progress_markup(f"{step} ({now - began:.0f} s)", fraction)
            ended.wait(_UPDATE_SECONDS)
        shown.update({}, raw=True)
        label.close()


def show(*views: "View | None") -> None:
    """Show each view now, as an output of its own."""
    display(*filter(None, views))
