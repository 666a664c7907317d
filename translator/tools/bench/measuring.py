"""Checks a kernel's tuned results against its plain ones on the GPU, and times both."""

import io
import math
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from translator.analysis.accesses import Accesses
from translator.analysis.operands import has_effect
from translator.ir import nodes as ir
from translator.ir.builtins.row import Effect
from translator.ir.depth import with_deep_stack
from translator.ir.symbols import Function, Variable
from translator.ir.types import FLOAT32, ArrayType, holds_references
from translator.passes.soa import is_chosen
from translator.run.backends.gpu.backend import GpuBackend
from translator.run.backends.gpu.device import import_cupy
from translator.run.module import LoadedModule
from translator.tools.bench.inputs import growing_cases
from translator.tools.hardware.timing import seconds_per_call
from translator.tools.verify.builds import translate
from translator.tools.verify.cases import Case
from translator.tools.verify.compare import Mismatch, compare
from translator.tools.verify.subjects import Subject

_ENOUGH_BYTES = 256 << 20
"""Inputs stop growing at this size, which is several times any GPU's cache."""
_ENOUGH_SECONDS = 0.02
_FUSING_TOLERANCE = 1e-4


@dataclass
class Timing:
    """The result of timing one case. If `problem` is set, nothing was timed."""

    kernel: str
    case: Case | None = None
    problem: str = ""
    remark: str = ""
    variant: str = ""
    plain_seconds: float = 0
    tuned_seconds: float = 0
    traffic: int = 0
    """The bytes of the arrays that the kernel reads, plus those of the arrays that it writes."""
    footprint: int = 0
    """The bytes of all the arrays that the kernel uses, each counted once."""


class Bench:
    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._translation = translate([subject], replace(subject.options, optimize=False, soa=()))
        self._kernel = self._translation.module.kernels[0]
        tuned = translate([subject], replace(subject.options, optimize=True))
        self._tuned_kernel = tuned.module.kernels[0]
        self._backend = GpuBackend(tuned)
        self._plain = LoadedModule(self._translation, GpuBackend)
        self._tuned = LoadedModule(tuned, lambda _: self._backend)
        self._accesses = with_deep_stack(Accesses)([self._kernel, self._tuned_kernel])
        self._nodes = [node for nodes in self._accesses.nodes.values() for node in nodes]

    def timings(self) -> Iterator[Timing]:
        """Yields a timing for each given case, or else one timing for inferred inputs."""
        name = self._kernel.name
        if any(_holds_arrays(parameter) for parameter in self._kernel.parameters):
            yield Timing(name, problem="its arguments hold arrays, which each launch copies anew")
        elif any(isinstance(node, ir.Print) for node in self._nodes):
            yield Timing(name, problem="it prints")
        elif self._subject.cases:
            yield from map(self._measure, self._subject.cases)
        else:
            timing = Timing(name, problem="no safe input could be inferred; give one with --case")
            for case in growing_cases(self._translation, self._kernel):
                timing = self._measure(case)
                if timing.problem or timing.footprint >= _ENOUGH_BYTES or timing.plain_seconds >= _ENOUGH_SECONDS:
                    break
            yield timing

    def _measure(self, case: Case) -> Timing:
        with redirect_stdout(io.StringIO()):
            timing = Timing(self._kernel.name, case)
            inputs, constants = case.inputs(self._kernel, self._translation.module.globals)
            for module in (self._plain, self._tuned):
                for name, value in constants.items():
                    module.set_constant(name, value)
            expected = self._results(self._plain, case, inputs)
            if mismatches := self._compare(case, expected, self._results(self._tuned, case, inputs)):
                if not self._compare(case, expected, self._results(self._plain, case, inputs)):
                    return replace(timing, problem=f"the tuned result differs: {mismatches[0]}")
                timing.remark = "not checked: the plain kernel's results vary from run to run"
            split = self._in_parts(inputs)
            timing.plain_seconds = self._seconds(self._plain, case, inputs, self._kernel)
            timing.tuned_seconds = self._seconds(self._tuned, case, split, self._tuned_kernel)
        timing.variant = self._backend.last_run.name if self._backend.last_run else ""
        values = [part for value in split.values() for part in (value.values() if isinstance(value, dict) else [value])]
        for parameter, value in zip(self._tuned_kernel.parameters, values, strict=True):
            if isinstance(value, np.ndarray) and (passes := self._passes(parameter)):
                timing.footprint += value.nbytes
                timing.traffic += value.nbytes * passes
        return timing

    def _in_parts(self, inputs: dict[str, Any]) -> dict[str, Any]:
        """Splits the `soa` arguments into one array for each field, so that the time leaves out that conversion."""
        chosen = [each.name for each in self._kernel.parameters if is_chosen(each, self._subject.options.soa)]
        return inputs | {name: {field: inputs[name][field] for field in inputs[name].dtype.names} for name in chosen}

    def _passes(self, parameter: Variable) -> int:
        return [self._accesses.reads_through(parameter), self._accesses.writes_through(parameter)].count(True)

    def _results(self, module: LoadedModule, case: Case, inputs: dict[str, Any]) -> dict[str, Any]:
        written = [parameter.name for parameter in self._kernel.parameters if self._accesses.writes_through(parameter)]
        results = {name: inputs[name].copy() for name in written}
        module[self._kernel.name][case.grid, case.block](*{**inputs, **results}.values())
        return results

    def _compare(self, case: Case, expected: dict[str, Any], actual: dict[str, Any]) -> list[Mismatch]:
        tolerance = _FUSING_TOLERANCE
        floats = [node for node in self._nodes if isinstance(node, ir.Expr) and node.type is FLOAT32]
        if any(has_effect(node, Effect.ATOMIC) for node in floats):
            # The bound on the rounding of a sum whose terms come in any order.
            tolerance += math.prod(case.grid + case.block) * float(np.finfo(np.float32).eps)
        return compare(expected, actual, tolerance if case.rtol is None else case.rtol)

    def _seconds(self, module: LoadedModule, case: Case, inputs: dict[str, Any], kernel: Function) -> float:
        """Times one launch. Arrays that it updates are restored before each, and the time for that is subtracted."""
        cupy, parameters = import_cupy(), iter(kernel.parameters)
        restores: list[Callable[[], object]] = []

        def on_device(value: Any) -> Any:
            if isinstance(value, dict):
                return {field: on_device(part) for field, part in value.items()}
            parameter = next(parameters)
            if not isinstance(value, np.ndarray):
                return value
            raw = cupy.asarray(np.ascontiguousarray(value).reshape(-1).view(np.uint8))
            if self._passes(parameter) == 2:
                restores.append(partial(cupy.copyto, raw, raw.copy()))
            return cupy.ndarray(value.shape, value.dtype, raw.data)

        arguments = [on_device(value) for value in inputs.values()]
        launch = partial(module[self._kernel.name][case.grid, case.block], *arguments)
        both = seconds_per_call(lambda: ([restore() for restore in restores], launch()))
        return max(both - seconds_per_call(lambda: [action() for action in restores]), 1e-7) if restores else both


def _holds_arrays(parameter: Variable) -> bool:
    return holds_references(parameter.type.element if isinstance(parameter.type, ArrayType) else parameter.type)
