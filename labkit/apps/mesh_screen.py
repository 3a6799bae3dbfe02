"""The colour panel for a model on black: of each column, only what is lit now or was lit before is sent."""

from labkit.apps.screen import Screen, renderer, start_strip
from labkit.apps.st7735_screen import panel_move, panel_pixels, panel_send
from labkit.boards import Board
from labkit.compiler import Array, ChipFunction, Record, i16, i32, onchip, u8, u16
from labkit.graphics.strip import Strip, strip_type

COLUMNS = 8  # of a strip: wider ones set up each triangle fewer times, but keep the wire waiting longer


@onchip(guards=False, inline=False)
def lit_rows(pixels: Array[u16], first: i16, count: i16) -> tuple[u8, u8]:
    """The first of `count` pixels that is not black, and one past the last; (count, 0) if there is none."""
    top, end = i32(first), i32(first + count)
    while top < end and pixels[top] | pixels[top + 1] | pixels[top + 2] | pixels[top + 3] == 0:
        top += 4
    if top == end:
        return u8(count), 0
    while pixels[end - 1] | pixels[end - 2] | pixels[end - 3] | pixels[end - 4] == 0:
        end -= 4
    return u8(top) - u8(first), u8(end) - u8(first)


def silhouette_screen(state_type: type[Record], draw: ChipFunction, board: Board) -> Screen:
    kind = strip_type(board.panel, COLUMNS, board.panel.height)

    class Display(Record):
        strip: kind
        shown: Array[u8, board.panel.width, 2]  # the lit rows of each column on the glass
        started: bool

    @onchip(guards=False)
    def present(state: state_type, display: Display) -> None:
        strip: Strip = display.strip
        for x in range(0, strip.screen_width, strip.width):
            start_strip(strip, x, 0)
            draw(state, strip)
            for column in range(strip.width):
                shown = display.shown[x + column]
                top, end = lit_rows(strip.pixels, column * strip.height, strip.height)
                first, last = (min(top, shown[0]), max(end, shown[1])) if display.started else (u8(0), u8(strip.height))
                shown[0], shown[1] = top, end
                if first < last:
                    panel_move(u8(x + column), first)
                    panel_pixels(strip.pixels, column * strip.height + i16(first), last - first)
            panel_send()
        display.started = True

    summary = f"drawn {COLUMNS} columns at a time; black that stays black is not sent"
    return Screen(Display, present, renderer(state_type, draw, kind), summary)
