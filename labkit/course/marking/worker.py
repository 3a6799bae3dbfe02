"""The process in which one notebook's code runs. It reports each step before it takes it."""

import json
import linecache
import os
import sys
import tempfile
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest.mock import MagicMock

from labkit import flash
from labkit.compiler import i16, onchip
from labkit.course import checking
from labkit.course.exercise import Exercise
from labkit.course.marking import scheme
from labkit.course.marking.attempts import Attempt
from labkit.course.marking.statements import Statement
from labkit.course.marking.supervisor import Job
from labkit.course.result import Result
from labkit.widgets.toolkit.view import View
from labkit.workflow import deploy, export
from labkit.workflow.measure import measure

_LONGEST_MESSAGE = 2000


@onchip
def _successor(x: i16) -> i16:
    return x + 1


def warm_up(boards: set[str]) -> None:
    """Compile what every check needs, so that no student's time is spent on it."""
    _successor(1)
    for board in boards:
        measure(_successor, [1], board=board)


def work(job: Job, pipe: Any) -> None:
    def say(kind: str, value: Any) -> None:
        pipe.send_bytes(json.dumps([kind, value]).encode())

    exercises = scheme.load(job.private)[job.lesson]
    warm_up({exercise.budget.board for exercise in exercises.values() if exercise.budget})
    _settle_in(job.folder)
    for attempt in job.attempts:
        exercise = exercises[attempt.exercise]
        result = _try(exercise, attempt, job, say)
        lines = [line[:_LONGEST_MESSAGE] for line in result.lines]
        say("result", [result.status, lines])


def _settle_in(folder: Path) -> None:
    """Work in `folder`, in silence, with views, exports and deployments that do nothing."""
    os.chdir(folder)
    tempfile.tempdir = str(folder)
    sys.path.append(str(folder))
    os.environ["MPLBACKEND"] = "agg"
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    nothing: Any = MagicMock()
    for owner, name in [(View, "__new__"), (export, "export"), (deploy, "deploy"), (flash, "flash")]:
        setattr(owner, name, lambda *args, **kwargs: nothing)
    vars(sys.modules["labkit"])["check"] = nothing


def _try(exercise: Exercise, attempt: Attempt, job: Job, say: Callable[[str, Any], None]) -> Result:
    sys.modules["__main__"] = notebook = types.ModuleType("__main__")
    failures: dict[int, str] = {}
    waiting = [at for at in attempt.steps if at not in job.stopped]
    while waiting:  # a cell that was moved may need one below it, so go round while that helps
        failures = {}
        for at in waiting:
            say("running", at)
            if problem := _run(job.statements[at], f"<statement {at}>", vars(notebook)):
                failures[at] = problem
        waiting = _worth_repeating(job.statements, attempt.steps, failures) if len(failures) < len(waiting) else []
    failures |= {at: why for at, why in job.stopped.items() if at in attempt.steps}
    notes = tuple(f"In cell {job.statements[at].cell}: {why}" for at, why in sorted(failures.items()))
    say("running", None)
    try:
        answer = eval(attempt.answer, vars(notebook))
    except Exception as error:
        if not notes and isinstance(error, NameError):
            return Result(exercise, "unsolved", (f"The notebook does not define {error.name}.",))
        return Result(exercise, "error", notes or (f"{type(error).__name__}: {error}",))
    result = checking.judge(exercise, answer, job.seed)
    return result if result.correct else Result(exercise, result.status, (*result.details, *notes), result.hint)


def _worth_repeating(statements: list[Statement], steps: tuple[int, ...], failures: dict[int, str]) -> list[int]:
    """The failed statements, but for a definition that a later one has replaced."""
    replaced = {
        at
        for at in failures
        for later in steps
        if later > at and later not in failures and statements[at].binds & statements[later].binds
    }
    return [at for at in failures if at not in replaced]


def _run(statement: Statement, name: str, names: dict[str, Any]) -> str:
    """What went wrong, if anything did."""
    if statement.problem:
        return statement.problem
    linecache.cache[name] = (len(statement.text), None, statement.text.splitlines(keepends=True), name)
    try:
        exec(compile(statement.text, name, "exec", dont_inherit=True), names)
    except BaseException as error:  # exit() too
        return f"{type(error).__name__}: {error}"
    return ""
