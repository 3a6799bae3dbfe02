"""Adding, masking and shifting numbers a byte at a time. A byte that is known costs no register and no instruction."""

from typing import NamedTuple

from labkit.toolchain.avr_code.machine import FIRST_VIRTUAL, ZERO_REGISTER, Guard, Op, Run
from labkit.toolchain.avr_code.ssa import Place


class Known(NamedTuple):
    value: int | str  # a number, or an expression for the linker


Byte = int | Known  # an int is a register
Number = list[Byte]  # the lowest byte first
ZERO, ONES = Known(0), Known(255)


def bytes_of(number: int, size: int) -> Number:
    return [Known(number >> 8 * place & 255) for place in range(size)]


def number_of(number: Number) -> int | None:
    """Its value, if that is known."""
    values = [byte.value for byte in number if isinstance(byte, Known) and isinstance(byte.value, int)]
    return int.from_bytes(values, "little") if len(values) == len(number) else None


def fitted(number: Number, size: int, filler: Byte = ZERO) -> Number:
    return [*number, *[filler] * size][:size]


def trimmed(number: Number) -> Number:
    """Without its leading zeros."""
    return trimmed(number[:-1]) if number and number[-1] == ZERO else number


class Bytewise:
    """Writes instructions at the end of `run`. No method changes the registers that it is given."""

    def __init__(self) -> None:
        self.run = Run(0)
        self.place: Place | None = None
        self.pairs: set[tuple[int, int]] = set()  # registers that one `movw` could copy, if they lay side by side
        self.carried: tuple[Op, Byte, int] | None = None  # a shift that has left this bit of this byte in the carry
        self._next = FIRST_VIRTUAL
        self._signs: dict[tuple[Run, int], int] = {}

    def emit(self, name: str, d: int | None = None, s: int | None = None, k: int | str = 0) -> Op:
        self.run.ops.append(op := Op(name, d, s, k))
        op.place = self.place
        return op

    def only_if(self, guard: Guard, name: str, d: int, s: int | None = None, k: int | str = 0) -> None:
        op = self.emit(name, d, s, k)
        op.guard = guard
        op.refresh()

    def fresh(self, size: int = 1) -> list[int]:
        registers = list(range(self._next, self._next + size))
        self._next += size
        self.pairs.update(zip(registers[::2], registers[1::2], strict=False))
        return registers

    def move(self, target: int, source: Byte) -> None:
        if isinstance(source, Known):
            self.emit("ldi", target, k=source.value)
        else:
            self.emit("mov", target, source)

    def copy(self, number: Number) -> list[int]:
        for target, source in zip(registers := self.fresh(len(number)), number, strict=True):
            self.move(target, source)
        return registers

    def register(self, byte: Byte) -> int:
        """A register to read `byte` from."""
        return byte if isinstance(byte, int) else ZERO_REGISTER if byte == ZERO else self.copy([byte])[0]

    def changed(self, name: str, byte: Byte, s: int | None = None, k: int | str = 0) -> int:
        self.emit(name, result := self.copy([byte])[0], s, k)
        return result

    def sign(self, byte: Byte) -> Byte:
        """255 if `byte` is negative, or else 0."""
        if (known := number_of([byte])) is not None:
            return ONES if known > 127 else ZERO
        key = (self.run, self.register(byte))
        if key not in self._signs:
            self.emit("sign", result := self.changed("lsl", byte))
            self._signs[key] = self._signs[self.run, result] = result
        return self._signs[key]

    def extended(self, number: Number, size: int, signed: bool) -> Number:
        return fitted(number, size, self.sign(number[-1]) if signed and 0 < len(number) < size else ZERO)

    def add(self, a: Number, b: Number) -> Number:
        if all(isinstance(byte, Known) for byte in a):
            a, b = b, a
        if (known := number_of(b)) is not None:
            return self.subtract(a, bytes_of(-known, len(a)))
        if ZERO in (a[0], b[0]):
            return [b[0] if a[0] == ZERO else a[0], *self.add(a[1:], b[1:])]
        pairs = [(y, x) if isinstance(y, Known) and y != ZERO else (x, y) for x, y in zip(a, b, strict=True)]
        return self._chain(("add", "adc"), [x for x, _ in pairs], [y for _, y in pairs])

    def subtract(self, a: Number, b: Number) -> Number:
        first, second = number_of(a), number_of(b)
        if first is not None and second is not None:
            return bytes_of(first - second, len(a))
        if b[0] == ZERO:
            return [a[0], *self.subtract(a[1:], b[1:])]
        if len(a) == 1 and (first == 0 or second in (1, 255)):
            return [self.changed("neg", b[0]) if first == 0 else self.changed("dec" if second == 1 else "inc", a[0])]
        if len(a) == 2 and first == 0:
            low, high = self.copy(b)
            self.emit("neg", high), self.emit("neg", low), self.emit("sbc", high, ZERO_REGISTER)
            return [low, high]
        return self._chain(("sub", "sbc"), a, b)

    def _chain(self, names: tuple[str, str], a: Number, b: Number) -> Number:
        result = self.copy(a)
        for place, (target, byte) in enumerate(zip(result, b, strict=True)):
            name = names[place > 0]
            if isinstance(byte, Known) and byte != ZERO and name in ("sub", "sbc"):
                self.emit(f"{name}i", target, k=byte.value)
            elif byte == ZERO and name == "sbc" and isinstance(b[0], Known):
                self.emit("sbci", target, k=0)
            else:
                self.emit(name, target, self.register(byte))
        return [*result]

    def logic(self, op: str, a: Byte, b: Byte) -> Byte:
        """`and`, `or` or `xor`."""
        if isinstance(a, Known):
            a, b = b, a
        x, y = number_of([a]), number_of([b])
        if x is not None and y is not None:
            return Known({"and": x & y, "or": x | y, "xor": x ^ y}[op])
        if b == (ONES if op == "and" else ZERO):
            return a
        if op != "xor" and isinstance(b, Known):
            return b if b in (ZERO, ONES) else self.changed(f"{op}i", a, k=b.value)
        if y in (128, 255):
            return self.changed("com", a) if y == 255 else self.changed("subi", a, k=128)
        return self.changed(op.replace("xor", "eor"), a, self.register(b))

    def step(self, registers: list[int], first: str) -> None:
        """Shift by one place, in place: `lsl`, `lsr` or `asr`."""
        for place, register in enumerate(registers if first == "lsl" else registers[::-1]):
            self.emit(first if place == 0 else "rol" if first == "lsl" else "ror", register)

    def _stepped(self, number: Number, first: str, places: int) -> Number:
        registers = self.copy(number)
        for _ in range(places):
            self.step(registers, first)
        if places == 1:
            self.carried = (self.run.ops[-1], number[-1], 7) if first == "lsl" else (self.run.ops[-1], number[0], 0)
        return [*registers]

    def _by_nibble(self, number: Number, mask: int) -> Number:
        """One or two bytes moved four places towards the last, of which `mask` is what stays."""
        swapped = [self.changed("swap", byte) for byte in number]
        last = self.logic("and", swapped[-1], Known(mask))
        if len(number) == 1:
            return [last]
        last = self.logic("xor", last, swapped[0])
        first = self.logic("and", swapped[0], Known(mask))
        return [first, self.logic("xor", last, first)]

    def shift_left(self, number: Number, count: int) -> Number:
        size, places = len(number), count % 8
        if (known := number_of(number)) is not None:
            return bytes_of(known << count, size)
        if count >= 8 or number[0] == ZERO:
            rest, count = (number[:-1], count - 8) if count >= 8 else (number[1:], count)
            return [ZERO, *self.shift_left(rest, count)]
        source = trimmed(number)
        reached = fitted(source, min(size, len(source) + 1))
        if places == 0:
            return number
        if (8 - places) * (len(source) + 1) + 1 < places * len(reached) - 2 * (places > 3 and len(reached) < 3):
            return fitted(self._stepped([ZERO, *source], "lsr", 8 - places), size)
        if places >= 4 and len(reached) <= 2:
            return fitted(self._stepped(self._by_nibble(reached, 0xF0), "lsl", places - 4), size)
        return fitted(self._stepped(reached, "lsl", places), size)

    def shift_right(self, number: Number, count: int, size: int, signed: bool = False) -> Number:
        """The low `size` bytes of the result."""
        if signed and count >= 8 * len(number) - 1:
            return [self.sign(number[-1])] * size
        source, places = number[count // 8 :], count % 8
        if len(source) > size or (source and source[-1] == ZERO):
            source, signed = trimmed(source[: size + 1]), False
        if places == 0 or not source:
            return self.extended(source, size, signed)
        cut = len(source) > size  # then the top byte only lends some bits
        by_nibble = places >= 4 and len(source) <= 2 and not signed
        if (8 - places) * (len(source) + (not cut)) + (not cut) < places * len(source) - 2 * by_nibble:
            registers = self.copy(source if cut or signed else [*source, ZERO])
            self.step(registers, "lsl")
            if signed:
                registers += self.fresh()
                self.emit("sign", registers[-1])
            for _ in range(7 - places):
                self.step(registers, "lsl")
            return self.extended([*registers[1:]], size, signed)
        if by_nibble:
            source, places = self._by_nibble(source[::-1], 0x0F)[::-1], places - 4
        return self.extended(self._stepped(source, "asr" if signed else "lsr", places), size, signed)
