"""A chip function compiled to stop before any chosen line that it runs, with its variables left in view.

Nothing is recorded but which line each step was. To see a step, the call is made again from the start and stopped
there, so going back costs the same as going on. There is no recursion, so each variable has one place in `scratch`.
"""

import ast
import ctypes
import inspect
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from llvmlite.ir import IRBuilder, Value

from labkit.compiler import ir
from labkit.compiler import types as t
from labkit.compiler.check.scope import stored_names
from labkit.compiler.host import lower, memory
from labkit.compiler.host.arithmetic import BYTE, LONG, WORD
from labkit.compiler.memory import view

MOST_STEPS = 10_000_000
DEEPEST = 255  # calls
# The first words of `scratch`. The stack holds the line under way in each call, from depth 1.
TAKEN, STOP_AT, DEPTH, STACK = range(4)


class Stopped(Exception):
    """The call has reached the step that was asked for."""


class Line(NamedTuple):
    function: ir.Function
    number: int


class Module(lower.Module):
    def __init__(self, checks: lower.Checks, followed: Callable[[ir.Function], bool]) -> None:
        super().__init__(checks)
        self.followed = followed
        self.lines: list[Line] = []
        self.places: dict[ir.Function, dict[ir.Local, int]] = {}  # in `scratch`: a word that says it is set, then it
        self.scratch_bytes = 8 * (STACK + DEEPEST + 1)
        # These stand for the real arrays, which are the kernel's first two live values.
        self.scratch, self.history = map(self.live_word, (np.zeros(0), np.zeros(0)))

    def new_body(self, function: ir.Function) -> lower.Body:
        return _Body(self, function) if self.followed(function) else lower.Body(self, function)

    def set_aside(self, size: int) -> int:
        place = self.scratch_bytes
        self.scratch_bytes += size + -size % 8
        return place

    def variables(self, function: ir.Function, scratch: np.ndarray) -> dict[str, Any]:
        """Copies of those that have a value. Whatever the call was given must still be alive."""
        found = {}
        written = {*stored_names(*function.source.tree.body), *inspect.signature(function.source.python).parameters}
        for local, place in self.places[function].items():
            if scratch[place] and local.name in written and not (local.temporary or local is function.out):
                address = scratch[place + 8 :].ctypes.data
                if t.by_reference(local.type):
                    address = ctypes.c_size_t.from_address(address).value
                data = bytearray(ctypes.string_at(address, local.type.dtype.itemsize))
                value = view(local.type, np.frombuffer(data, local.type.dtype)[0, ...])
                found[local.name] = local.choices[value] if local.choices else value
        return found


class _Body(lower.Body):
    module: Module

    def write(self) -> None:
        self.scratch = memory.array_in(self.entry, self.context, self.module.scratch)
        self.places = self.module.places[self.function] = {}
        self.depth = self.entry.add(self.entry.load(self.scratch_word(self.entry, DEPTH), typ=LONG), LONG(1))
        self.entry.store(self.depth, self.scratch_word(self.entry, DEPTH))
        self.line = 0
        super().write()

    def scratch_word(self, builder: IRBuilder, index: int) -> Value:
        return memory.at(builder, self.scratch, 8 * index)

    def leave(self, value: Value) -> None:
        self.builder.store(self.builder.sub(self.depth, LONG(1)), self.scratch_word(self.builder, DEPTH))
        super().leave(value)

    def slot(self, local: ir.Local) -> Value:
        if local not in self.slots:
            size = local.type.dtype.itemsize
            self.places[local] = place = self.module.set_aside(8 + (8 if t.by_reference(local.type) else size))
            self.slots[local] = memory.at(self.entry, self.scratch, place + 8)
            self.entry.store(BYTE(0), memory.at(self.entry, self.scratch, place))
            if local.owns:
                self.entry.store(memory.at(self.entry, self.scratch, self.module.set_aside(size)), self.slots[local])
        return self.slots[local]

    def mark(self, local: ir.Local, is_set: bool) -> None:
        self.builder.store(BYTE(int(is_set)), memory.at(self.builder, self.scratch, self.places[local]))

    def assign(self, local: ir.Local, value: Value) -> None:
        super().assign(local, value)
        self.mark(local, True)

    def value(self, expr: ir.Expr) -> Value:
        value = super().value(expr)
        if isinstance(expr, ir.Var) and expr.local.owns:  # its first use is what fills it
            self.mark(expr.local, True)
        return value

    def statement(self, statement: ir.Stmt) -> None:
        if statement.node.lineno != self.line:  # the checker makes several statements of some lines
            self.step(statement.node.lineno)
        known = len(self.places)
        super().statement(statement)
        if isinstance(statement, ir.For):  # its variable ends with it, as all those of a comprehension do
            for local in [statement.local] if _is_loop(statement.node) else list(self.places)[known:]:
                self.mark(local, False)

    def loop(
        self,
        statement: ir.While | ir.For,
        test: Callable[[], Value],
        advance: Callable[[], object],
        watched: bool = True,
    ) -> None:
        def come_round() -> None:
            if _is_loop(statement.node):
                self.step(statement.node.lineno)
            advance()

        super().loop(statement, test, come_round, watched)

    def step(self, number: int) -> None:
        builder, self.line = self.builder, number
        line = LONG(len(self.module.lines))
        self.module.lines.append(Line(self.function, number))
        builder.store(line, memory.at(builder, self.scratch_word(builder, STACK), builder.mul(self.depth, LONG(8))))
        taken, stop_at = (builder.load(self.scratch_word(builder, word), typ=LONG) for word in (TAKEN, STOP_AT))
        self.fault_if(builder.icmp_unsigned("==", taken, stop_at), Stopped)
        history = memory.array_in(builder, self.context, self.module.history)
        entry = builder.add(builder.mul(line, LONG(DEEPEST + 1)), self.depth)
        builder.store(builder.trunc(entry, WORD), memory.at(builder, history, builder.mul(taken, LONG(4))))
        builder.store(builder.add(taken, LONG(1)), self.scratch_word(builder, TAKEN))


def _is_loop(node: ast.stmt) -> bool:
    """And not a line that holds one, as a sum does."""
    return isinstance(node, ast.For | ast.While)
