"""The range of each value in each block, which says how few of its bytes need working out.

A span holds the numbers from `low` to `high`. A value equals one of them, give or take a multiple of 2 ** bits.
"""

from labkit.toolchain.avr_code.ssa import Block, Function, Value

Span = tuple[int, int]
OPPOSITE = {"eq": "ne", "ult": "uge", "ule": "ugt", "slt": "sge", "sle": "sgt"}
OPPOSITE |= {two: one for one, two in OPPOSITE.items()}
MIRRORED = {name: name.translate(str.maketrans("lg", "gl")) for name in OPPOSITE}
_WIDTHS = (7, 8, 15, 16, 31, 32, 64)  # a span that grows in a loop jumps to the next of these


def view(span: Span, bits: int, signed: bool = False) -> Span:
    """The span of the value when it is read as a signed or an unsigned number."""
    least = -1 << bits - 1 if signed else 0
    low = (span[0] - least) % (1 << bits) + least
    high, most = low + span[1] - span[0], least + (1 << bits) - 1
    return (low, high) if high <= most else (least, most)


def bytes_for(span: Span, bits: int, signed: bool = False) -> int:
    low, high = view(span, bits, signed)
    return (max(high, ~low).bit_length() + signed + 7) // 8


def _length(span: Span) -> int:
    return span[1] - span[0]


def _hull(spans: list[Span], bits: int) -> Span:
    views = ([view(span, bits, signed) for span in spans] for signed in (False, True))
    return min(((min(low for low, _ in seen), max(high for _, high in seen)) for seen in views), key=_length)


def _widened(old: Span, new: Span, bits: int) -> Span:
    if _length(old) >= (1 << bits) - 1 or (new[0] - old[0]) % (1 << bits) + _length(new) <= _length(old):
        return old
    low, high = _hull([old, new], bits)
    before = view(old, bits, low < 0)
    if high > before[1]:
        high = next(end for end in (0, *((1 << width) - 1 for width in _WIDTHS), high) if end >= high)
    if low < before[0]:
        low = next(end for end in (0, *(-1 << width for width in _WIDTHS), low) if end <= low)
    return (low, high) if _length(old) < high - low < 1 << bits else (0, (1 << bits) - 1)


class Ranges:
    def __init__(self, function: Function) -> None:
        self.spans: dict[Value, Span] = dict(function.promised)
        self._facts: dict[Block, dict[Value, Span]] = {}  # what the branches on the way to a block have shown
        for block in function.blocks:
            if not block.loop:
                self._visit(block, widen=False)
            elif block.loop.header is block and block.depth == 1:
                body = sorted(block.loop.blocks, key=lambda one: one.rank)
                while sum(self._visit(one, widen=True) for one in body):
                    pass
                for one in body * 2:  # take back what the jumps overshot
                    self._visit(one, widen=False)

    def at(self, value: Value, block: Block) -> Span:
        if value.op == "constant" and not value.name:
            return value.number, value.number
        facts = self._facts[block]
        span = facts.get(value) or self.spans.get(value) or (0, (1 << value.bits) - 1)
        if value.op == "add" and value.args[0] in facts and (step := value.args[1].known) is not None:
            low, high = facts[value.args[0]]
            return min(span, (low + step, high + step), key=_length)
        return span

    def unsigned(self, value: Value, block: Block) -> Span:
        return view(self.at(value, block), value.bits)

    def signed(self, value: Value, block: Block) -> Span:
        return view(self.at(value, block), value.bits, signed=True)

    def width(self, value: Value, block: Block, signed: bool = False) -> int:
        return bytes_for(self.at(value, block), value.bits, signed)

    def _visit(self, block: Block, widen: bool) -> bool:
        """Whether a loop must be visited again."""
        again = block not in self._facts
        self._facts[block] = self._facts[block.dominator] if block.dominator else {}
        if len(block.before) == 1 and len(set((source := block.before[0]).after)) == 2:
            test = source.values[-1]
            self._learn(block, test.name if source.after[0] is block else OPPOSITE[test.name], *test.args)
        is_header = block.loop and block.loop.header is block
        for place, param in enumerate(block.params):
            inputs = [self.at(one.values[-1].args[place], one) for one in block.before if one in self._facts]
            span = _hull(inputs, param.bits)
            if widen and is_header and param in self.spans:
                span = _widened(self.spans[param], span, param.bits)
                again |= span != self.spans[param]
            self.spans[param] = span
        for value in block.values:
            if value.bits:
                span_or_none = self._result(value, block)
                fits = span_or_none and _length(span_or_none) < 1 << value.bits
                self.spans[value] = span_or_none if span_or_none and fits else (0, (1 << value.bits) - 1)
        return again

    def _learn(self, block: Block, relation: str, a: Value, b: Value) -> None:
        learnt = {}
        for value, holds, other in ((a, relation, b), (b, MIRRORED[relation], a)):
            old, limit = self.at(value, block), self.at(other, block)
            signed = holds[0] == "s" or (holds == "ne" and view(old, a.bits, True)[0] < 0 < view(old, a.bits)[0] + 1
                                         and _length(view(old, a.bits, True)) < _length(view(old, a.bits)))  # fmt: skip
            (low, high), (least, most) = view(old, a.bits, signed), view(limit, a.bits, signed)
            if holds == "eq":
                low, high = limit
            elif holds == "ne":
                low, high = low + (least == most == low), high - (least == most == high)
            elif holds[1] == "l":
                high = min(high, most - (holds[2] == "t"))
            else:
                low = max(low, least + (holds[2] == "t"))
            if 0 <= high - low < _length(old):
                learnt[value] = (low, high)
        self._facts[block] = self._facts[block] | learnt

    def _result(self, value: Value, block: Block) -> Span | None:
        op, args = value.op, value.args
        if op in ("zext", "sext", "trunc"):
            span = self.at(args[0], block)
            return span if op == "trunc" else view(span, args[0].bits, op == "sext")
        if op in ("add", "sub"):
            (a, b), (c, d) = self.at(args[0], block), self.at(args[1], block)
            return (a + c, b + d) if op == "add" else (a - d, b - c)
        if op not in ("mul", "shl", "lshr", "ashr", "and", "or", "xor", "udiv", "urem", "sdiv", "srem"):
            return None
        (a, b), (c, d) = self.unsigned(args[0], block), self.unsigned(args[1], block)
        first, second = self.signed(args[0], block), self.signed(args[1], block)
        counts = (min(c, value.bits - 1), min(d, value.bits - 1))
        match op:
            case "mul":
                ends = [x * y for x in min((a, b), first, key=_length) for y in min(second, (c, d), key=_length)]
            case "shl":
                ends = [x << y for x in min((a, b), first, key=_length) for y in counts]
            case "lshr" | "ashr":
                ends = [x >> y for x in ((a, b) if op == "lshr" else first) for y in counts]
            case "and":
                ends = [0, min(b, d)]
            case "or" | "xor":
                signs = [arg.op == "ashr" and arg.args[1].known == arg.bits - 1 and arg.args[0] for arg in args]
                if op == "xor" and (signs[0] is args[1] or signs[1] is args[0]):  # x, or ~x if it is negative
                    return 0, max(first[1], second[1], ~first[0], ~second[0])
                top = 1 << max(first[1], second[1], ~first[0], ~second[0]).bit_length()
                return min((0, (1 << max(b, d).bit_length()) - 1), (-top, top - 1), key=_length)
            case "udiv":
                ends = [a // max(d, 1), b // max(c, 1)]
            case "urem":
                ends = [0, min(b, max(d - 1, 0))]
            case "sdiv" if second[0] > 0:
                ends = [min(0, first[0] // second[0]), max(0, first[1] // second[0])]
            case "srem" if second[0] > 0:
                ends = [0 if first[0] >= 0 else 1 - second[1], second[1] - 1]
            case _:
                return None
        return min(ends), max(ends)
