"""The bus clock that a chip really makes."""

import math

from labkit.boards import Board
from labkit.boards.families import family_of
from labkit.errors import LabkitError


def real_hz(board: Board) -> float:
    """The fastest bus clock that the chip can make and that is not above the board's `bus_hz`."""
    dividers = list(family_of(board).dividers[board.bus](board))
    wanted = board.cpu_hz / board.bus_hz
    if wanted > max(dividers):
        slowest = math.ceil(board.cpu_hz / max(dividers))
        raise LabkitError(f"bus_hz={board.bus_hz} is below the slowest that this chip makes, {slowest:,} Hz.")
    return board.cpu_hz / min(divider for divider in dividers if divider >= wanted)
