"""The `mesh` app: a scene's model, simplified, lit and spinning."""

import functools
import math
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from labkit import boards, options
from labkit.apps.app import App, Program, live_value, own_or_labkits
from labkit.apps.inputs import Inputs
from labkit.apps.mesh import filling
from labkit.apps.mesh.filling import BITS, SHADES, Corner, fill_triangle, pixel_range
from labkit.apps.mesh.sending import COLUMNS, STRIP_RAM, silhouette_sender
from labkit.boards import Board, BoardLike
from labkit.budget.wire import check_range
from labkit.compiler import Array, ChipFunction, Param, Record, i8, i16, i32, mul_high, onchip, u8, u16, u32
from labkit.display.sending import Sender
from labkit.graphics import triangle
from labkit.graphics.colour import from_rgb
from labkit.graphics.strip import Strip
from labkit.graphics.trig import cos_q15, sin_q15
from labkit.scene.description import Scene
from labkit.scene.scene_file import load_scene
from labkit.scene.simplify import LowPoly, simplify

MAX_TRIANGLES = 4000
PAINTS = 32
EYE = 3.5  # the camera's distance, in radii of the model
TURN_PER_DEGREE_MS = round(2**32 / 360_000)
OTHER_RAM = 520  # bytes for a one-bit strip, the stack and the drivers


@onchip(inline=False)
def turn(a: i16, b: i16, sine: i16, cosine: i16) -> tuple[i16, i16]:
    """Rotate a pair of coordinates, and halve them."""
    return mul_high(a, cosine) - mul_high(b, sine), mul_high(a, sine) + mul_high(b, cosine)


def _zooms(height: int) -> np.ndarray:
    """For each nearness, what takes a coordinate to steps on the screen, so that the model just fills it."""
    radius = (height / 2 - 1) * math.sqrt(EYE**2 - 1) / (EYE - (np.arange(256) - 127.5) / 128)
    return np.rint(radius * (8 << BITS)).astype(np.int16)


def _paints(colours: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A few colours for all the faces: each face's, each colour's ramp from black to a highlight, and its grey."""
    reduced = Image.fromarray(np.rint(colours * 255).astype(np.uint8)[None]).quantize(PAINTS)
    used, paint_of = np.unique(np.asarray(reduced)[0], return_inverse=True)
    palette, level = np.reshape(reduced.getpalette() or [], (-1, 3))[used], np.linspace(0, 1, SHADES)[:, None]
    # Light is blended between corners, so it peaks along edges. A sharper highlight would show there as a streak.
    ramps = palette[:, None] * level + 36 * level**2
    greys = np.sqrt(palette @ [0.3, 0.59, 0.11] + 8)  # one bit has little contrast to spare for dark paint
    return paint_of.astype(np.uint8), from_rgb(ramps), (255 * greys / greys.max()).astype(np.uint8)


class Mesh(App):
    """`scene` is a scene, a scene file, an OBJ file or a bundled scene's name; `only` picks one object by its name.

    The model gets at most `triangles` faces, and fewer on a board that lacks the RAM. `speed`, in degrees a second,
    and `ambient` become `Param`s. `edge`, `owns_edge` and `lambert` replace those in `labkit.graphics`.
    """

    def __init__(
        self, scene: str | Path | Scene = "ring", triangles: int = 200, only: str | None = None,
        speed: int | Param = 60, ambient: int | Param = 40, edge: ChipFunction | None = None,
        owns_edge: ChipFunction | None = None, lambert: ChipFunction | None = None,
    ) -> None:  # fmt: skip
        check_range("triangles", triangles, 4, MAX_TRIANGLES)
        self.scene = load_scene(scene) if isinstance(scene, str | Path) else scene
        if only is not None:
            if not (chosen := tuple(thing for thing in self.scene.objects if thing.name == only)):
                raise options.unknown("object", only, [thing.name for thing in self.scene.objects])
            self.scene = replace(self.scene, objects=chosen)
        self.speed = live_value("speed", speed, i16, -360, 360, 1)
        self.ambient = live_value("ambient", ambient, u8, 0, 255, 1)
        notes: list[str] = []
        self._functions = (
            own_or_labkits(edge, triangle.edge, notes),
            own_or_labkits(owns_edge, triangle.owns_edge, notes),
            own_or_labkits(lambert, filling.lambert, notes),
        )
        self.model = simplify(self.scene, triangles)
        self._fitted = functools.cache(self._fit)
        default = self._fitted(boards.board("uno"))
        super().__init__(default.state, default.update, default.draw, "mesh")
        self.notes = notes

    def program(self, board: BoardLike = "uno") -> Program:
        fitted = self._fitted(boards.board(board))
        fitted.notes = [*self.notes, *fitted.shortfall]
        return fitted.program(board)

    def _fit(self, board: Board) -> "_Spinner":
        def share_of_ram(model: LowPoly) -> float:
            state = len(model.points) * Corner.chip_type.dtype.itemsize + 2 * len(model.faces)
            return state / (
                board.ram_bytes - OTHER_RAM - (STRIP_RAM + 1024 if board.panel.colour else 8 * board.panel.height)
            )

        model = self.model
        while share_of_ram(model) > 1:
            model = simplify(self.scene, int(len(model.faces) / share_of_ram(model)))
        spinner = _Spinner(self, model, board.panel.width, board.panel.height, board.panel.colour)
        if model is not self.model:
            spinner.shortfall = [
                f"The {board.name} has RAM for {len(model.faces)} of the {len(self.model.faces)} triangles."
            ]
        return spinner


class _Spinner(App):
    """One model on one panel."""

    def __init__(self, mesh: Mesh, model: LowPoly, width: int, height: int, colour: bool) -> None:
        edge, owns_edge, lambert = mesh._functions
        speed, ambient, camera = mesh.speed, mesh.ambient, mesh.scene.camera.at(0)
        points = np.rint(model.points * 32_000).astype(np.int16)
        faces = model.faces.astype(np.uint8 if len(points) <= 256 else np.uint16)
        normals = np.rint(model.normals * 127).astype(np.int8)
        paint_of, ramps, greys = _paints(model.colours)
        zooms = _zooms(height)
        towards = camera.view[:3, :3] @ mesh.scene.lights[0].towards(camera.target) if mesh.scene.lights else (0, 0, 1)
        sun_x, sun_y, sun_z = (round(32_500 * float(part)) for part in towards)

        class View(Record):
            angle: u32  # in 2**32nds of a turn
            pitch: u16
            sun: Array[i8, 3]  # towards the light, as the model sees it
            corners: Array[Corner, len(points)]
            lines: Array[u8, len(faces), 2]  # each face's first line, and one past its last; (0, 0) if it faces away
            rows: Array[u8, width // COLUMNS if colour else 1, 2]  # likewise, what each colour strip holds

        @onchip(guards=False)
        def update(view: View, inputs: Inputs) -> None:
            steering = i16(inputs.right or inputs.turn_right) - i16(inputs.left or inputs.turn_left)
            view.angle += u32(i32(i16(speed) + 180 * steering) * TURN_PER_DEGREE_MS * i32(inputs.elapsed_ms))
            view.pitch += u16(i16(inputs.back) - i16(inputs.forward)) * inputs.elapsed_ms * 16
            sine, cosine = sin_q15(u16(view.angle >> 16)), cos_q15(u16(view.angle >> 16))
            tip_sine, tip_cosine = sin_q15(view.pitch), cos_q15(view.pitch)

            # Turning the light backwards is cheaper than turning every normal forwards.
            y, z = turn(sun_y, sun_z, -tip_sine, tip_cosine)
            z, x = turn(z, sun_x >> 1, -sine, cosine)
            view.sun[0], view.sun[1], view.sun[2] = i8((x + 32) >> 6), i8((y + 64) >> 7), i8((z + 32) >> 6)

            for point in range(len(points)):
                z, x = turn(points[point, 2], points[point, 0], sine, cosine)
                y, z = turn(points[point, 1] >> 1, z, tip_sine, tip_cosine)
                corner = view.corners[point]
                corner.nearness = u8((z >> 6) + 128)
                corner.x = (width << BITS - 1) + mul_high(x >> 1, zooms[corner.nearness])
                corner.y = (height << BITS - 1) - mul_high(y, zooms[corner.nearness])

            for part in range(len(view.rows)):
                view.rows[part, 0], view.rows[part, 1] = height, 0
            for face in range(len(faces)):
                a = view.corners[faces[face, 0]]
                b = view.corners[faces[face, 1]]
                c = view.corners[faces[face, 2]]
                first, last = i16(0), i16(-1)
                if edge(i32(a.x), i32(a.y), i32(b.x), i32(b.y), i32(c.x), i32(c.y)) > 0:
                    first, last = pixel_range(a.x, b.x, c.x) if colour else pixel_range(a.y, b.y, c.y)
                    if colour:
                        top, bottom = pixel_range(a.y, b.y, c.y)
                        for part in range(first // COLUMNS, last // COLUMNS + 1):
                            view.rows[part, 0] = min(view.rows[part, 0], u8(top))
                            view.rows[part, 1] = max(view.rows[part, 1], u8(bottom + 1))
                view.lines[face, 0], view.lines[face, 1] = u8(first), u8(last + 1)

        @onchip(guards=False, inline=False)
        def draw_face(view: View, strip: Strip, depth: Array[u8], band: i16, face: i16) -> None:
            lights = Array[u8, 3]()
            for at in range(3):
                normal = normals[face, at]
                direct = lambert(normal[0], normal[1], normal[2], view.sun[0], view.sun[1], view.sun[2])
                lights[at] = u8(ambient) + mul_high(direct, 255 - u8(ambient))
                if not colour:  # squared, since lit pixels add up as light does, not as greys do
                    lights[at] = mul_high(mul_high(lights[at], lights[at]), greys[paint_of[face]])
            a = view.corners[faces[face, 0]]
            b = view.corners[faces[face, 1]]
            c = view.corners[faces[face, 2]]
            fill_triangle(edge, owns_edge, strip, depth, band, a, b, c, lights, ramps[paint_of[face]])

        @onchip(guards=False)
        def draw(view: View, strip: Strip) -> None:
            first = strip.x if colour else strip.y
            for band in range(first, first + (1 if colour else strip.height), 8):
                depth = Array[u8, (strip.width if colour else 8) * height]()
                end = u8(band + (strip.width if colour else 8))
                for face in range(len(faces)):
                    if view.lines[face, 1] > u8(band) and view.lines[face, 0] < end:
                        draw_face(view, strip, depth, band, face)

        back = camera.view[2, :3]
        start = View(
            angle=round(-math.atan2(back[0], back[2]) / math.tau * 2**32) % 2**32,
            pitch=round(math.asin(np.clip(back[1], -1, 1)) / math.tau * 2**16) % 2**16,
        )
        super().__init__(start, update, draw, "mesh")
        self.shortfall: list[str] = []

    def screen(self, board: Board, free_ram: int) -> Sender:
        if board.panel.colour:
            return silhouette_sender(type(self.state), self.draw, board)
        return super().screen(board, free_ram - 8 * board.panel.height)  # a band's depth buffer is on the stack
