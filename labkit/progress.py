"""Long jobs say what they are doing here; the command line and the widgets decide how to show it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[str, float | None], None]
_listener: ContextVar[Listener | None] = ContextVar("progress listener", default=None)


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
