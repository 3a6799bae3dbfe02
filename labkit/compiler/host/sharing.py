"""Arguments that are one array, or parts of one, as in `f(a, a)` and `f(world, world.ball)`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np


@dataclass
class Block:
    """A stretch of memory, and the arrays that lie in it."""

    size: int
    offsets: dict[int, int]  # in bytes, by the array's place among the arguments

    def contents(self, memory: Sequence[np.ndarray]) -> np.ndarray:
        """A copy of its bytes."""
        copy = np.zeros(self.size, np.uint8)
        for place, offset in self.offsets.items():
            copy[offset:][: memory[place].nbytes] = np.frombuffer(memory[place].tobytes(), np.uint8)
        return copy


def blocks(memory: Sequence[np.ndarray], places: Iterable[int]) -> list[Block]:
    """The contiguous arrays at these places, with those that overlap in one block."""
    found: list[Block] = []
    start = 0
    for address, place in sorted((memory[place].ctypes.data, place) for place in places):
        if not found or address >= start + found[-1].size:
            start = address
            found.append(Block(0, {}))
        found[-1].offsets[place] = address - start
        found[-1].size = max(found[-1].size, address - start + memory[place].nbytes)
    return sorted(found, key=lambda block: min(block.offsets))


def copies(memory: Sequence[np.ndarray], places: Iterable[int]) -> list[np.ndarray]:
    """`memory`, with copies at these places that overlap just as the originals do."""
    copied = list(memory)
    for block in blocks(memory, places):
        contents = block.contents(memory)
        for place, offset in block.offsets.items():
            copied[place] = np.ndarray(memory[place].shape, memory[place].dtype, contents, offset)
    return copied
