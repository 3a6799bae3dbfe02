"""LLVM text as machine code in this process, by numba's back end, llvmlite.

The text is typed already, so numba's front end would only add its second of start-up.
"""

import ctypes
import functools
from typing import Any

import llvmlite
from llvmlite import binding

from labkit import cache

ENTRY = "labkit_entry"
_SIGNATURE = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_void_p)  # it holds the interpreter's lock: see interrupts.py
_TUNING = {"loop_unrolling": False, "inlining_threshold": 50}  # more of either only lengthens the compilation

binding.initialize_native_target()
binding.initialize_native_asmprinter()
_TRIPLE = binding.get_process_triple()
_TARGET = {"cpu": binding.get_host_cpu_name(), "features": binding.get_host_cpu_features().flatten(), "jit": True}


@functools.lru_cache(maxsize=512)
def compiled(text: str) -> Any:
    """The module's `ENTRY`, which takes a context. The text holds the whole call graph and no live value."""
    machine = binding.Target.from_triple(_TRIPLE).create_target_machine(**_TARGET)
    key = (llvmlite.__version__, binding.llvm_version_info, _TRIPLE, _TARGET, _TUNING, text)
    code = cache.kept("kernels", key, lambda: _object_code(text, machine))
    engine = binding.create_mcjit_compiler(binding.parse_assembly("", binding.create_context()), machine)
    engine.add_object_file(binding.ObjectFileRef.from_data(code))
    engine.finalize_object()
    function: Any = _SIGNATURE(engine.get_function_address(ENTRY))
    function.engine = engine  # which owns the code's memory
    return function


def _object_code(text: str, machine: Any) -> bytes:
    module = binding.parse_assembly(text, binding.create_context())
    module.triple, module.data_layout = _TRIPLE, str(machine.target_data)
    module.verify()
    tuning = binding.create_pipeline_tuning_options()
    for name, value in _TUNING.items():
        setattr(tuning, name, value)
    passes = binding.create_pass_builder(machine, tuning)
    passes.getModulePassManager().run(module, passes)
    return machine.emit_object(module)
