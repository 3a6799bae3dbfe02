"""Firmware played by a script that watches the game."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from labkit.virtual.board import Frame
from labkit.workflow.run import Run


def played(run: Run, player: Callable[[Any], Mapping[str, int]], seconds: float) -> Iterator[Frame]:
    """The frames of a run in which `player(state)` sets the controls after each. It sees the notebook's state."""
    assert run.model is not None
    held: dict[str, int] = {}
    for frame in run.frames(seconds):
        yield frame
        for name, value in player(run.model.state).items():
            if value != held.get(name, 0):
                run.virtual.control(name, value)
                held[name] = 0 if name == "encoder" else value
