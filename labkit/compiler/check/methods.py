"""The methods of Python's own types that need no heap, and `super()`."""

import ast

from labkit.compiler import ir
from labkit.compiler import types as t
from labkit.compiler.check import chip_calls, choices, conversions, members, operators, reductions, runs, variables
from labkit.compiler.check.operands import (
    Each,
    Group,
    Loose,
    Method,
    Operand,
    Static,
    Turn,
    Visit,
    as_whole,
    constant_of,
    is_row,
    own_type,
)
from labkit.compiler.check.scope import Scope
from labkit.compiler.check.spans import Span

NAMES = ("count", "index", "get", "bit_length")


def call(scope: Scope, base: Operand, name: str, args: list[Operand], node: ast.AST) -> Operand | None:
    """`base.name(*args)`, unless that is a record's method or all is constant."""
    if isinstance(own_type(base), t.RecordType) or all(isinstance(operand, Static) for operand in (base, *args)):
        return None
    match name, args:
        case "bit_length", [] if as_whole(base):
            size = conversions.cast(scope, operators.operate(scope, "abs", [base], node), t.U32, node)
            return Loose(chip_calls.call_runtime(scope, "bit_length", [size], node), Span(0, 32), Span(0, 32))
        case "get", [key, default] if isinstance(constant_of(base), dict):
            body: list[ir.Stmt] = []
            key = conversions.reusable(scope, key, body, node)
            known = conversions.typed(scope, reductions.contains(scope, key, base, node), node)
            found = members.item(scope, base, key, node)
            return conversions.after(scope, body, choices.select(scope, known, found, default, node), node)
        case "count" | "index", [wanted] if not isinstance(base, Static) or is_row(base.value):
            return _search(scope, base, name, wanted, node)
    return None


def _search(scope: Scope, items: Operand, name: str, wanted: Operand, node: ast.AST) -> Operand:
    body: list[ir.Stmt] = []
    each = runs.each_of(scope, runs.numbered(scope, items, Static(0), node), node)
    wanted = conversions.reusable(scope, wanted, body, node)

    def over(visit: Visit, done: ir.Expr | None) -> list[ir.Stmt]:
        def if_equal(pair: Operand, turn: Turn) -> list[ir.Stmt]:
            assert isinstance(pair, Group)
            place, item = pair.items
            equal = conversions.typed(scope, operators.operate(scope, "==", [item, wanted], node), node)
            return [ir.If(equal, visit(place if name == "index" else Static(1), Turn(0, turn.most, None)), [])]

        return [*body, *each.over(if_equal, done)]

    if name == "index":
        return reductions.extreme(scope, "next", Each(over), None, node)
    return reductions.total(scope, Each(over), Static(0), node)


def inherited(scope: Scope, node: ast.Attribute) -> Operand:
    """`super().name`."""
    record = variables.read(scope, ast.copy_location(ast.Name("self", ast.Load()), node))
    kind, own = own_type(record), scope.bindings.name(scope.function.python, "__class__")
    classes = kind.declared.__mro__ if isinstance(kind, t.RecordType) else ()
    for base in classes[classes.index(own) + 1 :] if own in classes else ():
        if node.attr in vars(base) and (method := chip_calls.written_method(scope, base, node.attr)):
            return Method(method, record)
    raise scope.error(node, f"No base class has a `def {node.attr}` of its own. Write what it would do here.")
