import os

import pytest

from labkit.apps.maze import Maze
from labkit.boards.keys import HeldKeys
from labkit.graphics.maps import generate_map, parse_map
from labkit.graphics.raycast import pack_walls
from labkit.widgets.maze import Editor, Walk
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
