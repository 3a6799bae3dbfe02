import numpy as np
import pytest

from labkit import f32, onchip, u8, vec3
from labkit.apps.cube.box import cube_distance, cube_normal, exact_hit
from labkit.apps.cube.camera import INNER, REACH, ROUNDING
from labkit.apps.cube.letters import engraving, face_at, facing
from labkit.errors import LabkitError
from labkit.graphics import sdf


def true_distance(p):
    q = np.abs(p.astype(float)) - INNER
    return np.linalg.norm(np.maximum(q, 0), axis=-1) + np.minimum(q.max(-1), 0) - ROUNDING


def true_normal(p):
    slopes = np.stack([true_distance(p + step) - true_distance(p - step) for step in 1e-7 * np.eye(3)], -1)
    return slopes / np.linalg.norm(slopes, axis=-1, keepdims=True)


def directions(rng, count):
    v = rng.normal(size=(count, 3))
    return v / np.linalg.norm(v, axis=1, keepdims=True)


@pytest.fixture(scope="module")
def rays():
    rng = np.random.default_rng(3)
    eyes = 7 * directions(rng, 20_000)
    toward = rng.uniform(-1.2, 1.2, eyes.shape) - eyes
    return eyes.astype(np.float32), (toward / np.linalg.norm(toward, axis=1, keepdims=True)).astype(np.float32)


@onchip
def marched(eye: vec3, ray: vec3) -> tuple[bool, vec3, u8]:
    return sdf.march(cube_distance, eye, ray, REACH)


@onchip
def ball(p: vec3) -> f32:
    return sdf.length(p) - 1.0


@onchip
def ball_normal(p: vec3, step: f32) -> vec3:
    return sdf.tetrahedral_normal(ball, p, step)


def test_the_distance_agrees_with_float64_down_to_the_inner_box():
    points = np.random.default_rng(1).uniform(-2, 2, (5000, 3)).astype(np.float32)
    assert np.abs(cube_distance(points) - np.maximum(true_distance(points), -ROUNDING)).max() < 1e-6


def test_analytic_normals_agree_with_a_float64_gradient(rays):
    hit, points, normals = exact_hit(*rays)
    expected = true_normal(points[hit])
    assert np.abs(cube_normal(points[hit]) - expected).max() < 2e-6
    assert np.abs(normals[hit] - expected).max() < 0.02  # these are scaled by the radius, not normalised


def test_exact_hits_lie_on_the_near_surface_and_are_those_of_a_march(rays):
    hit, points, _ = exact_hit(*rays)
    marched_hit, marched_points, _ = marched(*rays)
    assert 0.5 < hit.mean() < 0.95
    assert (hit != marched_hit).mean() < 0.001
    assert np.percentile(np.abs(true_distance(points[hit])), 98) < 2.1e-4
    assert np.abs(true_distance(points[hit])).max() < sdf.TOUCH * 1.01
    assert (true_normal(points[hit]) * rays[1][hit]).sum(1).max() < 1e-3
    assert np.median(np.linalg.norm(points - marched_points, axis=1)[hit & marched_hit]) < sdf.TOUCH


@pytest.mark.parametrize(("x", "z"), [(0, -1), (0.76, -1), (0.76 + 0.144, -0.76 - 0.192), (1.1, None)])
def test_a_ray_along_an_axis_gives_no_nan(x, z):
    hit, point, _ = exact_hit(vec3(x, 0, -7), vec3(0, 0, 1))
    assert hit == (z is not None)
    assert not hit or point.z == pytest.approx(z, abs=1e-5)


def test_too_small_a_step_gives_a_zero_normal_and_not_nan():
    assert ball_normal(vec3(1, 0, 0), 1e-3) == pytest.approx((1, 0, 0), abs=1e-3)
    assert ball_normal(vec3(1, 0, 0), 1e-8) == (0, 0, 0)


@pytest.mark.parametrize("outward", np.vstack([np.eye(3), -np.eye(3)]))
def test_no_face_shows_its_letter_mirrored(outward):
    face = face_at(outward)
    assert facing(outward, face) == (0, 0, 1)
    assert np.linalg.det(facing(np.eye(3), face)) == 1  # as for the front, which keeps x and turns y and z over


def test_a_label_is_dealt_over_the_faces_in_any_letter_case():
    a, b = engraving("A")[0], engraving("B")[0]
    assert np.array_equal(engraving("ab"), [a, b] * 3)
    assert not engraving("").any()
    for label in ("ABCDEFGHIJKL", "ABCDEFGHIJKLMNOPQRSTUVWX"):
        assert len(np.unique(engraving(label), axis=0)) == 6


@pytest.mark.parametrize(("label", "cause"), [("Straße", "no 'ß'"), ("A\nB", "no '.n'"), ("A" * 25, "hold 24")])
def test_a_label_that_cannot_be_engraved_is_refused(label, cause):
    with pytest.raises(LabkitError, match=cause):
        engraving(label)
