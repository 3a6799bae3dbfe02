"""Marking a whole class, in parallel."""

import os
import secrets
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from labkit import progress
from labkit.course.marking import report, submissions
from labkit.course.marking.marks import Marked, Marker
from labkit.course.marking.supervisor import Limits
from labkit.errors import LabkitError
from labkit.writing import write_whole

DEFAULT_LIMITS = Limits()


class Batch(NamedTuple):
    marked: list[Marked]
    ignored: list[str]  # loose files that are not notebooks
    feedback: Path


def grade(
    source: Path,
    to: Path,
    checks: Path | None = None,
    lesson: str | None = None,
    seed: int | None = None,
    limits: Limits = DEFAULT_LIMITS,
    jobs: int | None = None,
    force: bool = False,
) -> Batch:
    """Mark the notebooks in `source`. The marks go to `to`, and the feedback to a folder beside it."""
    feedback = to.with_name(f"{to.stem}-feedback")
    if to.suffix.lower() not in (".csv", ".txt", ""):
        raise LabkitError(f"The marks are a CSV file, so {to} is not a name for them.")
    _refuse_existing(to, force)
    seed = secrets.randbelow(10**9) + 1 if seed is None else seed
    marker = Marker(checks, lesson, seed, limits)
    with tempfile.TemporaryDirectory(prefix="labkit-") as scratch:
        found, ignored = submissions.find(source, Path(scratch), leave_out=[to, feedback, *filter(None, [checks])])
        feedback.mkdir(parents=True, exist_ok=True)  # fails now, and not after the work, if it cannot be written
        marked = _mark_all(marker, found, jobs or os.cpu_count() or 1)
    for usual, _ in Counter(each.lesson for each in marked if each.lesson).most_common(1):
        for each in marked:
            if each.status == "unreadable" and not each.lesson:
                marker.unmarked(each, usual)
    pages = report.write_pages(marked, feedback)
    table = report.table(marked, [f"{feedback.name}/{name}" for name in pages], seed)
    _refuse_existing(to, force)  # marking takes minutes
    write_whole(to, table)
    return Batch(marked, ignored, feedback)


def _refuse_existing(to: Path, force: bool) -> None:
    if to.exists() and not force:
        raise LabkitError(f"{to} exists already. Name another file, or replace it with --force.")


def _mark_all(marker: Marker, found: list[submissions.Submission], jobs: int) -> list[Marked]:
    marked: list[Marked] = []
    progress.report("Marking", 0)
    with ThreadPoolExecutor(jobs) as pool:
        try:
            for each in pool.map(marker.mark, found):
                marked.append(each)
                progress.report("Marking", len(marked) / len(found))
        finally:
            marker.cancelled.set()  # on Ctrl+C, every worker is stopped
            pool.shutdown(cancel_futures=True)
    return marked
