"""Lists the C# projects of a .sln or a .slnx."""

import re
from pathlib import Path
from xml.etree.ElementTree import ParseError, fromstring

from translator.frontend.csharp.folders import locate
from translator.ir.source import whole_file
from translator.support.codes.inputs import InputCode
from translator.support.reading import read_source

_PROJECT_LINE = re.compile(r'^\s*Project\("[^"]*"\)\s*=\s*"[^"]*"\s*,\s*"([^"]+)"', re.MULTILINE)


def is_solution(path: Path) -> bool:
    return path.suffix.lower() in (".sln", ".slnx")


def projects_of(solution: Path) -> list[Path]:
    """In the solution's order. A project may be missing from the disk. Raises TranslationError."""
    text = read_source(solution).text
    if solution.suffix.lower() == ".sln":
        names = _PROJECT_LINE.findall(text)
    else:
        try:
            names = [project.get("Path", "") for project in fromstring(text).iter("Project")]
        except ParseError as error:
            message = f"this solution is not valid XML: {error}"
            raise InputCode.BAD_PROJECT.refusal(whole_file(solution), message) from None
    return list(dict.fromkeys(locate(solution.parent, name) for name in names if name.lower().endswith(".csproj")))
