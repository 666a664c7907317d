"""Follows Numba's `@overload`, which chooses a function's implementation by the types of a call's arguments."""

import sys
from collections.abc import Mapping, Sequence
from importlib import import_module
from types import FunctionType
from typing import Any

from translator.frontend.python.host.overloads import TARGETS
from translator.frontend.python.types import NONE, NUMBERS, StridedType, TupleType, type_name
from translator.ir.types import BOOL, ArrayType, Type


def overloads_of(function: object) -> list[Any]:
    """Numba's templates for the function, in the order in which they are tried."""
    modules = [sys.modules.get(f"numba.{part}.typing.templates") for part in ("cuda", "core")]
    registered = [entry for module in modules if module for entry in module.builtin_registry.globals]
    templates = [each for known, type in registered if known is function for each in getattr(type, "templates", ())]
    chosen = {each._overload_func: each for each in templates if hasattr(each, "_overload_func")}.values()
    return [each for target in TARGETS for each in chosen if each.metadata.get("target", "generic") == target]


def is_its_own_overload(function: object) -> bool:
    """Whether it is marked `register_jitable`."""
    return [each._overload_func.__name__ for each in overloads_of(function)] == ["ov_wrap"]


def implementation_of(function: object, positional: Sequence[Type], keywords: Mapping[str, Type]) -> FunctionType:
    """Raises TypeError if there is none."""
    given = [_in_numba(type) for type in positional]
    named = {name: _in_numba(type) for name, type in keywords.items()}
    reason = "no @overload takes these types"
    for template in overloads_of(function):
        if template.prefer_literal:
            raise TypeError("an @overload with prefer_literal is not supported")
        try:
            found = template._overload_func(*given, **named)
        except Exception as error:  # To Numba, any failure means that this overload does not apply.
            reason = f"its @overload raises {type(error).__name__}: {error}"
            continue
        if isinstance(found, FunctionType):
            return found
        if found is not None:
            raise TypeError("an @overload that returns a signature is not supported")
    raise TypeError(reason)


def _in_numba(type: Type) -> Any:
    types = import_module("numba").types
    match type:
        case ArrayType() | StridedType():
            return types.Array(_in_numba(type.element), type.rank, "C" if isinstance(type, ArrayType) else "A")
        case TupleType(fields=()):
            return types.Tuple([_in_numba(item) for item in type.items])
    if type == NONE:
        return types.none
    if type not in NUMBERS:
        raise TypeError(f"an @overload cannot be given {type_name(type)} here")
    return getattr(types, "boolean" if type is BOOL else type_name(type))
