"""The base of `cs2cu.cuda`'s device arrays, which launches see through."""

from typing import Any


class Resident:
    """`storage` is a CuPy array, or a NumPy array where there is no GPU or it is mapped."""

    __slots__ = ("storage",)

    def __init__(self, storage: Any) -> None:
        self.storage = storage


def storage_of(value: Any) -> Any:
    return value.storage if isinstance(value, Resident) else value
