"""Buttons over the serial port, as the AVR firmware reads them.

A byte is `11gbbbbb`: five buttons of group g, in the order of BUTTONS. Each holds levels, not presses, so a
lost byte is put right by the next.
"""

from labkit import options
from labkit.boards.description import BUTTONS

BAUD = 9600  # within 2% at every usual clock, from 1 to 20 MHz
_MARK, _GROUP_SIZE = 0xC0, 5


class HeldKeys:
    def __init__(self) -> None:
        self.bits = 0

    def set(self, name: str, value: int) -> None:
        if name not in BUTTONS:
            raise options.unknown("button", name, BUTTONS)
        bit = 1 << BUTTONS.index(name)
        self.bits = self.bits | bit if value else self.bits & ~bit

    def message(self) -> bytes:
        high, low = divmod(self.bits, 1 << _GROUP_SIZE)
        return bytes([_MARK | low, _MARK | 1 << _GROUP_SIZE | high])
