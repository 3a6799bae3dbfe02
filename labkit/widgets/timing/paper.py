"""Views of a budget, for which nothing is built or run."""

from collections.abc import Callable

import ipywidgets
import numpy as np
from matplotlib.axes import Axes

from labkit.budget import Design, Prediction, predict
from labkit.widgets import style
from labkit.widgets.timing import lanes
from labkit.widgets.toolkit.controls import choice, slider
from labkit.widgets.toolkit.plot import Plot
from labkit.widgets.toolkit.screen import Screen
from labkit.widgets.toolkit.text import Table
from labkit.workflow.report import Report

_FRAMES = 2
_SHADES = {"drawing": (style.BLUE, style.SKY), "sending": (style.VERMILION, style.ORANGE)}  # frames take turns


class Budget(Plot):
    """The predicted timeline of `design(**controls)`, which gives a Design."""

    def __init__(
        self, design: Callable[..., Design], alt: str = "A predicted timeline", **controls: ipywidgets.Widget
    ) -> None:
        super().__init__(
            lambda ax, **values: _schedule(ax, predict(design(**values))),
            setup=lambda ax: lanes.set_up(ax, list(_SHADES), "time (ms); each frame has its own shade"),
            size=(720, 150),
            alt=alt,
            **controls,
        )


def _schedule(ax: Axes, prediction: Prediction) -> str:
    strips = prediction.design.strips
    period, send = prediction.frame_ms / strips, prediction.send_ms / strips
    draw = prediction.cpu_ms / strips if prediction.overlaps else period - send
    numbers = np.arange(_FRAMES * strips)
    # A strip that overlaps is handed over once it is drawn and the one before it has gone.
    sends = draw + numbers * period
    draws = np.r_[0, sends[:-1]] if prediction.overlaps else numbers * period
    total = sends[-1] + send
    lanes.ticks(ax, 0, total)
    for lane, (shades, starts, length) in enumerate(zip(_SHADES.values(), (draws, sends), (draw, send), strict=True)):
        lanes.boxes(ax, lane, starts / total, (starts + length) / total, [shades[n // strips % 2] for n in numbers])
    return repr(prediction)


class Tearing(Screen):
    """One refresh of an OLED after another, slowed down, while frames of a moving bar are written to it."""

    def __init__(self, alt: str = "A moving upright bar, broken where the new frame meets the old one") -> None:
        clocks = {"100 kHz": 100_000, "400 kHz": 400_000, "1 MHz (overclocked)": 1_000_000}
        super().__init__(
            self._refresh,
            bus_hz=choice(clocks, 400_000, "I2C clock"),
            speed=slider(400, 0, 1000, 50, "pixels a second"),
            alt=alt,
            start=1.95,
            keys=False,
        )

    def _refresh(self, time: float, bus_hz: int, speed: int) -> tuple[np.ndarray, str]:
        prediction = predict(Design.on("nucleo-c562re", update="full", buffers=2, bus_hz=bus_hz))
        panel, frame = prediction.design.board.panel, prediction.frame_ms / 1000
        y, x = np.mgrid[: panel.height, : panel.width]
        scanned = (int(10 * time) + y / panel.height) / panel.refresh_hz
        written = (y // 8 * panel.width + x) / prediction.design.frame_bytes * frame  # after its frame began
        left = (scanned - written) // frame * frame * speed
        caption = f"{prediction.fps:.0f} frames/s: writing one lasts for {frame * panel.refresh_hz:.1f} refreshes"
        return (x - left) % panel.width < 24, caption


class Comparison(Table):
    """A prediction beside what the firmware reports, on the virtual board and on a real one if there is one."""

    def __init__(self, prediction: Prediction, simulated: Report, real: Report | None = None) -> None:
        rows = [("predicted", f"{prediction.frame_ms:.2f}", f"{prediction.fps:.1f}", "", "")]
        for name, report in (("simulated", simulated), ("real board", real)):
            if report:
                ms = max(report.frame_ms, 0.001)
                longer = f"{ms / prediction.frame_ms - 1:+.1%}"
                rows.append((name, f"{ms:.2f}", f"{1000 / ms:.1f}", longer, str(report.checksum)))
        if real is None:
            verdict = "No real board has reported."
        elif (real.frames, real.checksum) == (simulated.frames, simulated.checksum):
            verdict = "The real board drew the same last frame."
        else:
            verdict = "The real board drew another frame. Does it hold this very firmware?"
        super().__init__(("", "ms a frame", "frames/s", "against the prediction", "checksum"), rows, verdict)
