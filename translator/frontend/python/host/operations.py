"""Operators on host constants, within limits that keep a translation quick."""

from typing import Any

from translator.frontend.python.host import calls
from translator.frontend.python.host.symbols import Symbol, as_type
from translator.frontend.python.syntax.operators import BINARY, COMPARISONS, result_bits

_MAX_BITS = 4096


def known(value: Any, *, may_be_type: bool = False) -> Any:
    """Refuses a symbol such as `sys.maxsize`, which stands for a value that we do not have."""
    for item in value if isinstance(value, tuple | list) else (value,):
        if isinstance(item, tuple | list):
            known(item, may_be_type=may_be_type)
        elif isinstance(item, Symbol) and not (may_be_type and as_type(item)):
            raise calls.NotConstantError(f"we do not know the value of {item!r}")
    return value


def operate(symbol: str, left: Any, right: Any) -> Any:
    sequences = [side for side in (known(left), known(right)) if isinstance(side, tuple | list | str)]
    if result_bits(symbol, left, right) > _MAX_BITS:
        raise calls.NotConstantError("the number is too large")
    if symbol == "%" and isinstance(left, str):
        raise calls.NotConstantError("we do not format strings")
    if calls.is_numpy(left) and calls.is_numpy(right) and left.shape != right.shape:
        calls.check_size(left.size * right.size)
    elif sequences and isinstance(count := right if left is sequences[0] else left, int):
        calls.check_size(len(sequences[0]) * count)
    result = (BINARY | COMPARISONS)[symbol](left, right)
    calls.check_size(len(result) if sequences and isinstance(result, tuple | list | str) else 0)
    return result
