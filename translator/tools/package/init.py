"""Adds the package to projects, from a folder feed beside them, or starts a new program."""

import os
import re
from pathlib import Path
from typing import Literal

from translator.frontend.csharp.folders import files_under, is_csharp
from translator.frontend.csharp.msbuild.evaluation import Project, read_project
from translator.frontend.csharp.msbuild.solution import is_solution, projects_of
from translator.run.backends.dotnet.sdk import find_sdk
from translator.support import templating
from translator.support.authorship import refuse_to_replace_foreign
from translator.support.errors import RunError
from translator.support.writing import write_files
from translator.tools.package.nupkg import ID, build_package
from translator.tools.package.xml_file import XmlFile

FEED = "cs2cu-feed"

_FEED_IGNORE = b"# Written by cs2cu. This package is meant to be committed.\n!*.nupkg\n"
_REFERENCE = rf"""<PackageReference\s[^<>]*?Include\s*=\s*["']{ID}["'][^<>]*?(/>|>.*?</PackageReference>)"""
_VERSION = r"""(\bVersion(?:Override)?\s*=\s*["']|<Version(?:Override)?\s*>)[^"'<]*"""
_OLD_CUDAFY = r"""<(Package)?Reference\s[^<>]*?Include\s*=\s*["']Cudafy(\.(NET|Host|Translator))?["',]"""


class Setup:
    """Works out every change before `write` makes any. `skipped` says why a solution's other projects are left out."""

    def __init__(self, path: Path) -> None:
        target = _project_or_solution(path)
        self._sdk = find_sdk()
        self._new: dict[Path, bytes] = {}
        self._edited: dict[Path, XmlFile] = {}
        self.is_new_program = target is None
        self.skipped: list[str] = []
        if target is None:
            self.root, self.projects = path, [self._start_program(path)]
        else:
            self.root = target.parent if is_solution(target) else _solution_folder(target)
            self.projects = self._suitable(projects_of(target) if is_solution(target) else [target], target)
        package = build_package(self._sdk)
        # Another SDK compiles the same version to other bytes, and a lock file pins those of the first.
        if not (self.root / FEED / package.file_name).exists():
            self._new[self.root / FEED / package.file_name] = package.data
        self._new[self.root / FEED / ".gitignore"] = _FEED_IGNORE
        self.outcomes: dict[Path, Literal["added", "updated", "unchanged"]] = {}
        """What happens to each project's reference."""
        for project in self.projects:
            before, had_reference = self._open(project).data, bool(self._open(project).find(_REFERENCE))
            self._add_reference(project, package.version)
            self._add_feed(project)
            is_same = self._open(project).data == before
            self.outcomes[project] = "unchanged" if is_same else "updated" if had_reference else "added"

    def write(self) -> bool:
        """Returns whether any file changed."""
        refuse_to_replace_foreign(self._new, "move it, or name another folder")
        contents = self._new | {path: file.data for path, file in self._edited.items()}
        changed = {path: data for path, data in contents.items() if not path.exists() or path.read_bytes() != data}
        write_files(changed)
        return bool(changed)

    def _start_program(self, folder: Path) -> Path:
        name = re.sub(r"[^\w.-]+", "_", Path(os.path.abspath(folder)).name).strip(".") or "Program"
        # NuGet takes a project that is named like the package for the package itself.
        project = folder / f"{'Program' if name.lower() == ID.lower() else name}.csproj"
        templates = {
            project: "Starter.csproj",
            folder / "Program.cs": "Program.cs",
            folder / "Kernels.cs": "Starter.cs",
        }
        for path, template in templates.items():
            self._new[path] = templating.render(f"package/{template}.j2", framework=f"net{self._sdk.major}.0").encode()
        return project

    def _suitable(self, projects: list[Path], target: Path) -> list[Path]:
        problems = {path: self._problem(path, read_project(path)) for path in projects}
        self.skipped = [f"{path} {problem}" for path, problem in problems.items() if problem]
        if len(self.skipped) == len(projects):
            raise RunError("\n".join(self.skipped) or f"{target} lists no C# project")
        return [path for path, problem in problems.items() if not problem]

    def _problem(self, path: Path, project: Project) -> str:
        settings = project.properties
        if not project.is_sdk_style:
            return "is not an SDK-style project; use `cs2cu migrate` for it"
        for framework in re.findall(
            r"[^;\s]+", settings.get("targetframeworks") or settings.get("targetframework", "")
        ):
            number = re.match(r"net(\d+)\.", framework, re.IGNORECASE)
            if not number or int(number[1]) < self._sdk.major:
                return f"targets {framework}; change that to net{self._sdk.major}.0, or use `cs2cu migrate`"
        if XmlFile(path, path.read_bytes()).find(_OLD_CUDAFY):
            return "refers to CUDAfy itself; remove that reference, since the package takes its place"
        return ""

    def _open(self, path: Path) -> XmlFile:
        if path not in self._edited:
            self._edited[path] = XmlFile(path, self._new.get(path) or path.read_bytes())
        return self._edited[path]

    def _add_reference(self, path: Path, version: str) -> None:
        central = _nearest(path.parent, "Directory.Packages.props")
        is_central = central and XmlFile(central, central.read_bytes()).find(r"<ManagePackageVersionsCentrally>\s*true")
        setting = f'{"VersionOverride" if is_central else "Version"}="{version}"'
        project = self._open(path)
        if not (found := project.find(_REFERENCE)):
            reference = f'<PackageReference Include="{ID}" {setting} />'
            project.append("Project", f"  <ItemGroup>\n    {reference}\n  </ItemGroup>\n")
        for match in reversed(found):
            # Only the version changes, since the user may have added settings of their own.
            updated, count = re.subn(_VERSION, rf"\g<1>{version}", match[0], flags=re.IGNORECASE)
            if not count:
                updated = re.sub(r"""Include\s*=\s*["'].*?["']""", rf"\g<0> {setting}", updated, flags=re.IGNORECASE)
            project.replace(match.span(), updated.replace("\r\n", "\n"))

    def _add_feed(self, project: Path) -> None:
        """NuGet merges the settings of all the folders above a project, so the nearest below the root is enough."""
        nearest = _nearest(project.parent, "nuget.config")
        is_inside = nearest is not None and nearest.is_relative_to(os.path.abspath(self.root))
        path = nearest if nearest and is_inside else self.root / "nuget.config"
        if not path.exists():
            self._new[path] = templating.render("package/Starter.config.j2", is_only_feed=self.is_new_program).encode()
        config = self._open(path)
        feed = Path(os.path.relpath(self.root / FEED, path.parent)).as_posix()
        # A project that has joined a solution still names the feed that it had by itself.
        for listed in config.find(rf'<add\s+key="{FEED}"\s+value="((?:\.\./)*{FEED})"')[:1]:
            config.replace(listed.span(1), feed)
        if not config.find(rf'<add\s+key="{FEED}"'):
            if not config.find(r"<packageSources\b"):
                config.append("configuration", "  <packageSources>\n  </packageSources>\n")
            config.append("packageSources", f'    <add key="{FEED}" value="{feed}" />\n')
        if _maps_sources(project.parent) and not config.find(rf'<packageSource\s+key="{FEED}"'):
            if not config.find(r"<packageSourceMapping\b"):
                config.append("configuration", "  <packageSourceMapping>\n  </packageSourceMapping>\n")
            mapping = f'    <packageSource key="{FEED}">\n      <package pattern="{ID}" />\n    </packageSource>\n'
            config.append("packageSourceMapping", mapping)


def _project_or_solution(path: Path) -> Path | None:
    """None if the path is a folder that is ready for a new program."""
    if not path.is_dir() and (path.suffix.lower() == ".csproj" or is_solution(path)):
        return path
    if path.is_file():
        raise RunError(f"{path} is not a .csproj, a solution or a folder")
    files = files_under(path)
    own = [file for file in files if file.parent == path]
    found = list(filter(is_solution, own)) or [file for file in own if file.suffix.lower() == ".csproj"]
    if len(found) > 1:
        raise RunError(f"{path} holds several projects or solutions; name one: {', '.join(map(str, found))}")
    if not found and any(is_csharp(file) or file.suffix.lower() == ".csproj" for file in files):
        raise RunError(f"{path} holds C# code but no project of its own; name a .csproj, or an empty folder")
    return found[0] if found else None


def _solution_folder(project: Path) -> Path:
    """The folder of the nearest solution that lists the project, so that all its projects share the feed."""
    for folder in project.resolve().parents:
        for solution in filter(is_solution, folder.glob("*.sln*")):
            if project.resolve() in map(Path.resolve, projects_of(solution)):
                return folder
    return project.parent


def _above(folder: Path, name: str) -> list[Path]:
    """The files of this name, in any case, in the folder and those above it. The nearest is first."""
    start = Path(os.path.abspath(folder))
    pattern = "".join(f"[{letter.lower()}{letter.upper()}]" for letter in name)
    return [file for each in (start, *start.parents) for file in sorted(each.glob(pattern))]


def _nearest(folder: Path, name: str) -> Path | None:
    return next(iter(_above(folder, name)), None)


def _maps_sources(folder: Path) -> bool:
    """Whether NuGet takes each package only from the feeds that are listed for it."""
    return any(XmlFile(path, path.read_bytes()).find(r"<packageSource\s") for path in _above(folder, "nuget.config"))
