"""The table of blocks: each is priced when it first runs, and keeps the cycles spent in it."""

from collections import Counter

import numpy as np

from labkit.toolchain.image import Image
from labkit.virtual.cortex_m import instructions, state
from labkit.virtual.cortex_m.instructions import Instruction
from labkit.virtual.cortex_m.timing import CoreModel

_ENDINGS = {"wfi": state.HINTS | state.SLEEPS, "wfe": state.HINTS, "yield": state.HINTS}


class Blocks:
    def __init__(self, model: CoreModel, image: Image, flash: range, ram: range) -> None:
        self.model, self.flash, self.ram = model, flash, ram
        self.rows = np.zeros((len(flash) + len(ram)) // 2 + 1, state.BLOCK)
        self._waits = [range(s.address, s.address + s.size) for n, s in image.symbols.items() if n.startswith("wait_")]
        self._governed: dict[int, int] = {}  # a page boundary can cut one IT block in three
        self._priced: dict[int, tuple[list[Instruction], list[int]]] = {}

    def row(self, address: int) -> np.void:
        in_flash = address in self.flash
        return self.rows[(address - self.flash.start if in_flash else address - self.ram.start + len(self.flash)) // 2]

    def price(self, address: int, code: bytes) -> list[Instruction]:
        block, governed = instructions.decode(code, address, self._governed.get(address, 0))
        price, row = self.model.price(block), self.row(address)
        row["size"], row["cycles"], row["taken"], row["landing"] = len(code), sum(price.cycles), *price[1:]
        row["reads"], row["writes"] = instructions.dependencies(block)
        row["stack"], moves_stack = instructions.stack_use(block)
        literals = list({one.literal >> 3: one.literal for one in block if one.literal}.values())[: state.LITERALS]
        row["literals"] = literals + [0] * (state.LITERALS - len(literals))
        if moves_stack:
            row["flags"] |= state.MOVES_STACK
        if any(address in wait for wait in self._waits):
            row["flags"] |= state.WAITS
        row["flags"] |= _ENDINGS.get(block[-1].name, 0)
        if governed:
            self._governed[address + len(code)] = governed
            self.row(address + len(code))["flags"] |= state.INSIDE_IT
        self._priced[address] = block, price.cycles
        return block

    def cycles_by_address(self) -> dict[int, int]:
        spent: Counter[int] = Counter()
        for address, (block, cycles) in self._priced.items():
            left, weight = int(self.row(address)["spent"]), sum(cycles)
            for instruction, own in zip(block, cycles, strict=True):
                share = left * own // weight if own else 0
                spent[instruction.address] += share
                left, weight = left - share, weight - own
        return dict(+spent)
