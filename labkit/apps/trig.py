"""The `trig` app: a sine function's wave, and a hand that it turns."""

from labkit.apps.app import App, own_or_labkits
from labkit.apps.inputs import Inputs
from labkit.compiler import ChipFunction, Record, onchip, u16
from labkit.graphics.draw import line, point
from labkit.graphics.strip import Strip
from labkit.graphics.trig import sin_q15


class Plot(Record):
    angle: u16


@onchip
def turn(plot: Plot, inputs: Inputs) -> None:
    plot.angle += inputs.elapsed_ms * 16


class TrigPlot(App):
    """Shows `sine(angle: u16) -> i16`, which takes 65,536ths of a turn and is scaled by 32,767."""

    def __init__(self, sine: ChipFunction | None = None) -> None:
        notes: list[str] = []
        wave = own_or_labkits(sine, sin_q15, notes)

        @onchip
        def draw(plot: Plot, strip: Strip) -> None:
            for x in range(strip.x, strip.x + strip.width):
                point(strip, x, 32 - (wave(plot.angle + (u16(x) << 9)) >> 11))
            line(strip, 64, 32, 64 + (wave(plot.angle + 0x4000) >> 10), 32 - (wave(plot.angle) >> 10))

        super().__init__(Plot, turn, draw, "trig")
        self.notes = notes
