"""The interface of a back end. Its arguments arrive already checked, and laid out as `ir/layout.py` says."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

from translator.ir.device import WARP_SIZE, Dim3
from translator.ir.symbols import Function, Global
from translator.pipeline import Translation
from translator.support.errors import BackendError
from translator.support.memory import Arguments

Shortcut: TypeAlias = Callable[[Dim3, Dim3, tuple[Any, ...], int], bool]
"""A fast path that launches directly on the user's arguments and shared bytes, or does nothing and returns False."""

_RESIDENT_THREADS = 8192


class Resources(NamedTuple):
    registers: int
    """For each thread, as is `local_bytes`."""
    local_bytes: int
    shared_bytes: int
    """For each block, without the dynamic shared memory that a launch adds."""
    constant_bytes: int
    max_block_threads: int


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

    def shortcut(self, kernel: Function, is_written: list[bool]) -> Shortcut | None:
        """A quicker way to launch on the commonest arguments, if there is one. `is_written` is by parameter."""
        return None

    def local_bytes(self, function: Function) -> int:
        """The local memory that each GPU thread of a kernel or variant takes."""
        return 0

    def resources(self, kernel: Function) -> Resources:
        raise BackendError(
            f"only a GPU can count a kernel's registers and memory, and this is the {self.name} back end"
        )

    def resident_blocks(self, kernel: Function, threads: int, shared_bytes: int) -> int:
        """How many blocks a cooperative launch should have at most. Without a GPU, those of a small one."""
        return max(1, _RESIDENT_THREADS // max(threads, WARP_SIZE))

    def is_capturing(self) -> bool:
        """Whether launches are now being recorded into a CUDA graph, during which nothing may be loaded."""
        return False


BackendFactory: TypeAlias = Callable[[Translation], Backend]
