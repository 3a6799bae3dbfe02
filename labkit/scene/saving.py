"""A scene as a PNG picture or a GIF animation."""

import statistics
import time
from pathlib import Path

from PIL import Image

from labkit import progress
from labkit.errors import LabkitError
from labkit.outputs import check_output, output_file
from labkit.scene.description import Scene
from labkit.scene.render.renderer import Renderer

FRAME_MS = 40
MAX_GIF_PIXELS = 2_000_000_000  # over all frames, which are held in memory at a byte a pixel


def save(
    scene: Scene, path: Path, renderer: Renderer, size: tuple[int, int], frames: int = 1, start: float = 0
) -> float:
    """Draw `frames` frames from `start` seconds on. A GIF holds them all, and a PNG the first.

    Returns the median time to draw one, in milliseconds.
    """
    kind = path.suffix.lower()
    if kind not in (".png", ".gif"):
        raise LabkitError(f"{path} must end in .png or .gif.")
    check_output(path, kind)
    animated = kind == ".gif"
    if animated and frames * size[0] * size[1] > MAX_GIF_PIXELS:
        raise LabkitError(f"A GIF holds up to {MAX_GIF_PIXELS:,} pixels in all. Ask for fewer or smaller frames.")
    progress.report("Starting the renderer", None)
    renderer.render(scene, size, start)  # compiles it, or loads it from the cache
    images, seconds = list[Image.Image](), []
    for frame in range(frames):
        progress.report("Drawing", frame / frames)
        began = time.perf_counter()
        picture = renderer.render(scene, size, start + frame * FRAME_MS / 1000)
        seconds.append(time.perf_counter() - began)
        if animated or not images:
            image = Image.fromarray(picture).convert("RGB")
            images.append(_in_256_colours(image) if animated else image)
    with output_file(path, kind) as file:
        if animated:
            images[0].save(file, "GIF", save_all=True, append_images=images[1:], duration=FRAME_MS, loop=0)
        else:
            images[0].save(file, "PNG")
    return 1000 * statistics.median(seconds)


def _in_256_colours(image: Image.Image) -> Image.Image:
    """Maximum coverage keeps a plain surface smooth. With a texture's many colours, an octree is truer and quicker."""
    is_plain = image.getcolors(4096)
    return image.quantize(method=Image.Quantize.MAXCOVERAGE if is_plain else Image.Quantize.FASTOCTREE)
