"""Lowers Numba's vector types, which only device code has, to named tuples.

cuda.float32x3(xy, 1)    ->    (x=float32(xy.x), y=float32(xy.y), z=float32(1))
"""

from translator.frontend.python.lowering.builtins.table import Table
from translator.frontend.python.lowering.conversions import convert
from translator.frontend.python.lowering.frame import Frame
from translator.frontend.python.lowering.values import Tuple, Value
from translator.frontend.python.types import BY_DTYPE
from translator.support.codes.python import PythonCode

FUNCTIONS = Table()

_FIELDS = ("x", "y", "z", "w")
_C_NAMES = {"char": "int8", "short": "int16", "int": "int32", "long": "int64", "longlong": "int64"}
_C_NAMES |= {f"u{name}": f"u{dtype}" for name, dtype in _C_NAMES.items()} | {"float": "float32", "double": "float64"}


def _vector(dtype: str, length: int, frame: Frame, *parts: Value) -> Value:
    """A shorter vector among the parts gives all its items."""
    items = [item for part in parts for item in (part.items if isinstance(part, Tuple) and part.fields else [part])]
    if len(items) != length:
        raise frame.refusal(PythonCode.WRONG_ARGUMENTS, f"a {dtype}x{length} cannot be made of {len(items)} numbers")
    return Tuple(tuple([convert(frame, item, BY_DTYPE[dtype]) for item in items]), fields=_FIELDS[:length])


def _define_families() -> None:
    for c_name, dtype in _C_NAMES.items():
        for length in range(1, len(_FIELDS) + 1):
            for name in (f"{dtype}x{length}", f"{c_name}{length}"):
                FUNCTIONS.add(f"cuda.{name}", _vector, dtype, length)


_define_families()
