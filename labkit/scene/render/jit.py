"""numba settings for the renderer, and the chip functions in the forms that it calls."""

import hashlib
from pathlib import Path
from typing import Any

import numba
from numba.extending import overload

from labkit.compiler import ChipFunction, i32, onchip
from labkit.graphics import triangle

_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
entry = numba.njit(cache=True, nogil=True, **_OPTIONS)  # for functions that Python calls
stage = numba.njit(no_cpython_wrapper=True, **_OPTIONS)
inline = numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)

# numba's disk cache notices edits to an entry's own file only, but its key includes what the entry closes over.
_SOURCES = [*sorted(Path(__file__).parent.glob("*.py")), Path(triangle.__file__)]
STAMP = int.from_bytes(hashlib.sha256(b"".join(path.read_bytes() for path in _SOURCES)).digest()[:7])


def _on_numbers(function: ChipFunction) -> Any:
    """`function.numba`, built when first compiled, which is never if the entries come from the disk cache."""

    def call(*args: Any) -> Any:
        return function(*args)

    @overload(call, jit_options={"forceinline": True, **_OPTIONS}, strict=False)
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
inside, interpolate = inline(triangle.inside.python), inline(triangle.interpolate.python)
