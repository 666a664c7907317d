"""The table of built-ins: one row each, read by the front ends, the interpreter, the printer and the manual."""

from translator.ir.builtins import bits, fast, halves, maths, numba, simd, threads, tuning
from translator.ir.builtins.row import Builtin
from translator.ir.types import Type

_ROWS = (*bits.ROWS, *fast.ROWS, *halves.ROWS, *maths.ROWS, *numba.ROWS, *simd.ROWS, *threads.ROWS, *tuning.ROWS)
BUILTINS = {(row.name, row.parameters): row for row in _ROWS}


def find_builtin(name: str, parameters: tuple[Type, ...]) -> Builtin:
    return BUILTINS[name, parameters]
