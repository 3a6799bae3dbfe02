from pathlib import Path

import click

from labkit.cli._shared import FOLDER

board_option = click.option("--board", help="The board that the lessons deploy to. It is remembered.")


def prepare(folder: Path, board: str | None) -> None:
    from labkit.course import workspace

    added = workspace.create(folder, board)
    click.echo(f"Added to {folder}: {', '.join(added)}" if added else f"{folder} has every lesson already.")


@click.command()
@click.argument("folder", metavar="DIR", type=FOLDER)
@board_option
def command(folder: Path, board: str | None) -> None:
    """Copy the lessons to a folder of your own. Those that are there stay as they are."""
    prepare(folder, board)
