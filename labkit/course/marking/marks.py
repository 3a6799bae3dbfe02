"""From one submission to its marks."""

import functools
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event
from typing import NamedTuple

from labkit import options
from labkit.course.cells import LARGEST_BYTES, Cell, checked_names, original, originals, read_cells
from labkit.course.exercise import Exercise
from labkit.course.marking import scheme
from labkit.course.marking.attempts import Notebook
from labkit.course.marking.statements import statements_of
from labkit.course.marking.submissions import Submission
from labkit.course.marking.supervisor import CannotStart, Limits, Outcome, outcomes
from labkit.course.marking.worker import Job
from labkit.errors import LabkitError

_RANKS = ["unsolved", "error", "stopped", "refused", "wrong", "over budget", "passed"]
MOST_STATEMENTS, MOST_CHARACTERS = 5000, 2_000_000


class Mark(NamedTuple):
    exercise: Exercise
    outcome: Outcome
    code: str

    @property
    def points(self) -> dict[str, float]:
        """By column: correctness, and the budget if there is one."""
        exercise, status = self.exercise, self.outcome.status
        points: dict[str, float] = {exercise.name: exercise.points * (status in ("over budget", "passed"))}
        if exercise.budget:
            points[f"{exercise.name}_budget"] = exercise.budget.points * (status == "passed")
        return points


@dataclass
class Marked:
    submission: Submission
    status: str = "ok"
    lesson: str = ""
    problem: str = ""
    marks: list[Mark] = field(default_factory=list)
    written: list[tuple[str, str]] = field(default_factory=list)  # the lesson's words, then the student's

    @property
    def score(self) -> float:
        return sum(sum(mark.points.values()) for mark in self.marks)

    @property
    def out_of(self) -> float:
        return sum(mark.exercise.out_of for mark in self.marks)


class Marker:
    def __init__(self, private: Path | None, lesson: str | None, seed: int, limits: Limits) -> None:
        self.private, self.seed, self.limits = private and private.resolve(), seed, limits
        self.scheme = scheme.load(self.private)
        self.cancelled = Event()
        self.lesson = lesson if lesson is None or lesson in self.scheme else self._named(lesson)

    def _named(self, name: str) -> str:
        if lesson := self._lesson_with(set(checked_names(_original_cells(original(name))))):
            return lesson
        raise options.unknown("lesson with exercises called", name, self.scheme)

    def _lesson_with(self, checked: set[str], defined: frozenset[str] = frozenset()) -> str:
        votes = {key: (len(checked & set(found)), len(defined & set(found))) for key, found in self.scheme.items()}
        return max((lesson for lesson in votes if any(votes[lesson])), key=votes.__getitem__, default="")

    def _lesson_in_name(self, name: str) -> str:
        named = [path for path in originals() if path.stem in name.lower()]
        return self._lesson_with({name for path in named for name in checked_names(_original_cells(path))})

    def mark(self, submission: Submission) -> Marked:
        try:
            return self._mark(submission)
        except CannotStart:
            raise
        except Exception as error:  # whatever one file holds, the rest of the class is marked
            problem = str(error) if isinstance(error, LabkitError) else f"{type(error).__name__}: {error}"
            lesson = self.lesson or self._lesson_in_name(submission.notebook)
            return self.unmarked(Marked(submission, "unreadable", problem=problem), lesson)

    def _mark(self, submission: Submission) -> Marked:
        cells, notebook = _read(submission)
        defined = frozenset(name for each in notebook.statements if "def " in each.text for name in each.binds)
        lesson = self.lesson or self._lesson_with(set(checked_names(cells)), defined)
        lesson = lesson or self._lesson_in_name(submission.notebook)
        marked = Marked(submission, lesson=lesson, written=list(_written(cells)))
        if lesson:
            self._run(notebook, marked)
        else:
            marked.status, marked.problem = "no exercises", "The notebook holds no exercise of any lesson."
        return marked

    def unmarked(self, marked: Marked, lesson: str) -> Marked:
        """Zero for each exercise of `lesson`."""
        marked.lesson = lesson
        marked.marks = [Mark(each, Outcome("unsolved", []), "") for each in self.scheme.get(lesson, {}).values()]
        return marked

    def _run(self, notebook: Notebook, marked: Marked) -> None:
        exercises, marks = self.scheme[marked.lesson], list[Mark]()
        attempts = [attempt for name in exercises for attempt in notebook.attempts(name)]
        with tempfile.TemporaryDirectory(prefix="labkit-", ignore_cleanup_errors=True) as folder:
            for name, path in marked.submission.beside.items():
                with suppress(OSError):
                    if path.stat().st_size <= LARGEST_BYTES:
                        shutil.copyfile(path, Path(folder, name))
            job = Job(notebook.statements, attempts, marked.lesson, self.private, self.seed, Path(folder))
            for attempt, outcome in outcomes(job, self.limits, self.cancelled):
                steps = (notebook.statements[at] for at in attempt.steps)
                code = "\n".join(step.text for step in steps if not step.text.startswith(("import ", "from ")))
                marks.append(Mark(exercises[attempt.exercise], outcome, code))
        for exercise in exercises.values():
            own = [mark for mark in marks if mark.exercise is exercise]
            marked.marks += sorted(own, key=lambda mark: -_RANKS.index(mark.outcome.status))[:1]
        statuses = {mark.outcome.status for mark in marked.marks}
        marked.status = "stopped" if job.stopped or "stopped" in statuses else "errors" if "error" in statuses else "ok"


def _read(submission: Submission) -> tuple[list[Cell], Notebook]:
    if isinstance(submission.content, str):
        raise LabkitError(submission.content)
    cells = read_cells(submission.content)
    if sum(len(cell.text) for cell in cells if cell.kind == "code") > MOST_CHARACTERS:
        raise LabkitError(f"The notebook is over the limit of {MOST_CHARACTERS:,} characters of code.")
    cells = [cell._replace(text=cell.text.encode(errors="replace").decode()) for cell in cells]
    if len(statements := statements_of(cells)) > MOST_STATEMENTS:
        raise LabkitError(f"The notebook is over the limit of {MOST_STATEMENTS:,} statements.")
    return cells, Notebook(statements)


_original_cells = functools.cache(read_cells)


@functools.cache
def _original_lines() -> set[str]:
    cells = (cell for path in originals() for cell in _original_cells(path) if cell.kind != "code")
    return {line.strip() for cell in cells for line in cell.text.splitlines()}


def _written(cells: list[Cell]) -> Iterator[tuple[str, str]]:
    """Each passage of text that no lesson has, after the lesson's paragraph that comes before it."""
    asked = ""
    for cell in cells:
        for paragraph in cell.text.split("\n\n") if cell.kind != "code" else []:
            own = [line for line in paragraph.splitlines() if line.strip() and line.strip() not in _original_lines()]
            asked = "\n".join(line for line in paragraph.splitlines() if line not in own).strip() or asked
            if own:
                yield asked, "\n".join(own)
                asked = ""
