"""LLVM's built-in functions, which it makes of the idioms that it recognises, as plain operations again."""

from labkit.toolchain.avr_code.ssa import Block, Place, Unsupported, Value, constant

SIGN = 1 << 31  # of a float
_CHOICES = {"smin": "slt", "smax": "sgt", "umin": "ult", "umax": "ugt"}
_COPIED_IN_PLACE = 4  # bytes; a call is smaller than more


class Builder:
    """Adds values to `block`."""

    def __init__(self) -> None:
        self.block = Block()
        self.place: Place | None = None

    def make(self, op: str, bits: int, *args: Value, name: str = "", number: int = 0) -> Value:
        self.block.values.append(value := Value(op, bits, list(args), name, number, self.place))
        return value

    def binary(self, op: str, a: Value, b: Value | int) -> Value:
        return self.make(op, a.bits, a, constant(b, a.bits) if isinstance(b, int) else b)

    def choose(self, relation: str, a: Value, b: Value, then: Value, otherwise: Value) -> Value:
        return self.make("select", then.bits, self.make("icmp", 1, a, b, name=relation), then, otherwise)

    def resize(self, value: Value, bits: int, signed: bool = False) -> Value:
        op = "trunc" if bits < value.bits else "sext" if signed else "zext"
        return value if bits == value.bits else self.make(op, bits, value)

    def intrinsic(self, name: str, args: list[Value], result_bits: int) -> Value:
        bits = args[0].bits
        match name, args:
            case "smin" | "smax" | "umin" | "umax", [a, b]:
                return self.choose(_CHOICES[name], a, b, a, b)
            case "abs", [a, _]:
                return self.choose("slt", a, zero := constant(0, bits), self.binary("sub", zero, a), a)
            case "usub.sat", [a, b]:
                return self.choose("uge", a, b, self.binary("sub", a, b), constant(0, bits))
            case "uadd.sat" | "sadd.sat" | "ssub.sat", _:
                signed, wide = name[0] == "s", bits + 8
                total = self.binary(name[1:4], *(self.resize(arg, wide, signed) for arg in args))
                total = self.intrinsic("smin", [total, constant((1 << bits - signed) - 1, wide)], wide)
                if signed:
                    total = self.intrinsic("smax", [total, constant(-1 << bits - 1, wide)], wide)
                return self.resize(total, bits)
            case "fshl" | "fshr", [high, low, count] if bits.bit_count() == 1:
                both = self.make("insert", 2 * bits, self.resize(low, 2 * bits), high, number=low.size)
                places = self.resize(self.binary("and", count, bits - 1), 2 * bits)
                if count.known is not None:
                    places = constant(count.known % bits, 2 * bits)
                moved = self.binary("shl" if name == "fshl" else "lshr", both, places)
                return self.make("part", bits, moved, number=low.size * (name == "fshl"))
            case "bswap", [a]:
                result = a
                for at in range(a.size):
                    result = self.make(
                        "insert", bits, result, self.make("part", 8, a, number=a.size - 1 - at), number=at
                    )
                return result
            case "scmp" | "ucmp", [a, b]:
                above = self.choose(f"{name[0]}gt", a, b, constant(1, result_bits), constant(0, result_bits))
                return self.choose(f"{name[0]}lt", a, b, constant(-1, result_bits), above)
            case "ctpop" | "ctlz" | "cttz", [a, *_] if bits <= 32:
                if name == "cttz":  # the ones below the lowest one
                    a = self.binary("and", self.binary("xor", a, -1), self.binary("add", a, -1))
                count = self.make(
                    "helper", 16, self.resize(a, 32), name="__clzsi2" if name == "ctlz" else "__popcountsi2"
                )
                return self.resize(self.binary("add", count, (bits - 32) * (name == "ctlz")), bits)
            case "bitreverse", [a] if bits % 8 == 0:
                for step, mask in ((4, 0x0F), (2, 0x33), (1, 0x55)):
                    mask = int.from_bytes([mask] * a.size)
                    up = self.binary("shl", self.binary("and", a, mask), step)
                    a = self.binary("or", up, self.binary("and", self.binary("lshr", a, step), mask))
                return self.intrinsic("bswap", [a], bits)
            case _, [_, _] if name.endswith(".with.overflow") and bits in (8, 16, 32):
                signed = name[0] == "s"
                whole = self.binary(name[1:4], *(self.resize(arg, 2 * bits, signed) for arg in args))
                kept = self.resize(whole, bits)
                lost = self.make("icmp", 1, whole, self.resize(kept, 2 * bits, signed), name="ne")
                return self.make("insert", result_bits, self.resize(kept, result_bits), lost, number=kept.size)
            case "fabs", [a]:
                return self.binary("and", a, SIGN - 1)
            case "copysign", [a, b]:
                return self.binary("or", self.binary("and", a, SIGN - 1), self.binary("and", b, SIGN))
            case "sqrt", [a]:
                return self.make("helper", 32, a, name="sqrtf")
            case "memset" | "memcpy" | "memmove", [target, source, size, _]:
                if name == "memset" and source.known == 0 and size.known and size.known <= 2 * _COPIED_IN_PLACE:
                    return self.make("store", 0, target, constant(0, 8 * size.known))
                if name != "memset" and size.known and size.known <= _COPIED_IN_PLACE:
                    return self.make("store", 0, target, self.make("load", 8 * size.known, source))
                return self.make("call", 0, target, source, self.resize(size, target.bits), name=name)
        raise Unsupported(name)
