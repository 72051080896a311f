"""LLVM: functions that loop over NumPy's memory, compiled for this processor."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
from llvmlite import binding, ir

from rsacheck.engines.graph.axes import Array, Axes, Axis
from rsacheck.engines.graph.native.stand_ins import FLOAT, WHOLE

Position = Mapping[Axis, Any]  # LLVM's whole number for each axis
_PLACE = ir.IntType(32)


class Module:
    """Each array is a global of its own, which tells LLVM that no two overlap."""

    def __init__(self) -> None:
        self._module = ir.Module()
        self._arrays: dict[int, tuple[Array, Any]] = {}

    def function(self) -> Any:
        """The builder of a new function with no arguments. The caller must end it."""
        kind, name = ir.FunctionType(ir.VoidType(), []), self._module.get_unique_name("steps")
        return ir.IRBuilder(ir.Function(self._module, kind, name).append_basic_block())

    def address(self, code: Any, array: Array, axes: Axes, at: Position) -> Any:
        assert array.flags.c_contiguous and array.shape == tuple(axis.size for axis in axes)
        if id(array) not in self._arrays:
            kind = {np.dtype(float): FLOAT, np.dtype(np.int32): _PLACE}[array.dtype]
            name = self._module.get_unique_name("cells")
            declared = ir.GlobalVariable(self._module, ir.ArrayType(kind, array.size), name)
            self._arrays[id(array)] = array, declared
        offset = at[axes[0]] if axes else WHOLE(0)
        for axis in axes[1:]:
            row = code.mul(offset, WHOLE(axis.size), flags=["nsw"])
            offset = code.add(row, at[axis], flags=["nsw"])
        return code.gep(self._arrays[id(array)][1], [WHOLE(0), offset], inbounds=True)

    def compile(self) -> None:
        binding.initialize_native_target()
        binding.initialize_native_asmprinter()
        target = binding.Target.from_triple(binding.get_process_triple()).create_target_machine(
            binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten(), 1, jit=True
        )
        # In LLVM's global context: one of its own might be freed before the engine, and crash it.
        parsed = binding.parse_assembly(str(self._module))
        parsed.triple, parsed.data_layout = target.triple, str(target.target_data)
        options = binding.create_pipeline_tuning_options(2)
        options.loop_unrolling = options.loop_interleaving = False  # they cost more than they save
        passes = binding.create_pass_builder(target, options)
        passes.getModulePassManager().run(parsed, passes)
        self._engine = binding.create_mcjit_compiler(parsed, target)
        arrays = {declared.name: array for array, declared in self._arrays.values()}
        for each in parsed.global_variables:
            if each.name in arrays:
                self._engine.add_global_mapping(each, arrays[each.name].ctypes.data)
        self._engine.finalize_object()

    def compiled(self, code: Any) -> Callable[[], None]:
        """The function that this builder wrote. It must not outlive the module."""
        return ctypes.PYFUNCTYPE(None)(self._engine.get_function_address(code.function.name))


@contextmanager
def loop(code: Any, start: Any, stop: Any) -> Iterator[Any]:
    """Gives the counter. The body runs at least once."""
    before, body = code.block, code.append_basic_block()
    code.branch(body)
    code.position_at_end(body)
    counter = code.phi(WHOLE)
    counter.add_incoming(start, before)
    yield counter
    following, after = code.add(counter, WHOLE(1), flags=["nsw"]), code.append_basic_block()
    counter.add_incoming(following, code.block)
    code.cbranch(code.icmp_signed("<", following, stop), body, after)
    code.position_at_end(after)
