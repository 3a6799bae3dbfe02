"""Running a chip function over columns of arguments."""

import functools
import time
from array import array
from collections.abc import Callable

import numpy as np
from llvmlite import ir as ll

from labkit import progress
from labkit.compiler import ir
from labkit.compiler import types as t
from labkit.compiler.host import lower, native, reports
from labkit.compiler.host.arithmetic import LONG, POINTER, llvm_type
from labkit.compiler.values import memory_of

_SLICE_SECONDS = 0.05  # return to Python this often, so that an interrupt is heard


class Kernel:
    """One function, compiled to run over columns of arguments."""

    def __init__(self, function: ir.Function, trap_overflow: bool) -> None:
        self.function = function
        module = lower.Module(trap_overflow)
        self._build_entry(module, module.lower(function))
        self.sites, self.live = module.sites, module.live
        self.prints = any(isinstance(subject, ir.Print) for _, subject in self.sites)
        self.compiled = native.compiled(str(module.llvm))

    def _build_entry(self, module: lower.Module, body: lower.Body) -> None:
        """A loop over the rows from `start` to `stop`, of which there is at least one."""
        entry = ll.Function(module.llvm, ll.FunctionType(ll.VoidType(), [LONG] * 4), native.ENTRY)
        context, table, start, stop = entry.args
        first, loop, done = (entry.append_basic_block() for _ in range(3))
        builder = ll.IRBuilder(first)
        context, table = builder.inttoptr(context, POINTER), builder.inttoptr(table, POINTER)
        columns = [
            (builder.load(lower.at(builder, table, 16 * place), typ=POINTER),
             builder.load(lower.at(builder, table, 16 * place + 8), typ=LONG))
            for place in range(len(self.function.params) + 1)
        ]  # fmt: skip
        builder.branch(loop)
        builder.position_at_end(loop)
        row = builder.phi(LONG)
        *cells, result = (lower.at(builder, base, builder.mul(row, step)) for base, step in columns)
        args = [
            cell if t.by_reference(param.type) else builder.load(cell, typ=llvm_type(param.type))
            for cell, param in zip(cells, self.function.params, strict=True)
        ]
        value = builder.call(body.llvm, [context, *args])
        if self.function.result != t.VOID:
            builder.store(value, result)
        row.add_incoming(start, first)
        row.add_incoming(following := builder.add(row, LONG(1), flags=["nsw"]), loop)
        goes_on = builder.icmp_signed("<", following, stop)
        if body.can_fault:
            goes_on = builder.and_(goes_on, builder.icmp_unsigned("==", builder.load(context, typ=LONG), LONG(0)))
        builder.cbranch(goes_on, loop, done)
        ll.IRBuilder(done).ret_void()

    def run(self, columns: list[tuple[np.ndarray, int]], count: int) -> None:
        """`columns` pairs the memory of each argument, then of the result, with its step in bytes."""
        live = [np.asarray(memory_of(value), order="C") for value in self.live]
        table = [word for memory, step in columns for word in (memory.ctypes.data, step)]
        self.run_at(table, count, [memory.ctypes.data for memory in live])

    def run_at(self, columns: list[int], count: int, live: list[int]) -> None:
        """The same, with addresses in place of the columns' memory and of the live values."""
        log = array("B", bytes(lower.LOG_BYTES * self.prints))
        context = array("q", [0] * lower.LOG_ADDRESS + [log.buffer_info()[0], *live])
        table = array("q", columns)
        run_rows = functools.partial(self.compiled, context.buffer_info()[0], table.buffer_info()[0])
        if count == 1:
            run_rows(0, 1)
        else:
            self._in_slices(run_rows, count, context)
        if self.prints:
            reports.print_log(np.asarray(log), context[lower.LOG_USED], self.sites)
        if fault := context[lower.FAULT]:
            raise reports.fault(*self.sites[fault - 1], context[lower.OPERANDS :][:2].tolist())

    @progress.shown()
    def _in_slices(self, run_rows: Callable[[int, int], None], count: int, context: array) -> None:
        done, size, started = 0, 1, time.perf_counter()
        while done < count and not context[lower.FAULT]:
            began = time.perf_counter()
            if began - started > progress.QUIET_SECONDS:
                progress.report(f"Running {self.function.name}", done / count)
            run_rows(done, min(count, done + size))
            done += size
            size *= 8 if time.perf_counter() - began < _SLICE_SECONDS / 8 else 1


kernel_for = functools.lru_cache(maxsize=512)(Kernel)
