import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import ImageGrab

from labkit.scene import Renderer
from labkit.scene.scene_file import BUNDLED
from labkit.scene.viewer import Viewer
from labkit.scene.window import Controls
from tests import tools

pytestmark = pytest.mark.usefixtures("folder")


def frame(viewer, elapsed=0.0, **controls):
    return viewer.frame(Controls(elapsed, (40, 40), **controls))


def save_ring(colour, name="s.yaml"):
    shutil.copy(BUNDLED / "ring.obj", "ring.obj")
    Path(name).write_text((BUNDLED / "ring.yaml").read_text().replace("[1, 0.62, 0.15]", colour))


def test_orbiting_keeps_the_target_and_flying_moves_it():
    viewer = Viewer(["ring"], Renderer(1))
    frame(viewer, drag=(20, 0))  # half the window is a quarter turn, and the model follows the mouse
    assert viewer.camera.position == pytest.approx((-2.8, 0.7, 0)) and viewer.camera.target == (0, 0, 0)
    frame(viewer, wheel=1)
    assert viewer.camera.position == pytest.approx((-2.52, 0.63, 0))
    frame(viewer, 1.25, pressed=["f"], held={"w"})
    assert viewer.camera.position == pytest.approx((0, 0, 0))
    frame(viewer, drag=(5, 5))
    assert viewer.camera.position == pytest.approx((0, 0, 0)) and viewer.camera.target[2] > 0
    frame(viewer, pressed=["r"])
    assert viewer.camera is None


def test_a_saved_scene_reloads_and_a_broken_one_leaves_the_last_good_one():
    save_ring("[1, 0, 0]")
    viewer = Viewer(["s.yaml"], Renderer(1), (reports := []).append)
    red = frame(viewer, pressed=["space"])
    save_ring("[oops]")
    assert np.array_equal(frame(viewer, 1), red) and np.array_equal(frame(viewer, 1), red)
    assert len(reports) == 1 and "s.yaml, line 12" in reports[0] and "ERROR" in viewer.title()
    save_ring("[0, 0, 1.0]")
    assert np.array_equal(frame(viewer, 1)[..., 2], red[..., 0]) and "ERROR" not in viewer.title()
    shutil.copy(BUNDLED / "floor.obj", "ring.obj")
    frame(viewer, 1)
    assert viewer.scene.triangles == 2


def until(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


@pytest.fixture
def display():
    command = [tools.program("Xvfb"), "-displayfd", "1", "-screen", "0", "400x400x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        yield f":{server.stdout.readline().strip()}"
        server.terminate()


def test_the_real_window_animates_takes_keys_and_mouse_resizes_and_closes(display):
    environment = os.environ | {"DISPLAY": display, "SDL_VIDEODRIVER": "x11", "SDL_VIDEO_WINDOW_POS": "0,0"}
    environment["SDL_VIDEO_X11_WMCLASS"] = "labkit"

    def xdotool(*words):
        return subprocess.run(
            [tools.program("xdotool"), *words], env=environment, capture_output=True, text=True
        ).stdout

    def glass():
        return np.asarray(ImageGrab.grab(xdisplay=display))

    def changes_after(*words):
        before = glass()
        xdotool(*words)
        until(lambda: not np.array_equal(glass(), before))

    def titled(text):
        until(lambda: text in xdotool("getwindowname", window))

    command = [sys.executable, "-c", "from labkit.cli import main; main()", "view", "--size", "160x160"]
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as view:
        try:
            window = until(lambda: xdotool("search", "--onlyvisible", "--class", "labkit")).split()[0]
            titled("frames/s - planet")
            changes_after("mousemove", "80", "80", "windowfocus", window)
            xdotool("key", "space")
            titled("paused")
            still = glass()
            time.sleep(0.2)
            assert still.any() and np.array_equal(glass(), still)
            changes_after("mousedown", "1", "sleep", "0.1", "mousemove", "120", "90", "sleep", "0.1", "mouseup", "1")
            changes_after("click", "5")
            xdotool("key", "n", "f")
            titled("gallery (fly")
            changes_after("keydown", "w")
            xdotool("keyup", "w", "windowsize", window, "390", "300")
            until(lambda: glass()[290, 380].any())
            xdotool("key", "Escape")
            assert view.wait(30) == 0 and "Traceback" not in view.stderr.read()
        finally:
            view.kill()
