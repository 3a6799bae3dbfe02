import numpy as np
import pytest

import labkit as lk
from labkit import onchip, u8, u16
from labkit.apps.app import Player
from labkit.apps.inputs import Inputs
from labkit.apps.runs_screen import runs_screen
from labkit.compiler import Record
from labkit.graphics.runs import Runs, add_run
from labkit.workflow.run import Run

# For each frame and column, six pairs of an end and an ink: some out of order, some too many, many unchanged.
random = np.random.default_rng(0)
SCRIPT = np.stack([np.sort(random.integers(0, 150, (4, 128, 6))), random.choice([0, 0x57, 0xFF], (4, 128, 6))], -1)
SCRIPT[1] = np.where(random.random((128, 6, 2)) < 0.2, SCRIPT[1], SCRIPT[0])
SCRIPT[2, 20:60] = [128, 0x1F]
SCRIPT[:, 0] = [[10, 1], [5, 2], [20, 3], [20, 4], [0, 0], [0, 0]]
SCRIPT[:, 1] = [[1, 1], [2, 2], [3, 3], [4, 4], [5, 5], [6, 6]]
SCRIPT = SCRIPT.astype(np.uint8)


class Counter(Record):
    frame: u16


@onchip
def update(counter: Counter, inputs: Inputs) -> None:
    counter.frame += 1


@onchip
def draw(counter: Counter, runs: Runs) -> None:
    for run in range(u8(6)):
        pair = SCRIPT[min(counter.frame, 6) & 3, runs.x, run]
        add_run(runs, pair[0], pair[1])


class Stripes(lk.App):
    def screen(self, board, free_ram):
        return runs_screen(Counter, self.draw, board, most_runs=5)


APP = Stripes(Counter, update, draw)


def test_filled_rows_stay_the_rest_is_black_and_a_full_column_lengthens_its_last_run():
    picture = Player(APP.program("hallowing-m0")).frame()
    assert list(picture[:, 0]) == [0x0101] * 10 + [0x0303] * 10 + [0] * 108
    assert list(picture[:, 1]) == [0x0101, 0x0202, 0x0303, 0x0404] + [0x0505] * 124


@pytest.mark.parametrize("board", ["hallowing-m0", "uno"])
def test_any_change_of_runs_reaches_the_glass_and_a_still_picture_sends_nothing(board):
    run = Run(lk.export(APP, board))
    frames = list(run.frames(0.8))
    assert run.figures.matches_model
    assert all(frame.bus_bytes for frame in frames[:6]) and frames[-1].bus_bytes == 0
