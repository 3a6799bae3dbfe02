"""What `labkit view` shows: one of several scenes, steered by hand and reloaded when saved."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from labkit.errors import LabkitError
from labkit.scene import steering
from labkit.scene.description import Camera
from labkit.scene.files import Files
from labkit.scene.render.renderer import MAX_SIZE, Renderer
from labkit.scene.scene_file import bundled_scenes, load_scene
from labkit.scene.window import Controls

WATCH_SECONDS = 0.25
TURN_RATE, MOVE_RATE = 1.5, 0.8  # a second: radians, and distances to the target


class Viewer:
    def __init__(self, names: Sequence[str], renderer: Renderer, report: Callable[[str], None] = print) -> None:
        self.names, self.renderer, self.report = list(names) or bundled_scenes(), renderer, report
        self.chosen, self.files = 0, Files()
        self.scene, self.shown = load_scene(self.names[0], self.files), 0
        self.camera: Camera | None = None  # the scene's own, until it is steered
        self.time = self.unwatched = 0.0
        self.flying = self.paused = False
        self.error = ""

    def title(self) -> str:
        modes = ["fly" if self.flying else "orbit", self.renderer.sampling, *["paused"] * self.paused]
        problem = f" - ERROR: {self.error}" if self.error else ""
        return f"{Path(self.names[self.shown]).name} ({', '.join(modes)}){problem} - labkit"

    def frame(self, controls: Controls) -> np.ndarray:
        for key in controls.pressed:
            self._press(key)
        self.time += 0 if self.paused else controls.elapsed
        self.unwatched += controls.elapsed
        if self.unwatched >= WATCH_SECONDS:
            self.unwatched = 0
            if self.files.changed:
                self._load(self.chosen)
        self._steer(controls)
        width, height = (min(max(side, 1), MAX_SIZE) for side in controls.size)
        return self.renderer.render(self.scene, (width, height), self.time, self.camera)

    def _load(self, chosen: int) -> None:
        self.chosen, self.files = chosen % len(self.names), Files()
        try:
            scene = load_scene(self.names[self.chosen], self.files)
        except (LabkitError, OSError) as error:
            self.error = str(error)
            self.report(f"{error}\nThe last good scene stays on show.")
            return
        if self.chosen != self.shown or scene.camera.at(0) != self.scene.camera.at(0):
            self.camera = None
        self.scene, self.shown, self.error = scene, self.chosen, ""

    def _press(self, key: str) -> None:
        if key in ("tab", "n", "p"):
            self._load(self.chosen + (-1 if key == "p" else 1))
        elif key in list("123456789")[: len(self.names)]:
            self._load(int(key) - 1)
        elif key == "space":
            self.paused = not self.paused
        elif key == "f":
            self.flying = not self.flying
        elif key == "b":
            self.renderer.sampling = "nearest" if self.renderer.sampling == "bilinear" else "bilinear"
        elif key == "r":
            self.camera, self.time = None, 0

    def _steer(self, controls: Controls) -> None:
        def axis(less: str, more: str, rate: float) -> float:
            return ((more in controls.held) - (less in controls.held)) * rate * controls.elapsed

        camera, height = self.camera or self.scene.camera.at(self.time), max(controls.size[1], 1)
        turn = (math.radians(camera.fov) if self.flying else math.pi) / height  # for each pixel dragged
        right = controls.drag[0] * turn + axis("left", "right", TURN_RATE)
        down = controls.drag[1] * turn + axis("up", "down", TURN_RATE)
        pixel = 2 * math.tan(math.radians(camera.fov) / 2) / height
        across = axis("a", "d", MOVE_RATE) - controls.pan[0] * pixel
        rise = axis("q", "e", MOVE_RATE) + controls.pan[1] * pixel
        forward = axis("s", "w", MOVE_RATE) + controls.wheel / 10
        if any((right, down, across, rise, forward)):
            camera = (
                steering.look(camera, right, down) if self.flying else steering.orbit(camera, right, down, 10 * forward)
            )
            self.camera = steering.slide(camera, across, rise, forward if self.flying else 0)
