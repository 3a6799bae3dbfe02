"""A display's end of its bus: events in, runs of command and data bytes out."""

from typing import Protocol

import numpy as np

from labkit.boards import Board, pin_number
from labkit.virtual import events
from labkit.virtual.machine import BoardFault

_CLOCK_TOLERANCE = 1.001  # lengths are rounded to picoseconds
_CONTINUATION, _DATA = 0x80, 0x40  # Co and D/C# in an I2C control byte


class Controller(Protocol):
    def reset_line(self, time: int, level: int) -> None: ...

    def receive(self, time: int, is_data: bool, payload: bytes) -> None: ...


class Wires:
    def __init__(self, board: Board, controller: Controller) -> None:
        self.board, self.controller = board, controller
        self.bytes_seen = 0
        self.busy_until = 0
        self._roles = {pin_number(board.pins[role]): role for role in ("cs", "dc", "reset") if role in board.pins}
        self._levels: dict[str, int] = dict.fromkeys(self._roles.values(), events.FLOATING)
        self._byte_kind = events.I2C_BYTE if board.bus == "i2c" else events.SPI_BYTE
        self._expecting = "nothing"  # on I2C: or "address", "control", "one" byte, or a "stream"
        self._is_data = False

    def consume(self, log: np.ndarray) -> None:
        kinds = log["kind"]
        is_byte = kinds == self._byte_kind
        wired = (
            (kinds == events.PIN) & np.isin(log["a"], list(self._roles)) if self._roles else kinds == events.I2C_START
        )
        log, is_byte = log[is_byte | wired], is_byte[is_byte | wired]
        if is_byte.any():
            self._check_clock(log[is_byte])
        payload, times, ends = log["a"].astype(np.uint8).tobytes(), log["time"], log["time"] + log["length"]
        start = 0
        for stop in [*np.flatnonzero(~is_byte).tolist(), len(log)]:
            if stop > start:
                self.bytes_seen += stop - start
                self.busy_until = int(ends[stop - 1])
                (self._spi if self._roles else self._i2c)(int(times[start]), payload[start:stop])
            if stop < len(log):
                time, _, level, pin, kind = log[stop].item()
                if kind == events.PIN:
                    self._pin(time, self._roles[pin], level)
                else:
                    self._expecting = "address"
            start = stop + 1

    def _check_clock(self, log: np.ndarray) -> None:
        board = self.board
        hz = (9 if board.bus == "i2c" else 8) * events.SECOND / log["length"].min()
        if hz > (limit := board.panel.max_hz[board.bus]) * _CLOCK_TOLERANCE and not board.overclock:
            raise BoardFault(
                f"The bus runs at {hz:,.0f} Hz, and the {board.panel.name.upper()} is rated for {limit:,}. "
                "Set overclock=true to assume a panel that copes."
            )
        if board.bus == "spi" and np.isin(log["b"], (1, 2)).any():
            raise BoardFault("The display reads a bit on the clock's rising edge: use SPI mode 0 or 3.")

    def _pin(self, time: int, role: str, level: int) -> None:
        if role == "reset":
            self.controller.reset_line(time, level)
        elif time < self.busy_until and level != self._levels[role]:
            early = (self.busy_until - time) / events.MICROSECOND
            name = {"cs": "CS", "dc": "D/C"}[role]
            raise BoardFault(f"{name} moved while a byte was on the wire, {early:.2f} µs before its last bit.")
        self._levels[role] = level

    def _spi(self, time: int, payload: bytes) -> None:
        if self._levels["cs"] == events.HIGH:
            return
        for role in ("cs", "dc"):
            if self._levels[role] == events.FLOATING:
                raise BoardFault(f"A byte was sent while the display's {role} pin ({self.board.pins[role]}) floats.")
        self.controller.receive(time, self._levels["dc"] == events.HIGH, payload)

    def _i2c(self, time: int, payload: bytes) -> None:
        for place, byte in enumerate(payload):
            match self._expecting:
                case "address":
                    self._expecting = "control" if byte == self.board.i2c_address << 1 else "nothing"
                case "control":
                    self._is_data = bool(byte & _DATA)
                    self._expecting = "one" if byte & _CONTINUATION else "stream"
                case "one":
                    self.controller.receive(time, self._is_data, bytes([byte]))
                    self._expecting = "control"
                case "stream":
                    return self.controller.receive(time, self._is_data, payload[place:])
        return None
