"""Turns the entries of a case file into arguments, as `translator.load` takes them."""

import json
import math
import sys
import zlib
from collections.abc import Collection
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from translator.ir.types import (
    BOOL,
    UINT16,
    ArrayType,
    EnumType,
    PointerType,
    Scalar,
    StructType,
    Type,
    holds_references,
)
from translator.run.arguments.dtypes import complex_dtype, dtype_of, with_complex_numbers

Entry: TypeAlias = dict[str, Any]
"""The JSON object that describes one argument."""

CONTENTS = ("value", "values", "fill", "random", "file")
_MAX_ELEMENTS = 2**31 - 1
_SPECIAL_FLOATS = ("nan", "inf", "-inf")


class BadEntry(Exception):
    def __init__(self, where: str, problem: str) -> None:
        super().__init__(f"{where}: {problem}")


def check_keys(given: object, known: Collection[str], where: str) -> None:
    if not isinstance(given, dict):
        raise BadEntry(where, f"expected an object, not {shown(given)}")
    for key in given:
        if key not in known:
            raise BadEntry(where, f'unknown key "{key}"; the keys are {", ".join(known)}')


def shown(value: object) -> str:
    text = json.dumps(value)
    return text if len(text) <= 40 else f"{text[:37]}..."


def file_named(folder: Path, name: object, where: str) -> Path:
    """Accepts both kinds of slash, so that a case file written on Windows works anywhere."""
    if not isinstance(name, str):
        raise BadEntry(where, f'"file" must be a path, not {shown(name)}')
    return folder / name.replace("\\", "/")


def load_array(path: Path, where: str) -> NDArray[Any]:
    try:
        with path.open("rb") as file:
            return np.lib.format.read_array(file)
    except OSError as error:
        raise BadEntry(where, f"cannot read {path}: {error.strerror}") from None
    except ValueError as error:
        raise BadEntry(where, f"{path} is not a usable .npy file: {error}") from None


def innermost(type: Type) -> Type:
    while isinstance(type, ArrayType | PointerType):
        type = type.element if isinstance(type, ArrayType) else type.target
    return type


class Maker:
    """Makes arguments from entries. Paths are relative to `folder`, and random data depends on `seed` and the name."""

    def __init__(self, folder: Path = Path(), seed: int = 0) -> None:
        self._folder = folder
        self._seed = seed

    def from_entry(self, entry: Entry, type: Type, where: str) -> Any:
        check_keys(entry, ("name", "dtype", "shape", *CONTENTS), where)
        if sum(key in entry for key in CONTENTS) != 1:
            raise BadEntry(where, f"give exactly one of {', '.join(CONTENTS)}")
        if "dtype" in entry:
            _check_dtype(entry["dtype"], innermost(type), where)
        if "value" in entry:
            if "shape" in entry:
                raise BadEntry(where, 'an array takes "values", or "fill" for one value throughout')
            return self.from_json(entry["value"], type, where)
        if isinstance(type, PointerType):
            type = ArrayType(type.target)
        if isinstance(type, ArrayType):
            return self._array(entry, type, where)
        if "shape" in entry or "random" not in entry:
            raise BadEntry(where, f'this is one {type!r}, not an array; give its "value"')
        return self._random(entry["random"], type, (1,), where)[0]

    def from_json(self, value: Any, type: Type, where: str) -> Any:
        if isinstance(type, Scalar):
            return np.dtype(type.dtype).type(_number(value, type, where))
        if isinstance(type, StructType):
            return self._struct(value, type, where)
        if value is None:
            return None
        if isinstance(type, PointerType) and isinstance(type.target, StructType) and isinstance(value, dict):
            return self._fields(value, type.target, where)
        return self.from_entry(value if isinstance(value, dict) else {"values": value}, type, where)

    def _fields(self, value: Any, struct: StructType, where: str) -> dict[str, Any]:
        check_keys(value, [member.name for member in struct.fields], where)
        fields = {}
        for member in struct.fields:
            given, path = value.get(member.name, _zero_json(member.type)), f"{where}.{member.name}"
            if member.inline_length is not None and not isinstance(given, list | str):
                assert isinstance(member.type, ArrayType)
                given = {"shape": [member.inline_length], **(given or {"fill": _zero_json(member.type.element)})}
            fields[member.name] = self.from_json(given, member.type, path)
            if member.inline_length is not None and len(fields[member.name]) != member.inline_length:
                raise BadEntry(path, f"expected {member.inline_length} values, not {len(fields[member.name])}")
        return fields

    def _struct(self, value: Any, struct: StructType, where: str) -> Any:
        if isinstance(value, list) and len(value) == len(struct.fields):
            value = {member.name: part for member, part in zip(struct.fields, value, strict=True)}
        fields = self._fields(value, struct, where)
        if holds_references(struct):
            return fields
        record = np.zeros(1, dtype_of(struct))
        for name, part in fields.items():
            record[name] = part
        return record[0]

    def _array(self, entry: Entry, type: ArrayType, where: str) -> Any:
        shape = _shape(entry["shape"], type, where) if "shape" in entry else None
        if "file" in entry:
            return self._file(entry["file"], type, shape, where)
        if "values" in entry:
            values, shape = _flat_values(entry["values"], type, shape, where)
            return self._elements(values, type.element, shape, where)
        if shape is None:
            raise BadEntry(where, 'give the array\'s "shape"')
        if "random" in entry:
            return self._random(entry["random"], type.element, shape, where)
        if holds_references(type.element):
            return self._elements([entry["fill"]] * math.prod(shape), type.element, shape, where)
        array = np.zeros(shape, dtype_of(type.element))
        array[...] = self.from_json(entry["fill"], type.element, where)
        return array

    def _elements(self, values: list[Any], element: Type, shape: tuple[int, ...], where: str) -> Any:
        parts = [self.from_json(value, element, f"{where}[{index}]") for index, value in enumerate(values)]
        if holds_references(element):
            for extent in shape[:0:-1]:
                parts = [parts[start : start + extent] for start in range(0, len(parts), extent or 1)]
            return parts
        array = np.zeros(len(parts), dtype_of(element))
        array[:] = parts
        return array.reshape(shape)

    def _file(self, name: Any, type: ArrayType, shape: tuple[int, ...] | None, where: str) -> NDArray[Any]:
        array, wanted = load_array(file_named(self._folder, name, where), where), dtype_of(type.element)
        if array.dtype == with_complex_numbers(type.element):
            array = np.ascontiguousarray(array).view(wanted)
        if array.dtype != wanted:
            raise BadEntry(where, f"{name} holds {array.dtype}, but the kernel takes {type.element!r}")
        if shape is not None and array.size == math.prod(shape):
            array = array.reshape(shape)
        if array.ndim != type.rank or shape not in (None, array.shape):
            raise BadEntry(where, f"{name} has the shape {list(array.shape)}, which does not fit {shape or type!r}")
        return np.ascontiguousarray(array)

    def _random(
        self, request: Any, element: Type, shape: tuple[int, ...], where: str, *, is_field: bool = False
    ) -> NDArray[Any]:
        request = {} if request is True else request
        keys = ("low", "high", "kind", *(["fields"] if isinstance(element, StructType) else []))
        check_keys(request, keys, f"{where}.random")
        if holds_references(element):
            raise BadEntry(where, 'its elements hold arrays: use "fill" or "values", with "random" for those arrays')
        if isinstance(element, Scalar):
            generator = np.random.default_rng([self._seed, zlib.crc32(where.encode())])
            values = _random_scalars(generator, request, element, math.prod(shape), where).reshape(shape)
            low, high = request.get("low", -math.inf), request.get("high", math.inf)
            is_plain_integer = not element.is_float and not isinstance(element, EnumType)
            if is_plain_integer and not is_field and values.size and not low <= int(values.flat[0]) <= high:
                raise BadEntry(where, f"no value of {element!r} lies from {low} to {high}")
            return values
        assert isinstance(element, StructType)
        array, common = np.zeros(shape, dtype_of(element)), dict(request)
        fields = common.pop("fields", {})
        check_keys(fields, [member.name for member in element.fields], f"{where}.random.fields")
        for member in element.fields:
            part, inline = member.type, list[int]()
            if isinstance(part, ArrayType):
                part, inline = part.element, [member.inline_length or 0]
            own = fields.get(member.name, common)
            array[member.name] = self._random(own, part, (*shape, *inline), f"{where}.{member.name}", is_field=True)
        return array


def _random_scalars(
    generator: np.random.Generator, request: Entry, type: Scalar, count: int, where: str
) -> NDArray[Any]:
    kind = request.get("kind", "uniform")
    if kind not in ("uniform", "distinct", "sorted"):
        raise BadEntry(where, f'the random "kind" is uniform, distinct or sorted, not {shown(kind)}')
    low, high = (request.get(key, default) for key, default in (("low", -1), ("high", 1)))
    if not type.is_float:
        low, high = request.get("low", type.minimum), request.get("high", type.maximum)
    is_finite = all(isinstance(bound, int | float) and abs(bound) <= sys.float_info.max for bound in (low, high))
    if not is_finite or not 0 <= high - low <= sys.float_info.max:
        raise BadEntry(where, f'the random "low" and "high" must be finite numbers in order, not {shown([low, high])}')
    values: NDArray[Any]
    if type.is_float:
        values = generator.uniform(low, high, count)
    elif isinstance(type, EnumType) and type.members:
        values = generator.choice([member.value for member in type.members], count)
    else:
        # Bounds are clipped, so that one range can serve all the fields of a struct.
        low, high = (min(max(bound, type.minimum), type.maximum) for bound in (math.ceil(low), math.floor(high)))
        high = max(low, high)
        wide = np.int64 if type.is_signed else np.uint64
        if kind != "distinct" or count > type.maximum - type.minimum + 1:
            values = generator.integers(low, high, count, wide, endpoint=True)
        elif count <= high - low + 1:
            values = generator.choice(min(high - low + 1, 2**62), count, replace=False).astype(wide) + wide(low)
        else:
            raise BadEntry(where, f"there are not {count} distinct values from {low} to {high}")
    return (np.sort(values) if kind == "sorted" else values).astype(type.dtype)


def _check_dtype(given: object, type: Type, where: str) -> None:
    names = [repr(type), getattr(type, "dtype", None), getattr(type, "source_name", None), complex_dtype(type)]
    if given not in [str(name) for name in names if name is not None]:
        raise BadEntry(where, f"the dtype is {shown(given)}, but the kernel takes {type!r}")


def _shape(given: Any, type: ArrayType, where: str) -> tuple[int, ...]:
    shape = tuple(given) if isinstance(given, list) else (given,)
    if not all(isinstance(extent, int) and not isinstance(extent, bool) and extent >= 0 for extent in shape):
        raise BadEntry(where, f"the shape must be a list of sizes, not {shown(given)}")
    if len(shape) != type.rank:
        raise BadEntry(where, f"the shape {list(shape)} does not fit {type!r}")
    if max(*shape, math.prod(shape)) > _MAX_ELEMENTS:
        raise BadEntry(where, f"an array holds at most {_MAX_ELEMENTS} elements")
    return shape


def _flat_values(
    values: Any, type: ArrayType, shape: tuple[int, ...] | None, where: str
) -> tuple[list[Any], tuple[int, ...]]:
    """Returns the values as a flat list, and their shape. They may be given flat with a shape, or as nested lists."""
    if isinstance(values, str) and type.element is UINT16:
        values = np.frombuffer(values.encode("utf-16-le", "surrogatepass"), "<u2").tolist()
    if not isinstance(values, list):
        raise BadEntry(where, f"expected a list of values for {type!r}, not {shown(values)}")
    has_rows = isinstance(type.element, Scalar) and type.rank > 1 and any(isinstance(row, list) for row in values)
    if shape is not None and has_rows:
        values, nested = _flat_values(values, type, None, where)
        if nested != shape:
            raise BadEntry(where, f"the values are nested as {list(nested)}, but the shape is {list(shape)}")
    if shape is None:
        shape = (len(values),)
        for _ in range(type.rank - 1):
            if not all(isinstance(row, list) and len(row) == len(values[0]) for row in values):
                raise BadEntry(where, f'give a "shape", or nest the values of {type!r} in lists of equal length')
            shape += (len(values[0]) if values else 0,)
            values = [value for row in values for value in row]
    if len(values) != math.prod(shape):
        raise BadEntry(where, f"the shape {list(shape)} needs {math.prod(shape)} values, not {len(values)}")
    return values, shape


def _number(value: Any, type: Scalar, where: str) -> Any:
    if isinstance(value, bool) and type is not BOOL:
        raise BadEntry(where, f"{shown(value)} is not a value of {type!r}")
    if isinstance(type, EnumType) and isinstance(value, str):
        value = next((member.value for member in type.members if member.name == value), value)
    if type.is_float and (isinstance(value, int | float) or value in _SPECIAL_FLOATS):
        with np.errstate(over="ignore"):
            return np.dtype(type.dtype).type(float(str(value)))
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, int) and type.minimum <= value <= type.maximum:
        return value
    raise BadEntry(where, f"{shown(value)} is not a value of {type!r}")


def _zero_json(type: Type) -> Any:
    if isinstance(type, Scalar):
        return False if type is BOOL else 0
    return {} if isinstance(type, StructType) else None
