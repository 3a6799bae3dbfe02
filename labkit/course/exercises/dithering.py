"""Lesson 04: a tone curve, a Bayer matrix without a table, and an error diffuser."""

from typing import TYPE_CHECKING

import numpy as np

from labkit.apps.dither.samples import ramp, still_life
from labkit.compiler import ChipFunction
from labkit.course.exercise import Budget, Exercise, Trial
from labkit.graphics import dither
from labkit.graphics.bayer import bayer_matrix
from labkit.graphics.dither_methods import bayer_threshold

if TYPE_CHECKING:
    from labkit.widgets.toolkit.view import View


def _beside(greys: np.ndarray, result: np.ndarray, what: str) -> "View":
    from labkit.widgets.dither import side_by_side
    from labkit.widgets.toolkit.still import Still

    return Still(side_by_side(greys, result), f"Greys, and beside them {what}", f"Right: {what}.", zoom=2)


class Stretch(Exercise):
    name = "stretch"
    signature = "(grey: u8, low: u8, high: u8) -> u8"
    tolerance = 1
    refuses = (dither.stretch,)

    def inputs(self, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        grey, one, other = np.hstack([rng.integers(0, 256, (3, 2000)), rng.choice([0, 1, 128, 255], (3, 300))])
        return tuple(column.astype(np.uint8) for column in (grey, np.minimum(one, other), np.maximum(one, other)))

    def expected(self, *inputs: np.ndarray) -> np.ndarray:
        grey, low, high = (column.astype(float) for column in inputs)
        return np.rint(255 * ((grey - low) / np.maximum(high - low, 1)).clip(0, 1)).astype(int)

    def wrong(self, got: np.ndarray, expected: np.ndarray, *inputs: np.ndarray) -> np.ndarray:
        grey, low, high = inputs
        return np.where((grey <= low) | (grey >= high), got != expected, super().wrong(got, expected))

    def hint(self, trial: Trial) -> str | None:
        grey, low, high = (column[trial.smallest] for column in trial.inputs)
        if grey <= low:
            return "Up to and including `low` the answer is exactly 0. Test for that first, before subtracting."
        if grey >= high:
            return "From `high` on the answer is exactly 255, or white areas get black specks."
        if (trial.inputs[0] - trial.inputs[1])[trial.wrong].min() > 128:
            return "255 times this difference does not fit an i16. It does fit a u16."
        return "Widen to u16 and multiply before you divide: in u8 the product wraps, and the quotient alone is 0."

    def draw(self, trial: Trial) -> "View":
        return _beside(ramp(), trial.answer(ramp(), 56, 133), "your curve with low = 56 and high = 133")


class BayerThreshold(Exercise):
    name = "bayer_bits"
    signature = "(x: u8, y: u8) -> u8"
    refuses = (bayer_threshold,)
    budget = Budget(
        flash_bytes=63,
        hint="A table alone takes 64 bytes, so use the bits of x ^ y and y. On an AVR a shift by a variable takes "
        "many instructions: take the lowest bits each time, and shift x and y by one.",
    )

    def inputs(self, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        return tuple(np.hstack([np.mgrid[:8, :8].reshape(2, -1), rng.integers(0, 256, (2, 200))]).astype(np.uint8))

    def expected(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        return 4 * bayer_matrix(8)[y % 8, x % 8] + 1

    def hint(self, trial: Trial) -> str:
        x, y = trial.inputs
        if trial.resembles(trial.expected // 4):
            return "That is the order, from 0 to 63. The threshold is 4 * order + 1."
        if trial.resembles(trial.expected - 1):
            return "Add 1, which puts each threshold in the middle of its share."
        if trial.resembles(self.expected(y, x)):
            return "Your matrix is transposed: x is the column and y the row."
        return "The lowest bits of x and y give the highest two bits of the order: first x ^ y, then y."

    def draw(self, trial: Trial) -> "View":
        y, x = np.mgrid[:64, :128]
        return _beside(ramp(), ramp() > trial.answer(x, y), "the ramp under your thresholds")


class SierraLite(Exercise):
    name = "sierra_lite"
    signature = "(row: Array[u8], above: Array[i8], errors: Array[i8]) -> None"
    width = 128

    def inputs(self, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        rows = np.vstack(
            [np.repeat([[0], [100], [127], [128], [255]], self.width, 1), rng.integers(0, 256, (20, self.width))]
        )
        above = np.pad(rng.integers(-127, 128, rows.shape), ((0, 0), (1, 1)))
        above[:5] = 0
        return rows.astype(np.uint8), above.astype(np.int8)

    def expected(self, rows: np.ndarray, above: np.ndarray) -> np.ndarray:
        """Each row's pixels, then its errors."""
        pixels, errors = rows.astype(int), np.zeros(above.shape, int)
        for x in range(self.width):
            wanted = pixels[:, x] + (2 * errors[:, x] + above[:, x + 1] + above[:, x + 2] + 2) // 4
            pixels[:, x] = 255 * (wanted > dither.MIDDLE)
            errors[:, x + 1] = wanted - pixels[:, x]
        return np.hstack([pixels, errors[:, 1:-1]])

    def run(self, answer: ChipFunction, *inputs: np.ndarray) -> np.ndarray:
        rows, above = inputs
        errors = np.zeros_like(above)
        for case in zip(rows, above, errors, strict=True):
            answer(*case)
        return np.hstack([rows, errors[:, 1:-1]])

    def _first_slip(self, trial: Trial) -> tuple[int, bool]:
        """Its column, and whether the pixel is wrong or only its error."""
        slips = (trial.got != trial.expected)[trial.smallest].reshape(2, -1)
        x = int(slips.any(0).argmax())
        return x, bool(slips[0, x])

    def describe(self, trial: Trial) -> str:
        x, in_pixel = self._first_slip(trial)
        (row, above), at = (column[trial.smallest] for column in trial.inputs), x + self.width * (not in_pixel)
        got, expected = trial.got[trial.smallest], trial.expected[trial.smallest]
        left = expected[self.width + x - 1] if x else 0
        return (
            f"At x = {x} the grey is {row[x]}, and the errors are {left} (left), {above[x + 1]} (above) and "
            f"{above[x + 2]} (above right). {'row[x]' if in_pixel else 'errors[x + 1]'} becomes {got[at]}, "
            f"but should be {expected[at]}."
        )

    def hint(self, trial: Trial) -> str:
        if not trial.got[:, self.width :].any():
            return "No error is stored. Leave what pixel x still owes in errors[x + 1]."
        if not trial.inputs[1][trial.smallest].any():
            return "The left pixel passes on two quarters. Add 2 before the shift to round, and light above 127."
        return "The pixel straight above is above[x + 1], and the one to its right is above[x + 2]."

    def draw(self, trial: Trial) -> "View":
        greys = still_life(self.width, 64)
        rows, errors = greys.copy(), np.zeros((65, self.width + 2), np.int8)
        for y, row in enumerate(rows):
            trial.answer(row, errors[y], errors[y + 1])
        return _beside(greys, rows, "the still life under your diffuser")
