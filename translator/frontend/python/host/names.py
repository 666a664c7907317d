"""Works out the value of a global name that a kernel uses, without running the file.

    TILE = 16
    SIZE = TILE * TILE     ->   SIZE is 256

A name counts as constant if every statement that binds it gives it the same value, and nothing changes that value in
place. Numba would freeze whatever any other name held at the first launch. We cannot know that, and refuse.
"""

import builtins
import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from enum import Enum
from sys import stdlib_module_names
from typing import Any

from translator.frontend.python.host import calls, enums, mutation, order, rebinding
from translator.frontend.python.host.calls import NotConstantError
from translator.frontend.python.host.comprehensions import unpacked
from translator.frontend.python.host.files import Modules
from translator.frontend.python.host.outline import Assignment, Binding, Definition, Import, Scope
from translator.frontend.python.syntax import nodes as py
from translator.frontend.python.syntax.lexer import Line
from translator.frontend.python.syntax.parser import parse_statement
from translator.ir.source import Span
from translator.support.codes.python import PythonCode
from translator.support.diagnostics import TranslationError

from .symbols import LIBRARIES, TYPES, DeviceArray, SourceFunction, Symbol, as_type

_PASS_IT = "give it one literal value, pass it to the kernel as a parameter, or run the program with `cs2cu capture`"
_FAILURES = (ArithmeticError, AttributeError, LookupError, MemoryError, RecursionError, TypeError, ValueError)


@dataclass(frozen=True, slots=True, eq=False)
class HostName:
    """A host name and its value. `definition` is the expression assigned to it in `scope`, if there is only one."""

    name: str
    value: Any
    span: Span
    scope: Scope
    definition: py.Expression | None = None
    comment: str = ""


class Names(ABC):
    def __init__(self, modules: Modules, exported: frozenset[str]) -> None:
        """`exported` are the symbols, besides types and mathematics, that a `*` import may bring in."""
        self.modules = modules
        self._exported = exported | TYPES.keys() | calls.DECORATORS.keys() | calls.MATH_CONSTANTS.keys() | {"cuda"}
        self._names: dict[tuple[Scope, str], HostName] = {}
        self._enums: dict[Scope, type[Enum] | None] = {}
        self._open: set[tuple[Scope, str]] = set()

    @abstractmethod
    def evaluate(self, scope: Scope, node: py.Expression) -> Any: ...

    @abstractmethod
    def function(self, definition: Definition) -> SourceFunction: ...

    def find(self, scope: Scope, name: str, use: Span) -> HostName:
        owner = scope.owner(name) or scope.module
        if found := self._member(owner, name, use):
            self._check_read_in_time(scope, owner, found, name, use)
        if not found and hasattr(builtins, name):
            found = HostName(name, Symbol(f"builtins.{name}"), use, scope)
        if not found:
            raise PythonCode.UNDEFINED_NAME.refusal(use, f"the name '{name}' is not defined")
        return found

    def _check_read_in_time(self, scope: Scope, owner: Scope, found: HostName, name: str, use: Span) -> None:
        """Refuses a read that may come before the name is bound, where it would then mean something else."""
        has_other_meaning = owner.is_class or (not owner.parent and (owner.star_imports or hasattr(builtins, name)))
        if not has_other_meaning or use.source is not owner.source or owner.source.is_library:
            return
        bindings = (
            owner.bindings.get(name)
            or [star for star in owner.star_imports if self._starred(owner, star, name, use)][-1:]
        )
        if any(each.scope is owner and order.has_run_by(owner, each.span, use) for each in bindings):
            return
        if isinstance(bindings[0], Definition) and order.is_compiled_at_launch(scope):
            return
        stars = [star for star in owner.module.star_imports if star.span.start < use.start]
        others = [other for star in stars if (other := self._starred(owner.module, star, name, use))]
        is_replaced = not _is_same(others[-1].value, found.value) if others else hasattr(builtins, name)
        # If the program works at all, the name has come from elsewhere.
        is_early = scope is owner and use.start < bindings[0].span.start and not others
        if is_replaced or is_early or (owner.is_class and name in owner.module.bindings):
            raise _changing(name, use, "it may be read before it gets its value on {}", bindings[0].span)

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
                found = self._from_stars(owner, name, use)
        finally:
            self._open.remove(key)
        if found:
            self._names[key] = found
        return found

    def _bound(self, owner: Scope, name: str, use: Span) -> HostName:
        # `except ImportError: cuda = None` is for machines on which the kernel never runs.
        bindings = [binding for binding in owner.bindings[name] if not _assigns_none(binding)]
        if not any(isinstance(binding, Import) for binding in bindings):
            bindings = owner.bindings[name]
        bindings = order.without_replaced_imports(owner, name, bindings)
        values: list[HostName] = []
        refinements = order.refining_lines(bindings)
        for binding in bindings[:1] if refinements else bindings:
            try:
                values.append(self._refined(owner, self._value_of(binding, name), refinements))
            except TranslationError as error:
                if len(bindings) > 1 and not refinements:
                    raise _changing(
                        name, use, "it is assigned again on {}", bindings[max(1, len(values))].span
                    ) from None
                cause = error.diagnostics[0].message.rpartition("a constant: ")[2].replace("{", "{{").replace("}", "}}")
                raise _changing(
                    name, use, cause if "on line " in cause else f"on {{}}, {cause}", binding.span
                ) from None
            if len(values) > 1 and not _is_same(values[0].value, values[-1].value):
                raise _changing(name, use, "it is assigned again on {}", binding.span)
        is_sure = any(each.scope is owner and order.always_runs(owner, each.span) for each in bindings)
        stars = [star for star in owner.star_imports if star.span.start > bindings[0].span.start or not is_sure]
        for star in stars:
            self._check_star(owner, star, values[0], name, use, is_later=star.span.start > bindings[0].span.start)
        is_library = isinstance(values[0].value, Symbol | Scope) and isinstance(bindings[0], Import)
        if not is_library:
            self._check_unchanged(owner, name, values[0].value, use, refinements)
        return values[0]

    def _check_unchanged(self, owner: Scope, name: str, value: object, use: Span, refinements: list[Line]) -> None:
        if owner.source.is_library or not owner.source.path:
            return
        files = self.modules.program()
        if change := mutation.find_change(owner, name, value, refinements, files):
            raise _changing(name, use, "it may be changed on {}", change)
        if change := rebinding.find_rebinding(owner, name, files):
            raise _changing(name, use, "it may be set on {}", change)

    def _check_star(self, owner: Scope, star: Import, host: HostName, name: str, use: Span, *, is_later: bool) -> None:
        """Refuses a name to which this `*` import may give another value than `host`'s."""
        module, other = self._module(owner, star.module), self._starred(owner, star, name, use)
        if other and not _is_same(host.value, other.value):
            raise _changing(name, use, "it is imported again on {}", star.span)
        is_unknown = isinstance(module, Symbol) and star.module.partition(".")[0] not in LIBRARIES | stdlib_module_names
        if is_unknown and is_later and not isinstance(host.value, Symbol):
            raise _changing(name, use, "it may be imported again on {}", star.span)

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
        if not isinstance(statement, py.Update):
            raise PythonCode.NOT_CONSTANT.refusal(statement.span, "it becomes a lambda")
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
                    with refusing(target.span):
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
        member = self._module(binding.scope, binding.dotted)
        return HostName(name, calls.MATH_CONSTANTS.get(repr(member), member), binding.span, binding.scope)

    def _module(self, importer: Scope, name: str) -> Scope | Symbol:
        is_library = name.partition(".")[0] in LIBRARIES or importer.source.is_library
        return (None if is_library else self.modules.beside(importer, name)) or Symbol.spelled(name)

    def _from_stars(self, owner: Scope, name: str, use: Span) -> HostName | None:
        stars = owner.star_imports
        for at in reversed(range(len(stars))):
            if found := self._starred(owner, stars[at], name, use):
                earlier = [] if order.always_runs(owner, stars[at].span) else stars[:at]
                for star in earlier + stars[at + 1 :]:
                    self._check_star(owner, star, found, name, use, is_later=star not in earlier)
                if not isinstance(found.value, Symbol | Scope):
                    self._check_unchanged(owner, name, found.value, use, [])
                return found
        return None

    def _starred(self, owner: Scope, star: Import, name: str, use: Span) -> HostName | None:
        module = self._module(owner, star.module)
        if isinstance(module, Symbol):
            symbol = Symbol.spelled(f"{module.name}.{name}")
            if symbol.name in ("numpy.min", "numpy.max"):
                symbol = Symbol(f"numpy.*.{name}")
            value = calls.MATH_CONSTANTS.get(symbol.name, symbol)
            return HostName(name, value, use, owner) if symbol.name in self._exported else None
        if (module, name) in self._open or not (name in module.bindings or module.star_imports):
            return None
        if "__all__" in module.bindings and name != "__all__":
            is_exported = name in self.find(module, "__all__", use).value
        else:
            is_exported = not name.startswith("_")
        return self._member(module, name, use) if is_exported else None

    def _as_member(self, body: Scope, name: str, host: HostName, use: Span) -> HostName:
        """A class's variable as it is seen from outside, which for an enum is a member."""
        if isinstance(host.value, SourceFunction | Scope):
            return host
        if body not in self._enums:
            with refusing(use):
                self._enums[body] = enums.enum_of(body, self.evaluate, lambda own: self._bound(body, own, use).value)
        kind = self._enums[body]
        return replace(host, value=kind[name]) if kind and name in kind.__members__ else host

    def attribute(self, scope: Scope, owner: object, name: str, span: Span) -> HostName:
        """A member of a module or a class, or an attribute of a constant."""
        if isinstance(owner, Scope):
            for module in (scope.module, *([owner.module] if owner.is_class else [])):
                if store := rebinding.find_attribute_store(module, name):
                    raise _changing(name, span, "it is set on {}", store)
            if found := self._member(owner, name, span):
                return self._as_member(owner, name, found, span) if owner.is_class else found
        elif isinstance(owner, Symbol):
            symbol = Symbol.spelled(f"{owner.name}.{name}")
            return HostName(name, calls.MATH_CONSTANTS.get(symbol.name, symbol), span, scope)
        elif name == "value" and isinstance(owner, Enum):
            return HostName(name, owner.value, span, scope)
        elif name == "size" and isinstance(owner, DeviceArray):
            return HostName(name, math.prod(owner.shape), span, scope)
        elif name in {*calls.ATTRIBUTES, *calls.METHODS, *getattr(owner, "_fields", ())} and hasattr(owner, name):
            return HostName(name, getattr(owner, name), span, scope)
        raise PythonCode.UNDEFINED_NAME.refusal(span, f"we know of no attribute '{name}' here")


def _changing(name: str, use: Span, reason: str, place: Span) -> TranslationError:
    """`reason` has a `{}` for the place."""
    where = f"line {place.line}" + ("" if place.source is use.source else f" of {place.source.path}")
    return PythonCode.NOT_CONSTANT.refusal(use, f"'{name}' is not a constant: {reason.format(where)}", _PASS_IT)


@contextmanager
def refusing(span: Span) -> Iterator[None]:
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
    if as_type(first):
        return as_type(first) == as_type(second)
    return type(first) is type(second) and repr(first) == repr(second)


def _assigns_none(binding: Binding) -> bool:
    return isinstance(binding, Assignment) and [token.text for token in binding.line.tokens[-2:]] == ["=", "None"]
