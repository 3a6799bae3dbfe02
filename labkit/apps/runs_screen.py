"""The screen of an app that draws runs. A frame of runs is small, so even the colour panel's last one can be kept."""

from labkit.apps.st7735_screen import NOWHERE, Cursor, send_differences, send_rows
from labkit.boards import Board
from labkit.compiler import Array, ChipFunction, Record, copy, onchip, u8
from labkit.display.oled_columns import column_sender
from labkit.display.sending import Sender, make_sender
from labkit.graphics.runs import BLACK_INK, Runs, add_run, paint_runs, runs_type, start_runs
from labkit.graphics.strip import Strip, strip_type


def runs_screen(state_type: type[Record], draw: ChipFunction, board: Board, most_runs: int = 3) -> Sender:
    """`draw(state, runs)` fills one column with `add_run`. What it leaves is black."""
    panel, compares = board.panel, board.update == "changed"
    kind = runs_type(panel, most_runs)

    @onchip(inline=True)
    def draw_runs(state: state_type, runs: Runs, x: u8) -> None:
        start_runs(runs, x)
        draw(state, runs)
        add_run(runs, runs.height, BLACK_INK)

    @onchip
    def draw_pixels(state: state_type, strip: Strip) -> None:
        runs = kind()
        draw_runs(state, runs, u8(strip.x))
        paint_runs(strip, runs)

    if not panel.colour:
        return column_sender(state_type, draw_pixels, board)

    class Display(Record):
        shown: Array[kind, panel.width if compares else 1]

    @onchip
    def present(state: state_type, display: Display) -> None:
        runs = kind()
        cursor = Cursor(flows_to=NOWHERE)
        for x in range(u8(panel.width)):
            draw_runs(state, runs, x)
            if compares:
                shown = display.shown[x]
                add_run(shown, shown.height, BLACK_INK)  # before the first frame it is empty, and the panel black
                send_differences(cursor, runs, shown)
                copy(shown, runs)
            else:
                send_rows(cursor, runs, 0, runs.height)

    summary = f"drawn as runs, a column at a time; {'only changed pixels are' if compares else 'every byte is'} sent"
    return make_sender(state_type, draw_pixels, strip_type(panel, 1, panel.height), Display, present, summary)
