"""What a chip function costs on a virtual chip."""

import math
from dataclasses import dataclass
from functools import reduce
from operator import getitem
from typing import Any

import numpy as np

from labkit import boards, progress
from labkit.boards import Board, BoardLike
from labkit.compiler import ChipFunction
from labkit.compiler import types as t
from labkit.compiler.host.call import bind, rehearse, unpack
from labkit.errors import LabkitError
from labkit.toolchain import harness
from labkit.virtual import events
from labkit.virtual.machine import Machine, new_machine

LONGEST_CALL_SECONDS = 20  # of board time


@dataclass(frozen=True, repr=False)
class Cost:
    name: str
    board: Board
    results: Any  # per input, as the chip worked them out
    cycles: np.ndarray  # per input, with the call and the return
    flash_bytes: int  # with its tables and the helpers that it calls

    def __repr__(self) -> str:
        cycles = self.cycles
        spread = f"{cycles.mean():,.1f} cycles on average ({cycles.min():,} to {cycles.max():,})"
        return f"{self.name} on {self.board.name} (simulated): {spread}, {self.flash_bytes:,} bytes of flash"


@progress.shown()
def measure(function: ChipFunction, *args: Any, board: BoardLike = "uno") -> Cost:
    """Run `function` on the virtual chip, with an array or one value for each parameter.

    An array or record parameter is one object in the chip's RAM, which all the calls share. It raises what the call
    would, such as for an index outside its array.
    """
    if not isinstance(function, ChipFunction):
        raise LabkitError("Only a chip function can be measured. Put @onchip above it.")
    board = boards.board(board)
    checked, memory, shape = bound = bind(function, args, {})
    if not (count := math.prod(shape)):
        raise LabkitError("There is nothing to measure: the arrays are empty.")
    rehearse(bound)
    image, batch, flash_bytes = harness.build_harness(checked, memory, board)
    progress.report("Starting the virtual board")
    machine = new_machine(board, image)
    address = {name: symbol.address for name, symbol in image.symbols.items()}
    machine.watch(address[harness.BATCH_READY], stop=True)
    _run_to_stop(machine, function)

    results, cycles = np.zeros(count, checked.result.dtype), np.zeros(count, np.int64)

    def columns(place: int | str, kind: t.Type, rows: Any) -> list[tuple[int, np.ndarray]]:
        paths = [] if t.by_reference(kind) else [path for path, _ in harness.leaves(kind)]
        return [(address[harness.column(place, path)], reduce(getitem, path, rows)) for path in paths]

    arguments = [pair for at, param in enumerate(checked.params) for pair in columns(at, param.type, memory[at])]
    outputs = columns("result", checked.result, results)
    for first in range(0, count, batch):
        progress.report(f"Measuring {function.__name__}", first / count)
        rows = slice(first, first + batch)
        machine.write(address[harness.BATCH_SIZE], min(batch, count - first).to_bytes(2, "little"))
        for start, values in arguments:
            machine.write(start, _as_chip_bytes(values[rows]))
        if first == 0:
            machine.watch(address[harness.FUNCTION], stop=True)
            _run_to_stop(machine, function)
            machine.watch(address[harness.FUNCTION], stop=False)
            machine.watch(returns_to := machine.return_address(), stop=False)
        marks = _run_batch(machine, function, (address[harness.FUNCTION], returns_to))
        cycles[rows] = marks[1::2] - marks[::2]
        for start, values in outputs:
            values[rows].flat[:] = np.frombuffer(machine.read(start, values[rows].nbytes), values.dtype)
    cycles += machine.call_cycles
    return Cost(function.__name__, board, unpack(checked.result, results, shape), cycles.reshape(shape), flash_bytes)


def _as_chip_bytes(values: np.ndarray) -> bytes:
    """C's `true` is 1, where NumPy's may be any byte but 0."""
    return (values.view(np.uint8) != 0 if values.dtype == bool else values).tobytes()


def _never_returned(function: ChipFunction) -> LabkitError:
    return LabkitError(
        f"{function.__name__} had not returned after {LONGEST_CALL_SECONDS} s on the virtual chip. "
        "Measure it with values that give it less to do."
    )


def _run_to_stop(machine: Machine, function: ChipFunction) -> None:
    if machine.run(machine.time + LONGEST_CALL_SECONDS * events.SECOND) is None:
        raise _never_returned(function)


def _run_batch(machine: Machine, function: ChipFunction, ends: tuple[int, int]) -> np.ndarray:
    """The cycle counts at the entry and at the return of each call in one batch."""
    marks = []
    while True:
        stopped = machine.run(machine.time + LONGEST_CALL_SECONDS * events.SECOND)
        log = machine.take_events()
        places = log["a"]
        marks.append(log["b"][(log["kind"] == events.MARK) & ((places == ends[0]) | (places == ends[1]))])
        if stopped is not None:
            return np.concatenate(marks)
        if not len(marks[-1]):
            raise _never_returned(function)
