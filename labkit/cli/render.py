import json
from pathlib import Path
from typing import Any

import click

from labkit import progress
from labkit.cli._drawing import drawing_options
from labkit.cli._shared import FILE, json_option


@click.command()
@click.argument("scene", required=False)
@click.option("-o", "--output", type=FILE, required=True, help="A .png or a .gif file.")
@drawing_options
@click.option("--frames", type=click.IntRange(1, 100_000), default=1, help="25 a second. A PNG keeps the first.")
@click.option("--time", "start", type=click.FloatRange(0, 1e6), default=0.0, help="Of the first frame, in seconds.")
@json_option
def command(
    scene: str | None, output: Path, size: tuple[int, int], frames: int, start: float, as_json: bool, **drawing: Any
) -> None:
    """Draw a scene to a PNG or GIF file. SCENE is a YAML file, an OBJ file or a bundled scene's name."""
    with progress.shown():
        progress.report("Reading the scene")
        from labkit.scene.render.renderer import Renderer
        from labkit.scene.saving import save
        from labkit.scene.scene_file import load_scene

        loaded = load_scene(scene)
        ms = save(loaded, output, Renderer(**drawing), size, frames, start)
    figures = {"triangles": loaded.triangles, "ms_per_frame": round(ms, 3), "frames": frames, "output": str(output)}
    click.echo(json.dumps(figures) if as_json else f"{output}: {loaded.triangles:,} triangles, {ms:.1f} ms a frame")
