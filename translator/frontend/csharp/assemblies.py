"""Which types of other projects a file may use, when each project is compiled into an assembly of its own."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from translator.frontend.csharp.syntax.nodes import CompilationUnit

ANYONE = "*"
"""Stands for a friend whose name is not known."""

_FRIEND = re.compile(
    r'^(?:(?!//).)*\bInternalsVisibleTo(?:Attribute)?\s*\(\s*(?:@?"([^",]*)(?:,|"\s*[,)]))?', re.MULTILINE
)


@dataclass(slots=True)
class Assembly:
    """What one project builds. Other projects are given by their keys in `Inputs.assemblies`."""

    name: str
    reached: list[str]
    """The projects that it refers to, directly or not."""
    hidden: set[str] = field(default_factory=set)
    """Those of `reached` whose types it cannot name, such as an old-style project's indirect references."""
    friends: set[str] = field(default_factory=set)
    """The names of the assemblies to which its project file opens its internal types."""


def friends_in(code: str) -> set[str]:
    """The assemblies that a file's `InternalsVisibleTo` attributes name."""
    return {name.strip() or ANYONE for name in _FRIEND.findall(code)} if "InternalsVisibleTo" in code else set()


def keep_apart(units: Sequence[CompilationUnit], assemblies: Mapping[str, Assembly]) -> None:
    """Notes on each file which projects' public and internal types it sees."""
    friends = {key: {name.casefold() for name in assembly.friends} for key, assembly in assemblies.items()}
    for unit in units:
        if unit.project is not None:
            friends[unit.project] |= {name.casefold() for name in friends_in(unit.source.text)}
    for unit in units:
        if unit.project is not None:
            own = assemblies[unit.project]
            unit.sees = frozenset(own.reached) - own.hidden
            unit.sees_internals = frozenset(other for other in unit.sees if _is_among(own, friends.get(other, set())))


def _is_among(assembly: Assembly, friends: set[str]) -> bool:
    # The listing of an earlier package does not name the project's own assembly.
    return bool(friends & {ANYONE, assembly.name.casefold()} if assembly.name else friends)
