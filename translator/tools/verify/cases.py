"""Reads and writes case files. A *case* is one launch of a kernel, with its inputs and perhaps its results.

docs/reference/case-files.md describes the format.
"""

import json
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from translator.ir.device import Dim3
from translator.ir.source import Span, whole_file
from translator.ir.symbols import Function, Global
from translator.support import reading, shape
from translator.support.codes.verify import VerifyCode
from translator.support.diagnostics import TranslationError
from translator.support.errors import ArgumentError
from translator.tools.verify.data import CONTENTS, BadEntry, Entry, Maker, check_keys, file_named, load_array, shown

VERSION = 1

_CASE_KEYS = ("about", "kernel", "grid", "block", "shared_bytes", "args", "constants", "expect", "rtol", "seed")


class Inputs(NamedTuple):
    """A case's values by name. `arguments` are in the order of the kernel's parameters."""

    arguments: dict[str, Any]
    constants: dict[str, Any]


@dataclass(frozen=True)
class Case:
    kernel: str
    grid: Dim3
    block: Dim3
    args: list[Entry]
    constants: list[Entry] = field(default_factory=list)
    expect: dict[str, Any] | None = None
    rtol: float | None = None
    seed: int = 0
    about: str = ""
    path: Path | None = None
    shared_bytes: int = 0

    @property
    def configuration(self) -> tuple[Dim3, Dim3, int, int]:
        """What stands in the launch's brackets."""
        return self.grid, self.block, 0, self.shared_bytes

    def inputs(self, kernel: Function, symbols: Sequence[Global] = ()) -> Inputs:
        """Makes the same data afresh on each call. `symbols` is the module's constant memory."""
        with self._reporting():
            constants = {
                entry["name"]: self._maker.from_entry(entry, _symbol(symbols, entry["name"]).type, entry["name"])
                for entry in self.constants
            }
        return Inputs(self.arguments(kernel), constants)

    def expected(self, kernel: Function) -> dict[str, Any]:
        """Every argument as it should be after the launch: as `expect` has it, or else unchanged."""
        results = self.arguments(kernel)
        types = {parameter.name: parameter.type for parameter in kernel.parameters}
        with self._reporting():
            check_keys(self.expect or {}, types, "expect")
            for name, given in (self.expect or {}).items():
                entry = dict(given) if isinstance(given, dict) and given.keys() & CONTENTS else {"value": given}
                if isinstance(results[name], np.ndarray):
                    contents = given if isinstance(given, dict) else {"values": given}
                    entry = {"shape": list(results[name].shape), **contents}
                results[name] = self._maker.from_entry(entry, types[name], f"expect.{name}")
        return results

    def argument_types(self) -> list[tuple[str, int]]:
        """The dtype and rank of each argument, for a kernel whose source gives no types."""
        types = []
        with self._reporting():
            for entry in self.args:
                if "file" in entry:
                    array = load_array(file_named(self._folder, entry["file"], entry["name"]), entry["name"])
                    entry = {"dtype": str(array.dtype), "shape": list(array.shape), **entry}
                if not isinstance(entry.get("dtype"), str):
                    raise BadEntry(entry["name"], 'give its "dtype", since the source gives no type')
                rank, values = 0, entry.get("values")
                while isinstance(values, list):
                    rank, values = rank + 1, values[0] if values else None
                if "shape" in entry:
                    rank = len(entry["shape"]) if isinstance(entry["shape"], list) else 1
                types.append((entry["dtype"], rank))
        return types

    def error(self, problem: str) -> TranslationError:
        message = f"{self.kernel}: {problem}"
        return VerifyCode.BAD_CASE.refusal(whole_file(self.path or "<arguments>"), message)

    @property
    def _folder(self) -> Path:
        return self.path.parent if self.path else Path()

    @property
    def _maker(self) -> Maker:
        return Maker(self._folder, self.seed)

    def arguments(self, kernel: Function) -> dict[str, Any]:
        types = {parameter.name: parameter.type for parameter in kernel.parameters}
        given = [entry["name"] for entry in self.args]
        if sorted(given) != sorted(types):
            raise self.error(f"the kernel takes ({', '.join(types)}), but the case gives ({', '.join(given)})")
        entries = dict(zip(given, self.args, strict=True))
        with self._reporting():
            return {name: self._maker.from_entry(entries[name], type, name) for name, type in types.items()}

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except BadEntry as problem:
            raise self.error(str(problem)) from None


def _symbol(symbols: Sequence[Global], name: str) -> Global:
    for symbol in symbols:
        if f".{symbol.scope}.{symbol.name}".endswith(f".{name}"):
            return symbol
    raise BadEntry("constants", f"there is no constant memory named {name}")


def read_cases(path: Path | str) -> list[Case]:
    """Raises TranslationError for a file that cannot be read or is malformed."""
    source = reading.read_source(Path(path))
    try:
        document = json.loads(source.text, object_pairs_hook=_without_repeats)
        return [parse_case(item, Path(path), where) for where, item in _items(document)]
    except json.JSONDecodeError as error:
        message, span = f"this is not valid JSON: {error.msg}", Span(source, error.pos, error.pos + 1)
        raise VerifyCode.BAD_CASE.refusal(span, message) from None
    except (BadEntry, ValueError, RecursionError) as problem:
        raise VerifyCode.BAD_CASE.refusal(whole_file(path), str(problem)) from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Refuses a repeated key. JSON readers keep only the last, which could silently drop an expected value."""
    for key, count in Counter(key for key, _ in pairs).items():
        if count > 1:
            raise BadEntry(f'"{key}"', "this key is given twice in one object")
    return dict(pairs)


def _items(document: Any) -> list[tuple[str, Any]]:
    if not isinstance(document, dict):
        raise BadEntry("the file", 'expected an object: one case, or {"cases": [...]}')
    if (version := document.pop("version", VERSION)) != VERSION or version is True:
        raise BadEntry("version", f"this cs2cu reads case files of version {VERSION}, not {shown(version)}")
    if "cases" not in document:
        return [("the case", document)]
    check_keys(document, ("version", "about", "cases"), "the file")
    if not isinstance(document["cases"], list) or not document["cases"]:
        raise BadEntry("cases", "expected a list of one or more cases")
    return [(f"case {number}", item) for number, item in enumerate(document["cases"], 1)]


def parse_case(item: Any, path: Path | None = None, where: str = "the case") -> Case:
    check_keys(item, _CASE_KEYS, where)
    for key in ("kernel", "grid", "block", "args"):
        if key not in item:
            raise BadEntry(where, f'"{key}" is missing')
    for key, kind, wanted in (
        ("kernel", str, "a name"),
        ("about", str, "text"),
        ("args", list, "a list"),
        ("constants", list, "a list"),
        ("expect", dict, "an object"),
        ("rtol", (int, float), "a number, 0 or more"),
        ("seed", int, "an integer, 0 or more"),
        ("shared_bytes", int, "an integer, 0 or more"),
    ):
        if key not in item:
            continue
        is_typed = isinstance(item[key], kind) and not isinstance(item[key], bool)
        if not is_typed or (key in ("rtol", "seed", "shared_bytes") and not 0 <= item[key] < math.inf):
            raise BadEntry(where, f'"{key}" must be {wanted}, not {shown(item[key])}')
    for entry in (*item["args"], *item.get("constants", ())):
        if not isinstance(entry, dict) or not isinstance(entry.get("name"), str):
            raise BadEntry(where, f'each argument and constant is an object with a "name", not {shown(entry)}')
    for name, count in Counter(entry["name"] for entry in item.get("constants", ())).items():
        if count > 1:
            raise BadEntry(where, f"the constant {name} is given twice")
    try:
        grid, block = shape.launch_shape(item["grid"], item["block"])
    except ArgumentError as error:
        raise BadEntry(where, str(error)) from None
    return Case(**{**item, "grid": grid, "block": block}, path=path)


def cases_text(cases: Sequence[Case]) -> str:
    """A case file, with one line for each argument."""

    def entries(key: str, items: list[Entry]) -> str:
        return f'"{key}": [' + ",".join(f"\n      {json.dumps(entry)}" for entry in items) + "\n    ]"

    def one(case: Case) -> str:
        head = {"about": case.about, "kernel": case.kernel, "grid": case.grid, "block": case.block, "seed": case.seed}
        head |= {"shared_bytes": case.shared_bytes} if case.shared_bytes else {}
        parts = [json.dumps(head)[1:-1], entries("args", case.args)]
        if case.constants:
            parts.append(entries("constants", case.constants))
        optional = {"expect": case.expect, "rtol": case.rtol}
        parts += [f'"{key}": {json.dumps(value)}' for key, value in optional.items() if value is not None]
        return "  {\n    " + ",\n    ".join(parts) + "\n  }"

    return f'{{"version": {VERSION}, "cases": [\n' + ",\n".join(one(case) for case in cases) + "\n]}\n"
