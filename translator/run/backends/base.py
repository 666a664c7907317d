"""The interface of a back end. Its arguments arrive already checked, and laid out as `ir/layout.py` says."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

from translator.ir.device import WARP_SIZE, Dim3
from translator.ir.symbols import Function, Global
from translator.pipeline import Translation
from translator.run.backends.parameters import ParameterBuffer
from translator.support.errors import BackendError
from translator.support.memory import Arguments

Ready: TypeAlias = tuple[Function, tuple[Any, ...], list[ParameterBuffer], Callable[[int, int, int], None]]
"""A launch whose plan has been followed. It is a plain tuple, which is the quickest to unpack.

It holds what will run, its added flat arguments, its buffers that no thread is using, and the call that queues it.
That call takes a stream, a filled buffer's address and 0.
"""

_RESIDENT_THREADS = 8192


class Resources(NamedTuple):
    registers: int
    """For each thread, as is `local_bytes`."""
    local_bytes: int
    shared_bytes: int
    """For each block, without the dynamic shared memory that a launch adds."""
    constant_bytes: int
    max_block_threads: int


class Chooser(NamedTuple):
    """Decides how to launch one kernel. An answer stays right, so it may be remembered."""

    choose: Callable[[int, Dim3, Dim3, int, Sequence[Any]], Ready]
    """Takes the current device, grid, block, shared bytes and flat arguments. It may raise `NotReadyError`."""
    reads: frozenset[int]
    """The positions of the only flat arguments that it looks at."""


class NotReadyError(Exception):
    """This launch must go through `Backend.launch`, which has something to build first."""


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

    def chooser(self, kernel: Function) -> Chooser | None:
        """What a shortcut needs, if the kernel may be queued without `launch`. Only `launch` can change the answer."""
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
