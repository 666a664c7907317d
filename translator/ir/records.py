"""Dataclasses that cost little to define.

`dataclass` compiles up to six methods for each class, and for all our kinds of node that was a fifth of a short run.
These compile only `__init__`, and only once a node of the kind is made.
"""

from __future__ import annotations

from copy import copy
from dataclasses import dataclass, field, fields, make_dataclass
from operator import attrgetter
from typing import Any, TypeVar, cast, dataclass_transform

T = TypeVar("T")


@dataclass_transform(eq_default=False, field_specifiers=(field,))
def record(kind: type[T]) -> type[T]:
    """A dataclass with slots that compares by identity."""
    kind.__doc__ = kind.__doc__ or kind.__name__  # Else one is worked out from the signature.
    made: Any = dataclass(init=False, repr=False, eq=False, slots=True)(kind)

    def first_init(self: T, *args: object, **kwargs: object) -> None:
        own = [(item.name, item.type, copy(item)) for item in fields(made)]
        twin = make_dataclass(made.__name__, own, namespace={"__doc__": made.__doc__}, repr=False, eq=False)
        made.__init__ = vars(twin)["__init__"]
        made.__init__(self, *args, **kwargs)

    made.__init__ = first_init
    return cast(type[T], made)


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def value_record(kind: type[T]) -> type[T]:
    """A record that compares by its fields, unless it says otherwise. The type checker alone holds it frozen."""
    made: Any = record(kind)
    compared = attrgetter("__class__", *[item.name for item in fields(made) if item.compare])
    if "__eq__" not in vars(made):
        made.__eq__ = lambda self, other: type(self) is type(other) and compared(self) == compared(other)
        made.__hash__ = lambda self: hash(compared(self))
    made.__repr__ = _shown
    return cast(type[T], made)


def _shown(self: Any) -> str:
    values = [f"{item.name}={getattr(self, item.name)!r}" for item in fields(self) if item.repr]
    return f"{type(self).__name__}({', '.join(values)})"
