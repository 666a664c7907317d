"""Parses kernel arguments as they are written on a command line, such as `3`, `1,2,3` or `zeros:1024`."""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np

from translator.ir.types import UINT16, ArrayType, PointerType, Scalar, Type
from translator.run.arguments.arrays import element_of
from translator.support.errors import ArgumentError
from translator.tools.verify.data import BadEntry, Entry, Maker, load_array

_NAMED = re.compile(r"(\w+)=(.*)", re.DOTALL)
_GENERATED = re.compile(r"(zeros|ones|random):(\d+(?:[,x]\d+)*)")


def split_name(text: str) -> tuple[str | None, str]:
    """`n=3` is the value `3` for the parameter `n`."""
    match = _NAMED.fullmatch(text)
    return (match[1], match[2]) if match else (None, text)


def is_array_file(text: str) -> bool:
    return text.lower().endswith(".npy")


def parse_literal(text: str, type: Type | None, name: str) -> Any:
    """Returns the argument's value. With no `type`, as for a Python kernel with no signature, NumPy picks one."""
    try:
        if is_array_file(text):
            return load_array(Path(text), name)
        return _untyped(text, name) if type is None else Maker().from_entry(literal_entry(text, type), type, name)
    except BadEntry as problem:
        raise ArgumentError(str(problem)) from None


def literal_entry(text: str, type: Type) -> Entry:
    """Returns the argument in the form that a case file gives it."""
    if is_array_file(text):
        return {"file": str(Path(text).absolute())}
    value = _json(text)
    if generated := _GENERATED.fullmatch(text):
        is_scalar = isinstance(type, ArrayType | PointerType) and isinstance(element_of(type), Scalar)
        contents: dict[str, tuple[str, object]]
        contents = {"zeros": ("fill", 0 if is_scalar else {}), "ones": ("fill", 1), "random": ("random", True)}
        key, content = contents[generated[1]]
        return {"shape": _shape(generated[2]), key: content}
    if type is UINT16 and isinstance(value, str) and len(value) == 1:
        value = ord(value)
    elif isinstance(type, ArrayType) and isinstance(value, int | float):
        value = [value]
    return {"value": value}


def _untyped(text: str, name: str) -> Any:
    if generated := _GENERATED.fullmatch(text):
        makers: dict[str, Any] = {"zeros": np.zeros, "ones": np.ones, "random": np.random.default_rng(0).random}
        return makers[generated[1]](_shape(generated[2]))
    value = _json(text)
    try:
        array = np.array(value)
    except ValueError:
        array = np.array(None)
    if array.dtype.kind not in "biuf":
        raise BadEntry(name, f"{text!r} is not a number, a list of numbers or a .npy file")
    return array if array.ndim else value


def _shape(text: str) -> list[int]:
    return [int(extent) for extent in re.split("[,x]", text)]


def _json(text: str) -> Any:
    """Reads the text as JSON, a list without brackets or a Python number, and otherwise returns it unchanged."""
    for read, candidate in ((json.loads, text), (json.loads, f"[{text}]"), (lambda t: int(t, 0), text), (float, text)):
        try:
            return read(candidate)
        except (ValueError, RecursionError):
            continue
    return text
