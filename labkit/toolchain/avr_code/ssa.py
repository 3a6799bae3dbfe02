"""A function as values that are each made once, in blocks. Pointers, floats and tuples are all just bits."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Protocol, Self, TypeVar

Place = tuple[str, int]  # a file of C and a line in it
POINTER_BITS = 16
EFFECTS = {"store", "call", "jump", "branch", "return"}


class Unsupported(Exception):
    """The function does something that only LLVM's own code generator knows."""


@dataclass(eq=False, slots=True)
class Value:
    """`op` is LLVM's name for an operation, or one of these.

    constant: `number`, plus the address of the symbol `name`    parameter: of a function or a block
    frame: the address below the local variables                 flash: a load from there
    part, insert: bytes from `number` on                         copy: the same bits
    or: as good as `add` if its name is "disjoint"
    jump: to the one successor, with its parameters              branch: to the first if `args` compare as `name`
    """

    op: str
    bits: int = 0
    args: list["Value"] = field(default_factory=list)
    name: str = ""
    number: int = 0
    place: Place | None = None

    @property
    def size(self) -> int:
        return (self.bits + 7) // 8

    @property
    def known(self) -> int | None:
        """Its unsigned number, if it is a constant that needs no linker."""
        return self.number if self.op == "constant" and not self.name else None

    @property
    def offset(self) -> tuple["Value", int]:
        """Itself as another value and a signed constant."""
        if self.op == "add" and (step := self.args[1].known) is not None:
            return self.args[0], signed(step, self.bits)
        return self, 0


def constant(number: int, bits: int, symbol: str = "") -> Value:
    return Value("constant", bits, [], symbol, number % (1 << bits))


def signed(number: int, bits: int) -> int:
    return (number + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


@dataclass(eq=False)
class Block:
    """Only a jump, never a branch, leads to a block with parameters."""

    values: list[Value] = field(default_factory=list)  # the last is a jump, a branch or a return
    params: list[Value] = field(default_factory=list)
    after: list["Block"] = field(default_factory=list)
    before: list["Block"] = field(default_factory=list)
    dominator: "Block | None" = None  # the nearest other block on every path here
    loop: "Loop | None" = None  # the innermost
    rank: int = 0  # in the function's order

    @property
    def depth(self) -> int:
        return self.loop.depth if self.loop else 0

    def dominates(self, other: "Block | None") -> bool:
        while other and other.rank > self.rank:
            other = other.dominator
        return other is self


@dataclass(eq=False)
class Loop:
    header: Block
    blocks: set[Block]
    depth: int


@dataclass
class Function:
    name: str
    public: bool
    params: list[Value]
    blocks: list[Block]  # each after its dominators, once surveyed
    place: Place | None
    locals_end: int  # the last byte of the frame that its arrays take
    promised: dict[Value, tuple[int, int]]  # ranges that LLVM has proved
    loops: list[Loop] = field(default_factory=list)

    def values(self) -> Iterator[Value]:
        return (value for block in self.blocks for value in block.values)

    def use_counts(self) -> Counter[Value]:
        return Counter(arg for value in self.values() for arg in value.args)

    def homes(self) -> dict[Value, Block]:
        return {value: block for block in self.blocks for value in (*block.params, *block.values)}

    def survey(self) -> None:
        """Order the blocks, and find their dominators and loops."""
        self.blocks = in_order(self.blocks[0])
        for rank, block in enumerate(self.blocks):
            block.rank, block.before, block.dominator, block.loop = rank, [], None, None
        for block in self.blocks:
            for following in block.after:
                following.before.append(block)
        for block in self.blocks[1:]:
            block.dominator = common_dominator([one for one in block.before if one.rank < block.rank])
        self.loops = []
        for header in self.blocks:
            if waiting := [one for one in header.before if one.rank >= header.rank]:
                if not all(map(header.dominates, waiting)):
                    raise Unsupported("a loop with two entrances")
                self.loops.append(loop := Loop(header, {header}, header.depth + 1))
                while waiting:
                    if (block := waiting.pop()) not in loop.blocks:
                        loop.blocks.add(block)
                        waiting += block.before
                for block in loop.blocks:
                    block.loop = loop

    def prune(self) -> None:
        """Drop the values and parameters that nothing needs."""
        feeds: dict[Value, list[Value]] = {}
        for block in self.blocks:
            if block.values[-1].op == "jump":
                for param, arg in zip(block.after[0].params, block.values[-1].args, strict=True):
                    feeds.setdefault(param, []).append(arg)
        waiting = [value for value in self.values() if value.op in EFFECTS and value.op != "jump"]
        needed = set()
        while waiting:
            if (value := waiting.pop()) not in needed:
                needed.add(value)
                waiting += feeds.get(value, value.args)
        for block in self.blocks:
            block.values = [value for value in block.values if value in needed or value.op == "jump"]
            if (last := block.values[-1]).op == "jump":
                last.args = [
                    arg for param, arg in zip(block.after[0].params, last.args, strict=True) if param in needed
                ]
        for block in self.blocks:
            block.params = [param for param in block.params if param in needed]


def common_dominator(blocks: list[Block]) -> Block:
    found = blocks[0]
    for other in blocks[1:]:
        while not found.dominates(other):
            assert found.dominator
            found = found.dominator
    return found


class Node(Protocol):
    after: list[Self]


N = TypeVar("N", bound=Node)


def in_order(entry: N, urgency: Callable[[N], int] = lambda _: 0) -> list[N]:
    """The blocks that can be reached, each before those that follow it, loops aside. The urgent come sooner."""

    def visit(block: N) -> tuple[N, Iterator[N]]:
        seen.add(block)
        return block, iter(sorted(block.after, key=urgency, reverse=True)[::-1])

    seen: set[N] = set()
    finished, path = [], [visit(entry)]
    while path:
        following = next((one for one in path[-1][1] if one not in seen), None)
        if following is None:
            finished.append(path.pop()[0])
        else:
            path.append(visit(following))
    return finished[::-1]
