from pathlib import Path

import click

from labkit import progress
from labkit.cli._shared import FOLDER, board_options, firmware_for


@click.command()
@click.argument("app")
@board_options
@click.option("-o", "--output", type=FOLDER, required=True, help="The folder for the project.")
def command(app: str, board: str, settings: dict[str, str], output: Path) -> None:
    """Write an app's C project and build its image."""
    with progress.shown():
        firmware = firmware_for(app, board, settings, output)
    click.echo(f"{firmware}\nWrote {output}")
