"""Assignments and control flow."""

import ast
from typing import Any

from labkit.compiler import builtins, ir
from labkit.compiler import types as t
from labkit.compiler.check.calls import Calls
from labkit.compiler.check.operands import Group, Operand, Static, can_change, default_type
from labkit.compiler.values import ChipTypeError, storable


class Statements(Calls):
    result: t.Type = t.VOID
    reachable = True

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.counters: set[str] = set()
        self.dropped_lines: set[int] = set()  # of branches that a constant test rules out
        self.breaks: list[list[set[str]]] = []  # for each open loop, what is assigned at each `break`

    def block(self, nodes: list[ast.stmt]) -> list[ir.Stmt]:
        body: list[ir.Stmt] = []
        for node in nodes:
            if self.reachable:
                for statement in getattr(self, f"on_{type(node).__name__}")(node):
                    statement.node = node if statement.node is ir.Stmt.node else statement.node
                    body.append(statement)
        return body

    def on_Pass(self, node: ast.Pass) -> list[ir.Stmt]:
        return []

    def on_Expr(self, node: ast.Expr) -> list[ir.Stmt]:
        call = node.value
        if isinstance(call, ast.Constant):
            return []
        if isinstance(call, ast.Call) and isinstance(callee := self.expression(call.func), Static):
            if callee.value is print:
                return self.print(call)
            if callee.value is builtins.copy:
                return self.copy(call)
        value = self.expression(call)
        if not isinstance(value, ir.Call | ir.Let):
            raise self.error(node, "This value is thrown away. Assign it with `=`, or `return` it.")
        return [ir.Evaluate(value)]

    def print(self, call: ast.Call) -> list[ir.Stmt]:
        if call.keywords:
            raise self.error(call, "`print` takes no named arguments in a chip function.")
        parts: list[ir.Expr] = []

        def template(node: ast.expr, spec: str = "") -> str:
            if isinstance(node, ast.JoinedStr):
                return "".join(map(template, node.values))
            if isinstance(node, ast.FormattedValue):
                return template(node.value, template(node.format_spec) if node.format_spec else "")
            operand = self.expression(node)
            if isinstance(operand, Static):
                text: Any = self.fold(lambda value: format(value, spec), [operand], node)
                return text.value.replace("{", "{{").replace("}", "}}")
            parts.append(value := self.typed(operand, node))
            if isinstance(value.type, t.Scalar):
                self.fold(lambda: format(value.type.convert(0), spec), [], node)
            elif spec:
                raise self.error(node, "A format is for one number. Print the parts one by one.")
            return f"{{:{spec}}}"

        return [ir.Print(parts, " ".join(map(template, call.args)))]

    def copy(self, call: ast.Call) -> list[ir.Stmt]:
        self.count("copy", call.args, 2, call)
        target, value = (self.typed(self.expression(arg), arg) for arg in call.args)
        if not t.by_reference(target.type) or target.type != value.type:
            kinds = f"{target.type} and {value.type}"
            raise self.error(call, f"`copy` takes two arrays or two records of one type, not {kinds}.")
        self.write_to(target, call.args[0])
        before: list[ir.Stmt] = []
        if ir.has_effects(target) or ir.has_effects(value):
            target = self.settle(target, before)
        return [*before, ir.Copy(target, value)]

    def on_Assign(self, node: ast.Assign) -> list[ir.Stmt]:
        target = node.targets[0]
        if (made := self.made_type(node.value)) and len(node.targets) == 1:
            assert isinstance(node.value, ast.Call)
            return self.make(target, made, node.value)
        value = self.expression(node.value)
        body: list[ir.Stmt] = []
        if len(node.targets) > 1:
            value = self.keep(value, body)
        for target in node.targets:
            body += self.assign(target, value, node.value)
        return body

    def on_AnnAssign(self, node: ast.AnnAssign) -> list[ir.Stmt]:
        if not isinstance(node.target, ast.Name):
            raise self.error(node, "Only a variable takes a type here. Remove the annotation.")
        kind = self.chip_type(self.static(node.annotation, "A type"), node.annotation)
        if t.by_reference(kind) and node.value is None:
            return self.make(node.target, kind, None)
        if t.by_reference(kind) and node.value and (made := self.made_type(node.value)):
            if made != kind:
                raise self.error(node.value, f"This is {made}, where {kind} is needed.")
        elif not t.by_reference(kind):
            if node.target.id in self.untyped:
                self.learnt.setdefault(node.target.id, kind)
            else:
                self.declare(node.target, kind)
        if node.value is None:
            return []
        return self.on_Assign(ast.Assign([node.target], node.value, lineno=node.lineno))

    def on_AugAssign(self, node: ast.AugAssign) -> list[ir.Stmt]:
        current, change = self.expression(node.target), self.expression(node.value)
        if isinstance(node.target, ast.Name):
            return self.assign(node.target, self.operate(node.op, [current, change], node), node)
        body: list[ir.Stmt] = []
        place = self.place(node.target)
        if ir.has_effects(place) or (isinstance(change, ir.Expr) and ir.has_effects(change)):
            place = self.settle(place, body)
        value = self.coerce(self.operate(node.op, [place, change], node), place.type, node)
        return [*body, ir.Assign(place, value)]

    def keep(self, operand: Operand, body: list[ir.Stmt]) -> Operand:
        """Work `operand` out now, into a temporary that later assignments cannot disturb."""
        if isinstance(operand, Group):
            return Group([self.keep(item, body) for item in operand.items])
        if isinstance(operand, Static | ir.Const):
            return operand
        value = self.typed(operand, self.source.tree)
        if t.by_reference(value.type):
            return self.settle(value, body)
        kept, _ = self.once(value)
        body.append(ir.Assign(kept, value))
        return kept

    def settle(self, place: ir.Expr, body: list[ir.Stmt]) -> ir.Expr:
        """`place` with its indices worked out now."""
        if isinstance(place, ir.Field):
            return ir.Field(place.type, self.settle(place.base, body), place.name)
        if isinstance(place, ir.Index):
            base = self.settle(place.base, body)
            return ir.Index(place.type, base, self.typed(self.keep(place.index, body), place.node), place.node)
        return place

    def declare(self, node: ast.Name, kind: t.Type, flash: bool = False, owns: bool = False) -> ir.Local:
        local = self.variables.setdefault(node.id, ir.Local(node.id, kind, flash, owns))
        if isinstance(local, Static) or (local.type, local.flash, local.owns) != (kind, flash, owns):
            raise self.error(node, f"`{node.id}` already holds another kind of value. Use a new name.")
        return local

    def make(self, target: ast.expr, kind: t.Type, call: ast.Call | None) -> list[ir.Stmt]:
        try:
            storable(kind)
        except ChipTypeError as error:
            raise self.error(call or target, str(error)) from None
        if call and (call.args or call.keywords):
            raise self.error(call, "A new array or record starts at zero. Make it with (), then fill it.")
        if not isinstance(target, ast.Name):
            place = self.coerce(self.expression(target), kind, target)
            self.write_to(place, target)
            return [ir.Zero(place)]
        local = self.declare(target, kind, owns=True)
        self.assigned.add(target.id)
        return [ir.Zero(ir.Var(kind, local))]

    def assign(self, target: ast.expr, value: Operand, at: ast.AST) -> list[ir.Stmt]:
        if isinstance(target, ast.Tuple):
            return self.unpack(target, value, at)
        if isinstance(target, ast.Name):
            return self.assign_variable(target, value, at)
        body: list[ir.Stmt] = []
        place = self.place(target)
        stored: Any = self.coerce(value, place.type, at)
        moves = any(can_change(node.index) for node in ir.walk(place) if isinstance(node, ir.Index))
        if ir.has_effects(place) or (moves and ir.has_effects(stored)):
            stored = self.keep(stored, body)
        return [*body, ir.Assign(place, stored)]

    def place(self, target: ast.expr) -> ir.Expr:
        place = self.expression(target)
        if not isinstance(place, ir.Index | ir.Field):
            raise self.error(target, "This is a constant, so it cannot be changed.")
        if t.by_reference(place.type):
            raise self.error(target, _COPY_ADVICE)
        if not t.by_reference(place.base.type):
            raise self.error(target, "A vector or a tuple cannot be changed. Make a new one: vec2(x, v.y).")
        self.write_to(place, target)
        return place

    def assign_variable(self, target: ast.Name, value: Operand, at: ast.AST) -> list[ir.Stmt]:
        name = target.id
        if name in self.counters:
            raise self.error(target, f"The loop sets `{name}`. Use another name, or a `while` loop.")
        default = default_type(value)
        if name not in self.variables and name in self.learnt:
            self.declare(target, self.learnt[name])
        elif name not in self.variables and default not in (None, t.BOOL):
            self.declare(target, default)
            self.untyped.add(name)
        known = self.variables.get(name)
        if isinstance(known, ir.Local) and not t.by_reference(known.type):
            local = known
            if name in self.untyped and default != local.type and default != t.I16:
                self.learnt.setdefault(name, self.typed(value, at).type)
            stored = self.coerce(value, local.type, at, firm=name not in self.untyped)
        else:
            stored = self.typed(value, at)
            refers = t.by_reference(stored.type)
            if refers and (not isinstance(stored, ir.Index | ir.Field) or (known and not _is_alias(known))):
                raise self.error(at, _COPY_ADVICE)
            local = self.declare(target, stored.type, refers and ir.in_flash(stored))
            if refers:
                base = ir.root(stored)
                local.refers_to.add(base.local if isinstance(base, ir.Var) else local)
        self.assigned.add(name)
        return [ir.Assign(ir.Var(local.type, local), stored)]

    def unpack(self, target: ast.Tuple, value: Operand, at: ast.AST) -> list[ir.Stmt]:
        body: list[ir.Stmt] = []
        if isinstance(value, Group):
            items = value.items
            names = {node.id for node in ast.walk(target) if isinstance(node, ast.Name)}
            read = {node.id for node in ast.walk(at) if isinstance(node, ast.Name)}
            if names & read or not all(isinstance(item, ast.Name) for item in target.elts):
                items = [self.keep_for(to, item, body) for to, item in zip(target.elts, items, strict=False)]
                items += value.items[len(items) :]
        else:
            whole = self.typed(value, at)
            if not isinstance(whole.type, t.TupleType):
                raise self.error(at, f"This is one {whole.type}, so it cannot be unpacked.")
            kept = self.typed(self.keep(whole, body), at)
            items = [self.part(kept, name) for name in whole.type.fields]
        if len(items) != len(target.elts):
            raise self.error(target, f"There are {len(items)} values for these {len(target.elts)} names.")
        for item_target, item in zip(target.elts, items, strict=True):
            if getattr(item_target, "id", "") != "_" or isinstance(value, Group):
                body += self.assign(item_target, item, at)
        return body

    def keep_for(self, target: ast.expr, item: Operand, body: list[ir.Stmt]) -> Operand:
        """Like `keep`, but an untyped item takes the type of the target that it is meant for."""
        if default_type(item) and not isinstance(item, Static) and not isinstance(target, ast.Tuple):
            fresh = isinstance(target, ast.Name) and target.id not in self.assigned
            if not fresh and isinstance(current := self.expression(target), ir.Expr):
                item = self.coerce(item, current.type, target)
        return self.keep(item, body)

    def on_Return(self, node: ast.Return) -> list[ir.Stmt]:
        value = self.expression(node.value) if node.value else Static(None)
        self.reachable = False
        if (isinstance(value, Static) and value.value is None) != (self.result == t.VOID):
            if self.result == t.VOID:
                raise self.error(node, "Say what type this returns in the `def` line, as in `-> i16:`.")
            raise self.error(node, f"This function must return {self.result}.")
        return [ir.Return(None if self.result == t.VOID else self.coerce(value, self.result, node.value or node))]

    def on_Break(self, node: ast.Break) -> list[ir.Stmt]:
        self.breaks[-1].append(set(self.assigned))
        self.reachable = False
        return [ir.Jump("break")]

    def on_Continue(self, node: ast.Continue) -> list[ir.Stmt]:
        self.reachable = False
        return [ir.Jump("continue")]

    def merge(self, paths: list[set[str]]) -> None:
        self.reachable = bool(paths)
        self.assigned = set.intersection(*paths) if paths else self.assigned

    def on_If(self, node: ast.If) -> list[ir.Stmt]:
        test = self.condition(node.test)
        if isinstance(test, Static):
            middle, end = node.body[-1].end_lineno or 0, node.end_lineno or 0
            self.dropped_lines |= set(range(middle + 1, end + 1) if test.value else range(node.lineno, middle + 1))
            return self.block(node.body if test.value else node.orelse)
        before, paths, branches = self.assigned, [], []
        for nodes in (node.body, node.orelse):
            self.merge([before])
            branches.append(self.block(nodes))
            paths += [self.assigned] * self.reachable
        self.merge(paths)
        return [ir.If(test, *branches)]

    def loop_body(self, nodes: list[ast.stmt], exits: list[set[str]]) -> list[ir.Stmt]:
        self.breaks.append(exits)
        body = self.block(nodes)
        self.merge(self.breaks.pop())
        return body

    def on_While(self, node: ast.While) -> list[ir.Stmt]:
        test = self.condition(node.test)
        if isinstance(test, Static):
            return [ir.While(ir.Const(t.BOOL, True), self.loop_body(node.body, []))] if test.value else []
        return [ir.While(test, self.loop_body(node.body, [set(self.assigned)]))]

    def on_For(self, node: ast.For) -> list[ir.Stmt]:
        call, target = node.iter, node.target
        callee = self.expression(call.func) if isinstance(call, ast.Call) else None
        counts = isinstance(callee, Static) and callee.value is range and isinstance(target, ast.Name)
        if not (counts and isinstance(call, ast.Call) and 1 <= len(call.args) <= 3 and not call.keywords):
            raise self.error(call, "A chip loop counts. Write `for i in range(len(xs)):` and use xs[i].")
        assert isinstance(target, ast.Name)
        name = target.id
        if name in self.assigned and name != "_":
            raise self.error(target, f"`{name}` is in use here. Give the loop a name of its own.")
        step = self.static(call.args[2], "A loop's step") if len(call.args) == 3 else 1
        bounds = [self.expression(arg) for arg in call.args[:2]]
        bounds = [Static(0), *bounds][-2:]
        difference = self.typed(self.uniform("-", bounds, call), call)
        if not t.is_integer(difference.type):
            raise self.error(call, "`range` counts in whole numbers. Convert with i16(...).")
        if not isinstance(step, int) or not 0 < abs(step) <= difference.type.max:
            raise self.error(call, f"A loop's step is a whole number that fits {difference.type}, and not 0.")
        before: list[ir.Stmt] = []
        while isinstance(difference, ir.Let):
            before.append(ir.Assign(ir.Var(difference.local.type, difference.local), difference.value))
            difference = difference.body
        assert isinstance(difference, ir.Operation)
        counter = ir.Local(name, difference.type)
        outer = (self.variables.get(name), set(self.untyped), set(self.counters))
        exits = [set(self.assigned)]
        self.variables[name] = counter
        self.untyped.discard(name)
        self.counters.add(name)
        self.assigned.add(name)
        body = self.loop_body(node.body, exits)
        del self.variables[name]
        self.variables |= {name: outer[0]} if outer[0] else {}
        self.untyped |= outer[1]
        self.counters = outer[2]
        return [*before, ir.For(counter, difference.args[0], difference.args[1], step, body)]


_COPY_ADVICE = (
    "Python would share this array or record where C would copy it. "
    "Make the target first, then write copy(target, source)."
)


def _is_alias(variable: ir.Local | Static) -> bool:
    return isinstance(variable, ir.Local) and bool(variable.refers_to)
