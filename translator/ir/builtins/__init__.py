"""The table of built-ins: one row each, read by the front ends, the interpreter, the printer and the manual."""

from translator.ir.builtins import bits, fast, halves, maths, numba, rounding, simd, special, threads, tuning
from translator.ir.builtins.row import Builtin
from translator.ir.types import Type

_FAMILIES = bits, fast, halves, maths, numba, rounding, simd, special, threads, tuning
BUILTINS: dict[tuple[str, tuple[Type, ...]], Builtin] = {
    (row.name, row.parameters): row for family in _FAMILIES for row in family.ROWS
}


def find_builtin(name: str, parameters: tuple[Type, ...]) -> Builtin:
    return BUILTINS[name, parameters]
