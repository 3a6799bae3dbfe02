import textwrap

import click

from labkit import progress
from labkit.cli._shared import board_options


@click.command()
@board_options
def command(board: str, settings: dict[str, str]) -> None:
    """Build and run one frame, then check ports and permissions."""
    from labkit import boards
    from labkit.workflow.doctor import check_usb, check_virtual

    with progress.shown():
        findings = [check_virtual(boards.board(board, **settings)), *check_usb()]
    for level, text in findings:
        click.echo(f"{level:9}{textwrap.indent(text, ' ' * 9).lstrip()}")
    if problems := sum(finding.level == "problem" for finding in findings):
        raise click.ClickException(f"{problems} of these checks failed.")
