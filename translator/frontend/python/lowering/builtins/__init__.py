"""The functions and the values of Python, `math` and `cuda` that device code may use."""

from translator.frontend.python.host.symbols import LIBRARIES, TYPES, Symbol
from translator.frontend.python.lowering.builtins import (
    cuda,
    libdevice,
    maths,
    numpy_types,
    reductions,
    small_floats,
    standard,
    ufuncs,
    vectors,
)
from translator.frontend.python.lowering.builtins.table import Table
from translator.frontend.python.lowering.frame import Frame
from translator.frontend.python.lowering.host_values import constant
from translator.frontend.python.lowering.values import Array, Fleeting, Plain, Static, Strided, Value
from translator.frontend.python.types import NUMBERS
from translator.ir import build
from translator.ir import nodes as ir
from translator.ir.device import WARP_SIZE
from translator.ir.types import INT32

_FAMILIES = standard, maths, numpy_types, ufuncs, reductions, cuda, vectors, libdevice, small_floats
FUNCTIONS = Table({name: lowering for family in _FAMILIES for name, lowering in family.FUNCTIONS.items()})

_POSITIONS = {
    f"cuda.{register}.{name}": (register, axis) for register in ir.Register for axis, name in enumerate("xyz")
}
_NAMES = {*FUNCTIONS, *_POSITIONS, *small_floats.CONSTANTS, "cuda.laneid", "cuda.warpsize"}
_NAMESPACES = {name[:at] for name in _NAMES | TYPES.keys() for at, mark in enumerate(name) if mark == "."}
_NAMESPACES |= {"cupy", "sys", "sys.float_info", "numba.types", "numba.core", "numba.core.types", "cuda.types"}
EXPORTED = frozenset(_NAMES | _NAMESPACES)

_REWRITES = {
    "cuda.cg": "the one group is `cuda.cg.this_grid()`, and its one method is `sync`",
    "builtins.reversed": "count down, as in range(n - 1, -1, -1)",
    "numba.prange": "use `range`; the launch is what runs in parallel",
    "numpy.ndindex": "write one `for` over a range for each axis",
    "cuda.fp16": "use the operators and casts of float16, or a function such as `hfma` with no underscores",
    "cuda.bf16": "use the operators and casts of bfloat16, or a function such as `hfma`",
    "cuda.libdevice": "Numba's libdevice has no function of that name",
    "cuda.random": "the xoroshiro128p functions are supported",
    "numpy.random": "use the xoroshiro128p functions of numba.cuda.random",
    "random": "use the xoroshiro128p functions of numba.cuda.random",
    "numpy": "device code cannot make new arrays: use `math`, loops and cuda.local.array",
}


def symbol_value(frame: Frame, symbol: Symbol) -> Value:
    name = symbol.name
    if name in _POSITIONS:
        return Plain(ir.Position(INT32, *_POSITIONS[name], span=frame.span))
    if name == "cuda.laneid":
        return Plain(frame.intrinsic("lane_id"))
    if name == "cuda.warpsize":
        return Plain(build.literal(WARP_SIZE, INT32, frame.span))
    if name in small_floats.CONSTANTS:
        return constant(frame, small_floats.CONSTANTS[name])
    if name in EXPORTED:
        return Static(symbol)
    if name in TYPES:
        return Static(TYPES[name])
    help = next((help for prefix, help in _REWRITES.items() if f"{name}.".startswith(f"{prefix}.")), "")
    if not help and name.partition(".")[0] not in {*LIBRARIES, "cuda"}:
        help = "only modules beside this file are read; define it there, or pass it as a parameter"
    raise frame.unsupported(f"'{symbol!r}' is not supported in device code", help or "write it as a device function")


def find_method(owner: Value, name: str) -> Value | None:
    if name == "view" and isinstance(owner, Array | Strided):
        return Fleeting(".view_of_array", (owner,))
    is_array_method = name in ("reshape", "ravel", "fill", "copy", *reductions.METHODS)
    fits = isinstance(owner, Array | Strided) if is_array_method else owner.type in NUMBERS
    return Fleeting(f".{name}", (owner,)) if fits and f".{name}" in FUNCTIONS else None
