"""The patterns of `match`, each as a test and the names that it captures."""

import ast
import enum

from labkit.compiler import ir
from labkit.compiler import types as t
from labkit.compiler.check import comparisons, members, operators
from labkit.compiler.check.expressions import constant, expression
from labkit.compiler.check.operands import Operand, Static, constant_of, own_type
from labkit.compiler.check.scope import Scope, stored_names

Captures = list[tuple[ast.Name, Operand]]


def matches(scope: Scope, subject: Operand, pattern: ast.pattern, captures: Captures) -> ir.Expr | Static:
    match pattern:
        case ast.MatchValue(value=value):
            return operators.truth(
                scope, operators.operate(scope, "==", [subject, expression(scope, value)], pattern), pattern
            )
        case ast.MatchSingleton(value=value):
            return operators.truth(
                scope, comparisons.compare(scope, ast.Is(), subject, Static(value), pattern), pattern
            )
        case ast.MatchAs(pattern=inner, name=name):
            if name:
                captures.append((_name(scope, pattern, name), subject))
            return matches(scope, subject, inner, captures) if inner else Static(True)
        case ast.MatchOr(patterns=options) if not stored_names(pattern):
            return operators.join("or", [matches(scope, subject, option, captures) for option in options])
        case ast.MatchSequence(patterns=parts) if not any(isinstance(part, ast.MatchStar) for part in parts):
            if constant_of(members.length(scope, subject, pattern)) != len(parts):
                raise scope.error(pattern, f"This needs a tuple or an array of just {len(parts)} items.")
            items = [members.item(scope, subject, Static(place), pattern) for place in range(len(parts))]
            return operators.join("and", [matches(scope, *pair, captures) for pair in zip(items, parts, strict=True)])
        case ast.MatchClass(cls=cls, patterns=[]) if isinstance(kind := own_type(subject), t.RecordType):
            if not issubclass(kind.python, constant(scope, cls, "A class")):
                return Static(False)
            fields = [members.attribute(scope, subject, name, pattern) for name in pattern.kwd_attrs]
            pairs = zip(fields, pattern.kwd_patterns, strict=True)
            return operators.join("and", [matches(scope, *pair, captures) for pair in pairs])
    raise scope.error(
        pattern, "A chip matches values, `|`, `_`, names, tuples and named fields. Write this one with `if`."
    )


def _name(scope: Scope, pattern: ast.pattern, name: str) -> ast.Name:
    """The same node in every pass."""
    return vars(pattern).setdefault("captured", ast.copy_location(ast.Name(name, ast.Store()), pattern))


def members_left(subject: Operand) -> set[object] | None:
    """Every value that `subject` can have, if those are few."""
    kind = own_type(subject)
    if isinstance(kind, t.EnumType) and not issubclass(kind.python, enum.Flag):
        return set(kind.codes)
    return {False, True} if kind == t.BOOL else None


def values_in(scope: Scope, pattern: ast.pattern) -> set[object]:
    match pattern:
        case ast.MatchValue(value=value):
            return {constant_of(expression(scope, value))}
        case ast.MatchSingleton(value=value):
            return {value}
        case ast.MatchOr(patterns=options):
            return {value for option in options for value in values_in(scope, option)}
    return set()
