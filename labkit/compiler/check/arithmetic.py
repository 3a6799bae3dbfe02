"""Formulas as operations on the chip's integers."""

import ast
from typing import NamedTuple

from labkit.compiler import ir
from labkit.compiler import types as t
from labkit.compiler.check import widths
from labkit.compiler.check.clues import Clue
from labkit.compiler.check.operands import Formula, Loose, Static, Whole, resized
from labkit.compiler.check.ordering import in_order
from labkit.compiler.check.scope import Scope
from labkit.compiler.check.spans import ZERO, Span, hull
from labkit.compiler.check.widths import leaves, span


class Work(NamedTuple):
    """How one statement's numbers are worked out."""

    scope: Scope
    kind: t.Scalar | None  # the working type, at which typed numbers wrap
    meets: t.Scalar | None = None  # the type that the statement names, which its untyped variables learn of
    into: Clue | None = None  # the untyped variable that gets the result, and so learns nothing of itself

    def is_plain(self, number: Whole) -> bool:
        return self.kind is None or not widths.named(number)

    def low_bits(self, number: Whole, kind: t.Scalar, needed: t.Scalar | None) -> ir.Expr:
        """`number`, wrapped to `kind`. Its untyped variables learn that the bits of `needed` matter."""
        if isinstance(number, Static):
            if (wrapped := kind.convert(number.value)) == number.value:
                return ir.Const(kind, wrapped, number.name, number.spelling)
            return ir.Const(kind, wrapped, spelling="" if kind.signed else f"0x{wrapped:X}")
        if isinstance(number, ir.Expr):
            return resized(number, kind)
        if isinstance(number, Loose):
            self.tell(number, needed, exact=False)
            return resized(number.value, kind)
        own = widths.working_type(number) if self.kind else None
        if own and own.bits < kind.bits and widths.stays_in(own, number):  # so it can be widened afterwards
            return resized(self._replace(kind=own).low_bits(number, own, needed), kind)
        if number.op not in widths.MODULAR:
            if self.is_plain(number):
                return resized(self.exact(number, self.common_type([number], number.node, kind)), kind)
            for leaf in leaves(number.args[0]) if number.op in ("//", "trunc_div") else ():
                if isinstance(leaf, Loose) and leaf.clue:
                    leaf.clue.untyped = True  # a total is divided for its mean, which no wrapping can be part of
            common = self.common_type(number.args, number.node, kind)
            return resized(_operation(number, [self.exact(arg, common) for arg in number.args]), kind)
        inner = self._cheapest(number, kind)
        needed = inner if needed and inner.bits < needed.bits else needed
        return resized(_operation(number, [self.low_bits(arg, inner, needed) for arg in number.args]), kind)

    def _cheapest(self, number: Formula, kind: t.Scalar) -> t.Scalar:
        """`i16` for a part whose own numbers are that, so that it is converted once."""
        stored = {leaf.value.type for leaf in leaves(number) if isinstance(leaf, Loose)}
        if self.is_plain(number) and t.I16 in stored and kind not in stored:
            return t.I16 if kind.bits < 16 or number.span.fits(t.I16) else kind
        return kind

    def tell(self, number: Loose, kind: t.Scalar | None, exact: bool) -> None:
        if number.clue and (number.clue is not self.into or exact):
            number.clue.meet(None if number.clue is self.into else kind, exact)
            if self.meets and number.clue is not self.into:
                number.clue.named_bits = max(number.clue.named_bits, self.meets.bits)
            number.clue.untyped |= self.kind is None and number.named is not None and not self.into

    def common_type(self, numbers: list[Whole], node: ast.AST, liked: t.Scalar | None = None) -> t.Scalar:
        """A type that holds the whole value of each of `numbers`, as far as that can be known."""
        needs = [self.needs(number) for number in numbers]
        must, should = (hull(*spans) for spans in zip(*needs, strict=True))
        loose = [leaf for number in numbers for leaf in leaves(number) if isinstance(leaf, Loose)]
        stored = [leaf.value.scalar.bits for leaf in loose if not leaf.span.bounded]
        typed = not all(map(self.is_plain, numbers))
        first = [liked] if liked and (typed or liked.bits <= 16) else []
        for kind in (*first, t.I16, t.U16, t.I32, t.U32):
            if (must | should).fits(kind) and kind.bits >= max(stored, default=0):
                return kind
        for kind in (t.U32, t.I32) if should.low >= 0 else (t.I32, t.U32):
            if must.fits(kind):
                return kind
        if must.low < t.I32.min or must.high > t.U32.max:
            raise self.scope.error(node, "This number is too large for any chip type.")
        raise self.scope.error(
            node,
            "This mixes a u32 with a number that may be negative, and no type holds both. Cast one side: the u32 "
            "with i32(...) if it stays below 2**31, or the other with u32(...) if it is never negative.",
        )

    def needs(self, number: Whole) -> tuple[Span, Span]:
        """What a type must hold to work `number` out exactly, and what it should hold to be sure of that."""
        if self.kind and not self.is_plain(number):
            return Span.of(self.kind), ZERO
        if isinstance(number, Loose):
            stored = Span.of(number.value.scalar)
            return ZERO if number.clue and number.clue is self.into else number.span & stored, number.span.room & stored
        whole = span(number)
        if not isinstance(number, Formula):
            return whole, whole
        if number.op in widths.MODULAR and (whole.fits(t.I32) or whole.fits(t.U32)):
            return whole, whole
        must, should = zip(*map(self.needs, number.args), strict=True)
        return hull(*must), hull(whole.room, *should)

    def exact(self, number: Whole, kind: t.Scalar) -> ir.Expr:
        """The whole value of `number` in `kind`, from `common_type`. The notebook guards steps that may not fit."""
        if self.kind and not self.is_plain(number):
            return resized(self.low_bits(number, self.kind, self.meets), kind)
        if isinstance(number, Loose):
            self.tell(number, self.meets, exact=True)
            return resized(number.value, kind)
        if not isinstance(number, Formula) or (number.op in widths.MODULAR and number.span.fits(kind)):
            return self.low_bits(number, kind, kind)
        guarded = not number.span.fits(kind)
        return _operation(number, [self.exact(arg, kind) for arg in number.args], guarded)

    def value(self, number: Whole, node: ast.AST) -> ir.Expr:
        """`number` in the working type, or else in one that holds it."""
        if isinstance(number, Loose) and number.value.type != t.BOOL:
            self._replace(kind=self.kind or t.I32).tell(number, self.meets, exact=True)
            return number.value
        return self.exact(number, self.common_type([number], node, self.kind))


def _operation(formula: Formula, args: list[ir.Expr], exact: bool = False) -> ir.Expr:
    kind, extra = args[0].type, [formula.extra] if formula.extra else []
    if formula.op == "select":
        return ir.Operation(kind, "select", [*extra, *args], formula.node)
    return in_order([*args, *extra], lambda ordered: ir.Operation(kind, formula.op, ordered, formula.node, exact))


def value(scope: Scope, number: Whole, node: ast.AST, meets: t.Scalar | None = None) -> ir.Expr:
    """`number` where nothing says what type it must be."""
    kind = widths.working_type(number)
    return Work(scope, kind, meets or kind).value(number, node)


def together(scope: Scope, numbers: list[Whole], node: ast.AST) -> list[ir.Expr]:
    """`numbers` in one type, to be compared."""
    kind = widths.working_type(*numbers)
    named = [own for number in numbers for own in widths.named(number)]
    work = Work(scope, kind, kind or max(named, key=lambda own: own.bits, default=None))
    literals = hull(ZERO, *(span(number) for number in numbers if isinstance(number, Static)))
    if not kind and not (literals.fits(t.I16) or literals.fits(t.U16)):
        work = work._replace(meets=t.I32)
    common = work.common_type(numbers, node, kind)
    return [work.exact(number, common) for number in numbers]


def stored(scope: Scope, number: Whole, kind: t.Scalar, node: ast.AST) -> ir.Expr:
    """`number` for a place of type `kind`, which is the working type."""
    if not widths.admits(kind, number):
        raise scope.error(node, _narrowing(scope, number, kind, node))
    return Work(scope, kind, kind).low_bits(number, kind, kind)


def cast(scope: Scope, number: Whole, to: t.Scalar) -> ir.Expr:
    kind = widths.working_type(number, cast=to)
    meets = kind if kind and kind.bits > to.bits else to
    return resized(Work(scope, kind, meets).low_bits(number, kind or to, meets), to)


def real(scope: Scope, number: Whole, node: ast.AST, asked: bool = False) -> ir.Expr:
    """`number` as an f32. Unless a cast has `asked` for that, nothing may be lost."""
    kinds = widths.named(number)
    if isinstance(number, Static):
        return ir.Const(t.F32, t.F32.convert(number.value), number.name)
    if isinstance(number, Formula) and number.op == "select" and not kinds:
        return _operation(number, [real(scope, arg, node) for arg in number.args])
    if isinstance(number, Loose) and number.clue:
        number.clue.real = True
    if not asked and (wide := next((kind for kind in kinds if kind.bits == 32), None)):
        raise scope.error(
            node, f"An f32 holds only 24 bits of a {wide}. If that will do, write f32(...) around the {wide}."
        )
    if isinstance(number, Loose | ir.Expr):
        return resized(number.value if isinstance(number, Loose) else number, t.F32)
    kind = widths.working_type(number)
    if not (asked and kind and (len(kinds) == 1 or kind.bits == 32)):
        kind = None
    return resized(Work(scope, kind, t.I32).value(number, node), t.F32)


def _narrowing(scope: Scope, number: Whole, kind: t.Scalar, node: ast.AST) -> str:
    holds = f"{kind}, which holds {kind.min} to {kind.max}"
    if isinstance(number, Static):
        return f"{number.value} does not fit {holds}. Use a type that holds it."
    own = widths.working_type(number)
    opening = f"This is {own}, which may not fit {holds}." if own else f"This may not fit {holds}."
    if own and own.bits < kind.bits and isinstance(number, Formula):
        return f"{opening} Work it out in a variable first, as in `wide: i32 = ...`, and then write {kind}(wide)."
    return f"{opening} Use a wider type or, to keep the low bits, write {rewritten(scope, node, f'{kind}({{}})')}."


def _is_target(node: ast.expr) -> bool:
    return isinstance(getattr(node, "ctx", None), ast.Store)


def rewritten(scope: Scope, node: ast.AST, form: str) -> str:
    """Advice that puts `node` in the place of the braces in `form`."""
    if isinstance(node, ast.AugAssign):
        return f"`{scope.quote(node.target)} = {form.format(ast.unparse(ast.BinOp(node.target, node.op, node.value)))}`"
    if isinstance(node, ast.expr) and not isinstance(node, ast.Tuple | ast.List) and not _is_target(node):
        return f"`{form.format(scope.quote(node))}`"
    return f"{form.format('...')} around its value"
