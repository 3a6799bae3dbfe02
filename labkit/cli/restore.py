from pathlib import Path

import click

from labkit.cli._shared import FOLDER


@click.command()
@click.argument("lesson")
@click.argument("folder", metavar="[DIR]", type=FOLDER, required=False)
def command(lesson: str, folder: Path | None) -> None:
    """Start one lesson again, such as 01. Your copy is kept in the folder `old`."""
    from labkit.course import workspace

    click.echo(workspace.restore(lesson, folder or workspace.usual_folder()))
