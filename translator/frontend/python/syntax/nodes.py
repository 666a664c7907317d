"""The syntax tree of the dialect. Nodes compare by identity."""

from dataclasses import dataclass, fields, replace
from inspect import cleandoc
from typing import Any, TypeAlias

from translator.ir.nodes import Notation
from translator.ir.source import Span


@dataclass(eq=False, slots=True)
class Node:
    span: Span


class Expression(Node):
    __slots__ = ()


class Statement(Node):
    __slots__ = ()


Block: TypeAlias = list[Statement]


@dataclass(eq=False, slots=True)
class Name(Expression):
    name: str


@dataclass(eq=False, slots=True)
class Literal(Expression):
    """A number, a string, None or `...`. If it was folded from arithmetic on literals, `folded` is the original."""

    value: object
    notation: Notation = Notation.DECIMAL
    folded: Expression | None = None


@dataclass(eq=False, slots=True)
class Tuple(Expression):
    items: list[Expression]
    is_list: bool = False


@dataclass(eq=False, slots=True)
class Dict(Expression):
    """Only host constants may have one."""

    entries: list[tuple[Expression, Expression]]


@dataclass(eq=False, slots=True)
class Attribute(Expression):
    owner: Expression
    name: str


@dataclass(eq=False, slots=True)
class Subscript(Expression):
    owner: Expression
    index: Expression


@dataclass(eq=False, slots=True)
class Slice(Expression):
    start: Expression | None
    stop: Expression | None
    step: Expression | None


@dataclass(eq=False, slots=True)
class Argument(Node):
    value: Expression
    keyword: str | None = None
    is_starred: bool = False


@dataclass(eq=False, slots=True)
class Call(Expression):
    function: Expression
    arguments: list[Argument]


@dataclass(eq=False, slots=True)
class Unary(Expression):
    operator: str
    operand: Expression


@dataclass(eq=False, slots=True)
class Binary(Expression):
    left: Expression
    operator: str
    right: Expression


@dataclass(eq=False, slots=True)
class Logical(Expression):
    """`and` or `or`."""

    left: Expression
    operator: str
    right: Expression


@dataclass(eq=False, slots=True)
class Comparison(Expression):
    """A chain, with one operator fewer than operands."""

    operands: list[Expression]
    operators: list[str]


@dataclass(eq=False, slots=True)
class Conditional(Expression):
    if_true: Expression
    condition: Expression
    if_false: Expression


@dataclass(eq=False, slots=True)
class Clause(Node):
    """`for target in iterable if condition`. The span is the keyword's."""

    target: Expression
    iterable: Expression
    condition: Expression | None


@dataclass(eq=False, slots=True)
class Comprehension(Expression):
    """In square brackets, or as an argument. Only host constants may have one."""

    item: Expression
    clauses: list[Clause]


@dataclass(eq=False, slots=True)
class Assign(Statement):
    targets: list[Expression]
    value: Expression


@dataclass(eq=False, slots=True)
class Update(Statement):
    """`target += value` and its kin; `operator` is without the `=`."""

    target: Expression
    operator: str
    value: Expression


@dataclass(eq=False, slots=True)
class Global(Statement):
    """`global` or `nonlocal`."""

    names: list[str]


@dataclass(eq=False, slots=True)
class Evaluate(Statement):
    value: Expression


@dataclass(eq=False, slots=True)
class If(Statement):
    condition: Expression
    then: Block
    otherwise: Block


@dataclass(eq=False, slots=True)
class While(Statement):
    condition: Expression
    body: Block
    otherwise: Block


@dataclass(eq=False, slots=True)
class For(Statement):
    target: Expression
    iterable: Expression
    body: Block
    otherwise: Block


@dataclass(eq=False, slots=True)
class Return(Statement):
    value: Expression | None


@dataclass(eq=False, slots=True)
class Raise(Statement):
    """A `raise`, or an `assert`, whose condition is `unless`."""

    unless: Expression | None
    error: Expression | None = None
    """What is raised, or the message of an `assert`."""


class Break(Statement):
    __slots__ = ()


class Continue(Statement):
    __slots__ = ()


class Pass(Statement):
    __slots__ = ()


@dataclass(eq=False, slots=True)
class Comment(Statement):
    text: str
    is_trailing: bool = False


class BlankLine(Statement):
    __slots__ = ()


@dataclass(eq=False, slots=True)
class Parameter(Node):
    name: str
    annotation: Expression | None
    default: Expression | None
    is_variadic: bool = False
    """`*name`, which is a tuple of the remaining positional arguments."""


@dataclass(eq=False, slots=True)
class Function(Node):
    name: str
    parameters: list[Parameter]
    body: Block


@dataclass(eq=False, slots=True)
class Define(Statement):
    """A `def` inside a function, or `name = lambda ...`."""

    function: Function


@dataclass(eq=False, slots=True)
class Lambda(Expression):
    function: Function


def free_names(function: Function) -> list[str]:
    """The names that a function, or one inside it, takes from the code around it."""
    own = {*assigned_names(function.body), *[parameter.name for parameter in function.parameters]}
    found: list[str] = []
    parts: list[object] = list(function.body)
    for part in parts:
        if isinstance(part, Name):
            found.append(part.name)
        elif isinstance(part, Function):
            found += free_names(part)
        elif isinstance(part, Node):
            parts += [getattr(part, field.name) for field in fields(part)]
        elif isinstance(part, list):
            parts += part
    return [name for name in dict.fromkeys(found) if name not in own]


def copy_of(part: Any) -> Any:
    """New nodes, to which inference can give other types."""
    if isinstance(part, Node):
        return replace(part, **{field.name: copy_of(getattr(part, field.name)) for field in fields(part)})
    return [copy_of(item) for item in part] if isinstance(part, list) else part


def statements_in(block: Block) -> list[Statement]:
    """The statements of a block and of all the blocks inside it."""
    found = list(block)
    for statement in found:
        if isinstance(statement, If):
            found += statement.then + statement.otherwise
        elif isinstance(statement, While | For):
            found += statement.body + statement.otherwise
    return found


def assigned_names(block: Block) -> list[str]:
    targets: list[Expression] = []
    for statement in statements_in(block):
        if isinstance(statement, Assign):
            targets += statement.targets
        elif isinstance(statement, Update | For):
            targets.append(statement.target)
        elif isinstance(statement, Define):
            targets.append(Name(statement.span, statement.function.name))
    return list(dict.fromkeys(name for target in targets for name in names_in(target)))


def names_in(target: Expression) -> list[str]:
    """The names that an assignment to `target` binds."""
    if isinstance(target, Tuple):
        return [name for item in target.items for name in names_in(item)]
    return [target.name] if isinstance(target, Name) else []


def as_tuple(node: Expression) -> Expression:
    """Python itself makes a tuple of a list that is written after `in`."""
    return Tuple(node.span, node.items) if isinstance(node, Tuple) else node


def clean_docstring(text: str) -> str:
    # An escape can put any character in a string, and the output must stay text.
    return "".join(c if c.isprintable() or c == "\n" else " " for c in cleandoc(text)).strip()


def returns_value(tree: Function) -> bool:
    returned = [statement.value for statement in statements_in(tree.body) if isinstance(statement, Return)]
    return any(value and not (isinstance(value, Literal) and value.value is None) for value in returned)
