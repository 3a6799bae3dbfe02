"""Lesson 07: the fill rule, perspective-correct weights, and lighting in bytes."""

import numpy as np

from labkit.apps.mesh import filling
from labkit.course.exercise import Budget, Exercise, Trial
from labkit.graphics import triangle
from labkit.widgets import answers
from labkit.widgets.toolkit.view import View


class FillRule(Exercise):
    name = "owns_edge"
    signature = "(dx: i32, dy: i32) -> bool"
    refuses = (triangle.owns_edge,)

    def inputs(self, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        steps = np.concatenate([np.mgrid[-2:3, -2:3].reshape(2, -1), rng.integers(-40_000, 40_000, (2, 200))], axis=1)
        steps[1, -50:] = 0
        return tuple(steps[:, steps.any(0)])

    def expected(self, dx: np.ndarray, dy: np.ndarray) -> np.ndarray:
        return np.where(dy == 0, dx < 0, dy > 0)

    def hint(self, trial: Trial) -> str:
        dx, dy = trial.inputs
        if trial.resembles(dy > 0):
            return "Nobody owns a level edge, which leaves a crack. Give it to the triangle below it."
        if trial.resembles(dy >= 0):
            return "Both neighbours own a level edge, so it is drawn twice. Look at dx when dy is 0."
        if trial.resembles(~trial.expected):
            return "That is the bottom-right rule. y grows downwards, and anticlockwise corners go down the left side."
        if trial.resembles(np.where(dy == 0, dx > 0, dy > 0)):
            return "Going anticlockwise, the top edge runs leftwards."
        if not trial.wrong[(dx == 0) | (dy == 0)].any():
            return "Only slanted edges are wrong. Any edge that runs downwards is a left edge, whatever its dx."
        return "Walk anticlockwise round a square. Which way do you go along its left side, and along its top?"

    def draw(self, trial: Trial) -> View:
        from labkit.widgets.triangles import seam

        return seam(triangle.edge, trial.answer)


class Perspective(Exercise):
    name = "true_weights"
    signature = "(wa: f32, wb: f32, wc: f32, za: f32, zb: f32, zc: f32) -> tuple[f32, f32, f32]"
    tolerance = 1e-4

    def inputs(self, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        cases = np.column_stack([rng.dirichlet(np.ones(3), 300), rng.uniform(1, 20, (300, 3))])
        return tuple(np.vstack([(0.5, 0.5, 0, 1, 3, 1), (1, 0, 0, 2, 3, 4), cases]).astype(np.float32).T)

    def expected(self, *inputs: np.ndarray) -> tuple[np.ndarray, ...]:
        shares = np.divide(inputs[:3], inputs[3:])
        return tuple(shares / shares.sum(0))

    def hint(self, trial: Trial) -> str:
        weights, distances = np.array(trial.inputs[:3]), np.array(trial.inputs[3:])
        if trial.resembles(tuple(weights / distances), self.tolerance):
            return "The three must add up to 1. Divide each by their sum."
        if trial.resembles(tuple(weights * distances / (weights * distances).sum(0)), self.tolerance):
            return "That favours the far corner. Divide by the distance: the near corner fills more of the screen."
        return "Divide each weight by its corner's distance, then scale the three so that they add up to 1."

    def draw(self, trial: Trial) -> View:
        from labkit.widgets.triangles import floor

        def weights(ax: int, ay: int, bx: int, by: int, cx: int, cy: int, x: np.ndarray, y: np.ndarray) -> np.ndarray:
            lines = ((bx, by, cx, cy), (cx, cy, ax, ay), (ax, ay, bx, by))
            return np.array([triangle.edge(*line, x, y) for line in lines]) / triangle.edge(ax, ay, bx, by, cx, cy)

        return floor(weights, trial.answer)


class Lambert(Exercise):
    name = "lambert"
    signature = "(nx: i8, ny: i8, nz: i8, lx: i8, ly: i8, lz: i8) -> u8"
    refuses = (filling.lambert,)
    tolerance = 4
    budget = Budget(cycles=60, hint="The Uno multiplies two bytes in one instruction: mul_wide. Shift, don't divide.")
    _LIGHT, _SIDE = (-61, 76, 81), 64

    def inputs(self, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        y, x = np.mgrid[1 : -1 : self._SIDE * 1j, -1 : 1 : self._SIDE * 1j].reshape(2, -1)
        ball = np.column_stack([x, y, np.sqrt((1 - x * x - y * y).clip(0))])
        pairs = np.stack([ball, np.broadcast_to(self._LIGHT, ball.shape)], 1)
        axes = [[(0, 0, 1), (0, 0, side)] for side in (1, -1)]
        pairs = np.concatenate([pairs, axes, rng.normal(size=(500, 2, 3))])
        return tuple(np.rint(127 * pairs / np.linalg.norm(pairs, axis=2, keepdims=True)).astype(int).reshape(-1, 6).T)

    def expected(self, *inputs: np.ndarray) -> np.ndarray:
        return np.rint(255 * (self._dot(inputs) / 127**2).clip(0, 1)).astype(int)

    @staticmethod
    def _dot(inputs: tuple[np.ndarray, ...]) -> np.ndarray:
        return np.sum(np.multiply(inputs[:3], inputs[3:]), 0)

    def hint(self, trial: Trial) -> str | None:
        dot = self._dot(trial.inputs)
        if not trial.wrong[dot >= 0].any():
            return "A surface that faces away from the light has a negative dot product. It should get 0."
        if trial.resembles(trial.expected / 2, self.tolerance):
            return (
                "It is half as bright as it should be. Facing the light, the dot product is 127 * 127, about 255 * 64."
            )
        if (trial.expected[trial.wrong] >= 255 - self.tolerance).all():
            return "Only the brightest pixels are wrong. A result above 255 wraps round to black in a u8."
        return None

    def draw(self, trial: Trial) -> View:
        on_ball = trial.inputs[2][: self._SIDE**2] > 0
        got, wanted = ((grey[: len(on_ball)] * on_ball).reshape(self._SIDE, -1) for grey in (trial.got, trial.expected))
        return answers.pictures(got, wanted, "A lit ball", zoom=3)
