"""Letting Python have a turn during a long call, so that other threads run and an interrupt is heard.

The code counts its work, and now and then does what the interpreter does between two instructions. That needs no
signal handler or timer, so it is the same on Windows.
"""

import ctypes
import functools

from llvmlite import binding
from llvmlite import ir as ll
from llvmlite.ir import IRBuilder, Value

from labkit.compiler import ir
from labkit.compiler.host.arithmetic import BIT, POINTER, WORD

TURN = 1 << 23  # units of work between two turns: a few milliseconds
MUCH = 1 << 10  # for one pass of a loop: 65,536 passes of less end soon enough
_NAME = "interrupted"
_PYTHON = {
    "PyEval_SaveThread": ll.FunctionType(POINTER, []),
    "PyEval_RestoreThread": ll.FunctionType(ll.VoidType(), [POINTER]),
    "PyErr_CheckSignals": ll.FunctionType(WORD, []),
}
for _symbol in _PYTHON:
    binding.add_symbol(_symbol, ctypes.cast(ctypes.pythonapi[_symbol], ctypes.c_void_p).value)


def work(*nodes: ir.Stmt | ir.Expr) -> int:
    """A bound on the time that these take with each loop run once, in units of about a nanosecond."""
    total = 0
    for node in ir.walk(*nodes):
        if isinstance(node, ir.Call):
            total += call_work(node.function)
        elif isinstance(node, ir.Copy | ir.Zero):
            total += node.target.type.dtype.itemsize // 16
        total += 1
    return total


@functools.lru_cache(maxsize=2048)
def call_work(function: ir.Function) -> int:
    return min(work(*function.body), TURN)


def give_turn(builder: IRBuilder) -> Value:
    """True if a signal's handler has raised an error, which Python raises in turn once the call returns."""
    module = builder.module
    if _NAME not in module.globals:
        release, take_back, check_signals = (ll.Function(module, kind, name) for name, kind in _PYTHON.items())
        function = ll.Function(module, ll.FunctionType(BIT, []), _NAME)
        function.linkage = "internal"
        function.attributes.add("noinline")
        function.attributes.add("cold")
        body = ll.IRBuilder(function.append_basic_block())
        body.call(take_back, [body.call(release, [])])
        body.ret(body.icmp_signed("!=", body.call(check_signals, []), WORD(0)))
    return builder.call(module.globals[_NAME], [])
