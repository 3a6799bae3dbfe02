"""The first pass over the cube's scene: a tone for each ray of a row, and the face that it hit."""

from typing import NamedTuple

from labkit.apps.cube.box import box_span, exact_hit, project_corners
from labkit.apps.cube.camera import FLOOR_Y, REACH, ball_span, floor_row, ray_through
from labkit.apps.cube.letters import NOTHING, face_at
from labkit.apps.cube.scene import (
    GRID_COLUMNS,
    GRID_DX,
    GRID_DZ,
    GRID_LEFT,
    GRID_NEAR,
    GRID_ROWS,
    MIRROR_REACH,
    MIRRORED,
    POOL_FADE,
    POOL_TONE,
    SHADOW_TONE,
    UNDER_MIRRORED,
    Scene,
    grid_light,
    grid_row,
    lighting,
    pose,
    shadow_span,
)
from labkit.compiler import Array, ChipFunction, Record, f32, i32, onchip, sqrt, u8, vec3
from labkit.graphics.sdf import march, positive, soft_shadow, unit
from labkit.graphics.sdf_tracer import Shortcuts

COARSER_THAN_GRID = 2  # at this coarseness fewer rays meet the shadow than the grid has points


class Rays(Record):
    """A row of rays, in pixels from the cube's centre. Tracing it leaves two ranges of rays behind."""

    u: f32  # of the first
    v: f32
    step: f32
    count: i32
    shape_first: i32  # no ray outside these hit the shape
    shape_end: i32
    lit_first: i32  # and all outside these are black
    lit_end: i32


class Tracer(NamedTuple):
    prepare: ChipFunction  # (scene): once a frame
    trace_row: ChipFunction  # (scene, rays, tones, faces): both arrays come in zeroed


@onchip(inline=False)
def rays_within(rays: Rays, left: f32, right: f32) -> tuple[i32, i32]:
    """The range of the rays from `left` to `right`, which is added to those that may be lit."""
    first = max(i32((left - rays.u) / rays.step + 1.0), 0)
    end = min(i32((right - rays.u) / rays.step + 1.0), rays.count)
    if first >= end:
        return 0, 0
    rays.lit_first, rays.lit_end = min(rays.lit_first, first), max(rays.lit_end, end)
    return first, end


@onchip(guards=False, inline=False)
def trace_pool(scene: Scene, rays: Rays, z: f32, spread: f32, tones: Array[u8]) -> None:
    """The floor without its shadow, as far out as it is above black."""
    peak = 255.0 * POOL_TONE - z * z * POOL_FADE
    edge = sqrt(positive(peak - f32(scene.low)) * (1.0 / POOL_FADE))
    first, end = rays_within(rays, -edge / spread, edge / spread)
    u, step, fade = rays.u + f32(first) * rays.step, rays.step, spread * spread * POOL_FADE
    for at in range(first, end):
        tones[at] = u8(i32(peak - u * u * fade))
        u += step


def tracer(distance: ChipFunction, normal: ChipFunction, shortcuts: Shortcuts) -> Tracer:
    exact, spans, grid = shortcuts

    @onchip(inline=True)
    def marched_hit(eye: vec3, ray: vec3) -> tuple[bool, vec3, vec3]:
        hit, p, _ = march(distance, eye, ray, REACH)
        return hit, p, normal(p) if hit else ray

    surface = exact_hit if exact else marched_hit

    @onchip
    def marched_light(scene: Scene, x: f32, z: f32) -> f32:
        on_floor = scene.axes.y * FLOOR_Y + scene.axes.z * z + scene.axes.x * x
        return soft_shadow(distance, on_floor, scene.lights.to_key, REACH)

    @onchip(guards=False)
    def march_grid(scene: Scene) -> None:
        for row in range(GRID_ROWS):
            z = GRID_NEAR + f32(row) * GRID_DZ
            left, right = shadow_span(z)
            for column in range(GRID_COLUMNS):
                x = GRID_LEFT + f32(column) * GRID_DX
                scene.shadows[row, column] = u8(marched_light(scene, x, z) * 255.0 + 0.5) if left < x < right else 255

    @onchip(guards=False)
    def prepare(scene: Scene) -> None:
        pose(scene)
        if spans:
            for view in range(u8(2)):
                project_corners(scene.corners[view], scene.views[view])
        if grid and scene.shadow and scene.coarseness < COARSER_THAN_GRID:
            march_grid(scene)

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
        if not mirrored:
            rays.shape_first, rays.shape_end = first, end
        z, _ = floor_row(rays.v)
        share = MIRRORED * positive(1.0 - z * z * (1.0 / MIRROR_REACH**2))
        eye, across = view.eye, view.across * rays.step
        toward = ray_through(view, rays.u + f32(first) * rays.step, rays.v)
        for at in range(first, end):
            if faces[at] == NOTHING:
                ray = unit(toward)
                hit, p, n = surface(eye, ray)
                if hit:
                    tone = lighting(scene.lights, n, ray) * 255.0
                    if mirrored:
                        tone = tone * share + f32(tones[at]) * UNDER_MIRRORED
                    else:
                        faces[at] = face_at(p)
                    tones[at] = u8(tone)
            toward += across

    @onchip(guards=False, inline=False)
    def trace_shadow(scene: Scene, rays: Rays, z: f32, spread: f32, tones: Array[u8], faces: Array[u8]) -> None:
        left, right = shadow_span(z)
        first, end = rays_within(rays, left / spread, right / spread)
        gridded = grid and scene.coarseness < COARSER_THAN_GRID
        light = Array[f32, GRID_COLUMNS]()
        if gridded and first < end:
            grid_row(scene, z, light)
        x, step = (rays.u + f32(first) * rays.step) * spread, rays.step * spread
        for at in range(first, end):
            if faces[at] == NOTHING:
                lit = grid_light(light, x) if gridded else marched_light(scene, x, z)
                tones[at] = u8(i32(f32(tones[at]) * (SHADOW_TONE + (1.0 - SHADOW_TONE) * lit) + 0.5))
            x += step

    @onchip
    def trace_row(scene: Scene, rays: Rays, tones: Array[u8], faces: Array[u8]) -> None:
        rays.shape_first, rays.shape_end, rays.lit_first, rays.lit_end = 0, 0, rays.count, 0
        z, spread = floor_row(rays.v)
        if spread > 0.0:
            trace_pool(scene, rays, z, spread, tones)
        trace_shape(scene, False, rays, tones, faces)
        if scene.shadow and spread > 0.0:
            trace_shadow(scene, rays, z, spread, tones, faces)
        if scene.reflection:
            trace_shape(scene, True, rays, tones, faces)

    return Tracer(prepare, trace_row)
