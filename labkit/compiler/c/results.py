"""Names for the parts of the tuples that functions return."""

from dataclasses import dataclass

from labkit.compiler import ir
from labkit.compiler import types as t


@dataclass(frozen=True, repr=False)
class Result:
    """One function's tuple, as a structure of its own. Elsewhere, all tuples of the same types share one."""

    function: str
    plain: t.TupleType
    names: tuple[str, ...]

    @property
    def fields(self) -> dict[str, t.Type]:
        return self.plain.fields

    def __repr__(self) -> str:
        return f"{self.function}_result"


def result_of(function: ir.Function, unpacked_as: dict[str, str]) -> Result | t.Type:
    """A part is named for what the function returns there, or else for what its first caller unpacks it into."""
    kind = function.result
    values = [_innermost(node.value) for node in ir.walk(*function.body) if isinstance(node, ir.Return) and node.value]
    tuples = [value.args for value in values if isinstance(value, ir.Operation) and value.op == "tuple"]
    if not isinstance(kind, t.TupleType) or kind.name or not tuples or len(tuples) < len(values):
        return kind
    names = tuple(
        next(filter(None, map(_name_of, parts)), unpacked_as.get(field, field))
        for field, *parts in zip(kind.fields, *tuples, strict=True)
    )
    return kind if names == tuple(kind.fields) else Result(function.name, kind, names)


def unpackings(function: ir.Function) -> dict[ir.Function, dict[str, str]]:
    """For each function whose tuple this one unpacks, the names that its parts get."""
    callees: dict[ir.Local, ir.Function] = {}
    found: dict[ir.Function, dict[str, str]] = {}
    for node in ir.walk(*function.body):
        match node:
            case ir.Assign(target=ir.Var(local=local), value=ir.Call(function=callee)):
                callees[local] = callee
            case ir.Assign(value=ir.Field(base=ir.Var(local=local), name=field)) if local in callees:
                found.setdefault(callees[local], {}).setdefault(field, _name_of(node.target) or field)
    return found


def _innermost(value: ir.Expr) -> ir.Expr:
    return _innermost(value.body) if isinstance(value, ir.Let) else value


def _name_of(value: ir.Expr) -> str:
    match value:
        case ir.Var(local=local) if not local.temporary:
            return local.name
        case ir.Field(base=base, name=name) if isinstance(base.type, t.RecordType):
            return name
        case ir.Operation(op="cast", args=[inner]):
            return _name_of(inner)
    return ""
