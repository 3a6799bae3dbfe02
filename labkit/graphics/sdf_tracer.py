"""The first pass over the cube's scene: a tone for each ray of a row, and the face that it hit."""

from typing import NamedTuple

from labkit.compiler import Array, ChipFunction, Record, f32, floor, i16, onchip, sqrt, u8, vec3
from labkit.graphics.sdf import march, soft_shadow, unit
from labkit.graphics.sdf_box import box_span, exact_hit, project_corners
from labkit.graphics.sdf_camera import REACH, ball_span, floor_row, ray_through
from labkit.graphics.sdf_letters import NOTHING, face_at
from labkit.graphics.sdf_scene import (
    GRID_COLUMNS,
    GRID_DX,
    GRID_DZ,
    GRID_LEFT,
    GRID_NEAR,
    GRID_ROWS,
    MIRRORED,
    POOL_RADIUS,
    POOL_TONE,
    SHADOW_TONE,
    UNDER_MIRRORED,
    Scene,
    grid_shadow,
    lighting,
    on_floor,
    pose,
)  # fmt: skip

COARSER_THAN_GRID = 2  # at this coarseness fewer rays meet the shadow than the grid has points


class Shortcuts(NamedTuple):
    """What the fast path does and the general one does not. `exact` and `spans` hold for the cube's shape alone."""

    exact: bool = False  # solve for faces, edges and corners instead of marching
    spans: bool = False  # trace only between the box's outline
    grid: bool = False  # march the shadow at a few points and interpolate


class Rays(Record):
    """A row of rays, in pixels from the cube's centre."""

    u: f32  # of the first
    v: f32
    step: f32
    count: i16


class Tracer(NamedTuple):
    prepare: ChipFunction  # (scene): once a frame
    trace_row: ChipFunction  # (scene, rays, tones, faces): both arrays come in zeroed


@onchip
def rays_within(rays: Rays, left: f32, right: f32) -> tuple[i16, i16]:
    """The range of the rays from `left` to `right`."""
    first, last = floor((left - rays.u) / rays.step), floor((right - rays.u) / rays.step)
    return max(i16(first) + 1, 0), min(i16(last) + 1, rays.count)


def tracer(distance: ChipFunction, normal: ChipFunction, shortcuts: Shortcuts) -> Tracer:
    exact, spans, grid = shortcuts

    @onchip
    def marched_shadow(scene: Scene, x: f32, z: f32) -> f32:
        return soft_shadow(distance, on_floor(scene, x, z), scene.lights.to_key, REACH)

    @onchip(inline=True)
    def marched_hit(eye: vec3, ray: vec3) -> tuple[bool, vec3, vec3]:
        hit, p, _ = march(distance, eye, ray, REACH)
        return hit, p, normal(p) if hit else ray

    surface = exact_hit if exact else marched_hit

    @onchip(guards=False)
    def prepare(scene: Scene) -> None:
        pose(scene)
        if spans:
            for view in range(u8(2)):
                project_corners(scene.corners[view], scene.views[view])
        if grid and scene.shadow and scene.coarseness < COARSER_THAN_GRID:
            for row in range(GRID_ROWS):
                for column in range(GRID_COLUMNS):
                    lit = marched_shadow(scene, GRID_LEFT + f32(column) * GRID_DX, GRID_NEAR + f32(row) * GRID_DZ)
                    scene.shadows[row, column] = u8(lit * 255.0 + 0.5)

    @onchip(guards=False, inline=False)
    def trace_shape(scene: Scene, mirrored: bool, rays: Rays, tones: Array[u8], faces: Array[u8]) -> None:
        view = scene.views[u8(mirrored)]
        right = ball_span(view, rays.v)
        left = -right
        if right < 0.0:
            return
        if spans:
            box_left, box_right = box_span(scene.corners[u8(mirrored)], rays.v)
            left, right = max(left, box_left), min(right, box_right)
        first, end = rays_within(rays, left, right)
        eye, middle, across = view.eye, ray_through(view, 0.0, rays.v), view.across
        for at in range(first, end):
            if faces[at] == NOTHING:
                ray = unit(middle + across * (rays.u + f32(at) * rays.step))
                hit, p, n = surface(eye, ray)
                if hit:
                    tone = lighting(scene.lights, n, ray) * 255.0
                    if mirrored:
                        tone = tone * MIRRORED + f32(tones[at]) * UNDER_MIRRORED
                    else:
                        faces[at] = face_at(p)
                    tones[at] = u8(tone)

    @onchip(guards=False, inline=False)
    def trace_floor(scene: Scene, rays: Rays, tones: Array[u8], faces: Array[u8]) -> None:
        z, spread = floor_row(rays.v)
        room = POOL_RADIUS * POOL_RADIUS - z * z
        if spread <= 0.0 or not room > 0.0:
            return
        edge = min(sqrt(room) / spread, 1000.0)
        first, end = rays_within(rays, -edge, edge)
        u, step, shadowed = rays.u, rays.step, scene.shadow
        gridded = grid and scene.coarseness < COARSER_THAN_GRID
        for at in range(first, end):
            if faces[at] == NOTHING:
                x = (u + f32(at) * step) * spread
                tone = (room - x * x) * (255.0 * POOL_TONE / (POOL_RADIUS * POOL_RADIUS))
                if shadowed:
                    lit = grid_shadow(scene, x, z) if gridded else marched_shadow(scene, x, z)
                    tone *= SHADOW_TONE + (1.0 - SHADOW_TONE) * lit
                tones[at] = u8(tone)

    @onchip
    def trace_row(scene: Scene, rays: Rays, tones: Array[u8], faces: Array[u8]) -> None:
        trace_shape(scene, False, rays, tones, faces)
        trace_floor(scene, rays, tones, faces)
        if scene.reflection:
            trace_shape(scene, True, rays, tones, faces)

    return Tracer(prepare, trace_row)
