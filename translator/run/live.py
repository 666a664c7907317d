"""A kernel that is made from a function of the running program."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, update_wrapper
from inspect import CO_VARARGS, signature
from types import FunctionType
from typing import Any, ClassVar, Self, TypeAlias, TypeVar

from translator import pipeline
from translator.frontend.python.live.frontend import LiveProgram, declared_types, read_function
from translator.frontend.python.live.functions import Jitted, as_jitted
from translator.frontend.python.live.sources import remember_source
from translator.ir.device import Dim3
from translator.ir.types import Type
from translator.pipeline import Translation
from translator.run.arguments.hints import ArgHint, prepared
from translator.run.arguments.scalars import as_declared
from translator.run.backends import nvrtc
from translator.run.kernel import Kernel
from translator.run.listing import Built
from translator.run.loading import loader, refuse_bad_arguments, runnable_backend
from translator.run.module import LoadedModule
from translator.run.untyped import UntypedKernel
from translator.support.errors import ArgumentError
from translator.support.options import Options

T = TypeVar("T")
Observer: TypeAlias = Callable[["LiveKernel", Dim3, Dim3, tuple[Any, ...], int], None]
"""Takes what `launch` takes, before the launch."""

_Counts: TypeAlias = int | dict[tuple[Type, ...], int]


class _BySignature(dict[tuple[Type, ...], T]):
    """Its keys are the types of a kernel's parameters, which may also be given as a signature."""

    def __init__(self, jitted: Jitted, items: dict[tuple[Type, ...], T]) -> None:
        super().__init__(items)
        self._jitted = jitted

    def __missing__(self, signature: object) -> T:
        [types] = declared_types(replace(self._jitted, signatures=[signature]))
        if types not in self:
            raise KeyError(signature)
        return self[types]


class LiveKernel(UntypedKernel):
    """Nothing is translated until the first launch. Other kernels may call it as a device function."""

    observers: ClassVar[list[Observer]] = []
    """Each is told at least of the first launch with each list of types."""

    def __init__(self, jitted: Jitted, backend: Callable[[], str], options: Options) -> None:
        function = jitted.function
        update_wrapper(self, function, updated=())
        parameters = signature(function, follow_wrapped=False).parameters
        super().__init__(function.__name__, list(parameters), cache(lambda: runnable_backend(backend())), self._load)
        self._defaults = {name: each.default for name, each in parameters.items() if each.default is not each.empty}
        self.jitted = jitted
        self.py_func = function
        self.extensions: list[Any] = list(jitted.options.get("extensions") or ())
        """Each has a `prepare_args` method, which may replace any argument of a launch."""
        self._options = replace(options, fast_math=options.fast_math or jitted.options.get("fastmath") is True)
        self._loaded: dict[tuple[Type, ...], Kernel] = {}
        remember_source(function)
        jitted.freeze()

    @property
    def built(self) -> list[Built]:
        if self._loaded or not self.jitted.signatures or self.jitted.options.get("device"):
            return super().built
        translations = [self._translate(types, self._options) for types in declared_types(self.jitted)]
        return [Built(each.module.kernels[0], each) for each, _ in translations]

    @property
    def overloads(self) -> dict[tuple[Type, ...], Kernel]:
        """The kernel for each declared signature, or else for each list of types that it has been given."""
        declared: dict[tuple[Type, ...], Kernel] = {
            types: self._for_types(types, ()) for types in declared_types(self.jitted)
        }
        return _BySignature(self.jitted, declared or self._loaded)

    @property
    def signatures(self) -> list[tuple[Type, ...]]:
        return list(self.overloads)

    def inspect_asm(self, signature: object = None) -> str | dict[tuple[Type, ...], str]:
        """The PTX for one of `overloads`, or else for each. It needs NVRTC, but no GPU."""
        if signature is None:
            return _BySignature(self.jitted, {types: _ptx_of(kernel) for types, kernel in self.overloads.items()})
        return _ptx_of(self.overloads[signature])  # type: ignore[index]

    def get_regs_per_thread(self, signature: object = None) -> _Counts:
        return self._counts("registers", signature)

    def get_local_mem_per_thread(self, signature: object = None) -> _Counts:
        return self._counts("local_bytes", signature)

    def get_shared_mem_per_block(self, signature: object = None) -> _Counts:
        return self._counts("shared_bytes", signature)

    def get_const_mem_size(self, signature: object = None) -> _Counts:
        return self._counts("constant_bytes", signature)

    def get_max_threads_per_block(self, signature: object = None) -> _Counts:
        return self._counts("max_block_threads", signature)

    def _counts(self, resource: str, signature: object) -> _Counts:
        """One number for a signature, or if only one is declared. Otherwise a number for each of `overloads`."""
        counts = {
            types: getattr(kernel.specialized(()).resources, resource) for types, kernel in self.overloads.items()
        }
        if signature is None and len(self.jitted.signatures) == 1:
            [signature] = counts
        by_signature = _BySignature[int](self.jitted, counts)
        return by_signature if signature is None else by_signature[signature]  # type: ignore[index]

    def launch(self, grid: Dim3, block: Dim3, arguments: tuple[Any, ...], shared_bytes: int = 0) -> None:
        afterwards: list[Callable[[], object]] = []
        arguments = given = tuple([prepared(each, self.extensions, afterwards) for each in arguments])
        if self.jitted.signatures:
            parameters = self.specialized(arguments).function.parameters
            arguments = tuple(
                [as_declared(each.type, value) for each, value in zip(parameters, arguments, strict=False)]
            )
        for observer in self.observers:
            observer(self, grid, block, arguments, shared_bytes)
        kernel = self.specialized(arguments)
        kernel.launch_in_full(grid, block, arguments, shared_bytes)
        if self.extensions:
            self._shortcuts = ()  # They would pass the extensions by.
        else:
            self._take_shortcut(kernel, given)
        for action in afterwards:
            action()

    def configure(
        self, griddim: object, blockdim: object, stream: object = 0, sharedmem: int = 0
    ) -> Callable[..., None]:
        """Numba's other spelling of the brackets."""
        return self[griddim, blockdim, stream, sharedmem]

    def specialize(self, *arguments: Any) -> Self:
        """Translates and compiles the kernel for these arguments now, without launching it."""
        self.specialized(tuple([prepared(each, self.extensions, []) for each in self._in_order(arguments, {})]))
        return self

    def recompile(self) -> None:
        """Translates it again for the types that it has been given, with the values that its names have now."""
        earlier = self.jitted.frozen, self._loaded
        self.jitted.frozen, self._loaded = None, {}
        try:
            self.jitted.freeze()
            self._translate_again()
        except BaseException:
            self.jitted.frozen, self._loaded = earlier
            raise

    def __reduce__(self) -> str:
        """It is pickled by name, as a function is."""
        return self.py_func.__qualname__

    def _captured_for(self, arguments: tuple[Any, ...]) -> tuple[object, ...]:
        if self.extensions or any(isinstance(each, ArgHint) for each in arguments):
            # Only preparing them would tell. A launch is ordered against an object of any unknown class.
            return (object(),)
        return self.specialized(arguments).captured

    def _check_count(self, arguments: tuple[Any, ...]) -> None:
        # The translation refuses `*args`, which says more than a count would.
        if not self.py_func.__code__.co_flags & CO_VARARGS:
            super()._check_count(arguments)

    def _load(self, given: tuple[Type, ...]) -> Kernel:
        if self.jitted.options.get("device"):
            raise ArgumentError(f"'{self.name}' is a device function, which only a kernel can call")
        factory, options = loader(self.backend, self._options)
        translation, program = self._translate(given, options)
        [function] = translation.module.kernels
        # Arguments of several types may be converted to one declared signature.
        own = function.parameters[: len(self.parameter_names)]
        passed = tuple(each.type for each in own) if self.jitted.signatures else given
        if passed not in self._loaded:
            kernel = LoadedModule(translation, factory)[function.name].specialized(())
            kernel.capture(program.captured, program.failures)
            self._loaded[passed] = kernel
        return self._loaded[passed]

    def _translate(self, given: tuple[Type, ...], options: Options) -> tuple[Translation, LiveProgram]:
        program = pipeline.read_with(lambda: read_function(self.jitted, given, options.precision), self.name, options)
        refuse_bad_arguments(program)
        assert isinstance(program, LiveProgram)
        return pipeline.build(program, options), program


def _ptx_of(kernel: Kernel) -> str:
    return nvrtc.compile_ptx(kernel.built[0].translation)


def live_kernel(function: object, backend: str, options: Options) -> LiveKernel:
    jitted = Jitted(function) if isinstance(function, FunctionType) else as_jitted(function)
    if jitted is None:
        raise ArgumentError(f"a kernel is made from a function or a Numba dispatcher, not from {function!r}")
    if unused := [name for name in ("defines", "classes", "kernels", "soa", "signatures") if getattr(options, name)]:
        raise ArgumentError(f"the option '{unused[0]}' is for files, and not for a live function")
    return LiveKernel(jitted, lambda: backend, options)
