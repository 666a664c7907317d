"""Describes methods, constructors, operators, accessors and local functions in one form that calls can use."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from translator.frontend.csharp import attributes, extension_blocks
from translator.frontend.csharp import types as cs
from translator.frontend.csharp.catalog import resolve_attribute_aliases
from translator.frontend.csharp.resolver import Member, Resolver, Site, built_in_or
from translator.frontend.csharp.syntax import nodes as syntax
from translator.frontend.csharp.syntax.bodies import parse_body, parse_parameters
from translator.ir.source import Span

if TYPE_CHECKING:
    from translator.frontend.csharp.check.context import Scope

CONSTRUCTOR = ".ctor"


class Parameter(NamedTuple):
    """`passing` is '', `ref`, `out` or `in`."""

    name: str
    type: cs.CsType
    passing: str
    span: Span
    is_params: bool = False


@dataclass(eq=False)
class Method:
    """A method of one type. If it is generic, `instantiate` gives the one that can be called.

    The `written_` fields hold syntax; `parameters`, `result` and `body` resolve or parse it on first use.
    `enclosing` is the scope that a local function or a lambda is declared in.
    """

    resolver: Resolver
    name: str
    site: Site
    declaration: syntax.Declaration
    written_parameters: list[syntax.Parameter]
    written_result: syntax.TypeSyntax | None
    written_body: syntax.Deferred | syntax.Block | syntax.Expression | None
    type_parameters: list[str] = field(default_factory=list)
    enclosing: Scope | None = None
    generic: Method | None = None
    """The method that this is an instantiation of."""
    given: dict[str, Method] = field(default_factory=dict)
    """The method that each parameter of a delegate type stands for. `specialise` fills it in."""
    lambda_in: tuple[Span, ...] = ()
    """Of a lambda: its own place, and those of the lambdas that the code around it was given."""

    def __post_init__(self) -> None:
        if self.generic is None and any(item.attributes for item in self.written_parameters):
            resolve_attribute_aliases(self.written_parameters, self.site.imports)
            self.written_parameters = list(map(attributes.with_default_from_attributes, self.written_parameters))

    @classmethod
    def of(cls, resolver: Resolver, member: Member) -> Method:
        method = member.declaration
        assert isinstance(method, syntax.MethodDeclaration)
        parameters = extension_blocks.parameters_of(method)
        return cls(
            resolver, method.name, member.site, method, parameters, method.result, method.body, method.type_parameters
        )

    @classmethod
    def of_accessor(cls, resolver: Resolver, member: Member, accessor: syntax.Accessor) -> Method:
        holder = member.declaration
        assert isinstance(holder, syntax.PropertyDeclaration)
        name = "Item" if holder.parameters else holder.name
        indices = parse_parameters(holder.parameters) if holder.parameters else []
        holder = replace(holder, modifiers=holder.modifiers | accessor.modifiers)
        if accessor.keyword == "get":
            return cls(resolver, f"get_{name}", member.site, holder, indices, holder.type, accessor.body)
        value = syntax.Parameter(accessor.span, frozenset(), holder.type, "value", None)
        return cls(resolver, f"set_{name}", member.site, holder, [*indices, value], None, accessor.body)

    @property
    def span(self) -> Span:
        return self.declaration.span

    @property
    def is_library(self) -> bool:
        return self.span.source.is_library

    @property
    def is_instantiation(self) -> bool:
        return self.generic is not None

    @property
    def is_constructor(self) -> bool:
        return self.name == CONSTRUCTOR

    @property
    def is_primary_constructor(self) -> bool:
        return "primary" in self.declaration.modifiers

    @property
    def has_receiver(self) -> bool:
        return not ("static" in self.declaration.modifiers or self.is_constructor or self.enclosing)

    @property
    def is_extension(self) -> bool:
        return bool(self.written_parameters) and "this" in self.written_parameters[0].modifiers

    @property
    def returns_reference(self) -> bool:
        return "ref" in self.declaration.modifiers

    @property
    def owner(self) -> cs.Named:
        assert self.site.owner
        return self.site.owner

    @cached_property
    def parameters(self) -> list[Parameter]:
        return [
            Parameter(
                item.name,
                self.resolver.type(item.type, self.site),
                _passing(item.modifiers),
                item.span,
                "params" in item.modifiers,
            )
            for item in self.written_parameters
        ]

    @cached_property
    def result(self) -> cs.CsType:
        if self.is_constructor:
            return built_in_or(self.owner)
        return self.resolver.type(self.written_result, self.site) if self.written_result else cs.VOID

    @cached_property
    def body(self) -> syntax.Block | syntax.Expression | None:
        if self.is_primary_constructor:
            return syntax.Block(self.span, [])
        return parse_body(self.written_body) if isinstance(self.written_body, syntax.Deferred) else self.written_body

    @cached_property
    def _instances(self) -> dict[tuple[cs.CsType, ...], Method]:
        return {}

    def instantiate(self, arguments: tuple[cs.CsType, ...]) -> Method:
        if arguments not in self._instances:
            bound = (*self.site.type_arguments, *zip(self.type_parameters, arguments, strict=True))
            outer = [item for item in self.site.constraints if item.parameter not in self.type_parameters]
            site = replace(self.site, type_arguments=bound, constraints=(*outer, *self._constraints()))
            self._instances[arguments] = replace(self, site=site, type_parameters=[], generic=self)
        return self._instances[arguments]

    def _constraints(self) -> list[syntax.Constraint]:
        """An explicit implementation repeats no constraint, and its `T?` is a value type unless it says otherwise."""
        own = self.declaration.constraints
        unstated = [name for name in self.type_parameters if all(item.parameter != name for item in own)]
        return own + [syntax.Constraint(self.span, name, "?") for name in unstated if "." in self.name]

    @cached_property
    def _specialised(self) -> dict[tuple[Method, ...], Method]:
        return {}

    def specialise(self, given: dict[str, Method]) -> Method:
        """Returns the copy of this method that calls those methods through its delegate parameters."""
        return self._specialised.setdefault(tuple(given.values()), replace(self, given=given))

    @property
    def may_capture(self) -> bool:
        """Whether a call of it can reach the variables of another method, by itself or through a lambda."""
        return self.enclosing is not None or any(method.may_capture for method in self.given.values())

    def take_over(self, announced: Method) -> None:
        """Makes the half of a partial method that has the body look to its callers like the other half."""
        own = self.declaration.attributes
        own += [attribute for attribute in announced.declaration.attributes if attribute not in own]
        for parameter, other in zip(self.written_parameters, announced.written_parameters, strict=True):
            parameter.default = other.default
            parameter.attributes += [item for item in other.attributes if item not in parameter.attributes]

    @property
    def shown_name(self) -> str:
        return self.owner.definition.name if self.is_constructor else self.declaration.name

    def __str__(self) -> str:
        shown = [
            " ".join([*sorted(item.modifiers), item.type.span.text, item.name]) for item in self.written_parameters
        ]
        return f"{self.shown_name}({', '.join(shown)})"


def _passing(modifiers: frozenset[str]) -> str:
    if "in" in modifiers or "readonly" in modifiers:
        return "in"
    return "ref" if "ref" in modifiers else "out" if "out" in modifiers else ""
