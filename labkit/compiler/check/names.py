"""What a name means: a variable, or something outside the function."""

import ast
import builtins
from collections.abc import Callable
from typing import Any

import labkit
from labkit.compiler.check import constants, variables
from labkit.compiler.check.members import MISSING, did_you_mean
from labkit.compiler.check.operands import Operand
from labkit.compiler.check.scope import Scope
from labkit.compiler.source import DefinedLater


def outside_value(function: Callable[..., Any], name: str) -> object:
    """What `name` means now in the scopes around `function`."""
    if name in function.__code__.co_freevars and function.__closure__:
        try:
            return function.__closure__[function.__code__.co_freevars.index(name)].cell_contents
        except ValueError:
            return MISSING
    return function.__globals__.get(name, vars(builtins).get(name, MISSING))


def meaning(scope: Scope, node: ast.Name) -> Operand:
    name, function = node.id, scope.function.python
    if name in scope.variables or name in scope.stores:
        return variables.read(scope, node)
    if name == scope.source.name and not scope.source.owner:
        raise scope.error(node, "A chip function cannot call itself: the stack is too small. Use a loop.")
    value = scope.bind((function, name), lambda: outside_value(function, name))
    if value is MISSING:
        known = [other for other in (*scope.variables, *function.__globals__) if not other.startswith("_")]
        hint = f" Import it: `from labkit import {name}`." if name in labkit.__all__ else did_you_mean(name, known)
        message = f"`{name}` is not defined.{hint or ' Run the cell that makes it.'}"
        if scope.source.defines_later(name):
            raise DefinedLater(scope.source.point(node, message))
        raise scope.error(node, message)
    return constants.lift(scope, value, name, node)
