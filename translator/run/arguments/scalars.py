"""Converts Python values to IR scalars. A float may be rounded; any other change of value is refused."""

import enum
import numbers
import struct
from typing import Any

import numpy as np

from translator.ir.scalars import scalar_row
from translator.ir.symbols import Number
from translator.ir.types import BOOL, UINT16, EnumType, PointerType, Scalar, Type
from translator.support.errors import ArgumentError


class DeviceAddress(int):
    """An integer that a live kernel is given for a pointer. Nothing can check what lies there."""


def checked_scalar(type: Scalar, value: Any, name: str) -> Number:
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value[()]
    if isinstance(value, enum.Enum):
        value = value.value if isinstance(value.value, int) else value.name
    if isinstance(value, str):
        value = _from_text(type, value, name)
    is_bool = isinstance(value, bool | np.bool_)
    if type is BOOL:
        if is_bool or (isinstance(value, numbers.Integral) and value in (0, 1)):
            return bool(value)
    elif type.is_float:
        if isinstance(value, numbers.Real) and not is_bool:
            return _checked_float(type, value, name)
    elif isinstance(value, numbers.Integral) and not is_bool:
        if not type.minimum <= int(value) <= type.maximum:
            raise ArgumentError(f"'{name}' is {value}, outside {type.dtype}'s range, {type.minimum} to {type.maximum}")
        return int(value)
    raise mismatch(name, f"one {type!r} value", value)


def as_declared(type: Type, value: Any) -> Any:
    """Numba converts any number to a signature's type. We convert only those that lose nothing.

    A whole float keeps its value, and an integer its bits, as 0xFFFFFFFF does in an int32.
    """
    if isinstance(type, PointerType) and isinstance(value, int | np.integer) and not isinstance(value, bool):
        return DeviceAddress(int(value))
    if not isinstance(type, Scalar) or not isinstance(value, int | float | np.integer | np.floating | np.bool_):
        return value
    number, count = np.dtype(type.dtype).type, 1 << type.bits
    if isinstance(value, bool | np.bool_):
        return number(value)
    if not type.is_integer:
        return value
    if isinstance(value, float | np.floating):
        return int(value) if float(value).is_integer() else value
    return np.uint64(int(value) % count).astype(number) if -count // 2 <= int(value) < count else value


def _from_text(type: Scalar, text: str, name: str) -> int | str:
    if isinstance(type, EnumType):
        members = {member.name: member.value for member in type.members}
        if text not in members:
            raise ArgumentError(f"'{name}' is {text!r}, but the members of {type.name} are {', '.join(members)}")
        return members[text]
    return ord(text) if type is UINT16 and len(text) == 1 else text


def _checked_float(type: Scalar, value: numbers.Real, name: str) -> float:
    try:
        number = float(value)
        struct.pack("<" + scalar_row(type).struct_format, number)  # Raises if a finite number is out of range.
    except OverflowError:
        raise ArgumentError(f"'{name}' is {value}, too large for a {type.dtype}") from None
    return number


def mismatch(name: str, expected: str, value: object) -> ArgumentError:
    return ArgumentError(f"'{name}' must be {expected}, not {_describe(value)}")


def _describe(value: Any) -> str:
    if value is None:
        return "None"
    if isinstance(value, bool | int | float | complex | np.number):
        return f"the {type(value).__name__} {value}"
    if getattr(value, "ndim", 0) and hasattr(value, "dtype"):
        return f"a {value.ndim}-D array of {value.dtype}"
    return f"a value of type {type(value).__name__}"
