"""The bus clocks that each chip can really make. Each is the fastest that is not above the one asked for."""

import math
from collections.abc import Callable, Iterable

from labkit.boards import Board
from labkit.errors import LabkitError


def _stm32_i2c(board: Board) -> Iterable[float]:
    # The chip takes 50 ns and two of its own clocks to notice each edge of SCL. The rest is counted in ticks, and a
    # tick must be long enough for 16 of them to cover the mode's set-up time, and 15 its hold time.
    noticing = 2 * (50e-9 * board.cpu_hz + 2)
    shortest = 12 if board.bus_hz <= 100_000 else 4 if board.bus_hz <= 400_000 else 2
    dividers = (noticing + tick * count for tick in range(shortest, 17) for count in range(1, 466))
    return (divider for divider in dividers if divider >= board.cpu_hz / 1_000_000)


_DIVIDERS: dict[tuple[str, str], Callable[[Board], Iterable[float]]] = {
    ("avr", "i2c"): lambda _: (16 + 2 * rate * scale for scale in (1, 4, 16, 64) for rate in range(256)),
    ("avr", "spi"): lambda _: (2, 4, 8, 16, 32, 64, 128),
    ("samd21", "spi"): lambda _: (2 * (baud + 1) for baud in range(256)),
    ("stm32c5", "i2c"): _stm32_i2c,
}


def real_hz(board: Board) -> float:
    dividers = list(_DIVIDERS[board.family, board.bus](board))
    wanted = board.cpu_hz / board.bus_hz
    if wanted > max(dividers):
        slowest = math.ceil(board.cpu_hz / max(dividers))
        raise LabkitError(f"bus_hz={board.bus_hz} is below the slowest that this chip makes, {slowest:,} Hz.")
    return board.cpu_hz / min(divider for divider in dividers if divider >= wanted)
