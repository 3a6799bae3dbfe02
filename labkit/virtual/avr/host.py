"""The Python half of a virtual AVR: registers that change seldom, and so need not be compiled."""

from collections.abc import Callable
from typing import NamedTuple

from labkit.boards import pin_number
from labkit.virtual.avr import state
from labkit.virtual.avr.registers import Part
from labkit.virtual.avr.state import Chip

TIMED_SEQUENCE = 4  # cycles in which a protected register takes its second write
OnWrite = Callable[[int, int], None]  # is given the value written and the register's value before


class Refusal(Exception):
    """What the firmware did wrong, as a clause."""


class Bits(NamedTuple):
    """Of one register."""

    address: int
    mask: int


class Host:
    """What peripherals are built on. Each reset makes a new one."""

    def __init__(self, chip: Chip, part: Part, settle: Callable[[], None]) -> None:
        self.chip, self.part = chip, part
        self.settle = settle  # lets the compiled half take in a change, with no time passing
        self.data = memoryview(chip["data"])
        self.on_write: dict[int, OnWrite] = {}
        self.on_read: dict[int, Callable[[], None]] = {}
        self.on_edge: dict[str, Callable[[bool], None]] = {}  # by the pin's function; is given the new level
        self.on_clock: list[Callable[[], None]] = []  # a peripheral's clock has been stopped or started
        self.alarms: dict[Callable[[], None], int] = {}  # each with its time
        self.gated: dict[int, list[int]] = {}  # registers, by their bit in PRR
        self.stopped = 0  # bits as in PRR: clocks that are off, there or through sleep
        chip["registers"] = (state.ABSENT, state.ABSENT, 0, 0, 0)
        chip["vectors"] = 0

    @property
    def cycles(self) -> int:
        return int(self.chip["cycles"])

    @property
    def time(self) -> int:
        return self.after(0)

    def after(self, cycles: int) -> int:
        chip = self.chip
        return int(chip["epoch"]) + (int(chip["cycles"]) + cycles) * int(chip["picoseconds"])

    def stall(self, cycles: int) -> None:
        self.chip["cycles"] += cycles

    def word(self, address: int) -> int:
        return self.data[address] | self.data[address + 1] << 8

    def register(
        self,
        address: int,
        writable: int = 0xFF,
        writer: int | OnWrite = state.PLAIN,
        *,
        reader: int = state.PLAIN,
        clears: int = 0,
        unit: int = 0,
        gate: int = 0,
        only_changes: bool = False,
    ) -> None:
        """Model a register. `writer` and `reader` say who attends to it, and `gate` is its bit in PRR."""
        if callable(writer):
            self.on_write[address] = writer
            writer = state.BY_HOST_IF_CHANGED if only_changes else state.BY_HOST
        self.chip["registers"][address] = (reader, writer, writable, clears, unit)
        self.gated.setdefault(gate, []).append(address)

    def vector(self, name: str, flag: Bits, enable: Bits, *, clears: int | None = None, low: bool = False) -> None:
        """An interrupt that is due while its flag is set or, if `low`, while it is clear.

        Running its vector clears that flag, unless `clears` gives other bits.
        """
        raised = 0 if low else flag.mask
        row = (*flag, raised, raised if clears is None else clears, *enable)
        self.chip["vectors"][self.part.vectors.index(name)] = row

    def pin(self, function: str) -> tuple[int, int]:
        """The number of its port, and its mask."""
        port, bit = divmod(pin_number(self.part.pins[function]), 32)
        return port, 1 << bit

    def mark_pin(self, function: str, field: str, on: bool | int) -> None:
        """Set or clear the pin's bit in one of its port's masks."""
        number, mask = self.pin(function)
        port = self.chip["ports"][number]
        port[field] = port[field] & ~mask | (mask if on else 0)

    def listen(self, function: str, listener: Callable[[bool], None] | None) -> None:
        self.on_edge.pop(function, None)
        if listener:
            self.on_edge[function] = listener
        pins = self.part.pins
        self.mark_pin(function, "sensitive", any(pins[other] == pins[function] for other in self.on_edge))

    def clear_soon(self, address: int, mask: int) -> None:
        """For the bit that opens a timed sequence."""

        def clear() -> None:
            self.data[address] &= ~mask

        self.alarms[clear] = self.after(TIMED_SEQUENCE + 1)
