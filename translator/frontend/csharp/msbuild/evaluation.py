"""Reads a .csproj in one configuration. As in MSBuild, all properties are evaluated before any item."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree.ElementTree import Element, ParseError, fromstring

from translator.frontend.csharp.folders import locate
from translator.frontend.csharp.msbuild import globs, sdk
from translator.frontend.csharp.msbuild.conditions import Condition, UnevaluatedError
from translator.frontend.csharp.msbuild.items import Item
from translator.frontend.csharp.msbuild.properties import Properties, doubt, nearest_above
from translator.ir.source import Span, whole_file
from translator.support.codes.inputs import InputCode
from translator.support.diagnostics import Diagnostic
from translator.support.reading import read_source

_DECISIVE = ("compile", "projectreference", "using", "import")
"""The elements about which a doubt is always reported."""

_TOOLSET = re.compile(r"\$\((MSBuild(Tools|Bin|Extensions|SDKs)Path\w*|VSToolsPath|RoslynTargetsPath)\)", re.I)
_CONDITIONS_BESIDE_THEIR_FILE = ("propertygroup", "import", "importgroup")
_ACTIONS = ("include", "update", "remove")
_CONFIGURATION = re.compile(r"'\$\(Configuration\)(?:\|\$\(Platform\))?'\s*==\s*'([^'|$]+)\|?([^'$]*)'", re.I)
_MAX_NESTING = 64
_DEFAULT_ITEMS = Element("ItemGroup")
"""Holds the place of the SDK's own items among the project's."""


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
    cuda_files: list[Path] = field(default_factory=list)
    """The .cu files that it lists, as items of any kind."""
    items: list[Item] = field(default_factory=list)
    """All but its `Compile` and `Using` items, in order."""
    configurations: list[str] = field(default_factory=list)

    @property
    def is_sdk_style(self) -> bool:
        return self.properties.get("usingmicrosoftnetsdk") == "true"

    @property
    def sees_indirect_references(self) -> bool:
        """They come with NuGet's newer restore, which an old-style project uses only if it has a `PackageReference`."""
        is_restored = self.is_sdk_style or any(item.kind == "packagereference" for item in self.items)
        return is_restored and self.properties.get("disabletransitiveprojectreferences", "").lower() != "true"

    @property
    def is_program(self) -> bool:
        return self.properties.get("outputtype", "").lower() in ("exe", "winexe")

    @property
    def friends(self) -> list[str]:
        """The assemblies that its items name in an `InternalsVisibleTo` attribute."""
        names = [item.value for item in self.items if item.kind == "internalsvisibleto"]
        names += [item.detail("_Parameter1") for item in self.items if "internalsvisibleto" in item.value.lower()]
        return [unquote(name).partition(",")[0].strip() for listed in names for name in globs.split_list(listed)]


class _Placed(NamedTuple):
    element: Element
    file: Path


def read_project(path: Path, configuration: str = "", solution: Path | None = None) -> Project:
    """A project that lacks `configuration` is read in its default one.

    Raises TranslationError if the project, or a file that it imports, cannot be read.
    """
    given = {"solutiondir": globs.escaped(os.path.abspath(solution.parent)) + "/"} if solution else {}
    evaluation = _Evaluation(path, given)
    project = evaluation.project()
    if configuration.lower() in map(str.lower, project.configurations):
        given["configuration"] = configuration
    chosen = given.get("configuration", project.properties["configuration"])
    platforms = [platform for name, platform in evaluation.choices if name.lower() == chosen.lower()]
    # When an old project's default platform has been deleted, only its solution says which of the others to build.
    is_offered = {"", project.properties["platform"].lower()} & set(map(str.lower, platforms))
    if platforms and not is_offered and not project.is_sdk_style:
        given["platform"] = platforms[0]
    return _Evaluation(path, given).project() if given.keys() - {"solutiondir"} else project


class _Evaluation:
    """`given` are properties that the project cannot change, as those of MSBuild's command line."""

    def __init__(self, path: Path, given: dict[str, str]) -> None:
        self._path = path
        self._folder = self._artifacts_home = path.parent
        self._given = dict(given)
        self._properties = Properties(path)
        self._properties.values |= given
        self.choices: list[tuple[str, str]] = []
        """Each configuration that a condition asks about, with its platform or ""."""
        self._item_groups: list[_Placed] = []
        self._imported = {os.path.realpath(path)}
        self._warnings: list[Diagnostic] = []
        self._is_sdk = self._has_begun = self._has_ended = False

    def project(self) -> Project:
        root = parse_project(self._path)
        self._is_sdk = "Sdk" in root.attrib or any(_tag(element) == "sdk" for element in root)
        if self._is_sdk:
            self._begin()
        self._evaluate(root, self._path, 0)
        if self._is_sdk:
            self._end()
        name = unquote(self._properties.get("assemblyname")) or self._path.stem
        project = Project(name, [], self._symbols(), [], [], self._warnings, self._properties.values)
        usings: dict[str, str] = {}
        for group, file in self._item_groups:
            if group is _DEFAULT_ITEMS:
                self._add_default_items(project, usings)
                continue
            for item in group:
                if _tag(item) in _DECISIVE and self._holds(group, file, item) and self._holds(item, file):
                    self._apply(_Placed(item, file), project, usings)
                if _tag(item) not in ("compile", "using"):
                    self._record(_Placed(item, file), group, project)
        project.usings = list(usings.values())
        listed = (self._properties.get("configurations") or "Debug;Release") if self._is_sdk else ""
        project.configurations = list(dict.fromkeys([*globs.split_list(listed), *(name for name, _ in self.choices)]))
        self._properties.set_defaults(configuration="Debug", platform="AnyCPU")
        return project

    def _begin(self) -> None:
        """Stands for the .props files of MSBuild and the SDK, which come before the project's own text."""
        if self._has_begun:
            return
        self._has_begun, properties = True, self._properties
        props = self._import_nearest("Directory.Build.props")
        if props and not properties.get("directorybuildpropspath"):
            self._artifacts_home = props.parent
        properties.set_defaults(baseintermediateoutputpath="obj/")
        if self._is_sdk:
            self._import_nearest("Directory.Packages.props")
            self._place_artifacts()
            name = properties.get("msbuildprojectname")
            properties.set_defaults(configuration="Debug", platform="AnyCPU", outputtype="Library")
            properties.set_defaults(
                assemblyname=name, rootnamespace=name.replace(" ", "_"), usingmicrosoftnetsdk="true"
            )
            properties.values["defineconstants"] = f"{properties.get('defineconstants')};TRACE".lstrip(";")
            self._item_groups.append(_Placed(_DEFAULT_ITEMS, self._path))

    def _end(self) -> None:
        """Stands for their .targets files, which come after it."""
        if self._has_ended:
            return
        self._has_ended = True
        self._begin()
        if self._is_sdk:
            self._properties.set_defaults(**sdk.framework_properties(self._setting("targetframework")))
            self._place_artifacts()
            self._exclude_artifacts()
        if os.path.isfile(user := Path(f"{self._path}.user")):
            self._import(user, 0)
        self._properties.set_defaults(configuration="Debug", platform="AnyCPU", baseoutputpath="bin/")
        self._import_nearest("Directory.Build.targets")

    def _place_artifacts(self) -> None:
        """Either of these two properties implies the other."""
        if self._properties.get("artifactspath"):
            self._properties.set_defaults(useartifactsoutput="true")
        elif self._properties.get("useartifactsoutput").lower() == "true":
            self._properties.set_defaults(
                artifactspath=globs.escaped(os.path.abspath(self._artifacts_home / "artifacts"))
            )

    def _exclude_artifacts(self) -> None:
        use = self._setting("useartifactsoutput").lower()
        folder = self._setting("artifactspath") if use in ("", "true") else ""
        if use == "true":
            excludes = self._properties.get("defaultitemexcludes")
            self._properties.values["defaultitemexcludes"] = f"{excludes};{folder}/**;bin/**;obj/**"

    def _symbols(self) -> frozenset[str]:
        symbols = set(re.findall(r"[^;,\s]+", unquote(self._setting("defineconstants"))))
        if self._is_sdk:
            if self._setting("disableimplicitconfigurationdefines").lower() != "true":
                symbols.add(re.sub(r"[-. ]", "_", self._setting("configuration")).upper())
            if self._setting("disablediagnostictracing").lower() == "true":
                symbols.discard("TRACE")
            if self._setting("disableimplicitframeworkdefines").lower() != "true":
                self._warn(self._properties.doubts["targetframeworks"])
                symbols |= sdk.framework_symbols(self._setting("targetframework"))
        return frozenset(symbols)

    def _add_default_items(self, project: Project, usings: dict[str, str]) -> None:
        if self._is_on("enabledefaultitems") and self._is_on("enabledefaultcompileitems"):
            excludes = [self._setting(name) for name in sdk.EXCLUDING_PROPERTIES]
            # A doubt about these folders is not reported, since it is common and they seldom hold sources.
            excludes += [f"{folder}/**" for folder in map(self._properties.get, sdk.OUTPUT_PROPERTIES) if folder]
            project.files += self._files("**/*.cs", ";".join([*excludes, "**/.*/**"]))
            project.cuda_files += self._files("**/*.cu", ";".join([*excludes, "**/.*/**"]))
        if self._setting("implicitusings").lower() in ("true", "enable"):
            usings |= {name: f"global using {name};" for name in sdk.IMPLICIT_USINGS}

    def _setting(self, name: str) -> str:
        """A property that decides the sources or the symbols."""
        self._warn(self._properties.doubts[name])
        return self._properties.get(name)

    def _is_on(self, name: str) -> bool:
        return self._setting(name).lower() in ("", "true")

    def _warn(self, doubts: list[Diagnostic]) -> None:
        for each in doubts:
            if str(each) not in map(str, self._warnings):
                self._warnings.append(each)

    def _cast_doubt(self, doubts: list[Diagnostic], element: Element) -> None:
        """Passes the doubts to each property that the element sets, and reports them if it holds a decisive element."""
        for inner in element.iter() if doubts else []:
            if _tag(inner) in _DECISIVE and not _is_toolset(inner):
                self._warn(doubts)
            else:
                self._properties.add_doubts(_tag(inner), doubts)

    def _value(self, text: str, placed: _Placed) -> str | None:
        doubts: list[Diagnostic] = []
        try:
            value = self._properties.expand(text, placed.file, doubts).strip()
        except UnevaluatedError:
            value, doubts = None, [_left_out(text, placed)]
        self._cast_doubt(doubts, placed.element)
        return value

    def _holds(self, element: Element, file: Path, decides: Element | None = None) -> bool:
        """Evaluates the element's condition. `decides` is what depends on the answer, if that is more than itself."""
        holds, doubts = self._answer(element, file)
        self._cast_doubt(doubts, element if decides is None else decides)
        return holds

    def _answer(self, element: Element, file: Path) -> tuple[bool, list[Diagnostic]]:
        condition, doubts = element.get("Condition", ""), list[Diagnostic]()
        self.choices += _CONFIGURATION.findall(condition)
        folder = file.parent if _tag(element) in _CONDITIONS_BESIDE_THEIR_FILE else self._folder
        try:
            holds = Condition(condition, lambda text: self._properties.expand(text, file, doubts), folder).holds()
        except UnevaluatedError:
            holds, doubts = False, [_left_out(condition, _Placed(element, file))]
        return holds, doubts

    def _evaluate(self, parent: Element, file: Path, depth: int) -> None:
        if depth > _MAX_NESTING:
            message = f"imports and choices are nested more than {_MAX_NESTING} deep"
            raise InputCode.BAD_PROJECT.refusal(whole_file(file), message)
        for element in parent:
            tag = _tag(element)
            if tag == "itemgroup":
                self._item_groups.append(_Placed(element, file))
            elif tag == "choose":
                branch = next((branch for branch in element if self._holds(branch, file, element)), None)
                if branch is not None:
                    self._evaluate(branch, file, depth + 1)
            elif tag == "propertygroup" and self._holds(element, file):
                for setting in (each for each in element if _tag(each) not in self._given):
                    placed = _Placed(setting, file)
                    if self._holds(setting, file) and (value := self._value(setting.text or "", placed)) is not None:
                        self._properties.values[_tag(setting)] = value
            elif tag == "importgroup" and self._holds(element, file):
                self._evaluate(element, file, depth + 1)
            elif tag == "import" and _is_toolset(element):
                self._import_toolset(element)
            elif tag == "import" and self._holds(element, file):
                self._import_all(_Placed(element, file), depth)
            elif tag == "target" and any(_tag(inner) == "defineconstants" for inner in element.iter()):
                self._warn([doubt(f"the target {element.get('Name')} sets symbols, but targets are not run", file)])

    def _import_toolset(self, element: Element) -> None:
        name = re.split(r"[\\/)]", element.get("Project", ""))[-1].lower()
        self._is_sdk |= "Sdk" in element.attrib
        if name in ("sdk.props", "microsoft.common.props"):
            self._begin()
        elif name == "sdk.targets" or name.endswith(("csharp.targets", "common.targets")):
            self._end()

    def _import_all(self, placed: _Placed, depth: int) -> None:
        for pattern in globs.split_list(self._value(placed.element.get("Project", ""), placed) or ""):
            for file in globs.matching(placed.file.parent, pattern, []):
                if os.path.isfile(file):
                    self._import(file, depth)
                else:
                    self._warn([doubt(f"the import `{placed.element.get('Project')}` is not found", placed.file)])

    def _import_nearest(self, name: str) -> Path | None:
        key = name.lower().replace(".", "")
        chosen = self._setting(f"{key}path")
        file = locate(self._folder, unquote(chosen)) if chosen else nearest_above(self._folder, name)
        if self._is_on(f"import{key}") and file and os.path.isfile(file):
            self._import(file, 0)
            return file
        return None

    def _import(self, file: Path, depth: int) -> None:
        if os.path.realpath(file) not in self._imported:
            self._imported.add(os.path.realpath(file))
            self._evaluate(parse_project(file), file, depth + 1)

    def _record(self, placed: _Placed, group: Element, project: Project) -> None:
        """Keeps an item unless its condition is known to be false."""
        element, file = placed
        answers = [self._answer(each, file) for each in (group, element)]
        texts = {name.lower(): text for name, text in element.attrib.items() if name != "Condition"}
        action = next((name for name in _ACTIONS if name in texts), None)
        if action is None or not all(holds or doubts for holds, doubts in answers):
            return
        texts |= {_tag(child): child.text or "" for child in element if self._answer(child, file)[0]}
        details = {name: self._quietly(text, file) for name, text in texts.items()}
        written, value = texts[action], details.pop(action)
        is_whole = bool(value) and all(self._quietly(name, file) for name in re.findall(r"\$\(\w+\)", written))
        is_doubtful = not all(holds for holds, _ in answers)
        project.items.append(Item(_tag(element), action, written, value, details, file, is_whole, is_doubtful))
        if action == "include" and ".cu" in value.lower() and not is_doubtful:
            project.cuda_files += [path for path in self._files(value, "") if path.suffix.lower() == ".cu"]

    def _quietly(self, text: str, file: Path) -> str:
        """The value of a text that has no bearing on the sources, or "" if it needs MSBuild itself."""
        try:
            return self._properties.expand(text, file, []).strip()
        except UnevaluatedError:
            return ""

    def _apply(self, placed: _Placed, project: Project, usings: dict[str, str]) -> None:
        item, tag = placed.element, _tag(placed.element)
        settings = {_local_name(child): child.text or "" for child in item} | item.attrib
        include, exclude, remove = (
            self._value(item.get(name, ""), placed) or "" for name in ("Include", "Exclude", "Remove")
        )
        if tag == "using":
            kind = "static " if settings.get("Static", "").lower() == "true" else ""
            alias = f"{settings['Alias']} = " if settings.get("Alias") else ""
            for name in map(unquote, globs.split_list(include)):
                usings[alias + name] = f"global using {kind}{alias}{name};"
            for name in map(unquote, globs.split_list(remove)):
                usings.pop(name, None)
        elif settings.get("ReferenceOutputAssembly", "").strip().lower() != "false":
            files = project.files if tag == "compile" else project.references
            files += self._files(include, exclude)
            if remove:
                files[:] = globs.without(files, self._folder, globs.split_list(remove))

    def _files(self, include: str, exclude: str) -> list[Path]:
        excludes, patterns = globs.split_list(exclude), globs.split_list(include)
        return [self._shown(file) for pattern in patterns for file in globs.matching(self._folder, pattern, excludes)]

    def _shown(self, file: Path) -> Path:
        """Makes a path relative if the project's path is relative, so that messages stay short."""
        is_inside = file.is_absolute() and not self._path.is_absolute() and file.is_relative_to(Path.cwd())
        return file.relative_to(Path.cwd()) if is_inside else file


def _left_out(text: str, placed: _Placed) -> Diagnostic:
    message = f"`{text.strip()}` needs MSBuild itself, so this <{_local_name(placed.element)}> is left out"
    return doubt(message, placed.file)


def _is_toolset(element: Element) -> bool:
    """Whether the element imports a part of MSBuild or of an SDK, which is not read."""
    return "Sdk" in element.attrib or bool(_TOOLSET.search(element.get("Project", "")))


def _local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _tag(element: Element) -> str:
    return _local_name(element).lower()


def parse_project(file: Path) -> Element:
    """Raises TranslationError."""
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
