"""What a name means: a variable, or something outside the function."""

import ast

import labkit
from labkit.compiler.bindings import MISSING
from labkit.compiler.check import constants, variables
from labkit.compiler.check.members import did_you_mean
from labkit.compiler.check.operands import Operand
from labkit.compiler.check.scope import Scope
from labkit.compiler.source import DefinedLater


def meaning(scope: Scope, node: ast.Name) -> Operand:
    name, function = node.id, scope.function.python
    if name in scope.variables or name in scope.stores:
        return variables.read(scope, node)
    if name == scope.source.name and not scope.source.owner:
        raise scope.error(node, "A chip function cannot call itself: the stack is too small. Use a loop.")
    enclosed = scope.function.enclosed
    value = enclosed[name] if name in enclosed else scope.bindings.name(function, name)
    if value is MISSING:
        known = [other for other in (*scope.variables, *function.__globals__) if not other.startswith("_")]
        hint = f" Import it: `from labkit import {name}`." if name in labkit.__all__ else did_you_mean(name, known)
        message = f"`{name}` is not defined.{hint or ' Run the cell that makes it.'}"
        if scope.source.defines_later(name):
            raise DefinedLater(scope.source.point(node, message))
        raise scope.error(node, message)
    return constants.lift(scope, value, name, node)
