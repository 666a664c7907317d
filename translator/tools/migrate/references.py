"""What the user's projects name besides C# files: libraries, and files to copy or embed."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree.ElementTree import Element, fromstring

from translator.frontend.csharp.folders import locate
from translator.frontend.csharp.project import CUDAFY_ASSEMBLY
from translator.ir.source import Span
from translator.support.codes.migrate import MigrateCode
from translator.support.diagnostics import Diagnostic
from translator.support.reading import read_source

ADD_REFERENCE_HELP = "if the build needs it, add a reference to Extra.props, beside the new project"

_FRAMEWORK = re.compile(r"(System|Microsoft\.(CSharp|VisualBasic)|mscorlib|WindowsBase|Presentation\w+)(\..*)?")


class LinkedFile(NamedTuple):
    path: Path
    link: str
    """Its path within its project."""
    is_embedded: bool


@dataclass(slots=True)
class References:
    libraries: list[Path] = field(default_factory=list)
    """The libraries that were found on the disk. The new project refers to them too."""
    files: list[LinkedFile] = field(default_factory=list)
    diagnostics: list[Diagnostic] = field(default_factory=list)


def read_references(projects: list[Path]) -> References:
    """The projects have been read before, so they are valid XML."""
    found = References()
    for project in projects:
        source = read_source(project)
        for item in fromstring(source.text).iterfind(".//{*}ItemGroup/*"):
            kind, written = item.tag.rpartition("}")[2], item.get("Include") or item.get("Update") or ""
            name = Path(written.replace("\\", "/")).stem if kind == "ProjectReference" else written.partition(",")[0]
            path = locate(project.parent, unquote(_detail(item, "HintPath") or written))
            is_provided = CUDAFY_ASSEMBLY.fullmatch(name) or (kind == "Reference" and _FRAMEWORK.fullmatch(name))
            if kind == "EmbeddedResource" or _detail(item, "CopyToOutputDirectory") not in ("", "Never"):
                link = (_detail(item, "Link") or unquote(written)).replace("\\", "/")
                found.files += [LinkedFile(path, link, kind == "EmbeddedResource")] if path.is_file() else []
            elif is_provided or not kind.endswith("Reference") or (path.suffix == ".csproj" and path.is_file()):
                continue
            elif kind == "Reference" and path.is_file():
                found.libraries.append(path)
            else:
                start = max(0, source.text.find(f'"{written}"') + 1)
                span = Span(source, start, start + len(written))
                message = f"the reference to {name} is not carried over"
                found.diagnostics.append(MigrateCode.OUTSIDE_REFERENCE.at(span, message, ADD_REFERENCE_HELP))
    return found


def _detail(item: Element, name: str) -> str:
    """MSBuild takes an item's details as attributes or as children."""
    return (item.get(name) or item.findtext(f"{{*}}{name}") or "").strip()
