"""Running a chip function over columns of arguments."""

import functools
import time
from array import array
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from llvmlite import ir as ll

from labkit import progress
from labkit.compiler import ir
from labkit.compiler import types as t
from labkit.compiler.host import lower, memory, native, reports
from labkit.compiler.host.arithmetic import BIT, LONG, POINTER, WORD, llvm_type
from labkit.compiler.host.memory import FAULT, LIVE, LOG, LOG_USED, OPERANDS, START, STOP
from labkit.compiler.memory import memory_of

_SLICE_SECONDS = 0.05  # return to Python this often, to report progress


class Column(NamedTuple):
    """The memory of one argument, or of the result, for all rows."""

    memory: np.ndarray
    step: int = 0  # in bytes, from one row to the next


class Kernel:
    """One function, compiled to run over columns of arguments."""

    def __init__(self, function: ir.Function, module: lower.Module) -> None:
        self.function = function
        body = module.lower(function)
        self.sites, self.live = module.sites, module.live
        self.prints = any(isinstance(subject, ir.Print) for _, subject in self.sites)
        self._build_entry(module, body)
        self.compiled = native.compiled(str(module.llvm))

    def column_word(self, place: int) -> int:
        """The word of the context that holds a column's array. The next holds its step."""
        return LIVE + len(self.live) + 2 * place

    def _build_entry(self, module: lower.Module, body: lower.Body) -> None:
        """A loop over the rows, of which there is at least one. It gives 1 after a fault."""
        entry = ll.Function(module.llvm, ll.FunctionType(WORD, [POINTER]), native.ENTRY)
        first, loop, done = (entry.append_basic_block() for _ in range(3))
        builder, [context] = ll.IRBuilder(first), entry.args

        def word(place: int) -> ll.Value:
            return builder.load(memory.at(builder, context, 8 * place), typ=LONG)

        builder.store(LONG(0), memory.at(builder, context, 8 * FAULT))
        start, stop = word(START), word(STOP)
        places = map(self.column_word, range(len(self.function.params) + 1))
        columns = [(memory.array_in(builder, context, place), word(place + 1)) for place in places]
        builder.branch(loop)
        builder.position_at_end(loop)
        row = builder.phi(LONG)
        *cells, result = (memory.at(builder, base, builder.mul(row, step)) for base, step in columns)
        args = [
            cell if t.by_reference(param.type) else memory.load(builder, cell, llvm_type(param.type))
            for cell, param in zip(cells, self.function.params, strict=True)
        ]
        value = builder.call(body.llvm, [context, *args])
        if self.function.result != t.VOID:
            builder.store(value, result)
        row.add_incoming(start, first)
        row.add_incoming(following := builder.add(row, LONG(1), flags=["nsw"]), loop)
        faulted = builder.icmp_unsigned("!=", word(FAULT), LONG(0)) if body.can_fault else BIT(0)
        builder.cbranch(builder.and_(builder.icmp_signed("<", following, stop), builder.not_(faulted)), loop, done)
        builder.position_at_end(done)
        builder.ret(builder.zext(faulted, WORD))

    def live_memory(self) -> list[np.ndarray]:
        return [np.asarray(memory_of(value), order="C") for value in self.live]

    def context(self, columns: Sequence[Column], live: Sequence[np.ndarray]) -> array:
        """For the first row. The caller keeps the arrays alive."""
        context = array("q", [*[0] * LIVE, *map(id, live)])
        context.extend([word for column in columns for word in (id(column.memory), column.step)])
        context[STOP] = 1
        return context

    def run(self, columns: Sequence[Column], count: int = 1, live: Sequence[np.ndarray] = ()) -> None:
        """`columns` are those of each argument, and then of the result. `live` stands in for the live values."""
        printed: list[str] = []
        try:
            self.run_quietly(columns, live or self.live_memory(), count, printed)
        finally:
            for line in printed:
                print(line)

    def run_quietly(
        self, columns: Sequence[Column], live: Sequence[np.ndarray], count: int, printed: list[str]
    ) -> None:
        """The same on these live values, with what it prints added to `printed`."""
        context, log = self.context(columns, live), np.zeros(lower.LOG_BYTES, np.uint8) if self.prints else None
        context[LOG] = id(log)
        try:
            if count == 1:
                self.compiled(context.buffer_info()[0])
            else:
                self._in_slices(context, count)
        finally:
            if log is not None:
                printed += reports.printed(log, context[LOG_USED], self.sites)
        if context[FAULT]:
            raise self.fault(context)

    def fault(self, context: array) -> Exception:
        function, subject = self.sites[context[FAULT] - 1]
        return reports.fault(function, subject, context[OPERANDS:][:2].tolist(), self.sites)

    @progress.shown()
    def _in_slices(self, context: array, count: int) -> None:
        done, size, started = 0, 1, time.perf_counter()
        while done < count and not context[FAULT]:
            began = time.perf_counter()
            if began - started > progress.QUIET_SECONDS:
                progress.report(f"Running {self.function.name}", done / count)
            context[START], context[STOP] = done, min(count, done + size)
            self.compiled(context.buffer_info()[0])
            done += size
            size *= 8 if time.perf_counter() - began < _SLICE_SECONDS / 8 else 1


@functools.lru_cache(maxsize=512)
def kernel_for(function: ir.Function, checks: lower.Checks) -> Kernel:
    return Kernel(function, lower.Module(checks))
