from functools import partial
from typing import Any

import click

from labkit import progress
from labkit.cli._drawing import drawing_options


@click.command()
@click.argument("scenes", metavar="[SCENE]...", nargs=-1)
@drawing_options
def command(scenes: tuple[str, ...], size: tuple[int, int], **drawing: Any) -> None:
    """Show scenes in a window, and reload them when they are saved.

    \b
    drag, arrows    orbit, or look around     F      orbit or fly
    wheel, W, S     nearer, further           Space  pause
    A, D, Q, E      left, right, down, up     B      bilinear or nearest
    right drag      pan                       R      reset
    N, P, 1-9       another scene             Esc    close
    """
    with progress.shown():
        progress.report("Reading the scene")
        from labkit.scene.render.renderer import Renderer
        from labkit.scene.viewer import Viewer
        from labkit.scene.window import run_window

        viewer = Viewer(scenes, Renderer(**drawing), partial(click.echo, err=True))
        progress.report("Starting the renderer", None)
        viewer.renderer.render(viewer.scene, size)  # compiled now, the window never stands frozen
    run_window(viewer.frame, viewer.title, size)
