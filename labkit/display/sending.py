"""What every way of getting strips to a panel provides."""

from dataclasses import dataclass

from labkit.boards import Board
from labkit.compiler import Array, ChipFunction, Record, i16, onchip, u16
from labkit.errors import LabkitError
from labkit.graphics.colour import BLACK, WHITE
from labkit.graphics.strip import Strip

STACK_RESERVE = 300  # bytes of RAM left for the stack and the drivers when strips are chosen


@dataclass(frozen=True)
class Sender:
    memory: type[Record]  # strips, and whatever else is kept between frames
    present: ChipFunction  # (state, memory): draws a frame and sends it; runs on the board
    render: ChipFunction  # (state, picture): draws a frame as rows of RGB565; runs in the notebook
    summary: str  # for people: how frames are drawn and sent
    draw: ChipFunction  # (state, strip): the same picture as pixels, even where `present` draws something else
    strip: type[Strip]  # the kind that `draw` fills


def make_sender(
    state_type: type[Record], draw: ChipFunction, kind: type[Strip], memory: type[Record], present: ChipFunction,
    summary: str,
) -> Sender:  # fmt: skip
    return Sender(memory, present, renderer(state_type, draw, kind), summary, draw, kind)


def without_comparing(board: Board, reason: str) -> None:
    """A screen is about to send every byte. That may overrule a board's default, but not its user."""
    if board.update == "changed" and "update" in board.asked:
        raise LabkitError(f"This app cannot have update=changed on {board.name}: {reason}. Set update=full.")


@onchip(guards=False)
def start_strip(strip: Strip, x: i16, y: i16) -> None:
    strip.x = x
    strip.y = y
    for at in range(len(strip.pixels)):
        strip.pixels[at] = 0


def renderer(state_type: type[Record], draw: ChipFunction, kind: type[Strip]) -> ChipFunction:
    """The notebook's picture of a frame, put together from the same strips that the board draws."""

    @onchip
    def render(state: state_type, picture: Array[u16, kind.screen_height, kind.screen_width]) -> None:
        strip = kind()
        for y in range(0, strip.screen_height, strip.height):
            for x in range(0, strip.screen_width, strip.width):
                start_strip(strip, x, y)
                draw(state, strip)
                for row in range(strip.height):
                    for column in range(strip.width):
                        if strip.colour:
                            picture[y + row, x + column] = strip.pixels[column * strip.height + row]
                        else:
                            lit = strip.pixels[(row >> 3) * strip.width + column] >> (row & 7) & 1
                            picture[y + row, x + column] = WHITE if lit else BLACK

    return render
