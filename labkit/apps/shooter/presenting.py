"""The shooter's columns, on their way to a panel."""

from labkit.apps.column_screen import send_marked
from labkit.apps.oled_screen import panel_span, panel_wait
from labkit.apps.screen import Screen, renderer
from labkit.apps.shooter.art import HEIGHT, WIDTH
from labkit.apps.shooter.painting import Column
from labkit.apps.shooter.state import Game
from labkit.boards import Board
from labkit.compiler import Array, ChipFunction, Record, i16, onchip, u8
from labkit.graphics.colour import rgb
from labkit.graphics.draw import ROW_BIT
from labkit.graphics.strip import Strip, strip_type

PAGES = HEIGHT // 8


def strip_drawer(paint: ChipFunction) -> ChipFunction:
    """`draw` for any strip. A taller screen shows the picture in its middle."""
    amber = int(rgb(255, 200, 110))

    @onchip
    def draw(game: Game, strip: Strip) -> None:
        column = Column()
        if strip.x != 0:
            paint(game, u8(strip.x - 1), column)
        for x in range(strip.width):
            paint(game, u8(strip.x + x), column)
            if strip.colour:
                top = (strip.screen_height - HEIGHT) // 2 - strip.y
                for row in range(max(-top, 0), min(strip.height - top, HEIGHT)):
                    if column.pixels[row >> 3] & ROW_BIT[row & 7]:
                        strip.pixels[x * strip.height + top + row] = amber
            else:
                for page in range(strip.height // 8):
                    strip.pixels[page * strip.width + x] = column.pixels[(strip.y >> 3) + page]

    return draw


def oled_columns(paint: ChipFunction, draw: ChipFunction, board: Board) -> Screen:
    """One frame buffer, which on a slow bus is also the record of what the panel shows."""
    compares = board.update == "changed"

    class Display(Record):
        column: Column
        marks: Array[u8, WIDTH if compares else 1]  # for each column, a bit for each page that has changed
        shown: Array[u8, WIDTH * PAGES]

    @onchip(guards=False, inline=False)
    def present(game: Game, display: Display) -> None:
        panel_wait()
        for x in range(u8(WIDTH)):
            paint(game, x, display.column)
            marks = u8(0)
            at = i16(x)
            for page in range(u8(PAGES)):
                if compares:
                    marks >>= 1
                    if display.shown[at] != display.column.pixels[page]:
                        marks |= 0x80
                display.shown[at] = display.column.pixels[page]
                at += WIDTH
            if compares:
                display.marks[x] = marks
        for page in range(u8(PAGES)):
            if compares:
                send_marked(display.shown, display.marks, page)
            else:
                panel_span(page, 0, display.shown, i16(page) * WIDTH, WIDTH)

    summary = f"drawn a column at a time; {'only changed spans are' if compares else 'every byte is'} sent"
    return Screen(Display, present, renderer(Game, draw, strip_type(board.panel, WIDTH, HEIGHT)), summary)
