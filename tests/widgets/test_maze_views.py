import os

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from labkit.apps.maze import Maze
from labkit.boards.keys import HeldKeys
from labkit.graphics.maps import generate_map, parse_map
from labkit.graphics.raycast import pack_walls
from labkit.widgets.maze import Editor, Walk, cells_between
from labkit.widgets.remote import Remote

ROOM = "#####\n#S..#\n#...#\n#####"


def drag(editor, *cells):
    for kind, (column, row) in zip(["down"] + ["drag"] * len(cells), cells, strict=False):
        editor.point(kind, (column + 0.5) / 5, (row + 0.5) / 4)


def test_a_drag_draws_walls_but_spares_the_start_and_one_undo_takes_it_back():
    maze = Maze(ROOM)
    editor = Editor(maze)
    drag(editor, (3, 1), (2, 1), (1, 1))
    assert repr(maze.map) == "#####\n#S###\n#...#\n#####"
    assert (maze.walls == pack_walls(parse_map(repr(maze.map)).walls)).all()
    editor.undo()
    assert repr(maze.map) == ROOM


def test_the_border_cannot_be_rubbed_out_and_the_start_can_be_moved():
    maze = Maze(ROOM)
    editor = Editor(maze)
    drag(editor, (0, 2), (4, 3))
    editor.named["tool"].value = "the start"
    drag(editor, (3, 2))
    assert repr(maze.map) == "#####\n#...#\n#..S#\n#####"
    assert (maze.state.walker.camera.x, maze.state.walker.camera.y) == (896, 640)


def test_a_walk_starts_again_when_its_map_is_edited():
    maze = Maze(generate_map(0, 32, 32))
    walk = Walk(maze, start=1)
    assert walk.player.state.walker.camera != maze.state.walker.camera
    Editor(maze).grow()
    walk.refresh()
    assert walk.error is None and walk.player.state.walker.camera == maze.state.walker.camera


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="the stand-in port is a pseudo-terminal")
def test_keys_go_down_the_serial_port_once_connected_and_are_released_at_the_end():
    board, port = os.openpty()
    remote = Remote(os.ttyname(port))
    remote.receive({"type": "frame", "viewer": "a", "keys": ["ArrowLeft"]})
    remote.switch.click()
    for _ in range(2):
        remote.receive({"type": "frame", "viewer": "a", "keys": ["ArrowUp"]})
    forward = HeldKeys()
    forward.set("forward", 1)
    assert os.read(board, 64) == forward.message()
    remote.switch.click()
    assert os.read(board, len(forward.message())) == HeldKeys().message()
    os.close(board)
    os.close(port)


def test_a_port_that_is_not_there_is_reported(tmp_path):
    remote = Remote(str(tmp_path / "absent"))
    remote.switch.click()
    assert "absent" in remote.caption and remote.keys is None


inner_cells = st.tuples(st.integers(1, 30), st.integers(1, 30))


@given(first=inner_cells, last=inner_cells)
def test_a_line_of_cells_has_no_gap_and_keeps_to_the_straight_line(first, last):
    cells = np.array([*cells_between(first, last)])
    assert (tuple(cells[0]), tuple(cells[-1])) == (first, last)
    assert (np.abs(np.diff(cells, axis=0)).sum(1) == 1).all()
    (across, down), (xs, ys) = np.subtract(last, first), (cells - first).T
    assert np.abs(xs * down - ys * across).max() <= 0.71 * np.hypot(across, down)


def test_a_drag_too_quick_to_report_each_cell_still_draws_a_whole_wall():
    maze = Maze("\n".join(["#" * 10, "#S.......#", "#........#", "#........#", "#" * 10]))
    editor = Editor(maze)
    editor.point("down", 0.15, 0.5)
    editor.point("drag", 0.9999, 0.5)  # already on the border
    assert repr(maze.map).splitlines()[1:4] == ["#S.......#", "#" * 10, "#........#"]


def test_dragging_the_start_does_not_draw_or_rub_out_along_its_way():
    maze = Maze("#####\n#S#.#\n#...#\n#####")
    editor = Editor(maze)
    editor.named["tool"].value = "the start"
    drag(editor, (1, 1), (3, 1))
    assert repr(maze.map) == "#####\n#.#S#\n#...#\n#####"
