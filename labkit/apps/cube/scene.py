"""The cube's scene: its lights, its floor and the shadow on it."""

import numpy as np

from labkit.apps.cube.camera import FLOOR_Y, REACH, Axes, View, aim, to_cube, turn
from labkit.compiler import Array, Record, f32, i32, onchip, sqrt, u8, u32, vec2, vec3
from labkit.graphics.sdf import SHADOW_SHARPNESS, dot, positive

KEY = vec3(*np.array([-0.55, 0.8, -0.25]) / np.linalg.norm([-0.55, 0.8, -0.25]))  # towards the light
FILL = vec3(*np.array([0.55, -0.25, -0.8]) / np.linalg.norm([0.55, -0.25, -0.8]))
GROUND_SHARE = 0.75  # of the ambient light, on a surface that faces straight down
POOL_TONE, POOL_RADIUS = 0.325, 8.5  # the floor is brightest under the cube, and black this far out
POOL_FADE = 255 * POOL_TONE / POOL_RADIUS**2
SHADOW_TONE = 0.62  # the share of that which is left in full shadow
MIRRORED, UNDER_MIRRORED = 0.82, 0.45  # the shares of the cube's tone and of the floor's in the reflection
MIRROR_REACH = 5.5  # the reflection fades out towards this distance

PENUMBRA = 1 / SHADOW_SHARPNESS
CURVATURE = 1 - float(KEY.x) ** 2 * (1 + PENUMBRA**2)

# The shadow grid covers all of the floor that the penumbra can touch.
GRID_COLUMNS, GRID_ROWS = 23, 15
GRID_LEFT, GRID_NEAR, GRID_RIGHT, GRID_FAR = -1.1, -1.7, 4.15, 3.1
GRID_DX, GRID_DZ = (GRID_RIGHT - GRID_LEFT) / (GRID_COLUMNS - 1), (GRID_FAR - GRID_NEAR) / (GRID_ROWS - 1)


class Lights(Record):
    """Directions in the cube's frame, and strengths."""

    to_key: vec3
    to_fill: vec3
    up: vec3
    key: f32
    fill: f32
    shine: f32
    rim: f32
    ambient: f32


class Scene(Record):
    axes: Axes
    views: Array[View, 2]  # the camera, and its image in the floor
    corners: Array[vec2, 2, 8]  # of the sharp box, in each view
    lights: Lights
    tumble: f32  # radians
    spin: f32
    shadows: Array[u8, GRID_ROWS, GRID_COLUMNS]
    coarseness: u8  # one ray is traced for 2**coarseness pixels each way
    low: u8  # tones up to this are black
    high: u8  # and from this on white
    shadow: bool
    reflection: bool
    letters: bool


@onchip
def pose(scene: Scene) -> None:
    """Bring the cameras and the lights into the cube's frame."""
    turn(scene.axes, scene.tumble, scene.spin)
    for view in range(u8(2)):
        aim(scene.views[view], scene.axes, view == 1)
    scene.lights.to_key = to_cube(scene.axes, KEY)
    scene.lights.to_fill = to_cube(scene.axes, FILL)
    scene.lights.up = scene.axes.y


@onchip(inline=True)
def lighting(lights: Lights, normal: vec3, ray: vec3) -> f32:
    """Blinn-Phong with a key light, a fill light, a rim and hemispheric ambient. Both vectors have length 1."""
    facing = -dot(normal, ray)
    rim = (1.0 - facing) * (1.0 - facing)
    sky = (1.0 + GROUND_SHARE) / 2 + (1.0 - GROUND_SHARE) / 2 * dot(normal, lights.up)
    tone = lights.ambient * sky + lights.rim * rim * rim + lights.fill * positive(dot(normal, lights.to_fill))
    keyed = dot(normal, lights.to_key)
    if keyed > 0.0:
        # The squared cosine between the normal and the half vector, which need not be built.
        glint = (keyed + facing) * (keyed + facing) / (2.0 - 2.0 * dot(lights.to_key, ray))
        glint *= glint
        glint *= glint
        glint *= glint
        tone += lights.key * keyed + lights.shine * glint * glint
    return tone


@onchip
def shadow_span(z: f32) -> tuple[f32, f32]:
    """The least and the greatest x at which the floor may be in shadow at this z; the wrong way round if nowhere.

    A ray to the light is clear if it passes the shape's ball by more than its penumbra, which is a quadratic in x.
    """
    along = -(FLOOR_Y * KEY.y + z * KEY.z)  # the ray from x = 0, to where it is nearest to the centre
    widest = REACH + along * PENUMBRA
    middle = -(along + widest * PENUMBRA) * (KEY.x / CURVATURE)
    squared = middle * middle - (FLOOR_Y * FLOOR_Y + z * z - along * along - widest * widest) * (1.0 / CURVATURE)
    half = sqrt(squared) if squared > 0.0 else -1.0
    return middle - half, middle + half


@onchip(guards=False)
def grid_row(scene: Scene, z: f32, light: Array[f32, GRID_COLUMNS]) -> None:
    """The light at each of the grid's columns, between the two rows nearest to `z`."""
    along = (z - GRID_NEAR) * (1.0 / GRID_DZ)
    row = min(u8(along), GRID_ROWS - 2)
    far = (along - f32(row)) * (1.0 / 255)
    for column in range(i32(GRID_COLUMNS)):
        light[column] = f32(scene.shadows[row, column]) * (1.0 / 255 - far) + f32(scene.shadows[row + 1, column]) * far


@onchip(inline=True, guards=False)
def grid_light(light: Array[f32, GRID_COLUMNS], x: f32) -> f32:
    across = (x - GRID_LEFT) * (1.0 / GRID_DX)
    column = min(u32(across), GRID_COLUMNS - 2)
    return light[column] + (light[column + 1] - light[column]) * (across - f32(column))
