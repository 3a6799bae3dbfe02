from collections import Counter
from pathlib import Path
from typing import Any

import click

from labkit import progress
from labkit.cli._shared import FILE


@click.command(context_settings={"show_default": True})
@click.argument("source", metavar="DIR", type=click.Path(exists=True, path_type=Path))
@click.option("-o", "--output", "to", type=FILE, required=True, help="The CSV file. Feedback goes beside it.")
@click.option("--checks", type=click.Path(exists=True, file_okay=False, path_type=Path), help="Private checks.")
@click.option("--lesson", help="Mark every notebook as this lesson, such as 01.")
@click.option("--seed", type=click.IntRange(0), help="Repeat an earlier run's inputs.")
@click.option("--timeout", type=click.FloatRange(0, min_open=True), default=10, help="CPU seconds for each step.")
@click.option("--memory", type=click.IntRange(400), default=2000, help="Megabytes for each notebook.")
@click.option("--jobs", type=click.IntRange(1), help="Notebooks at once.  [default: one for each core]")
@click.option("--force", is_flag=True, help="Replace the marks file.")
def command(source: Path, to: Path, timeout: float, memory: int, **settings: Any) -> None:
    """Mark a folder of notebooks, a folder for each student, or a course system's zip.

    This runs the students' code with your rights. docs/marking.md says how to confine it.
    """
    from labkit.course.marking.batch import grade
    from labkit.course.marking.supervisor import Limits

    with progress.shown():
        marked, ignored, feedback = grade(source, to, limits=Limits(timeout, memory), **settings)
    statuses = ", ".join(f"{count} {status}" for status, count in Counter(each.status for each in marked).items())
    click.echo(f"Marked {len(marked)} ({statuses}). The marks are in {to}, and the feedback in {feedback}.")
    if ignored:
        click.echo(f"Not notebooks, so not marked: {', '.join(map(repr, ignored))}")
