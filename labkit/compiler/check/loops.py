"""`for` and `while`."""

import ast
from collections.abc import Callable

import numpy as np

from labkit.compiler import ir
from labkit.compiler import types as t
from labkit.compiler.check import runs, variables, widths
from labkit.compiler.check.expressions import assigned_if_true, condition, expression
from labkit.compiler.check.operands import Group, LoopElse, Operand, Static, as_whole, constant_of
from labkit.compiler.check.ordering import temporary
from labkit.compiler.check.scope import Loop, Scope, first_name, stored_names

CheckBlock = Callable[[Scope, list[ast.stmt]], list[ir.Stmt]]


def while_loop(scope: Scope, node: ast.While, block: CheckBlock) -> list[ir.Stmt]:
    broken = _flag(node)
    with scope.looping([node.test, *node.body], broken) as loop:
        test = condition(scope, node.test)
        if isinstance(test, Static) and not test.value:
            body = None
        else:
            ended = [] if isinstance(test, Static) else [scope.assigned]
            scope.assigned = assigned_if_true(scope, node.test)
            body = block(scope, node.body)
    if body is None:
        return block(scope, node.orelse)
    made = ir.While(ir.Const(t.BOOL, True) if isinstance(test, Static) else test, body)
    return _finish(scope, node, made, loop, ended, block)


def for_loop(scope: Scope, node: ast.For, block: CheckBlock) -> list[ir.Stmt]:
    target = node.target
    counter_name: ast.expr | None
    own = {name for name in stored_names(target) if _ends_with_loop(scope, node, name)}
    if counted := _range_bounds(scope, node.iter):
        run, counter_name = None, target
        bounds, step = counted
    else:
        run = runs.run_of(scope, expression(scope, node.iter), node.iter)
        counter_name = target.elts[0] if run.numbered and isinstance(target, ast.Tuple) and target.elts else None
        bounds, step = [Static(0), run.length], 1
    # The counter itself can be the user's variable, unless that is assigned or outlasts the loop.
    name = counter_name.id if isinstance(counter_name, ast.Name) else ""
    direct = name in own and name not in stored_names(*node.body)
    label = name if direct else f"{first_name(target)}_at"
    made, counter = (
        runs.loop_of(scope, run, label, node.iter) if run else runs.counting(scope, label, bounds, step, node.iter)
    )
    first, last = (widths.span(as_whole(bound) or counter) for bound in bounds)
    if run and last.high <= 0:
        return block(scope, node.orelse)
    runs_once = first.high < last.low if step > 0 else first.low > last.high
    before = scope.assigned
    with scope.apart(own, node), scope.looping([target, *node.body], _flag(node)) as loop:
        item: Operand = run.item(counter) if run else counter
        if not direct:
            made.body = variables.bind(scope, target, item)
        else:
            scope.variables[name] = counter.local if isinstance(counter, ir.Var) else counter
            scope.assigned = scope.assigned | {name}
            if isinstance(item, Group) and isinstance(target, ast.Tuple):
                made.body = variables.bind(
                    scope, target.elts[-1], variables.unpacked(scope, item, target, [], target)[1]
                )
        ended = scope.assigned if runs_once else before
        made.body += block(scope, node.body)
    loop.exits = [(names - own) | (before & own) for names in loop.exits]
    return [*(run.setup if run else []), *_finish(scope, node, made, loop, [(ended - own) | (before & own)], block)]


def _range_bounds(scope: Scope, node: ast.expr) -> tuple[list[Operand], int] | None:
    """The ends and the step of a range whose step is a constant."""
    if isinstance(node, ast.Name) or (isinstance(node, ast.Call) and getattr(node.func, "id", "") == "reversed"):
        numbers = constant_of(expression(scope, node))
        return ([Static(numbers.start), Static(numbers.stop)], numbers.step) if isinstance(numbers, range) else None
    if not (
        isinstance(node, ast.Call)
        and isinstance(node.func, ast.Name)
        and 1 <= len(node.args) <= 3
        and not node.keywords
    ):
        return None
    if constant_of(expression(scope, node.func)) is not range or any(isinstance(arg, ast.Starred) for arg in node.args):
        return None
    step = constant_of(expression(scope, node.args[2])) if len(node.args) == 3 else 1
    if not isinstance(step, int | np.integer):
        return None
    return [Static(0), *(expression(scope, arg) for arg in node.args[:2])][-2:], int(step)


def _ends_with_loop(scope: Scope, loop: ast.For, name: str) -> bool:
    """Whether the loop's variable `name` can be its own: it has no value before, and none is read after."""
    if name in scope.assigned:
        return name == "_" and not scope.reads_underscore
    later = [node for node in scope.mentions[name] if node.lineno > (loop.body[-1].end_lineno or 0)]
    return not later or all(isinstance(node.ctx, ast.Store) for node in later if node.lineno == later[0].lineno)


def _flag(node: ast.For | ast.While) -> ir.Var | None:
    return temporary(t.BOOL, "broken") if node.orelse else None


def _finish(
    scope: Scope, node: ast.For | ast.While, made: ir.Stmt, loop: Loop, ended: list[set[str]], block: CheckBlock
) -> list[ir.Stmt]:
    """Go on after the loop `made`, which is left by a `break` or has `ended`, and then runs its `else`."""
    scope.merge(ended)
    otherwise = block(scope, node.orelse)
    scope.merge([*loop.exits, *[scope.assigned] * scope.reachable])
    if not (loop.broken and loop.exits):
        return [made, *otherwise]
    unbroken = ir.Operation(t.BOOL, "not", [loop.broken])
    return [ir.Assign(loop.broken, ir.Const(t.BOOL, False)), made, LoopElse(unbroken, otherwise, [])]
