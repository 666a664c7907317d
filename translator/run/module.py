"""What `load` returns: kernels to launch, struct dtypes and constant memory."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from translator.ir.depth import with_deep_stack
from translator.ir.reach import Reach
from translator.ir.symbols import Global
from translator.ir.types import EnumType, StructType, holds_references
from translator.pipeline import Translation
from translator.run.arguments.dtypes import dtype_of
from translator.run.arguments.marshal import Marshaller
from translator.run.backends.base import BackendFactory
from translator.run.kernel import Kernel, TypedKernel
from translator.run.listing import as_markdown, cuda_of
from translator.run.soa import SplitKernel
from translator.support.diagnostics import Diagnostic
from translator.support.errors import ArgumentError, UnknownNameError
from translator.support.memory import Reference
from translator.support.names import ends_with_name

T = TypeVar("T")

_NOTHING_BUILT = "// Nothing has been built yet. A kernel with no signature is translated at its first launch.\n"


class LoadedModule:
    """`module["Add"][grid, block](a, b, c)` launches a kernel, and so does `module.Add[grid, block](a, b, c)`."""

    def __init__(
        self, translation: Translation, factory: BackendFactory, untyped: Mapping[str, Kernel] | None = None
    ) -> None:
        self._translation = translation
        self._backend = factory(translation)
        self._bound: set[Global] = set()
        self._kernels: dict[str, Kernel] = {
            kernel.name: TypedKernel(kernel, translation, self._backend, self._bound)
            for kernel in translation.module.kernels
        }
        for split in translation.sources:
            self._kernels[split.name] = SplitKernel(split, translation, self._backend, self._bound)
        self._kernels.update(untyped or {})

    @property
    def backend(self) -> str:
        """The back end's name; never "auto"."""
        return self._backend.name

    @property
    def kernels(self) -> list[str]:
        return list(self._kernels)

    @property
    def cuda(self) -> str:
        """The .cu of the kernels. One with no signature is there for the types launched so far."""
        built = [each for kernel in self._kernels.values() for each in kernel.built]
        return cuda_of(built) or (_NOTHING_BUILT if self._kernels else self._translation.cuda)

    @property
    def diagnostics(self) -> list[Diagnostic]:
        return self._translation.diagnostics

    def __getitem__(self, name: str) -> Kernel:
        try:
            return self._kernels[name]
        except KeyError:
            raise _unknown("kernel", name, self._kernels) from None

    def __getattr__(self, name: str) -> Kernel:
        if "_kernels" not in vars(self):
            raise AttributeError(name)
        return self[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._kernels)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._kernels]

    def __repr__(self) -> str:
        return f"<cs2cu module on {self.backend}: {', '.join(self._kernels)}>"

    def _repr_markdown_(self) -> str | None:
        return as_markdown(self.cuda)

    def dtype(self, name: str) -> np.dtype[Any]:
        """The NumPy dtype of a struct or an enum that the kernels use."""
        structs = [(struct.source_name, struct.name, struct) for struct in self._reach.structs]
        enums = [(enum.name, enum.name, enum) for enum in self._reach.enums]
        types: list[tuple[str, str, StructType | EnumType]] = [*structs, *enums]
        type = _find("struct", name, types)
        if holds_references(type):
            raise ArgumentError(f"{name} refers to other memory, so it has no dtype; pass a dict or a dataclass")
        return dtype_of(type)

    def set_constant(self, name: str, value: object) -> None:
        """Copies a value into constant memory. A field declared with no size takes that of the array."""
        symbol = self._find_constant(name)
        marshaller = Marshaller(self._backend, copy_all=True)
        marshaller.add(symbol.type, value, name, is_written=False)
        arguments = marshaller.arguments()
        given = arguments.values[0]
        if symbol.shape and isinstance(given, Reference) and given.extents != symbol.shape:
            raise ArgumentError(f"'{name}' must have shape {symbol.shape}, not {given.extents}")
        self._backend.set_constant(symbol, arguments)
        self._bound.add(symbol)

    def _find_constant(self, name: str) -> Global:
        symbols = [symbol for symbol in self._reach.globals if symbol.host_writable]
        return _find("constant", name, [(f"{s.scope}.{s.name}".lstrip("."), s.name, s) for s in symbols])

    @cached_property
    def _reach(self) -> Reach:
        module = self._translation.module
        return with_deep_stack(Reach)([*module.kernels, *self._translation.sources.values()], module.globals)


def _find(kind: str, name: str, candidates: list[tuple[str, str, T]]) -> T:
    """Looks up a name that a user typed. Each candidate is (qualified name, short name, item)."""
    found = [entry for entry in candidates if entry[0] == name]
    found = found or [entry for entry in candidates if ends_with_name(entry[0], name) or entry[1] == name]
    if not found:
        raise _unknown(kind, name, [short for _, short, _ in candidates])
    if len(found) > 1:
        raise UnknownNameError(f"'{name}' could be {' or '.join(qualified for qualified, _, _ in found)}; say which")
    return found[0][2]


def _unknown(kind: str, name: str, known: Iterable[str]) -> UnknownNameError:
    return UnknownNameError(f"there is no {kind} '{name}'; the module has {', '.join(known) or 'none'}")
