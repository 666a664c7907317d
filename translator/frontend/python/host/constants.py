"""Works out the value of a global name that a kernel uses, without running the file.

    TILE = 16
    SIZE = TILE * TILE     ->   SIZE is 256

A name counts as constant if every statement that binds it gives it the same value, and nothing changes that value in
place. Numba would freeze whatever any other name held at the first launch. We cannot know that, and refuse.
"""

import builtins
import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from translator.frontend.python.host import calls, mutation
from translator.frontend.python.host.calls import NotConstantError
from translator.frontend.python.host.comprehensions import comprehend, unpacked
from translator.frontend.python.host.files import Modules
from translator.frontend.python.host.operations import known, operate
from translator.frontend.python.host.outline import Assignment, Binding, Definition, Import, Scope, outline
from translator.frontend.python.syntax import nodes as py
from translator.frontend.python.syntax.lexer import Line, Token, read_lines
from translator.frontend.python.syntax.operators import COMPARISONS, UNARY
from translator.frontend.python.syntax.parser import parse_expression, parse_statement
from translator.ir.source import Source, Span
from translator.support.codes.python import PythonCode
from translator.support.diagnostics import TranslationError

from .symbols import LIBRARIES, TYPES, DeviceArray, Jit, Signature, SourceFunction, Symbol, as_type

_PASS_IT = "give it one literal value, or pass it to the kernel as a parameter"
_HINTS = ("inline", "forceinline", "debug", "fastmath")
"""Options that change no result here, and so need not be known."""
_FAILURES = (ArithmeticError, AttributeError, LookupError, MemoryError, TypeError, ValueError)


@dataclass(frozen=True, slots=True, eq=False)
class HostName:
    """A host name and its value. `definition` is the expression assigned to it in `scope`, if there is only one."""

    name: str
    value: Any
    span: Span
    scope: Scope
    definition: py.Expression | None = None
    comment: str = ""


class Host:
    def __init__(self, modules: Modules, exported: frozenset[str]) -> None:
        """`exported` are the symbols, besides types and mathematics, that a `*` import may bring in."""
        self.modules = modules
        self._exported = exported | TYPES.keys() | calls.DECORATORS.keys() | calls.MATH_CONSTANTS.keys() | {"cuda"}
        self._names: dict[tuple[Scope, str], HostName] = {}
        self._open: set[tuple[Scope, str]] = set()
        self._loop_variables: dict[str, Any] = {}

    # Names

    def find(self, scope: Scope, name: str, use: Span) -> HostName:
        found = self._member(scope.owner(name) or scope.module, name, use)
        if not found and hasattr(builtins, name):
            found = HostName(name, Symbol(f"builtins.{name}"), use, scope)
        if not found:
            raise PythonCode.UNDEFINED_NAME.refusal(use, f"the name '{name}' is not defined")
        return found

    def _member(self, owner: Scope, name: str, use: Span) -> HostName | None:
        if (key := (owner, name)) in self._names:
            return self._names[key]
        if key in self._open:
            raise PythonCode.NOT_CONSTANT.refusal(use, f"'{name}' is defined in terms of itself", _PASS_IT)
        self._open.add(key)
        try:
            if name in owner.bindings:
                found: HostName | None = self._bound(owner, name, use)
            else:
                found = self._from_star(owner, owner.star_imports, name, use)
        finally:
            self._open.remove(key)
        if found:
            self._names[key] = found
        return found

    def _bound(self, owner: Scope, name: str, use: Span) -> HostName:
        def refusal(reason: str, place: Span) -> TranslationError:
            where = f"line {place.line}" + ("" if place.source is use.source else f" of {place.source.path}")
            return PythonCode.NOT_CONSTANT.refusal(use, f"'{name}' is not a constant: {reason.format(where)}", _PASS_IT)

        # `except ImportError: cuda = None` is for machines on which the kernel never runs.
        bindings = [binding for binding in owner.bindings[name] if not _assigns_none(binding)]
        if not any(isinstance(binding, Import) for binding in bindings):
            bindings = owner.bindings[name]
        values: list[HostName] = []
        refinements = mutation.refining_lines(bindings)
        for binding in bindings[:1] if refinements else bindings:
            try:
                values.append(self._refined(owner, self._value_of(binding, name), refinements))
            except TranslationError as error:
                if len(bindings) > 1 and not refinements:
                    raise refusal("it is assigned again on {}", bindings[max(1, len(values))].span) from None
                cause = error.diagnostics[0].message.rpartition("a constant: ")[2].replace("{", "{{").replace("}", "}}")
                raise refusal(cause if "on line " in cause else f"on {{}}, {cause}", binding.span) from None
            if len(values) > 1 and not _is_same(values[0].value, values[-1].value):
                raise refusal("it is assigned again on {}", binding.span)
        later = [star for star in owner.star_imports if star.span.start > bindings[0].span.start]
        for star in [star for star in later if isinstance(self._module(owner, star.module), Scope)]:
            if (other := self._from_star(owner, [star], name, use)) and not _is_same(values[0].value, other.value):
                raise refusal("it is imported again on {}", star.span)
        value = values[0].value
        if isinstance(value, list) or calls.is_table(value):
            is_blank = calls.is_table(value) and not any(value.tobytes())
            if change := mutation.find_change(owner, name, getattr(value, "ndim", 2), refinements, is_blank=is_blank):
                raise refusal("it may be changed on {}", change)
        return values[0]

    def _refined(self, owner: Scope, host: HostName, lines: list[Line]) -> HostName:
        """Applies lines such as `weights /= weights.sum()` to the value, one after another."""
        key = owner, host.span.text
        for line in lines:
            self._names[key] = host
            try:
                host = replace(host, value=self._new_value(owner, line, host.value), definition=None)
            finally:
                del self._names[key]
        return host

    def _new_value(self, scope: Scope, line: Line, old: Any) -> Any:
        statement = parse_statement(scope.source, line)
        if isinstance(statement, py.Assign):
            return self.evaluate(scope, statement.value)
        assert isinstance(statement, py.Update)
        new = self.evaluate(scope, py.Binary(statement.span, statement.target, statement.operator, statement.value))
        return new.astype(old.dtype) if calls.is_table(old) else new

    def _value_of(self, binding: Binding, name: str) -> HostName:
        scope, span = binding.scope, binding.span
        match binding:
            case Import():
                return self._imported(binding, name)
            case Definition():
                return HostName(name, binding.inner if binding.inner.is_class else self.function(binding), span, scope)
            case Assignment() if isinstance(statement := parse_statement(scope.source, binding.line), py.Assign):
                target = next((target for target in statement.targets if name in py.names_in(target)), None)
                if target:
                    whole = self.evaluate(scope, statement.value)
                    with _refusing(target.span):
                        value = unpacked(target, whole)[name]
                    definition = statement.value if isinstance(target, py.Name) else None
                    return HostName(name, value, span, scope, definition, comment_on(binding.line))
        if name in scope.parameters:
            raise PythonCode.NOT_CONSTANT.refusal(span, f"it is a parameter of '{scope.name}'")
        raise PythonCode.NOT_CONSTANT.refusal(span, "it gets its value at run time")

    def _imported(self, binding: Import, name: str) -> HostName:
        module = self._module(binding.scope, binding.module)
        if binding.member is None:
            return HostName(name, module, binding.span, binding.scope)
        member_name, span = binding.member, binding.span
        is_circular = (module, member_name) in self._open
        if isinstance(module, Scope) and not is_circular and (found := self._member(module, member_name, span)):
            return found
        joint = "" if binding.module.endswith(".") else "."
        member = self._module(binding.scope, f"{binding.module}{joint}{binding.member}")
        return HostName(name, calls.MATH_CONSTANTS.get(repr(member), member), binding.span, binding.scope)

    def _module(self, importer: Scope, name: str) -> Scope | Symbol:
        is_library = name.partition(".")[0] in LIBRARIES or importer.source.is_library
        return (None if is_library else self.modules.beside(importer, name)) or Symbol.spelled(name)

    def _from_star(self, owner: Scope, stars: list[Import], name: str, use: Span) -> HostName | None:
        for star in reversed(stars):
            module = self._module(owner, star.module)
            if isinstance(module, Scope):
                if (module, name) not in self._open and (found := self._member(module, name, use)):
                    return found
            elif (symbol := Symbol.spelled(f"{module.name}.{name}")).name in self._exported:
                return HostName(name, calls.MATH_CONSTANTS.get(symbol.name, symbol), use, owner)
        return None

    def attribute(self, scope: Scope, owner: object, name: str, span: Span) -> HostName:
        """A member of a module or a class, or an attribute of a constant."""
        if isinstance(owner, Scope):
            if store := mutation.find_attribute_store(scope.module, name):
                message = f"'{name}' is not a constant: it is set on line {store.line}"
                raise PythonCode.NOT_CONSTANT.refusal(span, message, _PASS_IT)
            if found := self._member(owner, name, span):
                return found
        elif isinstance(owner, Symbol):
            symbol = Symbol.spelled(f"{owner.name}.{name}")
            return HostName(name, calls.MATH_CONSTANTS.get(symbol.name, symbol), span, scope)
        elif name == "value" and isinstance(owner, int):
            return HostName(name, owner, span, scope)
        elif name == "size" and isinstance(owner, DeviceArray):
            return HostName(name, math.prod(owner.shape), span, scope)
        elif name in calls.ATTRIBUTES | calls.METHODS and hasattr(owner, name):
            return HostName(name, getattr(owner, name), span, scope)
        raise PythonCode.UNDEFINED_NAME.refusal(span, f"we know of no attribute '{name}' here")

    # Functions

    def function(self, definition: Definition) -> SourceFunction:
        """Reads a function's `jit` options. A decorator above `jit` is ignored, since it cannot change device code."""
        scope, decorators = definition.scope, definition.decorators
        if not any(self.callee(scope, line.tokens[1:]) for line in decorators):
            return SourceFunction(definition)
        innermost = decorators[-1]
        if not self.callee(scope, innermost.tokens[1:]):
            message = "a decorator below `jit` may change what is compiled"
            raise PythonCode.UNSUPPORTED.refusal(innermost.span(scope.source), message, "remove it, or move it above")
        decorator = parse_expression(scope.source, innermost.tokens[1:])
        return SourceFunction(definition, _as_jit(self.evaluate(scope, decorator)))

    def default(self, definition: Definition, parameter: py.Parameter) -> HostName:
        """The default value of a parameter that has one."""
        scope, default = definition.scope, parameter.default
        assert default
        if isinstance(default, py.Name):
            return self.find(scope, default.name, default.span)
        return HostName("", self.evaluate(scope, default), default.span, scope)

    def callee(self, scope: Scope, tokens: list[Token]) -> Jit | None:
        """Returns the `jit` decorator that the tokens name or call, or None if they name anything else."""
        end = next((index for index, token in enumerate(tokens) if token.text == "("), len(tokens))
        try:
            return _as_jit(self.evaluate(scope, parse_expression(scope.source, tokens[:end])))
        except TranslationError:
            return None

    def _call_jit(self, scope: Scope, jit: Jit, call: py.Call) -> Jit | SourceFunction:
        function = None
        for argument in call.arguments:
            option = argument.keyword or "signature"
            if option == "locals":
                raise NotConstantError("the option `locals` is not supported; cast the values where they are assigned")
            if option not in ("signature", "func_or_sig", "device", *_HINTS):
                continue
            try:
                value = self.evaluate(scope, argument.value)
            except TranslationError:
                if option in _HINTS:
                    continue
                raise
            if isinstance(value, SourceFunction):
                function = value
            elif option in ("signature", "func_or_sig") and value is not None:
                given = value if isinstance(value, list) else [value]
                jit = replace(jit, signatures=tuple(self.signature(item, argument.span) for item in given))
            elif option in ("inline", "forceinline"):
                jit = replace(jit, inline=jit.inline or value in (True, "always"))
            elif option == "device":
                jit = replace(jit, is_device=bool(value))
            elif option == "debug":
                jit = replace(jit, is_debug=bool(value))
            elif option == "fastmath":
                jit = replace(jit, is_fast_math=bool(value))
        return replace(function, jit=jit) if function else jit

    def signature(self, given: object, span: Span) -> Signature:
        help = "a signature looks like 'void(float32[:], int32[:, :], int64)'"
        if isinstance(given, str):
            try:
                given = self.type_text(given)
            except TranslationError as error:
                message = f"cannot read the signature '{given}': {error.diagnostics[0].message}"
                raise PythonCode.BAD_SIGNATURE.refusal(span, message, help) from None
        if isinstance(given, Signature):
            return given
        if (parameters := calls.types_in(given if isinstance(given, tuple) else (given,))) is None:
            raise PythonCode.BAD_SIGNATURE.refusal(span, "this is not a signature", help)
        return Signature(parameters)

    def type_text(self, text: str) -> object:
        """Reads a string in which Numba's types need no prefix."""
        source = Source("", text.strip())
        tokens = [token for line in read_lines(source) for token in line.tokens]
        return self.evaluate(_TYPE_SCOPE, parse_expression(source, tokens))

    # Expressions

    def evaluate(self, scope: Scope, node: py.Expression) -> Any:
        outer, self._loop_variables = self._loop_variables, {}
        try:
            with _refusing(node.span), warnings.catch_warnings(action="ignore"):
                return self._evaluate(scope, node)
        finally:
            self._loop_variables = outer

    def _evaluate(self, scope: Scope, node: py.Expression) -> Any:
        match node:
            case py.Literal():
                return node.value
            case py.Name() if node.name in self._loop_variables:
                return self._loop_variables[node.name]
            case py.Comprehension():
                return comprehend(node, self._loop_variables, lambda part: known(self._evaluate(scope, part)))
            case py.Name():
                return self.find(scope, node.name, node.span).value
            case py.Tuple():
                items = [self._evaluate(scope, item) for item in node.items]
                return items if node.is_list else tuple(items)
            case py.Attribute():
                return self.attribute(scope, self._evaluate(scope, node.owner), node.name, node.span).value
            case py.Slice():
                return slice(*[part and self._evaluate(scope, part) for part in (node.start, node.stop, node.step)])
            case py.Subscript():
                owner, index = self._evaluate(scope, node.owner), self._evaluate(scope, node.index)
                return calls.array_of(element, index) if (element := as_type(owner)) else owner[index]
            case py.Unary():
                return UNARY[node.operator](known(self._evaluate(scope, node.operand)))
            case py.Binary():
                return operate(node.operator, self._evaluate(scope, node.left), self._evaluate(scope, node.right))
            case py.Logical():
                left = known(self._evaluate(scope, node.left))
                return left if bool(left) == (node.operator == "or") else self._evaluate(scope, node.right)
            case py.Comparison(_, [left_node, right_node], [symbol]) if symbol in COMPARISONS:
                return operate(symbol, self._evaluate(scope, left_node), self._evaluate(scope, right_node))
            case py.Conditional():
                holds = known(self._evaluate(scope, node.condition))
                return self._evaluate(scope, node.if_true if holds else node.if_false)
            case py.Call():
                return self._call(scope, node)
        raise NotConstantError("we do not work out this kind of expression")

    def _call(self, scope: Scope, call: py.Call) -> object:
        function = self._evaluate(scope, call.function)
        if jit := _as_jit(function):
            return self._call_jit(scope, jit, call)
        if function == Symbol("cuda.declare_device"):
            raise NotConstantError("it is declared as foreign code, which we cannot link")
        arguments: list[Any] = []
        keywords = {}
        for argument in call.arguments:
            value = known(self._evaluate(scope, argument.value), may_be_type=True)
            if argument.keyword:
                keywords[argument.keyword] = value
            else:
                arguments += value if argument.is_starred else [value]
        return calls.call(function, arguments, keywords)


@contextmanager
def _refusing(span: Span) -> Iterator[None]:
    try:
        yield
    except NotConstantError as error:
        raise PythonCode.NOT_CONSTANT.refusal(span, str(error), _PASS_IT) from None
    except _FAILURES as error:
        raise PythonCode.NOT_CONSTANT.refusal(span, f"working it out gives {type(error).__name__}: {error}") from None


def comment_on(line: Line, *, with_trailing: bool = True) -> str:
    """The comments right above a statement, and the one at its end."""
    above = line.before[max((at + 1 for at, token in enumerate(line.before) if token.kind == "BLANK"), default=0) :]
    trailing = [token for token in line.after if with_trailing and token.kind == "TRAILING"]
    return "\n".join(token.text for token in above + trailing)


def _is_same(first: Any, second: Any) -> bool:
    if calls.is_numpy(first) and calls.is_numpy(second) and hasattr(first, "tobytes"):
        return (first.dtype, first.shape, first.tobytes()) == (second.dtype, second.shape, second.tobytes())
    if isinstance(first, SourceFunction | Scope):
        return first is second
    return type(first) is type(second) and repr(first) == repr(second)


def _assigns_none(binding: Binding) -> bool:
    return isinstance(binding, Assignment) and [token.text for token in binding.line.tokens[-2:]] == ["=", "None"]


def _as_jit(value: object) -> Jit | None:
    if isinstance(value, Symbol):
        return calls.DECORATORS.get(value.name)
    return value if isinstance(value, Jit) else None


_TYPE_SCOPE = outline(
    Source(
        "",
        "from numba import *\nfrom numba import Array, CPointer, Tuple, UniTuple, types\n"
        "from numba.cuda.random import xoroshiro128p_type, xoroshiro128p_dtype",
    )
)
