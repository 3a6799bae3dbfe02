"""The process in which one notebook's code runs. It reports each step before it takes it."""

import ast
import importlib
import json
import linecache
import os
import sys
import tempfile
import types
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from unittest.mock import MagicMock

import labkit
from labkit import flash, jit, progress
from labkit.compiler import i16, onchip
from labkit.course import checking
from labkit.course.exercise import Exercise
from labkit.course.marking import scheme
from labkit.course.marking.attempts import Attempt
from labkit.course.marking.statements import Statement
from labkit.course.result import Result
from labkit.toolchain import build
from labkit.widgets.toolkit.view import View
from labkit.workflow import deploy, export
from labkit.workflow.measure import measure

_LONGEST_MESSAGE = 2000


@dataclass
class Job:
    statements: list[Statement]
    attempts: list[Attempt]  # still to be tried
    lesson: str
    private: Path | None
    seed: int
    folder: Path
    stopped: dict[int, str] = field(default_factory=dict)  # statements that are not run again, and why


@onchip
def _successor(x: i16) -> i16:
    return x + 1


def warm_up(boards: set[str]) -> None:
    """Load and compile what every notebook needs, so that no student's time is spent on it."""
    for package in (labkit, labkit.apps, labkit.widgets):
        for name in dir(package):
            getattr(package, name)
    _successor(1)
    for board in boards:
        measure(_successor, [1], board=board)


def _load_library(statements: list[Statement]) -> None:
    """Likewise the parts of labkit that this notebook imports. A mistake in an import is met again in its turn."""
    for tree in (statement.tree for statement in statements):
        if isinstance(tree, ast.Import | ast.ImportFrom):
            home = [tree.module] if isinstance(tree, ast.ImportFrom) and tree.module else []
            for name in (".".join([*home, each.name]) for each in tree.names):
                with suppress(ImportError):
                    if name.startswith("labkit.") and "__main__" not in name:
                        importlib.import_module(name)


def work(job: Job, pipe: Any) -> None:
    def say(kind: str, value: Any) -> None:
        pipe.send_bytes(json.dumps([kind, value]).encode())

    def hear(step: str, fraction: float | None) -> None:
        if not fraction:  # a step begins, and so the one before it has ended
            say("compiling", step in (jit.COMPILING, build.COMPILING))

    exercises = scheme.load(job.private)[job.lesson]
    warm_up({exercise.budget.board for exercise in exercises.values() if exercise.budget})
    _load_library([job.statements[at] for at in {at for attempt in job.attempts for at in attempt.steps}])
    _settle_in(job.folder)
    for attempt in job.attempts:
        with progress.listening(hear):
            result = _try(exercises[attempt.exercise], attempt, job, say)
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
    vars(labkit).update(check=nothing, export=export.export, deploy=deploy.deploy)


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
