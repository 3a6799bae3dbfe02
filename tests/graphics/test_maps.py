import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from labkit.errors import LabkitError
from labkit.graphics.maps import STEPS, as_map, generate_map, parse_map, read_map

CLEAN = "#####\n#..S#\n#.#.#\n#####"


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "My maze (version 2)\n" + CLEAN,
        "# Level 1\n\n" + CLEAN + "\nS = start\n# = wall",
        "\n \n" + CLEAN + "\n\n\t\n",
        CLEAN.replace(".", " "),
        CLEAN.lower(),
        CLEAN.replace("\n", "  \n"),
        "    " + CLEAN.replace("\n", "\n    "),
    ],
)
def test_the_way_that_a_map_was_saved_changes_nothing(tmp_path, saved):
    (tmp_path / "map.txt").write_bytes(saved.encode("utf-8-sig"))
    assert repr(read_map(tmp_path / "map.txt")) == repr(as_map(saved + "\n")) == CLEAN


def test_a_title_is_not_taken_for_a_row_or_a_row_for_a_title():
    legend = {"#": "wall", ".": "floor", "S": "start", "D": "door", "o": "barrel", "r": "rockets"}
    assert repr(parse_map("Doors\n" + CLEAN, legend=legend)) == CLEAN
    assert parse_map("So.\n###", legend=legend).cells[1, 2] == "o"
    assert parse_map("Do\nS.", legend=legend).cells[1, 1] == "D"


def test_an_open_border_gets_a_wall_all_round():
    assert repr(parse_map("#S\n.")) == "####\n##S#\n#..#\n####"


def test_spaces_at_an_open_border_are_floor():
    assert repr(parse_map(" #S\n   \n ##")) == repr(parse_map(".#S\n...\n.##"))


def test_without_a_start_the_player_begins_inside_the_drawing():
    assert parse_map("  ###\n###.#\n#...#\n#####").start == (4, 2)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("##\n##", "no floor"),
        (" \n", "empty"),
        ("." * 251, "too large: 251 by 1"),
        (".\n" * 251, "too large: 1 by 251"),
        ("S.S", "2 starts"),
        ("\n###\n#x#", "line 3, column 2: 'x'"),
        ("#xx#\n#..#", "line 1, column 2: 'x'"),
        ("Title\n###\n#?#", "line 3, column 2: '\\?'"),
        ("###\n\n#.#", "line 2: a blank line"),
    ],
)
def test_a_bad_map_is_refused_with_its_cause(text, cause):
    with pytest.raises(LabkitError, match=cause):
        parse_map(text)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", b"#" * (1 << 21), "over the limit"),
        ("a.png", b"#.#", "not a picture"),
        ("a.txt", None, "cannot be read"),
    ],
    ids=["huge", "not a picture", "missing"],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, name, content, cause):
    if content:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(LabkitError, match=cause):
        read_map(tmp_path / name)


@pytest.mark.parametrize("kind", ["1", "L", "P", "RGB", "16-bit", "transparent"])
def test_dark_pixels_are_walls(tmp_path, kind):
    walls = parse_map(CLEAN).walls
    if kind == "16-bit":
        picture = Image.fromarray(np.where(walls, 900, 60000).astype(np.uint16))
    elif kind == "transparent":
        picture = Image.fromarray((walls[..., None] * [0, 0, 0, 255]).astype(np.uint8))
    else:
        picture = Image.fromarray(~walls).convert(kind)
    picture.save(tmp_path / "MAP.PNG")
    assert np.array_equal(read_map(tmp_path / "MAP.PNG").walls, walls)


def test_a_large_picture_is_refused(tmp_path):
    Image.new("1", (640, 480)).save(tmp_path / "photo.png")
    with pytest.raises(LabkitError, match="640x480, and the limit is 250"):
        read_map(tmp_path / "photo.png")


def test_a_legend_lets_a_map_hold_other_things():
    assert (
        parse_map("####\n#Sd#\n####", legend={"#": "wall", ".": "floor", "S": "start", "D": "door"}).cells[1, 2] == "D"
    )


def test_a_seed_settles_the_maze():
    assert repr(generate_map(4)) == repr(generate_map(4)) != repr(generate_map(5))


@settings(max_examples=40)
@given(st.integers(), st.integers(3, 24), st.integers(3, 24), st.floats(0, 1))
def test_all_of_a_generated_maze_can_be_reached_and_it_survives_being_saved(seed, width, height, loops):
    maze = generate_map(seed, width, height, loops)
    assert maze.walls.shape == (height, width)
    reached, edge = set(), [maze.start]
    while edge:
        x, y = edge.pop()
        if (x, y) not in reached and not maze.walls[y, x]:
            reached.add((x, y))
            edge += [(x + dx, y + dy) for dx, dy in STEPS]
    assert len(reached) == (~maze.walls).sum()
    assert repr(parse_map(repr(maze))) == repr(maze)
