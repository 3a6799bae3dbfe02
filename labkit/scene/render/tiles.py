"""Drawing a tile: each face leaves its attributes where it is nearest, and what remains is shaded once."""

import numpy as np
from numba import float32

from labkit.jit import entry, inline, part
from labkit.scene.render.edges import edge, inside, interpolate, start_edge
from labkit.scene.render.lanes import (
    LANES,
    any_lane,
    floats,
    ints,
    lane_numbers,
    load,
    store,
    take_next,
    to_floats,
    where,
)
from labkit.scene.render.layout import (
    ATTRIBUTE_COUNT,
    ATTRIBUTES,
    BLOCK_HEIGHT,
    BLOCK_SIZE,
    BLOCK_WIDTH,
    DEPTH,
    NEARNESS,
    TILE_BLOCKS,
    TILE_COLUMNS,
    TILE_HEIGHT,
    TILE_WIDTH,
    WAITING,
    Array,
    Bands,
    Face,
    Frame,
    Geometry,
    Look,
    Scratch,
    Tile,
    X,
    Y,
)
from labkit.scene.render.shading import shade

# What `cover` notes of each block that a face reaches: three edge values for each lane, and the block's number.
HIT_SIZE = 4 * LANES
HITS_SIZE = (TILE_BLOCKS + 1) * HIT_SIZE
NO_MATERIAL = -1


@inline
def edge_over_block(spots: Array, start: int, end: int, x: int, y: int, bits: int) -> tuple:
    """An edge's values over the block at pixel (x, y), their changes to the next block and row, and its bias."""
    half = 1 << (bits - 1)
    value, right, down, bias = start_edge(
        spots[start, X], spots[start, Y], spots[end, X], spots[end, Y], (x << bits) + half, (y << bits) + half
    )
    right, down = right << bits, down << bits
    values = (lane_numbers() & 3) * right + (lane_numbers() >> 2) * down + value
    return values, ints(right * BLOCK_WIDTH), ints(down * BLOCK_HEIGHT), bias


@inline
def cover(frame: Frame, face: Face, spots: Array, tile: Tile, hits: Array) -> tuple[int, int, int]:
    """Note the blocks of this tile that a face reaches. Returns their count, and the biases for b and c."""
    left, top = tile
    first_column, last_column = max(face.left - left, 0) >> 2, min(face.right - left, TILE_WIDTH - 1) >> 2
    first_row, last_row = max(face.top - top, 0) >> 1, min(face.bottom - top, TILE_HEIGHT - 1) >> 1
    x, y = left + first_column * BLOCK_WIDTH, top + first_row * BLOCK_HEIGHT
    row_a, right_a, down_a, _ = edge_over_block(spots, face.b, face.c, x, y, frame.bits)
    row_b, right_b, down_b, bias_b = edge_over_block(spots, face.c, face.a, x, y, frame.bits)
    row_c, right_c, down_c, bias_c = edge_over_block(spots, face.a, face.b, x, y, frame.bits)
    at = 0
    for row in range(first_row, last_row + 1):
        a, b, c = row_a, row_b, row_c
        for block in range(row * TILE_COLUMNS + first_column, row * TILE_COLUMNS + last_column + 1):
            # Written every time and kept only on a hit, since a branch here would often be mispredicted.
            store(hits, at, a)
            store(hits, at + LANES, b)
            store(hits, at + 2 * LANES, c)
            hits[np.uint64(at + 3 * LANES)] = block
            at += HIT_SIZE * any_lane(inside(a, b, c))
            a, b, c = a + right_a, b + right_b, c + right_c
        row_a, row_b, row_c = row_a + down_a, row_b + down_b, row_c + down_c
    return at // HIT_SIZE, bias_b, bias_c


@part
def draw_face(frame: Frame, face: Face, vertices: Array, spots: Array, tile: Tile, scratch: Scratch) -> None:
    planes, hits, work = scratch
    count, bias_b, bias_c = cover(frame, face, spots, tile, hits)
    if count == 0:
        return
    a, b, c = np.uint32(face.a), np.uint32(face.b), np.uint32(face.c)
    per_area = float32(1) / float32(edge(spots[a, X], spots[a, Y], spots[b, X], spots[b, Y], spots[c, X], spots[c, Y]))
    near_a, near_b, near_c = vertices[a, NEARNESS], vertices[b, NEARNESS], vertices[c, NEARNESS]
    for attribute in range(ATTRIBUTE_COUNT):
        work[attribute] = at_a = vertices[a, ATTRIBUTES + attribute]
        work[ATTRIBUTE_COUNT + attribute] = vertices[b, ATTRIBUTES + attribute] - at_a
        work[2 * ATTRIBUTE_COUNT + attribute] = vertices[c, ATTRIBUTES + attribute] - at_a
    for hit in range(count):
        at = hit * HIT_SIZE
        edge_b, edge_c = load(hits, at + LANES), load(hits, at + 2 * LANES)
        weight_b, weight_c = to_floats(edge_b + bias_b) * per_area, to_floats(edge_c + bias_c) * per_area
        # 1 / w is linear on the screen, so it serves as the depth and undoes the perspective.
        nearness = interpolate(near_a, near_b - near_a, near_c - near_a, weight_b, weight_c)
        block = hits[np.uint64(at + 3 * LANES)] * BLOCK_SIZE
        nearest = load(planes, block + DEPTH * LANES)
        wins = inside(load(hits, at), edge_b, edge_c) & (nearness > nearest)
        if not any_lane(wins):
            continue
        store(planes, block + DEPTH * LANES, where(wins, nearness, nearest))
        store(planes, block + WAITING * LANES, where(wins, floats(1), load(planes, block + WAITING * LANES)))
        distance = 1 / nearness
        weight_b, weight_c = weight_b * near_b * distance, weight_c * near_c * distance
        for attribute in range(ATTRIBUTE_COUNT):
            to_b, to_c = work[ATTRIBUTE_COUNT + attribute], work[2 * ATTRIBUTE_COUNT + attribute]
            value = interpolate(work[attribute], to_b, to_c, weight_b, weight_c)
            store(planes, block + attribute * LANES, where(wins, value, load(planes, block + attribute * LANES)))


@part
def clear_band(picture: Array, top: int, colour: int) -> None:
    first = top * picture.shape[1]
    for at in range(first, first + min(TILE_HEIGHT, len(picture) - top) * picture.shape[1], LANES):
        store(picture, at, ints(colour))


@inline
def draw_tile(geometry: Geometry, members: Array, look: Look, tile: Tile, scratch: Scratch, picture: Array) -> None:
    """Draw those of a band's faces that reach the tile, shading what waits whenever the material changes."""
    frame, material = geometry.frames[0], NO_MATERIAL
    for member in members:
        face = geometry.faces[np.uint32(member)]
        if face.right < tile.left or face.left >= tile.left + TILE_WIDTH:
            continue
        if material == NO_MATERIAL:
            for block in range(TILE_BLOCKS):
                store(scratch.planes, block * BLOCK_SIZE + DEPTH * LANES, floats(0))
        elif face.material != material:
            shade(frame, look.materials[material], look.lights, tile, scratch, picture)
        material = face.material
        draw_face(frame, face, geometry.vertices, geometry.spots, tile, scratch)
    if material != NO_MATERIAL:
        shade(frame, look.materials[material], look.lights, tile, scratch, picture)


@entry
def draw_bands(geometry: Geometry, bands: Bands, look: Look, picture: Array, scratch: Scratch) -> None:
    """Draw rows of tiles until all have been given out."""
    frame, count = geometry.frames[0], len(bands.ends) - 2
    while True:
        turn = take_next(bands.counter)
        if turn >= count:
            return
        # From the middle outwards: the quick bands come last, so the threads finish together.
        distance = (turn + 1) // 2
        band = count // 2 - distance if turn % 2 else count // 2 + distance
        members = bands.members[bands.ends[band] : bands.ends[band + 1]]
        clear_band(picture, band * TILE_HEIGHT, frame.background)
        for left in range(0, frame.width, TILE_WIDTH):
            draw_tile(geometry, members, look, Tile(left, band * TILE_HEIGHT), scratch, picture)
