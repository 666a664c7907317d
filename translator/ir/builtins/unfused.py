"""An addition that never fuses into a multiply-add. The optimiser uses it to keep a rounding of the source's."""

from translator.ir.builtins.row import Builtin, ufunc
from translator.ir.types import FLOAT32, FLOAT64

ROWS = tuple(
    Builtin("add_unfused", (type, type), type, cuda, "A sum that never fuses with a product.", ufunc("add"))
    for type, cuda in ((FLOAT32, "__fadd_rn"), (FLOAT64, "__dadd_rn"))
)
