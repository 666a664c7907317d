"""A kernel as Python sees it: `kernel[grid, block](arguments)`."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from copy import copy
from functools import cached_property, lru_cache
from math import prod
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn

from translator.analysis.accesses import Accesses
from translator.ir.abi import passed_types
from translator.ir.depth import with_deep_stack
from translator.ir.device import MAX_COOPERATIVE_THREADS, Dim3
from translator.ir.launch_needs import launch_needs
from translator.ir.reach import Reach
from translator.ir.symbols import Function, Global
from translator.pipeline import Translation
from translator.run.arguments.marshal import Marshaller
from translator.run.arguments.readback import read_back
from translator.run.backends.base import Backend, Chooser, Resources
from translator.run.backends.gpu import streams
from translator.run.backends.gpu.forms import Form, forms_of
from translator.run.backends.gpu.shortcut import Shortcut, make_shortcut
from translator.run.configuration import Configuration, configuration_of, is_constant, one_thread_each
from translator.run.listing import Built, as_markdown, cuda_of
from translator.support.errors import ArgumentError, LaunchError

if TYPE_CHECKING:
    from translator.frontend.python.lowering.failures import Failures

_REMEMBERED_SHAPES = 256
_REMEMBERED_SHORTCUTS = 16


class Kernel(ABC):
    def __init__(self, name: str, parameter_names: Sequence[str], max_block_threads: int | None = None) -> None:
        self.name = name
        self.parameter_names = parameter_names
        self._defaults: dict[str, Any] = {}
        self._max_block_threads = max_block_threads
        self._launchers: dict[object, Callable[..., None]] = {}
        self._shortcuts: tuple[Shortcut, ...] = ()
        """Those for the forms of arguments that have lately gone the long way, the newest first."""

    @abstractmethod
    def launch(self, grid: Dim3, block: Dim3, arguments: tuple[Any, ...], shared_bytes: int = 0) -> None: ...

    @abstractmethod
    def specialized(self, arguments: tuple[Any, ...]) -> TypedKernel:
        """The translation of this kernel that takes these arguments."""

    @property
    @abstractmethod
    def backend(self) -> str:
        """The back end's name; never "auto"."""

    @property
    @abstractmethod
    def built(self) -> list[Built]:
        """One for each list of argument types that the kernel has been translated for."""

    @property
    def cuda(self) -> str:
        """A standalone .cu with this kernel, for the types launched so far."""
        return cuda_of(self.built)

    def __getitem__(self, given: tuple[Any, ...]) -> Callable[..., None]:
        try:
            return self._launchers[given]
        except (KeyError, TypeError):
            pass
        if not isinstance(given, tuple) or not 2 <= len(given) <= 4:
            self()
        launcher = self._launcher(configuration_of(given, self._max_block_threads))
        if is_constant(given):
            self._remember(given, launcher)
        return launcher

    def forall(self, ntasks: int, tpb: int = 0, stream: object = 0, sharedmem: int = 0) -> Callable[..., None]:
        """Launches at least `ntasks` threads, in blocks of `tpb`. The parameters have Numba's names."""
        key = "forall", ntasks, tpb, stream, sharedmem
        try:
            return self._launchers[key]
        except (KeyError, TypeError):
            pass
        launcher = self[*one_thread_each(ntasks, tpb, self._max_block_threads), stream, sharedmem]
        if is_constant(key[1:]):
            self._remember(key, launcher)
        return launcher

    def __call__(self, *arguments: object, **keywords: object) -> NoReturn:
        raise ArgumentError(f"a launch takes a grid and a block: {self.name}[grid, block](...)")

    def __repr__(self) -> str:
        return f"<kernel {self.name}>"

    def _repr_markdown_(self) -> str | None:
        return as_markdown(self.cuda)

    def _remember(self, key: object, launcher: Callable[..., None]) -> None:
        if len(self._launchers) >= _REMEMBERED_SHAPES:
            self._launchers.clear()
        self._launchers[key] = launcher

    def _launcher(self, configuration: Configuration) -> Callable[..., None]:
        def launch(*arguments: Any, **keywords: Any) -> None:
            if keywords or (self._defaults and len(arguments) < len(self.parameter_names)):
                arguments = self._in_order(arguments, keywords)
            for shortcut in self._shortcuts:
                if shortcut(configuration, arguments):
                    return
            self._launch_the_long_way(configuration, arguments)

        def launch_nothing(*arguments: Any, **keywords: Any) -> None:
            self._check_count(self._in_order(arguments, keywords))

        return launch_nothing if 0 in configuration.grid else launch

    def _launch_the_long_way(self, configuration: Configuration, arguments: tuple[Any, ...]) -> None:
        on_stream: AbstractContextManager[None] = nullcontext()
        if configuration.stream and self.backend == "gpu":
            on_stream = streams.working_on(configuration.stream, arguments + self._captured_for(arguments))
        with on_stream:
            self.launch(configuration.grid, configuration.block, arguments, configuration.shared_bytes)

    def _try_first(self, shortcut: Shortcut | None) -> None:
        if shortcut:
            others = [each for each in self._shortcuts if each is not shortcut]
            self._shortcuts = (shortcut, *others)[:_REMEMBERED_SHORTCUTS]

    def _captured_for(self, arguments: tuple[Any, ...]) -> tuple[object, ...]:
        """The device arrays that a launch with these arguments reaches by name."""
        return ()

    def _in_order(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> tuple[Any, ...]:
        names = self.parameter_names
        later = names[len(arguments) :] if keywords or self._defaults else ()
        for keyword in keywords:
            if keyword not in later:
                problem = f"is given '{keyword}' twice" if keyword in names else f"has no parameter '{keyword}'"
                raise ArgumentError(f"{self.name}({', '.join(names)}) {problem}")
        named = self._defaults | keywords
        for name in later:
            if name not in named:
                raise ArgumentError(f"{self.name}({', '.join(names)}) needs an argument for '{name}'")
        return (*arguments, *[named[name] for name in later])

    def _check_count(self, arguments: tuple[Any, ...]) -> None:
        names = self.parameter_names
        if len(arguments) != len(names):
            message = f"{self.name}({', '.join(names)}) takes {len(names)} argument{'' if len(names) == 1 else 's'}"
            missing = f"; '{names[len(arguments)]}' is missing" if len(arguments) < len(names) else ""
            raise ArgumentError(f"{message}, not {len(arguments)}{missing}")


class _Needs(NamedTuple):
    is_written: list[bool]
    """For each parameter."""
    late_constants: list[Global]
    """Constant memory that must be bound first."""


class TypedKernel(Kernel):
    """A kernel whose parameter types are known. It checks a launch's arguments and hands them to a back end."""

    def __init__(self, function: Function, translation: Translation, backend: Backend, bound: set[Global]) -> None:
        """`bound` is the constant memory that has been set."""
        super().__init__(function.name, [each.name for each in function.parameters], function.max_block_threads)
        self.function = function
        self.translation = translation
        self._backend = backend
        self._bound_constants = bound
        self.captured: tuple[object, ...] = ()
        self._failures: Failures | None = None
        self._shortcut_for = lru_cache(4 * _REMEMBERED_SHORTCUTS)(self._make_shortcut)

    @property
    def names_device_arrays(self) -> bool:
        return len(self.captured) > bool(self._failures)

    def capture(self, arrays: tuple[object, ...], failures: Failures | None = None) -> None:
        """From now on, every launch passes these for the last parameters."""
        self.captured, self._failures = arrays, failures
        self.parameter_names = self.parameter_names[: len(self.function.parameters) - len(arrays)]

    def launch(self, grid: Dim3, block: Dim3, arguments: tuple[Any, ...], shared_bytes: int = 0) -> None:
        self.launch_in_full(grid, block, arguments, shared_bytes)
        self._try_first(self.shortcut(arguments))

    def launch_in_full(self, grid: Dim3, block: Dim3, arguments: tuple[Any, ...], shared_bytes: int) -> None:
        self._check_count(arguments)
        if not self._failures:
            self._launch(grid, block, arguments + self.captured, shared_bytes)
            return
        # Each launch has its own record, since other threads may be launching too.
        blank = self._failures.record.array
        record = copy(blank)
        self._launch(
            grid, block, (*arguments, *[record if each is blank else each for each in self.captured]), shared_bytes
        )
        self._failures.raise_recorded(record)

    def shortcut(self, sample: tuple[Any, ...]) -> Shortcut | None:
        """One for arguments like these. It checks neither types nor constants, so they must have had a full launch."""
        if self._failures or not (chooser := self._backend.chooser(self.function)):
            return None
        forms = forms_of(passed_types(self.function), sample + self.captured)
        return None if forms is None else self._shortcut_for(chooser, forms)

    def _make_shortcut(self, chooser: Chooser, forms: tuple[Form, ...]) -> Shortcut:
        return make_shortcut(self.function, self.written_parameters, self.captured, self._backend, chooser, forms)

    def _launch(self, grid: Dim3, block: Dim3, arguments: tuple[Any, ...], shared_bytes: int) -> None:
        self._check_constants()
        if self.cooperative and prod(grid) * prod(block) > MAX_COOPERATIVE_THREADS:
            raise LaunchError(f"{self.name}: no GPU can run so many blocks at once, as a barrier for the grid needs")
        marshaller = Marshaller(self._backend, may_reorder=not self.function.reads_strides)
        try:
            for parameter, value, is_written in zip(
                self.function.parameters, arguments, self.written_parameters, strict=True
            ):
                marshaller.add(parameter.type, value, parameter.name, is_written=is_written)
            laid_out = marshaller.arguments()
        except ArgumentError as error:
            raise ArgumentError(f"{self.name}: {error}") from None
        laid_out.shared_bytes = shared_bytes
        self._backend.launch(self.function, grid, block, laid_out)
        read_back(marshaller)

    def specialized(self, arguments: tuple[Any, ...]) -> TypedKernel:
        return self

    @property
    def backend(self) -> str:
        return self._backend.name

    @property
    def built(self) -> list[Built]:
        return [Built(self.function, self.translation)]

    @property
    def written_parameters(self) -> list[bool]:
        return self._needs.is_written

    @cached_property
    def cooperative(self) -> bool:
        """Whether it has a barrier for the whole grid."""
        return launch_needs(self.function).is_cooperative

    def max_cooperative_grid_blocks(self, blockdim: object, dynsmemsize: int = 0) -> int:
        """How many blocks of this shape can run at once. The names are Numba's."""
        given = configuration_of((1, blockdim, 0, dynsmemsize), self._max_block_threads)
        return self._backend.resident_blocks(self.function, prod(given.block), given.shared_bytes)

    @property
    def resources(self) -> Resources:
        """What the plain kernel takes of the current GPU. Its tuned variants may take more."""
        return self._backend.resources(self.function)

    def _captured_for(self, arguments: tuple[Any, ...]) -> tuple[object, ...]:
        return self.captured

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
