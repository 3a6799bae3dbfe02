"""A chip function held as it is now, whatever later happens to sliders, arrays and helpers."""

from functools import cached_property
from typing import Any

from labkit.compiler import ir
from labkit.compiler.values import memory_of


class Snapshot:
    """For a function that returns nothing and takes only arrays and records, of the types that it was checked for."""

    def __init__(self, function: ir.Function) -> None:
        self.function = function
        live = {id(node.value): node.value for node in ir.walk_calls(function) if isinstance(node, ir.Captured)}
        self._values = {key: memory_of(value).copy() for key, value in live.items()}

    @cached_property
    def _compiled(self) -> tuple[Any, list[int]]:
        from labkit.compiler.host.kernel import kernel_for

        kernel = kernel_for(self.function, False)
        return kernel, [self._values[id(value)].ctypes.data for value in kernel.live]

    def __call__(self, *references: Any) -> None:
        kernel, live = self._compiled
        columns = [word for value in references for word in (memory_of(value).ctypes.data, 0)]
        kernel.run_at([*columns, 0, 0], 1, live)
