"""What host names can stand for, besides numbers, strings, tuples and NumPy's own objects."""

import re
from dataclasses import dataclass
from typing import Self

from translator.frontend.python.host.outline import Definition
from translator.frontend.python.types import (
    BFLOAT16,
    BY_DTYPE,
    COMPLEX128,
    E4M3,
    E5M2,
    E8M0,
    NONE,
    RANDOM_STATE_FIELDS,
    record_type,
)
from translator.ir.types import BOOL, FLOAT64, INT32, INT64, UINT32, UINT64, Type

LIBRARIES = frozenset({"numba", "numba_cuda_mlir", "numpy", "cupy", "math", "cmath", "operator", "enum", "builtins"})
LIBRARIES |= {"cs2cu"}

_RESPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"^numba_cuda_mlir\b", "numba"),
        (r"^cupy\.(?!cuda\b)", "numpy."),
        (r"^(numba|cs2cu)\.cuda\b", "cuda"),
        (r"^(numba\.(core\.)?|cuda\.)types\.", "numba."),
        (r"^(numba|cuda)\.((core\.)?extending|np\.numpy_support)\.", "numba."),
        (r"^(numba|cuda)\.misc\.special\.", "numba."),
        (r"^cuda\.stubs\.", "cuda."),
        (r"^cuda\._internal\.cuda_(bf16|fp8)\b", r"cuda.\1"),
        (r"^cuda\.cache_hints\.", "cuda."),
        (r"^numpy\.math\b", "math"),
    )
]

_COMMON_NAMES: dict[str, Type] = BY_DTYPE | {"bool_": BOOL, "double": FLOAT64, "int_": INT64, "uint": UINT64}
_COMMON_NAMES |= {"intc": INT32, "uintc": UINT32, "intp": INT64, "uintp": UINT64, "longlong": INT64}
_COMMON_NAMES |= {"ulonglong": UINT64, "short": BY_DTYPE["int16"], "ushort": BY_DTYPE["uint16"]}
_NUMPY_NAMES = _COMMON_NAMES | {"half": BY_DTYPE["float16"], "single": BY_DTYPE["float32"]}
_NUMBA_NAMES = _COMMON_NAMES | {"boolean": BOOL, "b1": BOOL, "byte": BY_DTYPE["uint8"], "void": NONE, "none": NONE}
_NUMBA_NAMES |= {
    f"{name[0]}{int(bits[0]) // 8}": type for name, type in BY_DTYPE.items() if (bits := re.search(r"\d+", name))
}
_NUMBA_NAMES |= {"bfloat16": BFLOAT16}
TYPES = (
    {f"{module}.{name}": type for module in ("numba", "cuda") for name, type in _NUMBA_NAMES.items()}
    | {f"numpy.{name}": type for name, type in _NUMPY_NAMES.items()}
    | {"builtins.int": INT64, "builtins.float": FLOAT64, "builtins.bool": BOOL, "builtins.complex": COMPLEX128}
    | {"cuda.bf16.bfloat16": BFLOAT16, "cuda.bf16.nv_bfloat16": BFLOAT16}
    | {f"cuda.fp8.{type.source_name}": type for type in (E4M3, E5M2, E8M0)}
    | {f"cuda.random.xoroshiro128p_{name}": record_type(RANDOM_STATE_FIELDS, False) for name in ("type", "dtype")}
)


@dataclass(frozen=True, slots=True, repr=False)
class Symbol:
    """A name in a library, in one standard spelling however it was imported: `cuda.grid`, `numba.float32`."""

    name: str

    @classmethod
    def spelled(cls, name: str) -> Self:
        for pattern, replacement in _RESPELLINGS:
            name = pattern.sub(replacement, name)
        return cls(name)

    def __repr__(self) -> str:
        return self.name.removeprefix("builtins.")


@dataclass(frozen=True, slots=True)
class Signature:
    parameters: tuple[Type, ...]
    result: Type | None = None


@dataclass(frozen=True, slots=True)
class Jit:
    """A decorator that compiles a function, with its options."""

    is_device: bool = False
    signatures: tuple[Signature, ...] = ()
    inline: bool = False
    is_debug: bool = False
    is_fast_math: bool = False


@dataclass(frozen=True, slots=True, repr=False)
class SourceFunction:
    """A `def`. Without a `jit`, it is host code."""

    definition: Definition
    jit: Jit | None = None

    def __repr__(self) -> str:
        return self.definition.span.text


@dataclass(frozen=True, slots=True)
class DeviceArray:
    """An array that the host put on the device. Its contents may change, so only its shape is a constant."""

    shape: tuple[int, ...]

    def __len__(self) -> int:
        return self.shape[0]


@dataclass(eq=False, slots=True)
class CapturedArray:
    """A device array of the running program that a live function names."""

    array: object
    type: Type


def as_type(value: object) -> Type | None:
    """The type that a value names."""
    if isinstance(value, Symbol):
        return TYPES.get(value.name)
    return value if isinstance(value, Type) else None
