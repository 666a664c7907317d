"""Generates, as C# text, the members that the compiler adds to a `record struct`."""

from collections.abc import Container

from translator.frontend.csharp.syntax import bodies, outline
from translator.frontend.csharp.syntax import nodes as syntax
from translator.ir.source import Source


def implied_members(record: syntax.TypeDeclaration, declared: Container[str]) -> list[syntax.Declaration]:
    """Returns the added members. `Equals` is left out, because the default one of a struct gives the same result.

    A parameter gets no property if the record has a `declared` member of its name.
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
        added = [(type, part) for type, part in parts if part[1:] not in declared]
        lines += [f"public {type} {part} {{ get; {setter}; }} = {part};" for type, part in added]
        loads = " ".join(f"{part} = this.{part};" for _, part in parts)
        lines.append(f"public {record.name}{record.parameters.span.text} {{ }}")
        lines.append(f"public readonly void Deconstruct({outputs}) {{ {loads} }}")
    # The text is put on the record's own line, so that an error in a generated member points there.
    text = "\n" * (record.span.line - 1) + f"struct {record.name} {{ {' '.join(lines)} }}"
    written = outline.parse_outline(Source(record.span.source.path, text), frozenset()).root.members[0]
    assert isinstance(written, syntax.TypeDeclaration)
    for member in written.members:
        if member.name == ".ctor":
            member.modifiers |= {"primary"}
    return written.members
