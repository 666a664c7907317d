"""Looks up what a name means at a place in the source, by C#'s rules: a namespace, a type, or members of a type.

Local variables are looked up in check/names.py.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from translator.frontend.csharp import types as cs
from translator.frontend.csharp.syntax import nodes as syntax
from translator.frontend.csharp.types import ArrayOf, CsType, Flavour, Named
from translator.ir.source import Source, Span
from translator.support.codes.csharp import CSharpCode
from translator.support.diagnostics import TranslationError

from .catalog import Catalog, Definition, Imports, join_names, library_definitions, library_type_names

IMPLICIT_USINGS = ("System", "System.Linq")
"""The namespaces that are searched for extension methods without a `using`, as in new .NET projects."""

_SYSTEM_TYPES: dict[str, CsType] = {
    **{type.system_name: type for type in cs.PRIMITIVES},
    **{"String": cs.STRING, "Object": cs.OBJECT, "Decimal": cs.DECIMAL, "Void": cs.VOID},
}
_SPANS = {"Span": Flavour.SPAN, "ReadOnlySpan": Flavour.READ_ONLY_SPAN}
_CONTEXTUAL_TYPES = {"dynamic": cs.DYNAMIC, "nint": cs.NINT, "nuint": cs.NUINT}
_MAX_BASES = 100
_UNKNOWN_TYPE_HELP = (
    "if it is yours, add its file or give the whole project; "
    "of .NET, kernels can use only the device library, which has no collections, files or threads"
)
_HOST_TYPES = {
    **dict.fromkeys(("Func", "Action"), "in device code it takes at most 8 parameters; declare a `delegate` for more"),
    **dict.fromkeys(("IEnumerable", "IEnumerator"), "a GPU runs no `yield` or query; use an array and a loop"),
    **dict.fromkeys(("IntPtr", "UIntPtr"), cs.NINT.help),
}


class UnknownType(TranslationError):
    """A type or namespace was not found. Callers catch this to report the whole dotted name, not its first part."""


class Namespace(NamedTuple):
    name: str


@dataclass(frozen=True, slots=True)
class Site:
    """The place where a name is written. `type_arguments` are those of the enclosing methods, innermost last."""

    imports: Imports
    owner: Named | None = None
    type_arguments: tuple[tuple[str, CsType], ...] = ()
    constraints: tuple[syntax.Constraint, ...] = ()
    """Those of the enclosing methods."""

    @property
    def source(self) -> Source:
        return self.imports.unit.source

    def owners(self) -> Iterator[Named]:
        owner = self.owner
        while owner:
            yield owner
            owner = owner.outer

    def variable_types(self) -> set[CsType]:
        """Returns the types that the type parameters in scope stand for."""
        return {type for _, type in self.type_arguments} | {type for owner in self.owners() for type in owner.arguments}

    def parameter_named(self, written: syntax.TypeSyntax | None) -> str | None:
        """The type parameter that a type is, if it is one."""
        if not isinstance(written, syntax.NamedType) or written.qualifier or written.arguments:
            return None
        names = [name for name, _ in self.type_arguments]
        names += [name for owner in self.owners() for name in owner.definition.declaration.type_parameters]
        return written.name if written.name in names else None

    def bounds_of(self, name: str) -> list[syntax.TypeSyntax | str]:
        """What the `where` clauses say of a type parameter."""
        clauses = list(self.constraints)
        if name not in dict(self.type_arguments):
            parts = [part for owner in self.owners() for part, _ in owner.definition.parts]
            clauses = [item for part in parts for item in part.constraints]
        return [item.bound for item in clauses if item.parameter == name]


class Member(NamedTuple):
    """A member of `owner`, the type that declares it."""

    declaration: syntax.Declaration
    owner: Named
    imports: Imports

    @property
    def site(self) -> Site:
        return Site(self.imports, self.owner)

    @property
    def is_static(self) -> bool:
        modifiers = self.declaration.modifiers
        return "static" in modifiers or "const" in modifiers or self.owner.definition.kind == "enum"


def own_members(owner: Named, name: str) -> list[Member]:
    return [Member(declaration, owner, imports) for declaration, imports in owner.definition.members.get(name, ())]


def plain_type(definition: Definition) -> Named:
    """The type of a definition, without type arguments."""
    return Named(definition, (), plain_type(definition.outer) if definition.outer else None)


def built_in_or(named: Named) -> CsType:
    """Maps a library type such as `System.Int32` to the built-in `int`, and returns any other type unchanged."""
    definition = named.definition
    if definition.is_library and definition.namespace == "System":
        return _system_type(definition.name, named.arguments) or named
    return named


def _system_type(name: str, arguments: tuple[CsType, ...]) -> CsType | None:
    if name in _SPANS and len(arguments) == 1:
        return ArrayOf(arguments[0], 1, _SPANS[name])
    if name == "ValueTuple" and len(arguments) > 1:
        return cs.TupleOf(arguments)
    return None if arguments else _SYSTEM_TYPES.get(name)


def optional(type: CsType) -> Named:
    return Named(library_definitions("System", "Nullable")[0], (type,))


def _is_value_type(type: CsType, written: syntax.TypeSyntax, site: Site) -> bool:
    """Whether `?` makes it a `Nullable<T>`. On a type parameter that may be a class, `?` is only a remark."""
    if name := site.parameter_named(written):
        return not {"struct", "unmanaged", "?"}.isdisjoint(site.bounds_of(name))
    if isinstance(type, Named):
        return type.definition.kind in ("struct", "enum") and not cs.optional_of(type)
    return not cs.is_nullable(type) and type not in (cs.OBJECT, cs.DYNAMIC)


def require_tuple_names(names: list[str | None], span: Span) -> None:
    for position, name in enumerate(names, 1):
        is_misplaced = name and re.fullmatch(r"Item[1-9]\d*", name) and name != f"Item{position}"
        if name and (is_misplaced or names.count(name) > 1):
            message = f"`{name}` names two elements of this tuple"
            raise CSharpCode.DUPLICATE.refusal(span, message, "rename one of them")


def extern_alias_help(name: str, span: Span) -> str:
    """Advice for an unknown name, if it starts with an `extern alias` of its file."""
    first = re.split(r"[\s.:]", name)[0]
    if not re.search(rf"\bextern\s+alias\s+{re.escape(first)}\s*;", span.source.text):
        return ""
    return "device code cannot use `extern alias`; add `global` to the reference's `Aliases`, and use a plain name"


def member_holder(type: CsType) -> Named | None:
    """Returns the declared type that holds a type's members, such as `System.Int32` for `int`."""
    name, arguments = "", tuple[CsType, ...]()
    if isinstance(type, Named):
        return type
    if isinstance(type, cs.Primitive):
        name = type.system_name
    elif type == cs.STRING:
        name = "String"
    elif isinstance(type, ArrayOf) and type.is_span:
        name, arguments = str(type).partition("<")[0], (type.element,)
    if name not in library_type_names()["System"]:
        return None
    return Named(library_definitions("System", name)[0], arguments)


class Resolver:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.sources_read: set[Source] = set()
        """The files of all that device code has named. The IR cannot tell, since a folded value has lost its origin."""
        self.names_sought: set[str] = set()
        """The types, extension methods and tables that were looked for or searched, in whichever file."""
        self._bases: dict[Named, Named | None] = {}
        self._imported: dict[Imports, list[Namespace | CsType]] = {}

    def type(self, written: syntax.TypeSyntax, site: Site) -> CsType:
        match written:
            case syntax.KeywordType():
                return cs.KEYWORD_TYPES[written.keyword]
            case syntax.InferredType(_, CsType() as known):
                return known
            case syntax.ArrayType():
                return ArrayOf(self.type(written.element, site), written.rank)
            case syntax.PointerType():
                return cs.PointerTo(self.type(written.target, site))
            case syntax.TupleType():
                require_tuple_names(written.names, written.span)
                return cs.TupleOf(tuple([self.type(item, site) for item in written.elements]), tuple(written.names))
            case syntax.NullableType():
                inner = self.type(written.inner, site)
                return optional(inner) if _is_value_type(inner, written.inner, site) else inner
        found = self._type_or_namespace(written, site)
        if isinstance(found, Namespace):
            message = f"`{found.name}` is a namespace, not a type"
            raise CSharpCode.WRONG_KIND.refusal(written.span, message, "name a type")
        if isinstance(found, Named):
            self.sources_read.update(part.span.source for part, _ in found.definition.parts)
        return found

    def types(self, written: list[syntax.TypeSyntax], site: Site) -> tuple[CsType, ...]:
        return tuple([self.type(item, site) for item in written])

    def _type_or_namespace(self, written: syntax.TypeSyntax, site: Site) -> CsType | Namespace:
        if not isinstance(written, syntax.NamedType):
            return self.type(written, site)
        arguments = self.types(written.arguments, site)
        if written.qualifier:
            try:
                container = self._type_or_namespace(written.qualifier, site)
            except UnknownType:
                raise self.unknown_type(written.span.text.partition("<")[0], written.span) from None
            found = self.inside(container, written.name, arguments, site, written.span)
        else:
            found = self.simple_name(written.name, arguments, site, written.span)
        if found is None:
            raise self.unknown_type(written.span.text.partition("<")[0], written.span)
        return found

    def unknown_type(self, name: str, span: Span) -> TranslationError:
        help = extern_alias_help(name, span) or _HOST_TYPES.get(name.rpartition(".")[2]) or self.missing_using(name)
        message = f"`{name}` is not available in device code"
        return UnknownType(CSharpCode.UNKNOWN_NAME.at(span, message, help or _UNKNOWN_TYPE_HELP))

    def missing_using(self, name: str) -> str:
        spaces = [space for space in self.catalog.namespaces_with(name) if space]
        return f"check its type arguments, or add `using {spaces[0]};`" if spaces else ""

    def simple_name(
        self, name: str, arguments: tuple[CsType, ...], site: Site, span: Span
    ) -> CsType | Namespace | None:
        for owner in (None, *site.owners()):
            if found := self.type_in(owner, name, arguments, site):
                return found
        return self.global_name(name, arguments, site, span)

    def type_in(self, owner: Named | None, name: str, arguments: tuple[CsType, ...], site: Site) -> CsType | None:
        """Finds a type parameter or nested type of `owner`. With no owner, finds a type parameter of the method."""
        if owner is None:
            return dict(site.type_arguments).get(name)
        parameters = dict(zip(owner.definition.declaration.type_parameters, owner.arguments, strict=False))
        return parameters.get(name) or self._nested(owner, name, arguments)

    def global_name(
        self, name: str, arguments: tuple[CsType, ...], site: Site, span: Span
    ) -> CsType | Namespace | None:
        if name == "global::":
            return Namespace("")
        for level in site.imports.outward():
            if found := self.inside(Namespace(level.namespace), name, arguments, site, span):
                return found
            for using in level.usings:
                if using.alias == name.removesuffix("::") and not arguments:
                    self.sources_read.add(using.span.source)
                    return self._type_or_namespace(using.target, _site_of_usings(level))
            imported = [
                self._nested(container, name, arguments)
                if isinstance(container, Named)
                else self.inside(container, name, arguments, site, span)
                for container in self.imported(level)
            ]
            types = list(dict.fromkeys(item for item in imported if isinstance(item, CsType)))
            types = [item for item in types if not cs.is_late_arrival(item)] or types
            if len(types) > 1:
                names = " or ".join(f"`{item.qualified_name if isinstance(item, Named) else item}`" for item in types)
                raise CSharpCode.AMBIGUOUS.refusal(span, f"`{name}` could be {names}", "write its full name")
            if types:
                return types[0]
        return self.inside(Namespace("System"), name, arguments, site, span) or _CONTEXTUAL_TYPES.get(name)

    def imported(self, level: Imports) -> list[Namespace | CsType]:
        """Returns what `using` and `using static` import. A directive that names an unknown host library is skipped."""
        if level not in self._imported:
            self._imported[level] = []
            self.sources_read.update(using.span.source for using in level.usings if using.is_static)
            for using in level.usings:
                try:
                    if not using.alias:
                        self._imported[level].append(self._type_or_namespace(using.target, _site_of_usings(level)))
                except TranslationError:
                    continue
        return self._imported[level]

    def inside(
        self, container: CsType | Namespace, name: str, arguments: tuple[CsType, ...], site: Site, span: Span
    ) -> CsType | Namespace | None:
        self.names_sought.add(name)
        if not isinstance(container, Namespace):
            nested = self._nested(container, name, arguments) if isinstance(container, Named) else None
            if nested and nested.outer and site.owner and not self._may_name(nested, nested.outer, site):
                message = f"`{container}.{name}` is not accessible here"
                raise CSharpCode.INACCESSIBLE.refusal(span, message, "make it `public`")
            return nested
        if container.name == "System" and (built_in := _system_type(name, arguments)):
            return built_in
        definitions = self.catalog.find(container.name, name, len(arguments), site.source)
        if len(definitions) > 1:
            files = list(dict.fromkeys(definition.declaration.span.source.path for definition in definitions))
            projects = {definition.parts[0][1].unit.project for definition in definitions}
            if len(projects) > 1 and site.imports.unit.project is not None:
                message = f"`{name}` is declared by several projects that this one sees, in {' and in '.join(files)}"
                raise CSharpCode.AMBIGUOUS.refusal(span, message, "rename one, or leave only one of them `public`")
            if len(files) == 1 and len(projects) == 1:
                message = f"`{name}` is declared more than once in {files[0]}"
                raise CSharpCode.AMBIGUOUS.refusal(span, message, "rename one, or mark each of them `partial`")
            message = f"`{name}` is declared in {' and in '.join(files)}"
            raise CSharpCode.AMBIGUOUS.refusal(span, message, "translate one project at a time")
        if definitions:
            return Named(definitions[0], arguments)
        full_name = join_names(container.name, name)
        return Namespace(full_name) if not arguments and self.catalog.is_namespace(full_name) else None

    def _may_name(self, nested: Named, outer: Named, site: Site) -> bool:
        parts = nested.definition.parts
        return any(self.is_accessible(Member(part, outer, imports), site) for part, imports in parts)

    def _nested(self, owner: Named, name: str, arguments: tuple[CsType, ...]) -> Named | None:
        for holder in self.lineage(owner):
            for definition in holder.definition.nested.get(name, ()):
                if len(definition.declaration.type_parameters) == len(arguments):
                    return Named(definition, arguments, holder)
        return None

    def lineage(self, type: Named) -> list[Named]:
        """A type and then its base classes, as far as the input declares them."""
        line = [type]
        while (base := self._base(line[-1])) and base not in line and len(line) < _MAX_BASES:
            line.append(base)
        self.names_sought.update(each.definition.name for each in line)
        return line

    def _base(self, type: Named) -> Named | None:
        if type not in self._bases:
            self._bases[type] = None
            for part, imports in type.definition.parts:
                if part.kind == "class" and part.bases:
                    try:
                        base = self.type(part.bases[0], Site(imports, type))
                    except TranslationError:
                        continue
                    if isinstance(base, Named) and base.definition.kind == "class":
                        self._bases[type] = base
        return self._bases[type]

    def members(self, type: CsType, name: str, site: Site) -> list[Member]:
        """Finds the members that `site` may access: one field or property, or all overloads, most derived first."""
        found = [member for member in self.all_members(type, name) if self.is_accessible(member, site)]
        if found and not isinstance(found[0].declaration, syntax.MethodDeclaration) and name != "this[]":
            return found[:1]
        return [member for member in found if isinstance(member.declaration, found[0].declaration.__class__)]

    def all_members(self, type: CsType, name: str) -> list[Member]:
        holder = member_holder(type)
        return [member for owner in self.lineage(holder) for member in own_members(owner, name)] if holder else []

    def is_accessible(self, member: Member, site: Site) -> bool:
        modifiers, definition = member.declaration.modifiers, member.owner.definition
        if "public" in modifiers or definition.kind in ("enum", "interface"):
            return True
        if "internal" in modifiers:
            return site.source.is_library or not definition.is_library
        if "protected" in modifiers:
            return any(base.definition is definition for owner in site.owners() for base in self.lineage(owner))
        return any(owner.definition is definition for owner in site.owners())

    def statically_imported(self, name: str, site: Site) -> list[Member]:
        for level in site.imports.outward():
            types = [item for item in self.imported(level) if isinstance(item, CsType)]
            found = [item for type in dict.fromkeys(types) for item in self.members(type, name, site) if item.is_static]
            if found:
                return found
        return []

    def extension_candidates(self, name: str, site: Site) -> Iterator[list[Member]]:
        """Static members that may be extension methods, in the groups that C# tries one after another."""
        for level in site.imports.outward():
            yield self.static_members([Namespace(level.namespace)], name, site)
            yield self.static_members(self.imported(level), name, site)
        yield self.static_members([Namespace(space) for space in IMPLICIT_USINGS], name, site)

    def static_members(self, containers: list[Namespace | CsType], name: str, site: Site) -> list[Member]:
        self.names_sought.add(name)
        types: list[CsType] = []
        for container in containers:
            if isinstance(container, Namespace):
                types += map(Named, self.catalog.declaring(container.name, name, site.source))
            else:
                types.append(container)
        return [member for type in dict.fromkeys(types) for member in self.members(type, name, site)]


def _site_of_usings(level: Imports) -> Site:
    """The site from which a `using` directive is resolved. Directives in the same namespace do not see each other."""
    return Site(replace(level, usings=[]))
