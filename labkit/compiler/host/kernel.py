"""Running a chip function over columns of arguments."""

import functools
import time

import numpy as np
from llvmlite import ir as ll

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
        builder.store(builder.call(body.llvm, [context, *args]), result)
        row.add_incoming(start, first)
        row.add_incoming(following := builder.add(row, LONG(1), flags=["nsw"]), loop)
        goes_on = builder.icmp_signed("<", following, stop)
        if body.can_fault:
            goes_on = builder.and_(goes_on, builder.icmp_unsigned("==", builder.load(context, typ=LONG), LONG(0)))
        builder.cbranch(goes_on, loop, done)
        ll.IRBuilder(done).ret_void()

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
