"""The cube's three passes: trace tones, mask the letters, dither.

They run on one row of rays at a time, so the tones, the list of faces and the mask are each one row long.
"""

from collections.abc import Callable

from labkit.compiler import Array, f32, i16, onchip, u8, u16
from labkit.graphics.bayer import BAYER_8
from labkit.graphics.colour import rgb
from labkit.graphics.dither import between, stretch
from labkit.graphics.sdf_camera import RAISED, ray_through
from labkit.graphics.sdf_letters import FACES, NOTHING, facing, is_engraved
from labkit.graphics.sdf_scene import Scene
from labkit.graphics.sdf_tracer import Rays
from labkit.graphics.strip import Strip


@onchip
def from_centre(strip: Strip, x: i16, y: i16, size: i16) -> tuple[f32, f32]:
    """The `u` and `v` of the middle of a square of pixels."""
    return f32(2 * x + size - strip.screen_width) * 0.5, f32(2 * (y + RAISED) + size - strip.screen_height) * 0.5


@onchip(guards=False, inline=False)
def dither_row(scene: Scene, strip: Strip, row: i16, tones: Array[u8]) -> None:
    """Scale a row of tones up to the strip's width. A colour panel shows the greys themselves."""
    coarseness, skipped = scene.coarseness, strip.x & ((1 << scene.coarseness) - 1)
    if strip.colour:
        for column in range(strip.width):
            grey = stretch(tones[(column + skipped) >> coarseness], scene.low, scene.high)
            strip.pixels[column * strip.height + row] = rgb(grey, grey, grey)
    else:
        first, bit = (row >> 3) * strip.width, u8(1) << (row & 7)
        for phase in range(8):  # every eighth pixel has the same threshold
            cut = between(BAYER_8[row & 7, phase], scene.low, scene.high)
            for column in range(phase, strip.width, 8):
                if tones[column >> coarseness] > cut:
                    strip.pixels[first + column] |= bit


@onchip(guards=False, inline=False)
def engrave_row(scene: Scene, strip: Strip, row: i16, faces: Array[u8], plates: Array[Array[u16]]) -> None:
    """Trace each pixel again whose coarse ray hit a flat face, against that face's plane alone, and cut the letters."""
    view = scene.views[0]
    coarseness, skipped = scene.coarseness, strip.x & ((1 << scene.coarseness) - 1)
    u, v = from_centre(strip, strip.x, strip.y + row, 1)
    middle = ray_through(view, 0.0, v)
    known, eye, start, across = u8(NOTHING), view.eye, middle, view.across
    for column in range(strip.width):
        face = faces[(column + skipped) >> coarseness]
        if NOTHING < face <= FACES:
            if face != known:
                known = face
                eye, start, across = (
                    facing(view.eye, face),
                    facing(middle, face),
                    facing(view.across, face),
                )
            if is_engraved(plates[face - 1], eye, start + across * (u + f32(column))):
                if strip.colour:
                    strip.pixels[column * strip.height + row] = 0
                else:
                    strip.pixels[(row >> 3) * strip.width + column] &= ~(u8(1) << (row & 7))


@onchip(guards=False)
def draw_scene(scene: Scene, strip: Strip, trace_row: Callable, plates: Array[Array[u16]]) -> None:
    tones = Array[u8, strip.width]()
    faces = Array[u8, strip.width]()
    rays = Rays()
    size = i16(1) << scene.coarseness
    left = strip.x & -size
    rays.step = f32(size)
    rays.count = ((strip.x + strip.width - 1 - left) >> scene.coarseness) + 1
    for row in range(strip.height):
        y = strip.y + row
        if row == 0 or y & (size - 1) == 0:
            for at in range(rays.count):
                tones[at], faces[at] = 0, NOTHING
            rays.u, rays.v = from_centre(strip, left, y & -size, size)
            trace_row(scene, rays, tones, faces)
        dither_row(scene, strip, row, tones)
        if scene.letters:
            engrave_row(scene, strip, row, faces, plates)
