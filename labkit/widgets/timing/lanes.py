"""Rows along a time axis. The axes run from 0 to 1 and the ticks are drawn as data, so zooming is quick."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.ticker import MaxNLocator

from labkit.widgets import style
from labkit.widgets.labels import Label

HEIGHT = 0.7  # of a lane's contents


def set_up(ax: Axes, names: Sequence[str], unit: str) -> None:
    """The first name is the top lane. Lane n stands on y = -n."""
    ax.set(xlim=(0, 1), ylim=(0.75 - len(names), 1), xticks=[])
    ax.set_yticks(HEIGHT / 2 - np.arange(len(names)), names)
    ax.set_xlabel(unit, labelpad=18)
    ax.tick_params(length=0)
    ax.spines["left"].set_visible(False)
    ax.grid(False)


def ticks(ax: Axes, start: float, stop: float) -> None:
    values = [value for value in MaxNLocator(6).tick_values(start, stop) if start <= value <= stop]
    places = (np.array(values) - start) / (stop - start)
    rules(ax, places, style.FAINT, zorder=0)
    for place, value in zip(places, values, strict=True):
        if place < 0.97:
            Label(ax, place, ax.get_ylim()[0] - 0.3, f"{value + 0:.8g}").set_clip_on(False)


def rules(ax: Axes, places: np.ndarray, colour: str, lane: int | None = None, zorder: int = 3) -> None:
    """Upright lines through one lane, or thinner ones through all."""
    ends, width = (ax.get_ylim(), 0.8) if lane is None else ((-lane - 0.15, -lane + HEIGHT + 0.15), 1.5)
    lines = [[(place, y) for y in ends] for place in places]
    ax.add_collection(LineCollection(lines, colors=colour, linewidths=width, zorder=zorder), autolim=False)


def boxes(ax: Axes, lane: int, starts: np.ndarray, ends: np.ndarray, colours: str | Sequence[str]) -> None:
    corners = np.stack([np.c_[starts, ends, ends, starts], np.tile([0, 0, HEIGHT, HEIGHT], (len(starts), 1)) - lane], 2)
    edge = 0.6 if len(starts) < 100 else 0
    ax.add_collection(PolyCollection(list(corners), facecolors=colours, edgecolors="white", lw=edge), autolim=False)


def shares(ax: Axes, lane: int, busy: np.ndarray, colour: str) -> None:
    """A lane that is filled as high as it is busy."""
    xs = np.repeat(np.linspace(0, 1, len(busy) + 1), 2)
    outline = np.c_[xs, np.r_[0, np.repeat(busy, 2), 0] * HEIGHT - lane]
    ax.add_collection(PolyCollection([outline], facecolors=colour, lw=0), autolim=False)
