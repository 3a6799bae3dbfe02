"""SSD1306 (datasheet rev. 1.5, sections 8 to 10) and SH1106 (v2.2), on the common 128x64 module."""

import functools
from dataclasses import dataclass

import numpy as np

from labkit.boards import Board
from labkit.virtual import events
from labkit.virtual.machine import BoardFault
from labkit.virtual.panels.wires import Wires

HORIZONTAL, VERTICAL, PAGE = 0, 1, 2
_PAGES, _ROWS, _GLASS_COLUMNS = 8, 64, 128
_BITS = (1 << np.arange(_ROWS)[:, None] % 8).astype(np.uint8)
_REFRESH, _SCROLL_REFRESHES = events.SECOND // 107, (5, 64, 128, 256, 3, 4, 25, 2)  # at the clock after reset


@dataclass(frozen=True)
class Scroll:
    """One step: these pages turn right by `columns`, and the whole picture moves up by `rows`."""

    pages: slice
    columns: int
    rows: int
    period: int


@dataclass(frozen=True)
class Chip:
    columns: int
    arguments: dict[int, int]  # every command but the pointer's, and how many bytes follow it
    pump_command: int
    pump_bit: int
    pump_on_at_reset: bool
    reset_pulse: int
    lights_after: int


_SHARED = {
    **dict.fromkeys([*range(0x40, 0x80), 0xC0, 0xC8, 0xE3], 0),
    **dict.fromkeys([0xA0, 0xA1, 0xA4, 0xA5, 0xA6, 0xA7, 0xAE, 0xAF], 0),
    **dict.fromkeys([0x81, 0xA8, 0xD3, 0xD5, 0xD9, 0xDA, 0xDB], 1),
}
_SSD1306 = {0x20: 1, 0x21: 2, 0x22: 2, 0x23: 1, 0x26: 6, 0x27: 6, 0x29: 5, 0x2A: 5, 0x2E: 0, 0x2F: 0, 0x8D: 1,
            0xA3: 2, 0xD6: 1}  # fmt: skip
_SH1106 = {0xAD: 1, **dict.fromkeys([0x30, 0x31, 0x32, 0x33, 0xE0, 0xEE], 0)}
CHIPS = {
    "ssd1306": Chip(128, _SHARED | _SSD1306, 0x8D, 0x04, False, 3 * events.MICROSECOND, 100 * events.MILLISECOND),
    "sh1106": Chip(132, _SHARED | _SH1106, 0xAD, 0x01, True, 10 * events.MICROSECOND, 150 * events.MILLISECOND),
}


class Oled:
    def __init__(self, board: Board, seed: int) -> None:
        self.name, self.chip = board.panel.name.upper(), CHIPS[board.panel.name]
        self.first_column = board.column_offset
        self.ram = np.random.default_rng(seed).integers(0, 256, (_PAGES, self.chip.columns), np.uint8)
        self.wires = Wires(board, self)
        self.consume = self.wires.consume
        self.unlisted: set[int] = set()  # commands that this chip lacks; others' drivers do send them
        self._reset_fell: int | None = None
        self._was_reset = "reset" not in board.pins  # a module without the pin resets itself
        self._reset()

    @property
    def bus_bytes(self) -> int:
        return self.wires.bytes_seen

    def _reset(self) -> None:
        self.mode, self.column, self.page = PAGE, 0, 0
        self.columns, self.pages = (0, _GLASS_COLUMNS - 1), (0, _PAGES - 1)
        self.remapped = self.scans_down = self.inverted = self.all_lit = False
        self.start_line = self.offset = 0
        self.multiplex, self.com_pins = _ROWS, 0x12
        self.pump = self.chip.pump_on_at_reset
        self.on_since: int | None = None
        self._command: list[int] = []
        self._scroll = Scroll(slice(0), 0, 0, _REFRESH)
        self._scrolling_since: int | None = None

    def reset_line(self, time: int, level: int) -> None:
        if level == events.LOW:
            self._reset_fell = time
        elif self._reset_fell is not None:
            if time - self._reset_fell >= self.chip.reset_pulse:
                self._was_reset = True
                self._reset()
            self._reset_fell = None

    def receive(self, time: int, is_data: bool, payload: bytes) -> None:
        if self._reset_fell is not None or not self._was_reset:
            pulse = self.chip.reset_pulse // events.MICROSECOND
            raise BoardFault(f"The {self.name} was sent a byte before RES# had been low for {pulse} µs and risen.")
        if is_data:
            self._write(payload)
            return
        for byte in payload:
            if not self._command and self._point(byte):
                continue
            self._command.append(byte)
            if self._command[0] not in self.chip.arguments:
                self.unlisted.add(self._command.pop())
            elif len(self._command) > self.chip.arguments[self._command[0]]:
                self._obey(time, *self._command)
                self._command = []

    def _point(self, code: int) -> bool:
        """Obey a command that moves the pointer, if this is one."""
        if code < 0x10:
            self.column = self.column & 0xF0 | code
        elif code < 0x20:
            self.column = self.column & 0x0F | (code & 0x0F) << 4
        elif 0xB0 <= code < 0xB8:
            self.page = code & 7
        else:
            return False
        return True

    def _obey(self, time: int, code: int, *arguments: int) -> None:
        first = arguments[0] if arguments else 0
        if 0x40 <= code < 0x80:
            self.start_line = code & 0x3F
        elif code == self.chip.pump_command:
            self.pump = bool(first & self.chip.pump_bit)
        match code:
            case 0x20 if first & 3 == 3:
                raise BoardFault(f"The {self.name} has no addressing mode 3.")
            case 0x20:
                self.mode = first & 3
            case 0x21:
                self.columns, self.column = (first & 127, arguments[1] & 127), first & 127
            case 0x22:
                self.pages, self.page = (first & 7, arguments[1] & 7), first & 7
            case 0x26 | 0x27 | 0x29 | 0x2A:
                columns, rows = 1 if code in (0x26, 0x29) else -1, arguments[4] & 63 if code > 0x27 else 0
                pages = slice(arguments[1] & 7, (arguments[3] & 7) + 1)
                self._scroll = Scroll(pages, columns, rows, _SCROLL_REFRESHES[arguments[2] & 7] * _REFRESH)
            case 0x2E:
                self.ram, self._scrolling_since = self._scrolled(time)[0], None
            case 0x2F if self._scrolling_since is None:
                self._scrolling_since = time
            case 0xA0 | 0xA1:
                self.remapped = code == 0xA1
            case 0xA4 | 0xA5:
                self.all_lit = code == 0xA5
            case 0xA6 | 0xA7:
                self.inverted = code == 0xA7
            case 0xA8:
                self.multiplex = (first & 63) + 1
            case 0xAE:
                self.on_since = None
            case 0xAF if self.on_since is None:
                self.on_since = time
            case 0xC0 | 0xC8:
                self.scans_down = code == 0xC8
            case 0xD3:
                self.offset = first & 63
            case 0xDA:
                self.com_pins = first

    def _write(self, payload: bytes) -> None:
        # RAM is kept as the upright glass shows it. The remap steers writes, and moves nothing already there.
        ram = self.ram if self.remapped else self.ram[:, ::-1]
        while payload:
            last = self.chip.columns - 1 if self.mode == PAGE else max(self.columns[1], min(self.column, 127))
            count = 1 if self.mode == VERTICAL else min(len(payload), last + 1 - self.column)
            if self.column > last:  # an SH1106 stops at its last column
                return
            ram[self.page, self.column : self.column + count] = np.frombuffer(payload[:count], np.uint8)
            payload = payload[count:]
            self._advance(count, last)

    def _advance(self, count: int, last: int) -> None:
        next_page = self.pages[0] if self.page == self.pages[1] else (self.page + 1) % _PAGES
        if self.mode == VERTICAL:
            count = int(self.page == self.pages[1])
            self.page = next_page
        self.column += count
        if self.column > last and self.chip.columns == _GLASS_COLUMNS:
            self.column = 0 if self.mode == PAGE else self.columns[0]
            self.page = next_page if self.mode == HORIZONTAL else self.page

    def _scrolled(self, time: int) -> tuple[np.ndarray, int]:
        """RAM as scrolling has turned it, and how many rows the picture has risen."""
        if self._scrolling_since is None:
            return self.ram, 0
        scroll, ram = self._scroll, self.ram.copy()
        steps = (time - self._scrolling_since) // scroll.period
        ram[scroll.pages] = np.roll(ram[scroll.pages], steps * scroll.columns * (1 if self.remapped else -1), 1)
        return ram, steps * scroll.rows % _ROWS

    def _why_dark(self, time: int) -> str | None:
        if self.on_since is None:
            return "it was never switched on (command AF)"
        if not self.pump:
            return "its charge pump is off"
        if time < self.on_since + self.chip.lights_after:
            return f"it lights only {self.chip.lights_after // events.MILLISECOND} ms after command AF"
        return None

    def why_not_shown(self, time: int) -> str | None:
        if self.unlisted:
            return f"the {self.name} has no command {min(self.unlisted):02X}"
        if self._scrolling_since is not None:
            return "it is scrolling (command 2E stops that)"
        return "its last byte is still on the wire" if time < self.wires.busy_until else self._why_dark(time)

    def glass(self, time: int) -> np.ndarray:
        if self._why_dark(time):
            return np.zeros((_ROWS, _GLASS_COLUMNS), np.uint16)
        ram, risen = self._scrolled(time)
        shown = ram[:, self.first_column : self.first_column + _GLASS_COLUMNS]
        if self.inverted or self.all_lit:
            shown = np.full_like(shown, 255) if self.all_lit else ~shown
        rows, scanned = _scan(self.com_pins, self.multiplex, self.scans_down, self.offset, self.start_line + risen)
        return (shown[rows >> 3] & _BITS[rows] != 0) * scanned


@functools.lru_cache(16)
def _scan(com_pins: int, multiplex: int, scans_down: bool, offset: int, start_line: int) -> tuple[np.ndarray, ...]:
    """For each row of the glass, its row of RAM, and white if it is scanned at all."""
    common = np.arange(_ROWS)[::-1]  # the module's top row is on COM63
    if not com_pins & 0x10:  # the glass is wired for alternating pins
        common = common // 2 + 32 * (common % 2)
    if com_pins & 0x20:
        common = common ^ (1 if com_pins & 0x10 else 32)
    scanned = ((multiplex - 1 - common if scans_down else common) + offset) % _ROWS
    return (scanned + start_line) % _ROWS, np.repeat((scanned < multiplex)[:, None] * np.uint16(0xFFFF), 128, 1)


new_panel = Oled
