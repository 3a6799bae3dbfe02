"""Calls, multiplication and division, from the AVR's product of two bytes and the helpers in firmware/avr/."""

import itertools
from collections.abc import Iterable, Sequence, Sized
from typing import NamedTuple

from labkit.toolchain.avr_code.bytewise import (
    ZERO,
    Byte,
    Bytewise,
    Known,
    Number,
    bytes_of,
    fitted,
    number_of,
    trimmed,
)
from labkit.toolchain.avr_code.machine import CALLER_SAVED, FLAGS, SPARE, ZERO_REGISTER, Guard

_ARGUMENT_REGISTERS = range(8, 26)
_MOST_PRODUCTS = 6  # of bytes in line; more go to a helper
# What the helpers change, where that is less than C allows them to.
HELPERS_CHANGE: dict[str, Sequence[int]] = {
    "__mulsi3": (0, 22, 23, 24, 25, 26, 27, 30, 31),
    "__umulsi3_high": (0, 22, 23, 24, 25, 26, 27, 30, 31),
    "__udivmodqi4": (23, 24, 25),
    "__divmodqi4": (0, 22, 23, 24, 25),
    "__udivmodhi4": (21, 22, 23, 24, 25, 26, 27),
    "__divmodhi4": (0, 21, 22, 23, 24, 25, 26, 27),
    "memset": (20, 21, 26, 27),
    "memcpy": (0, 20, 21, 26, 27, 30, 31),
    "memmove": (0, 20, 21, 26, 27, 30, 31),
}
# By the size of the operands: the helper's suffix, and the first registers of the quotient and the remainder.
_DIVISIONS = {1: ("qi4", 24, 25), 2: ("hi4", 22, 24), 4: ("si4", 18, 22)}


class Factor(NamedTuple):
    number: Number
    signed: bool = False
    spent: bool = False  # probably not wanted afterwards, so a sum can take its place
    only_sign_on_top: bool = False  # as in the difference of two narrower numbers


def argument_registers(sizes: Iterable[int]) -> list[range]:
    """Where the calling convention puts each argument, for as many as fit. The others go on the stack."""
    found, top = [], _ARGUMENT_REGISTERS.stop
    for size in sizes:
        top -= size + size % 2
        if top not in _ARGUMENT_REGISTERS:
            break
        found.append(range(top, top + size))
    return found


def result_registers(size: int) -> range:
    first = _ARGUMENT_REGISTERS.stop - (8 if size > 4 else size + size % 2)
    return range(first, first + size)


def _terms(a: Number, b: Number, size: int) -> list[tuple[int, Byte, Byte]]:
    """The pairs of bytes whose products reach the low `size` bytes, each after the place where it lands."""
    return [(i + j, x, y) for i, x in enumerate(a) for j, y in enumerate(b) if i + j < size and ZERO not in (x, y)]


class Products(Bytewise):
    def __init__(self, changes: dict[str, Sequence[int]]) -> None:
        super().__init__()
        self.changes = changes  # the registers that each function does, where that is known

    def call(self, name: str, args: list[Number], results: Sequence[int], kind: str = "helper") -> Number:
        homes = argument_registers(map(len, args))
        stacked = [byte for arg in args[len(homes) :] for byte in arg]
        for byte in reversed(stacked):
            self.emit("push", s=self.register(byte))
        moves = [pair for home, arg in zip(homes, args, strict=False) for pair in zip(home, arg, strict=True)]
        for register, byte in sorted(moves, key=lambda move: isinstance(move[1], Known)):
            self.move(register, byte)
        op = self.emit(kind, k=name)
        op.reads = [ZERO_REGISTER, *itertools.chain(*homes)]
        op.writes = [FLAGS, *results, *self.changes.get(name, CALLER_SAVED)]
        for _ in stacked:
            self.emit("pop", SPARE)
        return [*self.copy([*results])]

    def multiply(self, a: Factor, b: Factor, size: int) -> Number:
        """The low `size` bytes of the product."""
        if number_of(a.number) is not None:
            a, b = b, a
        a, b = (one._replace(number=one.number[:size], signed=one.signed and len(one.number) < size) for one in (a, b))
        if (known := number_of(self.extended(b.number, size, b.signed))) is not None:
            if (negated := -known % (1 << 8 * size)) < known and len(trimmed(bytes_of(negated, size))) < size:
                return self.subtract([ZERO] * size, self.multiply(a, Factor(bytes_of(negated, size)), size))
            if cheap := self._by_shifting(a, known, size):
                return cheap
            b = Factor(trimmed(bytes_of(known, size)))
        reach, signed = min(size, len(a.number) + len(b.number)), a.signed or b.signed
        if signed and len(a.number) == len(b.number) == 1:
            first, second = (self.register(one.number[0]) for one in ((a, b) if a.signed else (b, a)))
            self.emit("muls" if a.signed and b.signed else "mulsu", first, second)
            both = self.copy([SPARE, ZERO_REGISTER])
            self.emit("clr", ZERO_REGISTER)
            return self.extended([*both], size, signed)
        x, y = (one.number[: -1 if one.only_sign_on_top and len(one.number) < size else None] for one in (a, b))
        if len(x) + len(y) < reach:
            x, y = a.number, b.number
        if signed and reach <= 4 and self._needs_helper(_terms(x, y, reach)):  # which takes any sign
            x, y = (self.extended(one.number, reach, one.signed) for one in (a, b))
            return self.extended(self._unsigned_product(x, y, reach), size, signed)
        product = self._unsigned_product(x, y, reach)
        if signed:
            product = [*(registers := self.copy(product))]
            for own, taken, other in ((a, x, y), (b, y, x)):
                if own.signed:  # a negative factor was read as too large by a power of 256
                    guard, excess = Guard(self.register(own.number[-1]), 7), [self.register(byte) for byte in other]
                    for place, (target, source) in enumerate(zip(registers[len(taken) :], excess, strict=False)):
                        self.only_if(guard, "sbc" if place else "sub", target, source)
        return self.extended(product, size, signed)

    def _by_shifting(self, a: Factor, known: int, size: int) -> Number | None:
        """Where a shift, or two and an addition, are quicker than multiplying."""
        count, low = len(trimmed(a.number)), (known & -known).bit_length() - 1
        if known == 0 or count == 0:
            return [ZERO] * size
        steps = (known.bit_length() - 1) % 8 * min(size, count + 1)
        if known.bit_count() == 1 and (count > 1 or size == 1 or not 3 <= low % 8 <= 6):
            return self.shift_left(self.extended(a.number, size, a.signed), low)
        if known.bit_count() == 2 and known < 256 and steps + 3 * size // 2 < 4 * count:
            once = self.shift_left(self.extended(a.number, size, a.signed), low)
            more = self.shift_left(once, known.bit_length() - 1 - low)
            return self.add(once, more) if a.spent or low else self.add(more, once)
        return None

    def _needs_helper(self, terms: Sized) -> bool:
        return len(terms) > _MOST_PRODUCTS + (self.run.depth > 0)

    def _unsigned_product(self, a: Number, b: Number, size: int) -> Number:
        if self._needs_helper(terms := _terms(a, b, size)):
            if max(len(a), len(b)) > 4:
                return self.call("__muldi3", [fitted(a, 8), fitted(b, 8)], result_registers(8))[:size]
            halves = ["__mulsi3", "__umulsi3_high"][: 1 + (size > 4)]
            operands = [fitted(a, 4), fitted(b, 4)]
            return [byte for name in halves for byte in self.call(name, operands, result_registers(4))][:size]
        total, filled, most = self.fresh(size), set[int](), 0
        loaded = {byte: self.register(byte) for _, *both in terms for byte in both}
        while terms:
            # A product that lands on empty bytes is only moved there.
            terms.remove(term := min(terms, key=lambda one: (not filled.isdisjoint((one[0], one[0] + 1)), one[0])))
            place, x, y = term
            most += (number_of([x]) or 255) * (number_of([y]) or 255) << 8 * place
            self.emit("mul", loaded[x], loaded[y])
            adding = not filled.isdisjoint((place, place + 1))
            for at in range(place, min(size, max(place + 2, (most.bit_length() + 7) // 8 * adding))):
                source = SPARE if at == place else ZERO_REGISTER
                if at == place + 2:
                    self.emit("clr", ZERO_REGISTER)
                if not adding:
                    self.emit("mov", total[at], source)
                    continue
                if at not in filled:
                    self.emit("ldi", total[at], k=0)
                self.emit("add" if at == place else "adc", total[at], source)
                filled.add(at)
            filled.update((place, place + 1))
        self.emit("clr", ZERO_REGISTER)
        return [register if place in filled else ZERO for place, register in enumerate(total)]

    def quotient(self, number: Number, most: int, divisor: int) -> Number:
        """`number // divisor`, for an unsigned number up to `most`, as a product with the reciprocal."""
        size = len(number)
        if most < divisor:
            return [ZERO] * size
        if divisor.bit_count() == 1:
            return self.shift_right(number, divisor.bit_length() - 1, size)
        number, wanted = trimmed(number), ((most // divisor).bit_length() + 7) // 8
        # Rounding the reciprocal up is harmless while the errors of all the multiples add up to less than one.
        exact = [shift for shift in range(8 * size + 41) if -(1 << shift) % divisor * most < 1 << shift]

        def reciprocal(shift: int) -> Number:
            return trimmed(bytes_of(-(-1 << shift) // divisor + 1, 10))

        def cycles(shift: int) -> int:
            products = len(number) * sum(byte != ZERO for byte in reciprocal(shift))
            return 6 * products + min(shift % 8, 9 - shift % 8) * (wanted + 1) + 1000 * (len(reciprocal(shift)) > 4)

        factor = reciprocal(shift := min(exact, key=cycles))
        if len(factor) <= 4:
            product = self._unsigned_product(number, factor, len(number) + len(factor))
            return fitted(self.shift_right(product, shift, wanted), size)
        # The reciprocal has 33 bits. Its top one adds the number itself, which is done in halves so as not to overflow.
        shift, number = 32 + divisor.bit_length(), fitted(number, 4)
        high = self._unsigned_product(number, reciprocal(shift)[:4], 8)[4:]
        half = self.add(self.shift_right(self.subtract(number, high), 1, 4), high)
        return fitted(self.shift_right(half, shift - 33, wanted), size)

    def divide_by_constant(self, number: Number, span: tuple[int, int], divisor: int) -> tuple[Number, Number]:
        """The quotient, rounded towards zero, and the remainder. Both are signed if the span or the divisor is."""
        signs = [self.sign(number[-1]) if span[0] < 0 else ZERO] * len(number)

        def with_sign(number: Number) -> Number:
            return self.subtract([self.logic("xor", byte, signs[0]) for byte in number], signs)

        quotient = with_sign(self.quotient(with_sign(number), max(-span[0], span[1]), abs(divisor)))
        short = min(len(number), (abs(divisor) - 1).bit_length() // 8 + 1)  # it holds the remainder and a sign
        whole = self.multiply(Factor(quotient), Factor(bytes_of(abs(divisor), short)), short)
        negated = self.subtract([ZERO] * len(number), quotient)
        return negated if divisor < 0 else quotient, self.subtract(number[:short], whole)

    def divide(self, a: Number, b: Number, signed: bool) -> tuple[Number, Number]:
        """The quotient and the remainder of two numbers of 1, 2 or 4 bytes."""
        suffix, quotient, remainder = _DIVISIONS[size := len(a)]
        results = [*range(quotient, quotient + size), *range(remainder, remainder + size)]
        both = self.call(f"__{'' if signed else 'u'}divmod{suffix}", [a, b], results)
        return both[:size], both[size:]

    def power_of_two(self, count: int, most: int) -> Byte:
        """`1 << count`, for a count in a register that is at most 7."""
        (power,) = self.copy([Known(1)])
        if most > 1:
            self.only_if(Guard(count, 1), "ldi", power, k=4)
        self.only_if(Guard(count, 0), "lsl", power)
        if most > 3:
            self.only_if(Guard(count, 2), "swap", power)
        return power
