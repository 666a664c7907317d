"""Builds variants for the small sizes, such as a radius or a dimension, that a running program turns out to use.

Each set of values gets a translation and a back end of its own. Its plan tests the values, and ends in the plain
kernel, so sending a launch to the wrong back end could cost time but never change a result.
"""

from __future__ import annotations

import threading
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from math import prod
from operator import itemgetter
from typing import Any, TypeAlias

from translator import pipeline
from translator.ir import abi, layout, plan
from translator.ir.device import Dim3
from translator.ir.symbols import Function, Global
from translator.ir.types import Scalar
from translator.passes.struct_fields import with_fields_apart
from translator.pipeline import Translation
from translator.planning.sizes import Size, if_small, is_specialised, size_name, small_ones
from translator.run.backends.base import Backend, BackendFactory, Chooser, NotReadyError, Ready
from translator.run.spills import load_without_spills
from translator.support.errors import BackendError
from translator.support.memory import Arguments
from translator.tuning import Preferences
from translator.tuning.tuner import Report

MOST_BUILDS = 8
"""For one kernel. Sizes that keep changing then run the general variants."""
ENOUGH_THREADS = 1 << 13
"""A smaller launch would have to be repeated too often to repay a build."""

Values: TypeAlias = tuple[int, ...]
_Reader: TypeAlias = Callable[[Any], Any]


def adapting(factory: BackendFactory) -> BackendFactory:
    """A factory whose back ends drop the variants that spill, and specialise kernels as they are launched."""

    def make(translation: Translation) -> Backend:
        translation, backend = load_without_spills(translation, factory)
        has_sizes = any(report.small_sizes for report in translation.reports)
        return SpecialisingBackend(translation, backend, factory) if has_sizes else backend

    return make


class SmallSizes:
    """Finds the values of one kernel's small sizes in a launch's arguments."""

    def __init__(self, report: Report) -> None:
        self.terms: list[Size] = list(report.small_sizes)
        self._kernel = report.kernel
        self._apart, self._fields = with_fields_apart(report.kernel)
        self.names = [size_name(self._apart, size) for size in self.terms]
        self._positions = abi.flat_positions(abi.passed_types(report.kernel))
        self._laid_out = [self._laid_out_reader(size) for size in self.terms]
        self._flat = [self._flat_reader(size) for size in self.terms]
        self.reads = frozenset(position for position, _ in self._flat)
        """The positions of the flat arguments that hold them."""

    def values(self, arguments: Arguments) -> Values:
        """Each is 0 unless it is small."""
        return tuple(if_small(int(read(arguments.values))) for read in self._laid_out)

    def among_flat(self, flat: Sequence[Any]) -> Values:
        return tuple([if_small(read(flat[position])) for position, read in self._flat])

    def named(self, values: Values) -> dict[str, int]:
        return {name: value for name, value in zip(self.names, values, strict=True) if value}

    def _laid_out_reader(self, size: Size) -> _Reader:
        if size.parameter >= len(self._kernel.parameters):
            struct, read = self._field_reader(size)
            return lambda given: read(given[struct].tobytes())
        if isinstance(size, plan.ArrayExtent):
            return lambda given: given[size.parameter].extents[size.axis]
        return itemgetter(size.parameter)

    def _flat_reader(self, size: Size) -> tuple[int, _Reader]:
        if size.parameter >= len(self._kernel.parameters):
            struct, read = self._field_reader(size)
            return self._positions[struct], read
        return self._positions[size.parameter] + (1 + size.axis if isinstance(size, plan.ArrayExtent) else 0), int

    def _field_reader(self, size: Size) -> tuple[int, _Reader]:
        """The struct parameter that holds the size, and what finds it in that parameter's bytes."""
        field = self._fields[size.parameter - len(self._kernel.parameters)]
        start, length = field.offset(self._kernel), layout.EXTENT_SIZE
        if isinstance(size, plan.ArrayExtent):
            start += layout.ADDRESS_SIZE + layout.EXTENT_SIZE * size.axis
        elif isinstance(field.type, Scalar):
            length = field.type.bits // 8
        return field.parameter, lambda struct: int.from_bytes(struct[start : start + length], "little")


class SpecialisingBackend(Backend):
    """Sends each launch to the back end that was built for its small sizes, or else to `general`."""

    def __init__(self, translation: Translation, general: Backend, factory: BackendFactory) -> None:
        self.name, self.takes_device_arrays = general.name, general.takes_device_arrays
        self._translation, self._general, self._factory = translation, general, factory
        self._sizes = {report.kernel: SmallSizes(report) for report in translation.reports if report.small_sizes}
        self._built: dict[Function, dict[Values, Backend]] = {kernel: {} for kernel in self._sizes}
        self._holders: dict[Backend, Translation] = {general: translation}
        self._constants: dict[Global, Arguments] = {}
        self._choosers: dict[tuple[Function, int], Chooser | None] = {}
        """By the kernel, and how many builds it had."""
        self._changing = threading.Lock()

    def launch(self, kernel: Function, grid: Dim3, block: Dim3, arguments: Arguments) -> None:
        backend = self._general
        if kernel in self._sizes:
            values, built = self._sizes[kernel].values(arguments), self._built[kernel]
            with self._changing:
                if _repays_build(built, values, grid, block) and not self._general.is_capturing():
                    built[values] = self._build(kernel, values)
            backend = built.get(values, backend)
        backend.launch(kernel, grid, block, arguments)
        self.last_run = backend.last_run

    def chooser(self, kernel: Function) -> Chooser | None:
        if kernel not in self._sizes:
            return self._general.chooser(kernel)
        built = self._built[kernel].copy()
        if (kernel, len(built)) not in self._choosers:
            self._choosers[kernel, len(built)] = self._chooser_among(kernel, built)
        return self._choosers[kernel, len(built)]

    def set_constant(self, symbol: Global, arguments: Arguments) -> None:
        with self._changing:
            for backend, translation in self._holders.items():
                if symbol in translation.emitted.symbols:
                    backend.set_constant(symbol, arguments)
            self._constants[symbol] = replace(arguments, streams=())

    def resident_blocks(self, kernel: Function, threads: int, shared_bytes: int) -> int:
        return self._general.resident_blocks(kernel, threads, shared_bytes)

    def _chooser_among(self, kernel: Function, built: dict[Values, Backend]) -> Chooser | None:
        if not (general := self._general.chooser(kernel)):
            return None
        small = self._sizes[kernel]
        choosers = {values: backend.chooser(kernel) or general for values, backend in built.items()}

        def choose(device: int, grid: Dim3, block: Dim3, shared_bytes: int, flat: Sequence[Any]) -> Ready:
            values = small.among_flat(flat)
            if _repays_build(built, values, grid, block):
                raise NotReadyError
            return choosers.get(values, general).choose(device, grid, block, shared_bytes, flat)

        return Chooser(choose, small.reads.union(general.reads, *[each.reads for each in choosers.values()]))

    def _build(self, kernel: Function, values: Values) -> Backend:
        """Gives the general back end where there is nothing to gain."""
        general, small = self._translation, self._sizes[kernel]
        named = small.named(values)
        if any(winner.sizes == named for winner in general.winners.get(kernel, ())):
            return self._general
        sizes = small_ones(small.terms, values)
        wanted = replace(general.preferences.get(kernel.name, Preferences()), sizes=sizes)
        translation = pipeline.retune(general, {kernel.name: wanted}, [kernel])
        if not any(is_specialised(variant, sizes) for variant in translation.reports[0].variants):
            return self._general
        try:
            translation, backend = load_without_spills(translation, self._factory)
        except BackendError as error:
            warnings.warn(f"{kernel.name} is not specialised to {named}: {error}", RuntimeWarning, stacklevel=1)
            return self._general
        for symbol, arguments in self._constants.items():
            if symbol in translation.emitted.symbols:
                backend.set_constant(symbol, arguments)
        self._holders[backend] = translation
        return backend


def _repays_build(built: dict[Values, Backend], values: Values, grid: Dim3, block: Dim3) -> bool:
    return values not in built and len(built) < MOST_BUILDS and any(values) and prod(grid + block) >= ENOUGH_THREADS
