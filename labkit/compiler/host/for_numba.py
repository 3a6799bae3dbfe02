"""A chip function as something that plain `numba.njit` code can call."""

import hashlib
from typing import Any

import numba
from llvmlite import binding
from llvmlite import ir as ll
from llvmlite.ir import IRBuilder, Value
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.extending import intrinsic

from labkit.compiler import ir
from labkit.compiler import types as t
from labkit.compiler.host import lower
from labkit.compiler.host.arithmetic import BIT, POINTER, llvm_type
from labkit.compiler.source import CompileError

_ENTRY = "labkit_entry"


def _link(context: BaseContext, builder: IRBuilder, text: str, result: ll.Type, args: list[Value]) -> Value:
    """From inside a numba function, call the entry of the module that `text` spells."""
    name = f"{_ENTRY}_{hashlib.sha256(text.encode()).hexdigest()[:24]}"
    if name not in builder.module.globals:
        module = binding.parse_assembly(text.replace(_ENTRY, name))
        module.triple, module.data_layout = builder.module.triple, str(context.target_data)
        context.active_code_library.add_llvm_module(module)
    signature = ll.FunctionType(result, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), args)


def _numba_type(kind: t.Type) -> Any:
    if isinstance(kind, t.TupleType):
        return numba.types.Tuple([_numba_type(item) for item in kind.items])
    if isinstance(kind, t.Scalar):
        return numba.from_dtype(kind.dtype)
    raise CompileError(f"Plain numba code can pass numbers, vectors and tuples, but not {kind}.")


def _repack(builder: IRBuilder, value: Value, to: ll.Type) -> Value:
    """numba keeps a tuple of equal types as an LLVM array, where chip functions keep a struct."""
    if not isinstance(to, ll.Aggregate):
        return value
    whole = to(None)
    for place, item in enumerate(to.elements):
        whole = builder.insert_value(whole, _repack(builder, builder.extract_value(value, place), item), place)
    return whole


def for_numba(function: ir.Function) -> Any:
    module = lower.Module(lower.Checks.NONE)
    body = module.lower(function)
    kinds = [llvm_type(param.type) for param in function.params]
    entry = ll.Function(module.llvm, ll.FunctionType(body.result, kinds), _ENTRY)
    entry.linkage = "weak_odr"
    entry.attributes.add("alwaysinline")
    builder = ll.IRBuilder(entry.append_basic_block())
    builder.ret(builder.call(body.llvm, [builder.inttoptr(BIT(0), POINTER), *entry.args]))
    text = str(module.llvm)
    signature = _numba_type(function.result)(*(_numba_type(param.type) for param in function.params))

    def typer(typing_context: Any, *given: Any) -> Any:
        def generate(target: BaseContext, builder: IRBuilder, _: object, packed: list[Value]) -> Value:
            values = zip(cgutils.unpack_tuple(builder, packed[0]), given, signature.args, kinds, strict=True)
            args = [_repack(builder, target.cast(builder, v, old, new), kind) for v, old, new, kind in values]
            result = _link(target, builder, text, body.result, args)
            return _repack(builder, result, target.get_value_type(signature.return_type))

        return signature.return_type(numba.types.StarArgTuple.from_types(given)), generate

    return intrinsic(typer)
