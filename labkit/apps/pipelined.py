"""Any app, sent through a pipeline that its user chooses: the size of a strip, and how many there are."""

from labkit.apps.app import App
from labkit.apps.oled_screen import panel_wait, send_changes, send_strip
from labkit.apps.screen import Screen, renderer, start_strip
from labkit.apps.st7735_screen import st7735_screen
from labkit.boards import Board
from labkit.budget import Design, Pipeline, predict
from labkit.compiler import Array, Record, onchip, u8
from labkit.errors import LabkitError
from labkit.graphics.strip import Strip, strip_type


class Pipelined(App):
    """`app`, drawn by its `draw` into `buffers` strips that take turns. A `Design` predicts what it will do."""

    def __init__(self, app: App, pipeline: Pipeline | None = None, buffers: int | None = None) -> None:
        super().__init__(app.state, app.update, app.draw, app.name, app.sound)
        self.pipeline, self.buffers, self.notes = pipeline, buffers, app.notes

    def screen(self, board: Board, free_ram: int) -> Screen:
        design = Design(board, pipeline=self.pipeline, buffers=self.buffers, other_ram=board.ram_bytes - free_ram)
        if refusals := predict(design).refusals:
            raise LabkitError(" ".join(refusals))
        state_type, draw, panel = type(self.state), self.draw, board.panel
        if panel.colour:
            return st7735_screen(state_type, draw, board, free_ram)
        kind = strip_type(panel, panel.width, panel.height // design.strips)
        compares, has_two = board.update == "changed", design.buffer_count == 2

        class Display(Record):
            strips: Array[kind, design.buffer_count]
            turn: u8
            shown: Array[u8, panel.height // 8, panel.width] if compares else Array[u8, 1]

        @onchip
        def present(state: state_type, display: Display) -> None:
            for y in range(0, kind.screen_height, kind.height):
                if has_two:
                    display.turn ^= 1
                elif not compares:
                    panel_wait()
                strip: Strip = display.strips[display.turn]
                start_strip(strip, 0, y)
                draw(state, strip)
                if not compares or y == 0:
                    panel_wait()  # until what was sent before has left the wire
                if compares:
                    send_changes(strip, display.shown)
                else:
                    send_strip(strip)

        return Screen(Display, present, renderer(state_type, draw, kind), design.summary)
