"""Reading textures, whose texels are two words: red, green, blue and specular bytes, then the normal's."""

import numpy as np

from labkit.jit import inline, part
from labkit.scene.render.lanes import (
    LANES,
    Wide,
    as_halves,
    as_ints,
    at_least,
    at_most,
    floor,
    gather_one,
    gather_two,
    ints,
    load,
    store,
    to_ints,
)
from labkit.scene.render.layout import BLOCK_SIZE, TILE_BLOCKS, Batch, Material, Scratch, U, V

# The integers of a batch: after the list of the tile's waiting blocks comes a slot for each block of the batch.
SLOTS = TILE_BLOCKS + LANES
TEXEL, ACROSS, UP, COLOUR, BUMP, SLOT_SIZE = (LANES * place for place in range(6))


@inline
def wrapped(coordinate: Wide) -> Wide:
    """The texture repeats. Whatever a lane holds, even NaN, the result is at least 0 and below 1."""
    return at_most(at_least(coordinate - floor(coordinate), 0), 0.99999994)


@inline
def mix(a: Wide, b: Wide, share: Wide) -> Wide:
    return ((a << 8) + 128 + (b - a) * share) >> 8


@inline
def blend(low_left: Wide, low_right: Wide, high_left: Wide, high_right: Wide, across: Wide, up: Wide) -> Wide:
    """Mix four words byte by byte: the even bytes together, then the odd ones."""
    a, b, c, d = as_halves(low_left), as_halves(low_right), as_halves(high_left), as_halves(high_right)
    even = mix(mix(a & 255, b & 255, across), mix(c & 255, d & 255, across), up)
    odd = mix(mix(a >> 8, b >> 8, across), mix(c >> 8, d >> 8, across), up)
    return as_ints(even | odd << 8)


@part
def sample(material: Material, bilinear: int, scratch: Scratch, batch: Batch) -> None:
    """Fill COLOUR and BUMP in the slots of a batch's blocks. Layers hold different bytes, so they add up."""
    planes, numbers, _ = scratch
    first, count = batch
    for slot in range(SLOTS, SLOTS + count * SLOT_SIZE, SLOT_SIZE):
        store(numbers, slot + COLOUR, ints(material.plain_colour))
        store(numbers, slot + BUMP, ints(0))
    for layer in range(material.layer_count):
        address, width, height = material.address[layer], material.width[layer], material.height[layer]
        scale_u, offset_u = material.scale_u[layer], material.offset_u[layer]
        scale_v, offset_v = material.scale_v[layer], material.offset_v[layer]
        pitch = width + 2  # a layer has a border of one texel, copied from its far side
        offset = 128.5 if bilinear else 256.0  # in 256ths of a texel; the border's one, less a half to reach centres
        for item in range(count):
            block, slot = numbers[np.uint64(first + item)] * BLOCK_SIZE, SLOTS + item * SLOT_SIZE
            x = to_ints(wrapped(load(planes, block + U * LANES) * scale_u + offset_u) * (width * 256) + offset)
            y = to_ints(wrapped(load(planes, block + V * LANES) * scale_v + offset_v) * (height * 256) + offset)
            store(numbers, slot + TEXEL, (y >> 8) * pitch + (x >> 8))
            store(numbers, slot + ACROSS, x & 255)
            store(numbers, slot + UP, y & 255)
        for item in range(count):
            slot = SLOTS + item * SLOT_SIZE
            if bilinear:
                across, up = load(numbers, slot + ACROSS), load(numbers, slot + UP)
                across, up = as_halves(across | across << 16), as_halves(up | up << 16)
                low = gather_two(numbers, slot + TEXEL, address)
                high = gather_two(numbers, slot + TEXEL, address + 8 * pitch)
                colour = blend(low[0], low[2], high[0], high[2], across, up)
                bump = blend(low[1], low[3], high[1], high[3], across, up)
            else:
                colour, bump = gather_one(numbers, slot + TEXEL, address)
            store(numbers, slot + COLOUR, load(numbers, slot + COLOUR) | colour)
            store(numbers, slot + BUMP, load(numbers, slot + BUMP) | bump)
