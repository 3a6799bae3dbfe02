from pathlib import Path

import click

from labkit import progress
from labkit.cli._shared import FOLDER


@click.command()
@click.argument("folder", metavar="DIR", type=FOLDER)
def command(folder: Path) -> None:
    """Write the lessons and the manual as web pages, without solutions."""
    with progress.shown():
        from labkit.course.edition import write_edition

        contents = write_edition(folder)
    click.echo(f"Open {contents}")
