"""Lowers NumPy's questions about types.

np.finfo(a.dtype).eps    ->    a literal of the array's type
"""

from translator.frontend.python.host import calls
from translator.frontend.python.host.symbols import Symbol, as_type
from translator.frontend.python.lowering.builtins.table import Table
from translator.frontend.python.lowering.conversions import convert, mismatch
from translator.frontend.python.lowering.frame import Frame
from translator.frontend.python.lowering.host_values import constant
from translator.frontend.python.lowering.values import Array, Fleeting, Static, Strided, Value
from translator.frontend.python.types import FLOATS, NUMBERS
from translator.ir.query import is_integer
from translator.ir.types import FLOAT16, Type

FUNCTIONS = Table()


@FUNCTIONS.define("numpy.ndim")
def _ndim(frame: Frame, a: Value) -> Value:
    if not isinstance(a, Array | Strided) and a.type not in NUMBERS:
        raise mismatch(frame, "numpy.ndim()", [a])
    frame.discard(a)
    return constant(frame, a.type.rank if isinstance(a, Array | Strided) else 0)


@FUNCTIONS.define("numpy.dtype")
def _dtype(frame: Frame, dtype: Value) -> Value:
    named = dtype.value if isinstance(dtype, Static) else None
    if (type := as_type(Symbol(f"numba.{named}") if isinstance(named, str) else named)) is None:
        raise mismatch(frame, "numpy.dtype()", [dtype])
    return Static(type)


def _limits(name: str, frame: Frame, dtype: Value) -> Value:
    type = as_type(dtype.value) if isinstance(dtype, Static) else None
    if type is None or not (is_integer(type) if name == "iinfo" else type in (FLOAT16, *FLOATS)):
        raise mismatch(frame, f"numpy.{name}()", [dtype])
    return Fleeting(f"numpy.{name}", (Static(type),))


def limit(frame: Frame, owner: Value, name: str) -> Value | None:
    """An attribute of `finfo(type)` or `iinfo(type)`, which has that type."""
    match owner:
        case Fleeting("numpy.finfo" | "numpy.iinfo" as kind, (Static(Type() as type),)):
            value = getattr(calls.call(Symbol(kind), [type], {}), name, None)
            if name in ("min", "max", "eps", "tiny") and value is not None:
                return convert(frame, constant(frame, value), type)
    return None


FUNCTIONS.add("numpy.finfo", _limits, "finfo")
FUNCTIONS.add("numpy.iinfo", _limits, "iinfo")
