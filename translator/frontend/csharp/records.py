"""Generates, as C# text, the members that the compiler adds to a `record struct`."""

from collections.abc import Sequence

from translator.frontend.csharp.syntax import bodies, outline
from translator.frontend.csharp.syntax import nodes as syntax
from translator.ir.source import Source


def implied_members(record: syntax.TypeDeclaration, declared: Sequence[syntax.Declaration]) -> list[syntax.Declaration]:
    """Returns the added members. `Equals` is left out, because the default one of a struct gives the same result.

    A parameter gets no property if the record has a `declared` member of its name. A declared `Deconstruct` replaces
    the added one if it has the same parameter types.
    """
    name = record.name + (f"<{', '.join(record.type_parameters)}>" if record.type_parameters else "")
    lines = [
        f"public static bool operator ==({name} left, {name} right) => left.Equals(right);",
        f"public static bool operator !=({name} left, {name} right) => !left.Equals(right);",
    ]
    if record.parameters:
        parts = [(item.type.span.text, f"@{item.name}") for item in bodies.parse_parameters(record.parameters)]
        setter = "init" if "readonly" in record.modifiers else "set"
        outputs = ", ".join(f"out {type} {part}" for type, part in parts)
        added = [(type, part) for type, part in parts if all(member.name != part[1:] for member in declared)]
        lines += [f"public {type} {part} {{ get; {setter}; }} = {part};" for type, part in added]
        loads = " ".join(f"{part} = this.{part};" for _, part in parts)
        lines.append(f"public {record.name}{record.parameters.span.text} {{ }}")
        if not any(_deconstructs_into(member, [type for type, _ in parts]) for member in declared):
            lines.append(f"public readonly void Deconstruct({outputs}) {{ {loads} }}")
    # The text is put on the record's own line, so that an error in a generated member points there.
    text = "\n" * (record.span.line - 1) + f"struct {record.name} {{ {' '.join(lines)} }}"
    written = outline.parse_outline(Source(record.span.source.path, text), frozenset()).root.members[0]
    assert isinstance(written, syntax.TypeDeclaration)
    for member in written.members:
        if member.name == ".ctor":
            member.modifiers |= {"primary"}
    return written.members


def _deconstructs_into(member: syntax.Declaration, types: list[str]) -> bool:
    """Compares types as written. If one is spelt in two ways, both methods exist, and a call is refused."""
    if not isinstance(member, syntax.MethodDeclaration) or member.name != "Deconstruct" or member.type_parameters:
        return False
    parameters = bodies.parse_parameters(member.parameters) if member.parameters else []
    return [item.type.span.text if "out" in item.modifiers else None for item in parameters] == types
