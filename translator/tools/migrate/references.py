"""What a user's project names besides C# files: libraries, packages, and files to copy, embed or compile."""

import re
from dataclasses import dataclass, field, replace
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
from translator.tools.migrate.app_config import unknown_sections
from translator.tools.migrate.build_steps import lost_build_steps
from translator.tools.migrate.carried import CarriedFiles, LinkedFile, is_carried
from translator.tools.migrate.program import DEFAULT, UserProgram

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
_NAMED_FILES = {"AppConfig": "App.config", "ApplicationIcon": "", "ApplicationManifest": ""}
"""The properties that name a file, with their defaults."""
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
    """Those of one configuration."""

    libraries: dict[str, Path] = field(default_factory=dict)
    """The libraries that were found on the disk, by name in lower case. The new project refers to them too."""
    packages: dict[str, Package] = field(default_factory=dict)
    """By name, in lower case."""
    files: list[LinkedFile] = field(default_factory=list)
    named_files: dict[str, Path] = field(default_factory=dict)
    """The program's App.config, icon and manifest, by the property that names each."""
    unknown_sections: list[str] = field(default_factory=list)
    """Those of App.config that today's .NET would stop at."""
    uses_wpf: bool = False
    diagnostics: list[Diagnostic] = field(default_factory=list)


def read_references(program: UserProgram) -> dict[str, References]:
    """By configuration, the default first. Each has only the warnings that no earlier one has."""
    found: dict[str, References] = {}
    told: set[str] = set()
    for name, configuration in program.configurations.items():
        default = found.get(DEFAULT, References())
        each = _Reader(program, name, configuration.project, default).read() if configuration.project else References()
        new = [item for item in each.diagnostics if str(item) not in told]
        told.update(map(str, new))
        each.diagnostics = [replace(item, message=f"in {name}, {item.message}") if name else item for item in new]
        found[name] = each
    return found


def not_carried_over(name: str, span: Span) -> Diagnostic:
    return MigrateCode.OUTSIDE_REFERENCE.at(span, f"the reference to {name} is not carried over", ADD_REFERENCE_HELP)


class _Reader:
    """`default` stands in for the files that the disk lacks, as when only one configuration was ever built."""

    def __init__(self, program: UserProgram, name: str, project: Project, default: References) -> None:
        self._program, self._project, self._folder = program, project, program.path.parent
        self._configuration, self._default = program.configurations[name], default
        self._found = References(uses_wpf=self._configuration.setting("UseWPF").lower() == "true")
        self._files = CarriedFiles(self._folder)
        self._unpacked: set[str] = set()
        """The packages whose libraries are on the disk."""

    def read(self) -> References:
        found = self._found
        if self._project.is_sdk_style and self._configuration.setting("EnableDefaultItems").lower() != "false":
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
        for file, item in self._files.missing:
            self._replace_missing(file, item)
        for name, usual in _NAMED_FILES.items():
            if (path := locate(self._folder, self._configuration.setting(name) or usual)).is_file():
                found.named_files[name] = path
        if config := found.named_files.get("AppConfig"):
            warnings = unknown_sections(config)
            found.unknown_sections = list(warnings)
            found.diagnostics += warnings.values()
        found.diagnostics += lost_build_steps(self._program.path)
        return found

    def _replace_missing(self, file: LinkedFile, item: Item) -> None:
        others = [other for other in self._default.files if (other.kind, other.link) == (file.kind, file.link)]
        self._found.files += others
        self._warn_of_missing(file.path, item, is_replaced=bool(others))

    def _warn_of_missing(self, path: Path, item: Item, *, is_replaced: bool) -> None:
        outcome = "the default configuration's is used" if is_replaced else "it is not carried over"
        message = f"{path.name} is missing, so {outcome}"
        help = "put it where the project says, and migrate again"
        self._found.diagnostics.append(MigrateCode.MISSING_FILE.at(item.span, message, help))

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
        graph, name, hint = self._configuration.graph, item.assembly_name, unquote(item.detail("HintPath"))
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
            self._found.libraries[name.lower()] = library
            self._unpacked |= {unpacked[1].lower()} if unpacked else set()
        elif unpacked:
            self._add_package(Package(unpacked[1], unpacked[2], item.span))
        elif name.lower() in self._default.libraries:
            self._found.libraries[name.lower()] = self._default.libraries[name.lower()]
            self._warn_of_missing(library, item, is_replaced=True)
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
