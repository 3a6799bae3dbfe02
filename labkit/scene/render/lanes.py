"""Eight pixels at a time in numba: values with a lane for each pixel, and the usual operators on them.

They are LLVM's portable vectors, so they become AVX2, SSE or NEON. Nothing widens: a plain number takes
the type of the lanes that it meets. No access here checks its bounds.
"""

import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from llvmlite import ir as ll
from llvmlite.ir import IRBuilder, Value
from numba import types
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.core.typing import Context, Signature
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 8
Wide = Any  # a value with lanes. Only numba knows its operators, which are defined below
Values = Sequence[Value]
Typed = tuple[Signature, Callable[..., Value | None]]  # an intrinsic's signature, and what generates its code
_WORD, _BYTE = ll.IntType(32), ll.IntType(8)


class Lanes(types.Type):
    def __init__(self, name: str, scalar: types.Type, element: ll.Type, count: int = LANES) -> None:
        self.scalar, self.vector = scalar, ll.VectorType(element, count)
        super().__init__(name)


register_model(Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.vector))
FLOATS = Lanes("floats", types.float32, ll.FloatType())
INTS = Lanes("ints", types.int32, _WORD)
HALVES = Lanes("halves", types.uint16, ll.IntType(16), 2 * LANES)  # each lane of INTS as two numbers
MASK = Lanes("mask", types.boolean, ll.IntType(1))
_HOLDING = {types.float32: FLOATS, types.int32: INTS}


def _shuffle(builder: IRBuilder, a: Value, b: Value, order: Iterable[int]) -> Value:
    order = list(order)
    return builder.shuffle_vector(a, b, ll.VectorType(_WORD, len(order))(order))


def _spread(context: BaseContext, builder: IRBuilder, value: Value, given: types.Type, kind: Lanes) -> Value:
    if given == kind:
        return value
    first = builder.insert_element(kind.vector(None), context.cast(builder, value, given, kind.scalar), _WORD(0))
    return _shuffle(builder, first, first, [0] * kind.vector.count)


def _call(builder: IRBuilder, name: str, result: ll.Type, *args: Value) -> Value:
    signature = ll.FunctionType(result, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), args)


def _binary(function: Callable, build: Callable[..., Value], result: Lanes | None = None) -> None:
    def lanes_among(*kinds: types.Type) -> Lanes | None:
        found = {kind for kind in kinds if isinstance(kind, Lanes)}
        return found.pop() if len(found) == 1 else None

    def lower(context: BaseContext, builder: IRBuilder, signature: Signature, args: Values) -> Value:
        kind = next(given for given in signature.args if isinstance(given, Lanes))
        pairs = zip(args, signature.args, strict=True)
        return build(builder, kind, *(_spread(context, builder, value, given, kind) for value, given in pairs))

    type_callable(function)(lambda context: lambda a, b: lanes_among(a, b) and (result or lanes_among(a, b)))
    for pair in ((Lanes, Lanes), (Lanes, types.Number), (types.Number, Lanes)):
        lower_builtin(function, *pair)(lower)


def _arithmetic(name: str) -> Callable[..., Value]:
    def build(builder: IRBuilder, kind: Lanes, a: Value, b: Value) -> Value:
        return (
            getattr(builder, "f" + name)(a, b, flags=["contract"]) if kind == FLOATS else getattr(builder, name)(a, b)
        )

    return build


def _comparison(op: str) -> Callable[..., Value]:
    return lambda builder, kind, a, b: (builder.fcmp_ordered if kind == FLOATS else builder.icmp_signed)(op, a, b)


def _pick(op: str) -> Callable[..., Value]:
    return lambda builder, kind, a, b: builder.select(_comparison(op)(builder, kind, a, b), a, b)


def at_least(value: Wide, low: float) -> Wide:
    """`value`, or `low` where that is greater or `value` is NaN."""


def at_most(value: Wide, high: float) -> Wide:
    """`value`, or `high` where that is less or `value` is NaN."""


_binary(operator.add, _arithmetic("add"))
_binary(operator.sub, _arithmetic("sub"))
_binary(operator.mul, _arithmetic("mul"))
_binary(operator.truediv, _arithmetic("div"))
_binary(operator.and_, lambda builder, kind, a, b: builder.and_(a, b))
_binary(operator.or_, lambda builder, kind, a, b: builder.or_(a, b))
_binary(operator.lshift, lambda builder, kind, a, b: builder.shl(a, b))
_binary(operator.rshift, lambda builder, kind, a, b: (builder.ashr if kind == INTS else builder.lshr)(a, b))
_binary(operator.gt, _comparison(">"), MASK)
_binary(operator.ge, _comparison(">="), MASK)
_binary(at_least, _pick(">"))
_binary(at_most, _pick("<"))


def _unary(result: types.Type, build: Callable[..., Value]) -> Callable[..., Wide]:
    def typer(typing_context: Context, value: types.Type) -> Typed:
        return result(value), lambda context, builder, signature, args: build(builder, args[0])

    return intrinsic(typer)


to_floats = _unary(FLOATS, lambda builder, value: builder.sitofp(value, FLOATS.vector))
to_ints = _unary(INTS, lambda builder, value: builder.fptosi(value, INTS.vector))  # towards zero; must fit
as_floats = _unary(FLOATS, lambda builder, value: builder.bitcast(value, FLOATS.vector))
as_ints = _unary(INTS, lambda builder, value: builder.bitcast(value, INTS.vector))
as_halves = _unary(HALVES, lambda builder, value: builder.bitcast(value, HALVES.vector))
floor = _unary(FLOATS, lambda builder, value: _call(builder, "llvm.floor.v8f32", FLOATS.vector, value))
sqrt = _unary(FLOATS, lambda builder, value: _call(builder, "llvm.sqrt.v8f32", FLOATS.vector, value))
any_lane = _unary(
    types.boolean, lambda builder, mask: builder.icmp_signed("!=", builder.bitcast(mask, _BYTE), _BYTE(0))
)


def _filled(kind: Lanes) -> Callable[..., Wide]:
    def typer(typing_context: Context, value: types.Type) -> Typed:
        return kind(value), lambda context, builder, signature, args: _spread(context, builder, args[0], value, kind)

    return intrinsic(typer)


floats, ints = _filled(FLOATS), _filled(INTS)  # one number in every lane


@intrinsic
def lane_numbers(typing_context: Context) -> Typed:
    return INTS(), lambda *_: INTS.vector(list(range(LANES)))


@intrinsic
def where(typing_context: Context, mask: types.Type, chosen: types.Type, otherwise: types.Type) -> Typed:
    def generate(context: BaseContext, builder: IRBuilder, signature: Signature, args: Values) -> Value:
        # The fence keeps LLVM from making a masked store of this, which AMD's processors run very slowly.
        return _call(builder, "llvm.arithmetic.fence.v8f32", FLOATS.vector, builder.select(*args))

    return FLOATS(mask, FLOATS, FLOATS), generate


def _address(context: BaseContext, builder: IRBuilder, signature: Signature, args: Values, vector: ll.Type) -> Value:
    """Of item `args[1]` of the contiguous array `args[0]`, counted as if the array were flat."""
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    place = context.cast(builder, args[1], signature.args[1], types.intp)
    return builder.bitcast(builder.gep(data, [place]), vector.as_pointer())


@intrinsic
def load(typing_context: Context, array: types.Type, at: types.Type) -> Typed:
    kind = _HOLDING[array.dtype]

    def generate(context: BaseContext, builder: IRBuilder, signature: Signature, args: Values) -> Value:
        return builder.load(_address(context, builder, signature, args, kind.vector), align=4)

    return kind(array, at), generate


@intrinsic
def store(typing_context: Context, array: types.Type, at: types.Type, value: types.Type) -> Typed:
    def generate(context: BaseContext, builder: IRBuilder, signature: Signature, args: Values) -> None:
        builder.store(args[2], _address(context, builder, signature, args, value.vector), align=4)

    return types.void(array, at, value), generate


@intrinsic
def store_block(
    typing_context: Context, array: types.Type, at: types.Type, pitch: types.Type, mask: types.Type, value: types.Type
) -> Typed:
    """Store the lanes of `mask` as two rows of four, `pitch` items apart."""
    row = ll.VectorType(_WORD, LANES // 2)

    def generate(context: BaseContext, builder: IRBuilder, signature: Signature, args: Values) -> None:
        starts = (args[1], builder.add(args[1], args[2]))
        rows = [_address(context, builder, signature, (args[0], start), row) for start in starts]
        upper, lower = (builder.load(address, align=4) for address in rows)
        old = _shuffle(builder, upper, lower, range(LANES))
        new = builder.select(args[3], args[4], old)
        for address, first in zip(rows, (0, row.count), strict=True):
            builder.store(_shuffle(builder, new, new, range(first, first + row.count)), address, align=4)

    return types.void(array, types.intp, types.intp, mask, value), generate


def _lane_addresses(
    context: BaseContext, builder: IRBuilder, signature: Signature, args: Values, vector: ll.Type
) -> list[Value]:
    """Of the 8-byte items at address `args[2]` whose numbers stand in `args[0]` from `args[1]` on."""
    numbers, base = _address(context, builder, signature, args, _WORD), builder.inttoptr(args[2], _BYTE.as_pointer())
    base = builder.bitcast(base, ll.IntType(64).as_pointer())
    places = [builder.load(builder.gep(numbers, [_WORD(lane)])) for lane in range(LANES)]
    return [builder.bitcast(builder.gep(base, [place]), vector.as_pointer()) for place in places]


def _gather(words: int) -> Callable[..., Wide]:
    """For each lane, `words` neighbouring words from its address; returned as that many INTS."""
    piece = ll.VectorType(_WORD, words)

    def generate(context: BaseContext, builder: IRBuilder, signature: Signature, args: Values) -> Value:
        def join(a: Value, b: Value) -> Value:
            return _shuffle(builder, a, b, range(2 * a.type.count))

        def unzip(a: Value, b: Value) -> list[Value]:  # within groups of four, which is one instruction each
            return [_shuffle(builder, a, b, [at + odd for at in (0, 2, 8, 10, 4, 6, 12, 14)]) for odd in (0, 1)]

        got = [builder.load(at, align=4) for at in _lane_addresses(context, builder, signature, args, piece)]
        if words == 2:
            columns = unzip(*(join(join(got[at], got[at + 1]), join(got[at + 4], got[at + 5])) for at in (0, 2)))
        else:
            front, back = (unzip(join(got[at], got[at + 4]), join(got[at + 1], got[at + 5])) for at in (0, 2))
            (first, third), (second, fourth) = unzip(front[0], back[0]), unzip(front[1], back[1])
            columns = [first, second, third, fourth]
        return context.make_tuple(builder, signature.return_type, columns)

    def typer(typing_context: Context, numbers: types.Type, at: types.Type, base: types.Type) -> Typed:
        return types.UniTuple(INTS, words)(numbers, at, types.int64), generate

    return intrinsic(typer)


gather_one, gather_two = _gather(2), _gather(4)  # 8-byte texels: one, or one and its right-hand neighbour


@intrinsic
def take_next(typing_context: Context, counter: types.Type) -> Typed:
    """Add one to `counter[0]` and return what it held. No two threads get the same number."""

    def generate(context: BaseContext, builder: IRBuilder, signature: Signature, args: Values) -> Value:
        data = context.make_array(counter)(context, builder, args[0]).data
        return builder.atomic_rmw("add", data, ll.IntType(64)(1), "monotonic")

    return types.int64(counter), generate
