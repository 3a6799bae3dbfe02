"""The bus clocks that each chip can really make. Each is the fastest that is not above the one asked for."""

import math
from collections.abc import Callable

from labkit.boards import Board
from labkit.errors import LabkitError


def _stm32_i2c(cpu_hz: int) -> list[float]:
    # The chip takes 50 ns and two of its own clocks to notice each edge of SCL. The rest is counted out.
    return [ticks + 2 * (50e-9 * cpu_hz + 2) for ticks in range(126, 7183)]


_DIVIDERS: dict[tuple[str, str], Callable[[int], list[float]]] = {
    ("avr", "i2c"): lambda _: [16 + 2 * rate * scale for scale in (1, 4, 16, 64) for rate in range(256)],
    ("avr", "spi"): lambda _: [2, 4, 8, 16, 32, 64, 128],
    ("samd21", "spi"): lambda _: [2 * (baud + 1) for baud in range(256)],
    ("stm32c5", "i2c"): _stm32_i2c,
}


def real_hz(board: Board) -> float:
    dividers = _DIVIDERS[board.family, board.bus](board.cpu_hz)
    wanted = board.cpu_hz / board.bus_hz
    if wanted > max(dividers):
        slowest = math.ceil(board.cpu_hz / max(dividers))
        raise LabkitError(f"bus_hz={board.bus_hz} is below the slowest that this chip makes, {slowest:,} Hz.")
    return board.cpu_hz / min(divider for divider in dividers if divider >= wanted)
