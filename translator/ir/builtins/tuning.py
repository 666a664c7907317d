"""Built-ins that no source language has, and that only the optimiser calls."""

from translator.ir.builtins.row import Builtin, ufunc
from translator.ir.types import FLOAT32, FLOAT64, INT32

_UNFUSED_SUMS = [
    Builtin("add_unfused", (type, type), type, cuda, "A sum that never fuses with a product.", ufunc("add"))
    for type, cuda in ((FLOAT32, "__fadd_rn"), (FLOAT64, "__dadd_rn"))
]
_WITHIN = Builtin(
    "within",
    (INT32, INT32),
    INT32,
    "within",
    "The index if it lies below the length, which is positive, and else the last index.",
    lambda np, index, length: np.where((index >= 0) & (index < length), index, length - 1),
    helper="within",
)
ROWS = (*_UNFUSED_SUMS, _WITHIN)
