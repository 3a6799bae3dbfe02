"""Python syntax that a chip has no use for, and what to write instead."""

import ast

from labkit.compiler.source import Source

_OUTSIDE = "Put it outside the function."
_STATE = "Keep changing values in a record, and pass it as a parameter."
_NO_EXCEPTIONS = "A chip catches no exceptions. Test with `if`, and return a value that tells the caller."

_REFUSED: dict[type | tuple[type, ...], str] = {
    (ast.DictComp, ast.SetComp): "A chip has no heap for dicts or sets. Make a constant one outside the function.",
    (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda): (
        "A function cannot be defined inside a chip function. Define it outside, with @onchip."
    ),
    ast.ClassDef: f"A class cannot be defined inside a chip function. {_OUTSIDE}",
    (ast.Import, ast.ImportFrom): f"A chip cannot import. {_OUTSIDE}",
    (ast.Global, ast.Nonlocal): f"A chip function cannot change names outside it. {_STATE}",
    (ast.Try, ast.TryStar): _NO_EXCEPTIONS,
    (ast.Yield, ast.YieldFrom, ast.Await): f"A chip function runs to its end. {_STATE}",
    ast.With: "A chip has no `with`. Write its statements out.",
    ast.Delete: "A chip has no `del`: variables last until the function returns.",
}
_ANY_REFUSED = tuple(_REFUSED)


def refuse_foreign_syntax(source: Source) -> None:
    tree = source.tree
    if isinstance(tree, ast.AsyncFunctionDef):
        raise source.error(tree, "A chip function is not `async`. Write plain `def`.")
    if extra := tree.args.vararg or tree.args.kwarg:
        raise source.error(extra, "A chip function takes a fixed number of parameters. Name each one.")
    for node in (node for node in source.nodes if isinstance(node, _ANY_REFUSED)):
        raise source.error(node, next(message for kinds, message in _REFUSED.items() if isinstance(node, kinds)))


def has_gap(tree: ast.AST) -> bool:
    """Whether `...` still stands where an exercise's answer belongs."""
    return any(map(is_gap, ast.walk(tree)))


def is_gap(node: ast.AST) -> bool:
    return (
        isinstance(node, (ast.Expr, ast.Return, ast.Assign, ast.AnnAssign))
        and isinstance(node.value, ast.Constant)
        and node.value.value is Ellipsis
    )
