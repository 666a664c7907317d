"""Gives the lowering the values that names have in the running program."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, EnumMeta
from inspect import getattr_static, signature
from itertools import pairwise
from types import FunctionType
from typing import Any

from translator.frontend.python.arguments import type_of
from translator.frontend.python.host.calls import MAX_ELEMENTS, is_named_tuple_class, is_numpy, is_table
from translator.frontend.python.host.constants import Host
from translator.frontend.python.host.files import Modules
from translator.frontend.python.host.names import HostName
from translator.frontend.python.host.outline import Definition, Scope
from translator.frontend.python.host.symbols import CapturedArray, Jit, SourceFunction
from translator.frontend.python.live.functions import MISSING, Frozen, Jitted, as_jitted, look_up
from translator.frontend.python.live.libraries import is_numba_object, library_value, signature_value
from translator.frontend.python.live.overloads import implementation_of, overloaded_member, overloads_of
from translator.frontend.python.live.sources import definition_of
from translator.frontend.python.lowering.builtins import EXPORTED
from translator.frontend.python.syntax import nodes as py
from translator.ir.source import Span
from translator.ir.types import Type
from translator.support.codes.python import PythonCode

_UNSUPPORTED_OPTIONS = {
    "locals": "cast the values where they are assigned",
    "link": "foreign code cannot be linked; write it as a device function",
}


@dataclass(eq=False, repr=False)
class LiveScope(Scope):
    """The names that a live function reads, or the attributes of a module, a class or an object."""

    holder: Any = None
    frozen: Frozen | None = None


class LiveHost(Host):
    """Our own library is still read as text, so every other scope is left to the base class."""

    def __init__(self) -> None:
        super().__init__(Modules({}), EXPORTED)
        self._found: dict[tuple[Scope, str], HostName] = {}
        self._tables: dict[tuple[int, str], HostName] = {}
        self._captured: dict[int, CapturedArray] = {}
        self._implementations: dict[object, SourceFunction] = {}
        self._scopes: dict[tuple[int, int], LiveScope] = {}
        self._functions: dict[tuple[FunctionType, Jit, int], SourceFunction] = {}

    def find(self, scope: Scope, name: str, use: Span) -> HostName:
        if not isinstance(scope, LiveScope):
            return super().find(scope, name, use)
        if found := self._read(scope, _mangled(scope, name), use):
            return found
        raise PythonCode.UNDEFINED_NAME.refusal(use, f"the name '{name}' is not defined")

    def attribute(self, scope: Scope, owner: object, name: str, span: Span) -> HostName:
        if not isinstance(owner, LiveScope):
            return super().attribute(scope, owner, name, span)
        if found := self._read(owner, _mangled(scope, name), span):
            return found
        raise PythonCode.UNDEFINED_NAME.refusal(span, f"'{owner.name}' has no attribute '{name}'")

    def overloaded_member(self, owner: Type, name: str) -> tuple[SourceFunction, bool] | None:
        found = overloaded_member(owner, name)
        return found and (replace(self.source_function(Jitted(found[0])), jit=None), found[1])

    def is_enum_member(self, scope: Scope, name: str) -> bool:
        return isinstance(scope, LiveScope) and isinstance(scope.holder, EnumMeta) and name in scope.holder.__members__

    def default(self, definition: Definition, parameter: py.Parameter) -> HostName:
        scope = definition.inner
        if not isinstance(scope, LiveScope):
            return super().default(definition, parameter)
        value = signature(scope.holder, follow_wrapped=False).parameters[parameter.name].default
        converted = self._converted(scope, value, parameter.name, parameter.span)
        return HostName(parameter.name if is_table(value) else "", converted, parameter.span, scope)

    def implementation(
        self,
        callee: SourceFunction,
        positional: Sequence[Type],
        keywords: Mapping[str, Type],
        literals: Mapping[int | str, int],
        use: Span,
    ) -> SourceFunction:
        scope = callee.definition.inner
        if callee.jit or not isinstance(scope, LiveScope):
            return callee
        # Each call of an overload makes a new function, but every pass over the caller must see the same one.
        key = callee, tuple(positional), tuple(keywords.items()), tuple(literals.items())
        if key not in self._implementations:
            try:
                chosen, is_for_literals = implementation_of(scope.holder, positional, keywords, literals)
            except TypeError as error:
                raise PythonCode.WRONG_TYPE.refusal(use, f"'{callee}' cannot be called: {error}") from None
            made = self.source_function(Jitted(chosen), scope.frozen)
            self._implementations[key] = made if is_for_literals else self._implementations.setdefault(key[:-1], made)
        return self._implementations[key]

    def source_function(self, jitted: Jitted, frozen: Frozen | None = None) -> SourceFunction:
        """`frozen` is the caller's. Each closure of one `def` is a function of its own."""
        function, frozen = jitted.function, frozen if jitted.frozen is None else jitted.frozen
        written = definition_of(function)
        key = function, self._jit(jitted, written.span), id(frozen)
        if key not in self._functions:
            inner = LiveScope(**{**_fields(written.inner), "holder": function, "frozen": frozen})
            self._functions[key] = SourceFunction(replace(written, inner=inner), key[1])
        return self._functions[key]

    def _jit(self, jitted: Jitted, span: Span) -> Jit:
        options = jitted.options
        for option, help in _UNSUPPORTED_OPTIONS.items():
            if options.get(option):
                raise PythonCode.UNSUPPORTED.refusal(span, f"the option `{option}` is not supported", help)
        try:
            signatures = tuple(self.signature(signature_value(each), span) for each in jitted.signatures)
        except TypeError as error:
            raise PythonCode.BAD_SIGNATURE.refusal(span, str(error)) from None
        return Jit(
            is_device=bool(options.get("device")),
            signatures=signatures,
            inline=options.get("inline") in (True, "always") or bool(options.get("forceinline")),
            is_debug=bool(options.get("debug")),
            is_fast_math=options.get("fastmath") is True,
        )

    def _read(self, scope: LiveScope, name: str, use: Span) -> HostName | None:
        if (scope, name) not in self._found:
            earlier = (scope.frozen or {}).get((id(scope.holder), name))
            value = earlier[1] if earlier else look_up(scope.holder, name)
            if value is MISSING:
                return None
            found = HostName(name, self._converted(scope, value, name, use), use, scope)
            # Functions that read one array share one table.
            self._found[scope, name] = self._tables.setdefault((id(value), name), found) if is_table(value) else found
        return self._found[scope, name]

    def _converted(self, scope: LiveScope, value: Any, name: str, use: Span) -> object:
        """The value in the form that the reader of files would give it."""
        if isinstance(value, Enum):
            return value
        if isinstance(value, tuple):
            items = [self._converted(scope, item, name, use) for item in value]
            items = [HostName(name, item, use, scope) if is_table(item) else item for item in items]
            return value._make(items) if hasattr(value, "_make") else tuple(items)
        if value is None or value is ... or isinstance(value, int | float | complex | str | bytes | list):
            return value
        if is_named_tuple_class(value):
            return value
        try:
            if known := library_value(value):
                return known
        except TypeError as error:
            raise PythonCode.UNSUPPORTED.refusal(use, str(error)) from None
        if jitted := as_jitted(value):
            return self.source_function(jitted, scope.frozen)
        if isinstance(value, FunctionType) and overloads_of(value):
            return replace(self.source_function(Jitted(value), scope.frozen), jit=None)
        if is_table(value) and value.size > MAX_ELEMENTS:
            message = f"'{name}' has more than {MAX_ELEMENTS} elements"
            raise PythonCode.NOT_CONSTANT.refusal(use, message, "pass it to the kernel as a parameter")
        if is_numpy(value):
            return value
        if hasattr(type(value), "copy_to_host") or getattr_static(value, "__cuda_array_interface__", None):
            return self._captured_array(value, use)
        if (callable(value) and not isinstance(value, type)) or is_numba_object(value, "ExternFunction"):
            raise PythonCode.UNSUPPORTED.refusal(use, *_why_not_callable(value, name))
        if not (hasattr(value, "__dict__") or hasattr(value, "__slots__")):
            raise PythonCode.UNSUPPORTED.refusal(
                use, f"'{name}' is a {type(value).__name__}, which device code cannot use"
            )
        own = LiveScope(name, use.source, holder=value, frozen=scope.frozen)
        return self._scopes.setdefault((id(value), id(scope.frozen)), own)

    def _captured_array(self, array: object, use: Span) -> CapturedArray:
        try:
            return self._captured.setdefault(id(array), CapturedArray(array, type_of(array)))
        except TypeError as error:
            raise PythonCode.UNSUPPORTED.refusal(use, str(error)) from None


def _mangled(reader: Scope, name: str) -> str:
    """In the class `Box`, Python reads `__size` as `_Box__size`."""
    if not (isinstance(reader, LiveScope) and name.startswith("__")) or name.endswith("__"):
        return name
    path = reader.holder.__code__.co_qualname.split(".")
    classes = [outer.lstrip("_") for outer, inner in pairwise(path) if "<locals>" not in (outer, inner)]
    return f"_{classes[-1]}{name}" if classes and classes[-1] else name


def _fields(scope: Scope) -> dict[str, Any]:
    return {name: getattr(scope, name) for name in Scope.__dataclass_fields__}


def _why_not_callable(value: object, name: str) -> tuple[str, str]:
    if is_numba_object(value, "ExternFunction"):
        return f"'{name}' is declared as foreign code, which we cannot link", "write it as a device function"
    if isinstance(value, FunctionType):
        return f"'{name}' is host code", "mark it with @cuda.jit(device=True)"
    return f"'{name}' is a {type(value).__name__}, which device code cannot call", "write it as a device function"
