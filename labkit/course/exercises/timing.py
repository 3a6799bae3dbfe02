"""Lesson 05: two sums, and two designs that must reach a frame rate within a limit of RAM."""

import functools
from collections.abc import Callable
from typing import ClassVar

import numpy as np

from labkit.apps.workload import Workload
from labkit.budget import Design, predict
from labkit.course.exercise import Budget, Exercise, Trial
from labkit.errors import LabkitError
from labkit.toolchain.project import Firmware
from labkit.widgets import answers
from labkit.widgets.timing import Timeline
from labkit.widgets.toolkit.view import View
from labkit.workflow.timing import Timed, build, timed, trace

SPAN_BYTES = 7
_CHOICES = ("transfer", "update", "pipeline", "buffers", "bus_hz")


def _against(trial: Trial, xlabel: str, ylabel: str, xs: np.ndarray, cases: np.ndarray) -> View:
    alt = f"Your {ylabel} and the wanted one, against the {xlabel}"
    return answers.dots(xs[cases], trial.got[cases], trial.expected[cases], alt, xlabel=xlabel, ylabel=ylabel)


class WireClocks(Exercise):
    name = "wire_clocks"
    refuses = ("labkit.budget.wire", "labkit.budget.prediction")

    def inputs(self, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        payload = np.r_[1, 31, 32, 62, 1024, 1024, rng.integers(1, 1100, 120)]
        return payload, np.r_[32, 32, 32, 32, 32, 2048, np.full(60, 32), rng.integers(2, 300, 60)]

    def run(self, answer: Callable[[int, int], int], payload: np.ndarray, buffer: np.ndarray) -> np.ndarray:
        return np.array([float(answer(*case)) for case in zip(payload.tolist(), buffer.tolist(), strict=True)])

    def expected(self, payload: np.ndarray, buffer: np.ndarray) -> np.ndarray:
        return 9 * (payload + 2 * np.ceil(payload / (buffer - 1)))

    def hint(self, trial: Trial) -> str:
        payload, buffer = trial.inputs
        whole = payload // (buffer - 1)
        mistakes = {
            "A byte takes nine clocks: the ninth is the display's acknowledge.": trial.expected * 8 / 9,
            "The control byte takes one place in the buffer.": 9 * (payload + 2 * np.ceil(payload / buffer)),
            "A part of a buffer still needs a transaction, so round up.": 9 * (payload + 2 * whole),
            "A payload that just fills its last buffer needs no further one.": 9 * (payload + 2 * (whole + 1)),
        }
        found = (hint for hint, mistake in mistakes.items() if trial.resembles(mistake, 1e-6))
        return next(found, "Count the transactions first. Each adds an address and a control byte.")

    def draw(self, trial: Trial) -> View:
        return _against(trial, "payload (bytes)", "count of clocks", trial.inputs[0], trial.inputs[1] == 32)


class CheapestPage(Exercise):
    name = "cheapest_page"

    def inputs(self, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        changed = rng.random((120, 128)) < np.geomspace(0.005, 0.9, 120)[:, None]
        for row, columns in enumerate([[], [0], [0, 1], [0, 2], [0, 7], [0, 8], [0, 9], [0, 127]]):
            changed[row] = np.isin(np.arange(128), columns)
        return (changed,)

    def run(self, answer: Callable[[list[int]], int], changed: np.ndarray) -> np.ndarray:
        return np.array([float(answer(np.flatnonzero(row).tolist())) for row in changed])

    def expected(self, changed: np.ndarray) -> np.ndarray:
        return self._cost(changed, bridged=SPAN_BYTES)

    def _cost(self, changed: np.ndarray, bridged: int) -> np.ndarray:
        gaps = [np.diff(np.flatnonzero(row), prepend=-1000) - 1 for row in changed]
        return np.array([np.where(gap <= bridged, gap, SPAN_BYTES).sum() + len(gap) for gap in gaps])

    def describe(self, trial: Trial) -> str:
        at = trial.smallest
        columns = np.flatnonzero(trial.inputs[0][at]).tolist()
        return f"cheapest_page({columns}) gives {trial.got[at]:g}, but should give {trial.expected[at]}."

    def hint(self, trial: Trial) -> str:
        if not trial.inputs[0][trial.wrong].any():
            return "Only the empty list is wrong: a page with no change needs no span."
        if trial.resembles(self._cost(trial.inputs[0], bridged=0)):
            return "A short gap is cheaper to send than to skip: it costs its length, and a new span costs 7."
        if trial.resembles(self._cost(trial.inputs[0], bridged=128)):
            return "One span over everything also sends the long gaps. Skip those."
        return "Each changed byte costs 1. The first span costs 7 more, and each gap costs its length or 7."

    def draw(self, trial: Trial) -> View:
        counts = trial.inputs[0].sum(axis=1)
        return _against(trial, "number of changed columns", "cost in bytes", counts, counts >= 0)


@functools.lru_cache(8)
def _tried(steps: int, columns: int, design: Design) -> tuple[Firmware, Timed]:
    firmware = build(Workload(steps, columns), design)
    return firmware, timed(firmware)


class FastEnough(Exercise):
    """The answer is a dict of settings, which is built for the Uno and run."""

    load: ClassVar[tuple[int, int]]  # the Workload's steps and columns
    fps: ClassVar[int]

    def _design(self, answer: object) -> Design:
        if not isinstance(answer, dict) or not answer.keys() <= set(_CHOICES):
            raise LabkitError(f"The answer is a dict whose keys are among: {', '.join(_CHOICES)}.")
        return Design.on("uno", **answer)

    def inputs(self, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        return (np.array([self.fps]),)

    def expected(self, fps: np.ndarray) -> np.ndarray:
        return fps

    def run(self, answer: object, fps: np.ndarray) -> np.ndarray:
        return np.array([1000 / _tried(*self.load, self._design(answer))[1].frame_ms])

    def wrong(self, got: np.ndarray, expected: np.ndarray, *inputs: np.ndarray) -> np.ndarray:
        return got < expected

    def describe(self, trial: Trial) -> str:
        return f"On uno (simulated) it makes {trial.got[0]:.1f} frames/s, and it must make {self.fps}."

    def hint(self, trial: Trial) -> str:
        design = self._design(trial.answer)
        if predict(design).bus_hz < 400_000:
            return "The display is rated for a clock of 400 kHz."
        if self.load[1] < 128 and not design.compares:
            return "Most of those bytes are on the glass already."
        if design.board.transfer == "polled":
            return "The CPU spends the whole transfer waiting, when it could be drawing."
        return "With one buffer, drawing must wait until that buffer has been sent."

    def cost(self, trial: Trial) -> dict[str, float]:
        return {"ram_bytes": _tried(*self.load, self._design(trial.answer))[1].ram_bytes}

    def draw(self, trial: Trial) -> View:
        return Timeline(trace(_tried(*self.load, self._design(trial.answer))[0], 2 / self.fps))


class BusyScreen(FastEnough):
    name, load, fps = "busy_screen", (16_000, 128), 35
    budget = Budget(ram_bytes=600, hint="Every byte changes, so a copy of the panel saves nothing. Two pages do.")


class Dashboard(FastEnough):
    name, load, fps = "dashboard", (4000, 16), 120
    budget = Budget(
        ram_bytes=1450, hint="Changes are sent from the copy of the panel, so one page is enough to draw in."
    )
