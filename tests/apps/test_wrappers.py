import numpy as np
import pytest

import labkit as lk
from labkit import i8, onchip, u8
from labkit.apps.app import Player
from labkit.apps.inputs import Encoder
from labkit.apps.one_transfer import OneTransfer
from labkit.apps.pipelined import Pipelined
from labkit.apps.reporting import Reporting


@pytest.mark.parametrize(
    ("name", "settings", "board"), [("Cube", {"resolution": "32x16"}, "nucleo-c562re"), ("Dither", {}, "hallowing-m0")]
)
def test_a_pipeline_shows_the_app_as_it_is_fitted_to_the_board(name, settings, board):
    app = getattr(lk.apps, name)(**settings)
    assert np.array_equal(Player(Pipelined(app).program(board)).frame(), Player(app.program(board)).frame())


@pytest.mark.parametrize("wrapper", [Pipelined, OneTransfer])
def test_an_app_that_counts_on_strips_of_its_own_is_refused(wrapper):
    with pytest.raises(lk.LabkitError, match="maze draws strips of width 1, and these would be 128 wide"):
        wrapper(lk.apps.Maze(textured=True)).program("nucleo-c562re")


def test_the_students_encoder_step_reaches_the_program_through_a_wrapper():
    @onchip
    def always_back(before: u8, now: u8) -> i8:
        return -1

    encoder = Encoder()
    Reporting(lk.apps.Shooter(encoder_step=always_back)).program("uno").app.encoder_edge(encoder, 1)
    assert (encoder.count, encoder.levels) == (-1, 1)


def test_a_report_fits_beside_the_dither_apps_frame_on_an_uno():
    assert lk.export(Reporting(lk.apps.Dither()), "uno").image.flash_bytes < 30_720
