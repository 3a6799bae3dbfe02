"""Gouraud-shaded triangles on a strip, with a depth buffer for only a band of it.

A band is a few lines of pixels. Lines run the way that strips are long: down a colour panel, across a one-bit one.
"""

from collections.abc import Callable

from labkit.compiler import Array, Record, i8, i16, i32, mul_wide, onchip, u8, u16, u32
from labkit.graphics.dither.bayer import BAYER_8
from labkit.graphics.draw import ROW_BIT
from labkit.graphics.strip import Strip
from labkit.graphics.triangle import first_pixel, interpolate, last_pixel, start_edge

BITS = 2  # four steps to a pixel
FRACTION = 24  # bits after the point in a weight, which leaves a byte for a depth or a light
HALF = 1 << (FRACTION - 1)
BAND = 16  # lines, at most
SHADES = 32  # in a ramp of one colour


class Corner(Record):
    x: i16  # in steps
    y: i16
    nearness: u8  # greater is nearer; 0 is the background


@onchip(inline=True)
def lambert(nx: i8, ny: i8, nz: i8, lx: i8, ly: i8, lz: i8) -> u8:
    """How brightly, from 0 to 255, a light falls on a surface. Both vectors have a length of 127."""
    facing = mul_wide(nx, lx) + mul_wide(ny, ly) + mul_wide(nz, lz)
    return u8(min(max(facing, 0) >> 6, 255))


@onchip(inline=True)
def pixel_range(a: i16, b: i16, c: i16) -> tuple[i16, i16]:
    """The first and the last pixel whose centres lie between three coordinates."""
    return i16(first_pixel(i32(min(a, min(b, c))), BITS)), i16(last_pixel(i32(max(a, max(b, c))), BITS))


@onchip(guards=False, inline=False)
def trim(value: i32, inwards: i32, onwards: i32, length: i32, lines: i32, cuts: Array[u8]) -> None:
    """Raise each line's cut to the count of pixels, from one end, that are outside an edge.

    `value` is the edge's at the end of the first line. It grows by `inwards` a pixel, and changes by `onwards` a line.
    Following the edge from line to line takes far fewer steps than testing every pixel.
    """
    cut = i32(0)
    for line in range(lines):
        if value < 0:
            while value < 0 and cut != length:
                value += inwards
                cut += 1
        else:
            while value >= inwards and cut != 0:
                value -= inwards
                cut -= 1
        if u8(cut) > cuts[line]:
            cuts[line] = u8(cut)
        value += onwards


@onchip(guards=False, inline=True)
def trim_by_edge(value: i32, along: i32, onwards: i32, length: i16, lines: i16, cuts: Array[u8, 2, BAND]) -> None:
    """An edge cuts the start off each line if its value grows along them, and otherwise the end."""
    if along >= 0:
        trim(value, along, onwards, i32(length), i32(lines), cuts[0])
    else:
        trim(value + along * i32(length - 1), -along, onwards, i32(length), i32(lines), cuts[1])


@onchip(inline=True)
def paired(nearness: i32, light: i32) -> u32:
    """Both in one word, each rounded to eight bits after the point, so that one addition steps the two."""
    return u32((nearness + 0x8000 & -0x10000) + (light + 0x8000 >> 16))


@onchip(guards=False, inline=False)
def colour_span(
    pixels: Array[u16], depth: Array[u8], at: i32, end: i32, pair: u32, step: u32, ramp: Array[u16, SHADES]
) -> None:
    while True:
        if u8(pair >> 24) > depth[at]:
            depth[at] = u8(pair >> 24)
            pixels[at] = ramp[u16(pair) >> 11]
        pair += step
        at += 1
        if at == end:
            return


@onchip(guards=False, inline=False)
def dithered_span(strip: Strip, depth: Array[u8], at: i16, y: i16, first: i16, end: i16, pair: u32, step: u32) -> None:
    """`depth[at + x]` belongs to pixel x of row `y`."""
    row = ((y - strip.y) >> 3) * strip.width - strip.x
    bit = ROW_BIT[y & 7]
    for x in range(first, end):
        if u8(pair >> 24) > depth[at + x]:
            depth[at + x] = u8(pair >> 24)
            if u8(pair >> 8) > BAYER_8[y & 7, x & 7]:
                strip.pixels[row + x] |= bit
            else:
                strip.pixels[row + x] &= ~bit
        pair += step


@onchip(guards=False, inline=False)
def fill_triangle(
    edge: Callable, owns_edge: Callable, strip: Strip, depth: Array[u8], band: i16,
    a: Corner, b: Corner, c: Corner, lights: Array[u8, 3], ramp: Array[u16, SHADES],
) -> None:  # fmt: skip
    """Draw what lies in the band that starts at line `band`. `depth` holds its lines, as long as the screen is high.

    On a colour panel the band is the strip. On a one-bit one it is a page of the square in the screen's middle.
    """
    ax, ay, bx, by, cx, cy = i32(a.x), i32(a.y), i32(b.x), i32(b.y), i32(c.x), i32(c.y)
    left, right = pixel_range(a.x, b.x, c.x)
    top, bottom = pixel_range(a.y, b.y, c.y)
    margin = (strip.screen_width - strip.screen_height) // 2
    if strip.colour:
        left, right = max(left, band), min(right, band + strip.width - 1)
        top, bottom = max(top, 0), min(bottom, strip.height - 1)
        first_line, lines, first, length = left, right - left + 1, top, bottom - top + 1
    else:
        left, right = max(left, margin), min(right, margin + strip.screen_height - 1)
        top, bottom = max(top, band), min(bottom, band + 7)
        first_line, lines, first, length = top, bottom - top + 1, left, right - left + 1
    area = edge(ax, ay, bx, by, cx, cy)
    if area <= 0 or length <= 0:
        return

    # Each edge at the first pixel's centre, and its changes along a line and to the next line.
    x, y = i32((left << BITS) + (1 << BITS - 1)), i32((top << BITS) + (1 << BITS - 1))
    edge_a, along_a, next_a, bias_a = start_edge(edge, owns_edge, bx, by, cx, cy, x, y)
    edge_b, along_b, next_b, bias_b = start_edge(edge, owns_edge, cx, cy, ax, ay, x, y)
    edge_c, along_c, next_c, bias_c = start_edge(edge, owns_edge, ax, ay, bx, by, x, y)
    if strip.colour:
        along_a, next_a, along_b, next_b, along_c, next_c = next_a, along_a, next_b, along_b, next_c, along_c
    along_a, along_b, along_c = along_a << BITS, along_b << BITS, along_c << BITS
    next_a, next_b, next_c = next_a << BITS, next_b << BITS, next_c << BITS

    # Edge values over the area are the weights. Products may wrap, but their sums are right inside the triangle.
    per_area = i32(u32(1 << FRACTION) // u32(area))
    near_a, light_a = i32(a.nearness), i32(lights[0])
    near_b, near_c = (i32(b.nearness) - near_a) * per_area, (i32(c.nearness) - near_a) * per_area
    light_b, light_c = (i32(lights[1]) - light_a) * per_area, (i32(lights[2]) - light_a) * per_area
    nearness = interpolate((near_a << FRACTION) + HALF, near_b, near_c, edge_b + bias_b, edge_c + bias_c)
    light = interpolate((light_a << FRACTION) + HALF, light_b, light_c, edge_b + bias_b, edge_c + bias_c)
    pair = paired(nearness, light)
    step = paired(interpolate(0, near_b, near_c, along_b, along_c), interpolate(0, light_b, light_c, along_b, along_c))
    onwards = paired(interpolate(0, near_b, near_c, next_b, next_c), interpolate(0, light_b, light_c, next_b, next_c))

    cuts = Array[u8, 2, BAND]()
    trim_by_edge(edge_a, along_a, next_a, length, lines, cuts)
    trim_by_edge(edge_b, along_b, next_b, length, lines, cuts)
    trim_by_edge(edge_c, along_c, next_c, length, lines, cuts)
    for line in range(lines):
        start, end = first + i16(cuts[0, line]), first + length - i16(cuts[1, line])
        if start < end:
            row = (first_line + line - band) * strip.screen_height
            at_start = pair + step * u32(cuts[0, line])
            if strip.colour:
                colour_span(strip.pixels, depth, i32(row + start), i32(row + end), at_start, step, ramp)
            else:
                dithered_span(strip, depth, row - margin, first_line + line, start, end, at_start, step)
        pair += onwards
