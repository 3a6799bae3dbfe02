"""Blinn-Phong on the pixels of a tile that await it.

A batch of blocks goes through one short loop after another. A processor overlaps the passes of a short
loop, where one long chain of square roots and divisions would keep it waiting.
"""

import numpy as np
from numba import float32

from labkit.jit import inline, part
from labkit.scene.render.geometry import Vector, cross
from labkit.scene.render.lanes import (
    LANES,
    Wide,
    any_lane,
    as_floats,
    as_ints,
    at_least,
    at_most,
    floats,
    floor,
    lane_numbers,
    load,
    sqrt,
    store,
    store_block,
    to_floats,
    to_ints,
    where,
)
from labkit.scene.render.layout import (
    BLOCK_HEIGHT,
    BLOCK_SIZE,
    BLOCK_WIDTH,
    DEPTH,
    HANDEDNESS,
    NORMAL,
    TANGENT,
    TILE_BLOCKS,
    TILE_COLUMNS,
    WAITING,
    Array,
    Batch,
    Frame,
    Light,
    Material,
    Scratch,
    Tile,
)
from labkit.scene.render.sampling import BUMP, COLOUR, SLOT_SIZE, SLOTS, sample

BATCH = 24
# The floats of each block of a batch: four vectors, then three single values.
FACING, TO_EYE, DIFFUSE, GLOSS = (3 * LANES * place for place in range(4))
PER_RAY, LAMBERT, ALIGNMENT, ITEM_SIZE = (LANES * place for place in range(12, 16))
WORK_SIZE = BATCH * ITEM_SIZE
TINY = 1e-20  # keeps a vector of no length from dividing by zero


@inline
def load3(array: Array, at: int) -> Vector:
    return load(array, at), load(array, at + LANES), load(array, at + 2 * LANES)


@inline
def store3(array: Array, at: int, vector: Vector) -> None:
    store(array, at, vector[0])
    store(array, at + LANES, vector[1])
    store(array, at + 2 * LANES, vector[2])


@inline
def dot(a: Vector, b: Vector) -> Wide:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inline
def scaled(a: Vector, factor: Wide) -> Vector:
    return a[0] * factor, a[1] * factor, a[2] * factor


@inline
def add_scaled(a: Vector, b: Vector, factor: Wide) -> Vector:
    return a[0] + b[0] * factor, a[1] + b[1] * factor, a[2] + b[2] * factor


@inline
def per_length(a: Vector) -> Wide:
    return 1 / sqrt(a[0] * a[0] + TINY + a[1] * a[1] + a[2] * a[2])


@inline
def three_bytes(word: Wide) -> Vector:
    return to_floats(word & 255), to_floats(word >> 8 & 255), to_floats(word >> 16 & 255)


@inline
def power(base: Wide, exponent: float) -> Wide:
    """For a base in (0, 1], to well within one level of 255: two cubics, for log2 and for 2 to the power."""
    whole = (as_ints(base) - 0x3F3504F3) >> 23  # leaves a factor between the roots of 1/2 and of 2
    part = as_floats(as_ints(base) - (whole << 23)) - 1
    logarithm = to_floats(whole) + part * (1.44227 + part * (-0.72430 + part * (0.51127 - part * 0.32777)))
    wanted = at_least(logarithm * exponent, -30)
    octave = floor(wanted)
    rest = wanted - octave
    return as_floats(as_ints(1 + rest * (0.69512 + rest * (0.22765 + rest * 0.07706))) + (to_ints(octave) << 23))


@inline
def corner(block: int, tile: Tile) -> tuple[int, int]:
    return tile.left + (block & (TILE_COLUMNS - 1)) * BLOCK_WIDTH, tile.top + block // TILE_COLUMNS * BLOCK_HEIGHT


@part
def face_the_eye(frame: Frame, material: Material, tile: Tile, scratch: Scratch, batch: Batch) -> None:
    """Work out each pixel's normal and its direction to the eye."""
    planes, numbers, work = scratch
    first, count = batch
    step_x, step_y = float32(-2 / (frame.zoom_x * frame.width)), float32(2 / (frame.zoom_y * frame.height))
    lanes_x = (to_floats(lane_numbers() & 3) + (0.5 - frame.width / 2)) * step_x
    lanes_y = (to_floats(lane_numbers() >> 2) + (0.5 - frame.height / 2)) * step_y
    has_normals = material.has_normals
    for item in range(count):
        block, at = numbers[np.uint64(first + item)], item * ITEM_SIZE
        normal = load3(planes, block * BLOCK_SIZE + NORMAL * LANES)
        if has_normals:
            n, t = normal, load3(planes, block * BLOCK_SIZE + TANGENT * LANES)
            x, y, z = three_bytes(load(numbers, SLOTS + item * SLOT_SIZE + BUMP))
            y = (y - 127.5) * load(planes, block * BLOCK_SIZE + HANDEDNESS * LANES)
            normal = add_scaled(add_scaled(scaled(n, z - 127.5), t, x - 127.5), cross(n, t), y)
        store3(work, at + FACING, scaled(normal, per_length(normal)))
    for item in range(count):
        x, y = corner(numbers[np.uint64(first + item)], tile)
        ray = lanes_x + floats(x) * step_x, lanes_y + floats(y) * step_y, floats(1)
        shrink = per_length(ray)
        store3(work, item * ITEM_SIZE + TO_EYE, scaled(ray, shrink))
        store(work, item * ITEM_SIZE + PER_RAY, shrink)


@part
def add_light(light: Light, shininess: float, scratch: Scratch, batch: Batch) -> None:
    planes, numbers, work = scratch
    first, count = batch
    place = floats(light.place[0]), floats(light.place[1]), floats(light.place[2])
    colour = floats(light.colour[0]), floats(light.colour[1]), floats(light.colour[2])
    is_point = light.is_point
    for item in range(count):
        at = item * ITEM_SIZE
        normal, to_eye, to_light = load3(work, at + FACING), load3(work, at + TO_EYE), place
        if is_point:
            nearness = load(planes, numbers[np.uint64(first + item)] * BLOCK_SIZE + DEPTH * LANES)
            to_light = add_scaled(place, to_eye, 1 / (nearness * load(work, at + PER_RAY)))
            to_light = scaled(to_light, per_length(to_light))
        halfway = to_light[0] + to_eye[0], to_light[1] + to_eye[1], to_light[2] + to_eye[2]
        store(work, at + LAMBERT, at_least(dot(normal, to_light), 0))
        store(work, at + ALIGNMENT, at_least(dot(normal, halfway) * per_length(halfway), 1e-9))
    for item in range(count):
        at = item * ITEM_SIZE
        lambert = load(work, at + LAMBERT)
        gloss = where(lambert > 0, power(load(work, at + ALIGNMENT), shininess), floats(0))
        store3(work, at + DIFFUSE, add_scaled(load3(work, at + DIFFUSE), colour, lambert))
        store3(work, at + GLOSS, add_scaled(load3(work, at + GLOSS), colour, gloss))


@inline
def level(paint: Wide, diffuse: Wide, strength: Wide, gloss: Wide) -> Wide:
    return to_ints(at_most(paint * diffuse + (strength * gloss + 0.5), 255))


@part
def shade(frame: Frame, material: Material, lights: Array, tile: Tile, scratch: Scratch, picture: Array) -> None:
    """Colour the tile's waiting pixels, which are all of one material."""
    planes, numbers, work = scratch
    waiting = 0
    rows = min(TILE_BLOCKS // TILE_COLUMNS, (len(picture) - tile.top) // BLOCK_HEIGHT)
    for block in range(rows * TILE_COLUMNS):
        numbers[np.uint64(waiting)] = block
        waiting += any_lane(load(planes, block * BLOCK_SIZE + WAITING * LANES) > 0)
    ambient, black, specular = floats(frame.ambient), floats(0), material.specular
    red, green, blue = material.colour[0], material.colour[1], material.colour[2]
    for first in range(0, waiting, BATCH):
        count = min(BATCH, waiting - first)
        batch = Batch(first, count)
        sample(material, frame.bilinear, scratch, batch)
        face_the_eye(frame, material, tile, scratch, batch)
        for item in range(count):
            store3(work, item * ITEM_SIZE + DIFFUSE, (ambient, ambient, ambient))
            store3(work, item * ITEM_SIZE + GLOSS, (black, black, black))
        for light in range(len(lights)):
            add_light(lights[light], material.shininess, scratch, batch)
        for item in range(count):
            block, word = numbers[np.uint64(first + item)], load(numbers, SLOTS + item * SLOT_SIZE + COLOUR)
            paint, strength = three_bytes(word), to_floats(word >> 24 & 255) * specular
            diffuse, gloss = load3(work, item * ITEM_SIZE + DIFFUSE), load3(work, item * ITEM_SIZE + GLOSS)
            colour = level(paint[0] * red, diffuse[0], strength, gloss[0]) | -0x1000000
            colour = colour | level(paint[1] * green, diffuse[1], strength, gloss[1]) << 8
            colour = colour | level(paint[2] * blue, diffuse[2], strength, gloss[2]) << 16
            x, y = corner(block, tile)
            mask = load(planes, block * BLOCK_SIZE + WAITING * LANES) > 0
            store_block(picture, y * picture.shape[1] + x, picture.shape[1], mask, colour)
            store(planes, block * BLOCK_SIZE + WAITING * LANES, black)
