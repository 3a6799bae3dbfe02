"""Any app, with each frame sent to an SSD1306 as a single transfer."""

import dataclasses

from labkit.apps.app import Program, Wrapper
from labkit.boards import BoardLike
from labkit.compiler import Array, Record, copy, driver, onchip, u8, u16
from labkit.display.oled import panel_wait
from labkit.display.sending import make_sender, start_strip
from labkit.errors import LabkitError
from labkit.graphics.strip import Strip, strip_type

# Horizontal addressing, in which a page's end leads on to the next, over every column and page.
WHOLE_PANEL = [0x20, 0, 0x21, 0, 127, 0x22, 0, 7]


@driver
def bus_commands(bytes: Array[u8], count: u8) -> None:
    """Queue a copy of these."""


@driver
def bus_data(bytes: Array[u8], count: u16) -> None:
    """They must stay as they are until `panel_wait` returns."""


class OneTransfer(Wrapper):
    """`app`, with each frame sent as one transfer, which is too long for an STM32's I2C to count without reloading."""

    def program(self, board: BoardLike = "uno") -> Program:
        inner = self.app.program(board)
        board = inner.board
        if board.panel.name != "ssd1306":
            raise LabkitError(f"Only an SSD1306 takes a frame in this way, and not the {board.panel.name.upper()}.")
        state_type, draw = type(inner.state), inner.draw_for(board.panel.width)
        kind = strip_type(board.panel, board.panel.width, board.panel.height)

        class Display(Record):
            strip: kind

        @onchip
        def present(state: state_type, display: Display) -> None:
            strip: Strip = display.strip
            panel_wait()
            start_strip(strip, 0, 0)
            draw(state, strip)
            commands: Array[u8, len(WHOLE_PANEL)] = copy(WHOLE_PANEL)  # in RAM, where an AVR's driver can read them
            bus_commands(commands, len(commands))
            bus_data(strip.pixels, len(strip.pixels))

        summary = "drawn in a frame buffer; every byte is sent, in one transfer"
        return dataclasses.replace(inner, sender=make_sender(state_type, draw, kind, Display, present, summary))
