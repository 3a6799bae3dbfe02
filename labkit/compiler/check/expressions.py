"""Each form of expression, from its syntax to an operand."""

import ast
import enum
from collections.abc import Callable
from typing import Any, TypeVar

from labkit.compiler import ir
from labkit.compiler.check import (
    built_ins,
    chip_calls,
    choices,
    comparisons,
    constants,
    conversions,
    maths,
    members,
    methods,
    names,
    operators,
    runs,
    texts,
    variables,
)
from labkit.compiler.check.operands import (
    UNKNOWN,
    Each,
    Group,
    Method,
    Operand,
    Static,
    Table,
    Turn,
    Visit,
    constant_of,
    is_bool,
)
from labkit.compiler.check.scope import Scope, first_name, stored_names
from labkit.compiler.signature import Specialisable


def expression(scope: Scope, node: ast.expr) -> Operand:
    match node:
        case ast.Name():
            return names.meaning(scope, node)
        case ast.Constant():
            text = scope.source.text(node).replace("_", "") if type(node.value) is int else ""
            return Static(node.value, spelling=text if text.lower().startswith("0x") else "")
        case ast.Attribute(value=ast.Call(func=ast.Name(id="super"), args=[])):
            return methods.inherited(scope, node)
        case ast.Attribute():
            return members.attribute(scope, expression(scope, node.value), node.attr, node)
        case ast.BinOp():
            operands = [expression(scope, node.left), expression(scope, node.right)]
            return operators.operate(scope, operators.OPERATORS[type(node.op)][0], operands, node)
        case ast.Call():
            return _call(scope, node)
        case ast.Subscript():
            return _subscript(scope, node)
        case ast.Compare():
            return _chain(scope, expression(scope, node.left), list(zip(node.ops, node.comparators, strict=True)), node)
        case ast.UnaryOp(op=ast.Not()):
            return operators.negation(condition(scope, node.operand))
        case ast.UnaryOp(op=ast.UAdd()):
            return expression(scope, node.operand)
        case ast.UnaryOp():
            return operators.operate(
                scope, operators.OPERATORS[type(node.op)][0], [expression(scope, node.operand)], node
            )
        case ast.BoolOp():
            return _first_that_decides(scope, node, node.values)
        case ast.IfExp():
            return _choice(scope, node)
        case ast.Tuple() | ast.List():
            return Group(_spread(scope, node.elts), mutable=isinstance(node, ast.List))
        case ast.Set():
            return Static({constant(scope, item, "A set's item") for item in node.elts})
        case ast.Dict() if all(node.keys):
            pairs = zip(filter(None, node.keys), node.values, strict=True)
            return Static(
                {constant(scope, key, "A key"): constant(scope, value, "A dict's value") for key, value in pairs}
            )
        case ast.JoinedStr():
            return _f_string(scope, node)
        case ast.GeneratorExp() | ast.ListComp():
            return Each(
                lambda visit, done: _generate(scope, node, node.generators, visit, done), isinstance(node, ast.ListComp)
            )
        case ast.NamedExpr():
            body = variables.assign(scope, node.target, expression(scope, node.value), node.value)
            return conversions.after(scope, body, variables.read(scope, node.target), node)
    raise scope.error(node, "This has no meaning on a chip. Work it out beforehand, outside the function.")


def constant(scope: Scope, node: ast.expr, what: str) -> Any:
    if (value := constant_of(expression(scope, node))) is UNKNOWN:
        raise scope.error(node, f"{what} must be known before the program runs. Use a constant.")
    return value


def _maybe(scope: Scope, check: Callable[[Scope, ast.expr], Any], node: ast.expr) -> Any:
    """Check something that the chip may skip, so that what its `:=` assigns cannot be relied on."""
    before, result = scope.assigned, check(scope, node)
    scope.assigned = before
    return result


def condition(scope: Scope, node: ast.expr) -> ir.Expr | Static:
    if not isinstance(node, ast.BoolOp):
        return operators.truth(scope, expression(scope, node), node)
    op = "or" if isinstance(node.op, ast.Or) else "and"
    tests = [condition(scope, node.values[0])]
    certain = scope.assigned
    for value in node.values[1:]:
        if not (isinstance(tests[-1], Static) and tests[-1].value == (op == "or")):
            tests.append(condition(scope, value))
    scope.assigned = certain
    return operators.join(op, tests)


def assigned_if_true(scope: Scope, test: ast.expr) -> set[str]:
    """What has a value once `test` has turned out true, which `a and (b := c)` adds to."""
    parts = test.values if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And) else []
    sure = [part for part in parts if not any(isinstance(node, ast.BoolOp | ast.IfExp) for node in ast.walk(part))]
    return scope.assigned | (stored_names(*sure).keys() & scope.variables.keys())


def _first_that_decides(scope: Scope, node: ast.BoolOp, values: list[ast.expr]) -> Operand:
    """`a or b` and `a and b`, for their values."""
    first, op = expression(scope, values[0]), "or" if isinstance(node.op, ast.Or) else "and"
    if len(values) == 1:
        return first
    if isinstance(first, Static):
        return first if bool(first.value) == (op == "or") else _first_that_decides(scope, node, values[1:])
    rest = _maybe(scope, lambda scope, _: _first_that_decides(scope, node, values[1:]), node)
    if is_bool(first) and is_bool(rest):
        others = rest.args if isinstance(rest, ir.Operation) and rest.op == op else [operators.truth(scope, rest, node)]
        return operators.join(op, [operators.truth(scope, first, node), *others])
    body: list[ir.Stmt] = []
    first = conversions.reusable(scope, first, body, node)
    test = conversions.typed(scope, operators.truth(scope, first, node), node)
    if_true, if_false = (first, rest) if op == "or" else (rest, first)
    return conversions.after(scope, body, choices.select(scope, test, if_true, if_false, node), node)


def _choice(scope: Scope, node: ast.IfExp) -> Operand:
    test = condition(scope, node.test)
    if isinstance(test, Static):
        return expression(scope, node.body if test.value else node.orelse)
    return choices.select(
        scope, test, _maybe(scope, expression, node.body), _maybe(scope, expression, node.orelse), node
    )


def _chain(scope: Scope, left: Operand, links: list[tuple[ast.cmpop, ast.expr]], node: ast.AST) -> Operand:
    """`left < a <= b`, in which `a` is worked out once."""
    (op, right_node), *rest = links
    right = expression(scope, right_node)
    if not rest:
        return comparisons.compare(scope, op, left, right, node)
    body: list[ir.Stmt] = []
    kept = conversions.reusable(scope, right, body, node)
    if body:  # what stands to its left must be worked out before it
        early: list[ir.Stmt] = []
        left = conversions.held(scope, left, early, node)
        body = [*early, *body]
    first = operators.truth(scope, comparisons.compare(scope, op, left, kept, node), node)
    others = operators.truth(scope, _maybe(scope, lambda scope, _: _chain(scope, kept, rest, node), right_node), node)
    return conversions.after(scope, body, operators.join("and", [first, others]), node)


def _spread(scope: Scope, nodes: list[ast.expr]) -> list[Operand]:
    """The values of `nodes`, with the items of each `*xs` in its place."""
    items: list[Operand] = []
    for node in nodes:
        if not isinstance(node, ast.Starred):
            items.append(expression(scope, node))
            continue
        body: list[ir.Stmt] = []
        whole = conversions.reusable(scope, expression(scope, node.value), body, node)
        count = constant_of(members.length(scope, whole, node))
        if not isinstance(count, int) or (body and not count):
            raise scope.error(node, "`*` needs a fixed number of values. Write each one out.")
        parts = [members.item(scope, whole, Static(place), node) for place in range(count)]
        items += [conversions.after(scope, body if at == 0 else [], part, node) for at, part in enumerate(parts)]
    return items


def _call(scope: Scope, node: ast.Call) -> Operand:
    if isinstance(node.func, ast.Attribute) and node.func.attr in methods.NAMES and not node.keywords:
        base = expression(scope, node.func.value)
        if result := methods.call(scope, base, node.func.attr, _spread(scope, node.args), node):
            return result
    target, args = expression(scope, node.func), _spread(scope, node.args)
    if starred := next((keyword for keyword in node.keywords if not keyword.arg), None):
        raise scope.error(starred, "Write each argument out, in place of `**`.")
    named = {keyword.arg or "": expression(scope, keyword.value) for keyword in node.keywords}

    def call(operands: list[Operand]) -> Operand:
        callee, given = operands[0], operands[1 : 1 + len(args)]
        keywords = dict(zip(named, operands[1 + len(args) :], strict=True))
        if isinstance(callee, Method):
            return chip_calls.call(scope, callee.function, [callee.record, *given], node, keywords)
        if isinstance(callee, Static) and isinstance(callee.value, Specialisable):
            scope.guest = scope.guest if callee.value.library else callee.value
            return maths.call_chip(scope, callee.value, given, node, keywords)
        if isinstance(callee, Static) and (callable(callee.value) or isinstance(callee.value, TypeVar)):
            return built_ins.call(scope, callee.value, given, keywords, node)
        raise scope.error(node.func, "This is not a function. To multiply, write `*`.")

    operands = [target, *args, *named.values()]
    return chip_calls.for_each(scope, target, operands, node, call) if isinstance(target, Table) else call(operands)


def _subscript(scope: Scope, node: ast.Subscript) -> Operand:
    base = expression(scope, node.value)
    if isinstance(base, Static) and isinstance(base.value, type) and not issubclass(base.value, enum.Enum):
        key = constant(scope, node.slice, "An array's length")
        return constants.fold(scope, lambda generic: generic[key], [base], node)
    return subscript(scope, base, node)


def subscript(scope: Scope, base: Operand, node: ast.Subscript) -> Operand:
    keyed = isinstance(base, Static) and isinstance(base.value, dict)
    for index in node.slice.elts if isinstance(node.slice, ast.Tuple) and not keyed else [node.slice]:
        if not isinstance(index, ast.Slice):
            base = members.item(scope, base, expression(scope, index), node, index)
        elif index is node.slice:
            ends = [expression(scope, end) if end else Static(None) for end in (index.lower, index.upper, index.step)]
            base = runs.sliced(scope, base, ends, node)
        else:
            raise scope.error(node, "A chip slices one row at a time. Loop over the rows, and index each.")
    return base


def f_string_parts(scope: Scope, node: ast.JoinedStr) -> list[tuple[Operand, str, ast.expr]]:
    """Each value with its format."""
    parts: list[tuple[Operand, str, ast.expr]] = []
    for part in node.values:
        if not isinstance(part, ast.FormattedValue):
            parts.append((expression(scope, part), "", node))
            continue
        spec = constant(scope, part.format_spec, "A format") if part.format_spec else ""
        value = expression(scope, part.value)
        if part.conversion != -1 and isinstance(value, Static):
            value = constants.fold(scope, {"r": repr, "s": str, "a": ascii}[chr(part.conversion)], [value], node)
        elif part.conversion != -1 and (spec or texts.is_text(value)):
            raise scope.error(node, f"A chip has no `!{chr(part.conversion)}`. Leave it out.")
        parts.append((value, spec, node))
    return parts


def _f_string(scope: Scope, node: ast.JoinedStr) -> Operand:
    parts = f_string_parts(scope, node)
    if all(isinstance(value, Static) for value, _, _ in parts):
        specs = [spec for _, spec, _ in parts]
        return constants.fold(
            scope, lambda *values: "".join(map(format, values, specs)), [part[0] for part in parts], node
        )
    return texts.joined(scope, [texts.piece(scope, *part) for part in parts], node)


def _generate(
    scope: Scope,
    node: ast.GeneratorExp | ast.ListComp,
    clauses: list[ast.comprehension],
    visit: Visit,
    done: ir.Expr | None,
) -> list[ir.Stmt]:
    """The loops of a comprehension, from the first of `clauses` inwards."""
    clause, *inner = clauses
    own = set(stored_names(clause.target))

    def each_pass(item: Operand, turn: Turn) -> list[ir.Stmt]:
        with scope.apart(own, clause.target), scope.looping([node]):
            body = variables.bind(scope, clause.target, item)
            test = operators.join("and", [condition(scope, test) for test in clause.ifs])
            turn = Turn(0, turn.most, None) if clause.ifs else turn
            if inner:
                nested = _generate(
                    scope,
                    node,
                    inner,
                    lambda item, own: visit(item, Turn(turn.least * own.least, turn.most * own.most, None)),
                    done,
                )
            else:
                nested = visit(expression(scope, node.elt), turn)
        return [*body, ir.If(conversions.typed(scope, test, node), nested, [])] if clause.ifs else [*body, *nested]

    before = scope.assigned
    loops = runs.each_of(scope, expression(scope, clause.iter), clause.iter, f"{first_name(clause.target)}_at").over(
        each_pass, done
    )
    scope.assigned = before
    return loops
