"""Each form of statement, and the paths through a function."""

import ast
from collections.abc import Callable

from labkit.compiler import ir
from labkit.compiler import types as t
from labkit.compiler.check import assignments, chip_calls, conversions, loops, operators, patterns, records, variables
from labkit.compiler.check.expressions import assigned_if_true, condition, expression
from labkit.compiler.check.operands import Static, constant_of
from labkit.compiler.check.ordering import keep
from labkit.compiler.check.printing import print_statement
from labkit.compiler.check.scope import Scope, stored_names

Branch = Callable[[], list[ir.Stmt]]


def block(scope: Scope, nodes: list[ast.stmt]) -> list[ir.Stmt]:
    body: list[ir.Stmt] = []
    for node in nodes:
        if scope.reachable:
            body += _placed(_statement(scope, node), node)
    return body


def _placed(statements: list[ir.Stmt], node: ast.stmt) -> list[ir.Stmt]:
    for statement in statements:
        statement.node = node if statement.node is ir.NOWHERE else statement.node
    return statements


def _statement(scope: Scope, node: ast.stmt) -> list[ir.Stmt]:
    match node:
        case ast.Assign():
            return assignments.assignment(scope, node)
        case ast.AugAssign():
            return assignments.augmented(scope, node)
        case ast.AnnAssign():
            return assignments.annotated(scope, node)
        case ast.If():
            return _if(scope, node)
        case ast.For():
            return loops.for_loop(scope, node, block)
        case ast.While():
            return loops.while_loop(scope, node, block)
        case ast.Match():
            return _match(scope, node)
        case ast.Return():
            return _return(scope, node)
        case ast.Break() | ast.Continue():
            return _jump(scope, node)
        case ast.Raise():
            return _raise(scope, node)
        case ast.Assert():
            return _assert(scope, node)
        case ast.Expr(value=ast.Call(func=ast.Name()) as call) if constant_of(expression(scope, call.func)) is print:
            return print_statement(scope, call)
        case ast.Expr(value=value) if not isinstance(value, ast.Constant):
            return chip_calls.statements(scope, expression(scope, value), node)
    return []  # `pass`, or a docstring


def _branches(scope: Scope, test: ir.Expr, if_true: set[str], then: Branch, otherwise: Branch) -> list[ir.Stmt]:
    paths: list[set[str]] = []
    bodies = []
    for start, branch in ((if_true, then), (scope.assigned, otherwise)):
        scope.merge([start])
        bodies.append(branch())
        paths += [scope.assigned] * scope.reachable
    scope.merge(paths)
    return [ir.If(test, *bodies)]


def _if(scope: Scope, node: ast.If) -> list[ir.Stmt]:
    test = condition(scope, node.test)
    if isinstance(test, Static):
        middle, end = node.body[-1].end_lineno or 0, node.end_lineno or 0
        scope.dropped_lines |= set(range(middle + 1, end + 1) if test.value else range(node.lineno, middle + 1))
        return block(scope, node.body if test.value else node.orelse)
    if_true = assigned_if_true(scope, node.test)
    return _branches(scope, test, if_true, lambda: block(scope, node.body), lambda: block(scope, node.orelse))


def _match(scope: Scope, node: ast.Match) -> list[ir.Stmt]:
    before: list[ir.Stmt] = []
    subject = expression(scope, node.subject)
    guards = [inner for case in node.cases if case.guard for inner in ast.walk(case.guard)]
    captured = stored_names(*(case.pattern for case in node.cases))
    if captured or any(isinstance(inner, ast.Call | ast.NamedExpr) for inner in guards):  # which may change it
        subject = conversions.held(scope, subject, before, node.subject, "subject")
    subject = conversions.reusable(scope, subject, before, node.subject)
    left = patterns.members_left(subject)

    def cases(remaining: list[ast.match_case]) -> list[ir.Stmt]:
        if not remaining:
            return []
        case, *others = remaining
        captures: patterns.Captures = []
        test = patterns.matches(scope, subject, case.pattern, captures)
        if left is not None and not case.guard:
            left.difference_update(patterns.values_in(scope, case.pattern))
            test = test if left else Static(True)  # the last of an enum's members needs no test
        if isinstance(test, Static) and not test.value:
            return cases(others)
        unmatched = scope.assigned
        body = [step for name, value in captures for step in variables.assign(scope, name, value, case.pattern)]
        if case.guard:
            guard = conversions.after(scope, body, condition(scope, case.guard), case.guard)
            test, body = operators.join("and", [test, operators.truth(scope, guard, case.guard)]), []
        if isinstance(test, Static):
            return [*body, *block(scope, case.body)] if test.value else cases(others)
        matched, scope.assigned = scope.assigned, unmatched
        made = _branches(scope, test, matched, lambda: [*body, *block(scope, case.body)], lambda: cases(others))
        return _placed(made, ast.copy_location(ast.Pass(), case.pattern))

    return [*before, *cases(node.cases)]


def _return(scope: Scope, node: ast.Return) -> list[ir.Stmt]:
    value, at = (expression(scope, node.value), node.value) if node.value else (Static(None), node)
    scope.reachable = False
    if isinstance(value, ir.Expr) and value.type == scope.result == t.VOID:
        return [*chip_calls.statements(scope, value, node), ir.Return(None)]
    if (constant_of(value) is None) != (scope.result == t.VOID):
        if scope.result == t.VOID:
            raise scope.error(node, "Say what type this returns in the `def` line, as in `-> i16:`.")
        raise scope.error(node, f"This function must return {scope.result}. For nothing, a chip has no None.")
    if scope.out:
        if isinstance(scope.result, t.TextType):
            value = variables.text_for(scope, "return", value, at)
        fresh = records.contents(scope, value, scope.result, at)
        return [*fresh.fill(ir.Var(scope.result, scope.out), fresh.inputs), ir.Return(None)]
    return [ir.Return(None if scope.result == t.VOID else conversions.coerce(scope, value, scope.result, at))]


def _jump(scope: Scope, node: ast.Break | ast.Continue) -> list[ir.Stmt]:
    scope.reachable = False
    if isinstance(node, ast.Continue):
        return [ir.Jump("continue")]
    loop = scope.loops[-1]
    loop.exits.append(scope.assigned)
    return [*([ir.Assign(loop.broken, ir.Const(t.BOOL, True))] if loop.broken else []), ir.Jump("break")]


def _raise(scope: Scope, node: ast.Raise) -> list[ir.Stmt]:
    """It stops the notebook. A board has nobody to tell, so there the function returns zero."""
    scope.reachable = False
    stop = ir.Assert(ir.Const(t.BOOL, False), scope.quote(node.exc or node))
    if scope.out:
        return [stop, ir.Zero(ir.Var(scope.result, scope.out)), ir.Return(None)]
    return [stop, ir.Return(None if scope.result == t.VOID else _zero(scope.result))]


def _zero(kind: t.Type) -> ir.Expr:
    if isinstance(kind, t.TupleType):
        return ir.Operation(kind, "tuple", list(map(_zero, kind.items)))
    assert isinstance(kind, t.Scalar)
    return ir.Const(kind, kind.dtype.type(0).item())


def _assert(scope: Scope, node: ast.Assert) -> list[ir.Stmt]:
    body: list[ir.Stmt] = []
    test = conversions.typed(scope, condition(scope, node.test), node.test)
    if isinstance(test, ir.Const) and test.value:
        return []
    said = node.msg and (node.msg.value if isinstance(node.msg, ast.Constant) else scope.quote(node.msg))
    test = keep(test, body, "holds") if ir.has_effects(test) else test
    return [*body, ir.Assert(test, str(said or "This is not true."))]
