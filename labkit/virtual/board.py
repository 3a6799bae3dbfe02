"""A chip, its panel and its controls, wired together."""

import heapq
import importlib
import itertools
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from labkit import options
from labkit.boards import CONTROLS, TILTS, Board, pin_number
from labkit.toolchain.image import Image
from labkit.virtual import events
from labkit.virtual.machine import BoardFault, new_machine
from labkit.virtual.panels import PanelModel

ENCODER_SPACING = events.MILLISECOND // 2  # between the transitions of one turn of the knob
LONGEST_FRAME = 60 * events.SECOND
_GRAY_SEQUENCE = (0b11, 0b10, 0b00, 0b01)  # pins B and A, clockwise from rest
_SLICE = 20 * events.MILLISECOND  # the most that a core runs before its log is read


@dataclass(frozen=True)
class Frame:
    time: int  # at which its last byte left the wire
    duration: int  # since the frame before
    inputs: bytes  # the record that it was made from
    glass: np.ndarray
    busy_cycles: int
    bus_bytes: int


class VirtualBoard:
    def __init__(self, board: Board, image: Image, seed: int = 0) -> None:
        self.board, self.image = board, image
        self.machine = new_machine(board, image, seed)
        self.machine.connect_i2c(board.i2c_address if board.bus == "i2c" else None)
        self.panel: PanelModel = importlib.import_module(f"labkit.virtual.panels.{board.panel.driver}").new_panel(
            board, seed
        )
        self.listeners: list[Callable[[np.ndarray], None]] = [self.panel.consume]  # each is given every event
        self._due: list[tuple[int, int, Callable[[], None]]] = []
        self._order = itertools.count()
        self._encoder_place, self._encoder_free_at = 0, 0
        self._latched: deque[bytes] = deque()
        self._last = (0, 0, 0)  # time, busy cycles and bus bytes at the end of the last frame
        marks = [image.symbols.get(name) for name in ("lk_mark_latched", "lk_mark_shown")]
        self._marks = [mark.address for mark in marks if mark]
        for address in self._marks:
            self.machine.watch(address, stop=True)

    def glass(self) -> np.ndarray:
        return self.panel.glass(self.machine.time)

    def at(self, time: int, action: Callable[[], None]) -> None:
        heapq.heappush(self._due, (time, next(self._order), action))

    def control(self, name: str, value: int, time: int | None = None) -> None:
        """Press or release a button, tilt the board or turn the encoder, now or at `time`."""
        if name not in CONTROLS:
            raise options.unknown("control", name, CONTROLS)
        time = self.machine.time if time is None else time
        if name in TILTS:
            self.at(time, lambda: self.machine.set_tilt(TILTS.index(name), value))
        elif name == "encoder" and "encoder_a" in self.board.pins:
            self.at(time, lambda: self._turn(value))
        elif name in self.board.pins:
            pressed, released = (
                (events.HIGH, events.LOW) if name in self.board.pressed_high else (events.LOW, events.FLOATING)
            )
            self.at(time, lambda: self._drive(name, pressed if value else released))

    def _drive(self, role: str, level: int) -> None:
        self.machine.drive_pin(pin_number(self.board.pins[role]), level)

    def _turn(self, transitions: int) -> None:
        def step() -> None:
            self._encoder_place += 1 if transitions > 0 else -1
            levels = _GRAY_SEQUENCE[self._encoder_place % 4]
            for bit, role in enumerate(("encoder_a", "encoder_b")):
                self._drive(role, events.FLOATING if levels >> bit & 1 else events.LOW)

        for _ in range(abs(transitions)):
            self.at(due := max(self.machine.time, self._encoder_free_at), step)
            self._encoder_free_at = due + ENCODER_SPACING

    def frames(self, until: int, finish: bool = True) -> Iterator[Frame]:
        """Run to `until` and then, if `finish`, to the end of the frame under way."""
        machine = self.machine
        while machine.time < until:
            if frame := self._step(until):
                yield frame
        while finish and self._latched:
            if machine.time > until + LONGEST_FRAME:
                raise BoardFault(f"A frame has not ended after {LONGEST_FRAME // events.SECOND} s of board time.")
            if frame := self._step(machine.time + _SLICE):
                yield frame
                return

    def _step(self, until: int) -> Frame | None:
        machine = self.machine
        while self._due and self._due[0][0] <= machine.time:
            heapq.heappop(self._due)[2]()
        stopped = machine.run(min(until, machine.time + _SLICE, self._due[0][0] if self._due else until))
        if len(log := machine.take_events()):
            for listener in self.listeners:
                listener(log)
        if stopped is None or stopped not in self._marks:
            return None
        if stopped == self._marks[0]:
            inputs = self.image.symbols["lk_inputs"]
            self._latched.append(machine.read(inputs.address, inputs.size))
            if not self._last[0]:
                self._last = (machine.time, machine.busy_cycles, self.panel.bus_bytes)
            return None
        if reason := self.panel.why_not_shown(machine.time):
            raise BoardFault(f"The firmware has finished a frame, but the display does not show it: {reason}.")
        before, self._last = self._last, (machine.time, machine.busy_cycles, self.panel.bus_bytes)
        duration, busy, sent = (now - then for now, then in zip(self._last, before, strict=True))
        return Frame(machine.time, duration, self._latched.popleft(), self.glass(), busy, sent)
