"""numba, as the virtual boards and the renderer use it: no heap, no exceptions, and code kept in labkit's cache.

numba's own cache notices edits to a function's own file only, and trusts damaged files. It has no public way to be
replaced, nor to give a function one signature without compiling it at once. So this module, and no other, reaches
into numba's dispatchers, and pyproject.toml bounds the version.
"""

import functools
import gc
import hashlib
import inspect
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core import caching, ccallback, compiler, serialize

from labkit import cache, progress

Function = Callable[..., Any]
OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
COMPILING = "Compiling labkit's own code, which is needed only once"
_KINDS = {int: numba.int64, bool: numba.boolean}
_RESULTS = _KINDS | {None: numba.void}

inline = numba.njit(no_cpython_wrapper=True, forceinline=True, **OPTIONS)
"""For a small function that only compiled code calls. It becomes part of each caller."""


def part(function: Function) -> Any:
    """For a function that only compiled code calls: one version, in which every `int` is 64 bits and signed.

    It is compiled when first needed, which is never if its entry comes from the cache.
    """
    dispatcher = numba.njit(no_cpython_wrapper=True, **OPTIONS)(function)
    look_up = dispatcher.get_call_template
    *parameters, result = inspect.get_annotations(function).values()

    def compile_once(args: tuple, keywords: dict) -> Any:
        if not dispatcher.signatures:
            kinds = [_KINDS.get(annotation, given) for annotation, given in zip(parameters, args, strict=True)]
            dispatcher.compile(_RESULTS[result](*kinds))
            dispatcher.disable_compile()
        return look_up(args, keywords)

    dispatcher.get_call_template = compile_once
    return dispatcher


def entry(function: Function) -> Any:
    """For a function that Python calls."""
    dispatcher = numba.njit(nogil=True, **OPTIONS)(function)
    dispatcher._cache = _KeptCode(function)
    dispatcher.compile = _garbage_left()(dispatcher.compile)
    return dispatcher


class Callback:
    """A function with a C entry point, compiled when that is first asked for."""

    def __init__(self, signature: Any, function: Function) -> None:
        self._signature, self._function = signature, function

    @functools.cached_property
    def _compiled(self) -> Any:
        signature = self._signature.args, self._signature.return_type
        compiled: Any = ccallback.CFunc(self._function, signature, locals={}, options=OPTIONS)
        compiled._cache = _KeptCode(self._function)
        with _garbage_left():
            compiled.compile()
        return compiled

    @property
    def address(self) -> int:
        return self._compiled.address

    def __call__(self, *args: int) -> Any:
        return self._compiled.ctypes(*args)


def callback(signature: Any) -> Callable[[Function], Callback]:
    """For a function that C calls."""
    return functools.partial(Callback, signature)


@contextmanager
def _garbage_left() -> Iterator[None]:
    """numba makes many small objects as it compiles, and searching them again and again is slow."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()


class _KeptCode(caching.NullCache):
    def __init__(self, function: Function) -> None:
        self._function = function
        self._key: object = None

    def load_overload(self, signature: Any, context: Any) -> Any:
        tools = sys.version, numba.__version__, llvmlite.__version__, context.codegen().magic_tuple()
        self._key = tools, str(signature), self._function.__qualname__, _ingredients(self._function)
        if (stored := cache.read("numba", self._key)) is None:
            progress.report(COMPILING)
            return None
        return compiler.CompileResult._rebuild(context, *pickle.loads(stored))

    def save_overload(self, signature: Any, result: Any) -> None:
        cache.write("numba", self._key, serialize.dumps(result._reduce()))


def _ingredients(function: Function) -> list[object]:
    """All that decides a function's code: the files of the functions that it reaches, and the constants they name."""
    found: list[object] = [_digest(__file__)]
    reached = [function]
    for caller in reached:
        found.append(_digest(inspect.getfile(caller)))
        found += [getattr(kind, "_fields", None) for kind in inspect.get_annotations(caller).values()]  # named tuples
        for value in _named_by(caller):
            if isinstance(callee := inspect.unwrap(value), FunctionType):
                if callee not in reached and not callee.__module__.startswith(("numba", "numpy", "llvmlite")):
                    reached.append(callee)
            elif isinstance(value, np.ndarray):
                found.append((value.dtype, value.shape, value.tobytes()))
            elif isinstance(value, int | float | str | tuple | np.generic | np.dtype | numba.types.Type):
                found.append(value)
    return found


def _named_by(function: Function) -> list[Any]:
    """The values that it takes from outside: its closure's, its globals, and those of the modules among them."""
    codes = [function.__code__]
    for code in codes:
        codes += [inner for inner in code.co_consts if isinstance(inner, CodeType)]
    names = [name for code in codes for name in code.co_names]
    scopes, values = [function.__globals__], [cell.cell_contents for cell in function.__closure__ or ()]
    for scope in scopes:
        for value in (scope[name] for name in names if name in scope):
            if not isinstance(value, ModuleType):
                values.append(value)
            elif not any(vars(value) is known for known in scopes):
                scopes.append(vars(value))
    return values


@functools.cache
def _digest(path: str) -> str:
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()
