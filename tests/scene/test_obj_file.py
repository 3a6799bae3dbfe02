from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from labkit.errors import LabkitError
from labkit.scene import lathe, obj_file, textures
from labkit.scene.polygons import triangulate
from tests.scene.damage import damaged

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
        "1/0/1 2/0/1 3/0/1",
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
        ("v,1,2,3", "line 8"),
        ("v 1 2 1.#QNAN", "line 8"),
        ("v 1 2 1e999\nf 1 2 3", "line 8: a number is above"),
        ("f 1 \\\n2 3\nf 1/1/1/1 2 3", "line 10"),
        ("f 1 2", "line 8"),
        ("f 0 1 2", "line 8.*count from"),
        ("f 1 2 9", "line 8: this face uses `v` number 9, but the file has 3"),
        ("f 1/1 2/2 3/7", "line 8: this face uses `vt` number 7"),
        ("f -9 1 2", "line 8.*only 3 come before"),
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


@pytest.mark.parametrize(("descriptor", "rows"), [(0x00, [[3, 4], [1, 2]]), (0x20, [[1, 2], [3, 4]])])
def test_a_tga_is_read_from_its_own_origin(descriptor, rows):
    Path("t.tga").write_bytes(bytes([0, 0, 3, *[0] * 9, 2, 0, 2, 0, 8, descriptor, 1, 2, 3, 4]))
    assert textures.grey_map(Path("t.tga")).tolist() == rows


def test_an_oversized_texture_is_refused_from_its_header():
    Path("t.tga").write_bytes(bytes([0, 0, 3, *[0] * 9, 1, 32, 1, 0, 8, 0]))
    with pytest.raises(LabkitError, match="8193x1.*8,?192"):
        textures.colour_map(Path("t.tga"))


def test_a_comment_that_ends_in_a_backslash_does_not_swallow_the_next_line():
    model = read(f"# from C:\\models\\\n{TABLES}v 9 9 9\nf 1 2 3")
    assert corners(model) == [[[0, 0, 0], [1, 0, 0], [0, 1, 0]]]


GAPS = st.sampled_from([" ", "  ", "\t", " \\\n "])
ENDS = st.sampled_from(
    ["\n", "\r\n", " \n\n", " # v 1 2 3\n", "\ng v f\n  ", "\nvp 1 2\n", "\ns off\n\t", "\n\ufeff\xa0"]
)
SPELLINGS = st.sampled_from(["{:g}", "{:+.3f}", "{:E}", "{:.0f}."])


@given(st.data())
def test_a_model_is_the_same_however_it_is_spelled(data):
    def line(keyword, words):
        keyword = data.draw(st.sampled_from([keyword, keyword.upper()]))
        return keyword + "".join(data.draw(GAPS) + word for word in words) + data.draw(ENDS)

    def add(keyword, columns, spare=()):
        row = data.draw(st.lists(st.integers(-999, 999), min_size=columns, max_size=columns))
        tables[keyword].append(row)
        return line(keyword, [data.draw(SPELLINGS).format(number) for number in [*row, *spare]])

    def pick(keyword):
        row = data.draw(st.integers(0, len(tables[keyword]) - 1))
        return tables[keyword][row], data.draw(st.sampled_from([row + 1, row - len(tables[keyword])]))

    tables, text, positions, uvs = {"v": [], "vt": []}, "vn 0 0 1\n", [], []
    for _ in range(data.draw(st.integers(1, 3))):
        text += add("v", 3) + add("vt", 2, spare=[0]) + add("v", 3, spare=[1, 0, 1]) + add("vt", 2)
        words = []
        for _ in range(3):
            (position, v), (uv, vt) = pick("v"), pick("vt")
            form = data.draw(st.sampled_from(["{v}", "{v}/{vt}", "{v}//1", "{v}/{vt}/-1"]))
            words.append(form.format(v=v, vt=vt))
            positions.append(position)
            uvs.append(uv if "vt" in form else [0, 0])
        text += line("f", words)
    model = read(text)
    assert (sum(corners(model), []), sum(corners(model, "uvs"), [])) == (positions, uvs)


@settings(max_examples=300)
@given(damaged(f"mtllib m.mtl\n{TABLES}v 1 1 0\nusemtl a\nf 1/1/1 2/2/1 4/2/1 3/3/1\nf -1//1 -2//1 -3//1\n"))
def test_a_damaged_file_gives_a_sound_model_or_a_message(data):
    Path("m.obj").write_bytes(data)
    try:
        model = obj_file.read_obj(Path("m.obj")).model
    except LabkitError as error:
        assert str(error).startswith("m.obj")
    else:
        assert len(model.triangles) and np.isfinite(model.vertices).all()
