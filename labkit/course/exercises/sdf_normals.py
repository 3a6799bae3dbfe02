"""Lesson 03: two distance functions, a normal and a power."""

import ast
import math

import numpy as np

from labkit.apps.cube.camera import INNER, ROUNDING
from labkit.compiler.runtime.powers import exp, exp2, pow
from labkit.course.exercise import Budget, Exercise, Trial
from labkit.widgets import answers
from labkit.widgets.toolkit.view import View

BOARD = "nucleo-c562re"
RING, TUBE = 1.0, 0.4
BITE = 0.6  # the radius of the balls at (±1, ±1, ±1)


def _length(v: np.ndarray) -> np.ndarray:
    return np.linalg.norm(v, axis=-1)


def _box(p: np.ndarray) -> np.ndarray:
    q = np.abs(p) - INNER
    return _length(np.maximum(q, 0)) + np.minimum(q.max(-1), 0) - ROUNDING


def _balls(p: np.ndarray) -> np.ndarray:
    return _length(np.abs(p) - 1) - BITE


def _bitten(p: np.ndarray) -> np.ndarray:
    return np.maximum(_box(p), -_balls(p))


def _bitten_gradient(p: np.ndarray) -> np.ndarray:
    slopes = np.stack([_bitten(p + step) - _bitten(p - step) for step in 1e-6 * np.eye(3)], -1)
    return slopes / _length(slopes)[:, None]


class _Field(Exercise):
    signature = "(p: vec3) -> f32"
    tolerance = 1e-4
    depth = 0.0  # of the slice that is drawn

    def inputs(self, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        lattice = np.mgrid[-2:3, -2:3, -2:3].reshape(3, -1).T
        return (np.vstack([lattice, rng.uniform(-1.8, 1.8, (1000, 3))]).astype(np.float32),)

    def draw(self, trial: Trial) -> View:
        from labkit.widgets.sdf import field_slice

        return field_slice(trial.answer, z=self.depth)


class Torus(_Field):
    name = "torus"

    def expected(self, p: np.ndarray) -> np.ndarray:
        return np.hypot(np.hypot(p[:, 0], p[:, 2]) - RING, p[:, 1]) - TUBE

    def hint(self, trial: Trial) -> str:
        (p,) = trial.inputs
        if trial.resembles(trial.expected + TUBE, self.tolerance):
            return "That is the distance from the circle. Subtract the tube's radius."
        if any(trial.resembles(self.expected(p[:, order]), self.tolerance) for order in ([0, 2, 1], [1, 0, 2])):
            return "Your ring stands on its edge. It should lie flat, in the plane of x and z."
        return "First find how far p is from the y axis, then how far that and p.y put it from the circle."


class BittenCube(_Field):
    name = "bitten_cube"
    depth = 0.9
    budget = Budget(cycles=130, board=BOARD, hint="Fold p with abs, so that one ball stands for all eight.")

    def inputs(self, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        (p,) = super().inputs(rng)
        return (p[_box(p) > -ROUNDING],)  # no ray goes deeper

    def expected(self, p: np.ndarray) -> np.ndarray:
        return _bitten(p.astype(float))

    def hint(self, trial: Trial) -> str:
        (p,) = trial.inputs
        if trial.resembles(np.minimum(_box(p), _balls(p)), self.tolerance):
            return "That is a union, which adds the balls. A subtraction is max(a, -b)."
        if trial.resembles(np.maximum(_box(p), _balls(p)), self.tolerance):
            return "That is an intersection, which keeps only the bites. Negate the ball's distance."
        if trial.resembles(np.maximum(_box(p), BITE - _length(p - 1)), self.tolerance):
            return "Only one corner is bitten. The shape is the same in every octant, so use abs."
        return "Take max of the rounded box's distance and minus the distance of the nearest ball."


class BittenNormal(Exercise):
    name = "bitten_normal"
    signature = "(p: vec3) -> vec3"
    tolerance = 0.01
    budget = Budget(cycles=220, board=BOARD, hint="Sample no distances: each part's normal is a difference of points.")

    def inputs(self, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        p = rng.uniform(-1.3, 1.3, (1500, 3))
        p = p[np.abs(p).max(1) > 0.8]
        for _ in range(4):
            p = p - _bitten_gradient(p) * _bitten(p)[:, None]
        off_the_creases = (np.abs(_bitten(p)) < 1e-6) & (np.abs(_box(p) + _balls(p)) > 0.03)
        return (np.vstack([np.eye(3), -np.eye(3), p[off_the_creases]]).astype(np.float32),)

    def expected(self, p: np.ndarray) -> np.ndarray:
        return _bitten_gradient(p.astype(float))

    def hint(self, trial: Trial) -> str:
        at = trial.smallest
        got, expected, p = trial.got[at], trial.expected[at], trial.inputs[0][at]
        if got.any() and abs(_length(got) - 1) > 0.02:  # the box's normal is zero deep in a bite, even through unit()
            return "A normal has length 1. Pass it through unit()."
        if np.allclose(got, -expected, atol=0.02):
            return "That points into the solid. In a bite, the way out is towards the ball's centre."
        if np.allclose(np.abs(got), np.abs(expected), atol=0.02) and (got * expected < -0.01).any():
            return "abs folded p into one octant. Give each component its sign back."
        part = "a bite" if -_balls(p) > _box(p) else "the box"
        return f"This point lies on {part}. The part that wins the max in bitten_cube gives the normal."

    def draw(self, trial: Trial) -> View:
        from labkit.widgets.sdf import normal_dots

        return normal_dots(trial.inputs[0], trial.got, trial.wrong)


class Power32(Exercise):
    name = "power_32"
    signature = "(x: f32) -> f32"
    tolerance = 1e-5
    refuses = (pow, exp2, exp, math.pow, ast.Pow)
    budget = Budget(cycles=40, board=BOARD, hint="Squaring doubles the exponent, so five multiplications are enough.")

    def inputs(self, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        return (np.r_[0, 1, rng.uniform(0, 1, 500)].astype(np.float32),)

    def expected(self, x: np.ndarray) -> np.ndarray:
        return x.astype(float) ** 32

    def hint(self, trial: Trial) -> str | None:
        (x,) = trial.inputs
        found = [power for power in range(1, 129) if trial.resembles(x.astype(float) ** power, self.tolerance)]
        return f"That is x to the power {found[0]}." if found else None

    def draw(self, trial: Trial) -> View:
        labels = {"xlabel": "angle from the half vector (degrees)", "ylabel": "share of the peak"}
        alt = "The highlight's strength against angle, yours over the wanted one"
        return answers.dots(np.degrees(np.arccos(trial.inputs[0])), trial.got, trial.expected, alt, **labels)
