"""What a user's project names besides C# files: libraries, packages, and files to copy, embed or compile."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree.ElementTree import ParseError, fromstring

from translator.frontend.csharp.folders import locate
from translator.frontend.csharp.msbuild import globs
from translator.frontend.csharp.msbuild.evaluation import Project
from translator.frontend.csharp.msbuild.graph import CUDAFY_ASSEMBLY, key_of
from translator.frontend.csharp.msbuild.items import Item
from translator.ir.source import Span, whole_file
from translator.support.codes.inputs import InputCode
from translator.support.codes.migrate import MigrateCode
from translator.support.diagnostics import Diagnostic
from translator.support.reading import read_source
from translator.tools.migrate.build_steps import lost_build_steps
from translator.tools.migrate.carried import CarriedFiles, LinkedFile, is_carried
from translator.tools.migrate.program import UserProgram

ADD_REFERENCE_HELP = "if the build needs it, add a reference to Extra.props, beside the new project"

_FRAMEWORK = re.compile(
    r"(System|Microsoft\.(CSharp|VisualBasic)|mscorlib|netstandard|Accessibility|Windows(Base|FormsIntegration)"
    r"|Presentation\w+|UIAutomation\w+|ReachFramework)(\..*)?",
    re.IGNORECASE,
)
_ONLY_NAMED_SYSTEM = re.compile(
    r"System\.(Windows\.(Interactivity|Forms\.DataVisualization)|Reactive|Interactive|Data\.SQLite|IO\.Abstractions"
    r"|Linq\.Dynamic)(\..*)?"
)
"""Well-known libraries that are no part of today's .NET."""
_REPLACED_BY_THE_SDK = re.compile(
    r"Microsoft\.(Net\.Compilers|Bcl|CSharp|NETCore\.\w+|NETFramework\.ReferenceAssemblies)(\.(Build|Toolset|net\d+))?"
    r"|NETStandard\.Library|System\.(ValueTuple|Memory|Buffers|Numerics\.Vectors|Runtime\.CompilerServices\.Unsafe)",
    re.IGNORECASE,
)
"""Packages that gave the .NET Framework a newer compiler or newer types."""
_WIN32_FILES = ("ApplicationIcon", "ApplicationManifest")
_WPF = ("presentationframework", "presentationcore", "windowsbase")
_OLD_MSTEST = "microsoft.visualstudio.qualitytools.unittestframework"
# MSTest 4 has dropped ExpectedException and more that old tests use.
_MSTEST = {"MSTest.TestFramework": "3.11.1", "MSTest.TestAdapter": "3.11.1", "Microsoft.NET.Test.Sdk": "17.14.1"}
_UNPACKED = re.compile(r"(?:^|[\\/])packages[\\/]([^\\/]+?)\.(\d+(?:\.\d+)+(?:-[^\\/]+)?)[\\/]", re.IGNORECASE)
"""Old NuGet unpacks into `packages/NAME.VERSION/`."""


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
    files: list[LinkedFile] = field(default_factory=list)
    app_config: Path | None = None
    win32_files: dict[str, Path] = field(default_factory=dict)
    """The program's icon and manifest, by the property that names each."""
    uses_wpf: bool = False
    diagnostics: list[Diagnostic] = field(default_factory=list)


def read_references(program: UserProgram) -> References:
    return _Reader(program, program.project).read() if program.project else References()


def not_carried_over(name: str, span: Span) -> Diagnostic:
    return MigrateCode.OUTSIDE_REFERENCE.at(span, f"the reference to {name} is not carried over", ADD_REFERENCE_HELP)


class _Reader:
    def __init__(self, program: UserProgram, project: Project) -> None:
        self._program, self._project, self._folder = program, project, program.path.parent
        self._found = References(uses_wpf=program.setting("UseWPF").lower() == "true")
        self._files = CarriedFiles(self._folder)
        self._unpacked: set[str] = set()
        """The packages whose libraries are on the disk."""

    def read(self) -> References:
        found = self._found
        if self._project.is_sdk_style and self._program.setting("EnableDefaultItems").lower() != "false":
            self._files.add_defaults(uses_wpf=found.uses_wpf)
        for item in self._project.items:
            if is_carried(item) or item.kind.endswith("reference"):
                self._apply(item)
        for package in self._packages_config():
            if package.name.lower() not in self._unpacked:
                self._add_package(package)
        if "mstest.testframework" in found.packages and not self._project.is_sdk_style:
            self._add_mstest(found.packages["mstest.testframework"].span)
        found.files = self._files.all
        if (config := locate(self._folder, self._program.setting("AppConfig") or "App.config")).is_file():
            found.app_config = config
        named = {name: locate(self._folder, self._program.setting(name)) for name in _WIN32_FILES}
        found.win32_files = {name: path for name, path in named.items() if path.is_file()}
        found.diagnostics += lost_build_steps(self._program.path)
        return found

    def _apply(self, item: Item) -> None:
        if item.is_doubtful and item.action != "include":
            return
        if item.is_doubtful:
            message = f"{item.written} is carried over, though its condition needs MSBuild itself"
            help = "if the build must not have it, remove it in Extra.props"
            self._found.diagnostics.append(InputCode.UNEVALUATED.at(item.span, message, help))
        if item.kind == "packagereference":
            self._apply_package(item)
        elif item.kind.endswith("reference"):
            if item.action == "include":
                self._add_reference(item)
        # Without its unknown property, `$(Root)/**` would name the whole disk.
        elif item.is_whole:
            self._files.apply(item)
        elif item.action != "remove":
            self._found.diagnostics.append(not_carried_over(item.written, item.span))

    def _add_reference(self, item: Item) -> None:
        graph, name, hint = self._program.graph, item.assembly_name, unquote(item.detail("HintPath"))
        project = graph.project_named(self._program.path, item)
        if project and (key_of(project) in self._program.referenced or graph.is_cudafy(project)):
            return
        self._found.uses_wpf |= name.lower() in _WPF
        library, unpacked = locate(self._folder, hint or unquote(item.value)), _UNPACKED.search(hint)
        if item.kind != "reference":
            self._found.diagnostics.append(not_carried_over(project.stem if project else item.written, item.span))
        elif CUDAFY_ASSEMBLY.fullmatch(name) or (_FRAMEWORK.fullmatch(name) and not _ONLY_NAMED_SYSTEM.fullmatch(name)):
            return
        elif name.lower() == _OLD_MSTEST:
            self._add_mstest(item.span)
        elif library.is_file():
            self._found.libraries.append(library)
            self._unpacked |= {unpacked[1].lower()} if unpacked else set()
        elif unpacked:
            self._add_package(Package(unpacked[1], unpacked[2], item.span))
        else:
            self._found.diagnostics.append(not_carried_over(name or item.written, item.span))

    def _add_mstest(self, span: Span) -> None:
        """Visual Studio gave an old project its test framework, or at least what runs the tests."""
        self._found.packages |= {name.lower(): Package(name, version, span) for name, version in _MSTEST.items()}

    def _apply_package(self, item: Item) -> None:
        packages = self._found.packages
        for name in map(unquote, globs.split_list(item.value)):
            version = item.detail("VersionOverride") or item.detail("Version")
            if item.action == "include":
                self._add_package(Package(name, version, item.span))
            elif item.action == "remove":
                packages.pop(name.lower(), None)
            elif version and name.lower() in packages:
                packages[name.lower()] = packages[name.lower()]._replace(version=version)

    def _add_package(self, package: Package) -> None:
        if CUDAFY_ASSEMBLY.fullmatch(package.name) or _REPLACED_BY_THE_SDK.fullmatch(package.name):
            return
        if version := package.version or self._later_version(package.name):
            self._found.packages.setdefault(package.name.lower(), package._replace(version=version))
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
        starts = {name: source.text.find(f'"{name}"') + 1 for name in listed if name}
        return [Package(name, listed[name], Span(source, start, start + len(name))) for name, start in starts.items()]

    def _later_version(self, name: str) -> str:
        """The version that central package management, or an `Update`, gives a reference that has none."""
        items = [item for item in self._project.items if item.kind in ("packageversion", "packagereference")]
        versions = [item.detail("Version") for item in items if item.value.lower() == name.lower()]
        return next(filter(None, reversed(versions)), "")
