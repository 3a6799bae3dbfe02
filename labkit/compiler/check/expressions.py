"""Names, attributes, subscripts and conditions."""

import ast
import builtins
import difflib
import inspect
from collections.abc import Callable
from typing import Any, TypeVar

import labkit
from labkit.compiler import ir
from labkit.compiler import types as t
from labkit.compiler.check.operands import Group, Open, Operand, Static
from labkit.compiler.check.operators import Operators
from labkit.compiler.source import DefinedLater, Source
from labkit.compiler.values import ChipTypeError, annotated_type

MISSING = object()


def outside_value(function: Any, name: str) -> Any:
    """What `name` means now in the scopes around `function`."""
    if name in function.__code__.co_freevars:
        try:
            return function.__closure__[function.__code__.co_freevars.index(name)].cell_contents
        except ValueError:
            return MISSING
    return function.__globals__.get(name, vars(builtins).get(name, MISSING))


def did_you_mean(name: str, known: Any) -> str:
    return "".join(f" Did you mean `{close}`?" for close in difflib.get_close_matches(name, list(known), 1))


class Expressions(Operators):
    def __init__(self, function: Any, source: Source, learnt: dict[str, t.Scalar]) -> None:
        super().__init__(source)
        self.function = function
        self.learnt = learnt  # types that earlier passes found for variables that start as plain numbers
        self.variables: dict[str, ir.Local | Static] = {}
        self.untyped: set[str] = set()
        self.assigned: set[str] = set()  # on every path to here
        self.type_variables: dict[Any, t.Type] = {}
        self.bindings: dict[Any, tuple[Callable[[], Any], Any]] = {}

    def expression(self, node: ast.expr) -> Operand:
        visit = getattr(self, f"on_{type(node).__name__}", None)
        if visit is None:
            raise self.error(node, "This has no meaning on a chip. Text with values in it is only for print.")
        return visit(node)

    def bind(self, key: Any, look_up: Callable[[], Any]) -> Any:
        self.bindings[key] = (look_up, value := look_up())
        if isinstance(value, list):  # which can change without becoming another object
            items = list(value)
            self.bindings[key, list] = (lambda: list(map(id, value)) == list(map(id, items)), True)
        return value

    def chip_type(self, annotation: Any, node: ast.AST) -> Any:
        """The type that `annotation` means, with this specialisation's type variables filled in."""
        try:
            kind = annotated_type(annotation)
        except ChipTypeError as error:
            raise self.error(node, str(error)) from None
        if isinstance(kind, TypeVar):
            if kind not in self.type_variables:
                raise self.error(node, f"No parameter says what {kind.__name__} is. Annotate one with it.")
            return self.type_variables[kind]
        if isinstance(kind, t.ArrayType):
            return t.ArrayType(self.chip_type(kind.item, node), kind.length)
        if isinstance(kind, t.TupleType):
            return t.TupleType(tuple(self.chip_type(item, node) for item in kind.items), kind.name)
        return kind

    def static(self, node: ast.expr, what: str) -> Any:
        def plain(operand: Operand) -> Any:
            if isinstance(operand, Group):
                return tuple(map(plain, operand.items))
            if not isinstance(operand, Static | ir.Const):
                raise self.error(node, f"{what} must be known before the program runs. Use a constant.")
            return operand.value

        return plain(self.expression(node))

    def on_Constant(self, node: ast.Constant) -> Operand:
        text = self.source.text(node).replace("_", "")
        return Static(node.value, spelling=text if text.lower().startswith("0x") else "")

    def on_Tuple(self, node: ast.Tuple) -> Operand:
        return Group([self.expression(item) for item in node.elts])

    def on_Name(self, node: ast.Name) -> Operand:
        name, function = node.id, self.function
        if name in function.__code__.co_varnames:
            return self.variable(node)
        if name == self.source.name:
            raise self.error(node, "A chip function cannot call itself: the stack is too small. Use a loop.")
        value = self.bind((function, name), lambda: outside_value(function, name))
        if value is MISSING:
            known = [other for other in (*self.variables, *function.__globals__) if not other.startswith("_")]
            hint = f" Import it: `from labkit import {name}`." if name in labkit.__all__ else did_you_mean(name, known)
            message = f"`{name}` is not defined.{hint or ' Run the cell that makes it.'}"
            if self.source.defines_later(name):
                raise DefinedLater(self.source.point(node, message))
            raise self.error(node, message)
        return self.lift(value, name, node)

    def variable(self, node: ast.Name) -> Operand:
        name = node.id
        if name not in self.assigned:
            if name not in self.variables and isinstance(self.function.__globals__.get(name), int | float):
                raise self.error(
                    node,
                    f"`{name}` has no value here: since this function assigns to it, it is not the `{name}` outside. "
                    "Keep a value that outlasts a call in a record, and pass that as a parameter.",
                )
            raise self.error(
                node,
                f"`{name}` may have no value here. Give it one earlier, outside any `if` or loop. "
                "(A for loop's own variable ends with its loop.)",
            )
        local = self.variables[name]
        if isinstance(local, Static):
            return local
        if name not in self.untyped:
            return ir.Var(local.type, local)

        def build(kind: t.Scalar, firm: bool) -> ir.Expr:
            if firm or kind != local.type:
                self.learnt.setdefault(name, kind)
            return ir.Var(kind, local)

        return Open(build, local.type)

    def on_Attribute(self, node: ast.Attribute) -> Operand:
        base, name = self.expression(node.value), node.attr
        if isinstance(base, Static):
            owner = base.value
        else:
            value = self.typed(base, node.value)
            fields = getattr(value.type, "fields", {})
            if name in fields:
                return self.part(value, name)
            owner = getattr(value.type, "python", None)
            if owner is None or not hasattr(owner, name):
                hint = did_you_mean(name, fields) or (f" It has: {', '.join(fields)}." if fields else "")
                if isinstance(value.type, t.ArrayType):
                    hint = " An array has only its items and len(xs)."
                raise self.error(node, f"{value.type} has no field `{name}`.{hint}")
        found = self.bind((id(owner), name), lambda: getattr(owner, name, MISSING))
        if found is MISSING and isinstance(owner, type) and name in inspect.get_annotations(owner):
            message = f"`{owner.__name__}` is the class. Write the name of one such record before `.{name}`."
            raise self.error(node, message)
        if found is MISSING:
            raise self.error(node, f"There is no `{name}` here.{did_you_mean(name, dir(owner))}")
        return self.lift(found, name if isinstance(base, Static) else f"{owner.__name__}_{name}", node)

    def part(self, value: ir.Expr, name: str) -> ir.Expr:
        return ir.Field(value.type.fields[name], value, name)

    def on_Subscript(self, node: ast.Subscript) -> Operand:
        base = self.expression(node.value)
        if isinstance(base, Static) and isinstance(base.value, dict):
            raise self.error(node, "A chip has no dicts. Look this up outside the function, or use a record.")
        if isinstance(base, Static) and isinstance(base.value, type):
            key = self.static(node.slice, "An array's length")
            return self.fold(lambda generic: generic[key], [base], node)
        for index in node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]:
            base = self.item(base, index, node)
        return base

    def item(self, base: Operand, index_node: ast.expr, node: ast.AST) -> Operand:
        index = self.integer(self.expression(index_node), index_node, "An index")
        value: Any = base if isinstance(base, Group) else self.typed(base, node)
        if isinstance(value, Group) or isinstance(value.type, t.TupleType):
            if not isinstance(index, ir.Const):
                raise self.error(node, "A tuple takes a constant index. Use an array: np.array(xs, np.int16).")
            if isinstance(value, Group):
                return value.items[self.position(index.value, len(value.items), node)]
            names = list(value.type.fields)
            return self.part(value, names[self.position(index.value, len(names), node)])
        if not isinstance(value.type, t.ArrayType):
            raise self.error(node, f"This is {value.type}, not an array, so it takes no index.")
        length = value.type.length or 0
        if isinstance(index, ir.Const) and -length <= index.value < 0:
            index = self.integer(Static(length + index.value), node, "An index")
        return ir.Index(value.type.item, value, index, node)

    def position(self, index: int, length: int, node: ast.AST) -> int:
        if not -length <= index < length:
            raise self.error(node, f"Index {index} is outside these {length} values.")
        return index

    def on_BinOp(self, node: ast.BinOp) -> Operand:
        return self.operate(node.op, [self.expression(node.left), self.expression(node.right)], node)

    def on_UnaryOp(self, node: ast.UnaryOp) -> Operand:
        if isinstance(node.op, ast.Not):
            test = self.condition(node.operand)
            return Static(not test.value) if isinstance(test, Static) else ir.Operation(t.BOOL, "not", [test])
        operand = self.expression(node.operand)
        return operand if isinstance(node.op, ast.UAdd) else self.operate(node.op, [operand], node)

    def on_Compare(self, node: ast.Compare) -> Operand:
        def chain(left: Operand, links: list[tuple[ast.cmpop, ast.expr]]) -> Operand:
            (op, right_node), *rest = links
            right = self.expression(right_node)
            if isinstance(op, ast.Is | ast.IsNot) and isinstance(right, Static) and right.value is None:
                return Static((isinstance(left, Static) and left.value is None) == isinstance(op, ast.Is))
            if rest and isinstance(right, ir.Expr) and any(isinstance(n, ir.Call) for n in ir.walk(right)):
                kept, local = self.once(right)
                first = self.operate(op, [left, ir.Let(right.type, local, right, kept)], node)
                return self.join("and", [first, chain(kept, rest)], node)
            first = self.operate(op, [left, right], node)
            return self.join("and", [first, chain(right, rest)], node) if rest else first

        return chain(self.expression(node.left), list(zip(node.ops, node.comparators, strict=True)))

    def join(self, op: str, tests: list[Operand], node: ast.AST) -> ir.Expr | Static:
        needed = [test for test in tests if not isinstance(test, Static) or test.value == (op == "or")]
        if not needed or isinstance(needed[0], Static):
            return Static((op == "or") == bool(needed))
        args = [self.coerce(test, t.BOOL, node) for test in needed]
        return args[0] if len(args) == 1 else ir.Operation(t.BOOL, op, args)

    def on_BoolOp(self, node: ast.BoolOp, as_condition: bool = False) -> ir.Expr | Static:
        op = "or" if isinstance(node.op, ast.Or) else "and"
        tests: list[Operand] = []
        for value in node.values:
            if not as_condition and self.typed(self.expression(value), value).type != t.BOOL:
                raise self.error(value, f"`{op}` joins bools here. Compare first, as in `x != 0`.")
            tests.append(test := self.condition(value))
            if isinstance(test, Static) and test.value == (op == "or"):
                break
        return self.join(op, tests, node)

    def condition(self, node: ast.expr) -> ir.Expr | Static:
        if isinstance(node, ast.BoolOp):
            return self.on_BoolOp(node, as_condition=True)
        return self.truth(self.expression(node), node)

    def on_IfExp(self, node: ast.IfExp) -> Operand:
        test = self.condition(node.test)
        if isinstance(test, Static):
            return self.expression(node.body if test.value else node.orelse)
        branches = [self.expression(node.body), self.expression(node.orelse)]
        return self.uniform("select", branches, node, lambda values: [test, *values])
