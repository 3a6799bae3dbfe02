"""Which pixels of a few lines a triangle covers, and how near and how bright it is there.

Lines run the way that strips are long: down a colour panel, across a one-bit one.
"""

from collections.abc import Callable

from labkit.compiler import Array, Record, i16, i32, onchip, u8, u32
from labkit.graphics.triangle import first_pixel, interpolate, last_pixel, start_edge

BITS = 2  # four steps to a pixel
CENTRE = 1 << (BITS - 1)  # of a pixel, in steps
FRACTION = 24  # bits after the point in a weight, which leaves a byte for a depth or a light
HALF = 1 << (FRACTION - 1)
MOST_LINES = 16


class Corner(Record):
    x: i16  # in steps
    y: i16
    nearness: u8  # greater is nearer; 0 is the background


class LitCorner(Record):
    x: i16
    y: i16
    nearness: u8
    light: u8


class Triangle(Record):
    a: LitCorner
    b: LitCorner
    c: LitCorner


class Spans(Record):
    """A box round part of a triangle, and the triangle's nearness and light there, `paired`."""

    left: i16
    top: i16
    lines: i16
    length: i16  # of a line
    pair: u32  # at the top left pixel
    along: u32  # its change from one pixel of a line to the next
    onwards: u32  # and from one line to the next


@onchip(inline=True)
def pixel_range(a: i16, b: i16, c: i16) -> tuple[i16, i16]:
    """The first and the last pixel whose centres lie between three coordinates."""
    return i16(first_pixel(i32(min(a, b, c)), BITS)), i16(last_pixel(i32(max(a, b, c)), BITS))


@onchip(guards=False, inline=False)
def trim(value: i32, inwards: i32, onwards: i32, length: i32, lines: i32, cuts: Array[u8]) -> None:
    """Raise each line's cut to the count of pixels, from one end, that are outside an edge.

    `value` is the edge's at the end of the first line. It grows by `inwards` a pixel, and changes by `onwards` a line.
    Following the edge from line to line takes far fewer steps than testing every pixel.
    """
    if value >= 0 and onwards >= 0:  # the edge starts beyond the box, and moves away from it
        return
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
def trim_by_edge(value: i32, along: i32, onwards: i32, spans: Spans, cuts: Array[u8, 2, MOST_LINES]) -> None:
    """An edge cuts the start off each line if its value grows along them, and otherwise the end."""
    if along >= 0:
        trim(value, along, onwards, spans.length, spans.lines, cuts[0])
    else:
        trim(value + along * i32(spans.length - 1), -along, onwards, spans.length, spans.lines, cuts[1])


@onchip(inline=True)
def paired(nearness: i32, light: i32) -> u32:
    """Both in one word, each rounded to eight bits after the point, so that one addition steps the two."""
    upper = (nearness + 0x8000) & -0x10000
    lower = (light + 0x8000) >> 16
    return u32(upper + lower)


@onchip(guards=False, inline=True)
def scan(
    edge: Callable, owns_edge: Callable, triangle: Triangle, spans: Spans, cuts: Array[u8, 2, MOST_LINES], down: bool
) -> bool:
    """Given the box in `spans`, fill in the rest of it. False if there is nothing to draw.

    `cuts` gets, for each line, the count of pixels outside the triangle at its start and at its end.
    """
    a, b, c = triangle.a, triangle.b, triangle.c
    ax, ay, bx, by, cx, cy = i32(a.x), i32(a.y), i32(b.x), i32(b.y), i32(c.x), i32(c.y)
    area = edge(ax, ay, bx, by, cx, cy)
    if area <= 0 or spans.length <= 0:
        return False

    # Each edge at the first pixel's centre, and its changes along a line and to the next line.
    x, y = i32((spans.left << BITS) + CENTRE), i32((spans.top << BITS) + CENTRE)
    edge_a, along_a, next_a, bias_a = start_edge(edge, owns_edge, bx, by, cx, cy, x, y)
    edge_b, along_b, next_b, bias_b = start_edge(edge, owns_edge, cx, cy, ax, ay, x, y)
    edge_c, along_c, next_c, bias_c = start_edge(edge, owns_edge, ax, ay, bx, by, x, y)
    if down:
        along_a, next_a, along_b, next_b, along_c, next_c = next_a, along_a, next_b, along_b, next_c, along_c
    along_a, along_b, along_c = along_a << BITS, along_b << BITS, along_c << BITS
    next_a, next_b, next_c = next_a << BITS, next_b << BITS, next_c << BITS

    # Edge values over the area are the weights. Products may wrap, but their sums are right inside the triangle.
    per_area = i32(u32(1 << FRACTION) // u32(area))
    near_a, light_a = i32(a.nearness), i32(a.light)
    near_b, light_b = (b.nearness - near_a) * per_area, (b.light - light_a) * per_area
    near_c, light_c = (c.nearness - near_a) * per_area, (c.light - light_a) * per_area
    nearness = interpolate((near_a << FRACTION) + HALF, near_b, near_c, edge_b + bias_b, edge_c + bias_c)
    light = interpolate((light_a << FRACTION) + HALF, light_b, light_c, edge_b + bias_b, edge_c + bias_c)
    spans.pair = paired(nearness, light)
    spans.along = paired(near_b * along_b + near_c * along_c, light_b * along_b + light_c * along_c)
    spans.onwards = paired(near_b * next_b + near_c * next_c, light_b * next_b + light_c * next_c)

    trim_by_edge(edge_a, along_a, next_a, spans, cuts)
    trim_by_edge(edge_b, along_b, next_b, spans, cuts)
    trim_by_edge(edge_c, along_c, next_c, spans, cuts)
    return True
