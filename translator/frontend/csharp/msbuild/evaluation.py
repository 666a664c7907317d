"""Reads a .csproj in its default configuration. As in MSBuild, all properties are evaluated before any item."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree.ElementTree import Element, ParseError, fromstring

from translator.frontend.csharp.folders import files_under, is_csharp, locate
from translator.frontend.csharp.msbuild import sdk
from translator.frontend.csharp.msbuild.conditions import Condition, UnevaluatedError
from translator.ir.source import Span, whole_file
from translator.support.codes.inputs import InputCode
from translator.support.diagnostics import Diagnostic
from translator.support.reading import read_source

_PROPERTY = re.compile(r"\$\(([\w-]+)\)")
_WILDCARD = re.compile(r"(\*\*/|\*+|\?)")
_WILDCARD_MEANINGS = {"**/": "(?:.*/)?", "**": ".*", "?": "[^/]"}
_DECISIVE = ("defineconstants", "compile")
_MAX_VALUE_LENGTH = 100_000
_MAX_NESTING = 64


@dataclass(slots=True)
class Project:
    """`usings` are C# `global using` directives. `references` are the paths of other projects."""

    name: str
    files: list[Path]
    symbols: frozenset[str]
    usings: list[str]
    references: list[Path]
    warnings: list[Diagnostic]
    properties: dict[str, str]
    """The value of each property, by its name in lower case."""


class _Placed(NamedTuple):
    element: Element
    file: Path


def read_project(path: Path) -> Project:
    """Raises TranslationError if the project, or a file that it imports, cannot be read."""
    return _Evaluation(path).project()


class _Evaluation:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._folder = path.parent
        self._properties = {"msbuildprojectname": path.stem, "os": "Windows_NT"}
        self._item_groups: list[_Placed] = []
        self._imported = {os.path.realpath(path)}
        self._warnings: list[Diagnostic] = []

    def project(self) -> Project:
        root = _parse(self._path)
        is_sdk = any("Sdk" in element.attrib or _tag(element) == "sdk" for element in [root, *root])
        if is_sdk:
            self._properties.update(configuration="Debug", platform="AnyCPU", defineconstants="TRACE")
        self._import_nearest("Directory.Build.props")
        self._evaluate(root, self._path, 0)
        self._import_nearest("Directory.Build.targets")
        symbols = set(re.findall(r"[^;,\s]+", self._get("DefineConstants")))
        files, usings = [], {}
        if is_sdk:
            symbols.add(re.sub(r"[-. ]", "_", self._get("Configuration")).upper())
            if self._get("DisableImplicitFrameworkDefines").lower() != "true":
                symbols |= sdk.framework_symbols(self._get("TargetFramework"))
            if "false" not in (self._get("EnableDefaultItems").lower(), self._get("EnableDefaultCompileItems").lower()):
                files = self._without(self._matches("**/*.cs"), self._get("DefaultItemExcludes").split(";"))
            if self._get("ImplicitUsings").lower() in ("true", "enable"):
                usings = {name: f"global using {name};" for name in sdk.IMPLICIT_USINGS}
        name = self._get("AssemblyName") or self._path.stem
        project = Project(name, files, frozenset(symbols), [], [], self._warnings, self._properties)
        for group, file in self._item_groups:
            for item in group if self._holds(group, file) else []:
                if self._holds(item, file):
                    self._apply(_Placed(item, file), project, usings)
        project.usings = list(usings.values())
        return project

    def _get(self, name: str) -> str:
        name = name.lower()
        if name == "targetframework" and not self._properties.get(name):
            return self._get("TargetFrameworks").strip("; \n").partition(";")[0]
        return self._properties.get(name, "")

    def _expand(self, text: str, file: Path) -> str:
        folders = {
            "msbuildthisfiledirectory": f"{os.path.abspath(file.parent)}/",
            "msbuildprojectdirectory": os.path.abspath(self._folder),
            "projectdir": f"{os.path.abspath(self._folder)}/",
        }
        text = _PROPERTY.sub(lambda name: folders.get(name[1].lower()) or self._get(name[1]), text)
        if "$(" in text or "@(" in text or len(text) > _MAX_VALUE_LENGTH:
            raise UnevaluatedError
        return text

    def _value(self, text: str, placed: _Placed) -> str | None:
        try:
            return self._expand(text, placed.file).strip()
        except UnevaluatedError:
            self._leave_out(text, placed)
            return None

    def _holds(self, element: Element, file: Path) -> bool:
        condition = element.get("Condition", "")
        try:
            return Condition(condition, lambda text: self._expand(text, file), self._folder).holds()
        except UnevaluatedError:
            self._leave_out(condition, _Placed(element, file))
            return False

    def _leave_out(self, text: str, placed: _Placed) -> None:
        if any(_tag(element) in _DECISIVE for element in placed.element.iter()):
            message = f"`{text.strip()}` needs MSBuild itself, so this <{_local_name(placed.element)}> is left out"
            help = "name any files that it adds, and give any symbols with `-D`"
            self._warnings.append(InputCode.UNEVALUATED.at(whole_file(placed.file), message, help))

    def _evaluate(self, parent: Element, file: Path, depth: int) -> None:
        if depth > _MAX_NESTING:
            message = f"imports and choices are nested more than {_MAX_NESTING} deep"
            raise InputCode.BAD_PROJECT.refusal(whole_file(file), message)
        for element in parent:
            tag = _tag(element)
            if tag == "itemgroup":
                self._item_groups.append(_Placed(element, file))
            elif tag == "choose":
                if (branch := next((branch for branch in element if self._holds(branch, file)), None)) is not None:
                    self._evaluate(branch, file, depth + 1)
            elif tag == "propertygroup" and self._holds(element, file):
                for setting in element:
                    placed = _Placed(setting, file)
                    if self._holds(setting, file) and (value := self._value(setting.text or "", placed)) is not None:
                        self._properties[_tag(setting)] = value
            elif tag == "importgroup" and self._holds(element, file):
                self._evaluate(element, file, depth + 1)
            elif tag == "import" and self._holds(element, file):
                written = self._value(element.get("Project", ""), _Placed(element, file))
                self._import(locate(file.parent, written or ""), depth)

    def _import(self, file: Path, depth: int) -> None:
        """Evaluates an imported file once. A missing one is skipped, since it is usually part of MSBuild itself."""
        if os.path.isfile(file) and os.path.realpath(file) not in self._imported:
            self._imported.add(os.path.realpath(file))
            self._evaluate(_parse(file), file, depth + 1)

    def _import_nearest(self, name: str) -> None:
        for folder in Path(os.path.abspath(self._path)).parents:
            if os.path.isfile(folder / name):
                return self._import(folder / name, 0)

    def _apply(self, placed: _Placed, project: Project, usings: dict[str, str]) -> None:
        item, tag = placed.element, _tag(placed.element)

        def listed(attribute: str) -> list[str]:
            names = (self._value(item.get(attribute, ""), placed) or "").split(";")
            return [unquote(name.strip()) for name in names if name.strip()]

        if tag == "compile":
            added = [file for pattern in listed("Include") for file in self._matches(pattern) if is_csharp(file)]
            project.files += self._without(added, listed("Exclude"))
            if removed := listed("Remove"):
                project.files = self._without(project.files, removed)
        elif tag == "projectreference":
            project.references += [file for pattern in listed("Include") for file in self._matches(pattern)]
        elif tag == "using":
            settings = {_local_name(child): child.text or "" for child in item} | item.attrib
            kind = "static " if settings.get("Static", "").lower() == "true" else ""
            alias = f"{settings['Alias']} = " if settings.get("Alias") else ""
            usings |= {alias + name: f"global using {kind}{alias}{name};" for name in listed("Include")}
            for name in listed("Remove"):
                usings.pop(name, None)

    def _matches(self, pattern: str) -> list[Path]:
        fixed, *rest = _WILDCARD.split(pattern.replace("\\", "/"), maxsplit=1)
        if not rest:
            return [self._shown(locate(self._folder, fixed))]
        files = files_under(self._shown(locate(self._folder, fixed[: fixed.rfind("/") + 1])))
        matcher = self._matcher([pattern])
        return [file for file in files if matcher.fullmatch(_absolute(file))]

    def _shown(self, file: Path) -> Path:
        """Makes a path relative if the project's path is relative, so that messages stay short."""
        is_inside = file.is_absolute() and not self._path.is_absolute() and file.is_relative_to(Path.cwd())
        return file.relative_to(Path.cwd()) if is_inside else file

    def _without(self, files: list[Path], patterns: list[str]) -> list[Path]:
        matcher = self._matcher([pattern.strip() for pattern in patterns if pattern.strip()])
        return [file for file in files if not matcher.fullmatch(_absolute(file))]

    def _matcher(self, patterns: list[str]) -> re.Pattern[str]:
        alternatives = []
        for pattern in patterns:
            pieces = _WILDCARD.split(_absolute(self._folder / pattern.replace("\\", "/")))
            pieces[::2] = [re.escape(piece) for piece in pieces[::2]]
            pieces[1::2] = [_WILDCARD_MEANINGS.get(wildcard, "[^/]*") for wildcard in pieces[1::2]]
            alternatives.append("".join(pieces))
        return re.compile("|".join(alternatives), re.IGNORECASE)


def _absolute(path: Path) -> str:
    return os.path.abspath(path).replace("\\", "/")


def _local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _tag(element: Element) -> str:
    return _local_name(element).lower()


def _parse(file: Path) -> Element:
    source = read_source(file)
    try:
        root = fromstring(source.text)
    except ParseError as error:
        line, column = error.position
        start = min(sum([len(text) + 1 for text in source.text.split("\n")[: line - 1]]) + column, len(source.text))
        message = f"this project is not valid XML: {str(error).partition(':')[0]}"
        raise InputCode.BAD_PROJECT.refusal(Span(source, start, start), message) from None
    if _tag(root) != "project":
        raise InputCode.BAD_PROJECT.refusal(whole_file(file), "this XML is not a <Project>")
    return root
