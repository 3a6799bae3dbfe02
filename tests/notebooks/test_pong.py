"""The starter notebook's game, saved as a student's own .py file."""

import nbformat
import pytest
from hypothesis import given
from hypothesis import strategies as st

import labkit as lk
from labkit import paths
from labkit.apps.app import Player
from labkit.workflow.loading import load_app
from labkit.workflow.run import Run

PIXEL = 128


@pytest.fixture(scope="module")
def pong(tmp_path_factory):
    cells = [c.source for c in nbformat.read(paths.NOTEBOOKS / "starter-pong.ipynb", 4).cells if c.cell_type == "code"]
    last = next(place for place, source in enumerate(cells) if "app = lk.App(" in source)
    file = tmp_path_factory.mktemp("project") / "pong.py"
    file.write_text("\n\n".join(cells[: last + 1]).partition("lk.Play(")[0], encoding="utf-8")
    return load_app(file)


@pytest.fixture(scope="module")
def program(pong):
    return pong.program("uno")


@pytest.mark.parametrize("board", ["uno", "atmega324a"])
def test_a_button_moves_the_paddle_on_the_glass_of_each_avr_board(pong, board):
    run = Run(lk.export(pong, board)).play([(200, "forward", 1)]).advance(0.8)
    assert run.picture()[:, 2].nonzero()[0].tolist() == list(range(14))
    assert run.figures.matches_model


def test_an_idle_player_loses_and_fire_starts_again(program):
    player = Player(program)
    for _ in range(500):
        player.frame()
    assert (player.state.you.score, player.state.rival.score) == (0, 7)
    player.frame(fire=True)
    assert player.state.rival.score == 0


def test_a_player_who_hits_with_the_paddles_edge_can_score(program):
    player = Player(program)
    for _ in range(2000):
        aim = player.state.y - player.state.you.y - 11 * PIXEL
        player.frame(10, forward=aim < -PIXEL // 2, back=aim > PIXEL // 2)
    assert player.state.you.score > 0


@given(st.lists(st.tuples(st.integers(0, 65535), st.booleans(), st.booleans()), max_size=60))
def test_the_ball_stays_on_the_court_at_any_frame_rate(program, frames):
    player = Player(program)
    for elapsed_ms, up, down in frames:
        player.frame(elapsed_ms, forward=up, back=down)
        assert 4 * PIXEL <= player.state.x <= 121 * PIXEL and 0 <= player.state.y <= 61 * PIXEL


def test_a_board_with_no_fire_button_can_start_again(pong):
    player = Player(pong.program("hallowing-m0"))
    player.frame()
    player.state.rival.score = 7
    player.frame(forward=True, back=True)
    assert player.state.rival.score == 0
