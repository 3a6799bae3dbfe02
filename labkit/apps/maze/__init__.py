"""The `maze` app: a first-person walk through a map, one ray to a column and no frame buffer."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from labkit.apps.app import App, live_value, own_or_labkits
from labkit.apps.inputs import Inputs
from labkit.apps.maze.palette import BRICKS, FIRST_WALL, GROUND, NEARNESS, SKY, TEXELS, Palette
from labkit.apps.maze.walk import Walker, walk
from labkit.apps.runs_screen import runs_screen
from labkit.boards import Board
from labkit.compiler import Array, ChipFunction, Param, Record, i16, onchip, u8, u16, u32
from labkit.display.oled_columns import column_sender
from labkit.display.sending import Sender
from labkit.errors import LabkitError
from labkit.graphics.colour import BLACK, WHITE
from labkit.graphics.draw import ROW_BIT, column_bits
from labkit.graphics.maps import Map, as_map, generate_map
from labkit.graphics.raycast import (
    CELL,
    QUARTER_TURN,
    aim,
    cast_in_map,
    column_ray,
    focal_length,
    pack_walls,
    wall_distance,
    wall_gap,
    wall_height,
    wall_offset,
)
from labkit.graphics.runs import BLACK_INK, WHITE_INK, Runs, add_run, ink_pattern
from labkit.graphics.strip import Strip
from labkit.graphics.text import ADVANCE, DIGITS, LINE_HEIGHT

NARROWEST, WIDEST = 30, 150  # fields of view, in degrees
FOCAL_LENGTHS = [focal_length(degrees) for degrees in range(NARROWEST, WIDEST + 1)]
SPACED_DIGITS = np.pad(DIGITS, [(0, 0), (0, 1)])
PLACES, COUNTING_MS = 3, 500


class RateMeter(Record):
    frames: u16
    ms: u16
    columns: Array[u8, PLACES * ADVANCE]  # the digits, eight rows to a byte


class MazeState(Record):
    walker: Walker
    meter: RateMeter


@onchip
def count_frame(meter: RateMeter, elapsed_ms: u16) -> None:
    meter.frames += 1
    meter.ms += min(elapsed_ms, 60_000)
    if meter.ms >= COUNTING_MS:
        rate = u16(min((u32(meter.frames) * 1000 + u32(meter.ms >> 1)) // meter.ms, 999))
        for place in range(PLACES - 1, -1, -1):
            for column in range(ADVANCE):
                meter.columns[place * ADVANCE + column] = SPACED_DIGITS[rate % 10, column] if rate or place == 2 else 0
            rate //= 10
        meter.frames = 0
        meter.ms = 0


def flat_walls(
    cast: ChipFunction, height: ChipFunction, walls: np.ndarray, palette: Palette, overlay: bool
) -> ChipFunction:
    colour_inks, one_bit_inks = palette.inks, palette.one_bit_inks

    @onchip(inline=True)
    def ink(runs: Runs, part: u8) -> u8:
        return colour_inks[part] if runs.colour else one_bit_inks[part]

    @onchip
    def draw(state: MazeState, runs: Runs) -> None:
        camera = state.walker.camera
        dx, dy = column_ray(camera, runs.x)
        column, row, way = cast(walls, camera.x, camera.y, dx, dy)
        gap, closing = wall_gap(camera.x, camera.y, dx, dy, column, row, way)
        horizon = u8(runs.height // 2)
        half = min(height(gap, closing) >> (128 // runs.height - 1), horizon)
        if overlay and runs.x < len(state.meter.columns):
            for line in range(u8(LINE_HEIGHT)):
                add_run(runs, line + 1, WHITE_INK if state.meter.columns[runs.x] & ROW_BIT[line] else BLACK_INK)
        add_run(runs, horizon - half, ink(runs, SKY))
        add_run(runs, horizon + half, ink(runs, FIRST_WALL + (way & 3)))
        add_run(runs, runs.height, ink(runs, GROUND))

    return draw


def brick_walls(
    cast: ChipFunction, height: ChipFunction, walls: np.ndarray, palette: Palette, overlay: bool
) -> ChipFunction:
    colour_inks, one_bit_inks, tones = palette.inks, palette.one_bit_inks, palette.tones

    @onchip(guards=False)
    def paint_colour(strip: Strip, texels: Array[u8], way: u8, half: u8, step: u16) -> None:
        shades = tones[way]
        light = min(half >> 2, NEARNESS)
        horizon: i16 = strip.height // 2
        down = 0x8000 - step * half + (step >> 1)
        for row in range(horizon - half, horizon + half):
            strip.pixels[row] = shades[texels[down >> 11] + light]
            down += step
        sky = colour_inks[SKY] * 0x0101
        ground = colour_inks[GROUND] * 0x0101
        for row in range(horizon - half):
            strip.pixels[row] = sky
            strip.pixels[strip.height - 1 - row] = ground

    @onchip(guards=False)
    def paint_bits(strip: Strip, texels: Array[u8], way: u8, half: u8, step: u16) -> None:
        horizon = u8(strip.height // 2)
        for page in range(horizon >> 3):
            strip.pixels[page] = ink_pattern(one_bit_inks[SKY], u8(strip.x))
            strip.pixels[page + (horizon >> 3)] = ink_pattern(one_bit_inks[GROUND], u8(strip.x))
        brick = ink_pattern(one_bit_inks[FIRST_WALL + way], u8(strip.x))
        down = 0x8000 - step * half + (step >> 1)
        for row in range(horizon - half, horizon + half):
            bits = brick if half < 8 or texels[u8(down >> 8) >> 3] else 0  # far off, mortar would only flicker
            strip.pixels[row >> 3] ^= (strip.pixels[row >> 3] ^ bits) & ROW_BIT[row & 7]
            down += step

    @onchip
    def draw(state: MazeState, strip: Strip) -> None:
        camera = state.walker.camera
        dx, dy = column_ray(camera, u8(strip.x))
        column, row, way = cast(walls, camera.x, camera.y, dx, dy)
        gap, closing = wall_gap(camera.x, camera.y, dx, dy, column, row, way)
        half = min(height(gap, closing) >> (128 // strip.height - 1), strip.height // 2)
        texels = BRICKS[wall_offset(camera.x, camera.y, dx, dy, column, row, way) // (256 // TEXELS)]
        step = wall_distance(gap, closing) * (256 // strip.height)  # 65,536ths of the wall for each row
        if strip.colour:
            paint_colour(strip, texels, way & 3, half, step)
        else:
            paint_bits(strip, texels, way & 3, half, step)
        if overlay and strip.x < len(state.meter.columns):
            column_bits(strip, strip.x, 0, 0xFF, BLACK)
            column_bits(strip, strip.x, 0, state.meter.columns[strip.x], WHITE)

    return draw


class Maze(App):
    """The app that walks through a ray-cast maze.

    `map` is a file, a map or its text; without one, `seed` grows a maze.

    `cast` and `height` stand in for `cast_in_map` and `wall_height`. `palette`, `fov` and `load` are live.
    """

    def __init__(
        self,
        map: Path | str | Map | None = None,
        seed: int = 0,
        textured: bool = False,
        overlay: bool = False,
        colours: str | Sequence[int] | Palette | None = None,
        fov: int | Param = 90,
        cast: ChipFunction | None = None,
        height: ChipFunction | None = None,
    ) -> None:
        notes: list[str] = []
        cast, height = own_or_labkits(cast, cast_in_map, notes), own_or_labkits(height, wall_height, notes)
        self.map = generate_map(seed) if map is None else as_map(map)
        self.palette = colours if isinstance(colours, Palette) else Palette(colours)
        self.fov = field_of_view = live_value("fov", fov, u8, NARROWEST, WIDEST, 5, "field of view (°)")
        self.textured, self.overlay = textured, overlay
        walls = self.walls = pack_walls(self.map.walls)

        @onchip
        def update(state: MazeState, inputs: Inputs) -> None:
            walk(state.walker, walls, inputs)
            focal = FOCAL_LENGTHS[max(NARROWEST, min(i16(field_of_view), WIDEST)) - NARROWEST]
            aim(state.walker.camera, state.walker.heading, focal)
            if overlay:
                count_frame(state.meter, inputs.elapsed_ms)

        draw = (brick_walls if textured else flat_walls)(cast, height, walls, self.palette, overlay)
        super().__init__(MazeState, update, draw, "maze")
        self.notes = notes
        self.load(self.map)

    def load(self, map: Map) -> None:
        """Change to another map of the same size, and go to its start."""
        if map.cells.shape != self.map.cells.shape:
            raise LabkitError("A map of another size needs a new Maze.")
        self.map = map
        self.walls[:] = pack_walls(map.walls)
        walker = Walker(heading=map.start_way * QUARTER_TURN, next_way=map.start_way)
        walker.camera.x, walker.camera.y = (cell * CELL + CELL // 2 for cell in map.start)
        aim(walker.camera, walker.heading, focal_length(self.fov.value))
        self.state.walker = walker

    def screen(self, board: Board, free_ram: int) -> Sender:
        if not self.textured:
            return runs_screen(MazeState, self.draw, board, most_runs=3 + LINE_HEIGHT * self.overlay)
        return super().screen(board, free_ram) if board.panel.colour else column_sender(MazeState, self.draw, board)
