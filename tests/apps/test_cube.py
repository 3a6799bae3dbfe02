import numpy as np
import pytest

import labkit as lk
from labkit import f32, onchip, vec3
from labkit.apps.app import Player
from labkit.apps.cube import RESOLUTIONS, Cube
from labkit.apps.cube import scene as cube_scene
from labkit.apps.cube.inspection import Inspector
from labkit.graphics.sdf import length
from labkit.workflow.loading import load_app
from labkit.workflow.run import Run

NUCLEO = "nucleo-c562re"


@pytest.fixture(scope="module")
def cubes():
    return {method: Cube(method=method) for method in ("fast", "march")}


@pytest.fixture(scope="module")
def inspector(cubes):
    return Inspector(cubes["fast"])


@pytest.mark.parametrize("coarseness", range(3))
def test_the_fast_path_differs_from_marching_in_under_a_hundredth_of_the_pixels(cubes, coarseness):
    players = [Player(cube.program(NUCLEO)) for cube in cubes.values()]
    square_on = np.mgrid[:8, :8].reshape(2, -1).T * np.pi / 4
    for tumble, spin in [*square_on, *np.random.default_rng(coarseness).uniform(0, 2 * np.pi, (150, 2))]:
        for scene in (player.state.scene for player in players):
            scene.tumble, scene.spin, scene.coarseness = tumble, spin, coarseness
        fast, marched = (player.frame(0) for player in players)
        assert (fast != marched).mean() <= 0.01


@pytest.mark.parametrize("effect", ["shadow", "reflection", "letters"])
def test_each_effect_shows_and_is_switched_without_a_new_program(cubes, effect):
    player, switch = Player(cubes["fast"].program(NUCLEO)), getattr(cubes["fast"], effect)
    with_it = player.frame(0)
    switch.value = False
    without = player.frame(0)
    switch.value = True
    assert (with_it != without).sum() > 30


def test_the_cube_is_solid_and_covers_a_fifth_of_the_screen_under_a_black_sky(inspector):
    shares = []
    for seconds in np.arange(0, 60, 0.25):
        tones, faces = inspector.first_pass(seconds)
        assert np.abs(np.diff(faces > 0, axis=1, prepend=0, append=0)).sum(1).max() == 2  # one run in a row
        assert tones[faces > 0].min() > 0.22 * 255 and not tones[:12][faces[:12] == 0].any()
        shares.append((faces > 0).mean())
    assert np.mean(shares) == pytest.approx(0.2, abs=0.015)


@pytest.mark.parametrize("resolution", RESOLUTIONS[1:])
def test_letters_keep_the_panels_resolution_under_coarse_rays(inspector, resolution):
    sharp, coarse = (
        np.array([inspector.letter_mask(seconds, chosen) for seconds in np.arange(0, 20, 0.5)])
        for chosen in (RESOLUTIONS[0], resolution)
    )
    assert (sharp != coarse).sum() < 0.1 * sharp.sum()


def test_the_shadow_grid_holds_the_whole_penumbra():
    z = np.linspace(-10, 10, 2001)
    left, right = cube_scene.shadow_span(z)
    some = left < right
    assert cube_scene.GRID_NEAR < z[some].min() and z[some].max() < cube_scene.GRID_FAR
    assert cube_scene.GRID_LEFT < left[some].min() and right[some].max() < cube_scene.GRID_RIGHT


def test_it_turns_by_the_second_whatever_the_frame_rate(cubes):
    for elapsed in (5, 250):
        player = Player(cubes["fast"].program(NUCLEO))
        player.state.scene.tumble = player.state.scene.spin = 0
        for _ in range(1000 // elapsed):
            player.advance(lk.Inputs(elapsed_ms=elapsed))
        assert (player.state.scene.tumble, player.state.scene.spin) == pytest.approx((0.7, 1.1), abs=1e-4)


def test_a_bouncing_button_steps_once(cubes):
    player = Player(cubes["fast"].program(NUCLEO))
    for down in [1, 0, 1, 1, 1, 1, 1, 1, 0, 1, 0, 0, 0, 0, 0]:
        player.advance(lk.Inputs(elapsed_ms=8, user=down))
    assert player.state.scene.coarseness == 1


@onchip
def ball(p: vec3) -> f32:
    return length(p) - 1.3


def test_a_students_shape_is_marched_and_gets_a_normal_of_its_own():
    tones, faces = Inspector(Cube(distance=ball)).first_pass(1.0)
    assert (faces > 0).sum() == pytest.approx(np.pi * (120 * 1.3) ** 2 / (7**2 - 1.3**2), rel=0.02)
    assert tones[14, 54] > tones[38, 74] + 20  # lit from the upper left


def test_a_shape_that_does_not_fit_and_a_stub_are_remarked_on():
    @onchip
    def large(p: vec3) -> f32:
        return length(p) - 2.0

    @onchip
    def unwritten(p: vec3) -> vec3: ...

    cut_off, replaced = Cube(distance=large, normal=unwritten).notes
    assert "more than 1.56" in cut_off and "not written yet" in replaced and not Cube(distance=ball).notes


@pytest.mark.parametrize(
    ("settings", "cause"),
    [({"method": "fast", "distance": ball}, "only the rounded box"), ({"method": "quick"}, "fast, march"),
     ({"resolution": "16x8"}, "32x16"), ({"low": 56}, "from 0 to 1"), ({"low": 0.6}, "above high")],
)  # fmt: skip
def test_bad_settings_are_refused(settings, cause):
    with pytest.raises(lk.LabkitError, match=cause):
        Cube(**settings)


def test_settings_come_from_the_command_line():
    cube = load_app("cube", label='"*/\\', method="MARCH", resolution="64X32", low="0.1")
    assert (cube.method, cube.resolution, cube.low.value) == ("march", "64x32", pytest.approx(0.1))


@pytest.mark.parametrize("method", ["fast", "march"])
def test_the_glass_equals_the_notebook_at_each_resolution_that_the_button_reaches(cubes, method, tmp_path):
    run = Run(lk.export(cubes[method], NUCLEO, to=tmp_path)).advance(0.4)
    figures, seen = run.figures, []
    assert figures.ram_bytes <= 24 * 1024 and (method == "march" or figures.fps >= 107)
    for _ in RESOLUTIONS:
        for down in (1, 0):
            run.virtual.control("user", down)
            run.advance(0.05)
        seen.append(run.model.state.scene.coarseness)
    assert seen == [1, 2, 0] and run.figures.matches_model


@pytest.mark.parametrize("board", ["atmega324a", "hallowing-m0"])
def test_it_runs_coarsely_without_an_fpu(cubes, board, tmp_path):
    run = Run(lk.export(cubes["fast"], board, to=tmp_path)).advance(0.6)
    assert run.figures.matches_model and run.model.state.scene.coarseness == 2
