"""What each byte on a display's bus means, as a logic analyser would label it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from labkit.boards import Board, pin_number
from labkit.virtual import events


class Symbol(NamedTuple):
    time: int
    length: int
    role: str  # "start", "stop", "address", "control", "command" or "data"
    byte: int | None = None
    refused: bool = False  # it was not acknowledged


def decoded(log: np.ndarray, board: Board, is_data: bool = True) -> Iterator[Symbol]:
    """`is_data` says what bytes are until the log tells: by a control byte on I2C, by the D/C pin on SPI."""
    expecting, dc = "stream", pin_number(board.pins["dc"]) if board.bus == "spi" else None
    for time, length, b, a, kind in log.tolist():
        if dc is not None:
            if kind == events.PIN and a == dc:
                is_data = b == events.HIGH
            elif kind == events.SPI_BYTE:
                yield Symbol(time, length, "data" if is_data else "command", a)
        elif kind in (events.I2C_START, events.I2C_STOP):
            expecting = "address"
            yield Symbol(time, length, "start" if kind == events.I2C_START else "stop")
        elif kind == events.I2C_BYTE:
            role = expecting if expecting in ("address", "control") else "data" if is_data else "command"
            yield Symbol(time, length, role, a, not b)
            if expecting == "control":
                is_data, expecting = bool(a & 0x40), "one" if a & 0x80 else "stream"
            elif expecting != "stream":
                expecting = "control"
