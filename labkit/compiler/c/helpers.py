"""The arithmetic that C lacks or leaves undefined, as small functions written on demand."""

import numpy as np

from labkit.compiler import types as t


def c_scalar(kind: t.Scalar) -> str:
    return {t.F32: "float", t.BOOL: "bool"}.get(kind) or f"{'' if kind.signed else 'u'}int{kind.bits}_t"


def helper(op: str, *kinds: t.Scalar) -> tuple[str, str]:
    """The name and the definition of the helper for `op` on operands of `kinds`."""
    kind = kinds[0]
    own = c_scalar(kind)
    result, parameters = own, f"{own} a, {own} b"
    if op in ("abs", "floor", "round"):
        parameters = f"{own} a"
    if op in ("shift_left", "shift_right"):
        parameters = f"{own} a, uint32_t count"
    if op == "bits":
        result, parameters = "uint32_t" if kind == t.F32 else "float", f"{own} a"
    if op == "saturate":
        parameters = "float a"
    if op == "read_flash":
        parameters = f"const {own} *address"
    if op in ("mul_wide", "mul_high"):
        signed = kind.signed or kinds[1].signed
        result = c_scalar(t.integer_type(kind.bits * (2 if op == "mul_wide" else 1), signed))
        parameters = f"{own} a, {c_scalar(kinds[1])} b"
    name = "_".join(["lk", op, *dict.fromkeys(repr(t.SCALARS[kind.dtype]) for kind in kinds)])
    body = _multiply(op, result, *kinds) if op.startswith("mul_") else _body(op, kind)
    lines = "\n".join(line if line.startswith("#") else f"    {line}" for line in body)
    quick = "" if op.endswith(("_div", "_mod")) else "LK_INLINE "
    return name, f"static {quick}{result} {name}({parameters}) {{\n{lines}\n}}"


def _body(op: str, kind: t.Scalar) -> list[str]:
    own = c_scalar(kind)
    unsigned = "uint32_t" if kind.bits == 32 else "unsigned"
    negated = f"({own})(0u - ({unsigned})a)"
    match op:
        case "min" | "max":
            return [f"return a {'<' if op == 'min' else '>'} b ? a : b;"]
        case "bits":
            return [
                f"union {{ {own} from; {'uint32_t' if kind == t.F32 else 'float'} to; }} both = {{a}};",
                "return both.to;",
            ]
        case "abs":
            return [f"return a < 0 ? {negated} : a;"]
        case "shift_left":
            return [f"return count < {kind.bits} ? ({own})(({unsigned})a << (uint8_t)count) : 0;"]
        case "shift_right" if kind.signed:
            return [f"return a >> (count < {kind.bits} ? (uint8_t)count : {kind.bits - 1});"]
        case "shift_right":
            return [f"return count < {kind.bits} ? a >> (uint8_t)count : 0;"]
        case "floor_div" | "trunc_div" if not kind.signed:
            return ["return b ? a / b : 0;"]
        case "floor_mod" | "trunc_mod" if not kind.signed:
            return ["return b ? a % b : a;"]
        case "floor_div" | "trunc_div":
            down = " - ((a ^ b) < 0 && quotient * b != a)" if op == "floor_div" else ""
            return ["if (b == 0) return 0;", f"if (b == -1) return {negated};", f"{own} quotient = a / b;",
                    f"return quotient{down};"]  # fmt: skip
        case "floor_mod" | "trunc_mod":
            down = " && (rest ^ b) < 0 ? rest + b : rest" if op == "floor_mod" else ""
            return ["if (b == 0) return a;", "if (b == -1) return 0;", f"{own} rest = a % b;", f"return rest{down};"]
        case "div_down":
            return [f"{own} sign = a >> {kind.bits - 1}; /* b is above zero, and ~a is -1 - a */",
                    f"return (u{own})(a ^ sign) / (u{own})b ^ sign;"]  # fmt: skip
        case "mod_down":
            return [f"{own} sign = a >> {kind.bits - 1}; /* b is above zero, and ~a is -1 - a */",
                    f"return ({own})((u{own})(a ^ sign) % (u{own})b ^ sign) + (b & sign);"]  # fmt: skip
        case "saturate":
            limit = f"{own[:-2].upper()}_"
            return [
                "#ifdef __ARM_FP /* this FPU's conversion saturates, and gives 0 for NaN */",
                f"{'int32_t' if kind.signed else 'uint32_t'} whole;",
                f'__asm__("vcvt.{"s" if kind.signed else "u"}32.f32 %0, %1" : "=t"(whole) : "t"(a));',
                *([f"if (whole < {limit}MIN) return {limit}MIN;"] if kind.signed and kind.bits < 32 else []),
                f"return whole > {limit}MAX ? {limit}MAX : whole;" if kind.bits < 32 else "return whole;",
                "#else",
                "union { float value; uint32_t bits; } both = {a}; /* bits compare far quicker than soft floats */",
                "uint32_t size = both.bits & 0x7FFFFFFFul;",
                f"if ({'size' if kind.signed else 'both.bits'} < {_float_bits(kind.max + 1)}ul) return ({own})a;",
                "if (size > 0x7F800000ul) return 0; /* NaN */",
                f"return both.bits >> 31 ? {f'{limit}MIN' if kind.signed else 0} : {limit}MAX;",
                "#endif",
            ]
        case "floor" | "round":
            return _whole(op)
    return _read_flash(kind)


def _whole(op: str) -> list[str]:
    """A float rounded down, or to the nearest with ties to even."""
    if op == "floor":
        small, carry = "both.bits > 0x80000000ul", "both.bits >> 31 ? fraction : 0"
    else:
        small, carry = "both.bits << 1 > 0x7E000000ul", "(fraction >> 1) + ((both.bits & (fraction + 1)) != 0)"
    return [
        "#if defined(__ARM_FP) && __ARM_ARCH >= 8",
        f'__asm__("vrint{"m" if op == "floor" else "n"}.f32 %0, %0" : "+t"(a));',
        "return a;",
        "#else",
        "union { float value; uint32_t bits; } both = {a};",
        "uint8_t exponent = (uint8_t)(both.bits >> 23);",
        "if (exponent >= 150) return a; /* whole already, or NaN */",
        "if (exponent < 127) { /* 0 or 1, with its sign */",
        f"    both.bits = (both.bits & 0x80000000ul) | ({small} ? 0x3F800000ul : 0);",
        "    return both.value;",
        "}",
        "uint32_t fraction = 0x7FFFFFul >> (uint8_t)(exponent - 127);",
        f"both.bits += {carry};",
        "both.bits &= ~fraction;",
        "return both.value;",
        "#endif",
    ]


def _float_bits(value: int) -> str:
    return f"0x{np.float32(value).view(np.uint32):08X}"


def _read_flash(kind: t.Scalar) -> list[str]:
    own, size = c_scalar(kind), kind.dtype.itemsize
    word = '__asm__("lpm %A0, Z+\\n\\tlpm %B0, Z+" : "=&r"({}), "+z"(address));'
    reading = {
        1: [f"{own} value;", '__asm__("lpm %0, Z" : "=r"(value) : "z"(address));', "return value;"],
        2: [f"{own} value;", word.format("value"), "return value;"],
        4: ["uint16_t low, high;", word.format("low"), word.format("high"),
            f"union {{ uint32_t bits; {own} value; }} both = {{(uint32_t)high << 16 | low}};", "return both.value;"],
    }[size]  # fmt: skip
    return ["#ifdef __AVR__ /* its flash is an address space of its own */", *reading, "#else", "return *address;",
            "#endif"]  # fmt: skip


def _multiply(op: str, result: str, a: t.Scalar, b: t.Scalar) -> list[str]:
    wide = f"{'' if a.signed or b.signed else 'u'}int{2 * a.bits}_t"
    product = f"({wide})a * b"
    return [f"return {product};" if op == "mul_wide" else f"return ({result})({product} >> {a.bits});"]


COPY_FROM_FLASH = """\
static void lk_copy_from_flash(void *target, const void *source, unsigned size) {
    for (unsigned i = 0; i < size; i++) ((uint8_t *)target)[i] = lk_read_flash_u8((const uint8_t *)source + i);
}"""
