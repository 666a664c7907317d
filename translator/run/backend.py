"""What a back end does. Its arguments arrive checked, and laid out as `ir/layout.py` says."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeAlias

from translator.errors import ArgumentError
from translator.ir.symbols import Function, Global
from translator.run.memory import Arguments
from translator.run.shape import Dim3

if TYPE_CHECKING:
    from translator.pipeline import Translation

Shortcut: TypeAlias = Callable[[Dim3, Dim3, tuple[Any, ...]], bool]
"""Launches on the user's own arguments, or does nothing and returns False."""


class Backend(ABC):
    """Runs the kernels of one translation, which its constructor takes."""

    name: str
    takes_device_arrays = False
    last_run: Function | None = None
    """What the launch plan chose last: a kernel or one of its variants."""

    @abstractmethod
    def launch(self, kernel: Function, grid: Dim3, block: Dim3, arguments: Arguments) -> None:
        """Runs a kernel, leaving the results in the arguments' memory and what it prints on `sys.stdout`.

        Raises LaunchError if the kernel stops early. All constant memory that it reads is bound.
        """

    @abstractmethod
    def set_constant(self, symbol: Global, arguments: Arguments) -> None:
        """Sets constant memory to the one value in `arguments`, a private copy that the back end may keep."""

    def shortcut(self, kernel: Function) -> Shortcut | None:
        """A quicker way to launch on the commonest arguments, if there is one."""
        return None


BackendFactory: TypeAlias = "Callable[[Translation], Backend]"


def choose_backend(name: str) -> str:
    """The name itself, or what `auto` stands for on this machine."""
    if name != "auto":
        return name
    from translator.run.gpu.device import why_no_gpu

    return "cpu" if why_no_gpu() else "gpu"


def backend_factory(name: str) -> BackendFactory:
    """Imports only the back end that is asked for."""
    match choose_backend(name):
        case "gpu":
            from translator.run.gpu.backend import GpuBackend

            return GpuBackend
        case "cpu":
            from translator.run.cpu.backend import CpuBackend

            return CpuBackend
        case "reference":
            from translator.run.reference.backend import ReferenceBackend

            return ReferenceBackend
    raise ArgumentError(f"there is no back end {name!r}; choose auto, gpu, cpu or reference")
