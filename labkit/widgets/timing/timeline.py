"""What the CPU, the DMA controller and the wire were doing, at any scale."""

import numpy as np
from matplotlib.axes import Axes

from labkit.errors import LabkitError
from labkit.virtual.events import MILLISECOND
from labkit.virtual.trace.recording import Trace
from labkit.widgets import style
from labkit.widgets.timing import lanes
from labkit.widgets.timing.analyser import vcd_download
from labkit.widgets.toolkit.controls import slider
from labkit.widgets.toolkit.live import Pointer
from labkit.widgets.toolkit.plot import Plot

_BINS, _NARROWEST_MS = 600, 0.01
_LANES = {"cpu": ("CPU", style.BLUE), "dma": ("DMA", style.GREEN), "wire": ("wire", style.ORANGE)}


class Timeline(Plot):
    """One trace, or several by name, each timed from the end of its first frame. Drag it to move along."""

    def __init__(self, traces: Trace | dict[str, Trace], alt: str = "") -> None:
        self.traces = traces if isinstance(traces, dict) else {"": traces}
        if not self.traces or not all(isinstance(trace, Trace) for trace in self.traces.values()):
            raise LabkitError("A timeline shows a trace, or a dict of them by name: Timeline(labkit.trace(firmware)).")
        self._rows = [
            (name, trace, lane)
            for name, trace in self.traces.items()
            for lane in _LANES
            if lane != "dma" or len(trace.dma_spans)
        ]
        self._ms = float(min(trace.span[1] - trace.span[0] for trace in self.traces.values()) / MILLISECOND)
        self._held = 0.0
        names = [f"{name}: {_LANES[lane][0]}".removeprefix(": ") for name, _, lane in self._rows]
        super().__init__(
            self._lanes,
            *(vcd_download(trace, name) for name, trace in self.traces.items()),
            setup=lambda ax: lanes.set_up(ax, names, "time since the first frame (ms); black lines end frames"),
            size=(720, 70 + 36 * len(names)),
            on_pointer=self._drag,
            alt=alt or "A timeline of when the CPU and the display's wire are busy",
            zoom=slider(1, 1, max(10, self._ms / _NARROWEST_MS), 0.05, log=True),
            centre=slider(self._ms / 2, 0.0, self._ms, self._ms / 1000, "centre (ms)"),
        )

    def _window(self) -> tuple[float, float]:
        width = self._ms / self.values["zoom"]
        start = min(max(0, self.values["centre"] - width / 2), self._ms - width)
        return start, width

    def _drag(self, pointer: Pointer) -> None:
        start, width = self._window()
        if pointer.kind == "down":
            self._held = start + pointer.x * width
        else:
            self.named["centre"].value = self._held + (0.5 - pointer.x) * width

    def _lanes(self, ax: Axes, **_: float) -> str:
        start, width = self._window()
        lanes.ticks(ax, start, start + width)
        busy: dict[str, list[str]] = {name: [] for name in self.traces}
        for row, (name, trace, lane) in enumerate(self._rows):
            edges = trace.span[0] + np.linspace(start, start + width, _BINS + 1) * MILLISECOND
            usage = trace.wire_between(edges[0], edges[-1]) if lane == "wire" else getattr(trace, lane)
            lanes.shares(ax, row, usage.shares(edges), _LANES[lane][1])
            ends = (trace.frame_ends - edges[0]) / (edges[-1] - edges[0])
            if lane == "wire" and len(ends := ends[(ends >= 0) & (ends <= 1)]) < _BINS / 10:
                lanes.rules(ax, ends, style.INK, row)
            busy[name].append(f"{_LANES[lane][0]} {trace.share(lane):.0%}")
        lines = [
            f"{name or trace.board.name} (simulated): {_rate(trace)}busy: {', '.join(busy[name])}"
            for name, trace in self.traces.items()
        ]
        sample = max(trace.cpu.times[1] - trace.cpu.times[0] for trace in self.traces.values()) / MILLISECOND
        blurred = f"The CPU's lane is an average over each {1000 * sample:,.0f} µs."
        return "\n".join([*lines, blurred] if width < 50 * sample else lines)


def _rate(trace: Trace) -> str:
    frames = np.diff(trace.frame_ends)
    return f"{1000 * MILLISECOND / frames.mean():.1f} frames/s; " if len(frames) else ""
