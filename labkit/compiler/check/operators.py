"""What each operator does to each kind of operand."""

import ast
import enum
import operator
from collections.abc import Callable

from labkit.compiler import ir
from labkit.compiler import types as t
from labkit.compiler.check import arithmetic, chip_calls, constants, conversions, texts, widths
from labkit.compiler.check.conversions import coerce, typed
from labkit.compiler.check.operands import (
    UNKNOWN,
    Formula,
    Group,
    Operand,
    Static,
    as_whole,
    constant_of,
    is_bool,
    is_real,
    own_type,
)
from labkit.compiler.check.ordering import in_order
from labkit.compiler.check.scope import Scope
from labkit.compiler.check.spans import Span

# Each operator's name in the checked form, and the word in the name of its Python method.
OPERATORS: dict[type, tuple[str, str]] = {
    ast.Add: ("+", "add"), ast.Sub: ("-", "sub"), ast.Mult: ("*", "mul"), ast.Div: ("/", "truediv"),
    ast.FloorDiv: ("//", "floordiv"), ast.Mod: ("%", "mod"), ast.Pow: ("**", "pow"), ast.MatMult: ("@", "matmul"),
    ast.LShift: ("<<", "lshift"), ast.RShift: (">>", "rshift"),
    ast.BitAnd: ("&", "and"), ast.BitOr: ("|", "or"), ast.BitXor: ("^", "xor"),
    ast.Eq: ("==", "eq"), ast.NotEq: ("!=", "ne"), ast.Lt: ("<", "lt"), ast.LtE: ("<=", "le"),
    ast.Gt: (">", "gt"), ast.GtE: (">=", "ge"), ast.USub: ("neg", "neg"), ast.Invert: ("~", "invert"),
}  # fmt: skip
WORDS = dict(OPERATORS.values()) | {"abs": "abs"}
COMPARISONS = {"==", "!=", "<", "<=", ">", ">="}
_FOR_FLOATS = {"+", "-", "*", "/", "neg", "abs", "min", "max", *COMPARISONS}
_LARGEST_FOLDED_POWER = 1024
_LONGEST_FOLDED_LIST = t.MAX_BYTES

# A rule gives the result of an operator, or None if the operands are not of its kind.
Rule = Callable[[Scope, str, list[Operand], ast.AST], Operand | None]


def operate(scope: Scope, op: str, operands: list[Operand], node: ast.AST) -> Operand:
    """`op` is an operator's name in the checked form, or a built-in that works like one."""
    for rule in RULES:
        if (result := rule(scope, op, operands, node)) is not None:
            return result
    raise scope.error(node, _refusal(scope, op, operands, node))


def _constants(scope: Scope, op: str, operands: list[Operand], node: ast.AST) -> Operand | None:
    values = [constant_of(operand) if isinstance(operand, Static | Group) else UNKNOWN for operand in operands]
    if op not in WORDS or any(value is UNKNOWN for value in values):
        return None
    counts = [value for value in values if isinstance(value, int | float)]
    repeats = op == "*" and len(counts) == 1 and counts[0] > _LONGEST_FOLDED_LIST
    if repeats or (op in ("**", "<<") and len(counts) == 2 and counts[1] > _LARGEST_FOLDED_POWER):
        raise scope.error(node, "This number is too large for any chip type.")
    name = getattr(operands[0], "name", "") if op == "neg" else ""
    negated = name and (name[1:] if name[0] == "-" else f"-{name}")
    return constants.fold(scope, getattr(operator, f"__{WORDS[op]}__"), operands, node, negated)


def _records(scope: Scope, op: str, operands: list[Operand], node: ast.AST) -> Operand | None:
    """A record's class may define operators, as in Python."""
    attempts = [(f"__{WORDS.get(op)}__", operands), (f"__r{WORDS.get(op)}__", operands[::-1])]
    mirrored = {"<": "gt", "<=": "ge", ">": "lt", ">=": "le"}
    attempts += [(f"__{mirrored[op]}__", operands[::-1])] if op in mirrored else []
    for name, args in attempts:
        if function := chip_calls.method_of(scope, own_type(args[0]), name):
            return chip_calls.call(scope, function, args, node)
    if op == "!=" and chip_calls.method_of(scope, own_type(operands[0]), "__eq__"):
        return negation(truth(scope, operate(scope, "==", operands, node), node))
    return None


def _numbers(scope: Scope, op: str, operands: list[Operand], node: ast.AST) -> Operand | None:
    return next(filter(None, (rule(scope, op, operands, node) for rule in NUMBER_RULES)), None)


def _has_parts(operand: Operand) -> bool:
    kind = own_type(operand)
    by_value = isinstance(kind, t.RecordType) and kind.declared.__eq__ is not object.__eq__
    return (
        isinstance(operand, Group) or isinstance(kind, t.TupleType) or (by_value and not isinstance(kind, t.TextType))
    )


def _equal_parts(scope: Scope, op: str, operands: list[Operand], node: ast.AST) -> Operand | None:
    """Tuples, vectors and records are equal if all their parts are."""
    if op not in ("==", "!=") or not all(map(_has_parts, operands)):
        return None
    body: list[ir.Stmt] = []
    ready = [conversions.reusable(scope, operand, body, node) for operand in operands]
    if len(set(map(own_type, ready))) > 1 and any(t.by_reference(own_type(side)) for side in ready):
        return None
    a, b = (side.items if isinstance(side, Group) else conversions.parts(typed(scope, side, node)) for side in ready)
    if len(a) != len(b):
        raise scope.error(node, f"This compares {len(a)} values with {len(b)}.")
    tests = [truth(scope, operate(scope, op, list(pair), node), node) for pair in zip(a, b, strict=True)]
    return conversions.after(scope, body, join("and" if op == "==" else "or", tests), node)


def _symbols(scope: Scope, op: str, operands: list[Operand], node: ast.AST) -> Operand | None:
    """Bools with bools, the members of an enum with one another, and a letter with a text of one letter."""
    kinds = [_symbol_type(operand) for operand in operands]
    letters = all(kind == t.LETTER or as_whole(operand) for kind, operand in zip(kinds, operands, strict=True))
    if letters and op in COMPARISONS and any(isinstance(constant_of(operand), str) for operand in operands):
        kind: t.Type | None = t.LETTER
    else:
        allowed = ("==", "!=", "&", "|", "^") if kinds[0] == t.BOOL else ("==", "!=")
        kind = kinds[0] if len(set(kinds)) == 1 and op in allowed else None
    if kind is None:
        return None
    args = [coerce(scope, operand, kind, node) for operand in operands]
    return in_order(args, lambda ordered: ir.Operation(t.BOOL, op, ordered, node))


def _symbol_type(operand: Operand) -> t.Type | None:
    if is_bool(operand):
        return t.BOOL
    if isinstance(operand, Static) and isinstance(value := operand.value, enum.Enum | str):
        return t.enum_type(type(value)) if isinstance(value, enum.Enum) else t.LETTER if len(value) == 1 else None
    kind = own_type(operand)
    return kind if isinstance(kind, t.EnumType | t.LetterType) else None


def _reals(scope: Scope, op: str, operands: list[Operand], node: ast.AST) -> Operand | None:
    numbers = all(is_real(operand) or as_whole(operand) for operand in operands)
    if not (numbers and op in _FOR_FLOATS and (op == "/" or any(map(is_real, operands)))):
        return None
    args = [coerce(scope, operand, t.F32, node) for operand in operands]
    return in_order(args, lambda ordered: ir.Operation(t.BOOL if op in COMPARISONS else t.F32, op, ordered, node))


def _wholes(scope: Scope, op: str, operands: list[Operand], node: ast.AST) -> Operand | None:
    numbers = [number for operand in operands if (number := as_whole(operand))]
    if len(numbers) < len(operands) or op in ("**", "@"):
        return None
    if op in COMPARISONS:
        args = arithmetic.together(scope, numbers, node)
        return in_order(args, lambda ordered: ir.Operation(t.BOOL, op, ordered, node))
    if op not in ("<<", ">>"):
        return widths.formula(op, numbers, node)
    count = conversions.integer(
        scope, operands[1], getattr(node, "right", None) or getattr(node, "value", node), "A shift count"
    )
    shift = widths.formula(op, numbers[:1], node, count, widths.span(numbers[1]) & Span.of(count.scalar))
    if isinstance(numbers[1], Formula) and not numbers[1].span.fits(count.scalar):  # the count may have wrapped
        shift = widths.formula(op, numbers[:1], node, count, Span.of(count.scalar))
    if shift.named and all(widths.loses_all(shift, kind) for kind in (t.I32, t.U32)):
        raise scope.error(node, "No type has more than 32 bits. The top half of a product is mul_high(a, b).")
    return shift


NUMBER_RULES: list[Rule] = []  # for vectors, powers and fixed point, which build on these. `maths` fills it.
RULES: list[Rule] = [_constants, _records, _equal_parts, _numbers, _symbols, texts.operate, _reals, _wholes]


def _refusal(scope: Scope, op: str, operands: list[Operand], node: ast.AST) -> str:
    if any(isinstance(constant_of(operand), str) or isinstance(own_type(operand), t.TextType) for operand in operands):
        return 'A chip joins, repeats and compares texts with + * == !=. To put a value in one, write f"x is {x}".'
    kinds = [typed(scope, operand, node).type for operand in operands]
    if any(map(t.is_vector, kinds)):
        return f"Vectors have + - * / // % ** @, ==, abs, min and max, but no `{op}`. Use their .x, .y and .z."
    if enumeration := next((kind for kind in kinds if isinstance(kind, t.EnumType) and not kind.numeric), None):
        return f"A {enumeration} is only equal or unequal to another {enumeration}. Its number is its `.value`."
    if whole := next((kind for kind in kinds if not isinstance(kind, t.Scalar)), None):
        return f"This works on numbers, not on a whole {whole}. Take one part at a time."
    return f"`{op}` is for integers, not f32. Convert with i32(...) first."


def truth(scope: Scope, operand: Operand, node: ast.AST) -> ir.Expr | Static:
    if isinstance(operand, Static) and not callable(operand.value):
        return Static(bool(operand.value))
    if method := chip_calls.method_of(scope, own_type(operand), "__bool__"):
        operand = chip_calls.call(scope, method, [operand], node)
    value = typed(scope, operand, node)
    if isinstance(value.type, t.TextType):
        value = ir.Field(t.U8, value, "length")
    if not isinstance(value.type, t.Scalar) or (isinstance(value.type, t.EnumType) and not value.type.numeric):
        raise scope.error(node, f"A {value.type} is neither true nor false. Compare it, or test a part of it.")
    if isinstance(value, ir.Const):
        return Static(bool(value.value))
    return value if value.type == t.BOOL else ir.Operation(t.BOOL, "cast", [value], node)


def negation(test: ir.Expr | Static) -> ir.Expr | Static:
    return Static(not test.value) if isinstance(test, Static) else ir.Operation(t.BOOL, "not", [test])


def join(op: str, tests: list[ir.Expr | Static]) -> ir.Expr | Static:
    """`and` or `or` of some tests."""
    needed = [test for test in tests if not isinstance(test, Static) or test.value == (op == "or")]
    if not needed or isinstance(needed[0], Static):
        return Static((op == "or") == bool(needed))
    args = [ir.Const(t.BOOL, bool(test.value)) if isinstance(test, Static) else test for test in needed]
    return args[0] if len(args) == 1 else ir.Operation(t.BOOL, op, args)
