"""One call of a chip function, line by line, in the notebook."""

import ast
import copy
import enum
import numbers
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from labkit.compiler import ChipFunction, Param, Record
from labkit.compiler.bindings import Bindings
from labkit.compiler.check.scope import stored_names
from labkit.compiler.host import stepping
from labkit.compiler.host.call import bind
from labkit.compiler.host.kernel import Kernel
from labkit.compiler.host.lower import Checks
from labkit.compiler.host.stepping import DEEPEST, DEPTH, MOST_STEPS, STACK, STOP_AT, TAKEN, Stopped
from labkit.compiler.memory import RecordArray
from labkit.compiler.source import Source
from labkit.errors import LabkitError

_DATA = (numbers.Number, np.generic, Collection, Record, RecordArray, enum.Enum)


class TooManySteps(LabkitError):
    """A call that goes on beyond the steps that are followed."""


@dataclass(frozen=True)
class Call:
    """A call under way."""

    source: Source
    line: int  # in its cell or file
    variables: dict[str, Any]  # copies of those that have a value
    outside: dict[str, Any]  # the constants, tables and Params that the function names

    @property
    def function(self) -> str:
        return self.source.name

    @property
    def text(self) -> str:
        return self.source.line(self.line).strip()


@dataclass(frozen=True, repr=False)
class Step:
    """The moment before a line runs or, if `ended`, after the last one."""

    calls: list[Call]  # the outermost first
    printed: list[str]  # so far
    ended: bool = False
    result: Any = None
    error: LabkitError | None = None  # that ended the call

    @property
    def variables(self) -> dict[str, Any]:
        """Those of the innermost call."""
        return self.calls[-1].variables

    @property
    def summary(self) -> str:
        call = self.calls[-1]
        if self.error:
            return str(self.error)
        if self.ended:
            return f"{call.function} has returned{'' if self.result is None else f' {self.result!r}'}."
        return f"Next, in {call.function}, line {call.line}: {call.text}"

    def __repr__(self) -> str:
        return "\n".join([self.summary, *(f"  {name} = {value!r}" for name, value in self.variables.items())])


class Steps(Sequence[Step]):
    """Each step of a call, and then its end. Arguments, tables and Params are taken as they are now, and left so."""

    def __init__(self, function: ChipFunction, *args: Any, stop_at_overflow: bool = False, **kwargs: Any) -> None:
        if not isinstance(function, ChipFunction):
            raise LabkitError("Only a chip function can be stepped through. Put @onchip above it.")
        self._bound = bind(function, args, kwargs).on_copies()
        if self._bound.shape:
            raise LabkitError("Stepping follows one call. Give each parameter one value, not an array of them.")
        checked = self._bound.function
        checks = Checks.OVERFLOW if stop_at_overflow else Checks.ALL_GUARDS
        self._module = stepping.Module(checks, lambda reached: checked.library or not reached.library)
        self._kernel = Kernel(checked, self._module)
        self._live = [memory.copy() for memory in self._kernel.live_memory()[2:]]
        self._outside = {reached: _outside(reached.source) for reached in self._module.places}
        self._history = np.zeros(MOST_STEPS, np.uint32)  # only the part that is written takes memory
        self._end, taken = self._run_to(MOST_STEPS)
        self._history = self._history[:taken].copy()

    def __len__(self) -> int:
        return len(self._history) + 1

    def __getitem__(self, number: Any) -> Any:
        chosen = range(len(self))[number]
        if isinstance(chosen, range):
            return [self[one] for one in chosen]
        return self._end if chosen == len(self._history) else self._run_to(chosen)[0]

    def over(self, number: int, direction: int = 1) -> int:
        """The next step, or with a `direction` of -1 the one before, that is not inside a call from this line."""
        return self._nearest(number, direction, self._depths <= self._depth(number))

    def out(self, number: int) -> int:
        """The first step after the innermost call has returned."""
        return self._nearest(number, 1, self._depths < self._depth(number))

    def visit(self, number: int, line: int) -> int:
        """The next step at this line of the innermost function, or failing that the first; else `number`."""
        source = self[number].calls[-1].source
        wanted = [at.function.source is source and at.number == line for at in self._module.lines]
        visits = np.flatnonzero(np.array(wanted, bool)[self._history // (DEEPEST + 1)])
        return int(visits[np.searchsorted(visits, number, "right") % len(visits)]) if len(visits) else number

    @property
    def _depths(self) -> np.ndarray:
        return self._history % (DEEPEST + 1)

    def _depth(self, number: int) -> int:
        return int(self._depths[number]) if number < len(self._history) else len(self._end.calls)

    def _nearest(self, number: int, direction: int, wanted: np.ndarray) -> int:
        if direction > 0:
            later = np.flatnonzero(wanted[number + 1 :])
            return number + 1 + int(later[0]) if len(later) else len(self) - 1
        earlier = np.flatnonzero(wanted[:number])
        return int(earlier[-1]) if len(earlier) else 0

    def _run_to(self, number: int) -> tuple[Step, int]:
        """That step, or the end if it comes first, and the count of steps before it."""
        scratch = np.zeros(self._module.scratch_bytes, np.uint8)
        words = scratch.view(np.int64)
        words[STOP_AT] = number
        columns = (bound := self._bound.on_copies()).columns()
        printed: list[str] = []
        ending: dict[str, Any] = {"ended": True}
        try:
            self._kernel.run_quietly(columns, [scratch, self._history, *self._live], 1, printed)
            ending["result"] = bound.result(columns[-1].memory)
        except Stopped:
            too_many = TooManySteps(f"The call goes on, but only its first {MOST_STEPS:,} steps are followed.")
            ending = ending | {"error": too_many} if number == MOST_STEPS else {}
        except LabkitError as error:
            ending["error"] = error
        stack = words[STACK + 1 :][: max(1, words[DEPTH])]  # the outermost call stays in view once it has returned
        calls = [self._call(place, scratch) for place in stack]
        return Step(calls, printed, **ending), int(words[TAKEN])

    def _call(self, place: int, scratch: np.ndarray) -> Call:
        root = self._bound.function
        function, line = self._module.lines[place] if root.body else (root, root.source.tree.lineno)
        return Call(function.source, line, self._module.variables(function, scratch), self._outside[function])

    def __repr__(self) -> str:
        return f"{self._bound.function.name} takes {len(self) - 1:,} steps. {self._end.summary}"


def _outside(source: Source) -> dict[str, Any]:
    """Copies of the data that a function names."""
    own = {*stored_names(*source.tree.body), *source.python.__code__.co_varnames}
    found = {}
    for node in (node for statement in source.tree.body for node in ast.walk(statement)):
        if isinstance(node, ast.Name) and node.id not in own:
            value = Bindings().name(source.python, node.id)
            if isinstance(value, Param):
                found[node.id] = value.value
            elif isinstance(value, _DATA) and not isinstance(value, type):
                found[node.id] = copy.copy(value)
    return found


def steps(function: ChipFunction, *args: Any, stop_at_overflow: bool = False, **kwargs: Any) -> Steps:
    """Each line that `function(*args)` runs, with every variable's value just before it; the last item is the end.

    It follows your own chip functions, and passes over labkit's. With `stop_at_overflow`, the first overflow ends it.
    """
    return Steps(function, *args, stop_at_overflow=stop_at_overflow, **kwargs)
