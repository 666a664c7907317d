"""Sorts what a project has in each configuration into groups, each with the MSBuild condition that selects it."""

from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple, TypeVar

from translator.tools.migrate.program import DEFAULT

_Item = TypeVar("_Item", bound=Hashable)


class Selection(NamedTuple):
    """The configurations `names`, or all but those. A name that the project lacks must build as its default does."""

    names: tuple[str, ...]
    is_all_but: bool


def grouped(items: Mapping[str, Sequence[_Item]]) -> dict[Selection, list[_Item]]:
    """`items` has a list for each configuration."""
    sets = {name: set(each) for name, each in items.items()}
    groups: dict[Selection, list[_Item]] = {}
    for item in dict.fromkeys(item for each in items.values() for item in each):
        is_default = item in sets[DEFAULT]
        others = tuple(name for name, each in sets.items() if (item in each) != is_default)
        groups.setdefault(Selection(others, is_default), []).append(item)
    return groups
