"""What the user's projects name besides C# files: libraries, packages, and files to copy, embed or compile."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree.ElementTree import Element, ParseError, fromstring

from translator.frontend.csharp.folders import files_under, locate
from translator.frontend.csharp.msbuild import globs
from translator.frontend.csharp.msbuild.evaluation import Project
from translator.frontend.csharp.msbuild.properties import nearest_above
from translator.frontend.csharp.project import CUDAFY_ASSEMBLY
from translator.ir.source import Source, Span, whole_file
from translator.support.codes.inputs import InputCode
from translator.support.codes.migrate import MigrateCode
from translator.support.diagnostics import Diagnostic
from translator.support.reading import read_source

ADD_REFERENCE_HELP = "if the build needs it, add a reference to Extra.props, beside the new project"

_FRAMEWORK = re.compile(r"(System|Microsoft\.(CSharp|VisualBasic)|mscorlib|WindowsBase|Presentation\w+)(\..*)?")
_ONLY_NAMED_SYSTEM = re.compile(
    r"System\.(Windows\.Interactivity|Reactive|Interactive|Data\.SQLite|IO\.Abstractions|Linq\.Dynamic)(\..*)?"
)
"""Well-known libraries that were never part of .NET."""
_WPF_ITEMS = ("ApplicationDefinition", "Page", "Resource")


class LinkedFile(NamedTuple):
    path: Path
    link: str
    """Its path within its project."""
    kind: str
    """Its item type. `None` is copied to the output folder."""
    logical_name: str = ""
    """The name under which the program asks for a resource, if the project gives one."""


class Package(NamedTuple):
    name: str
    version: str
    span: Span


@dataclass(slots=True)
class References:
    libraries: list[Path] = field(default_factory=list)
    """The libraries that were found on the disk. The new project refers to them too."""
    packages: dict[str, Package] = field(default_factory=dict)
    """By name, in lower case."""
    files: dict[Path, LinkedFile] = field(default_factory=dict)
    friends: list[str] = field(default_factory=list)
    """The assemblies that `InternalsVisibleTo` items name."""
    app_config: Path | None = None
    uses_wpf: bool = False
    diagnostics: list[Diagnostic] = field(default_factory=list)


def read_references(projects: list[tuple[Path, Project]]) -> References:
    """The projects have been read before, so they are valid XML. The first is the main one."""
    found = References()
    for path, project in projects:
        _Reader(path, project, found).read()
    if projects and (config := locate(projects[0][0].parent, "App.config")).is_file():
        found.app_config = config
    return found


def not_carried_over(name: str, span: Span) -> Diagnostic:
    return MigrateCode.OUTSIDE_REFERENCE.at(span, f"the reference to {name} is not carried over", ADD_REFERENCE_HELP)


class _Reader:
    def __init__(self, path: Path, project: Project, found: References) -> None:
        self._folder, self._settings, self._found = path.parent, project.properties, found
        self._source = read_source(path)
        self._listed = self._packages_config()

    def read(self) -> None:
        self._found.uses_wpf |= self._settings.get("usewpf", "").lower() == "true"
        items = fromstring(self._source.text).findall(".//{*}ItemGroup/*")
        for item in items:
            self._add(item)
        for package in self._listed:
            if not any(_comes_from(library, package) for library in self._found.libraries):
                self._add_package(package)
        if self._settings.get("usingmicrosoftnetsdk") and self._settings.get("enabledefaultitems") != "false":
            removed = [pattern for item in items for pattern in globs.split_list(item.get("Remove", ""))]
            self._add_default_items(globs.without(files_under(self._folder), self._folder, removed))

    def _add(self, item: Element) -> None:
        kind, written = item.tag.rpartition("}")[2], item.get("Include") or item.get("Update") or ""
        name = Path(written.replace("\\", "/")).stem if kind == "ProjectReference" else written.partition(",")[0]
        path = locate(self._folder, unquote(_detail(item, "HintPath") or written))
        is_framework = kind == "Reference" and _FRAMEWORK.fullmatch(name) and not _ONLY_NAMED_SYSTEM.fullmatch(name)
        is_provided = CUDAFY_ASSEMBLY.fullmatch(name) or is_framework
        is_copied = _detail(item, "CopyToOutputDirectory") not in ("", "Never")
        self._found.uses_wpf |= name == "PresentationFramework"
        if kind in ("EmbeddedResource", *_WPF_ITEMS) or is_copied:
            self._add_files(item, written, kind if kind == "EmbeddedResource" or not is_copied else "None")
        elif kind == "InternalsVisibleTo":
            self._found.friends.append(self._expanded(written))
        elif (
            is_provided
            or not written
            or not kind.endswith("Reference")
            or (path.suffix == ".csproj" and path.is_file())
        ):
            return
        elif kind == "Reference" and path.is_file():
            self._found.libraries.append(path)
        elif kind == "PackageReference":
            version = _detail(item, "VersionOverride") or _detail(item, "Version") or self._central_version(name)
            self._add_package(Package(name, self._expanded(version), _span_of(written, self._source)))
        elif not any(_comes_from(path, package) for package in self._listed):
            self._found.diagnostics.append(not_carried_over(name, _span_of(written, self._source)))

    def _add_files(self, item: Element, written: str, kind: str) -> None:
        excludes = globs.split_list(self._expanded(item.get("Exclude", "")))
        # `Update` reaches only the SDK's default items.
        excludes += [] if item.get("Include") else ["bin/**", "obj/**"]
        # Without its unknown property, `$(Root)/**` would name the whole disk.
        if "@(" in written or not all(self._expanded(name) for name in re.findall(r"\$\(\w+\)", written)):
            self._found.diagnostics.append(not_carried_over(written, _span_of(written, self._source)))
            return
        for pattern in globs.split_list(self._expanded(written)):
            before_wildcards = re.split(r"[*?]", pattern)[0]
            root = locate(self._folder, unquote(before_wildcards[: before_wildcards.rfind("/") + 1]))
            for path in filter(Path.is_file, globs.matching(self._folder, pattern, excludes)):
                below = Path(os.path.relpath(path, root))
                link = _for_file(self._expanded(_detail(item, "Link")), below).replace("\\", "/")
                link = link or self._default_link(path, unquote(pattern), below)
                logical_name = _for_file(self._expanded(_detail(item, "LogicalName")), below)
                self._found.files[path] = LinkedFile(path, link, kind, logical_name)

    def _default_link(self, path: Path, written: str, below: Path) -> str:
        """A file from outside the project's folder must not be copied to outside the output folder."""
        file, folder = Path(os.path.abspath(path)), os.path.abspath(self._folder)
        link = (file.relative_to(folder) if file.is_relative_to(folder) else below).as_posix()
        return written if written.lower() == link.lower() else link

    def _add_default_items(self, files: list[Path]) -> None:
        for path in files:
            link = path.relative_to(self._folder).as_posix()
            if path.suffix.lower() == ".resx":
                self._found.files.setdefault(path, LinkedFile(path, link, "EmbeddedResource"))
            elif path.suffix.lower() == ".xaml" and self._found.uses_wpf:
                kind = "ApplicationDefinition" if link.lower() == "app.xaml" else "Page"
                self._found.files.setdefault(path, LinkedFile(path, link, kind))

    def _add_package(self, package: Package) -> None:
        if package.version:
            self._found.packages.setdefault(package.name.lower(), package)
        else:
            self._found.diagnostics.append(not_carried_over(package.name, package.span))

    def _packages_config(self) -> list[Package]:
        path = locate(self._folder, "packages.config")
        if not path.is_file():
            return []
        source = read_source(path)
        try:
            listed = {item.get("id", ""): item.get("version", "") for item in fromstring(source.text).iter("package")}
        except ParseError as error:
            message = f"left out, because this file is not valid XML: {error}"
            self._found.diagnostics.append(InputCode.SKIPPED_FILE.at(whole_file(path), message))
            return []
        wanted = [name for name in listed if name and not CUDAFY_ASSEMBLY.fullmatch(name)]
        return [Package(name, listed[name], _span_of(name, source)) for name in wanted]

    def _central_version(self, name: str) -> str:
        path = nearest_above(self._folder, "Directory.Packages.props")
        with suppress(ParseError):
            for item in fromstring(read_source(path).text).iterfind(".//{*}PackageVersion") if path else ():
                if item.get("Include", "").lower() == name.lower():
                    return _detail(item, "Version")
        return ""

    def _expanded(self, text: str) -> str:
        return re.sub(r"\$\((\w+)\)", lambda match: self._settings.get(match[1].lower(), ""), text)


def _for_file(text: str, below: Path) -> str:
    """Fills in `%(Filename)` and its kin. `below` is the part of the file's path that the wildcards matched."""
    folders = "".join(f"{name}/" for name in below.parts[:-1])
    values = {"filename": below.stem, "extension": below.suffix, "recursivedir": folders}
    return re.sub(r"%\((\w+)\)", lambda match: values.get(match[1].lower(), match[0]), text)


def _comes_from(library: Path, package: Package) -> bool:
    """Old NuGet unpacks into `packages/NAME.VERSION/`."""
    return f"{package.name}.{package.version}".lower() in map(str.lower, library.parts)


def _span_of(written: str, source: Source) -> Span:
    start = source.text.find(f'"{written}"') + 1
    return Span(source, start, start + len(written))


def _detail(item: Element, name: str) -> str:
    """MSBuild takes an item's details as attributes or as children."""
    return (item.get(name) or item.findtext(f"{{*}}{name}") or "").strip()
