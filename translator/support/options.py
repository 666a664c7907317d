"""The choices that shape a translation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike

from translator.ir.types import Type
from translator.support.errors import ArgumentError


@dataclass(kw_only=True)
class Options:
    optimize: bool = False
    defines: Sequence[str] = ()
    """C# preprocessor symbols."""
    classes: Sequence[str] = ()
    """Only the kernels of these classes, each given by its bare or qualified name."""
    kernels: Sequence[str] = ()
    """Only these kernels."""
    strict_float: bool = False
    fast_math: bool = False
    """Use CUDA's approximations for single-precision functions and division."""
    line_directives: bool = False
    soa: Sequence[str] = ()
    """Structs whose arrays are passed as one array for each field."""
    signatures: Mapping[str, str | tuple[Type, ...]] = field(default_factory=dict)
    """Parameter types of Python kernels, by name. The name "" stands for every kernel that has none."""
    precision: int = 64
    include_folders: Sequence[str | PathLike[str]] = ()
    """Where to look first for hand-written CUDA."""

    def __post_init__(self) -> None:
        # A lone string is one name, not a sequence of letters.
        for name in ("defines", "classes", "kernels", "soa"):
            given = getattr(self, name)
            setattr(self, name, (given,) if isinstance(given, str) else tuple(given))
        if isinstance(self.include_folders, str | PathLike):
            self.include_folders = (self.include_folders,)
        if isinstance(self.signatures, str):
            self.signatures = {"": self.signatures}
        if self.precision not in (32, 64):
            raise ArgumentError(f"precision must be 32 or 64, not {self.precision!r}")
