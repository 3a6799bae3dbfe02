"""`lk.check`: from an exercise's name and an answer to a result. A wrong answer never raises."""

import ast
import inspect
import re
import textwrap
from contextlib import suppress
from typing import Any

import numpy as np

from labkit.compiler import ChipFunction, Unsolved
from labkit.compiler.check.subset import has_gap
from labkit.compiler.faults import Overflow
from labkit.course import exercises
from labkit.course.exercise import Exercise, Trial, as_rows
from labkit.course.result import Result
from labkit.errors import LabkitError, explained

_LIMITS = {
    "cycles": "cycles on average",
    "worst_cycles": "cycles at worst",
    "flash_bytes": "bytes of flash",
    "ram_bytes": "bytes of RAM",
}


def check(name: str, answer: Any, seed: int = 0) -> Result:
    """Try `answer` on the exercise called `name`, with inputs made from `seed`."""
    from labkit.widgets.toolkit.controls import as_written

    with as_written():  # marking sees the code and no slider
        return judge(exercises.find(name), answer, seed)


def judge(exercise: Exercise, answer: Any, seed: int = 0) -> Result:
    if _is_stub(answer):
        return Result(exercise, "unsolved", ("Write your code, leave no `...` in it, and run the cell again.",))
    inputs = tuple(map(np.asarray, exercise.inputs(np.random.default_rng(seed))))
    expected = as_rows(exercise.expected(*inputs))
    try:
        if refusal := _refusal(exercise, answer):
            return Result(exercise, "refused", (refusal,))
        got = as_rows(exercise.run(answer, *(column.copy() for column in inputs)))
        trial = Trial(answer, inputs, got, expected, np.asarray(exercise.wrong(got, expected, *inputs)))
        if trial.wrong.any():
            count = _tally(trial, f"{trial.wrong.sum():,} of {len(trial.wrong):,} cases fail. The smallest:")
            hint = exercise.hint(trial) or _overflow(trial) or "Work that case out on paper, a line at a time."
            return Result(exercise, "wrong", (*count, exercise.describe(trial)), hint, trial)
    except Unsolved as error:
        return Result(exercise, "unsolved", (str(error),))
    except Exception as error:  # a student's plain Python may raise anything
        return Result(exercise, "error", (explained(error),))
    return _costed(exercise, trial)


def _tally(trial: Trial, line: str) -> list[str]:
    """A design is a single case, which needs no counting."""
    return [line] if len(trial.wrong) > 1 else []


def _costed(exercise: Exercise, trial: Trial) -> Result:
    details = _tally(trial, f"All {len(trial.wrong):,} cases pass.")
    if not (budget := exercise.budget):
        return Result(exercise, "passed", tuple(details), trial=trial)
    try:
        cost = {name: float(spent) for name, spent in exercise.cost(trial).items()}
    except LabkitError as error:
        return Result(exercise, "over budget", (*details, str(error)), budget.hint, trial)
    limits = {name: limit for name in _LIMITS if (limit := getattr(budget, name)) is not None}
    for name, limit in limits.items():
        spent = f"{cost[name]:,.1f}".removesuffix(".0")
        details.append(f"On {budget.board} (simulated): {spent} {_LIMITS[name]}, of a budget of {limit:,}.")
    if any(cost[name] > limit for name, limit in limits.items()):
        return Result(exercise, "over budget", tuple(details), budget.hint, trial, cost)
    return Result(exercise, "passed", tuple(details), "", trial, cost)


def _is_stub(answer: Any) -> bool:
    if isinstance(answer, ChipFunction):
        return answer.is_stub
    if inspect.isfunction(answer):
        with suppress(OSError, SyntaxError):
            return has_gap(ast.parse(textwrap.dedent(inspect.getsource(answer))))
    return answer is ...


def _refusal(exercise: Exercise, answer: Any) -> str | None:
    if exercise.signature:
        if not isinstance(answer, ChipFunction):
            return "The answer is a chip function. Put @onchip above it, and pass its name without calling it."
        given = [*answer.parameter_types.values(), answer.result_annotation]
        parameters, _, result = exercise.signature.rpartition("->")
        wanted = [*re.findall(r":\s*(\w+)", parameters), result.strip()]
        if len(given) != len(wanted) or any(map(_clashes, given, wanted)):
            return f"Keep the stub's parameters and types: {exercise.signature}"
    for used in _routines(answer):
        if any(used is banned or banned == getattr(used, "__module__", None) for banned in exercise.refuses):
            owner = "Python's" if inspect.isbuiltin(used) else "labkit's"
            return f"It uses {owner} {used.__name__}, which does the work that this exercise asks of you."
        for operation in _operations(used):
            if type(operation.op) in exercise.refuses:
                return f"It uses `{ast.unparse(operation)}`, which does the work that this exercise asks of you."
    return None


def _operations(function: object) -> list[ast.BinOp | ast.AugAssign]:
    """Those written in one of the student's own chip functions."""
    if not isinstance(function, ChipFunction) or function.library:
        return []
    return [node for node in ast.walk(function.source.tree) if isinstance(node, ast.BinOp | ast.AugAssign)]


def _clashes(given: Any, wanted: str) -> bool:
    """Numbers and vectors are compared here. The compiler objects to other wrong types when they are passed."""
    return bool(re.fullmatch(r"[iuf]\d+|bool|vec\d", wanted)) and getattr(given, "__name__", repr(given)) != wanted


def _routines(answer: Any) -> list[Any]:
    """The answer, and every function that it reaches under any name."""
    found = [answer] if callable(answer) else []
    for function in found:
        reached = {id(value): value for value in _named_by(function) if callable(value)}
        found += [value for value in reached.values() if not any(value is known for known in found)]
    return found


def _named_by(function: Any) -> list[Any]:
    if isinstance(function, ChipFunction) and function.declared_arguments() is not None:
        return function.checked_form().bindings.values
    python = function.python if isinstance(function, ChipFunction) else function
    if not inspect.isfunction(python) or (python.__module__ or "").split(".")[0] in ("labkit", "numpy"):
        return []
    codes = [python.__code__]
    for code in codes:
        codes += filter(inspect.iscode, code.co_consts)
    names = [name for code in codes for name in code.co_names]
    values = [*map(python.__globals__.get, names), *inspect.getclosurevars(python).nonlocals.values()]
    for value in values:
        if inspect.ismodule(value) and value.__name__.startswith("labkit"):
            members = (getattr(value, name, None) for name in names)
            values += [member for member in members if not any(member is known for known in values)]
    return values


def _overflow(trial: Trial) -> str | None:
    if isinstance(trial.answer, ChipFunction):
        try:
            trial.answer.checked(*(column[trial.smallest].copy() for column in trial.inputs))
        except Overflow as error:
            return str(error)
        except LabkitError:  # the exercise calls it in a way of its own
            pass
    return None
