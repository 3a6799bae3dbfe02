from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from labkit.errors import LabkitError
from labkit.scene import lathe, load_scene, obj_file, textures
from labkit.scene.polygons import triangulate

pytestmark = pytest.mark.usefixtures("folder")
TABLES = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nvn 0 0 1\n"


def read(text):
    Path("m.obj").write_bytes(text.encode())
    return obj_file.read_obj(Path("m.obj")).model


def corners(model, table="positions"):
    return getattr(model, table)[model.triangles[:, :3]].tolist()


@pytest.mark.parametrize(
    "face",
    [
        "1 2 3",
        "1//1 2//1 3//1",
        "1/1 2/2 3/3",
        "1/1/1 2/2/1 3/3/1",
        "-3 -2 -1",
        "1// 2/2/ 3/",
        "1 2//1 3/3",
        "1 \\\n2\t3 # end",
    ],
)
def test_every_face_form_is_the_same_triangle(face):
    model = read(f"{TABLES}f {face}")
    assert corners(model) == [[[0, 0, 0], [1, 0, 0], [0, 1, 0]]]
    assert corners(model, "normals") == [[[0, 0, 1]] * 3]


@pytest.mark.parametrize("line_end", ["\r\n", "\r", " \n\n"])
def test_a_bom_and_any_line_end_change_nothing(line_end):
    clean = f"{TABLES}f 1/1 2/2 3/3\n"
    assert np.array_equal(read("\ufeff" + clean.replace("\n", line_end)).vertices, read(clean).vertices)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("v 0,5 1 2", "line 8: `v 0,5 1 2` should be like"),
        ("v 1 nan 2", "line 8"),
        ("F 1 2 3", "line 8"),
        ("f 1 2", "line 8"),
        ("f 0 1 2", "line 8.*count from"),
        ("f 1 2 9", "line 8: this face uses `v` number 9, but the file has 3"),
        ("f 1/1 2/2 3/7", "line 8: this face uses `vt` number 7"),
        ("f -9 1 2", "line 8"),
        ("", "has no faces"),
    ],
)
def test_a_bad_line_is_named(line, message):
    with pytest.raises(LabkitError, match=message):
        read(f"{TABLES}{line}\n")


def test_too_many_triangles_are_refused(monkeypatch):
    monkeypatch.setattr(obj_file, "MAX_TRIANGLES", 2)
    for faces in ("f 1 2 3\n" * 3, "f 1 2 3 1 2\n"):
        with pytest.raises(LabkitError, match="over 2 triangles"):
            read(TABLES + faces)


def test_a_cube_without_normals_keeps_its_sharp_edges():
    points = "".join(f"v {x} {y} {z}\n" for x in (0, 1) for y in (0, 1) for z in (0, 1))
    model = read(points + "f 1 2 4 3\nf 5 7 8 6\nf 1 5 6 2\nf 3 4 8 7\nf 1 3 7 5\nf 2 6 8 4\n")
    assert len(model.triangles) == 12
    assert (np.einsum("vi,vi->v", model.normals, model.positions - 0.5) == 0.5).all()


@given(st.integers(7, 300))
def test_a_cylinder_without_normals_is_round_at_its_side_and_flat_at_its_ends(sides):
    model = lathe([(0, 0), (1, 0), (1, 3), (0, 3)], sides)
    on_side = abs(model.normals[:, 1]) < 0.5
    np.testing.assert_allclose(model.normals[on_side], model.positions[on_side] * [1, 0, 1], atol=1e-5)
    np.testing.assert_allclose(model.normals[~on_side, 1], np.sign(model.positions[~on_side, 1] - 1), atol=1e-5)
    assert on_side.sum() == 2 * sides


@given(st.lists(st.floats(0.1, 1), min_size=4, max_size=12), st.permutations([0, 1, 2]))
def test_a_concave_polygon_becomes_triangles_that_all_face_its_way(radii, axes):
    angles = np.linspace(0, 2 * np.pi, len(radii), endpoint=False)
    points = np.column_stack([radii * np.cos(angles), radii * np.sin(angles), 0 * angles])[:, axes]
    a, b, c = points[triangulate(points, np.array([len(radii)]))[0].T]
    area = np.linalg.norm(np.cross(points, np.roll(points, -1, 0)).sum(0))
    assert np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() == pytest.approx(area)


@pytest.mark.parametrize("suffix", ["tga", "png", "jpg"])
def test_mtl_materials_and_textures_are_found_as_windows_names_them(suffix):
    Path("Maps").mkdir()
    Image.new("RGB", (2, 2), (0, 0, 0)).save(f"Maps/Old Wood.{suffix}")
    library = f"newmtl dark red\nKd 0.5 0 0\nNs 50\nnewmtl dark wood\nmap_Kd -s 1 1 1 maps\\old wood.{suffix}\n"
    Path("my things.mtl").write_text(library)
    read(f"mtllib my things.mtl\n{TABLES}usemtl dark wood\nf 1/1 2/2 3/3\nusemtl dark red\nf 3 2 1\n")
    wood, red = load_scene("m.obj").objects[0].materials
    assert (red.colour, red.shininess, red.diffuse_map) == ((0.5, 0, 0), 50, None)
    assert (wood.colour, wood.diffuse_map.shape) == ((1, 1, 1), (2, 2, 3))


def test_a_missing_mtl_is_an_error_unless_the_scene_gives_the_colour():
    read(f"mtllib gone.mtl\n{TABLES}usemtl a\nf 1 2 3\n")
    with pytest.raises(LabkitError, match="no file gone.mtl"):
        load_scene("m.obj")
    Path("s.yaml").write_text("objects: [{model: m.obj, material: {color: [1, 0, 0]}}]")
    assert load_scene("s.yaml").objects[0].materials[0].colour == (1, 0, 0)


@pytest.mark.parametrize(("descriptor", "rows"), [(0x00, [[3, 4], [1, 2]]), (0x20, [[1, 2], [3, 4]])])
def test_a_tga_is_read_from_its_own_origin(descriptor, rows):
    Path("t.tga").write_bytes(bytes([0, 0, 3, *[0] * 9, 2, 0, 2, 0, 8, descriptor, 1, 2, 3, 4]))
    assert textures.grey_map(Path("t.tga")).tolist() == rows


def test_an_oversized_texture_is_refused_from_its_header():
    Path("t.tga").write_bytes(bytes([0, 0, 3, *[0] * 9, 1, 32, 1, 0, 8, 0]))
    with pytest.raises(LabkitError, match="8193x1.*8,?192"):
        textures.colour_map(Path("t.tga"))


def test_an_empty_mtl_is_an_error():
    Path("m.mtl").write_text("")
    read(f"mtllib m.mtl\n{TABLES}usemtl a\nf 1 2 3\n")
    with pytest.raises(LabkitError, match="'a', which m.mtl lacks"):
        load_scene("m.obj")
