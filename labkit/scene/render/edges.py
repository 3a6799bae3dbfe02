"""The chip's triangle functions, in the forms that the renderer calls."""

from typing import Any

from numba.extending import overload

from labkit import jit
from labkit.compiler import ChipFunction, i32, onchip
from labkit.graphics import triangle


def _on_numbers(function: ChipFunction) -> Any:
    """`function.numba`, built when first compiled, which is never if the entries come from the cache."""

    def call(*args: Any) -> Any:
        return function(*args)

    @overload(call, jit_options={"forceinline": True, **jit.OPTIONS}, strict=False)
    def compiled(*args: Any) -> Any:
        built = function.numba
        return lambda *args: built(*args)

    return call


@onchip(inline=True)
def _start_edge(ax: i32, ay: i32, bx: i32, by: i32, px: i32, py: i32) -> tuple[i32, i32, i32, i32]:
    return triangle.start_edge(triangle.edge, triangle.owns_edge, ax, ay, bx, by, px, py)


edge, start_edge = _on_numbers(triangle.edge), _on_numbers(_start_edge)
first_pixel, last_pixel = _on_numbers(triangle.first_pixel), _on_numbers(triangle.last_pixel)
# Lanes wrap and round as chip numbers do, so these two run on them as they are written.
inside, interpolate = jit.inline(triangle.inside.python), jit.inline(triangle.interpolate.python)
