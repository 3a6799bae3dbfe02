"""Which statements make up a student's answer. The rest of the notebook is never run."""

import ast
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeVar

from labkit import widgets
from labkit.course.marking.statements import Statement

# These only look at what they are given.
_ONLOOKERS = {*dir(widgets), "check", "deploy", "display", "export", "measure", "print"}
_IMPORTS = ast.Import | ast.ImportFrom
T = TypeVar("T")


class Attempt(NamedTuple):
    exercise: str
    answer: str  # an expression
    steps: tuple[int, ...]  # the statements to run first


class Notebook:
    def __init__(self, statements: list[Statement]) -> None:
        self.statements = statements
        written = {name for each in statements if not each.is_stub for name in each.binds}
        # A stub that was copied or moved does not undo the answer to it.
        self._live = {at: each for at, each in enumerate(statements) if not (each.is_stub and each.binds & written)}
        self._read_by: dict[str, set[str]] = defaultdict(set)  # by the name of a function or a class
        for each in statements:
            for name in each.binds if isinstance(each.tree, ast.FunctionDef | ast.ClassDef) else ():
                self._read_by[name] |= each.reads
        unchanging = ast.FunctionDef | _IMPORTS
        self._data = {name for each in statements if not isinstance(each.tree, unchanging) for name in each.binds}
        imports = (each for each in statements if isinstance(each.tree, _IMPORTS) and "labkit.widgets" in each.text)
        self._onlookers = _ONLOOKERS.union(*(each.binds for each in imports))
        self._setters: dict[str, list[int]] = defaultdict(list)  # the statements that bind or may change a name
        for at, each in self._live.items():
            for name in each.binds | self._may_change(each):
                self._setters[name].append(at)

    def attempts(self, exercise: str) -> list[Attempt]:
        """The answer as the notebook ends, and as its last `check` of this exercise saw it if that differs."""
        end = len(self.statements)
        places = [(exercise, end)]
        for answer, at in list(self._checks(exercise))[-1:]:
            places = [(answer, end), (answer, at), *places]
        return list(dict.fromkeys(Attempt(exercise, answer, self._needed(answer, at)) for answer, at in places))

    def _checks(self, exercise: str) -> Iterator[tuple[str, int]]:
        for at, statement in self._live.items():
            for node in ast.walk(statement.tree):
                if isinstance(node, ast.Call) and _names(node.func)[-1:] == ["check"]:
                    given = [*node.args, *(keyword.value for keyword in node.keywords)]
                    if len(given) >= 2 and getattr(given[0], "value", None) == exercise:
                        yield ast.unparse(given[1]), at

    def _needed(self, answer: str, end: int) -> tuple[int, ...]:
        def setters(name: str) -> list[int]:
            return [at for at in self._setters[name] if at < end]

        def read_for(name: str) -> set[str]:
            return {read for at in setters(name) for read in self.statements[at].reads}

        stars = [at for at, each in self._live.items() if at < end and _is_star_import(each)]
        names = _reached(Statement(0, answer).reads, read_for)
        return tuple(sorted({*stars, *(at for name in names for at in setters(name))}))

    def _may_change(self, statement: Statement) -> set[str]:
        """The data that it can reach, itself or through the notebook's functions."""
        if isinstance(statement.tree, ast.FunctionDef | ast.ClassDef | _IMPORTS):
            return set()
        return _reached(self._handled(statement.tree), self._read_by.__getitem__) & self._data

    def _handled(self, tree: ast.AST) -> Iterator[str]:
        nodes = [tree]
        for node in nodes:
            if isinstance(node, ast.Name):
                yield node.id
            elif not (isinstance(node, ast.Call) and self._onlookers.intersection(_names(node.func))):
                nodes += ast.iter_child_nodes(node)


def _reached(starts: Iterable[T], onwards: Callable[[T], Iterable[T]]) -> set[T]:
    edge = list(seen := set(starts))
    for here in edge:
        edge += (fresh := set(onwards(here)) - seen)
        seen |= fresh
    return seen


def _names(callee: ast.expr) -> list[str]:
    if isinstance(callee, ast.Attribute):
        return [*_names(callee.value), callee.attr]
    return [callee.id] if isinstance(callee, ast.Name) else []


def _is_star_import(statement: Statement) -> bool:
    return isinstance(statement.tree, ast.ImportFrom) and statement.tree.names[0].name == "*"
