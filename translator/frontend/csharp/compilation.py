"""The state that one translation shares between its methods. It turns each method into IR when a kernel reaches it.

A call needs only the callee's signature, so `instance` declares the IR function and `check` fills in its body later.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field, replace

from translator.frontend.csharp import attributes, declarations, refusals
from translator.frontend.csharp import types as cs
from translator.frontend.csharp.catalog import Catalog
from translator.frontend.csharp.check import functions
from translator.frontend.csharp.lowering import Lowering
from translator.frontend.csharp.methods import Method
from translator.frontend.csharp.resolver import Member, Resolver, built_in_or
from translator.frontend.csharp.statics import Statics
from translator.frontend.csharp.syntax import nodes as syntax
from translator.ir import nodes as ir
from translator.ir.source import Span
from translator.ir.symbols import Function, Variable
from translator.ir.types import VOID, PointerType, Type
from translator.support.codes.csharp import CSharpCode
from translator.support.diagnostics import Diagnostic, TranslationError

_MAX_INSTANTIATIONS = 200
_OPERATOR_NAMES = {
    **{"+": "Add", "-": "Subtract", "*": "Multiply", "/": "Divide", "%": "Remainder", "&": "And", "|": "Or"},
    **{"^": "Xor", "<<": "ShiftLeft", ">>": "ShiftRight", "==": "Equal", "!=": "NotEqual", "<": "Less"},
    **{"<=": "LessOrEqual", ">": "Greater", ">=": "GreaterOrEqual", "!": "Not", "~": "Complement"},
}
_METHOD_OPERATOR_NAMES = {"++": "Increment", "--": "Decrement", ">>>": "ShiftRightUnsigned"}


@dataclass(eq=False, slots=True)
class Instance:
    """A method, with all its type arguments known, and the IR function that it becomes.

    `receiver` is the type of `this`, because an inherited method is compiled again for each class that uses it.
    `variables` has one entry for each C# parameter, which is None for a GThread or a delegate.
    """

    method: Method
    receiver: cs.CsType | None
    function: Function
    variables: list[Variable | None]
    first_use: Span
    is_checked: bool = False
    callees: dict[Instance, Span] = field(default_factory=dict)
    """The instances that this one calls, each with the place of one call."""
    diagnostics: list[Diagnostic] = field(default_factory=list)


class Compilation:
    def __init__(self, catalog: Catalog) -> None:
        self.resolver = Resolver(catalog)
        self.lowering = Lowering(self)
        self.statics = Statics(self)
        self.instances: dict[Function, Instance] = {}
        self.out_parameters: set[Variable] = set()
        self.initial_values: dict[Variable, ir.Expr] = {}
        self._methods: dict[tuple[Member, syntax.Accessor | None], Method] = {}
        self._by_method: dict[tuple[object, cs.CsType | None, bool], Instance] = {}
        self._instantiations: Counter[Span] = Counter()

    def method(self, member: Member, accessor: syntax.Accessor | None = None) -> Method:
        if (member, accessor) not in self._methods:
            resolver = self.resolver
            method = Method.of_accessor(resolver, member, accessor) if accessor else Method.of(resolver, member)
            self._methods[member, accessor] = method
        return self._methods[member, accessor]

    def instance(self, method: Method, receiver: cs.CsType | None, use: Span, *, is_kernel: bool = False) -> Instance:
        """Returns the instance of a method, declaring its IR function on first use. The body is not checked yet."""
        key = (_identity(method), receiver, is_kernel)
        if key not in self._by_method:
            self.resolver.sources_read.add(method.span.source)
            self._instantiations[method.span] += not (method.given or method.lambda_in)
            if self._instantiations[method.span] > _MAX_INSTANTIATIONS:
                message = f"`{method.shown_name}` is needed for more than {_MAX_INSTANTIATIONS} lists of types"
                help = "a generic method cannot call itself with ever larger types"
                raise CSharpCode.CIRCULAR.refusal(use, message, help)
            self._by_method[key] = instance = self._declare(method, receiver, use)
            instance.function.is_kernel = is_kernel
            self.instances[instance.function] = instance
        return self._by_method[key]

    def _declare(self, method: Method, receiver: cs.CsType | None, use: Span) -> Instance:
        declaration = method.declaration
        declarations.check_signature(method)
        function = Function(_function_name(method), [], scope=method.owner.qualified_name, span=method.span)
        function.comment = declaration.comment
        function.external = attributes.external_of(declaration)
        function.inlining = attributes.inlining_of(declaration)
        if (operator := method.name.removeprefix("operator ")) in _OPERATOR_NAMES and _may_overload(method):
            function.operator = operator

        def blamed(span: Span) -> Span:
            return use if method.is_library else span

        if receiver and not cs.is_thread(receiver):
            if isinstance(receiver, cs.Named):
                function.is_method = True
                this: Type = self.lowering.struct(receiver, use)
            else:
                this = self.lowering.type(receiver, use)
            if not method.is_constructor:
                function.parameters.append(Variable("self", this, by_reference=function.is_method, is_temporary=True))
        variables: list[Variable | None] = []
        for parameter in method.parameters:
            if cs.is_thread(parameter.type) or parameter.name in method.given:
                variables.append(None)
                continue
            type = self.lowering.stored(parameter.type, blamed(parameter.span))
            variable = Variable(parameter.name, type, by_reference=bool(parameter.passing), span=parameter.span)
            variables.append(variable)
            function.parameters.append(variable)
            if parameter.passing == "out":
                self.out_parameters.add(variable)
        if method.is_constructor:
            function.result = self.lowering.struct(method.owner, use)
        else:
            function.result = self.lowering.type(method.result, blamed(method.span))
        if method.returns_reference and function.result is not VOID:
            function.result = PointerType(function.result)
        return Instance(method, receiver, function, variables, use)

    def check(self, instance: Instance) -> None:
        if instance.is_checked:
            return
        instance.is_checked = True
        try:
            if not instance.function.external:
                functions.check_function(self, instance)
        except TranslationError as error:
            instance.diagnostics += error.diagnostics

    def body_of(self, function: Function) -> ir.Block | None:
        instance = self.instances[function]
        self.check(instance)
        return None if any(found.is_error for found in instance.diagnostics) else function.body

    def diagnostics_from(self, root: Instance) -> list[Diagnostic]:
        """Checks every method that `root` reaches. An error inside the library is shown at the user's call."""
        diagnostics = []
        reached, pending = {root}, [(root, root.first_use)]
        while pending:
            instance, call = pending.pop()
            self.check(instance)
            diagnostics += [refusals.at_call(found, call) for found in instance.diagnostics]
            for callee, use in instance.callees.items():
                if callee not in reached:
                    reached.add(callee)
                    pending.append((callee, call if use.source.is_library else use))
        return diagnostics


def _identity(method: Method) -> object:
    """The key of a method's instance. A generic library method shares one IR function between arrays and spans."""
    if not method.is_library or not method.is_instantiation or method.enclosing or method.given:
        return method
    types = [type for _, type in method.site.type_arguments]
    plain = [replace(type, flavour=cs.Flavour.ARRAY) if isinstance(type, cs.ArrayOf) else type for type in types]
    return method.declaration, method.owner, *plain


def _may_overload(operator: Method) -> bool:
    """Whether C++ can have it as an operator. One from an `extension` block may be for an array or a number."""
    return not operator.given and not getattr(operator.declaration, "extension", None)


def _function_name(method: Method) -> str:
    owner = method.owner.definition.name
    if method.is_constructor:
        return f"make_{cs.identifier_for(method.owner)}"
    if method.name.startswith("operator "):
        operator = method.name.removeprefix("operator ")
        if operator in ("implicit", "explicit"):
            return f"{cs.identifier_for(method.parameters[0].type)}_to_{cs.identifier_for(method.result)}"
        if operator == "-" and len(method.parameters) == 1:
            return f"{owner}_Negate"
        return f"{owner}_{(_OPERATOR_NAMES | _METHOD_OPERATOR_NAMES).get(operator, operator.title())}"
    if method.lambda_in:
        return method.shown_name
    if method.given and not method.is_library and not method.name.startswith(("get_", "set_")):
        return "_".join([method.name.replace(".", "_"), *[given.shown_name for given in method.given.values()]])
    has_struct = isinstance(built_in_or(method.owner), cs.Named) and not cs.is_thread(method.owner)
    is_member = method.has_receiver and has_struct
    return f"{owner}_{method.name}" if method.is_library and not is_member else method.name.replace(".", "_")
