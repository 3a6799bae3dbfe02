"""Which memory a name for a part stands for, and which memory a statement writes."""

from collections.abc import Iterator

from labkit.compiler import ir
from labkit.compiler import types as t
from labkit.compiler.check.operands import Replace


def type_at(way: ir.Way) -> t.Type:
    kind = way.root.type
    for step in way.steps:
        kind = kind.item if isinstance(kind, t.ArrayType) else kind.fields[str(step)]  # type: ignore[union-attr]
    return kind


def may_hold(whole: ir.Way, part: ir.Way) -> bool:
    """Whether `part` may be `whole`, or lie inside it."""
    if whole.root is not part.root:
        linked = (whole.root.shared or part.root.shared) and not (whole.root.owns or part.root.owns)
        # Only the types can tell, and a number is known by the array or the record that it is in.
        known = part if t.by_reference(type_at(part)) else part._replace(steps=part.steps[:-1])
        return linked and t.contains(type_at(whole), type_at(known))
    pairs = zip(whole.steps, part.steps, strict=False)
    return len(whole.steps) <= len(part.steps) and all(a == b or a is None or b is None for a, b in pairs)


def may_overlap(a: ir.Way, b: ir.Way) -> bool:
    return may_hold(a, b) or may_hold(b, a)


class Places:
    def __init__(self, body: list[ir.Stmt]) -> None:
        self.pointed_at: dict[ir.Local, list[ir.Expr]] = {}
        for node in ir.walk(*body):
            match node:
                case ir.Assign(target=ir.Var(local=local), value=value) | ir.Let(local=local, value=value):
                    if t.by_reference(local.type):
                        self.pointed_at.setdefault(local, []).append(value)

    def ways(self, place: ir.Expr, through: frozenset[ir.Local] = frozenset()) -> set[ir.Way]:
        """Every way that `place` may be reached from a parameter or from a variable's own memory."""
        match place:
            case ir.Var(local=local) if local in self.pointed_at:
                values = [] if local in through else self.pointed_at[local]
                return {way for value in values for way in self.ways(value, through | {local})}
            case ir.Var(local=local):
                return {ir.Way(local, ())}
            case ir.Field() | ir.Index():
                step = place.name if isinstance(place, ir.Field) else getattr(place.index, "value", None)
                step = step if isinstance(step, str | int) else None
                return {ir.Way(way.root, (*way.steps, step)) for way in self.ways(place.base, through)}
        return set()

    def replaced(self, *nodes: ir.Stmt | ir.Expr) -> set[ir.Way]:
        """Where `nodes` put a new array or record in the place of an old one."""
        found: set[ir.Way] = set()
        for node in ir.walk(*nodes):
            if isinstance(node, Replace):
                found |= self.ways(node.target)
            elif isinstance(node, ir.Call):
                found.update(self._in_caller(node, node.function.replaced))
        return found

    def changed(self, *nodes: ir.Stmt | ir.Expr) -> set[ir.Way]:
        """Where `nodes` write to an array or a record that stays the same one."""
        found: set[ir.Way] = set()
        for node in nodes:
            inner = self.changed(*ir.children(node))
            if isinstance(node, Replace):
                own = self.ways(node.target)
                inner = {way for way in inner if not any(way.root is new.root and may_hold(new, way) for new in own)}
            elif isinstance(node, ir.Call):
                inner.update(self._in_caller(node, node.function.changed))
            elif isinstance(node, ir.Copy | ir.Zero) or (
                isinstance(node, ir.Assign) and not isinstance(node.target, ir.Var)
            ):
                inner |= self.ways(node.target)
            found |= inner
        return found

    def _in_caller(self, call: ir.Call, ways: frozenset[ir.Way]) -> Iterator[ir.Way]:
        for way in ways:
            for outer in self.ways(call.args[call.function.params.index(way.root)]):
                yield ir.Way(outer.root, outer.steps + way.steps)
