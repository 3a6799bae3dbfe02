"""Scalar operations as LLVM instructions, each with the one result that the language defines."""

from llvmlite import ir as ll
from llvmlite.ir import IRBuilder, Value

from labkit.compiler import types as t

BIT, BYTE, WORD, LONG = (ll.IntType(bits) for bits in (1, 8, 32, 64))
FLOAT, POINTER = ll.FloatType(), ll.PointerType()
_INTEGER = {"+": "add", "-": "sub", "*": "mul", "&": "and_", "|": "or_", "^": "xor", "~": "not_", "neg": "neg",
            "not": "not_"}  # fmt: skip
_FLOAT = {"+": "fadd", "-": "fsub", "*": "fmul", "/": "fdiv", "neg": "fneg"}


def llvm_type(kind: t.Type) -> ll.Type:
    if isinstance(kind, t.Scalar):
        return {t.F32: FLOAT, t.BOOL: BIT}.get(kind) or ll.IntType(kind.bits)
    if isinstance(kind, t.TupleType):
        return ll.LiteralStructType([llvm_type(item) for item in kind.items])
    return POINTER


def intrinsic(builder: IRBuilder, name: str, result: ll.Type, *args: Value) -> Value:
    module = builder.module
    if name not in module.globals:
        ll.Function(module, ll.FunctionType(result, [arg.type for arg in args]), name)
    return builder.call(module.globals[name], args)


def resize(builder: IRBuilder, value: Value, kind: t.Scalar, to: ll.Type) -> Value:
    if to.width < value.type.width:
        return builder.trunc(value, to)
    return builder.sext(value, to) if kind.signed else builder.zext(value, to)


def compare(builder: IRBuilder, op: str, kind: t.Scalar, a: Value, b: Value) -> Value:
    if kind == t.F32:
        return (builder.fcmp_unordered if op == "!=" else builder.fcmp_ordered)(op, a, b)
    return (builder.icmp_signed if kind.signed else builder.icmp_unsigned)(op, a, b)


def operate(builder: IRBuilder, op: str, result: t.Scalar, kinds: list[t.Scalar], args: list[Value]) -> Value:
    kind, a, b = kinds[0], args[0], args[-1]
    if op in (table := _FLOAT if kind == t.F32 else _INTEGER):
        return getattr(builder, table[op])(*args)
    match op:
        case "cast":
            return _cast(builder, a, kind, result)
        case "bits":
            return builder.bitcast(a, llvm_type(result))
        case "min" | "max":
            return builder.select(compare(builder, "<" if op == "min" else ">", kind, a, b), a, b)
        case "abs" if kind != t.F32:
            return builder.select(compare(builder, "<", kind, a, a.type(0)), builder.neg(a), a)
        case "abs" | "sqrt" | "floor":
            return intrinsic(builder, f"llvm.{op.replace('abs', 'fabs')}.f32", FLOAT, a)
        case "round":
            return intrinsic(builder, "llvm.rint.f32", FLOAT, a)
        case "<<" | ">>":
            return _shift(builder, op, kind, a, resize(builder, b, kinds[1], WORD))
        case "//" | "%" | "trunc_div" | "trunc_mod":
            return _divide(builder, op, kind, a, b)
        case "mul_wide" | "mul_high":
            wide = ll.IntType(2 * kind.bits)
            product = builder.mul(resize(builder, a, kind, wide), resize(builder, b, kinds[1], wide))
            return product if op == "mul_wide" else builder.trunc(builder.lshr(product, wide(kind.bits)), a.type)
    return compare(builder, op, kind, a, b)


def overflows(builder: IRBuilder, op: str, kinds: list[t.Scalar], args: list[Value], result: Value) -> Value:
    """Whether `result` differs from the unwrapped one; None for operations that cannot overflow."""
    if op not in ("+", "-", "*", "neg", "abs", "<<", "//", "trunc_div") or not kinds[0].integer:
        return None
    wide = [resize(builder, arg, kind, LONG) for arg, kind in zip(args, kinds, strict=True)]
    if op == "<<":
        exact = builder.shl(wide[0], builder.select(builder.icmp_unsigned("<", wide[1], LONG(32)), wide[1], LONG(32)))
    else:
        exact = operate(builder, op, t.I32, [t.I32, t.I32], wide)
    return builder.icmp_signed("!=", exact, resize(builder, result, kinds[0], LONG))


def fixed_overflows(
    builder: IRBuilder, op: str, to: t.FixedType, kinds: list[t.Scalar], args: list[Value], result: Value
) -> Value:
    """The same for a `Fixed`, whose products and quotients end in a cast."""
    if op != "cast":
        return overflows(builder, op, kinds, args, result)
    return builder.icmp_signed("!=", resize(builder, args[0], kinds[0], LONG), resize(builder, result, to, LONG))


def _cast(builder: IRBuilder, value: Value, kind: t.Scalar, to: t.Scalar) -> Value:
    target = llvm_type(to)
    if to == t.BOOL:
        return compare(builder, "!=", kind, value, value.type(0))
    if to == t.F32:
        return (builder.sitofp if kind.signed else builder.uitofp)(value, target)
    if kind == t.F32:
        return intrinsic(builder, f"llvm.fpto{'s' if to.signed else 'u'}i.sat.i{to.bits}.f32", target, value)
    return resize(builder, value, kind, target)


def _shift(builder: IRBuilder, op: str, kind: t.Scalar, value: Value, count: Value) -> Value:
    fits = builder.icmp_unsigned("<", count, WORD(kind.bits))
    count = resize(builder, builder.select(fits, count, WORD(kind.bits - 1)), t.U32, value.type)
    if op == ">>" and kind.signed:
        return builder.ashr(value, count)
    return builder.select(fits, (builder.shl if op == "<<" else builder.lshr)(value, count), value.type(0))


def _divide(builder: IRBuilder, op: str, kind: t.Scalar, a: Value, b: Value) -> Value:
    zero, one = a.type(0), a.type(1)
    by_zero = builder.icmp_signed("==", b, zero)
    if kind.signed:  # the smallest number over -1 would trap the host's divider
        by_minus_one = builder.icmp_signed("==", b, a.type(-1))
        quotient = builder.sdiv(a, builder.select(builder.or_(by_zero, by_minus_one), one, b))
        quotient = builder.select(by_minus_one, builder.neg(a), quotient)
        if op in ("//", "%"):
            inexact = builder.icmp_signed("!=", builder.mul(quotient, b), a)
            negative = builder.icmp_signed("<", builder.xor(a, b), zero)
            quotient = builder.sub(quotient, builder.zext(builder.and_(inexact, negative), a.type))
    else:
        quotient = builder.udiv(a, builder.select(by_zero, one, b))
    quotient = builder.select(by_zero, zero, quotient)
    return quotient if op in ("//", "trunc_div") else builder.sub(a, builder.mul(quotient, b))
