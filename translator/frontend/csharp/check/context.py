"""The checker's state inside one method: its scopes and locals, the enclosing loops, and the errors found so far."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeAlias

from translator.frontend.csharp import types as cs
from translator.frontend.csharp.check.values import NOTHING, Access, Value
from translator.frontend.csharp.methods import Method
from translator.frontend.csharp.resolver import Site
from translator.frontend.csharp.syntax import nodes as syntax
from translator.ir import build
from translator.ir import nodes as ir
from translator.ir.source import Span
from translator.ir.symbols import Variable
from translator.ir.types import Scalar, Type
from translator.support.codes.csharp import CSharpCode
from translator.support.diagnostics import Diagnostic, TranslationError

if TYPE_CHECKING:
    from translator.frontend.csharp.check.switches import SwitchJumps
    from translator.frontend.csharp.compilation import Compilation, Instance


@dataclass(eq=False, slots=True)
class Undeclared:
    """A local whose declaration is still to come, or was refused."""

    span: Span


Local: TypeAlias = Value | Method | Undeclared


@dataclass(eq=False, slots=True)
class Scope:
    parent: Scope | None = None
    is_function: bool = False
    names: dict[str, Local] = field(default_factory=dict)
    labels: dict[str, ir.Target] = field(default_factory=dict)
    written_types: dict[str, syntax.TypeSyntax | None] = field(default_factory=dict)
    """How generic code spells each variable's type, where that is known."""
    is_static: bool = False
    """It is the scope of a `static` local function, which sees no variable from outside."""
    is_lambda: bool = False
    owner: Context | None = None
    """The context of the function whose outermost scope this is."""
    is_checked: bool | None = None
    """In the scope around a lambda, the `Context.is_checked` that the lambda inherits."""

    def find(self, name: str) -> Local | None:
        scope: Scope | None = self
        while scope:
            if name in scope.names:
                return scope.names[name]
            scope = scope.parent
        return None

    def outward(self) -> Iterator[Scope]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.parent

    def within_function(self) -> Iterator[Scope]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = None if scope.is_function else scope.parent


@dataclass(eq=False, slots=True)
class Context:
    compilation: Compilation
    site: Site
    instance: Instance | None = None
    """The method being checked. It is None for an expression on its own, such as a static field's initialiser."""
    scope: Scope = field(default_factory=lambda: Scope(is_function=True))
    this: Value | None = None
    is_checked: bool | None = None
    """True inside `checked`, False inside `unchecked`, and None elsewhere."""
    allows_pointers: bool = True
    """False in a user's method, outside `unsafe`."""
    declared: list[ir.Stmt] = field(default_factory=list)
    """The variables that the current statement's expressions declare, such as `out var x`."""
    jumps: list[SwitchJumps | None] = field(default_factory=list)
    """One entry for each switch or loop around the current statement, innermost last. A loop's entry is None."""
    diagnostics: list[Diagnostic] = field(default_factory=list)
    refused: list[Span] = field(default_factory=list)
    """The code that was refused. The variables that it names are not also reported as unassigned."""
    sizing_variables: dict[Variable, Span] = field(default_factory=dict)
    """Locals whose initial values were used in the size of an array."""
    lambda_parameters: dict[syntax.Lambda, list[syntax.TypeSyntax | None]] = field(default_factory=dict)
    """How generic code spells the parameters' types in the delegate that each lambda becomes."""
    number_operands: set[syntax.Expression] = field(default_factory=set)
    """The operands of the arithmetic, checked so far, whose two sides are numbers of one type."""
    present: Value | None = None
    """The receiver of the `?.` whose rest is being checked."""
    returned: list[Value | None] | None = None
    """Collects what each `return` gives, while a lambda is tried out to find its result's type."""

    def resolve(self, written: syntax.TypeSyntax) -> cs.CsType:
        return self.compilation.resolver.type(written, self.site)

    def resolve_unless_var(self, written: syntax.TypeSyntax) -> cs.CsType | None:
        is_var = isinstance(written, syntax.NamedType) and written.name == "var" and not written.qualifier
        return None if is_var else self.resolve(written)

    def lower(self, type: cs.CsType, use: Span) -> Type:
        return self.compilation.lowering.type(type, use)

    @property
    def constants_must_fit(self) -> bool:
        """Whether constant overflow is an error. It is not in the library, where inlining makes parameters constant."""
        return self.is_checked is not False and not self.site.source.is_library

    def forbids_overflow(self, type: Scalar) -> bool:
        """Whether the IR may assume that integer arithmetic does not overflow, and so need not make it wrap.

        That holds in `checked` code, and for the library's signed arithmetic, which says `unchecked` where it wraps.
        """
        return self.is_checked if self.is_checked is not None else type.is_signed and self.site.source.is_library

    def report(self, error: TranslationError, skipped: Span) -> None:
        self.diagnostics += error.diagnostics
        self.refused.append(skipped)

    @contextmanager
    def nested_scope(self) -> Iterator[None]:
        outer = self.scope
        # Passing over empty scopes keeps look-ups short at the end of a long chain of `else if`.
        self.scope = Scope(outer if outer.names or outer.labels or outer.is_function else outer.parent)
        try:
            yield
        finally:
            self.scope = outer

    @contextmanager
    def checking(self, is_checked: bool | None) -> Iterator[None]:
        outer, self.is_checked = self.is_checked, is_checked
        try:
            yield
        finally:
            self.is_checked = outer

    @contextmanager
    def unsafe(self) -> Iterator[None]:
        outer, self.allows_pointers = self.allows_pointers, True
        try:
            yield
        finally:
            self.allows_pointers = outer

    def require_unsafe(self, what: str, span: Span) -> None:
        if not self.allows_pointers:
            help = "mark the method `unsafe`, or put this in an `unsafe` block"
            raise CSharpCode.NEEDS_UNSAFE.refusal(span, f"{what} can be used only in `unsafe` code", help)

    def require_capturable(self, name: str, span: Span, *, is_reference: bool = False) -> None:
        for scope in self.scope.outward():
            if name in scope.names:
                return
            kind = "lambda" if scope.is_lambda else "local function"
            if scope.is_function and is_reference and not self.site.source.is_library:
                message = f"a {kind} cannot use `{name}`, which is a span or a reference from outside it"
                raise CSharpCode.INACCESSIBLE.refusal(span, message, "pass it as an argument")
            if scope.is_static:
                message = f"a `static` {kind} cannot use `{name}`, which is declared outside it"
                raise CSharpCode.INACCESSIBLE.refusal(span, message, "remove `static`, or pass it as an argument")

    def add_local(self, name: str, local: Local, span: Span) -> None:
        for scope in self.scope.within_function():
            other = scope.names.get(name)
            if other is not None and not (isinstance(other, Undeclared) and other.span == span):
                if scope is self.scope and isinstance(other, Undeclared):
                    continue
                message = f"`{name}` is also declared on line {other.span.line}, in this scope or one around it"
                self.scope.names[name] = local
                raise CSharpCode.DUPLICATE.refusal(span, message, "rename one of them")
        self.scope.names[name] = local

    def declare(
        self, name: str, type: cs.CsType, span: Span, access: Access = Access.WRITABLE, *, by_reference: bool = False
    ) -> Variable | None:
        """Makes a local. A GThread needs no variable."""
        if cs.is_thread(type):
            self.add_local(name, Value(type, NOTHING, span), span)
            return None
        if cs.holds_pointer(type):
            self.require_unsafe("a pointer", span)
        variable = Variable(name, self.compilation.lowering.stored(type, span), by_reference, span=span)
        self.add_local(name, Value(type, build.name(variable), span, access=access), span)
        return variable

    def declare_in_expression(self, name: str, type: cs.CsType, span: Span) -> Value:
        """Declares a variable, such as `out var x`, before the current statement. A discard `_` gets a temporary."""
        if name == "_" or cs.is_thread(type):
            variable = Variable("unused", self.compilation.lowering.stored(type, span), is_temporary=True, span=span)
        else:
            declared = self.declare(name, type, span)
            assert declared
            variable = declared
        self.declared.append(ir.Declare(variable, span=span))
        return Value(type, build.name(variable, span), span, access=Access.WRITABLE)
