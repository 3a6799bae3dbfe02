"""Checking one whole function for one list of argument types."""

from typing import Any

from labkit.compiler import ir
from labkit.compiler import types as t
from labkit.compiler.check.operands import Static
from labkit.compiler.check.statements import Statements
from labkit.compiler.signature import Argument, Specialisable, accepts, describe
from labkit.compiler.source import CompileError

MAX_LOCAL_BYTES = 1 << 17  # the RAM of the largest board; also keeps the notebook's own stack safe


def check(function: Any, arguments: tuple[Argument, ...]) -> ir.Function:
    """Go over the body until no pass learns the type of another variable."""
    learnt: dict[str, t.Scalar] = {}
    while True:
        known = len(learnt)
        checker = Statements(function.python, function.source, learnt)
        try:
            checked = _one_pass(checker, function, arguments)
        except CompileError:
            if len(learnt) == known:
                raise
        else:
            if len(learnt) == known:
                return checked


def _one_pass(checker: Statements, function: Any, arguments: tuple[Argument, ...]) -> ir.Function:
    tree = function.source.tree
    params = []
    for (name, wanted), given in zip(function.parameter_types.items(), arguments, strict=True):
        if wanted is Specialisable:
            checker.variables[name] = Static(given.type, name)
        elif accepts(wanted, given.type, checker.type_variables):
            params.append(local := ir.Local(name, given.type, given.flash))
            checker.variables[name] = local
        else:
            raise checker.error(tree, f"`{name}` of {function.__name__} is {describe(wanted, given.type)}.")
        checker.assigned.add(name)
    checker.result = checker.chip_type(function.result_annotation, tree.returns or tree)
    if t.by_reference(checker.result):
        raise checker.error(tree.returns, "An array or a record cannot be returned. Pass one in, and fill it.")
    body = [] if function.driver else checker.block(tree.body)
    if checker.reachable and checker.result != t.VOID and not function.driver:
        raise checker.error(tree.body[-1], f"The function can end here without returning {checker.result}.")
    if checker.misfits:
        raise checker.misfits[0]
    variables = {node.local for node in ir.walk(*body) if isinstance(node, ir.Var)}
    if sum(local.type.dtype.itemsize for local in variables if local.owns) > MAX_LOCAL_BYTES:
        raise checker.error(tree, f"Its arrays need over {MAX_LOCAL_BYTES:,} bytes, more RAM than any board has.")
    written = [local for local in variables if local.written]
    for local in written:
        written += [target for target in local.refers_to if not target.written]
        for target in local.refers_to:
            target.written = True
    return ir.Function(
        function.source, params, checker.result, body, function.guards, function.inline, function.library,
        function.driver, function.driver or checker.calls_driver, checker.bindings, checker.dropped_lines,
    )  # fmt: skip
