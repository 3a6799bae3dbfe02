"""Long jobs say what they are doing here. A notebook listens, and shows it; elsewhere a terminal does."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[str, float | None], None]
_listener: ContextVar[Listener | None] = ContextVar("progress listener", default=None)
QUIET_SECONDS, _REDRAW_SECONDS = 0.7, 0.1


def report(step: str, fraction: float | None = None) -> None:
    """Name the step under way and, if it is known, how much of it is done."""
    if listener := _listener.get():
        listener(step, fraction)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


@contextmanager
def shown() -> Iterator[None]:
    """Around a job, or above its `def`: if nobody listens and standard error is a terminal, show progress there."""
    if _listener.get() or not (sys.stderr and sys.stderr.isatty()):
        yield
        return
    line = _TerminalLine()
    line.start()
    try:
        with listening(line.hear):
            yield
    finally:
        line.ended.set()
        line.join()


class _TerminalLine(threading.Thread):
    """Drawn by the clock, so that it moves during a step that reports nothing, such as a compilation."""

    def __init__(self) -> None:
        super().__init__(daemon=True)
        self.ended = threading.Event()
        self._latest: tuple[str, float | None] = ("Working", None)

    def hear(self, step: str, fraction: float | None) -> None:
        self._latest = step, fraction

    def run(self) -> None:
        began = time.monotonic()
        if self.ended.wait(QUIET_SECONDS):
            return
        from tqdm import tqdm

        with tqdm(total=1, leave=False, bar_format="{desc}") as bar:
            while not self.ended.is_set():
                step, fraction = self._latest
                bar.n = min(1, max(0, fraction or 0))
                bar.bar_format = "{desc}" if fraction is None else "{desc} {percentage:3.0f}% {bar:20}"
                bar.set_description_str(f"{time.monotonic() - began:3.0f} s  {step}")
                self.ended.wait(_REDRAW_SECONDS)
