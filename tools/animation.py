"""Record the README's animation from the glass of the virtual boards: python -m tools.animation"""

from pathlib import Path

import numpy as np
from PIL import Image

import labkit as lk
from labkit.graphics.colour import to_rgb
from labkit.virtual.script import Step
from labkit.workflow.loading import load_app
from labkit.workflow.run import Run

FRAME_MS, FRAMES, GAP = 60, 70, 6
WALK = [Step(300, "fire", 1), Step(400, "fire", 0), Step(500, "forward", 1), Step(2200, "fire", 1)]


def record(app: str, board: str, script: list[Step] | None = None, **options: str) -> np.ndarray:
    run = Run(lk.export(load_app(app, **options), board)).play(script or []).advance(0.6)
    pictures = []
    for frame in run.frames(FRAMES * FRAME_MS / 1000 + 0.2):
        if frame.time / 1e9 >= 600 + len(pictures) * FRAME_MS:
            pictures.append(to_rgb(frame.glass))
    return np.array(pictures[:FRAMES])


def main() -> None:
    tiles = {
        (0, 0): record("maze", "hallowing-m0", textured="true"),
        (1, 0): record("cube", "nucleo-c562re"),
        (1, 1): record("shooter", "atmega324a", WALK),
        (2, 0): record("mesh", "hallowing-m0"),
    }
    film = np.full((FRAMES, 128 + 3 * GAP, 3 * 128 + 4 * GAP, 3), 70, np.uint8)
    for (column, row), tile in tiles.items():
        left, top = GAP + column * (128 + GAP), GAP + row * (64 + GAP) + (GAP // 2) * (tile.shape[1] > 64)
        film[:, top : top + tile.shape[1], left : left + 128] = tile
    first, *rest = (Image.fromarray(frame.repeat(2, 0).repeat(2, 1)) for frame in film)
    target = Path(__file__).parents[1] / "docs" / "demos.gif"
    first.save(target, save_all=True, append_images=rest, duration=FRAME_MS, loop=0, optimize=True)


if __name__ == "__main__":
    main()
