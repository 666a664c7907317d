"""The C# sources of a translation, as the runner takes them: one assembly for each project."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from translator.frontend.csharp.assemblies import Assembly
from translator.frontend.csharp.project import find_inputs
from translator.ir.source import Source
from translator.ir.symbols import Function
from translator.support.diagnostics import TranslationError
from translator.support.reading import read_source

_ALL = ""
"""The key of the only assembly, when some file belongs to no project and so goes with all of them."""


class Projects:
    def __init__(self, paths: list[Path], defines: list[str]) -> None:
        inputs = find_inputs(paths)
        is_merged = any(file.project is None for file in inputs.files)
        self._assemblies = {_ALL: Assembly("Kernels", [])} if is_merged else inputs.assemblies
        self._files: dict[str, dict[str, list[str]]] = {key: {} for key in self._assemblies}
        """The symbols of each file of each project."""
        self._homes: dict[str, str] = {}
        self.sources: dict[str, Source] = {}
        for file in inputs.files:
            key = _ALL if is_merged else file.project or _ALL
            # The front end has reported a file that cannot be read.
            with suppress(TranslationError):
                self._add(key, read_source(file.path), sorted({*file.symbols, *defines}))
            if not file.is_reference:
                self._homes[str(file.path)] = key
        for key, source in inputs.usings.items():
            self._add(_ALL if is_merged else key, source, [])

    def home_of(self, kernel: Function) -> str | None:
        return self._homes.get(kernel.span.source.path)

    def assemblies_with(self, path: str) -> list[str]:
        return [self._assemblies[key].name for key, files in self._files.items() if path in files]

    def needed_by(self, kernel: Function) -> list[dict[str, Any]]:
        """The kernel's project comes last, and each comes after those that it refers to."""
        home = self._homes[kernel.span.source.path]
        reached = [key for key in self._assemblies[home].reached if key in self._assemblies]
        keys = [*sorted(reached, key=lambda key: len(self._assemblies[key].reached)), home]
        return [self._described(key, keys[:number]) for number, key in enumerate(keys)]

    def _add(self, key: str, source: Source, symbols: list[str]) -> None:
        self.sources[source.path] = source
        self._files[key].setdefault(source.path, symbols)

    def _described(self, key: str, earlier: list[str]) -> dict[str, Any]:
        assembly = self._assemblies[key]
        return {
            "Name": assembly.name,
            "Files": [
                {"Path": path, "Text": self.sources[path].text, "Symbols": symbols}
                for path, symbols in self._files[key].items()
            ],
            "References": [
                {"Project": number, "IsHidden": other in assembly.hidden}
                for number, other in enumerate(earlier)
                if other in assembly.reached
            ],
            "Friends": sorted(assembly.friends),
        }
