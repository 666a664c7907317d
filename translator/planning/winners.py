"""Reads and writes the file of winners that `cs2cu tune` keeps beside a source: `blur.cs.tune.json` for `blur.cs`.

The file only chooses among variants that are all correct, so nothing in it can change a result.
"""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import Any, NamedTuple

from translator.ir.depth import with_deep_stack
from translator.ir.dump import dump
from translator.ir.source import whole_file
from translator.ir.symbols import Function, Module
from translator.support.codes.program import ProgramCode
from translator.support.diagnostics import Diagnostic, TranslationError
from translator.support.reading import read_bytes

FORMAT = "cs2cu tune"
VERSION = 1
_SUFFIX = ".tune.json"
_LARGEST_COUNT = 1 << 48
IGNORED_CODES = (ProgramCode.WINNERS_IGNORED, ProgramCode.WINNER_STALE)
_AGAIN = "run cs2cu tune again, or delete the file"


class Identity(NamedTuple):
    """Which kernel of a source an entry is for. A Python kernel may be tuned for several lists of types."""

    kernel: str
    types: str
    fast_math: bool


@dataclass(frozen=True)
class Winner:
    """What won one timed launch. A label of "" stands for the plain kernel."""

    kernel: str
    types: str
    fast_math: bool
    fingerprint: str
    device: str
    threads: list[int]
    """Along each axis of the launch."""
    elements: dict[str, int]
    """Of the launch's largest array, by its name."""
    label: str
    sizes: dict[str, int]
    """The small sizes that specialised candidates were timed for."""
    specialised_label: str
    """The specialised candidate that beat `label`, or "" if none did."""

    @property
    def identity(self) -> Identity:
        return Identity(self.kernel, self.types, self.fast_math)


def file_of(kernel: Function) -> Path:
    return Path(kernel.span.source.path + _SUFFIX)


def source_of(file: Path) -> Path:
    return file.with_name(file.name.removesuffix(_SUFFIX))


def identity_of(kernel: Function, fast_math: bool) -> Identity:
    """It has the name that the author wrote, which does not depend on the other kernels of a translation."""
    name = f"{kernel.scope}.{kernel.span.text.lstrip('@')}".lstrip(".")
    return Identity(name, ", ".join(repr(parameter.type) for parameter in kernel.parameters), fast_math)


@with_deep_stack
def fingerprint_of(kernel: Function) -> str:
    """Changes with the code of the kernel or of anything that it uses, but not with comments or layout."""
    lines = dump(Module([replace(kernel, name="kernel")])).splitlines()
    code = [line for line in lines if not line.lstrip().startswith("Comment(")]
    return hashlib.sha256("\n".join(code).encode(errors="backslashreplace")).hexdigest()[:16]


@with_deep_stack
def find_winners(kernels: Sequence[Function], fast_math: bool) -> tuple[dict[Function, list[Winner]], list[Diagnostic]]:
    """The entries that still hold for each kernel, and warnings about the files and entries that are ignored."""
    kept: dict[Path, list[Winner]] = {}
    warnings: list[Diagnostic] = []
    for path in dict.fromkeys(map(file_of, kernels)):
        try:
            kept[path] = read_winners(path)
        except TranslationError as error:
            kept[path] = []
            for each in error.diagnostics:
                warnings.append(
                    ProgramCode.WINNERS_IGNORED.at(each.span, f"{each.message}, so it is ignored", each.help)
                )
    found: dict[Function, list[Winner]] = {}
    for kernel in kernels:
        identity = identity_of(kernel, fast_math)
        if own := [winner for winner in kept[file_of(kernel)] if winner.identity == identity]:
            fingerprint = fingerprint_of(kernel)
            found[kernel] = [winner for winner in own if winner.fingerprint == fingerprint]
            if not found[kernel]:
                warnings.append(stale(kernel, f"{kernel.name} has changed since it was timed"))
    return found, warnings


def stale(kernel: Function, reason: str) -> Diagnostic:
    message = f"{reason}, so its entry in {file_of(kernel).name} is ignored"
    return ProgramCode.WINNER_STALE.at(kernel.span, message, _AGAIN)


def read_winners(path: Path) -> list[Winner]:
    """Gives none if there is no file. Raises TranslationError unless it is a sound file of our own."""

    def refusal(problem: str, help: str) -> TranslationError:
        return ProgramCode.BAD_WINNERS.refusal(whole_file(path), f"this file {problem}", help)

    if not os.path.exists(path):
        return []
    try:
        content = json.loads(read_bytes(path))
    except (ValueError, RecursionError) as error:
        raise refusal(f"is not valid JSON ({error})", "delete it, and run cs2cu tune again") from None
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise refusal("was not written by cs2cu tune", "give it another name")
    version, entries = content.get("version"), content.get("winners")
    if _is_count(version) and content["version"] > VERSION:
        raise refusal(f"has version {version}, and this cs2cu reads version {VERSION}", "upgrade cs2cu, or delete it")
    if version != VERSION or not isinstance(entries, list) or not all(map(_is_entry, entries)):
        raise refusal("is damaged", "delete it, and run cs2cu tune again")
    return [Winner(**entry) for entry in entries]


def winners_text(winners: Sequence[Winner]) -> bytes:
    """One line for each entry, so that a change to one kernel is one line of a diff."""
    entries = ",\n".join(f"  {json.dumps(asdict(each))}" for each in sorted(winners, key=lambda each: each.identity))
    return f'{{"format": "{FORMAT}", "version": {VERSION}, "winners": [\n{entries}\n]}}\n'.encode()


def _is_entry(entry: Any) -> bool:
    if not isinstance(entry, dict) or entry.keys() != {each.name for each in fields(Winner)}:
        return False
    texts = [entry[key] for key in ("kernel", "types", "fingerprint", "device", "label", "specialised_label")]
    threads, tables = entry["threads"], [entry["elements"], entry["sizes"]]
    return (
        all(isinstance(text, str) for text in texts)
        and isinstance(entry["fast_math"], bool)
        and isinstance(threads, list)
        and len(threads) == 3
        and all(map(_is_count, threads))
        and all(isinstance(table, dict) and all(map(_is_count, table.values())) for table in tables)
    )


def _is_count(value: object) -> bool:
    return type(value) is int and 0 <= value <= _LARGEST_COUNT
