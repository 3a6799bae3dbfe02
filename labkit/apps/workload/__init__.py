"""A load for timing experiments, whose cost in cycles and in changed bytes can each be set."""

from labkit.apps.app import App
from labkit.apps.inputs import Inputs
from labkit.budget.wire import check_range
from labkit.compiler import Record, i16, onchip, u8, u16
from labkit.graphics.strip import Strip


class Phase(Record):
    frame: u8


@onchip
def advance(phase: Phase, inputs: Inputs) -> None:
    phase.frame += 1


@onchip
def stir(noise: u16, steps: u16) -> u16:
    """Steps of a shift register, which a compiler cannot shorten."""
    for _ in range(steps):
        noise = (noise >> 1) ^ (-(noise & 1) & 0xB400)
    return noise


class Workload(App):
    """Stripes that move in the first `columns` columns. Each frame also takes `steps` steps of needless work."""

    def __init__(self, steps: int = 0, columns: int = 128) -> None:
        check_range("steps", steps, 0, 65535 * 16)
        check_range("columns", columns, 1, 128)
        share = u16(steps // 128)

        @onchip
        def draw(phase: Phase, strip: Strip) -> None:
            noise = u16(phase.frame) | 0x100
            for _ in range(strip.width * strip.height // (strip.screen_height)):
                noise = stir(noise, share)
            stripes = u8(0x0F0F >> (phase.frame & 7)) if noise != 0 else u8(0)  # the register never reaches 0
            if strip.colour:
                if strip.x < columns:
                    for row in range(0, strip.height, 8):
                        strip.pixels[row + i16(phase.frame & 7)] = u16(stripes) | 0xFF00
            else:
                for page in range(strip.height // 8):
                    for column in range(columns):
                        strip.pixels[page * strip.width + column] = stripes

        super().__init__(Phase, advance, draw, "workload")
