"""The translations that `migrate` stores. While the files that they come from are unchanged, builds need no cs2cu."""

import hashlib
import re
from collections.abc import Collection
from pathlib import Path

from translator import pipeline
from translator.frontend.csharp.frontend import read_found
from translator.frontend.csharp.project import Inputs
from translator.ir.depth import with_deep_stack
from translator.support.diagnostics import TranslationError
from translator.support.options import Options
from translator.support.reading import read_bytes, read_source
from translator.tools.migrate.influence import influence_pattern
from translator.tools.migrate.program import UserProgram
from translator.tools.package.catalog import Catalog
from translator.tools.package.kernels import build_units

_CONDITION = re.compile(r"^\s*#\s*(?:el)?if\b(.*)|\bConditional(?:Attribute)?\s*\((.*)", re.MULTILINE)
_CONDITIONAL_CLASS = re.compile(r"\b(?:Debug|Trace)\b")


class StoredTranslation:
    """A project's kernels in one configuration. `code` is the C# that goes into its assembly."""

    def __init__(self, path: Path, inputs: Inputs, options: Options) -> None:
        self.kernels = pipeline.read_with(lambda: read_found(inputs, options.defines), str(path), options)
        self.units = build_units(self.kernels, options)
        self.catalog = with_deep_stack(Catalog)(self.kernels, self.units)
        self.code = self.catalog.csharp(inputs.libraries)
        self.paths = [file.path for file in inputs.files if file.path.is_file()]


class WatchedFiles:
    """What a build checks before it uses one of a project's stored translations."""

    def __init__(self, translations: Collection[StoredTranslation]) -> None:
        self.pattern = influence_pattern({name for each in translations for name in each.kernels.names_sought})
        read = {path for each in translations for path in each.kernels.paths_read}
        paths = dict.fromkeys(path for each in translations for path in each.paths)
        used = [path for path in paths if str(path) in read or re.search(self.pattern, _text_of(path))]
        included = [path for each in translations for path in each.catalog.included]
        self.hashes = {path: _hashes_of(path) for path in [*used, *included]}
        """The files that must not change."""
        self.others = [path for path in paths if path not in self.hashes]
        """The files that may change, so long as they do not come to match `pattern`."""


def translate_each_configuration(program: UserProgram, options: Options) -> dict[str, StoredTranslation]:
    """By configuration, the default first. Those that compile the same code share one translation."""
    every = [each.inputs for each in program.configurations.values()]
    tested = _tested_symbols({file.path for inputs in every for file in inputs.files}) if every[1:] else set()
    by_sources: dict[object, StoredTranslation] = {}
    found = {}
    for name, configuration in program.configurations.items():
        inputs = configuration.inputs
        files = tuple((file.path, file.project, file.symbols & tested) for file in inputs.files)
        sources = files, tuple((project, usings.text) for project, usings in inputs.usings.items())
        if sources not in by_sources:
            by_sources[sources] = StoredTranslation(program.path, inputs, options)
        found[name] = by_sources[sources]
    return found


def _tested_symbols(paths: set[Path]) -> set[str]:
    """Every symbol that may change what the files mean."""
    found = set()
    for path in paths:
        text = _text_of(path)
        found |= {word for match in _CONDITION.finditer(text) for word in re.findall(r"\w+", match[0])}
        found |= {name.upper() for name in _CONDITIONAL_CLASS.findall(text)}
    return found


def _text_of(path: Path) -> str:
    try:
        return read_source(path).text
    except TranslationError:
        return ""  # The front end reports it.


def _hashes_of(path: Path) -> list[str]:
    """Hashes the file as MSBuild's GetFileHash does: as it is, and with each kind of line ending."""
    data = read_bytes(path)
    bare = data.replace(b"\r\n", b"\n")
    forms = dict.fromkeys([data, bare, bare.replace(b"\n", b"\r\n")])
    return [hashlib.sha256(form).hexdigest().upper() for form in forms]
