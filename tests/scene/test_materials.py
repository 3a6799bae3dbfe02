from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from PIL import Image

from labkit.errors import LabkitError
from labkit.scene import Renderer, load_scene, shapes
from labkit.scene.description import Tiling
from labkit.scene.scene_file import BUNDLED
from labkit.scene.simplify import simplify
from tests.scene.damage import damaged

pytestmark = pytest.mark.usefixtures("folder")
SQUARE = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"
NOISE = np.random.default_rng(1).integers(0, 256, (4, 4, 3), np.uint8)


def scene(library, *names, mtllib="m.mtl", encoding="utf-8"):
    """A square for each material that is named."""
    faces = "".join(f"usemtl {name}\nf 1/1 2/2 3/3 4/4\n" for name in names or ["a"])
    Path("m.mtl").write_bytes(library if isinstance(library, bytes) else library.encode(encoding))
    Path("m.obj").write_text(f"mtllib {mtllib}\n{SQUARE}{faces}", encoding)
    return load_scene("m.obj")


def materials(*args, **options):
    return scene(*args, **options).objects[0].materials


def save(name, texels=NOISE):
    Image.fromarray(np.asarray(texels, np.uint8)).save(name)


@pytest.mark.parametrize("suffix", ["tga", "png", "jpg"])
def test_textures_are_found_as_windows_names_them(suffix):
    Path("Maps").mkdir()
    save(f"Maps/Old Wood.{suffix}")
    library = f"newmtl dark red\nKd 0.5 0 0\nNs 50\nnewmtl dark wood\nmap_Kd -s 1 1 1 maps\\old wood.{suffix}\n"
    wood, red = materials(library, "dark wood", "dark red")
    assert (red.colour, red.shininess, red.diffuse_map) == ((0.5, 0, 0), 50, None)
    assert (wood.colour, wood.diffuse_map.shape) == ((1, 1, 1), (4, 4, 3))


@pytest.mark.parametrize(
    ("line", "name", "tiling"),
    [
        ('map_Kd "red brick.png"', "red brick.png", ()),
        ("map_Kd 'red brick.png' # old", "red brick.png", ()),
        ("map_kd\tMap #3.png  #old", "Map #3.png", ()),
        ("  MAP_KD ~a - b.png", "~a - b.png", ()),
        ("map_Kd caf\xe9.png", "cafe\u0301.png", ()),
        ("map_Kd -s 2 t.png", "t.png", (2, 1)),
        ("map_Kd -s 2 3 t.png", "t.png", (2, 3)),
        ("map_Kd -s 2 3 4.png", "4.png", (2, 3)),
        ("map_Kd -s 2 3 1 4 walls.png", "4 walls.png", (2, 3)),
        ('map_Kd -o -.5 -s 2 \\\n3 -t 1 -mm 0 -clamp off -blendu on -imfchan r "t.png"', "t.png", (2, 3, -0.5)),
        ("map_Kd t.png -bm 0.2 -o 0.5 0.25", "t.png", (1, 1, 0.5, 0.25)),
    ],
)
def test_a_map_is_read_with_its_options(line, name, tiling):
    save(name)
    (material,) = materials(f"newmtl a\n{line}\n")
    assert np.array_equal(material.diffuse_map, NOISE) and material.diffuse_tiling == Tiling(*tiling)


@pytest.mark.parametrize("keyword", ["map_Kd", "map_Ks", "norm"])
@pytest.mark.parametrize(
    ("options", "laid_out"),
    [("-s 2 3", np.tile(NOISE, (3, 2, 1))), ("-o 0.25 0.5", np.roll(NOISE, (2, -1), (0, 1)))],
    ids=["scale", "offset"],
)
def test_each_map_is_drawn_at_its_own_scale_and_offset(keyword, options, laid_out):
    def drawn(words):
        library = f"newmtl a\nmap_Kd t.png\nmap_Ks t.png\nnorm t.png\n{keyword} {words}\n"
        return Renderer(threads=1).render(scene(library), (48, 48)).astype(int)

    save("t.png")
    save("laid out.png", laid_out)
    tiled, wanted, plain = drawn(f"{options} t.png"), drawn("laid out.png"), drawn("t.png")
    assert np.abs(tiled - wanted).max() <= 2 < np.abs(plain - wanted).max()


def test_a_mirrored_normal_map_slopes_the_other_way():
    save("left.png", [[(40, 128, 220)]])
    save("right.png", [[(215, 128, 220)]])
    mirrored, right = (scene(f"newmtl a\nnorm {words}") for words in ("-s -1 1 left.png", "right.png"))
    assert np.array_equal(Renderer(threads=1).render(mirrored, (16, 16)), Renderer(threads=1).render(right, (16, 16)))


def test_a_boards_mesh_takes_its_colours_from_the_shifted_texture():
    save("t.png", [[(255, 0, 0), (0, 0, 255)]])
    assert simplify(scene("newmtl a\nmap_Kd -s 0.1 -o 0.6 t.png"), 4).colours.tolist() == [[0, 0, 1]] * 2


@pytest.mark.parametrize(
    ("names", "encoding"),
    [(["Material #25", "Material #26"], "utf-8"), (["c #ff0000", "c #00ff00"], "utf-8"), (["дом", "лес"], "cp1251")],
)
def test_two_names_are_two_materials(names, encoding):
    library = "newmtl {}\nKd 1 0 0\nnewmtl {}\nKd 0 1 0\n".format(*names)
    assert [each.colour for each in materials(library, *names, encoding=encoding)] == [(1, 0, 0), (0, 1, 0)]


@pytest.mark.parametrize(("defined", "used"), [("red # paint", "red"), ("red", "red #paint"), ("A\xa0b", '"a b"')])
def test_a_comment_or_a_capital_does_not_hide_a_material(defined, used):
    assert materials(f"newmtl {defined}\nKd 1 0 0 # bright", used)[0].colour == (1, 0, 0)


@pytest.mark.parametrize("mtllib", ["my things.mtl", '"my things.mtl" # mine', "my things.mtl m.mtl"])
def test_the_first_library_that_has_a_material_gives_it(mtllib):
    Path("my things.mtl").write_text("newmtl a\nKd 1 0 0")
    assert materials("newmtl a\nKd 0 1 0", mtllib=mtllib)[0].colour == (1, 0, 0)


@pytest.mark.parametrize(("lines", "level"), [("Ns 10", 0.8), ("Kd 0.5", 0.5), ("kd 0 0 0", 0)])
def test_a_material_is_black_only_if_it_says_so(lines, level):
    assert materials(f"newmtl a\n{lines}")[0].colour == (level,) * 3


def bump_maps():
    relief = shapes.tiles(64).normal_map
    yield "tiles", relief, True
    yield "planet", Image.open(BUNDLED / "planet-normal.jpg"), True
    yield "baked", np.pad(relief, ((0, 64), (0, 0), (0, 0))), True
    yield "full-blue", relief | np.uint8([0, 0, 255]), True
    yield "one-slope", [[(218, 128, 218)]], True
    yield "heights", NOISE[..., 0], False
    yield "noise", NOISE, False
    yield "photograph", Image.open(BUNDLED / "planet-diffuse.jpg"), False
    yield "sky", np.linspace([[90, 150, 230]], [[150, 205, 240]], 32), False


@pytest.mark.parametrize(("texels", "is_used"), [pytest.param(*rest, id=name) for name, *rest in bump_maps()])
def test_a_bump_map_is_taken_for_normals_only_if_it_holds_them(texels, is_used):
    save("t.png", texels)
    assert (materials("newmtl a\nmap_Bump -bm 1 t.png")[0].normal_map is not None) == is_used


def test_every_missing_texture_is_named_at_once():
    library = "newmtl a\nmap_Kd 1.png\nmap_Ks 2.png\nnorm 3.png\nnewmtl b\nmap_Kd 4.png\nmap_Ks 1.png\nbump 5.png"
    with pytest.raises(LabkitError) as error:
        scene(library, "a", "b")
    assert [str(error.value).count(f"no file {number}.png") for number in range(1, 6)] == [1] * 5

    own = "{model: m.obj, material: {diffuse_texture: 6.png, normal_texture: 7.png}}"
    Path("s.yaml").write_text(f"objects: [{{model: m.obj}}, {own}, {{model: gone.obj}}]")
    with pytest.raises(LabkitError, match=r"(?s)5\.png.*6\.png.*7\.png.*gone\.obj"):
        load_scene("s.yaml")


@pytest.mark.parametrize(
    ("library", "message"),
    [
        ("", "material 'Material #25', which m.mtl lacks"),
        ("newmtl Material #26", "material 'Material #25', which m.mtl lacks"),
        ("newmtl a\nKd 0,5 0 0", "m.mtl, line 2: `Kd 0,5 0 0` should be like"),
        ("newmtl a\nmap_Kd -s 1e99 t.png", "line 2.*a scale or an offset above"),
        ("newmtl Material #25\nmap_Kd дом.png".encode("cp1251"), "name is not in UTF-8"),
    ],
)
def test_a_bad_library_is_explained(library, message):
    with pytest.raises(LabkitError, match=message):
        scene(library, "Material #25")


def test_a_missing_mtl_is_an_error_unless_the_scene_gives_the_colour():
    with pytest.raises(LabkitError, match="no file gone.mtl"):
        scene("", mtllib="gone.mtl")
    Path("s.yaml").write_text("objects: [{model: m.obj, material: {color: [1, 0, 0]}}]")
    assert load_scene("s.yaml").objects[0].materials[0].colour == (1, 0, 0)


@settings(max_examples=200)
@given(damaged('newmtl a\nKd 1 0.5 0\nKs 1\nNs 20\nmap_Kd -s 2 2 -o 1 "t.png"\nbump t.png -bm 2\n'))
def test_a_damaged_library_gives_a_sound_material_or_a_message(data):
    save("t.png")
    try:
        (material,) = materials(data)
    except LabkitError as error:
        assert "m.mtl" in str(error)
    else:
        assert 0 <= min(material.colour) <= max(material.colour) <= 1 and np.isfinite(material.tilings).all()
