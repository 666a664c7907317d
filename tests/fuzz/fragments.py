"""C# text that remembers its structure, so that a failing program can be cut down."""

from dataclasses import dataclass

ASSIGNMENT, CONDITIONAL, UNARY, PRIMARY = 0, 1, 12, 13
_LEVELS = ["||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >> >>>", "+ -", "* / %"]
PRECEDENCE = {operator: level for level, operators in enumerate(_LEVELS, 2) for operator in operators.split()}


@dataclass(eq=False)
class Code:
    """`parts` are strings and Code. `type` is that of a value, or "statement", or None for what must stay."""

    parts: list
    type: str | None = None
    precedence: int = PRIMARY
    is_constant: bool = False

    def __str__(self):
        return "".join([str(part) for part in self.parts])

    def descendants(self):
        for part in self.parts:
            if isinstance(part, Code):
                yield part
                yield from part.descendants()

    def replaced(self, edits):
        """A copy in which each key of `edits` gives way to its value."""
        if self in edits:
            return edits[self].replaced(edits)
        parts = [part.replaced(edits) if isinstance(part, Code) else part for part in self.parts]
        return Code(parts, self.type, self.precedence, self.is_constant)


def text(*parts):
    return Code(list(parts))


def statement(*parts):
    return Code([*parts, "\n"], "statement")


def block(*statements):
    return text("{\n", *statements, "}")


def value(type, *parts, precedence=PRIMARY):
    return Code(list(parts), type, precedence)


def folded(type, *parts, precedence):
    """An operation that is a constant if its operands are. Constants overflow only where they are unchecked."""
    if all(part.is_constant for part in parts if isinstance(part, Code)):
        return Code(["unchecked(", *parts, ")"], type, PRIMARY, True)
    return Code(list(parts), type, precedence)


def at_least(precedence, code):
    return code if code.precedence >= precedence else Code(["(", code, ")"], code.type, PRIMARY, code.is_constant)


def binary(type, left, operator, right):
    level = PRECEDENCE[operator]
    return folded(type, at_least(level, left), f" {operator} ", at_least(level + 1, right), precedence=level)


def unary(type, operator, operand):
    """`operator` may be a cast."""
    is_signed = str(operand)[0] in "+-"
    return folded(type, operator, at_least(PRIMARY if is_signed else UNARY, operand), precedence=UNARY)


def cast(type, operand):
    return unary(type, f"({type})", operand)


def listed(items):
    """Separated by commas. `a < b, c > (d)` would be a generic call, so comparisons get parentheses."""
    items = [text("(", item, ")") if item.type and " < " in str(item) else item for item in items]
    return text(*[part for item in items for part in (", ", item)][1:])


def indented(source):
    lines, depth = [], 0
    for line in filter(None, source.split("\n")):
        depth -= line.startswith("}")
        lines.append("    " * depth + line)
        depth += line.endswith("{")
    return "\n".join(lines) + "\n"
