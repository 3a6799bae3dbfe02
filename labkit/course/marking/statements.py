"""A notebook's code as separate statements, so that one that is broken spoils no other."""

import ast
import re
import symtable
import textwrap
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from labkit.compiler.check.subset import has_gap
from labkit.course.cells import Cell

_UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
_TRANSPARENT_MAGIC = re.compile(r"\A\s*%%(time|capture|prun)\b.*|(?<=^)%time +", re.MULTILINE)
_OTHER_MAGIC = re.compile(r"^([ \t]*)(?:[%!?][A-Za-z].*|[\w.]+\?+)$", re.MULTILINE)
# A line at the margin starts a statement, unless it closes or continues one.
_NEXT_STATEMENT = re.compile(r"^(?=[@\w])(?!(?:else|elif|except|finally)\b)", re.MULTILINE)


@dataclass(frozen=True)
class Statement:
    cell: int  # counted from 1, text cells included
    text: str
    problem: str = ""  # why it does not parse

    def __reduce__(self) -> tuple[type, tuple[int, str, str]]:
        return Statement, (self.cell, self.text, self.problem)  # a deep tree would not pickle

    @cached_property
    def tree(self) -> ast.stmt:
        return ast.Pass() if self.problem else ast.parse(self.text).body[0]

    @property
    def _tables(self) -> list[symtable.SymbolTable]:
        try:
            tables = [symtable.symtable(self.text, "cell", "exec")]
        except _UNPARSABLE:
            return []
        for table in tables:
            tables += table.get_children()
        return tables

    @cached_property
    def binds(self) -> set[str]:
        if not (tables := self._tables):
            return set(re.findall(r"^(?:def|class) +(\w+)", self.text, re.MULTILINE))
        return {symbol.get_name() for symbol in tables[0].get_symbols() if symbol.is_local()}

    @cached_property
    def reads(self) -> set[str]:
        """The notebook's names that it uses, now or when it is called."""
        symbols = (symbol for table in self._tables for symbol in table.get_symbols())
        used = {s.get_name() for s in symbols if s.is_declared_global() or (s.is_global() and s.is_referenced())}
        return used | (self.binds if isinstance(self.tree, ast.AugAssign) else set())

    @property
    def is_stub(self) -> bool:
        return has_gap(self.tree)


def statements_of(cells: list[Cell]) -> list[Statement]:
    with warnings.catch_warnings(action="ignore"):
        return [statement for number, code in _code(cells) for statement in _split(number, code)]


def _code(cells: list[Cell]) -> list[tuple[int, str]]:
    """The Python of each cell. One that was split in the middle of a statement is joined up again."""
    found: list[tuple[int, str]] = []
    for number, cell in enumerate(cells, 1):
        code = _TRANSPARENT_MAGIC.sub("", cell.text).replace("\N{NO-BREAK SPACE}", " ")
        if cell.kind != "code" or code.lstrip().startswith("%%"):
            continue
        code = _OTHER_MAGIC.sub(r"\1pass", code) if _problem(code) else code
        if found and (_problem(code) or _problem(found[-1][1])):
            whole, indented = f"{found[-1][1]}\n{code}", re.match(r"\s*?^[ \t]+(?!def |@|\s)", code, re.MULTILINE)
            if (not _problem(whole) and (indented or _problem(found[-1][1]))) or (indented and _is_open(found[-1][1])):
                found[-1] = (found[-1][0], whole)
                continue
        found.append((number, textwrap.dedent(code)))
    return found


def _is_open(code: str) -> bool:
    return code.rstrip().endswith((":", ",", "(", "["))


def _problem(code: str) -> str:
    try:
        ast.parse(code)
    except _UNPARSABLE as error:
        return f"{type(error).__name__}: {getattr(error, 'msg', error)}\n{getattr(error, 'text', '') or ''}".strip()
    return ""


def _split(number: int, code: str) -> Iterator[Statement]:
    for piece in _pieces(code) if _problem(code) else [code]:
        if problem := _problem(piece):
            yield Statement(number, piece, problem)
            continue
        lines = piece.encode().split(b"\n")
        for node in ast.parse(piece).body:
            first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
            own = lines[first - 1 : node.end_lineno]
            own[-1] = own[-1][: node.end_col_offset]
            yield Statement(number, b"\n".join(own)[node.col_offset :].decode() + "\n")


def _pieces(code: str) -> Iterator[str]:
    decorators = ""
    for piece in _NEXT_STATEMENT.split(code):
        if piece.startswith("@"):
            decorators += piece
        else:
            yield decorators + piece
            decorators = ""
