"""Reads Python files as Python does, and finds the modules beside them."""

from contextlib import suppress
from importlib.util import decode_source
from pathlib import Path

from translator.frontend.python.host.outline import Import, Scope, outline
from translator.frontend.python.host.symbols import LIBRARIES
from translator.ir.source import Source, whole_file
from translator.support.codes.python import PythonCode
from translator.support.diagnostics import TranslationError
from translator.support.reading import read_bytes


def read_source(path: Path) -> Source:
    help = "save it as UTF-8, or name its encoding in a `# coding:` line"
    try:
        text = decode_source(read_bytes(path))
    except (SyntaxError, ValueError, LookupError) as error:
        message = f"Python cannot decode this file: {error}"
        raise PythonCode.UNREADABLE.refusal(whole_file(path), message, help) from None
    if "\0" in text:
        message = "this file holds null bytes, as UTF-16 does, and Python would not read it"
        raise PythonCode.UNREADABLE.refusal(whole_file(path), message, help)
    return Source(str(path), text)


def _imported_names(module: Scope) -> list[str]:
    """The dotted names of what may be modules."""
    names = []
    for scope in module.all_scopes():
        for each in [*scope.star_imports, *[binding for own in scope.bindings.values() for binding in own]]:
            if isinstance(each, Import) and each.module.partition(".")[0] not in LIBRARIES:
                names += [each.module, each.dotted]
    return list(dict.fromkeys(names))


class Modules:
    """Outlines each file once. `sources` caches the text of each file by its resolved path, and is added to."""

    def __init__(self, sources: dict[Path, Source]) -> None:
        self._sources = sources
        self._outlines: dict[Path, Scope] = {}
        self._followed: set[Scope] = set()

    def program(self) -> list[Scope]:
        """The files read so far, and all of the user's modules that they import, directly or not."""
        while pending := [module for module in self._outlines.values() if module not in self._followed]:
            self._followed.update(pending)
            for module in pending:
                for name in _imported_names(module):
                    # A file that cannot be read says so where a kernel needs it.
                    with suppress(TranslationError):
                        self.beside(module, name)
        return list(self._outlines.values())

    def read(self, path: Path) -> Scope:
        if (key := path.resolve()) not in self._outlines:
            if key not in self._sources:
                self._sources[key] = read_source(path)
            self._outlines[key] = outline(self._sources[key])
        return self._outlines[key]

    def beside(self, importer: Scope, name: str) -> Scope | None:
        """Finds the user's own module that an import names, in the importer's folder or above its package."""
        folder = Path(importer.source.path).absolute().parent
        level = len(name) - len(name.lstrip("."))
        roots = [folder, *folder.parents][level - 1 : level] if level else [folder]
        while not level and (roots[-1] / "__init__.py").is_file() and roots[-1].parent != roots[-1]:
            roots.append(roots[-1].parent)
        for root in roots:
            stem = root.joinpath(*name[level:].split("."))
            for path in (stem / "__init__.py", Path(f"{stem}.py")):
                if path.resolve() in self._sources or path.is_file():
                    return self.read(path)
        return None
