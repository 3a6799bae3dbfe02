from dataclasses import replace

import numpy as np
import pytest

import labkit as lk
from labkit import i8, onchip, u8
from labkit.apps.app import Player
from labkit.apps.mesh import Mesh
from labkit.apps.mesh.painting import paints
from labkit.errors import LabkitError
from labkit.graphics.colour import to_rgb
from labkit.scene import Material, Renderer, lathe, load_scene, showcase
from labkit.scene.model import make_model
from labkit.scene.simplify import simplify
from labkit.workflow.run import Run


@pytest.fixture(scope="module")
def ring():
    return Mesh()


@pytest.mark.parametrize(("board", "fps"), [("uno", 5), ("atmega324a", 5), ("hallowing-m0", 40), ("nucleo-c562re", 40)])
def test_frames_on_every_board_equal_the_notebooks(ring, board, fps, tmp_path):
    figures = Run(firmware := lk.export(ring, board, tmp_path), firmware.board).advance(0.7).figures
    assert (
        len(firmware.program.state.lines) == 200 and figures.frames > 2 and figures.matches_model and figures.fps >= fps
    )


def test_the_board_shows_what_the_desktop_does(ring):
    player, scene = Player(ring.program("hallowing-m0")), ring.scene
    away = np.array(scene.camera.position) / np.linalg.norm(scene.camera.position) * 3.5
    camera = replace(scene.camera, position=tuple(away), fov=2 * np.degrees(np.arcsin(1 / 3.5)) * 64 / 63)
    for second in (1, 2):
        ours, desktop = (
            to_rgb(player.frame(1000))[..., 0],
            Renderer(1).render(scene, (128, 128), second, camera)[..., 0],
        )
        assert np.corrcoef(ours.ravel(), desktop.ravel())[0, 1] > 0.85


@pytest.mark.parametrize("count", [40, 200])
def test_simplifying_keeps_every_object_within_the_count(count):
    model = simplify(load_scene("gallery"), count)
    assert 0.9 * count <= len(model.faces) <= count
    assert np.linalg.norm(model.points, axis=1).max() == pytest.approx(1)
    assert (model.normals[:2, :, 1] > 0.99).all()  # the floor


def test_loose_triangles_are_simplified_too():
    points = np.random.default_rng(0).normal(size=(3000, 3))
    soup = showcase("soup", make_model(points, np.arange(3000).reshape(-1, 3)), Material())
    assert 0 < len(simplify(soup, 200).faces) <= 200


def test_a_small_board_gets_fewer_triangles_and_says_so(tmp_path):
    firmware = lk.export(app := Mesh("ring", triangles=1000), "uno", tmp_path)
    assert "has RAM for" in app.program("uno").app.notes[0] and not app.program("hallowing-m0").app.notes
    assert Run(firmware, firmware.board).advance(0.4).figures.matches_model


def test_the_students_lighting_is_used_and_a_stub_is_replaced():
    @onchip
    def dark(nx: i8, ny: i8, nz: i8, lx: i8, ly: i8, lz: i8) -> u8:
        return 0

    @onchip
    def unsolved(nx: i8, ny: i8, nz: i8, lx: i8, ly: i8, lz: i8) -> u8: ...

    gem = showcase("gem", lathe([(0, -1), (1, 0), (0, 1)], 4), Material())
    assert not Player(Mesh(gem, ambient=0, lambert=dark).program()).frame().any()
    assert "unsolved is not written yet" in Mesh(gem, lambert=unsolved).notes[0]


@pytest.mark.parametrize(("option", "message"), [({"triangles": 1}, "from 4"), ({"only": "rung"}, "Did you mean ring")])
def test_a_bad_option_is_named(option, message):
    with pytest.raises(LabkitError, match=message):
        Mesh(**option)


def test_no_step_of_a_ramp_stands_out_as_a_streak():
    steps = np.diff(to_rgb(paints(np.array([[0.35, 0.7, 1]]))[1]).astype(int), axis=1)
    assert steps.min() >= 0 and steps.max() <= 17
