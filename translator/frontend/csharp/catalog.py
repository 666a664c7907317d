"""An index, by namespace and name, of every type that the input and the device library declare."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from translator.frontend.csharp import extension_blocks, primary_constructors, records
from translator.frontend.csharp.syntax import nodes as syntax
from translator.frontend.csharp.syntax.outline import parse_outline
from translator.frontend.csharp.types import LATE_ARRIVALS
from translator.ir.source import Source
from translator.support.diagnostics import TranslationError

LIBRARY = Path(__file__).with_name("library")


@dataclass(eq=False, slots=True)
class Imports:
    """One namespace around a declaration, with the `using` directives written there."""

    namespace: str
    usings: list[syntax.Using]
    parent: Imports | None
    unit: syntax.CompilationUnit

    def outward(self) -> Iterator[Imports]:
        level: Imports | None = self
        while level:
            yield level
            level = level.parent


class Placed(NamedTuple):
    """A declaration with its imports, which differ between the parts of a partial class."""

    declaration: syntax.Declaration
    imports: Imports


def find_attributes(marked: syntax.Declaration | syntax.Parameter, name: str) -> list[syntax.Attribute]:
    return [item for item in marked.attributes if item.name in (name, f"{name}Attribute")]


def find_attribute(marked: syntax.Declaration | syntax.Parameter, name: str) -> syntax.Attribute | None:
    return next(iter(find_attributes(marked, name)), None)


def join_names(namespace: str, name: str) -> str:
    return f"{namespace}.{name}" if namespace else name


class Definition:
    """A declared class, struct, enum, interface or delegate. A `partial` type has several `parts`."""

    def __init__(self, declaration: syntax.TypeDeclaration, imports: Imports, outer: Definition | None) -> None:
        self.parts = [(declaration, imports)]
        self.declaration = declaration
        self.name = declaration.name
        self.kind = declaration.kind
        self.outer = outer
        self.namespace = imports.namespace
        self.full_name: str = join_names(outer.full_name if outer else self.namespace, self.name)
        self.is_library = declaration.span.source.is_library
        # The library's immutable classes, such as Tuple, behave the same when copied.
        self.is_reference = self.kind == "class" and not (self.is_library and self.attribute("Immutable"))

    def attribute(self, name: str) -> syntax.Attribute | None:
        return next(filter(None, (find_attribute(part, name) for part, _ in self.parts)), None)

    def has_modifier(self, modifier: str) -> bool:
        return any(modifier in part.modifiers for part, _ in self.parts)

    def require_whole(self) -> None:
        """Reports the syntax errors of members that the outline had to drop."""
        if errors := [error for part, _ in self.parts for error in part.skipped]:
            raise TranslationError(*errors)

    @cached_property
    def declarations(self) -> list[Placed]:
        placed = [Placed(member, imports) for part, imports in self.parts for member in part.members]
        return [item for item in placed if not _only_announces_property(item.declaration)]

    @cached_property
    def _implied(self) -> list[Placed]:
        part, imports = next((part for part in self.parts if part[0].parameters), self.parts[0])
        if self.has_modifier("record"):
            declared = [member for member, _ in self.declarations]
            members = records.implied_members(part, declared) if self.kind == "struct" else []
        else:
            members = primary_constructors.implied_members(self, part) if part.parameters else []
        return [Placed(member, imports) for member in members]

    @cached_property
    def _from_extension_blocks(self) -> list[Placed]:
        return [
            Placed(method, imports)
            for part, imports in self.parts
            for block in part.extensions
            for method in extension_blocks.static_methods(block)
        ]

    @property
    def all_declarations(self) -> list[Placed]:
        """The declared members, preceded by those that C# adds for a record or a primary constructor."""
        return [*self._implied, *self.declarations, *self._from_extension_blocks]

    @cached_property
    def members(self) -> dict[str, list[Placed]]:
        """The members by name, without the nested types."""
        members = defaultdict(list)
        for placed in self.all_declarations:
            if not isinstance(placed.declaration, syntax.TypeDeclaration):
                members[placed.declaration.name].append(placed)
        return dict(members)

    @cached_property
    def nested(self) -> dict[str, list[Definition]]:
        nested: dict[str, list[Definition]] = {}
        for declaration, imports in self.declarations:
            if isinstance(declaration, syntax.TypeDeclaration):
                _add_part(nested.setdefault(declaration.name, []), declaration, imports, self)
        return nested

    def with_nested(self) -> Iterator[Definition]:
        yield self
        for definitions in self.nested.values():
            for definition in definitions:
                yield from definition.with_nested()


def _only_announces_property(member: syntax.Declaration) -> bool:
    """Whether this is the half of a partial property that has no bodies, and so looks like an automatic one."""
    is_partial = isinstance(member, syntax.PropertyDeclaration) and "partial" in member.modifiers
    return is_partial and not any(accessor.body for accessor in getattr(member, "accessors", ()))


def _add_part(
    namesakes: list[Definition], declaration: syntax.TypeDeclaration, imports: Imports, outer: Definition | None
) -> None:
    resolve_attribute_aliases([declaration, *declaration.members], imports)
    for known in namesakes:
        same_arity = len(known.declaration.type_parameters) == len(declaration.type_parameters)
        is_partial = "partial" in known.declaration.modifiers & declaration.modifiers
        if same_arity and is_partial and any(_share_project(other.unit, imports.unit) for _, other in known.parts):
            known.parts.append((declaration, imports))
            return
    namesakes.append(Definition(declaration, imports, outer))


def _share_project(one: syntax.CompilationUnit, other: syntax.CompilationUnit) -> bool:
    """A file that belongs to no known project goes with all of them."""
    return one.project is None or other.project in (None, one.project)


def _global_usings(units: Sequence[syntax.CompilationUnit], project: str | None) -> list[syntax.Using]:
    near = [unit for unit in units if project is None or unit.project in (None, project)]
    return [using for unit in near for using in unit.root.usings if using.is_global]


def resolve_attribute_aliases(all_marked: Sequence[syntax.Declaration | syntax.Parameter], imports: Imports) -> None:
    """Attributes are known by their last name, so `using Gpu = Cudafy.CudafyAttribute;` renames `[Gpu]`."""
    usings = [using for level in imports.outward() for using in level.usings if using.alias]
    aliases = {using.alias: using.target.name for using in usings if isinstance(using.target, syntax.NamedType)}
    for marked in all_marked if aliases else ():
        for attribute in marked.attributes:
            attribute.name = aliases.get(attribute.name) or aliases.get(f"{attribute.name}Attribute", attribute.name)


class _Index:
    def __init__(self, units: Sequence[syntax.CompilationUnit]) -> None:
        self.types: dict[str, dict[str, list[Definition]]] = {"": {}}
        everywhere = {project: _global_usings(units, project) for project in {unit.project for unit in units}}
        for unit in units:
            own = [using for using in unit.root.usings if not using.is_global]
            self._add(unit.root, Imports("", own + everywhere[unit.project], None, unit))

    def _add(self, namespace: syntax.Namespace, imports: Imports) -> None:
        for member in namespace.members:
            if isinstance(member, syntax.TypeDeclaration):
                _add_part(self.types[imports.namespace].setdefault(member.name, []), member, imports, None)
                continue
            inner = imports
            for name in member.names:
                inner = Imports(join_names(inner.namespace, name), [], inner, imports.unit)
                self.types.setdefault(inner.namespace, {})
            inner.usings += member.usings
            self._add(member, inner)


@cache
def library_type_names() -> dict[str, list[str]]:
    """Lists the library's types by namespace. Each file is named after its type, so no file needs to be read."""
    names: dict[str, list[str]] = {}
    for file in sorted(LIBRARY.glob("*.cs")):
        *path, name = file.stem.split(".")
        for length in range(len(path)):
            names.setdefault(".".join(path[:length]), [])
        names.setdefault(".".join(path), []).append(name)
    return names


@cache
def _library_text(namespace: str, name: str) -> str:
    return (LIBRARY / f"{namespace}.{name}.cs").read_text(encoding="utf-8")


@cache
def library_definitions(namespace: str, name: str) -> list[Definition]:
    source = Source(f"{namespace}.{name}.cs", _library_text(namespace, name), is_library=True)
    return _Index([parse_outline(source, frozenset())]).types[namespace][name]


class Catalog:
    """Looks types up. The library takes priority over the input, because the input may hold CUDAfy's own sources."""

    def __init__(self, units: Sequence[syntax.CompilationUnit]) -> None:
        self.units = units
        self._types = _Index(units).types
        self._unit_of = {unit.source: unit for unit in units}

    def is_namespace(self, name: str) -> bool:
        return name in self._types or name in library_type_names()

    def find(self, namespace: str, name: str, arity: int, user: Source) -> list[Definition]:
        """Finds the type that the file `user` means. Several results mean that the name is ambiguous."""
        found = library_definitions(namespace, name) if name in library_type_names().get(namespace, ()) else []
        if not user.is_library:
            public = [item for item in found if item.has_modifier("public")]
            own = [item for item in self._types.get(namespace, {}).get(name, []) if self._may_mean(user, item)]
            found = (own or public) if name in LATE_ARRIVALS else (public or own)
        found = [definition for definition in found if len(definition.declaration.type_parameters) == arity]
        if len(found) > 1:
            found = [definition for definition in found if self._is_own(user, definition)] or found
        if len(found) > 1 and (user not in self._unit_of or any(self._is_own(user, each) for each in found)):
            # A folder may hold several projects, each with its own `Program`.
            nearest = max(_nearness(definition, user) for definition in found)
            found = [definition for definition in found if _nearness(definition, user) == nearest]
        return found

    def _may_mean(self, user: Source, definition: Definition) -> bool:
        """Whether C# would let the file `user` see this type, when each project is compiled by itself."""
        own, homes = self._unit_of.get(user), [imports.unit for _, imports in definition.parts]
        if own is None or any(_share_project(own, home) for home in homes):
            return True
        seen = own.sees if definition.has_modifier("public") else own.sees_internals
        return any(home.project in seen for home in homes)

    def _is_own(self, user: Source, definition: Definition) -> bool:
        own = self._unit_of.get(user)
        return own is not None and any(_share_project(own, imports.unit) for _, imports in definition.parts)

    def declaring(self, namespace: str, member: str, user: Source) -> list[Definition]:
        """The static classes of a namespace that have a member of this name."""
        names = [name for name in library_type_names().get(namespace, ()) if member in _library_text(namespace, name)]
        found = [
            definition
            for name in dict.fromkeys([*names, *self._types.get(namespace, {})])
            for definition in self.find(namespace, name, 0, user)
        ]
        return [item for item in found if item.has_modifier("static") and member in item.members]

    def namespaces_with(self, name: str) -> list[str]:
        return [space for table in (library_type_names(), self._types) for space in table if name in table[space]]

    def input_definitions(self) -> Iterator[Definition]:
        for by_name in self._types.values():
            for definitions in by_name.values():
                for definition in definitions:
                    yield from definition.with_nested()


def _nearness(definition: Definition, user: Source) -> int:
    """Counts the path components that `user` shares with the nearest file that declares the type."""
    own = Path(user.path).absolute()
    others = [Path(part.span.source.path).absolute() for part, _ in definition.parts]
    return max(len({own, *own.parents} & {other, *other.parents}) for other in others)
