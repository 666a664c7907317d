"""A Python kernel with no one signature. It is translated once for each list of argument types that it is given."""

import threading
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from translator.ir.device import Dim3
from translator.ir.types import Type
from translator.run.arguments.views import needs_view
from translator.run.kernel import Kernel, TypedKernel
from translator.run.listing import Built
from translator.support.errors import ArgumentError


class UntypedKernel(Kernel):
    def __init__(
        self,
        name: str,
        parameter_names: Sequence[str],
        backend: Callable[[], str],
        specialize: Callable[[tuple[Type, ...]], Kernel],
    ) -> None:
        from translator.frontend.python.arguments import type_of, type_with_strides

        super().__init__(name, parameter_names)
        self._type_of, self._type_with_strides = type_of, type_with_strides
        self._choose_backend = backend
        self._specialize = specialize
        self._translating = threading.Lock()
        self._by_types: dict[tuple[Type, ...], TypedKernel] = {}
        self._by_layout: dict[object, TypedKernel] = {}

    @property
    def backend(self) -> str:
        return self._choose_backend()

    @property
    def built(self) -> list[Built]:
        return [each for kernel in dict.fromkeys(self._by_types.values()) for each in kernel.built]

    def launch(self, grid: Dim3, block: Dim3, arguments: tuple[Any, ...], shared_bytes: int = 0) -> None:
        kernel = self.specialized(arguments)
        kernel.launch_in_full(grid, block, arguments, shared_bytes)
        self._take_shortcut(kernel, arguments)

    def specialized(self, arguments: tuple[Any, ...]) -> TypedKernel:
        self._check_count(arguments)
        try:
            # A dtype and a rank decide an array's type, and are much quicker to look up.
            layout = tuple(
                [(each.dtype, each.ndim) if getattr(each, "ndim", 0) else self._type_of(each) for each in arguments]
            )
            if kernel := self._by_layout.get(layout):
                return kernel
            types = tuple([self._type_of(argument) for argument in arguments])
        except (TypeError, AttributeError) as error:
            raise ArgumentError(f"{self.name}: {error}") from None
        kernel = self._for_types(types, arguments)
        if kernel.function.reads_strides:
            tests = [partial(needs_view, name) for name in self.parameter_names]
            return self._for_types(tuple(map(self._type_with_strides, arguments, tests)), arguments)
        return self._by_layout.setdefault(layout, kernel)

    def _take_shortcut(self, kernel: TypedKernel, sample: tuple[Any, ...]) -> None:
        """Sends later arguments straight to the kernel, if they have the forms of these, for which it has just run."""
        shortcut = kernel.shortcut(sample)
        if shortcut and shortcut not in self._shortcuts:
            with self._translating:
                if kernel in self._by_types.values():  # Another thread may have translated it again.
                    self._try_first(shortcut)

    def _translate_again(self) -> None:
        """If a translation fails, all the earlier ones stay."""
        with self._translating:
            fresh = {types: self._specialize(types).specialized(()) for types in self._by_types}
            self._by_types, self._by_layout, self._shortcuts = fresh, {}, ()

    def _for_types(self, types: tuple[Type, ...], arguments: tuple[Any, ...]) -> TypedKernel:
        with self._translating:
            if types not in self._by_types:
                self._by_types[types] = self._specialize(types).specialized(arguments)
        return self._by_types[types]
