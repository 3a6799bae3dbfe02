from pathlib import Path

import click

from labkit.cli._shared import FOLDER
from labkit.cli.init import board_option, prepare


@click.command()
@click.argument("folder", metavar="[DIR]", type=FOLDER, required=False)
@board_option
@click.option("--port", type=click.IntRange(0, 65535), default=8888, show_default=True, help="Or the next free one.")
@click.option("--browser/--no-browser", default=True, help="Open the page, or only print its address.")
def command(folder: Path | None, board: str | None, port: int, browser: bool) -> None:
    """Open JupyterLab on your copy of the lessons, which is in labkit-lessons unless you name a folder."""
    from labkit.course import workspace
    from labkit.widgets.server import serve

    folder = folder or workspace.usual_folder()
    is_new = not (folder / workspace.SETTINGS).exists()
    prepare(folder, board)
    serve(folder, port, browser, first=min(folder.glob("00-*.ipynb"), default=None) if is_new else None)
