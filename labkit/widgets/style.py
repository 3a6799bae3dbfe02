"""How plots look: Okabe and Ito's colour-blind-safe colours, on a white card that reads in any theme."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

BLUE, VERMILION, GREEN, ORANGE = "#0072B2", "#D55E00", "#009E73", "#E69F00"
PURPLE, SKY, YELLOW = "#CC79A7", "#56B4E9", "#F0E442"
INK, GREY, FAINT = "#222222", "#767676", "#E4E4E4"
COLOURS = (BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY, INK)
DPI = 100

_SETTINGS: dict[Any, Any] = {
    "axes.prop_cycle": f"cycler('color', {list(COLOURS)})",
    "axes.edgecolor": GREY,
    "axes.facecolor": "white",
    "axes.labelcolor": INK,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 10,
    "figure.facecolor": "white",
    "font.size": 9,
    "grid.color": FAINT,
    "image.cmap": "cividis",
    "image.interpolation": "nearest",
    "legend.frameon": False,
    "lines.linewidth": 1.6,
    "text.color": INK,
    "xtick.color": INK,
    "ytick.color": INK,
}
_drawing = threading.RLock()  # matplotlib's settings and fonts are global, and callbacks come on any thread


@contextmanager
def styled() -> Iterator[None]:
    """Make and draw figures inside this."""
    import matplotlib

    with _drawing, matplotlib.rc_context(_SETTINGS):
        yield
