"""A kernel as Python sees it: `kernel[grid, block](arguments)`."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple, NoReturn

from translator.analysis.accesses import Accesses
from translator.ir.depth import with_deep_stack
from translator.ir.device import Dim3
from translator.ir.reach import Reach
from translator.ir.symbols import Function, Global
from translator.run.arguments.marshal import Marshaller
from translator.run.arguments.readback import read_back
from translator.run.backends.base import Backend, Shortcut
from translator.support.errors import ArgumentError
from translator.support.shape import launch_shape

_REMEMBERED_SHAPES = 256


class Kernel(ABC):
    def __init__(self, name: str, max_block_threads: int | None = None) -> None:
        self.name = name
        self._max_block_threads = max_block_threads
        self._launchers: dict[object, Callable[..., None]] = {}

    @abstractmethod
    def launch(self, grid: Dim3, block: Dim3, arguments: tuple[Any, ...]) -> None: ...

    @abstractmethod
    def specialized(self, arguments: tuple[Any, ...]) -> TypedKernel:
        """The translation of this kernel that takes these arguments."""

    def __getitem__(self, shape: tuple[Any, Any]) -> Callable[..., None]:
        try:
            return self._launchers[shape]
        except (KeyError, TypeError):
            pass
        if not isinstance(shape, tuple) or len(shape) != 2:
            self()
        grid, block = launch_shape(*shape, self._max_block_threads)
        launch = self.launch

        def launcher(*arguments: Any) -> None:
            launch(grid, block, arguments)

        launcher.__qualname__ = self.name  # For Python's own complaint about a keyword argument.
        if len(self._launchers) >= _REMEMBERED_SHAPES:
            self._launchers.clear()
        if all(isinstance(size, int | tuple) for size in shape):
            self._launchers[shape] = launcher
        return launcher

    def __call__(self, *arguments: object) -> NoReturn:
        raise ArgumentError(f"a launch takes a grid and a block: module['{self.name}'][grid, block](...)")

    def __repr__(self) -> str:
        return f"<kernel {self.name}>"


class _Needs(NamedTuple):
    is_written: list[bool]
    """For each parameter."""
    late_constants: list[Global]
    """Constant memory that must be bound first."""


class TypedKernel(Kernel):
    """A kernel whose parameter types are known. It checks a launch's arguments and hands them to a back end."""

    def __init__(self, function: Function, backend: Backend, bound_constants: set[Global]) -> None:
        super().__init__(function.name, function.max_block_threads)
        self.function = function
        self._backend = backend
        self._bound_constants = bound_constants
        self._shortcut: Shortcut | None = None

    def launch(self, grid: Dim3, block: Dim3, arguments: tuple[Any, ...]) -> None:
        if self._shortcut and self._shortcut(grid, block, arguments):
            return
        self._check_count(arguments)
        self._check_constants()
        marshaller = Marshaller(self._backend)
        try:
            for parameter, value, is_written in zip(
                self.function.parameters, arguments, self.written_parameters, strict=True
            ):
                marshaller.add(parameter.type, value, parameter.name, is_written=is_written)
            laid_out = marshaller.arguments()
        except ArgumentError as error:
            raise ArgumentError(f"{self.name}: {error}") from None
        self._backend.launch(self.function, grid, block, laid_out)
        read_back(marshaller)
        # The shortcut does not check that constants are bound, so it is enabled only after one full launch.
        self._shortcut = self._shortcut or self._backend.shortcut(self.function, self.written_parameters)

    def specialized(self, arguments: tuple[Any, ...]) -> TypedKernel:
        return self

    @property
    def written_parameters(self) -> list[bool]:
        return self._needs.is_written

    def _check_count(self, arguments: tuple[Any, ...]) -> None:
        names = [parameter.name for parameter in self.function.parameters]
        if len(arguments) != len(names):
            message = f"{self.name}({', '.join(names)}) takes {len(names)} argument{'' if len(names) == 1 else 's'}"
            missing = f"; '{names[len(arguments)]}' is missing" if len(arguments) < len(names) else ""
            raise ArgumentError(f"{message}, not {len(arguments)}{missing}")

    def _check_constants(self) -> None:
        for symbol in self._needs.late_constants:
            if symbol not in self._bound_constants:
                raise ArgumentError(
                    f"{self.name} reads the constant array '{symbol.name}', which has no value yet; "
                    f"call module.set_constant('{symbol.name}', array) first"
                )

    @cached_property
    @with_deep_stack
    def _needs(self) -> _Needs:
        accesses = Accesses([self.function])
        is_opaque = self.function.external is not None
        written = [is_opaque or accesses.writes_through(parameter) for parameter in self.function.parameters]
        return _Needs(written, [symbol for symbol in Reach([self.function]).globals if symbol.shape is None])
