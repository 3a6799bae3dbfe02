"""The cube's camera. The world has x to the right, y up and z away, and the cube's centre is its origin.

Rays are turned into the cube's own frame once a frame, so that no distance function has to rotate a point.
"""

import math

from labkit.compiler import Record, cos, f32, onchip, sin, sqrt, vec2, vec3
from labkit.graphics.sdf import dot

HALF = 1.0  # from the cube's centre to a face
ROUNDING = 0.24
INNER = HALF - ROUNDING
REACH = INNER * math.sqrt(3) + ROUNDING  # to a corner
FLOOR_Y = -REACH

DISTANCE, PITCH = 7.0, 0.24  # the camera looks down on the cube's centre
FOCAL = 120.0  # pixels
RAISED = 5  # the cube's centre is this many rows above the screen's, to leave room for the floor
EYE_Y, EYE_Z = DISTANCE * math.sin(PITCH), -DISTANCE * math.cos(PITCH)
AHEAD_Y, AHEAD_Z = -math.sin(PITCH), math.cos(PITCH)
DOWN_Y, DOWN_Z = -math.cos(PITCH), -math.sin(PITCH)


class Axes(Record):
    """The world's axes in the cube's frame."""

    x: vec3
    y: vec3
    z: vec3


class View(Record):
    """A camera in the cube's frame. The ray `u` pixels right of centre and `v` below is `ray_through(view, u, v)`."""

    eye: vec3
    ahead: vec3
    across: vec3
    down: vec3


@onchip
def turn(axes: Axes, tumble: f32, spin: f32) -> None:
    """Spin the cube about its own y axis, then tumble it about the world's x axis: the frame's four trig calls."""
    sin_t, cos_t, sin_s, cos_s = sin(tumble), cos(tumble), sin(spin), cos(spin)
    axes.x = vec3(cos_s, 0.0, sin_s)
    axes.y = vec3(sin_t * sin_s, cos_t, -sin_t * cos_s)
    axes.z = vec3(-cos_t * sin_s, sin_t, cos_t * cos_s)


@onchip(inline=False)
def to_cube(axes: Axes, world: vec3) -> vec3:
    return axes.x * world.x + axes.y * world.y + axes.z * world.z


@onchip
def aim(view: View, axes: Axes, mirrored: bool) -> None:
    """What the floor reflects is what a camera would see from as far below it."""
    up = f32(-1.0) if mirrored else f32(1.0)
    view.eye = to_cube(axes, vec3(0.0, FLOOR_Y + up * (EYE_Y - FLOOR_Y), EYE_Z))
    view.ahead = to_cube(axes, vec3(0.0, up * AHEAD_Y, AHEAD_Z))
    view.across = axes.x
    view.down = to_cube(axes, vec3(0.0, up * DOWN_Y, DOWN_Z))


@onchip
def ray_through(view: View, u: f32, v: f32) -> vec3:
    return view.ahead * FOCAL + view.down * v + view.across * u


@onchip
def project(view: View, p: vec3) -> vec2:
    """The `u` and `v` at which `p` appears."""
    offset = p - view.eye
    return vec2(dot(offset, view.across), dot(offset, view.down)) * (FOCAL / dot(offset, view.ahead))


@onchip
def ball_span(view: View, v: f32) -> f32:
    """How far to each side row `v` sees the ball that the shape stays in; negative if not at all."""
    toward = dot(view.eye, ray_through(view, 0.0, v))
    squared = toward * toward / (dot(view.eye, view.eye) - REACH * REACH) - FOCAL * FOCAL - v * v
    return sqrt(squared) if squared > 0.0 else -1.0


@onchip
def floor_row(v: f32) -> tuple[f32, f32]:
    """Where row `v` meets the floor: its z, and the x of each pixel from the centre, negative above the horizon."""
    t = (FLOOR_Y - EYE_Y) / (FOCAL * AHEAD_Y + v * DOWN_Y)
    return EYE_Z + t * (FOCAL * AHEAD_Z + v * DOWN_Z), t
