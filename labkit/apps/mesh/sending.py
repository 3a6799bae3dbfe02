"""The colour panel for a model on black: of each strip, only the rows that hold it now or held it before are sent."""

from labkit.boards import Board
from labkit.compiler import Array, ChipFunction, Record, driver, onchip, u8, u16
from labkit.display.sending import Sender, make_sender
from labkit.graphics.strip import strip_type

COLUMNS = 16  # of a strip: a wider one sets up each triangle fewer times
STRIP_RAM = COLUMNS * 128 * 7  # for each pixel two bytes in the strip, one of depth, and four in the driver


@driver
def panel_box(x: u8, y: u8, width: u8, height: u8, pixels: Array[u16]) -> None:
    """Copy these rows of a strip's columns, and start sending them as soon as what went before is done."""


def silhouette_sender(state_type: type[Record], draw: ChipFunction, board: Board) -> Sender:
    """The state's `rows` hold each strip's first row that is not black, and one past its last."""
    kind = strip_type(board.panel, COLUMNS, board.panel.height)

    class Display(Record):
        shown: Array[u8, board.panel.width // COLUMNS, 2]  # the same rows, on the glass

    @onchip(guards=False)
    def present(state: state_type, display: Display) -> None:
        for part in range(len(display.shown)):
            rows = state.rows[part]  # type: ignore[attr-defined]
            shown = display.shown[part]
            top, end = min(rows[0], shown[0]), max(rows[1], shown[1])
            shown[0], shown[1] = rows[0], rows[1]
            if top < end:
                strip = kind()
                strip.x = part * COLUMNS
                draw(state, strip)
                panel_box(u8(strip.x), top, COLUMNS, end - top, strip.pixels)

    summary = f"drawn {COLUMNS} columns at a time; black that stays black is not sent"
    return make_sender(state_type, draw, kind, Display, present, summary)
