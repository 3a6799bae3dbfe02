"""Which pixels a triangle covers, and what lies between its corners: for the desktop and the chip alike.

Coordinates are whole numbers of sub-pixel steps, with y downwards. A triangle faces the camera when its
corners run anticlockwise on the screen. Edge values fit an i32 on any screen up to 46,340 steps a side.
"""

from collections.abc import Callable
from typing import Any, TypeVar

from labkit.compiler import i32, onchip

Number = TypeVar("Number", bound=Any)


@onchip(inline=True)
def edge(ax: i32, ay: i32, bx: i32, by: i32, px: i32, py: i32) -> i32:
    """Twice the area of the triangle a, b, p: positive when p is on the left of the way from a to b."""
    return (px - ax) * (by - ay) - (py - ay) * (bx - ax)


@onchip(inline=True)
def owns_edge(dx: i32, dy: i32) -> bool:
    """The fill rule: a pixel exactly on an edge is drawn if that is a left edge or a level top edge.

    The neighbouring triangle runs along the same edge the other way, so exactly one of the two owns it.
    """
    return dy > 0 or (dy == 0 and dx < 0)


@onchip(inline=True)
def start_edge(
    measure: Callable, owns: Callable, ax: i32, ay: i32, bx: i32, by: i32, px: i32, py: i32
) -> tuple[i32, i32, i32, i32]:
    """An edge's value at p less its bias, its change for one step right and one step down, and the bias."""
    bias: i32 = 0 if owns(bx - ax, by - ay) else 1
    return measure(ax, ay, bx, by, px, py) - bias, by - ay, ax - bx, bias


@onchip(inline=True)
def inside(a: i32, b: i32, c: i32) -> bool:
    """Whether none of three biased edge values is negative."""
    return (a | b | c) >= 0


@onchip(inline=True)
def interpolate(at_a: Number, to_b: Number, to_c: Number, weight_b: Number, weight_c: Number) -> Number:
    """A value inside a triangle, from its value at corner a and its changes from there to b and to c."""
    return at_a + to_b * weight_b + to_c * weight_c


@onchip(inline=True)
def first_pixel(low: i32, bits: i32) -> i32:
    """The first pixel whose centre is at or after `low`, with 2**bits steps to a pixel."""
    return (low + (i32(1) << (bits - 1)) - 1) >> bits


@onchip(inline=True)
def last_pixel(high: i32, bits: i32) -> i32:
    """The last pixel whose centre is at or before `high`."""
    return (high - (i32(1) << (bits - 1))) >> bits
