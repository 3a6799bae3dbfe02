"""The screen of an app that draws runs. A frame of runs is small, so even the colour panel's last one can be kept."""

from labkit.apps.column_screen import column_screen
from labkit.apps.screen import Screen, make_screen
from labkit.apps.st7735_screen import panel_move, panel_run, panel_send
from labkit.boards import Board
from labkit.compiler import Array, ChipFunction, Record, copy, onchip, u8
from labkit.graphics.runs import BLACK_INK, Runs, add_run, paint_runs, runs_type, start_runs
from labkit.graphics.strip import Strip, strip_type

MOVE_COST = 4  # pixels that the wire could carry while the panel's window is moved
NOWHERE = 255


class Cursor(Record):
    flows_to: u8  # the column at whose top the next pixel will land, if any


@onchip(inline=False, guards=False)
def send_rows(cursor: Cursor, runs: Runs, start: u8, end: u8) -> None:
    """Send the rows of a column from `start` up to `end`, and any few more that save a move."""
    if start <= MOVE_COST and end >= runs.height - MOVE_COST:
        start = 0
        end = runs.height
    if start != 0 or cursor.flows_to != runs.x:
        panel_move(runs.x, start)
    cursor.flows_to = runs.x + 1 if end - start == runs.height else NOWHERE
    for run in range(runs.count):
        stop = min(runs.ends[run], end)
        if stop > start:
            panel_run(runs.inks[run], stop - start)
            start = stop
    panel_send()


@onchip(guards=False)
def send_differences(cursor: Cursor, runs: Runs, shown: Runs) -> None:
    """Walk down both columns from one run's end to the next, and send the rows whose inks differ."""
    row = u8(0)
    new = u8(0)
    old = u8(0)
    start = u8(0)
    end = u8(0)  # of the span being gathered, which is empty while they are equal
    while row < runs.height:
        stop = min(runs.ends[new], shown.ends[old])
        if runs.inks[new] != shown.inks[old]:
            if start == end:
                start = row
            elif row - end > MOVE_COST:
                send_rows(cursor, runs, start, end)
                start = row
            end = stop
        new += u8(runs.ends[new] == stop)
        old += u8(shown.ends[old] == stop)
        row = stop
    if start != end:
        send_rows(cursor, runs, start, end)


def runs_screen(state_type: type[Record], draw: ChipFunction, board: Board, most_runs: int = 3) -> Screen:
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
        return column_screen(state_type, draw_pixels, board)

    class Display(Record):
        shown: Array[kind, panel.width if compares else 1]

    @onchip
    def present(state: state_type, display: Display) -> None:
        runs = kind()
        cursor = Cursor()
        cursor.flows_to = NOWHERE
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
    return make_screen(state_type, draw_pixels, strip_type(panel, 1, panel.height), Display, present, summary)
