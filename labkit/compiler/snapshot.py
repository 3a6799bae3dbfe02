"""A chip function held as it is now, whatever later happens to sliders, arrays and helpers."""

from typing import Any

import numpy as np

from labkit.compiler import ir
from labkit.compiler.values import memory_of


class Snapshot:
    """For a function that returns nothing and takes only arrays and records, of the types that it was checked for."""

    def __init__(self, function: ir.Function) -> None:
        self.function = function
        captured = (node for callee in ir.call_graph(function) for node in ir.walk(*callee.body))
        live = {id(node.value): node.value for node in captured if isinstance(node, ir.Captured)}
        self._values = {key: memory_of(value).copy() for key, value in live.items()}

    def __call__(self, *references: Any) -> None:
        from labkit.compiler.host.kernel import kernel_for

        columns = [(memory_of(value), 0) for value in (*references, np.zeros(1))]
        kernel_for(self.function, False).run(columns, 1, self._values)
