"""Screens for apps that draw a column at a time, as runs or as pixels."""

from labkit.apps.column_screen import column_screen
from labkit.apps.screen import Screen
from labkit.boards import Board
from labkit.compiler import ChipFunction, Record, onchip, u8
from labkit.graphics.runs import BLACK_INK, add_run, paint_runs, runs_type, start_runs
from labkit.graphics.strip import Strip


def pixel_columns_screen(state_type: type[Record], draw: ChipFunction, board: Board) -> Screen:
    """`draw(state, strip)` fills one whole column."""
    return column_screen(state_type, draw, board)


def runs_screen(state_type: type[Record], draw: ChipFunction, board: Board, most_runs: int = 3) -> Screen:
    """`draw(state, runs)` fills one column with `add_run`. What it leaves is black."""
    kind = runs_type(board.panel, most_runs)

    @onchip
    def draw_pixels(state: state_type, strip: Strip) -> None:
        runs = kind()
        start_runs(runs, u8(strip.x))
        draw(state, runs)
        add_run(runs, runs.height, BLACK_INK)
        paint_runs(strip, runs)

    return column_screen(state_type, draw_pixels, board)
