"""Generates, as C# text, the members that the compiler adds to a `record struct`."""

from translator.frontend.csharp.syntax import bodies, outline
from translator.frontend.csharp.syntax import nodes as syntax
from translator.ir.source import Source


def implied_members(record: syntax.TypeDeclaration) -> list[syntax.Declaration]:
    """Returns the added members. `Equals` is left out, because the default one of a struct gives the same result."""
    name = record.name + (f"<{', '.join(record.type_parameters)}>" if record.type_parameters else "")
    lines = [
        f"public static bool operator ==({name} left, {name} right) => left.Equals(right);",
        f"public static bool operator !=({name} left, {name} right) => !left.Equals(right);",
    ]
    if record.parameters:
        parts = [(item.type.span.text, f"@{item.name}") for item in bodies.parse_parameters(record.parameters)]
        setter = "init" if "readonly" in record.modifiers else "set"
        outputs = ", ".join(f"out {type} {part}" for type, part in parts)
        lines += [f"public {type} {part} {{ get; {setter}; }}" for type, part in parts]
        stores = " ".join(f"this.{part} = {part};" for _, part in parts)
        loads = " ".join(f"{part} = this.{part};" for _, part in parts)
        lines.append(f"public {record.name}{record.parameters.span.text} {{ {stores} }}")
        lines.append(f"public readonly void Deconstruct({outputs}) {{ {loads} }}")
    # The text is put on the record's own line, so that an error in a generated member points there.
    text = "\n" * (record.span.line - 1) + f"struct {record.name} {{ {' '.join(lines)} }}"
    written = outline.parse_outline(Source(record.span.source.path, text), frozenset()).root.members[0]
    assert isinstance(written, syntax.TypeDeclaration)
    return written.members
