"""IR expressions as C."""

from dataclasses import replace

from labkit.compiler import ir
from labkit.compiler import types as t
from labkit.compiler.c import terms
from labkit.compiler.c.declarations import Declarations
from labkit.compiler.c.names import Names
from labkit.compiler.c.results import Result
from labkit.compiler.c.terms import ATOM, SELECT, UNARY, Rank, Term, infix, of_type

_HELPERS = {"//": "floor_div", "%": "floor_mod", "<<": "shift_left", ">>": "shift_right"}
_LOGIC = {"and": "&&", "or": "||"}


class ExpressionWriter:
    def __init__(self, unit: Declarations) -> None:
        self.unit = unit
        self.scope = Names(unit.names)
        self.names: dict[ir.Local, str] = {}
        self.ranges: dict[ir.Local, tuple[int, int]] = {}  # of loop counters
        self.results: dict[ir.Local, Result] = {}  # variables that hold a function's own kind of tuple
        self.colours: set[ir.Local | ir.Expr] = set()

    def name(self, local: ir.Local) -> str:
        if local not in self.names:
            self.names[local] = self.scope.fresh(local.name)
        return self.names[local]

    def value(self, expr: ir.Expr) -> Term:
        return terms.exact(self.term(expr), expr.type)

    def stored(self, expr: ir.Expr) -> str:
        """For a place of the same type, where C's own conversion does the wrapping."""
        return self.reference(expr) if t.by_reference(expr.type) else self.term(expr).text

    def own_result(self, expr: ir.Expr) -> Result | None:
        """The structure of `expr`, where that is a function's own and not a plain tuple."""
        if isinstance(expr, ir.Call) and isinstance(result := self.unit.result(expr.function), Result):
            return result
        if isinstance(expr, ir.Let):
            return self.own_result(expr.body)
        return self.results.get(expr.local) if isinstance(expr, ir.Var) else None

    def reference(self, expr: ir.Expr) -> str:
        """A pointer to a record, or to an array's first item."""
        if isinstance(expr.type, t.ArrayType) or _is_pointer(expr):
            return self.place(expr)
        return f"&{self.place(expr)}"

    def place(self, expr: ir.Expr) -> str:
        match expr:
            case ir.Var(local=local):
                return self.name(local)
            case ir.Captured():
                return self.unit.captured(expr)
            case ir.Index():
                return f"{self.place(expr.base)}[{self.value(expr.index).text}]"
            case ir.Field(base=base):
                member = self.unit.member(self.own_result(base) or base.type, expr.name)
                return f"{self.place(base)}{'->' if _is_pointer(base) else '.'}{member}"
        return self.unconverted(expr).tight(ATOM)

    def helper(self, op: str, kinds: list[t.Scalar], result: t.Type, *args: str) -> Term:
        return of_type(f"{self.unit.helper(op, *kinds)}({', '.join(args)})", result)

    def term(self, expr: ir.Expr) -> Term:
        term, result = self.unconverted(expr), self.own_result(expr)
        return Term(f"{self.unit.converter(result)}({term.text})") if result else term

    def unconverted(self, expr: ir.Expr, into: Result | None = None) -> Term:
        """`expr`, with a function's tuple left as its own structure. A tuple that is made here goes `into` one."""
        match expr:
            case ir.Const():
                return self.unit.constant(expr, expr in self.colours)
            case ir.Captured() if isinstance(expr.type, t.Scalar):
                return self.unit.frozen(expr)
            case ir.Let():
                first, body = f"{self.name(expr.local)} = {self.stored(expr.value)}", self.unconverted(expr.body, into)
                return replace(body, text=f"({first}, {body.text})", precedence=ATOM, literal=False)
            case ir.Call():
                args = ", ".join(map(self.stored, expr.args))
                return of_type(f"{self.unit.callee(expr.function)}({args})", expr.type)
            case ir.Operation(op="tuple", type=t.TupleType() as kind):
                return Term(f"{self.unit.maker(into or kind)}({', '.join(map(self.stored, expr.args))})")
            case ir.Operation():
                return self.operation(expr)
            case ir.Var(local=local) if local in self.ranges:
                low, high = self.ranges[local]
                return replace(of_type(self.name(local), expr.type), low=low, high=high)
        if not ir.in_flash(expr):
            return of_type(self.place(expr), expr.type)
        if isinstance(expr.type, t.TupleType):
            parts = [ir.Field(item, expr, name) for name, item in expr.type.fields.items()]
            return self.term(ir.Operation(expr.type, "tuple", list(parts)))
        return self.helper("read_flash", [t.SCALARS[expr.scalar.dtype]], expr.type, f"&{self.place(expr)}")

    def operation(self, expr: ir.Operation) -> Term:
        op, kind, args = expr.op, expr.args[0].type, expr.args
        if op == "cast":
            return self.cast(args[0], expr.scalar)
        if op == "bits":
            return self.helper(op, [args[0].scalar], expr.type, self.stored(args[0]))
        if op == "select":
            test, a, b = map(self.value, args)
            text = f"{test.tight(SELECT + 1)} ? {a.tight(SELECT + 1)} : {b.tight(SELECT)}"
            return Term(text, SELECT, max(a.rank, b.rank), min(a.low, b.low), max(a.high, b.high))
        if op in _LOGIC:
            joined, *rest = map(self.value, args)
            for test in rest:
                joined = replace(infix(_LOGIC[op], joined, test), rank=Rank.INT)
            return joined
        if op == "is":
            return infix("==", *(Term(self.reference(arg), UNARY) for arg in args))
        if op == "not":
            return replace(terms.prefix("!", self.value(args[0])), rank=Rank.INT)
        if t.is_integer(kind) and expr.type != t.BOOL:
            return self.integer_operation(expr)
        values = [self.value(arg) for arg in args]
        if op in terms.PRECEDENCE:
            return replace(infix(op, *values), rank=Rank.INT)
        if op == "neg":
            return terms.prefix("-", values[0])
        if op in ("abs", "sqrt"):
            return Term(f"__builtin_{op.replace('abs', 'fabs')}f({values[0].text})")
        return self.helper(op, [expr.scalar], kind, *(value.text for value in values))

    def cast(self, arg: ir.Expr, to: t.Scalar) -> Term:
        if arg.scalar.dtype == to.dtype and isinstance(to, t.FixedType) != isinstance(arg.type, t.FixedType):
            return self.term(arg)
        if to == t.BOOL:
            return replace(infix("!=", self.value(arg), Term("0")), rank=Rank.INT)
        if arg.type == t.F32:
            return self.helper("saturate", [to], to, self.stored(arg))
        if to == t.F32:
            return Term(f"(float){self.value(arg).tight(UNARY)}", UNARY)
        term = self.term(arg) if to.bits <= arg.scalar.bits and arg.type != t.BOOL else self.value(arg)
        promoted_anyway = term.rank == Rank.INT and to.bits <= 16 and term.fits(to)
        return term if promoted_anyway else terms.cast(term, to)

    def integer_operation(self, expr: ir.Operation) -> Term:
        op, args, kind = expr.op, expr.args, expr.args[0].scalar
        if op in ("+", "-", "*", "&", "|", "^"):
            return terms.wrapping(op, self.term(args[0]), self.term(args[1]), kind)
        if op in ("neg", "~"):
            return terms.negate(op.replace("neg", "-"), self.term(args[0]), kind)
        a, b = self.value(args[0]), self.value(args[-1])
        if op == "abs" and a.low >= 0:
            return a
        if op == "<<" and b.within(0, kind.bits - 1):
            return terms.wrapping(op, self.term(args[0]), b, kind)
        if kind.bits == 32 and a.rank < Rank.LONG and op in (">>", "//", "%", "trunc_div", "trunc_mod"):
            a = terms.cast(a, kind)
        if op == ">>" and b.within(0, kind.bits - 1):
            return _shift_right(a, b)
        if op in ("//", "%", "trunc_div", "trunc_mod") and b.low > 0 and (plain := _divide(op, a, b, kind)):
            return plain
        if op in ("//", "%") and b.low > 0:
            low, high = (min(0, a.low // b.low), max(0, a.high // b.low)) if op == "//" else (0, b.high - 1)
            down = self.helper("div_down" if op == "//" else "mod_down", [kind], kind, a.text, b.text)
            return replace(down, low=low, high=high)
        kinds = [arg.scalar for arg in args] if op.startswith("mul_") else [kind]
        result = self.helper(_HELPERS.get(op, op), kinds, expr.type, *(term.text for term in (a, b)[: len(args)]))
        if op in ("min", "max"):
            pick = min if op == "min" else max
            return replace(result, low=pick(a.low, b.low), high=pick(a.high, b.high))
        return result


def _is_pointer(expr: ir.Expr) -> bool:
    return isinstance(expr, ir.Var) and t.by_reference(expr.type) and not expr.local.owns


def _shift_right(a: Term, count: Term) -> Term:
    ends = [end >> places for end in (a.low, a.high) for places in (count.low, count.high)]
    return replace(infix(">>", a, count), rank=a.rank, low=min(ends), high=max(ends))


def _divide(op: str, a: Term, b: Term, kind: t.Scalar) -> Term | None:
    """A division by a positive number as one C operator, where one gives the right rounding."""
    quotient = op in ("//", "trunc_div")
    if a.low >= 0 or op.startswith("trunc"):
        if quotient:
            return replace(infix("/", a, b), low=min(0, a.low // b.low), high=max(0, a.high // b.low))
        return replace(infix("%", a, b), low=0 if a.low >= 0 else 1 - b.high, high=b.high - 1)
    if b.low == b.high and b.low.bit_count() == 1:
        if quotient:
            return _shift_right(a, terms.literal(b.low.bit_length() - 1, t.U8))
        return terms.wrapping("&", a, terms.literal(b.low - 1, kind), kind)
    return None
