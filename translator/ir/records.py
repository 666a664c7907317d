"""Dataclasses that cost little to define.

`dataclass` compiles up to six methods for each class, and for all our kinds of node that was a fifth of a short run.
These compile only `__init__`, and only once a node of the kind is made.
"""

from __future__ import annotations

from dataclasses import MISSING, dataclass, field, fields
from operator import attrgetter
from typing import Any, TypeVar, cast, dataclass_transform

T = TypeVar("T")


@dataclass_transform(eq_default=False, field_specifiers=(field,))
def record(kind: type[T]) -> type[T]:
    """A dataclass with slots that compares by identity."""
    kind.__doc__ = kind.__doc__ or kind.__name__  # Else one is worked out from the signature.
    made: Any = dataclass(init=False, repr=False, eq=False, slots=True)(kind)

    def first_init(self: T, *args: object, **kwargs: object) -> None:
        made.__init__ = _compile_init(made)
        made.__init__(self, *args, **kwargs)

    made.__init__ = first_init
    return cast(type[T], made)


def _compile_init(kind: Any) -> Any:
    names: dict[str, Any] = {"MISSING": MISSING}
    by_position, stores = ["self"], []
    by_keyword: list[str] = []
    for item in fields(kind):
        parameter = value = item.name
        if item.default_factory is not MISSING:
            names[f"new_{item.name}"] = item.default_factory
            parameter, value = f"{item.name}=MISSING", f"new_{item.name}() if {item.name} is MISSING else {item.name}"
        elif item.default is not MISSING:
            names[f"default_{item.name}"] = item.default
            parameter = f"{item.name}=default_{item.name}"
        (by_keyword if item.kw_only else by_position).append(parameter)
        stores.append(f"self.{item.name} = {value}")
    parameters = ", ".join([*by_position, "*", *by_keyword] if by_keyword else by_position)
    exec(f"def __init__({parameters}): {'; '.join(stores) or 'pass'}", names)
    return names["__init__"]


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def value_record(kind: type[T]) -> type[T]:
    """A record that compares by its fields, unless it says otherwise. The type checker alone holds it frozen."""
    made: Any = record(kind)
    compared = attrgetter("__class__", *[item.name for item in fields(made) if item.compare])
    if "__eq__" not in vars(made):
        made.__eq__ = lambda self, other: type(self) is type(other) and compared(self) == compared(other)
        made.__hash__ = lambda self: hash(compared(self))
    if "__repr__" not in vars(made):
        made.__repr__ = _shown
    return cast(type[T], made)


def _shown(self: Any) -> str:
    values = [f"{item.name}={getattr(self, item.name)!r}" for item in fields(self) if item.repr]
    return f"{type(self).__name__}({', '.join(values)})"
