"""How many of each value's low bytes anything reads."""

from collections import defaultdict

from labkit.toolchain.avr_code.ranges import Ranges
from labkit.toolchain.avr_code.ssa import EFFECTS, Block, Function, Value


def narrowest(ranges: Ranges, block: Block, *values: Value) -> tuple[int, bool]:
    """The fewest bytes that hold all these values, and whether they are then signed."""
    unsigned, signed = (max(ranges.width(value, block, signed) for value in values) for signed in (False, True))
    return (signed, True) if signed < unsigned and values[0].bits % 8 == 0 else (unsigned, False)


def bytes_needed(function: Function, ranges: Ranges) -> dict[Value, int]:
    needed: dict[Value, int] = defaultdict(int)
    for param in function.params:
        needed[param] = param.size
    settled = False
    while not settled:
        settled = True
        for block in reversed(function.blocks):
            for value in reversed(block.values):
                for arg, size in zip(value.args, _reads(value, block, ranges, needed), strict=True):
                    if (size := min(size, arg.size)) > needed[arg]:
                        needed[arg] = size
                        settled = settled and not (arg.op == "parameter" and function.loops)
    return needed


def _reads(value: Value, block: Block, ranges: Ranges, needed: dict[Value, int]) -> list[int]:
    """The bytes that `value` reads of each operand."""
    op, args = value.op, value.args
    size = needed[value]
    if op == "jump":
        target = block.after[0]
        return [min(needed[param], ranges.width(param, target)) for param in target.params]
    if op == "branch":
        masked = args[0].op == "and"  # one bit of its operand may be tested, wherever that is
        return [args[0].size if masked else narrowest(ranges, block, *args)[0]] * 2
    if op not in EFFECTS and op != "helper":
        size = min(size, ranges.width(value, block))
    if op in ("add", "sub", "and", "or", "xor", "zext", "sext", "trunc"):
        return [size] * len(args)
    if op == "mul":
        return [min(size, narrowest(ranges, block, arg)[0]) for arg in args]
    if op == "shl":
        return [size, 1]
    if op in ("lshr", "ashr") and size:
        return [size + (ranges.unsigned(args[1], block)[1] + 7) // 8, 1]
    if op == "part":
        return [value.number + size]
    return [arg.size for arg in args]
