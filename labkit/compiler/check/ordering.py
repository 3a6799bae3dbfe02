"""Python works things out from left to right, and once each. C leaves the order open, so temporaries keep it."""

from collections.abc import Callable
from dataclasses import replace

from labkit.compiler import ir
from labkit.compiler import types as t
from labkit.compiler.check.operands import Block


def temporary(kind: t.Type, name: str = "part", owns: bool = False) -> ir.Var:
    return ir.Var(kind, ir.Local(name, kind, owns=owns, temporary=True))


def holder(value: ir.Expr, name: str = "part") -> ir.Var:
    """A temporary variable that can hold `value`, or point to it."""
    held = temporary(value.type, name)
    if t.by_reference(value.type):
        held.local.flash = in_flash(value)
        if isinstance(base := root(value), ir.Var):
            held.local.refers_to.add(base.local)
    return held


def root(place: ir.Expr) -> ir.Expr:
    base = ir.root(place)
    if isinstance(base, Block):
        return root(base.value)
    return base


def in_flash(place: ir.Expr) -> bool:
    return ir.in_flash(root(place))


def can_change(expr: ir.Expr) -> bool:
    """Whether a call that writes to memory could change what `expr` gives."""
    return any(
        isinstance(node, ir.Call) or (isinstance(node, ir.Index | ir.Field) and not t.by_reference(node.type))
        for node in ir.walk(expr)
    )


def has_calls(expr: ir.Expr) -> bool:
    return any(isinstance(node, ir.Call | Block) for node in ir.walk(expr))


def keep(value: ir.Expr, body: list[ir.Stmt], name: str = "part") -> ir.Expr:
    """Work `value` out now, at the end of `body`, so that later assignments cannot disturb it."""
    if isinstance(value, ir.Const):
        return value
    if t.by_reference(value.type):
        return settle(value, body)
    body.append(ir.Assign(held := holder(value, name), value))
    return held


def settle(place: ir.Expr, body: list[ir.Stmt], only: Callable[[ir.Expr], bool] = lambda index: True) -> ir.Expr:
    """`place`, with its indices worked out now."""
    match place:
        case ir.Field():
            return replace(place, base=settle(place.base, body, only))
        case ir.Index(index=index):
            base = settle(place.base, body, only)
            return replace(place, base=base, index=keep(index, body, "at") if only(index) else index)
        case Block():
            body += place.body
            return settle(place.value, body, only)
    return place


def in_order(args: list[ir.Expr], build: Callable[[list[ir.Expr]], ir.Expr]) -> ir.Expr:
    """`build(args)`, evaluated left to right where that matters."""
    if len(args) < 2 or not any(map(ir.has_effects, args)):
        return build(args)
    fragile = [place for place, arg in enumerate(args) if can_change(arg)]
    temporaries = {place: holder(args[place]) for place in fragile[:-1]}
    result = build([temporaries.get(place, arg) for place, arg in enumerate(args)])
    for place, held in reversed(temporaries.items()):
        result = ir.Let(result.type, held.local, args[place], result)
    return result
