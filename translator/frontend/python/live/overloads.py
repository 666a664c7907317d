"""Follows Numba's `@overload`, which chooses a function's implementation by the types of a call's arguments."""

import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from importlib import import_module
from types import FunctionType
from typing import Any

from translator.frontend.python.host.overloads import TARGETS
from translator.frontend.python.host.symbols import LIBRARIES
from translator.frontend.python.types import NONE, NUMBERS, StridedType, TupleType, type_name
from translator.ir.types import BOOL, ArrayType, Type


def overloads_of(function: object) -> list[Any]:
    """Numba's templates for the function, in the order in which they are tried."""
    registered = [entry for registry in _registries() for entry in registry.globals]
    templates = [each for known, type in registered if known is function for each in getattr(type, "templates", ())]
    chosen = {each._overload_func: each for each in templates if hasattr(each, "_overload_func")}.values()
    return [each for target in TARGETS for each in chosen if each.metadata.get("target", "generic") == target]


def is_its_own_overload(function: object) -> bool:
    """Whether it is marked `register_jitable`."""
    return [each._overload_func.__name__ for each in overloads_of(function)] == ["ov_wrap"]


def overloaded_member(owner: Type, name: str) -> tuple[FunctionType, bool] | None:
    """The program's own `@overload_method` or `@overload_attribute` for this type, and whether it is a method."""
    for template in [each for registry in _registries() for each in reversed(registry.attributes)]:
        function = getattr(template, "_overload_func", None)
        if not function or template._attr != name or function.__module__.partition(".")[0] in LIBRARIES:
            continue
        with suppress(TypeError):
            given = _in_numba(owner)
            fits = isinstance(given, template.key) if isinstance(template.key, type) else given == template.key
            if fits and overloads_of(function):
                return function, template.is_method
    return None


def implementation_of(
    function: object, positional: Sequence[Type], keywords: Mapping[str, Type], literals: Mapping[int | str, int]
) -> tuple[FunctionType, bool]:
    """`literals` are the arguments that are known integers, by position or name. The bool says if it was given those.

    Raises TypeError if there is none.
    """

    def given(key: int | str, type: Type, as_literal: bool) -> Any:
        return (
            import_module("numba").types.literal(literals[key]) if as_literal and key in literals else _in_numba(type)
        )

    reason = "no @overload takes these types"
    for template in overloads_of(function):
        for as_literal in (template.prefer_literal, not template.prefer_literal) if literals else (False,):
            types = [given(at, type, as_literal) for at, type in enumerate(positional)]
            named = {name: given(name, type, as_literal) for name, type in keywords.items()}
            try:
                found = template._overload_func(*types, **named)
            except Exception as error:  # To Numba, any failure means that this overload does not apply.
                reason = f"its @overload raises {type(error).__name__}: {error}"
                continue
            if isinstance(found, FunctionType):
                return found, as_literal
            if found is not None:
                raise TypeError("an @overload that returns a signature is not supported")
    raise TypeError(reason)


def _registries() -> list[Any]:
    modules = [sys.modules.get(f"numba.{part}.typing.templates") for part in ("cuda", "core")]
    return [module.builtin_registry for module in modules if module]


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
