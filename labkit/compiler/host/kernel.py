"""Handing a lowered module to numba, and running what it compiles."""

import functools
import hashlib
import time
from typing import Any

import numba
import numpy as np
from llvmlite import binding
from llvmlite import ir as ll
from numba.core import cgutils
from numba.extending import intrinsic

from labkit.compiler import ir
from labkit.compiler import types as t
from labkit.compiler.host import lower, reports
from labkit.compiler.host.arithmetic import BIT, LONG, POINTER, llvm_type
from labkit.compiler.source import CompileError
from labkit.compiler.values import memory_of

_ENTRY = "labkit_entry"
_SLICE_SECONDS = 0.05  # return to Python this often, so that an interrupt is heard


def _link(context: Any, builder: Any, text: str, result: Any, args: list[Any]) -> Any:
    """From inside a numba function, call the entry of the module that `text` spells."""
    name = f"{_ENTRY}_{hashlib.sha256(text.encode()).hexdigest()[:24]}"
    if name not in builder.module.globals:
        module = binding.parse_assembly(text.replace(_ENTRY, name))
        module.triple, module.data_layout = builder.module.triple, str(context.target_data)
        context.active_code_library.add_llvm_module(module)
    signature = ll.FunctionType(result, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), args)


def _entry(module: lower.Module, result: Any, parameters: list[Any]) -> tuple[Any, Any]:
    function = ll.Function(module.llvm, ll.FunctionType(result, parameters), _ENTRY)
    function.linkage = "weak_odr"
    return ll.IRBuilder(function.append_basic_block()), function.args


@functools.lru_cache(maxsize=512)
def _compile(text: str) -> Any:
    """Keyed on the text of the whole call graph, which holds no live value."""
    signature = numba.void(*[numba.int64] * 4)

    @intrinsic
    def body(typing_context: Any, context: Any, table: Any, start: Any, stop: Any) -> Any:
        def generate(target: Any, builder: Any, _: Any, args: Any) -> Any:
            _link(target, builder, text, ll.VoidType(), list(args))
            return target.get_dummy_value()

        return signature, generate

    options = {"nogil": True, "_nrt": False, "no_cfunc_wrapper": True}
    return numba.njit(signature, **options)(lambda context, table, start, stop: body(context, table, start, stop))


class Kernel:
    """One function, compiled to run over columns of arguments."""

    def __init__(self, function: ir.Function, trap_overflow: bool) -> None:
        self.function = function
        module = lower.Module(trap_overflow)
        self._build_entry(module, module.lower(function))
        self.sites, self.live = module.sites, module.live
        self.prints = any(isinstance(subject, ir.Print) for _, subject in self.sites)
        self.compiled = _compile(str(module.llvm))

    def _build_entry(self, module: lower.Module, body: lower.Body) -> None:
        builder, (context, table, start, stop) = _entry(module, ll.VoidType(), [LONG] * 4)
        context, table = builder.inttoptr(context, POINTER), builder.inttoptr(table, POINTER)
        columns = [
            (builder.load(lower.at(builder, table, 16 * place), typ=POINTER),
             builder.load(lower.at(builder, table, 16 * place + 8), typ=LONG))
            for place in range(len(self.function.params) + 1)
        ]  # fmt: skip
        with cgutils.for_range(builder, stop, start=start, intp=LONG) as loop:
            *cells, result = (lower.at(builder, base, builder.mul(loop.index, step)) for base, step in columns)
            args = [
                cell if t.by_reference(param.type) else builder.load(cell, typ=llvm_type(param.type))
                for cell, param in zip(cells, self.function.params, strict=True)
            ]
            builder.store(builder.call(body.llvm, [context, *args]), result)
            if body.can_fault:
                with builder.if_then(builder.icmp_unsigned("!=", builder.load(context, typ=LONG), LONG(0))):
                    builder.ret_void()
        builder.ret_void()

    def run(
        self, columns: list[tuple[np.ndarray, int]], count: int, frozen: dict[int, np.ndarray] | None = None
    ) -> None:
        """`columns` pairs the memory of each argument, then of the result, with its step in bytes."""
        live = [np.asarray(frozen[id(value)] if frozen else memory_of(value), order="C") for value in self.live]
        log = np.zeros(lower.LOG_BYTES * self.prints, np.uint8)
        context = np.array([0] * lower.LOG_ADDRESS + [memory.ctypes.data for memory in (log, *live)], np.int64)
        table = np.array([(memory.ctypes.data, step) for memory, step in columns], np.int64)
        done, size = 0, 16
        while done < count and not context[lower.FAULT]:
            began = time.perf_counter()
            self.compiled(context.ctypes.data, table.ctypes.data, done, min(count, done + size))
            done += size
            size *= 8 if time.perf_counter() - began < _SLICE_SECONDS / 8 else 1
        reports.print_log(log, int(context[lower.LOG_USED]), self.sites)
        if fault := int(context[lower.FAULT]):
            raise reports.fault(*self.sites[fault - 1], context[lower.OPERANDS :][:2].tolist())


kernel_for = functools.lru_cache(maxsize=512)(Kernel)


def _numba_type(kind: t.Type) -> Any:
    if isinstance(kind, t.TupleType):
        return numba.types.Tuple([_numba_type(item) for item in kind.items])
    if isinstance(kind, t.Scalar):
        return numba.from_dtype(kind.dtype)
    raise CompileError(f"Plain numba code can pass numbers, vectors and tuples, but not {kind}.")


def _repack(builder: Any, value: Any, to: Any) -> Any:
    """numba keeps a tuple of equal types as an LLVM array, where chip functions keep a struct."""
    if not isinstance(to, ll.Aggregate):
        return value
    whole = to(None)
    for place, item in enumerate(to.elements):
        whole = builder.insert_value(whole, _repack(builder, builder.extract_value(value, place), item), place)
    return whole


def for_numba(function: ir.Function) -> Any:
    module = lower.Module(frozen=True)
    body = module.lower(function)
    kinds = [llvm_type(param.type) for param in function.params]
    builder, args = _entry(module, body.result, kinds)
    builder.function.attributes.add("alwaysinline")
    builder.ret(builder.call(body.llvm, [builder.inttoptr(BIT(0), POINTER), *args]))
    text = str(module.llvm)
    signature = _numba_type(function.result)(*(_numba_type(param.type) for param in function.params))

    def typer(typing_context: Any, *given: Any) -> Any:
        def generate(target: Any, builder: Any, _: Any, packed: Any) -> Any:
            values = zip(cgutils.unpack_tuple(builder, packed[0]), given, signature.args, kinds, strict=True)
            args = [_repack(builder, target.cast(builder, v, old, new), kind) for v, old, new, kind in values]
            result = _link(target, builder, text, body.result, args)
            return _repack(builder, result, target.get_value_type(signature.return_type))

        return signature.return_type(numba.types.StarArgTuple.from_types(given)), generate

    return intrinsic(typer)
