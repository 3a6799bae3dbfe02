"""numba settings for the cores."""

import gc
import hashlib
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba

from labkit import progress

_KINDS = {int: numba.int64, bool: numba.boolean, None: numba.void}
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
entry = numba.njit(cache=True, nogil=True, **_OPTIONS)  # for functions that Python calls


def part(function: Callable[..., Any]) -> Any:
    """For functions that only compiled code calls: one version, in which every `int` is 64 bits and signed.

    It is compiled when first needed, which is never if the entry comes from the disk cache.
    """
    dispatcher = numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function)
    look_up = dispatcher.get_call_template
    *parameters, result = inspect.get_annotations(function).values()

    def compile_once(args: tuple, keywords: dict) -> Any:
        if not dispatcher.signatures:
            progress.report("Compiling the virtual board, which is needed only once")
            kinds = [_KINDS.get(annotation, given) for annotation, given in zip(parameters, args, strict=True)]
            collecting = gc.isenabled()
            gc.disable()  # numba makes many small objects, and searching them again and again is slow
            try:
                dispatcher.compile(_KINDS[result](*kinds))
            finally:
                if collecting:
                    gc.enable()
            dispatcher.disable_compile()
        return look_up(args, keywords)

    dispatcher.get_call_template = compile_once
    return dispatcher


def source_stamp(folder: Path) -> int:
    """A number that changes with any source file in `folder`, or with the event log's layout.

    numba's disk cache notices edits to an entry's own file only, but its key includes what the entry
    closes over. So an entry closes over this.
    """
    sources = [*sorted(folder.glob("*.py")), Path(__file__).with_name("events.py")]
    return int.from_bytes(hashlib.sha256(b"".join(path.read_bytes() for path in sources)).digest()[:7])
