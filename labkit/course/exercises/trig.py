"""Lesson 01: folding, a Q14 product, and two sines with budgets."""

import numpy as np

from labkit.compiler.runtime.fixed import fixed_sine
from labkit.course.exercise import Budget, Exercise, Trial
from labkit.graphics import trig
from labkit.widgets import answers
from labkit.widgets.toolkit.view import View
from labkit.widgets.trig import error_plot

TURN, HALF, QUARTER = 65536, 32768, 16384
EVERY_ANGLE = np.arange(TURN)
_LIBRARY_SINES = (trig.sin_q15, trig.along_arch, trig.sin_q7, fixed_sine, "labkit.compiler.runtime.trig")


class Fold(Exercise):
    name = "my_fold"
    signature = "(angle: u16) -> i16"
    refuses = (trig.fold,)

    def inputs(self, rng: np.random.Generator) -> tuple[np.ndarray]:
        return (EVERY_ANGLE,)

    def expected(self, angle: np.ndarray) -> np.ndarray:
        return np.interp(angle, [0, QUARTER, 3 * QUARTER, TURN], [0, QUARTER, -QUARTER, 0]).round().astype(int)

    def hint(self, trial: Trial) -> str | None:
        signed = EVERY_ANGLE.astype(np.int16).astype(int)
        if trial.resembles(signed):
            return "That is the signed angle. Beyond a quarter turn either way, mirror it: half a turn minus the angle."
        if trial.resembles(trial.expected, 1):
            return "You are one off. Half a turn is 32,768, not 32,767; as a u16 it fits, so subtract before you cast."
        if trial.resembles(abs(trial.expected)):
            return "The sign is lost. In the second half of the turn, the folded angle is negative."
        if trial.resembles(np.where(trial.expected == signed, signed, -trial.expected)):
            return "The mirrored angles have the wrong sign. Take the angle from half a turn, not the other way round."
        if not trial.wrong[: HALF + 1].any():
            return "The first half of the turn is right. Mirror up to 49,152, and keep the last quarter as it is."
        return None

    def draw(self, trial: Trial) -> View:
        labels = {"xlabel": "angle (65,536 is a turn)", "ylabel": "folded angle", "xticks": range(0, TURN + 1, QUARTER)}
        alt = "Your folded angle and the wanted one, over a turn"
        return answers.dots(EVERY_ANGLE[::1024], trial.got[::1024], trial.expected[::1024], alt, **labels)


class Multiply(Exercise):
    name = "multiply_q14"
    signature = "(a: i16, b: i16) -> i16"

    def inputs(self, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        edges = np.meshgrid(*[[0, 1, -1, 3, -3, 4096, 8192, -8192, 16384, -16384]] * 2)
        fresh = rng.integers(-23_000, 23_000, (2, 2000))  # their products stay below 2.0
        return tuple(np.append(edge, more) for edge, more in zip(edges, fresh, strict=True))

    def expected(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return np.floor(a * b / QUARTER + 0.5).astype(int)

    def hint(self, trial: Trial) -> str | None:
        product = trial.inputs[0] * trial.inputs[1]
        if trial.resembles(product >> 14):
            return "A shift rounds down. Add half of what the shift divides by, before it."
        if trial.resembles(trial.expected, 1):
            return "Only the rounding is off. Add 8,192, half of 2¹⁴, whatever the sign, and then shift."
        if abs(trial.got).max() <= 2:
            return "The product of two i16 is an i16, so its upper half is lost before the shift. Use mul_wide."
        if trial.resembles(product >> 15, 1) or trial.resembles(product >> 16, 1):
            return "The result is too small. Q14 times Q14 is Q28, so the way back to Q14 is a shift by 14."
        return None


class Sine(Exercise):
    signature = "(angle: u16) -> i16"
    refuses = _LIBRARY_SINES
    inaccurate: str  # the hint for an answer that has the right shape

    def inputs(self, rng: np.random.Generator) -> tuple[np.ndarray]:
        return (EVERY_ANGLE,)

    def expected(self, angle: np.ndarray) -> np.ndarray:
        return (trig.Q15_ONE * np.sin(angle * np.pi / HALF)).round().astype(int)

    def hint(self, trial: Trial) -> str | None:
        error = abs(trial.got - trial.expected)
        if trial.resembles(trial.expected / 2, 100):
            return "The wave is half as tall as it should be: that is Q14. Double it, and mind the peak."
        if trial.resembles(abs(trial.expected), 1000):
            return "The second half of the turn should be negative."
        if error.max() > 60_000 and (abs(trial.expected[error > 60_000]) > 32_000).all():
            return "The peak overflows: 32,768 does not fit an i16, and wraps to -32,768. Limit the result to 32,767."
        return self.inaccurate if error.max() < 3500 else None

    def draw(self, trial: Trial) -> View:
        return error_plot(lambda angles: trial.got, "Your sine and its error over a turn")


class SeriesSine(Sine):
    name = "series_sine"
    tolerance = 8
    inaccurate = "The shape is right. Three terms are enough, but only with minimax coefficients, not with Taylor's."
    budget = Budget(
        cycles=150,
        flash_bytes=256,
        hint="Shifting 32 bits is slow, and mul_high needs no shift. Keep the size of z in a u16 as Q16, subtract "
        "the negative term in place of adding it, and put the sign back at the end.",
    )

    def hint(self, trial: Trial) -> str | None:
        if abs(trial.got - trial.expected).max() < 60:  # closer than Taylor's three terms can come
            return (
                "The coefficients are close, but low bits are lost. Shifting mul_high's result left cannot bring "
                "them back: scale its operands up first, or multiply wide and shift afterwards."
            )
        return super().hint(trial)


class OwnSine(Sine):
    name = "my_sine"
    tolerance = 12
    inaccurate = "The shape is right. Interpolate, and use h²/8 to see how close the entries have to be."
    budget = Budget(
        cycles=100,
        flash_bytes=320,
        hint="A polynomial is too slow and a table of the whole turn too big. The second half repeats the first.",
    )
