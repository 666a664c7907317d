"""Recognises the live objects of `math`, NumPy, Numba and `cs2cu.cuda`. It imports none of them."""

import sys
from functools import lru_cache
from types import ModuleType
from typing import Any, NoReturn

from translator.frontend.python.arguments import type_of_dtype
from translator.frontend.python.host import calls
from translator.frontend.python.host.symbols import LIBRARIES, TYPES, Signature, Symbol, as_type
from translator.frontend.python.lowering.builtins import EXPORTED
from translator.frontend.python.types import BY_DTYPE, ENCODED, NONE, TupleType, is_encoded, type_name
from translator.ir.types import ArrayType, PointerType, Type
from translator.support.errors import RunError


class DeviceName:
    """What a name such as `cuda.grid` or `cuda.atomic` is on the host, where only its spelling matters."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, member: str) -> "DeviceName | TypeName":
        if member.startswith("_"):
            raise AttributeError(member)
        name = Symbol.spelled(f"{self._name}.{member}").name
        return device_name(name) or DeviceName(name)

    def __call__(self, *arguments: object, **keywords: object) -> NoReturn:
        raise RunError(f"{self._name} can be called only in a kernel or a device function")

    def __repr__(self) -> str:
        return self._name


class TypeName:
    """A type that is used as Numba's are, for programs that do without Numba: `void(float32[:, :], int32)`."""

    def __init__(self, type: Type) -> None:
        self.type = type
        self.__name__ = repr(self)

    def __getitem__(self, axes: object) -> "TypeName":
        if isinstance(axes, tuple):
            axes = tuple(slice(None) if isinstance(axis, slice) else axis for axis in axes)
        try:
            return TypeName(calls.array_of(self.type, axes))
        except calls.NotConstantError as error:
            raise TypeError(str(error)) from None

    def __call__(self, *arguments: Any) -> Any:
        """A signature if it is given types, and otherwise a NumPy number."""
        if all(isinstance(each, TypeName) for each in arguments):
            return Signature(tuple(each.type for each in arguments), self.type)
        return self.dtype.type(*arguments)

    @property
    def dtype(self) -> Any:
        import numpy

        return numpy.dtype(self.type.encodes if is_encoded(self.type) else type_name(self.type))

    def __repr__(self) -> str:
        return "void" if self.type == NONE else type_name(self.type)


def device_name(name: str) -> DeviceName | TypeName | None:
    """The host's stand-in for a type or a device-only name, such as `cuda.grid`. None if the lowering has no such."""
    if name in TYPES:
        return TypeName(TYPES[name])
    return DeviceName(name) if name in EXPORTED else None


def library_value(value: Any) -> Symbol | Type | None:
    """What the lowering calls a module, a function or a type of a library. None for any other value."""
    if isinstance(value, DeviceName):
        return Symbol.spelled(repr(value))
    if isinstance(value, TypeName):
        return value.type
    if isinstance(value, ModuleType):
        return Symbol.spelled(value.__name__) if value.__name__.partition(".")[0] in LIBRARIES else None
    if is_numba_object(value, "Type"):
        return _from_numba(value)
    if known := _known_objects(len(sys.modules)).get(id(value)):
        return known[1]
    module, name = str(getattr(value, "__module__", "")), getattr(value, "__name__", None)
    is_users = hasattr(value, "py_func") or is_numba_object(value, "DUFunc")
    if callable(value) and isinstance(name, str) and not is_users and module.partition(".")[0] in LIBRARIES:
        return Symbol.spelled(f"{module}.{name}")
    return None


def is_numba_object(value: object, class_name: str) -> bool:
    """Numba and numba-cuda each have a class of every name."""
    return any(each.__name__ == class_name and each.__module__.startswith("numba") for each in type(value).__mro__)


def signature_value(given: Any) -> object:
    """A signature as `Host.signature` takes it."""
    if is_numba_object(given, "Signature"):
        result = given.return_type and _from_numba(given.return_type)
        return Signature(tuple(_from_numba(each) for each in given.args), result)
    if isinstance(given, tuple):
        return tuple(as_type(library_value(each)) for each in given)
    # A launch puts any array into C order, so a live function need not know its layout.
    return given.replace("::1", ":") if isinstance(given, str) else given


def _from_numba(type: Any) -> Type:
    """Raises TypeError for a type that device code cannot have."""
    if is_numba_object(type, "Array"):
        return ArrayType(_from_numba(type.dtype), type.ndim)
    if is_numba_object(type, "BaseTuple"):
        return TupleType(tuple(_from_numba(item) for item in type.types), tuple(getattr(type, "fields", ())))
    if is_numba_object(type, "CPointer"):
        return PointerType(_from_numba(type.dtype))
    if is_numba_object(type, "Record"):
        return type_of_dtype(type.dtype)
    name = type.name.removeprefix("__nv_")
    if named := BY_DTYPE.get(name) or ENCODED.get(name) or TYPES.get(f"numba.{name}") or TYPES.get(f"cuda.fp8.{name}"):
        return named
    raise TypeError(f"the type {type} is not supported")


@lru_cache(1)
def _known_objects(module_count: int) -> dict[int, tuple[object, Symbol]]:
    """The objects that device code may use, by id. It is made again after an import, which may bring in more."""
    found = {}
    for name in sorted(EXPORTED | TYPES.keys(), reverse=True):
        root, *members = name.split(".")
        value: object = sys.modules.get("numba.cuda" if root == "cuda" else root)
        for member in members:
            value = getattr(value, member, None)
        if value is not None:
            found[id(value)] = value, Symbol(name)
    return found
