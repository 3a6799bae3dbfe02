"""Checking one whole function for one list of argument types."""

from labkit.compiler import ir
from labkit.compiler import types as t
from labkit.compiler.check import statements
from labkit.compiler.check.hoisting import hoisted
from labkit.compiler.check.operands import Static
from labkit.compiler.check.places import Places
from labkit.compiler.check.scope import Learnt, Scope
from labkit.compiler.check.sharing import Sharing
from labkit.compiler.signature import Argument, Specialisable, accepts, describe
from labkit.compiler.source import CompileError, InCallee
from labkit.compiler.values import text_type

MAX_LOCAL_BYTES = 1 << 17  # the RAM of the largest board; also keeps the notebook's own stack safe
MAX_PASSES = 300  # a text that grows round a loop is refused sooner


def check(function: Specialisable, arguments: tuple[Argument, ...]) -> ir.Function:
    """Go over the body until a pass learns nothing new about its variables."""
    learnt = Learnt()
    for _ in range(MAX_PASSES):
        scope = Scope(function, learnt)
        try:
            params = _parameters(scope, arguments)
            body = [] if function.driver else statements.block(scope, function.source.tree.body)
        except CompileError as error:
            if scope.settled:
                raise _for_the_user(scope, error) from None
        else:
            if scope.settled:
                return _guarded(_finished(scope, params, body), arguments)
    raise function.source.error(function.source.tree, "The types of its variables do not settle. Annotate them.")


def _for_the_user(scope: Scope, error: CompileError) -> CompileError:
    """Nobody can follow advice on labkit's own code, so it goes to the user's function that this has called."""
    if not (scope.function.library and scope.guest) or type(error) is not CompileError:
        return error
    reason, *place = str(error).splitlines()
    name, source = scope.guest.__name__, scope.guest.source
    message = (
        f"`{name}` does not suit labkit's `{scope.source.name}`: {reason.split('. ')[0].rstrip('.')}. "
        f"Change the `def` line of `{name}` to match, and cast inside it."
    )
    return InCallee("\n".join([source.point(source.tree, message), "  which is called", *place]))


def _guarded(checked: ir.Function, arguments: tuple[Argument, ...]) -> ir.Function:
    """Nothing may wrap at a type that was only guessed."""
    guessed = {given.type for given in arguments if given.guessed}
    for node in ir.walk(*checked.body) if guessed and not checked.library else ():
        if isinstance(node, ir.Operation) and node.type in guessed:
            node.exact = True
    return checked


def _parameters(scope: Scope, arguments: tuple[Argument, ...]) -> list[ir.Local]:
    function, tree = scope.function, scope.source.tree
    params = []
    for (name, wanted), given in zip(function.parameter_types.items(), arguments, strict=True):
        if wanted is Specialisable:
            scope.variables[name] = Static(given.type, name)
        elif accepts(wanted, given.type, scope.type_variables):
            params.append(local := ir.Local(name, given.type, given.flash, shared=given.shared))
            scope.variables[name] = local
        else:
            raise scope.error(tree, f"`{name}` of {function.__name__} is {describe(wanted, given.type)}.")
        scope.assigned.add(name)
        if isinstance(given.type, type) and function.source.owner and name == "cls":
            scope.type_variables[t.SELF] = scope.chip_type(given.type, tree)
    if function.result_annotation is str:
        scope.result = text_type(scope.learnt.letters.get("return", 0))
    else:
        scope.result = scope.chip_type(function.result_annotation, tree.returns or tree)
    if isinstance(scope.result, t.ArrayType) and scope.result.length is None:
        raise scope.error(tree.returns, "An array that is returned needs a length, as in Array[u8, 16].")
    if t.by_reference(scope.result):
        scope.out = ir.Local("my_result" if "result" in scope.variables else "result", scope.result, written=True)
        params.append(scope.out)
    return params


def _finished(scope: Scope, params: list[ir.Local], body: list[ir.Stmt]) -> ir.Function:
    function, tree = scope.function, scope.source.tree
    if scope.reachable and scope.result != t.VOID and not function.driver:
        raise scope.error(tree.body[-1], f"The function can end here without returning {scope.result}.")
    body = body[:-1] if scope.out and body and isinstance(body[-1], ir.Return) else body
    body = hoisted(body, tree, scope.has_blocks)
    used = {node.local for node in ir.walk(*body) if isinstance(node, ir.Var)}
    if sum(local.type.dtype.itemsize for local in used if local.owns) > MAX_LOCAL_BYTES:
        raise scope.error(tree, f"Its arrays need over {MAX_LOCAL_BYTES:,} bytes, more RAM than any board has.")
    written = [local for local in used if local.written]
    for local in written:
        written += [target for target in local.refers_to if not target.written]
        for target in local.refers_to:
            target.written = True
    checked = ir.Function(
        function.source, params, t.VOID if scope.out else scope.result, body, function.guards, function.inline,
        function.library, function.driver, function.driver or scope.calls_driver, scope.bindings, scope.dropped_lines,
        scope.out,
    )  # fmt: skip
    if scope.replaces or checked.has_effects:
        places = Places(body)
        checked.changed = frozenset(way for way in places.changed(*body) if way.root in params)
        if scope.replaces:
            checked.replaced = frozenset(way for way in places.replaced(*body) if way.root in params)
            checked.body = Sharing(scope, body, params, places).resolved(body)
    return checked
