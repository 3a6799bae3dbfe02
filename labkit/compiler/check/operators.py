"""The typing rules of operators."""

import ast
import operator
from collections.abc import Callable
from typing import Any

from labkit.compiler import ir
from labkit.compiler import types as t
from labkit.compiler.check.operands import Group, Open, Operand, Static, Typer, default_type, is_number

OPERATORS: dict[type, tuple[str, Callable[..., Any]]] = {
    ast.Add: ("+", operator.add), ast.Sub: ("-", operator.sub), ast.Mult: ("*", operator.mul),
    ast.Div: ("/", operator.truediv), ast.FloorDiv: ("//", operator.floordiv), ast.Mod: ("%", operator.mod),
    ast.Pow: ("**", operator.pow), ast.MatMult: ("@", operator.matmul),
    ast.LShift: ("<<", operator.lshift), ast.RShift: (">>", operator.rshift),
    ast.BitAnd: ("&", operator.and_), ast.BitOr: ("|", operator.or_), ast.BitXor: ("^", operator.xor),
    ast.Eq: ("==", operator.eq), ast.NotEq: ("!=", operator.ne), ast.Lt: ("<", operator.lt),
    ast.LtE: ("<=", operator.le), ast.Gt: (">", operator.gt), ast.GtE: (">=", operator.ge),
    ast.USub: ("neg", operator.neg), ast.Invert: ("~", operator.invert),
}  # fmt: skip
COMPARISONS = {"==", "!=", "<", "<=", ">", ">="}
_FOR_FLOATS = {"+", "-", "*", "/", "neg", "abs", "min", "max", "select", *COMPARISONS}
_FOR_BOOLS = {"&", "|", "^", "==", "!=", "select"}
_VECTOR_HELPERS = {
    "+": "add",
    "-": "sub",
    "*": "mul",
    "/": "div",
    "neg": "neg",
    "abs": "abs",
    "min": "min",
    "max": "max",
}
_LARGEST_FOLDED_POWER = 1024


def _as_mask(operand: Operand, kind: t.Scalar) -> Operand:
    """`flags & ~4` clears a bit of an unsigned number just as in Python, although ~4 is -5."""
    value = operand.value if isinstance(operand, Static) else None
    if isinstance(value, int) and kind.integer and not kind.signed and ~kind.max <= value < 0:
        return Static(value & kind.max, spelling=f"0x{value & kind.max:X}")
    return operand


class Operators(Typer):
    def call_chip(self, function: Any, args: dict[str, Operand], node: ast.AST) -> ir.Expr:
        raise NotImplementedError

    def fold(self, function: Callable[..., Any], operands: list[Any], node: ast.AST) -> Operand:
        """Work a result out now, with Python's own arithmetic."""
        try:
            return self.lift(function(*(operand.value for operand in operands)), "", node)
        except (ArithmeticError, TypeError, ValueError) as error:
            raise self.error(node, f"This cannot be worked out: {str(error).rstrip('.')}.") from None

    def operate(self, syntax: ast.AST, operands: list[Operand], node: ast.AST) -> Operand:
        if type(syntax) not in OPERATORS:
            raise self.error(node, "A chip compares with == != < <= > >=. Join several tests with `or`.")
        op, function = OPERATORS[type(syntax)]
        if all(isinstance(operand, Static) for operand in operands):
            last: Any = operands[-1]
            if op in ("**", "<<") and is_number(last) and last.value > _LARGEST_FOLDED_POWER:
                raise self.error(node, "This number is too large for any chip type.")
            return self.fold(function, operands, node)
        if op in ("**", "@"):
            others = " A power of two is `1 << n`, and a root is sqrt(x)." * (op == "**")
            raise self.error(node, f"A chip has no `{op}`. Multiply it out, as in `x * x`.{others}")
        if any(isinstance(operand, Static) and isinstance(operand.value, str) for operand in operands):
            raise self.error(
                node, 'Text takes no operators. A letter\'s number is ord("a"); to print, use f"x is {x}".'
            )
        if op in ("<<", ">>"):
            count = self.integer(operands[1], node, "A shift count")
            return self.uniform(op, operands[:1], node, lambda values: [*values, count])
        return self.elementwise(op, operands, node)

    def elementwise(self, op: str, operands: list[Operand], node: ast.AST) -> Operand:
        if any(isinstance(operand, ir.Expr) and t.is_vector(operand.type) for operand in operands):
            return self.vector(op, operands, node)
        return self.uniform(op, operands, node)

    def uniform(
        self, op: str, operands: list[Operand], node: ast.AST,
        arrange: Callable[[list[ir.Expr]], list[ir.Expr]] = list,
    ) -> Operand:  # fmt: skip
        """An operation whose `operands` share one type. `arrange` adds those that need not."""

        def build(kind: Any, firm: bool) -> ir.Expr:
            self.require(op, kind, node)
            given = [_as_mask(operand, kind) for operand in operands] if op == "&" else operands
            args = arrange([self.coerce(operand, kind, node, firm) for operand in given])
            result = t.BOOL if op in COMPARISONS else kind
            if op == "select":
                return ir.Operation(result, op, args, node)
            return self.in_order(args, lambda ordered: ir.Operation(result, op, ordered, node))

        typed = [o for o in operands if default_type(o) in (None, t.BOOL)]
        if op == "select":  # a written tuple takes the other branch's type
            typed = [o for o in typed if not isinstance(o, Group)] or typed[:1]
        kinds = list(dict.fromkeys(self.typed(operand, node).type for operand in typed))
        if len(kinds) > 1:
            widest = max(kinds, key=lambda kind: (kind == t.F32, kind.dtype.itemsize, kind != t.BOOL))
            hint = f"Nothing widens by itself: cast one side, as in {widest}(...)."
            scalars = all(isinstance(kind, t.Scalar) for kind in kinds)
            raise self.error(node, f"This mixes {kinds[0]} and {kinds[1]}. {hint * scalars}".strip())
        if kinds:
            return build(kinds[0], True)
        default = t.F32 if t.F32 in map(default_type, operands) else t.I16
        return build(default, False) if op in COMPARISONS else Open(build, default)

    def require(self, op: str, kind: t.Type, node: ast.AST) -> None:
        if op == "select" and not t.by_reference(kind):
            return
        if not isinstance(kind, t.Scalar):
            raise self.error(node, f"This works on numbers, not on a whole {kind}. Take one part at a time.")
        if kind == t.BOOL and op not in _FOR_BOOLS:
            raise self.error(node, "This is arithmetic on a bool. Make it a number first, as in u8(flag).")
        if kind == t.F32 and op not in _FOR_FLOATS:
            hint = {"//": "Write floor(a / b).", "%": "Write a - b * floor(a / b)."}
            otherwise = "Convert with i32(...) first."
            raise self.error(node, f"`{op}` is for integers, not f32. {hint.get(op, otherwise)}")
        if kind.integer and op == "/":
            raise self.error(
                node, "`/` is for f32. Write `a // b` to round down, or trunc_div(a, b) to round as C does."
            )

    def vector(self, op: str, operands: list[Operand], node: ast.AST) -> ir.Expr:
        from labkit.compiler import vectors  # chip functions themselves, so they import the checker

        if op not in _VECTOR_HELPERS:
            raise self.error(node, f"Vectors have + - * /, abs, min and max, but no `{op}`. Use their .x, .y and .z.")
        kinds = [o.type if isinstance(o, ir.Expr) and t.is_vector(o.type) else None for o in operands]
        kind = next(filter(None, kinds))
        args = [
            self.coerce(operand, kind, node)
            if own
            else self.call_chip(getattr(vectors, f"{kind}_of"), {"s": operand}, node)
            for operand, own in zip(operands, kinds, strict=True)
        ]
        helper = getattr(vectors, f"{kind}_{_VECTOR_HELPERS[op]}")
        return self.call_chip(helper, dict(zip("ab", args, strict=False)), node)

    def truth(self, operand: Operand, node: ast.AST) -> ir.Expr | Static:
        if isinstance(operand, Static) and not callable(operand.value):
            return Static(bool(operand.value))
        value = self.typed(operand, node)
        if not isinstance(value.type, t.Scalar):
            raise self.error(node, f"A whole {value.type} is neither true nor false. Test a part of it.")
        if isinstance(value, ir.Const):
            return Static(bool(value.value))
        return value if value.type == t.BOOL else ir.Operation(t.BOOL, "cast", [value], node)

    def cast(self, operand: Operand, kind: t.Scalar, node: ast.AST) -> ir.Expr:
        if isinstance(operand, Static | ir.Const) and isinstance(operand.value, int | float):
            converted = kind.convert(operand.value)
            same = converted == operand.value
            return ir.Const(kind, converted, operand.name * same, operand.spelling * same)
        value = self.typed(operand, node)
        if not isinstance(value.type, t.Scalar):
            raise self.error(node, f"Only a number can be cast to {kind}, and this is {value.type}.")
        return value if value.type == kind else ir.Operation(kind, "cast", [value], node)
