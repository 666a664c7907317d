"""The files that a project copies to its output folder, embeds, or compiles as XAML."""

import os
import re
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from translator.frontend.csharp.folders import files_under, locate
from translator.frontend.csharp.msbuild import globs
from translator.frontend.csharp.msbuild.items import Item

_BUILT_IN = {kind.lower(): kind for kind in ("EmbeddedResource", "ApplicationDefinition", "Page", "Resource")}
_NAMING = ("LogicalName", "ManifestResourceName", "WithCulture", "Culture", "Type")
COPIED = "None"


class LinkedFile(NamedTuple):
    path: Path
    link: str
    """Its path within its project."""
    kind: str
    """Its item type. `None` is copied to the output folder."""
    naming: tuple[tuple[str, str], ...] = ()
    """The metadata that decides under which name and culture the program finds a resource."""


def is_carried(item: Item) -> bool:
    is_removal = item.action == "remove" and item.kind in ("none", "content")
    return item.kind in _BUILT_IN or is_removal or bool(item.detail("CopyToOutputDirectory"))


class CarriedFiles:
    """Takes a project's items in their order."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._files: dict[tuple[str, Path], LinkedFile] = {}
        self._missing: dict[tuple[str, Path], Item] = {}

    @property
    def all(self) -> list[LinkedFile]:
        return [file for key, file in self._files.items() if key not in self._missing]

    @property
    def missing(self) -> list[tuple[LinkedFile, Item]]:
        """The files that an item names and the disk lacks."""
        return [(file, self._missing[key]) for key, file in self._files.items() if key in self._missing]

    def add_defaults(self, *, uses_wpf: bool) -> None:
        """Those that an SDK-style project has without naming them."""
        for path in files_under(self._folder):
            link = path.relative_to(self._folder).as_posix()
            if path.suffix.lower() == ".resx":
                self._keep(LinkedFile(path, link, "EmbeddedResource"))
            elif path.suffix.lower() == ".xaml" and uses_wpf:
                self._keep(LinkedFile(path, link, "ApplicationDefinition" if link.lower() == "app.xaml" else "Page"))

    def apply(self, item: Item) -> None:
        copying = item.detail("CopyToOutputDirectory").lower()
        if item.action == "remove":
            self._remove(_BUILT_IN.get(item.kind, COPIED), item)
            return
        if item.kind in _BUILT_IN:
            self._add(_BUILT_IN[item.kind], item)
        if copying == "never":
            self._remove(COPIED, item)
        elif copying:
            self._add(COPIED, item)

    def _keep(self, file: LinkedFile) -> None:
        # Today's .NET cannot compile a list of licensed controls.
        if file.path.suffix.lower() != ".licx":
            self._files[_key(file.kind, file.path)] = file

    def _remove(self, kind: str, item: Item) -> None:
        paths = [path for each, path in self._files if each == kind]
        for path in set(paths).difference(globs.without(paths, self._folder, globs.split_list(item.value))):
            del self._files[kind, path]

    def _add(self, kind: str, item: Item) -> None:
        excludes = globs.split_list(item.detail("Exclude"))
        # `Update` reaches only the SDK's default items.
        excludes += ["bin/**", "obj/**"] if item.action == "update" else []
        for pattern in globs.split_list(item.value):
            before_wildcards = re.split(r"[*?]", pattern)[0]
            root = locate(self._folder, unquote(before_wildcards[: before_wildcards.rfind("/") + 1]))
            for path in globs.matching(self._folder, pattern, excludes):
                if not path.is_file():
                    if item.action == "update":
                        continue
                    self._missing[_key(kind, path)] = item
                below = Path(os.path.relpath(path, root))
                link = _for_file(item.detail("TargetPath") or item.detail("Link"), below).replace("\\", "/")
                link = link or self._default_link(path, unquote(pattern), below, item)
                self._keep(LinkedFile(path, link, kind, _naming(item, path, below)))

    def _default_link(self, path: Path, written: str, below: Path, item: Item) -> str:
        """A file from outside the project's folder must not be copied to outside the output folder."""
        file = Path(os.path.abspath(path))
        # MSBuild links a shared project's files by their paths within that project.
        homes = [home for home in map(os.path.abspath, (self._folder, item.file.parent)) if file.is_relative_to(home)]
        link = (file.relative_to(homes[0]) if homes else Path(unquote(item.detail("LinkBase"))) / below).as_posix()
        return written if written.lower() == link.lower() else link


def _naming(item: Item, path: Path, below: Path) -> tuple[tuple[str, str], ...]:
    found = {name: _for_file(item.detail(name), below) for name in _NAMING}
    # A resource that depends on a C# file is named after that file's first class.
    source = locate(path.parent, _for_file(item.detail("DependentUpon"), below))
    if item.kind == "embeddedresource" and source.is_file():
        found["DependentUpon"] = Path(os.path.relpath(source, path.parent)).as_posix()
    return tuple((name, value) for name, value in found.items() if value)


def _key(kind: str, path: Path) -> tuple[str, Path]:
    return kind, Path(os.path.abspath(path))


def _for_file(text: str, below: Path) -> str:
    """Fills in `%(Filename)` and its kin. `below` is the part of the file's path that the wildcards matched."""
    folders = "".join(f"{name}/" for name in below.parts[:-1])
    values = {"filename": below.stem, "extension": below.suffix, "recursivedir": folders}
    return re.sub(r"%\((\w+)\)", lambda match: values.get(match[1].lower(), match[0]), unquote(text))
