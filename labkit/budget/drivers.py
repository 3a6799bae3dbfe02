"""What labkit's drivers cost, beyond the clocks on the wire."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

from labkit.boards import Board

_COSTS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


@dataclass(frozen=True)
class Driver:
    """In CPU cycles, unless the name says otherwise. A transfer is one run of commands or of data."""

    ram_bytes: int  # its variables, the main loop's, and their stack
    frame: float  # the main loop
    byte: float = 0  # work for each byte that leaves
    byte_gap: float = 0  # for which the wire rests after a byte, where nothing holds the next one ready
    full_speed_gap: float = 0  # the same at half the CPU's clock, where a driver counts cycles and does not poll
    transfer: float = 0  # work for each transfer
    transfer_gap: float = 0  # for which the wire rests between two transfers
    condition_clocks: float = 0  # bus clocks of START and STOP, for each transfer
    restart_gap: float = 0  # from the end of one strip to the first byte of one that is ready
    copy: float = 0  # for each byte that is copied into the driver's own buffer
    same: float = 0  # to find that a byte has not changed
    changed: float = 0  # to find that it has, and to keep it
    span: float = 0  # to find where a span of changes ends


def driver_of(board: Board) -> Driver:
    family = _COSTS[board.family]
    return Driver(**(family["shared"] | family[board.bus][board.transfer]))
