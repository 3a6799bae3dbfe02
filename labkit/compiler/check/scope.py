"""What the parts of the checker share while they go over one function."""

import ast
import functools
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

from labkit.compiler import ir
from labkit.compiler import types as t
from labkit.compiler.bindings import Bindings
from labkit.compiler.check.clues import Clue, Verdict
from labkit.compiler.check.operands import Group, Loose, PlainReals, Static
from labkit.compiler.check.spans import Span
from labkit.compiler.signature import Specialisable
from labkit.compiler.source import Source
from labkit.compiler.types import ChipTypeError
from labkit.compiler.values import annotated_type


@dataclass(eq=False)
class Untyped:
    """A variable that starts as a plain number."""

    local: ir.Local
    clue: Clue
    verdict: Verdict
    span: Span  # of its values up to here
    carried: tuple[Span | None, Span] | None = None  # its clue's spans, as a loop that changes it first relied on them


@dataclass(eq=False)
class Choice:
    """A variable that holds constants, such as texts or pictures. The chip keeps only the number of the one."""

    local: ir.Local
    values: list[object]
    name: str  # of its table in C


Variable = ir.Local | Untyped | Choice | Group | Loose | Static  # a Loose is a loop's counter, and a Static a function


@dataclass
class Learnt:
    """What one pass over a function tells the next, by variable."""

    clues: dict[Hashable, Clue] = field(default_factory=dict)
    choices: dict[Hashable, dict[Hashable, tuple[int, object]]] = field(default_factory=dict)  # each with its number
    letters: dict[Hashable, int] = field(default_factory=dict)  # the room that a text needs
    fixed: dict[str, t.FixedType] = field(default_factory=dict)  # of those that start as plain reals


@dataclass
class Loop:
    exits: list[set[str]]  # what has a value at each way out
    carried: set[str]  # the variables whose values go round it
    broken: ir.Var | None  # a flag for `break` to set, if the loop has an `else`


class Scope:
    def __init__(self, function: Specialisable, learnt: Learnt) -> None:
        self.function, self.source, self.learnt = function, function.source, learnt
        self.error, self.quote = self.source.error, self.source.quote
        self.stores, self.mentions = _names_in(self.source)
        self.reads_underscore = any(isinstance(node.ctx, ast.Load) for node in self.mentions["_"])
        self.variables: dict[str, Variable] = {}
        self.homes: dict[str, ast.AST] = {}  # the loops whose own variables are in scope
        self.longest: dict[ir.Local, int] = {}  # the most letters that each text variable has had up to here
        self.untyped: list[Untyped] = []
        self.plain_reals: set[ir.Local] = set()  # variables that are f32 only until they meet a Fixed
        self.assigned: set[str] = set()  # on every path to here
        self.reachable = True
        self.loops: list[Loop] = []
        self.type_variables: dict[Any, t.Type] = {}
        self.result: t.Type = t.VOID
        self.out: ir.Local | None = None
        self.bindings = Bindings()
        self.guest: Specialisable | None = None  # the user's function that was called last
        self.calls_driver = False
        self.replaces = False  # some array or record is replaced, here or in a callee
        self.has_blocks = False
        self.dropped_lines: set[int] = set()  # of branches that a constant test rules out
        self.surprised = False  # this pass has relied on something that it then found to be otherwise

    @property
    def settled(self) -> bool:
        """Whether another pass would come out the same."""
        return not self.surprised and all(
            variable.verdict == variable.clue.verdict()
            and variable.carried in (None, (variable.clue.carried, variable.clue.written))
            for variable in self.untyped
        )

    def chip_type(self, annotation: Any, node: ast.AST) -> t.Type:
        """The type that `annotation` means, with this specialisation's type variables filled in."""
        try:
            kind = annotated_type(annotation)
        except ChipTypeError as error:
            raise self.error(node, str(error)) from None
        if isinstance(kind, TypeVar):
            if kind not in self.type_variables:
                raise self.error(node, f"No parameter says what {kind.__name__} is. Annotate one with it.")
            return self.type_variables[kind]
        if isinstance(kind, t.ArrayType):
            return t.ArrayType(self.chip_type(kind.item, node), kind.length)
        if isinstance(kind, t.TupleType):
            return t.TupleType(tuple(self.chip_type(item, node) for item in kind.items), kind.name)
        return kind

    def key(self, name: str) -> Hashable:
        """What the variable `name` is known by from pass to pass."""
        return (name, self.homes[name]) if name in self.homes else name

    def is_plain_real(self, value: ir.Expr) -> bool:
        """Whether `value` is made only of constants, and of variables that started as such."""
        if isinstance(value, ir.Index):
            return isinstance(ir.root(value), PlainReals)
        if isinstance(value, ir.Var | ir.Captured):
            return isinstance(value, ir.Var) and (value.local in self.plain_reals or value.local.temporary)
        return all(self.is_plain_real(part) for part in ir.children(value) if isinstance(part, ir.Expr))

    def learn_fixed(self, value: ir.Expr, kind: t.FixedType) -> None:
        """The plain reals in `value` will be of `kind` in the next pass."""
        for node in ir.walk(value):
            if isinstance(node, ir.Var) and node.local in self.plain_reals and node.local.name not in self.learnt.fixed:
                self.learnt.fixed[node.local.name], self.surprised = kind, True

    def merge(self, paths: list[set[str]]) -> None:
        """Go on from where these paths meet."""
        self.reachable = bool(paths)
        self.assigned = set.intersection(*paths) if paths else self.assigned

    @contextmanager
    def apart(self, names: set[str], home: ast.AST) -> Iterator[None]:
        """Within this, `names` are variables of the loop `home`, and end with it."""
        outer = {name: self.variables.pop(name) for name in names if name in self.variables}
        had_values, stores, homes, inside = self.assigned & names, self.stores, self.homes, stored_names(home)
        self.assigned, self.homes = self.assigned - names, homes | dict.fromkeys(names, home)
        self.stores = Counter({**stores, **{name: inside[name] for name in names}})
        yield
        self.variables = {name: held for name, held in self.variables.items() if name not in names} | outer
        self.assigned, self.stores, self.homes = (self.assigned - names) | had_values, stores, homes

    @contextmanager
    def looping(self, nodes: list[ast.AST], broken: ir.Var | None = None) -> Iterator[Loop]:
        """Within this, what `nodes` assign may have come round from their last pass."""
        self.loops.append(loop := Loop([], stored_names(*nodes).keys() & self.assigned, broken))
        for name in loop.carried:
            if isinstance(variable := self.variables[name], Untyped) and not variable.verdict.typed:
                variable.span |= variable.clue.carried or variable.span
                variable.carried = variable.carried or (variable.clue.carried, variable.clue.written)
            if isinstance(variable, ir.Local) and isinstance(variable.type, t.TextType):
                self.longest[variable] = variable.type.room
        yield loop
        self.loops.pop()


@functools.lru_cache(64)
def _names_in(source: Source) -> tuple[Counter[str], dict[str, list[ast.Name]]]:
    """How often each variable is assigned, and each name's mentions in the order of their lines."""
    mentions = defaultdict(list)
    for node in sorted((node for node in source.nodes if isinstance(node, ast.Name)), key=lambda node: node.lineno):
        mentions[node.id].append(node)
    return stored_names(*source.tree.body), mentions


def first_name(target: ast.expr) -> str:
    return next((node.id for node in ast.walk(target) if isinstance(node, ast.Name) and node.id != "_"), "item")


def stored_names(*nodes: ast.AST) -> Counter[str]:
    """The variables that `nodes` assign, and how often. A comprehension's own are left out."""
    return Counter(name for node in nodes for name in _stored_in(node))


@functools.lru_cache(4096)
def _stored_in(node: ast.AST) -> tuple[str, ...]:
    match node:
        case ast.Name():
            return (node.id,) if isinstance(node.ctx, ast.Store) else ()
        case ast.Constant():
            return ()
    own = (node.name,) if isinstance(node, ast.MatchAs) and node.name else ()
    parts = [node.iter, *node.ifs] if isinstance(node, ast.comprehension) else ast.iter_child_nodes(node)
    return own + tuple(name for part in parts for name in _stored_in(part))
