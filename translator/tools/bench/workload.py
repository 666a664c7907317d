"""One case's arguments, kept on the device, so that many builds of a kernel can be run and timed on them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from translator.analysis.accesses import Accesses
from translator.analysis.operands import has_effect
from translator.ir import nodes as ir
from translator.ir.builtins.row import Effect
from translator.ir.depth import with_deep_stack
from translator.ir.types import FLOAT32, ArrayType, holds_references
from translator.passes.soa import is_chosen
from translator.pipeline import Translation
from translator.run.backends.base import Backend
from translator.run.module import LoadedModule
from translator.tools.bench.rig import Rig
from translator.tools.verify.cases import Case
from translator.tools.verify.compare import Mismatch, compare

Launch: TypeAlias = Callable[[], object]

NO_INPUT = "no safe input could be inferred; give one with --case"
VARIES = "not checked: the plain kernel's results vary from run to run"

_ENOUGH_BYTES = 256 << 20
"""Inputs stop growing at this size, which is several times any GPU's cache."""
_ENOUGH_SECONDS = 0.02
_FUSING_TOLERANCE = 1e-4


def why_not_timed(translation: Translation) -> str | None:
    kernel = translation.module.kernels[0]
    types = [each.type.element if isinstance(each.type, ArrayType) else each.type for each in kernel.parameters]
    if any(map(holds_references, types)):
        return "its arguments hold arrays, which each launch copies anew"
    nodes = with_deep_stack(Accesses)([kernel]).nodes.values()
    return "it prints" if any(isinstance(node, ir.Print) for body in nodes for node in body) else None


class Workload:
    """`translation` holds one kernel. With `soa`, arguments are split beforehand, so that times leave that out."""

    def __init__(self, rig: Rig, translation: Translation, case: Case) -> None:
        self.case, self._rig = case, rig
        self._kernel = kernel = translation.module.kernels[0]
        source = translation.sources.get(kernel, kernel)
        inputs, self._constants = case.inputs(source, translation.module.globals)
        parts = []
        for parameter, value in zip(source.parameters, inputs.values(), strict=True):
            is_split = is_chosen(parameter, translation.options.soa)
            parts += [value[field] for field in value.dtype.names] if is_split else [value]
        accesses = with_deep_stack(Accesses)([kernel])
        self._nodes = [node for nodes in accesses.nodes.values() for node in nodes]
        self.arguments: list[Any] = []
        self.elements: dict[str, int] = {}
        """Of each array that the kernel uses."""
        self.footprint = 0
        """The bytes of those arrays."""
        self.traffic = 0
        """The bytes of the arrays that the kernel reads, plus those of the arrays that it writes."""
        self._written: dict[str, tuple[Any, tuple[int, ...], Any]] = {}
        self._resets: list[Callable[[], object]] = []
        self._restores: list[Callable[[], object]] = []
        for parameter, value in zip(kernel.parameters, parts, strict=True):
            if isinstance(value, np.ndarray):
                is_read, is_written = accesses.reads_through(parameter), accesses.writes_through(parameter)
                value = self._upload(parameter.name, value, is_read, is_written)
            self.arguments.append(value)

    def _upload(self, name: str, array: Any, is_read: bool, is_written: bool) -> Any:
        raw = self._rig.arrays.asarray(np.ascontiguousarray(array).reshape(-1).view(np.uint8))
        if is_read or is_written:
            self.elements[name] = array.size
            self.footprint += array.nbytes
            self.traffic += array.nbytes * (is_read + is_written)
        if is_written:
            self._written[name] = raw, array.shape, array.dtype
            self._resets.append(partial(self._rig.arrays.copyto, raw, raw.copy()))
            if is_read:
                self._restores.append(self._resets[-1])
        return self._rig.view(raw, array.shape, array.dtype)

    def is_enough(self, plain_seconds: float) -> bool:
        """Whether inferred inputs need grow no further."""
        return self.footprint >= _ENOUGH_BYTES or plain_seconds >= _ENOUGH_SECONDS

    def launcher(self, translation: Translation, backend: Backend) -> Launch:
        module = LoadedModule(replace(translation, sources={}), lambda _: backend)
        for name, value in self._constants.items():
            module.set_constant(name, value)
        return partial(module[self._kernel.name][self.case.configuration], *self.arguments)

    def seconds(self, launch: Launch) -> float:
        """Times one launch. Arrays that it updates are restored before each, and the time for that is subtracted."""
        timer, restores = self._rig.seconds_per_call, self._restores
        both = timer(lambda: ([restore() for restore in restores], launch()))
        return max(both - timer(lambda: [restore() for restore in restores]), 1e-7) if restores else both

    def results(self, launch: Launch) -> list[Any]:
        """Launches on the case's own inputs. Returns copies, on the device, of the bytes that may have changed."""
        for reset in self._resets:
            reset()
        launch()
        return [raw.copy() for raw, _, _ in self._written.values()]

    def mismatches(self, expected: Sequence[Any], actual: Sequence[Any]) -> list[Mismatch]:
        """Compares two lists that `results` gave. Only arrays whose bytes differ are brought to the host."""
        sides: list[dict[str, Any]] = [{}, {}]
        for (name, (_, shape, dtype)), *raws in zip(self._written.items(), expected, actual, strict=True):
            if not self._rig.arrays.array_equal(*raws):
                for side, raw in zip(sides, raws, strict=True):
                    side[name] = self._rig.download(raw).view(dtype).reshape(shape)
        return compare(sides[0], sides[1], self.tolerance)

    @property
    def tolerance(self) -> float:
        if self.case.rtol is not None:
            return self.case.rtol
        floats = [node for node in self._nodes if isinstance(node, ir.Expr) and node.type is FLOAT32]
        if not any(has_effect(node, Effect.ATOMIC) for node in floats):
            return _FUSING_TOLERANCE
        # The bound on the rounding of a sum whose terms come in any order.
        return _FUSING_TOLERANCE + math.prod(self.case.grid + self.case.block) * float(np.finfo(np.float32).eps)
