"""A project's properties, and the *doubts* about them: the reasons why a value may differ from MSBuild's.

A doubt passes from a property to all that is worked out from it. It becomes a warning only if it reaches the sources or
the symbols, so the many settings that have no bearing on a kernel stay quiet.
"""

import os
import re
import sys
from collections import defaultdict
from pathlib import Path
from urllib.parse import unquote

from translator.frontend.csharp.folders import locate
from translator.frontend.csharp.msbuild.conditions import UnevaluatedError
from translator.frontend.csharp.msbuild.globs import escaped
from translator.ir.source import whole_file
from translator.support.codes.inputs import InputCode
from translator.support.diagnostics import Diagnostic

_PROPERTY = re.compile(r"\$\(([\w-]+)\)")
# The two functions by which one Directory.Build.props imports the next.
_FILE_ABOVE = re.compile(r"\$\(\[MSBuild\]::Get(Path|DirectoryName)OfFileAbove\(([^(),]*)(?:,([^(),]*))?\)\)", re.I)
_SET_BY_MSBUILD = re.compile(
    r"msbuild|target(?!frameworks?$)|_|netcore|netstandard|bundled|usingmicrosoft|visualstudio|solution|project|nuget"
    r"|pkg|outdir|outputpath|intermediateoutputpath|platform.|configuration.|language$|langversion|optimize$"
    r"|debug(type|symbols)|(assembly|file|package)?version|packageid|selfcontained|useapphost|ispackable|warninglevel"
)
_MAX_VALUE_LENGTH = 100_000


def doubt(message: str, file: Path) -> Diagnostic:
    return InputCode.UNEVALUATED.at(
        whole_file(file), message, "name any files that it adds, and give any symbols with `-D`"
    )


class Properties:
    """Names are in lower case. Values keep MSBuild's escapes, such as %3B."""

    def __init__(self, project: Path) -> None:
        self.values = _path_properties("msbuildproject", project) | {"os": "Windows_NT"}
        self.values["projectdir"] = self.values["msbuildprojectdirectory"] + "/"
        self.values["msbuildprojectfile"] = escaped(project.name)
        self.doubts: defaultdict[str, list[Diagnostic]] = defaultdict(list)
        if sys.platform != "win32":
            self.doubts["os"].append(
                doubt("`$(OS)` is taken to be Windows_NT, which it is not on this system", project)
            )

    def get(self, name: str) -> str:
        if name == "targetframework" and not self.values.get(name):
            return self.get("targetframeworks").strip("; \n").partition(";")[0].strip()
        return self.values.get(name, "")

    def set_defaults(self, **defaults: str) -> None:
        self.values |= {name: value for name, value in defaults.items() if not self.get(name)}

    def add_doubts(self, name: str, doubts: list[Diagnostic]) -> None:
        for each in doubts:
            if each not in self.doubts[name]:
                self.doubts[name].append(each)

    def expand(self, text: str, file: Path, doubts: list[Diagnostic]) -> str:
        """Puts in the values of properties, and adds their doubts to `doubts`. Raises UnevaluatedError."""
        own = _path_properties("msbuildthisfile", file) | {"msbuildthisfile": escaped(file.name)}
        own["msbuildthisfiledirectory"] += "/"

        def value(match: re.Match[str]) -> str:
            name = match[1].lower()
            doubts.extend([] if name in own else self._doubts_about(match[1], file))
            return own.get(name) or self.get(name)

        text = _FILE_ABOVE.sub(lambda call: _file_above(call, file), _PROPERTY.sub(value, text))
        if "$(" in text or "@(" in text or len(text) > _MAX_VALUE_LENGTH:
            raise UnevaluatedError
        return text

    def _doubts_about(self, written: str, file: Path) -> list[Diagnostic]:
        name = written.lower()
        known = self.doubts[name] + (self.doubts["targetframeworks"] if name == "targetframework" else [])
        if name in self.values:
            return known
        if _SET_BY_MSBUILD.match(name):
            return [*known, doubt(f"`$({written})` is set by MSBuild or Visual Studio, and is taken to be empty", file)]
        if name in map(str.lower, os.environ):
            return [*known, doubt(f"`$({written})` is an environment variable, and is taken to be empty", file)]
        return known


def nearest_above(folder: Path, name: str) -> Path | None:
    start = Path(os.path.abspath(folder))
    return next((file for above in (start, *start.parents) if os.path.isfile(file := locate(above, name))), None)


def _file_above(call: re.Match[str], file: Path) -> str:
    first, second = (unquote((argument or "").strip(" '\"`")) for argument in call.groups()[1:])
    wants_file = call[1].lower() == "path"
    name, start = (first, second) if wants_file else (second, first)
    found = nearest_above(locate(file.parent, start), name)
    return escaped(str(found if wants_file else found.parent)) if found else ""


def _path_properties(prefix: str, file: Path) -> dict[str, str]:
    path = Path(os.path.abspath(file))
    parts = {"fullpath": str(path), "directory": str(path.parent), "name": path.stem, "extension": path.suffix}
    return {prefix + part: escaped(value) for part, value in parts.items()}
