"""Writes the pages of the manual that come from the code: `python docs/generate.py`."""

from __future__ import annotations

import ast
import itertools
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from translator.frontend.csharp.syntax import nodes
from translator.frontend.csharp.syntax.bodies import parse_arguments, parse_parameters
from translator.frontend.csharp.syntax.outline import parse_outline
from translator.support.reading import read_source
from translator.support.templating import environment

DOCS = Path(__file__).parent
REFERENCE = DOCS / "reference"
PACKAGE = DOCS.parent / "translator"
LIBRARY = PACKAGE / "frontend" / "csharp" / "library"
_AREAS = {
    "00": "Files and projects",
    "01": "C# syntax",
    "02": "C# meaning",
    "03": "C# meaning",
    "04": "Python",
    "05": "Analysis and tuning",
    "06": "CUDA output",
    "07": "The interpreter and `verify`",
    "08": ".NET and `migrate`",
}


class LibraryType:
    """The public face of one file of the library."""

    def __init__(self, path: Path) -> None:
        self.name = path.stem
        unit = parse_outline(read_source(path), frozenset())
        self.declarations = [type for type in _types(unit.root) if "public" in type.modifiers]
        self.note = " ".join(" ".join(type.comment for type in self.declarations).split())
        self.members: list[nodes.Declaration] = []
        self.refusals: defaultdict[str, list[str]] = defaultdict(list)
        """The members that are refused, by the reason."""
        for type in self.declarations:
            if reason := _refusal(type):
                self.refusals[reason].append(type.name)
                continue
            for member in type.members:
                if reason := _refusal(member):
                    self.refusals[reason].append(_spelling(member, type) + _parameters(member))
                elif "public" in member.modifiers or type.kind == "enum":
                    self.members.append(member)

    @property
    def spellings(self) -> list[str]:
        return sorted({_spelling(member, self.declarations[0]) for member in self.members}, key=str.casefold)


def library_types() -> list[LibraryType]:
    types = [LibraryType(path) for path in sorted(LIBRARY.glob("*.cs"), key=lambda path: path.stem)]
    return [type for type in types if type.declarations]


def _types(namespace: nodes.Namespace) -> Iterator[nodes.TypeDeclaration]:
    for member in namespace.members:
        yield from _types(member) if isinstance(member, nodes.Namespace) else [member]


def _spelling(member: nodes.Declaration, owner: nodes.TypeDeclaration) -> str:
    return f"new {owner.name}" if member.name == ".ctor" else member.name


def _parameters(member: nodes.Declaration) -> str:
    if not isinstance(member, nodes.MethodDeclaration):
        return ""
    return f"({', '.join(parameter.type.span.text for parameter in parse_parameters(member.parameters))})"


def _refusal(declaration: nodes.Declaration) -> str | None:
    for attribute in declaration.attributes:
        if attribute.name == "Unavailable" and attribute.arguments:
            return str(ast.literal_eval(parse_arguments(attribute.arguments)[0].value.span.text))
    return None


def diagnostic_codes() -> list[tuple[str, str]]:
    """Each code with its docstring, in the order of the numbers."""
    found = []
    for path in (PACKAGE / "support" / "codes").glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            for statement, after in itertools.pairwise([*node.body, None] if isinstance(node, ast.ClassDef) else []):
                if isinstance(statement, ast.Assign):
                    text = ast.literal_eval(after.value) if isinstance(after, ast.Expr) else ""
                    found.append((ast.literal_eval(statement.value), " ".join(text.split())))
    return sorted(found, key=lambda code: (code[0][1:], code[0]))


def pages() -> dict[Path, str]:
    areas = itertools.groupby(diagnostic_codes(), lambda code: _AREAS[code[0][1:3]])
    values = {"types": library_types(), "areas": [(area, list(codes)) for area, codes in areas]}
    return {
        REFERENCE / template.stem: environment().from_string(template.read_text(encoding="utf-8")).render(values)
        for template in sorted((DOCS / "templates").glob("*.j2"))
    }


if __name__ == "__main__":
    for page, text in pages().items():
        page.write_text(text, encoding="utf-8", newline="\n")
