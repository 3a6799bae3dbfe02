"""Lesson 06: into view space, onto the screen, an encoder's step, and a mixer."""

import numpy as np

from labkit.apps import inputs as controls
from labkit.apps import mixer
from labkit.course.exercise import Budget, Exercise, Trial
from labkit.graphics import sprites
from labkit.widgets import answers
from labkit.widgets.toolkit.plot import Plot
from labkit.widgets.toolkit.text import Table


class ToView(Exercise):
    name = "to_view"
    signature = "(dx: i16, dy: i16, cosine: i16, sine: i16) -> tuple[i16, i16]"
    refuses = (sprites.to_view,)
    tolerance = 2
    budget = Budget(cycles=200, hint="mul_high costs less than mul_wide and a 32-bit shift. Double dx and dy first.")
    walk = np.arange(0, 8193, 128)

    def inputs(self, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        by_hand = np.tile([[256], [768]], 4)  # the lesson's example, so that the smallest failure is easy to follow
        dx, dy = np.c_[[self.walk, 0 * self.walk], by_hand, rng.integers(-8192, 8193, (2, 400))]
        heading = np.r_[np.full(len(self.walk), -0.5), np.arange(8) * np.pi / 2, rng.uniform(0, 2 * np.pi, 396)]
        return dx, dy, *np.rint(32767 * np.array([np.cos(heading), np.sin(heading)])).astype(int)

    def expected(self, *inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        dx, dy, cosine, sine = (column.astype(float) for column in inputs)
        return (dx * cosine + dy * sine) / 32768, (dy * cosine - dx * sine) / 32768

    def hint(self, trial: Trial) -> str | None:
        dx, dy, cosine, sine = trial.inputs
        if trial.resembles(trial.expected / 2, 3):
            return "Both are half what they should be: mul_high divides by 65,536, but a Q15 one is 32,768."
        if trial.resembles(self.expected(dx, dy, cosine, -sine), 3):
            return "It turns the wrong way. The world turns against the camera: depth has + dy * sine."
        if trial.resembles(trial.expected * [1, -1], 3):
            return "Left and right are swapped: side is dy * cosine - dx * sine."
        if trial.resembles(trial.expected, 4.5):
            return "Doubling afterwards doubles the rounding too. Double dx and dy first."
        if np.abs(trial.got).max() <= 2:
            return "The product has overflowed before the shift. Use mul_wide or mul_high."
        return "depth is (dx * cosine + dy * sine) / 32,768, and no product may be cut to 16 bits on the way."

    def draw(self, trial: Trial) -> Plot:
        walk = slice(len(self.walk))
        labels = {"xlabel": "distance (cells)", "ylabel": "side (256ths)"}
        alt = "A sprite's side as it moves away"
        return answers.dots(self.walk / 256, trial.got[walk, 1], trial.expected[walk, 1], alt, **labels)


class Project(Exercise):
    name = "project"
    signature = "(depth: i16, side: i16) -> tuple[i16, u8]"
    refuses = (sprites.project,)
    tolerance = 1
    walk = np.arange(512, 4097, 64)  # two cells to the right, which is enough to overflow

    def inputs(self, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        depth = np.r_[self.walk, 97, rng.integers(97, 4097, 399)]
        return depth, np.r_[0 * self.walk + 512, rng.uniform(-1, 1, 400) * (depth[-400:] * 0.75 + 128)].astype(int)

    def expected(self, *inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        depth, side = (column.astype(float) for column in inputs)
        return 64 + 96 * side / depth, 96 * 256 / depth

    def hint(self, trial: Trial) -> str | None:
        _, side = trial.inputs
        if np.abs(trial.got - trial.expected)[:, 1].max() > 1:
            return "The size is 96 over the depth in cells, and `depth` counts 256 to a cell."
        if trial.resembles(trial.expected - [64, 0], 1):
            return "Straight ahead is the middle of the screen, which is column 64."
        if (np.abs(side[trial.wrong]) > 341).all() and np.abs(trial.got - trial.expected).max() > 20:
            return "side * 96 overflows an i16 once side passes 341. Multiply in 32 bits."
        return "Dividing first throws the fraction away. Multiply side by 96, and then divide by the depth."

    def draw(self, trial: Trial) -> Plot:
        walk = slice(len(self.walk))
        labels = {"xlabel": "depth (cells)", "ylabel": "column (pixels)"}
        alt = "The column of a sprite on the right, which nears the middle as its depth grows"
        return answers.dots(self.walk / 256, trial.got[walk, 0], trial.expected[walk, 0], alt, **labels)


class EncoderStep(Exercise):
    name = "encoder_step"
    signature = "(before: u8, now: u8) -> i8"
    refuses = (controls.encoder_step, controls.encoder_edge)
    budget = Budget(worst_cycles=30, hint="There are only 16 cases. A table needs no branches.")

    def inputs(self, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        return np.divmod(np.arange(16), 4)

    def expected(self, *inputs: np.ndarray) -> np.ndarray:
        before, now = (levels.astype(int) ^ levels >> 1 for levels in inputs)
        return np.array([0, 1, 0, -1])[(now - before) % 4]

    def hint(self, trial: Trial) -> str | None:
        before, now = trial.inputs
        if trial.resembles(-trial.expected):
            return "The directions are swapped: 0, 1, 3, 2 is clockwise, and counts up."
        if ((before ^ now)[trial.wrong] == 3).all():
            return "When both pins have changed, a step was missed and its direction is unknown. Give 0."
        return "The readings do not come in counting order. Clockwise is 0, 1, 3, 2, and then 0 again."

    def draw(self, trial: Trial) -> Table:
        steps = [f"{got:+}" if got else "0" for got in trial.got]
        cells = [f"{step} ✗" if wrong else step for step, wrong in zip(steps, trial.wrong, strict=True)]
        rows = [[f"before {before:02b}", *cells[4 * before :][:4]] for before in range(4)]
        return Table(["", *(f"now {now:02b}" for now in range(4))], rows)


class Mix(Exercise):
    name = "mix"
    signature = "(a: i8, b: i8) -> u8"
    refuses = (mixer.mix,)
    budget = Budget(worst_cycles=40, hint="Add in an i16 and compare. Nothing here needs 32 bits or a float.")

    def inputs(self, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        return tuple(grid.ravel() for grid in np.mgrid[-128:128, -128:128])

    def expected(self, *inputs: np.ndarray) -> np.ndarray:
        return np.clip(inputs[0].astype(int) + inputs[1] + 128, 0, 255)

    def hint(self, trial: Trial) -> str | None:
        total = trial.inputs[0].astype(int) + trial.inputs[1]
        if trial.resembles((total + 128) % 256):
            return "A loud sum wraps. `a + b` is an i8, so add in a wider type, `total: i16 = a + b`, and limit it."
        if trial.resembles(total / 2 + 128, 1):
            return "Averaging never overflows, but it halves a voice that plays alone. Add, and limit the sum."
        return "Silence is a duty of 128. Add that, and keep the result between 0 and 255."

    def draw(self, trial: Trial) -> Plot:
        a, b = trial.inputs
        same = (a == b) & (a % 4 == 0)
        labels = {"xlabel": "a + b", "ylabel": "duty (256ths)"}
        alt = "The duty against the sum of the two levels"
        return answers.dots(2 * a[same].astype(int), trial.got[same], trial.expected[same], alt, **labels)
