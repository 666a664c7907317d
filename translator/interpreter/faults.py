"""The exception with which the interpreter stops a launch when it finds a bug."""

from typing import NamedTuple

from translator.support.diagnostics import Diagnostic
from translator.support.errors import LaunchError


class Overrun(NamedTuple):
    """Describes an index that is out of range, so that input inference can try again with a larger array."""

    array: str
    """The argument, constant, or shared or local array that owns the memory."""
    axis: int
    furthest: int
    """The index that lies furthest outside."""
    extent: int
    is_shared: bool = False
    block: int = 0
    """The number of the first thread block that goes out of range."""


class KernelFault(LaunchError):
    """A bug in the kernel or its inputs. The first diagnostic is the error, and any others are notes on it."""

    def __init__(self, *diagnostics: Diagnostic, overrun: Overrun | None = None, is_overwrite: bool = False) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = list(diagnostics)
        self.overrun = overrun
        self.is_overwrite = is_overwrite
        """Whether the fault is a race between two plain stores."""
        self.is_never_written = False
        """Whether the fault is a read of a shared array in which nothing at all has been stored."""
        self.is_stuck = False
        """Whether the fault is a loop that is sure never to end."""
        self.is_shared_race = False
        """Whether the fault is a race in shared memory."""

    @property
    def code(self) -> str:
        return self.diagnostics[0].code

    def __str__(self) -> str:
        return "\n".join(str(diagnostic) for diagnostic in self.diagnostics)
