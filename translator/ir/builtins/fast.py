"""The approximate single-precision functions that `--fast-math` uses. Each `error` exceeds CUDA's stated bound."""

from collections.abc import Callable
from typing import Any

from translator.ir.builtins.row import Builtin, ufunc
from translator.ir.types import FLOAT32

_HARDWARE_ERROR = 2.0**-20
"""Twice the absolute error of the hardware's sine, cosine and logarithm."""


def _angle_error(np: Any, result: Any, x: Any) -> Any:
    return (1 + np.abs(x)) * _HARDWARE_ERROR


def _tangent_error(np: Any, result: Any, x: Any) -> Any:
    return (1 + np.abs(result)) ** 2 * _angle_error(np, result, x)


def _logarithm_error(np: Any, result: Any, x: Any) -> Any:
    return _HARDWARE_ERROR


def _exponential_error(np: Any, result: Any, x: Any) -> Any:
    return np.abs(x) * _HARDWARE_ERROR / 4 * result


def _quotient_error(np: Any, result: Any, x: Any, y: Any) -> Any:
    """The hardware gives 0 for a divisor whose reciprocal would be subnormal."""
    return np.where(np.abs(y) > 2.0**126, 2 * np.abs(result), 0)


def _power_error(np: Any, result: Any, x: Any, y: Any) -> Any:
    return np.where(x > 0, np.abs(y) * (1 + np.abs(np.log2(x))) * _HARDWARE_ERROR * result, 0)


def _row(
    name: str, cuda: str, doc: str, numpy_name: str, error: Callable[..., Any] | None = None, arity: int = 1
) -> Builtin:
    helper = None if cuda.startswith("__") else cuda
    return Builtin(
        f"fast_{name}",
        (FLOAT32,) * arity,
        FLOAT32,
        cuda,
        doc,
        ufunc(numpy_name),
        helper=helper,
        is_exact=False,
        error=error,
    )


ROWS = (
    *(_row(name, f"__{name}f", f"CUDA's `__{name}f`.", name, _angle_error) for name in ("sin", "cos")),
    *(_row(name, f"__{name}f", f"CUDA's `__{name}f`.", name, _logarithm_error) for name in ("log", "log2", "log10")),
    _row("tan", "__tanf", "CUDA's `__tanf`.", "tan", _tangent_error),
    _row("exp", "__expf", "CUDA's `__expf`.", "exp", _exponential_error),
    _row("divide", "__fdividef", "CUDA's `__fdividef`.", "divide", _quotient_error, 2),
    _row(
        "pow", "fast_pow", "An approximate power. __powf alone gives NaN for a negative base.", "power", _power_error, 2
    ),
    _row("sqrt", "fast_sqrt", "The hardware's approximate square root.", "sqrt"),
)
