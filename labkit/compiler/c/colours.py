"""Which constants and tables hold colours, and so read best in hexadecimal."""

import functools
import re
from collections.abc import Iterator

from labkit.compiler import ir
from labkit.compiler import types as t

_NAME = re.compile(r"colou?r|palette|pixel|\bink|rgb", re.IGNORECASE)


@functools.lru_cache(1024)
def colours_in(function: ir.Function) -> set[ir.Local | ir.Expr]:
    """The variables, constants and tables whose `u16` values end up in a place that is named for a colour."""
    found: set[ir.Local | ir.Expr] = set()

    def is_colour(place: ir.Expr) -> bool:
        named = place.base if isinstance(place, ir.Index) else place
        if isinstance(named, ir.Var):
            return named.local in found or bool(_NAME.search(named.local.name))
        return bool(_NAME.search(getattr(named, "name", "")))

    def uses(node: ir.Expr | ir.Stmt) -> list[ir.Expr]:
        match node:
            case ir.Assign(target=target, value=value) if is_colour(target):
                return [value]
            case ir.Return(value=ir.Expr() as value) if _NAME.search(function.name):
                return [value]
            case ir.Call(function=callee, args=args):
                pairs = zip(callee.params, args, strict=True)
                return [arg for param, arg in pairs if param in colours_in(callee) or _NAME.search(param.name)]
            case ir.Operation(op="==" | "!=", args=args) if any(map(is_colour, args)):
                return args
            case ir.Const() | ir.Captured() | ir.Index() if is_colour(node):
                return [node]
        return []

    nodes, count = list(ir.walk(*function.body)), -1
    while count != (count := len(found)):
        found.update(source for node in nodes for use in uses(node) if use.type == t.U16 for source in _sources(use))
    return found


def _sources(value: ir.Expr) -> Iterator[ir.Local | ir.Expr]:
    match value:
        case ir.Var(local=local):
            yield local
        case ir.Const() | ir.Captured():
            yield value
        case ir.Index(base=base):
            yield from _sources(base)
        case ir.Operation(op="select", args=[_, one, other]):
            yield from (*_sources(one), *_sources(other))
