"""What compiled callbacks need to reach memory and C functions by address."""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

WORD, ADDRESS = numba.uint32, numba.int64
# The signatures that unicorn's `uc_mmio_map` and `uc_hook_add` ask for, and a chip's for the passing of time.
READ = numba.int64(ADDRESS, ADDRESS, WORD, ADDRESS)
WRITE = numba.void(ADDRESS, ADDRESS, WORD, ADDRESS, ADDRESS)
HOOK = numba.void(ADDRESS, ADDRESS, WORD, ADDRESS)
TICK = numba.void(ADDRESS)


def record_at(dtype: np.dtype) -> Any:
    """A compiled function that gives the record of this type at an address."""
    kind = numba.from_dtype(dtype)

    @intrinsic
    def at(typing: Any, address: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return builder.inttoptr(args[0], context.get_value_type(kind))

        return kind(ADDRESS), generate

    return at


@intrinsic
def call(typing: Any, function: Any, *arguments: Any) -> Any:
    """Call the C function at an address. Its arguments are whole numbers, and so is its result if it has one."""
    wide = numba.types.StarArgTuple.from_types([ADDRESS] * len(arguments))

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = ir.FunctionType(ir.IntType(64), [ir.IntType(64)] * len(arguments))
        return builder.call(builder.inttoptr(args[0], kind.as_pointer()), cgutils.unpack_tuple(builder, args[1]))

    return numba.int64(ADDRESS, wide), generate
