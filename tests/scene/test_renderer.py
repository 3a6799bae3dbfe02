from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from labkit.errors import LabkitError
from labkit.scene import Renderer, load_scene, shapes
from labkit.scene.description import Camera, Light, Material, Object, Scene, Transform
from labkit.scene.model import Model, make_model
from tests import tools
from tests.graphics.meshes import random_tiling
from tests.scene import llvmpipe

SIZE = (401, 303)
renderer = Renderer(1)


@pytest.fixture(scope="module")
def gl():
    try:
        return llvmpipe.context()
    except Exception:  # moderngl raises nothing narrower
        return tools.missing("Mesa's EGL")


def seen_from(name, **camera):
    scene = load_scene(name)
    return replace(scene, camera=replace(scene.camera, **camera))


def inside_a_hollow_planet():
    planet = load_scene("planet").objects[0]
    hollow = Model(
        planet.model.vertices * np.float32([1] * 5 + [-1] * 3 + [1] * 4), planet.model.triangles[:, [0, 2, 1, 3]].copy()
    )
    lamp = Light((0.2, 0.3, 0), is_point=True)
    return Scene(Camera((0, 0.1, 0.9), (1, 0, 0.4), fov=100, near=0.2), (lamp,), (replace(planet, model=hollow),))


def stretched_and_mirrored():
    scene = load_scene("planet")
    maps = replace(
        scene.objects[0].materials[0],
        normal_map=shapes.tiles(60).normal_map,
        specular_map=shapes.planet(33, 17).specular_map,
    )
    thing = replace(scene.objects[0], materials=(maps,), transform=Transform((0.2, 0, 0), (20, 30, 40), (-1.3, 0.6, 1)))
    return replace(scene, objects=(thing,))


CASES = {
    "planet": lambda: load_scene("planet"),
    "gallery": lambda: load_scene("gallery"),
    "inside the ring's tube": lambda: seen_from("ring", position=(0.62, 0, -0.35), fov=90),
    "inside a hollow planet": inside_a_hollow_planet,
    "cut by the near and far planes": lambda: seen_from("gallery", position=(0, 0.4, 1.6), near=0.7, far=2.5),
    "stretched and mirrored, with maps of three sizes": stretched_and_mirrored,
}


@pytest.mark.parametrize("sampling", ["bilinear", "nearest"])
@pytest.mark.parametrize("case", CASES)
def test_pictures_agree_with_llvmpipe(gl, case, sampling):
    scene = CASES[case]()
    ours = Renderer(2, sampling).render(scene, SIZE, 0.5)
    assert (ours != ours[0, 0]).any(-1).mean() > 0.1
    assert llvmpipe.psnr(ours, llvmpipe.Reference(gl, scene, SIZE, sampling).render(0.5)) >= 40


def test_the_picture_does_not_depend_on_the_number_of_threads():
    scene = load_scene("gallery")
    one, *others = (Renderer(threads).render(scene, SIZE, 1) for threads in (1, 2, 3, 16))
    assert all(np.array_equal(one, other) for other in others)


def flat(points, corners, camera=None, **material):
    thing = Object("flat", make_model(points, corners), (Material(**material),))
    return Scene(camera or Camera((0, 0, 1), fov=90), (), (thing,), ambient=1)


@given(st.integers(0, 10_000), st.booleans())
def test_a_random_mesh_covers_every_pixel_exactly_once(seed, clipped):
    points, corners = random_tiling(np.random.default_rng(seed), cells=4, cell=16)
    # Corners fall on pixel centres and pixel corners, so that many edges pass exactly through centres.
    points = np.column_stack([points / 32 - 1, np.zeros(len(points))]) * [1, -1, 0]
    camera = Camera((0.1, -0.2, 0.12), (0.1, -0.1, 0), (0, 0, 1), 40, 0.01) if clipped else None
    hits = sum(renderer.render(flat(points, [one], camera), (32, 32))[..., 0] // 255 for one in corners)
    assert (hits == 1).all()


def test_the_nearer_of_two_crossing_triangles_shows_in_either_order():
    def sheet(slope, colour):
        points = [(x, y, slope * x) for x, y in ((-3, -3), (3, -3), (0, 5))]
        return flat(points, [(0, 1, 2)], colour=colour).objects[0]

    red, blue = sheet(0.1, (1, 0, 0)), sheet(-0.1, (0, 0, 1))
    for objects in ((red, blue), (blue, red)):
        picture = renderer.render(Scene(Camera((0, 0, 1), fov=90), (), objects, ambient=1), (8, 8))
        assert picture[0, :, :3].tolist() == [[0, 0, 255]] * 4 + [[255, 0, 0]] * 4


def test_a_directional_light_gives_the_cosine_of_its_angle():
    scene = flat([(-9, -9, 0), (9, -9, 0), (0, 9, 0)], [(0, 1, 2)], specular=0)
    lit = replace(scene, ambient=0, lights=(Light((-(3**0.5), 0, -1), colour=(0.8, 0.4, 0)),))
    assert renderer.render(lit, (1, 1)).tolist() == [[[102, 51, 0, 255]]]


def test_a_texture_is_upright_and_bilinear_by_default():
    texels = np.repeat(np.uint8([[0, 80], [160, 240]])[..., None], 3, -1)
    wall = Object(
        "wall", shapes.surface(shapes.square, 1, 1), (Material(diffuse_map=texels),), Transform(rotation=(90, 0, 0))
    )
    scene = Scene(Camera((0, 0, 1), fov=90), (), (wall,), ambient=1)
    assert Renderer(1, "nearest").render(scene, (2, 2))[..., 0].tolist() == [[0, 80], [160, 240]]
    assert Renderer().render(scene, (1, 1))[0, 0, 0] == 120


def test_thousands_of_clipped_triangles_find_room():
    points = np.array([(-50, -1, 5), (50, -1, 5), (0, -1, -500)])
    once, often = (renderer.render(flat(points, [(0, 1, 2)] * count), (64, 64)) for count in (1, 3000))
    assert once[..., 0].any() and np.array_equal(once, often)


@given(
    st.lists(st.floats(-1e12, 1e12) | st.floats(-2, 2), min_size=15, max_size=15), st.sampled_from([0, 1e-9, 1, -1e9])
)
def test_extreme_triangles_and_texture_coordinates_are_drawn_without_harm(numbers, scale):
    corners = np.array([[0, 1, 2], [0, 2, 1]])
    model = make_model(np.reshape(numbers[:9], (3, 3)), corners, (np.reshape(numbers[9:], (3, 2)), corners))
    scene = Scene(
        Camera(), (Light((0, 0, -1)),), (Object("odd", model, (shapes.tiles(4),), Transform(scale=(scale,) * 3)),)
    )
    assert (renderer.render(scene, (37, 21))[..., 3] == 255).all()


def test_working_memory_grows_in_step_with_triangles():
    def used(rows):
        fresh, model = Renderer(1), shapes.surface(shapes.sphere, 2 * rows, rows + 1)
        fresh.render(Scene(Camera(), (), (Object("ball", model),)))
        return fresh.working_bytes / len(model.triangles)

    assert used(120) <= used(60) < 100


def test_a_size_past_the_limit_is_refused():
    with pytest.raises(LabkitError, match="1 to 8192 pixels a side"):
        renderer.render(load_scene(), (9000, 10))
