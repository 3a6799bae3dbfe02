"""The `testcard` app: a picture in which each kind of wiring or panel fault is easy to see."""

from labkit.apps.app import App
from labkit.apps.inputs import Inputs
from labkit.compiler import Array, Record, i16, onchip, u8, u16
from labkit.graphics.colour import BLUE, GREEN, RED, rgb
from labkit.graphics.draw import fill_rect, line, rect
from labkit.graphics.strip import Strip
from labkit.graphics.text import glyph, number, text

BUTTON_LETTERS = "FBLR<>XWU"
SECOND_MS = 1000


class Card(Record):
    window_ms: u16
    window_frames: i16
    frames_per_second: i16
    sweep: u16
    encoder: i16
    tilt_x: i16
    tilt_y: i16
    pressed: Array[bool, len(BUTTON_LETTERS)]


@onchip
def update(card: Card, inputs: Inputs) -> None:
    card.window_frames += 1
    card.window_ms += inputs.elapsed_ms
    if card.window_ms >= SECOND_MS:
        card.frames_per_second = card.window_frames
        card.window_frames = 0
        card.window_ms %= SECOND_MS
    card.sweep += inputs.elapsed_ms
    card.encoder += inputs.encoder
    card.tilt_x, card.tilt_y = inputs.tilt_x, inputs.tilt_y
    card.pressed = [
        inputs.forward, inputs.back, inputs.left, inputs.right, inputs.turn_left, inputs.turn_right,
        inputs.fire, inputs.weapon, inputs.user,
    ]  # fmt: skip


@onchip
def draw(card: Card, strip: Strip) -> None:
    rect(strip, 0, 0, strip.screen_width, strip.screen_height)  # a missing side shows a shifted picture
    fill_rect(strip, 2, 2, 7, 7)
    text(strip, 12, 2, "TOP LEFT")
    text(strip, 80, 2, "FPS")
    number(strip, 101, 2, card.frames_per_second)
    for step in range(15):
        grey = u8(step * 17 + 17)
        fill_rect(strip, 4 + step * 8, 12, 8, 12, rgb(grey, grey, grey))
    for button, letter in enumerate(BUTTON_LETTERS):
        glyph(strip, 5 + button * 9, 28, letter)
        if card.pressed[button]:
            fill_rect(strip, 4 + button * 9, 37, 7, 3)
    number(strip, 92, 28, card.encoder)
    line(strip, 4, 59, 123, 43)  # a break in it shows rows out of order
    fill_rect(strip, i16(card.sweep >> 4) & 127, 60, 3, 3)
    if strip.colour:
        text(strip, 13, 67, "RED   GREEN  BLUE")
        fill_rect(strip, 4, 76, 40, 24, RED)
        fill_rect(strip, 44, 76, 40, 24, GREEN)
        fill_rect(strip, 84, 76, 40, 24, BLUE)
        text(strip, 4, 104, "TILT X")
        number(strip, 48, 104, card.tilt_x)
        text(strip, 4, 114, "TILT Y")
        number(strip, 48, 114, card.tilt_y)


class TestCard(App):
    """A border, a grey ramp, colour bars, the frame rate and the state of every control."""

    __test__ = False  # for pytest

    def __init__(self) -> None:
        super().__init__(Card, update, draw, "testcard")
