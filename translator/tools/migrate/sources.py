"""What the user's C# files declare and mention. Host code is never parsed, so this goes by outline and words."""

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from translator.frontend.csharp.syntax import nodes as syntax
from translator.frontend.csharp.syntax.preprocessor import preprocess
from translator.ir.source import Source, Span

_COMMENT_OR_TEXT = re.compile(
    r"""//[^\n]*|/\*.*?\*/|(?:@\$?|\$@)"(?:[^"]|"")*"|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'""", re.DOTALL
)


def without_comments_and_text(code: str) -> str:
    """Replaces comments and string literals with spaces, so that the remaining code keeps its offsets."""
    return _COMMENT_OR_TEXT.sub(lambda match: " " * len(match[0]), code)


class UserFile:
    """`unit` is None for a file with no outline. It is still compiled, since .NET may understand more than we do."""

    def __init__(self, path: Path, unit: syntax.CompilationUnit | None) -> None:
        self.path = path
        self.source = unit.source if unit else Source(str(path), "")
        self.namespaces: set[str] = set()
        self.usings: list[tuple[str, Span]] = []
        """Each namespace that it imports."""
        self.types: list[tuple[str, syntax.TypeDeclaration]] = []
        """By qualified name, nested ones too."""
        self.code = without_comments_and_text(preprocess(unit.source, unit.symbols).text) if unit else ""
        if unit:
            self._add(unit.root, [])

    @cached_property
    def words(self) -> frozenset[str]:
        """Every word of the file. Those in strings count too, since interpolation or reflection may use them."""
        return frozenset(re.findall(r"\w+", self.source.text))

    def members(self) -> Iterator[tuple[str, syntax.TypeDeclaration, syntax.Declaration]]:
        return ((scope, type, member) for scope, type in self.types for member in type.members)

    @cached_property
    def entry_classes(self) -> list[str]:
        return [scope for scope, _, member in self.members() if member.name == "Main" and "static" in member.modifiers]

    @cached_property
    def offered_names(self) -> frozenset[str]:
        """The names of its types and static classes' members. A file that uses this one must mention one of them."""
        statics = [member.name for _, type, member in self.members() if "static" in type.modifiers]
        attributes = [type.name.removesuffix("Attribute") for _, type in self.types]
        return frozenset([*(type.name for _, type in self.types), *attributes, *statics])

    def span(self, match: re.Match[str]) -> Span:
        return Span(self.source, *match.span())

    def _add(self, node: syntax.Namespace | syntax.TypeDeclaration, outer: list[str]) -> None:
        if isinstance(node, syntax.Namespace):
            names = [*outer, *node.names]
            self.namespaces |= {".".join(names[: count + 1]) for count in range(len(names))}
            plain = [using.target.span for using in node.usings if not using.alias and not using.is_static]
            self.usings += [(re.sub(r"\s|global::", "", span.text), span) for span in plain]
        else:
            names = [*outer, node.name]
            self.types.append((".".join(names), node))
        for member in node.members:
            if isinstance(member, syntax.Namespace | syntax.TypeDeclaration):
                self._add(member, names)
