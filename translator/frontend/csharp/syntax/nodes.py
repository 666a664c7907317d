"""The C# syntax tree.

Declarations come from the outline pass. What it skips is `Deferred`, and is parsed only when a kernel
reaches it. Identifiers are stored without a leading `@` and with their escapes decoded. A `comment` is
the text of the comments that lead or trail a declaration, without comment marks or XML tags.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from typing import TypeAlias

from translator.ir.source import Source, Span
from translator.support.diagnostics import Diagnostic


@dataclass(eq=False, slots=True)
class Node:
    span: Span


def children(node: Node) -> list[Node]:
    """The nodes directly inside one, in the order of its fields."""
    found, pending = [], [getattr(node, item.name) for item in reversed(fields(node)[1:])]
    while pending:
        part = pending.pop()
        if isinstance(part, Node):
            found.append(part)
        elif isinstance(part, list | tuple):
            pending += reversed(part)
    return found


def walk(root: Node) -> Iterator[Node]:
    """Every node of a tree, parents first."""
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        pending += reversed(children(node))


class TypeSyntax(Node):
    __slots__ = ()


class Expression(Node):
    __slots__ = ()


class Pattern(Node):
    __slots__ = ()


class Statement(Node):
    __slots__ = ()


# Types


@dataclass(eq=False, slots=True)
class KeywordType(TypeSyntax):
    """`int`, `void`, `string`, `object`, `decimal` and the like."""

    keyword: str


@dataclass(eq=False, slots=True)
class NamedType(TypeSyntax):
    """`A.B<C>`. `var`, `dynamic` and `nint` are names too. `global::A` has a qualifier named `global::`."""

    qualifier: NamedType | None
    name: str
    arguments: list[TypeSyntax]


@dataclass(eq=False, slots=True)
class ArrayType(TypeSyntax):
    """`int[][,]` is an array of rank 1 whose element is `int[,]`."""

    element: TypeSyntax
    rank: int


@dataclass(eq=False, slots=True)
class PointerType(TypeSyntax):
    target: TypeSyntax


@dataclass(eq=False, slots=True)
class NullableType(TypeSyntax):
    inner: TypeSyntax


@dataclass(eq=False, slots=True)
class TupleType(TypeSyntax):
    elements: list[TypeSyntax]
    names: list[str | None]


@dataclass(eq=False, slots=True)
class InferredType(TypeSyntax):
    """A type that the source leaves out, as of a lambda's parameter. The checker makes one that holds its own type."""

    type: object = None
    written: TypeSyntax | None = None
    """How generic code would spell it, if that is known."""


# Expressions


@dataclass(eq=False, slots=True)
class NumberLiteral(Expression):
    """The token as written, with its prefix, separators and suffix."""

    text: str


@dataclass(eq=False, slots=True)
class CharLiteral(Expression):
    value: int


@dataclass(eq=False, slots=True)
class StringLiteral(Expression):
    """A regular, verbatim or raw string, with its escapes decoded."""

    value: str


@dataclass(eq=False, slots=True)
class Interpolation(Node):
    value: Expression
    alignment: Expression | None
    format: str


@dataclass(eq=False, slots=True)
class InterpolatedString(Expression):
    parts: list[str | Interpolation]


@dataclass(eq=False, slots=True)
class KeywordExpression(Expression):
    """`true`, `false`, `null`, `this`, `base`, or `default` with no type."""

    keyword: str


@dataclass(eq=False, slots=True)
class Identifier(Expression):
    """`global::A` is a MemberAccess on the identifier `global::`."""

    name: str
    type_arguments: list[TypeSyntax]


@dataclass(eq=False, slots=True)
class TypeExpression(Expression):
    """The `int` of `int.MaxValue`."""

    type: TypeSyntax


@dataclass(eq=False, slots=True)
class MemberAccess(Expression):
    """`p->x` is `(*p).x`."""

    target: Expression
    name: str
    type_arguments: list[TypeSyntax]
    name_span: Span


@dataclass(eq=False, slots=True)
class Argument(Node):
    """`modifier` is '', `ref`, `out` or `in`."""

    value: Expression
    name: str | None
    modifier: str


@dataclass(eq=False, slots=True)
class Invocation(Expression):
    """A call. `nameof(x)` is also parsed as a call."""

    target: Expression
    arguments: list[Argument]


@dataclass(eq=False, slots=True)
class ElementAccess(Expression):
    target: Expression
    arguments: list[Argument]


class Present(Expression):
    """In the `rest` of a ConditionalAccess: its receiver, now known not to be null."""

    __slots__ = ()


@dataclass(eq=False, slots=True)
class ConditionalAccess(Expression):
    """`a?.b.c` has the receiver `a`. Its `rest` is `present.b.c`, all of which is skipped for null."""

    receiver: Expression
    rest: Expression


@dataclass(eq=False, slots=True)
class Parenthesized(Expression):
    inner: Expression


@dataclass(eq=False, slots=True)
class Unary(Expression):
    """A prefix operator: `+ - ! ~ * & ^ ++ --`, or `ref`."""

    op: str
    operand: Expression


@dataclass(eq=False, slots=True)
class Postfix(Expression):
    """`++` or `--`. The null-forgiving `!` is dropped."""

    op: str
    operand: Expression


@dataclass(eq=False, slots=True)
class Binary(Expression):
    """Arithmetic, shifts with `>>>`, comparisons, logic and `??`."""

    op: str
    left: Expression
    right: Expression


@dataclass(eq=False, slots=True)
class Range(Expression):
    start: Expression | None
    end: Expression | None


@dataclass(eq=False, slots=True)
class Assignment(Expression):
    """`op` is '' for `=`, and `+` for `+=`."""

    op: str
    target: Expression
    value: Expression


@dataclass(eq=False, slots=True)
class Conditional(Expression):
    condition: Expression
    if_true: Expression
    if_false: Expression


@dataclass(eq=False, slots=True)
class Cast(Expression):
    type: TypeSyntax
    operand: Expression


@dataclass(eq=False, slots=True)
class TypeOperator(Expression):
    """`default(T)`, `sizeof(T)` or `typeof(T)`."""

    keyword: str
    type: TypeSyntax


@dataclass(eq=False, slots=True)
class CheckedExpression(Expression):
    is_checked: bool
    inner: Expression


@dataclass(eq=False, slots=True)
class Initializer(Expression):
    """`{ a, b }`, or a collection expression `[a, b]`. In an object initialiser the items are Assignments."""

    items: list[Expression]


@dataclass(eq=False, slots=True)
class ObjectCreation(Expression):
    """`type` is None in `new(...)`."""

    type: TypeSyntax | None
    arguments: list[Argument]
    initializer: Initializer | None


@dataclass(eq=False, slots=True)
class ArrayCreation(Expression):
    """`new` or `stackalloc`. `element` is None in `new[] {...}`, and `int[]` in `new int[3][]`."""

    element: TypeSyntax | None
    rank: int
    sizes: list[Expression]
    initializer: Initializer | None
    is_stackalloc: bool


@dataclass(eq=False, slots=True)
class TupleExpression(Expression):
    """`var (a, b)` is `(var a, var b)`."""

    items: list[Argument]


@dataclass(eq=False, slots=True)
class DeclarationExpression(Expression):
    """`out int x`, or `int x` in a tuple."""

    type: TypeSyntax
    name: str


@dataclass(eq=False, slots=True)
class IsExpression(Expression):
    operand: Expression
    pattern: Pattern


@dataclass(eq=False, slots=True)
class SwitchArm(Node):
    pattern: Pattern
    guard: Expression | None
    value: Expression


@dataclass(eq=False, slots=True)
class SwitchExpression(Expression):
    operand: Expression
    arms: list[SwitchArm]


@dataclass(eq=False, slots=True)
class WithExpression(Expression):
    operand: Expression
    initializer: Initializer


@dataclass(eq=False, slots=True)
class ThrowExpression(Expression):
    value: Expression | None


@dataclass(eq=False, slots=True)
class Lambda(Expression):
    """A lambda or an anonymous `delegate`. A parameter that is written without a type has an InferredType."""

    is_static: bool
    parameters: list[Parameter]
    body: Block | Expression
    result: TypeSyntax | None = None


@dataclass(eq=False, slots=True)
class UnsupportedExpression(Expression):
    """Valid C# that no GPU runs. `what` names it, in the author's keyword if it has one: "a query", "`as`"."""

    what: str


# Patterns


@dataclass(eq=False, slots=True)
class ComparisonPattern(Pattern):
    """`< 5`. A constant pattern has the operator `==`."""

    op: str
    value: Expression


@dataclass(eq=False, slots=True)
class VariablePattern(Pattern):
    """`var x` or `int x`. The discard `_` has no type. A bare type, such as `int`, has the name `_`."""

    type: TypeSyntax | None
    name: str


@dataclass(eq=False, slots=True)
class NotPattern(Pattern):
    inner: Pattern


@dataclass(eq=False, slots=True)
class BinaryPattern(Pattern):
    """`op` is `and` or `or`."""

    op: str
    left: Pattern
    right: Pattern


@dataclass(eq=False, slots=True)
class TuplePattern(Pattern):
    items: list[Pattern]


@dataclass(eq=False, slots=True)
class PropertyPattern(Pattern):
    """`{ X: > 0, Y: 1 }`."""

    members: list[tuple[str, Pattern]]


# Statements. Every embedded statement is wrapped in a Block, and an empty statement is dropped.


@dataclass(eq=False, slots=True)
class Block(Statement):
    statements: list[Statement]


@dataclass(eq=False, slots=True)
class Comment(Statement):
    """Comments and blank lines are statements, and stand wherever they can be kept nearest their place.

    `text` has no comment marks. A `trailing` comment ended the line of the statement before it.
    """

    text: str
    trailing: bool


class BlankLine(Statement):
    __slots__ = ()


@dataclass(eq=False, slots=True)
class Declarator(Node):
    """One variable of a declaration. The span covers only its name."""

    name: str
    value: Expression | None


@dataclass(eq=False, slots=True)
class LocalDeclaration(Statement):
    """`modifier` is '', `const`, `ref` or `ref readonly`."""

    modifier: str
    type: TypeSyntax
    declarators: list[Declarator]


@dataclass(eq=False, slots=True)
class LocalFunction(Statement):
    """A function declared inside a method. Its body is a Block, or the Expression after `=>`."""

    modifiers: frozenset[str]
    result: TypeSyntax
    name: str
    type_parameters: list[str]
    parameters: list[Parameter]
    body: Block | Expression
    attributes: list[Attribute] = field(default_factory=list)
    constraints: list[Constraint] = field(default_factory=list)


@dataclass(eq=False, slots=True)
class ExpressionStatement(Statement):
    """An expression followed by `;`. `throw x;` is also parsed as one."""

    expression: Expression


@dataclass(eq=False, slots=True)
class If(Statement):
    condition: Expression
    then: Block
    otherwise: Block | None


@dataclass(eq=False, slots=True)
class While(Statement):
    condition: Expression
    body: Block


@dataclass(eq=False, slots=True)
class DoWhile(Statement):
    body: Block
    condition: Expression


@dataclass(eq=False, slots=True)
class For(Statement):
    setup: list[Statement]
    condition: Expression | None
    steps: list[Expression]
    body: Block


@dataclass(eq=False, slots=True)
class ForEach(Statement):
    """`variable` is a DeclarationExpression or a TupleExpression. `modifier` is as in LocalDeclaration."""

    modifier: str
    variable: Expression
    collection: Expression
    body: Block


@dataclass(eq=False, slots=True)
class SwitchLabel(Node):
    """`default:` has no pattern."""

    pattern: Pattern | None
    guard: Expression | None


@dataclass(eq=False, slots=True)
class SwitchSection(Node):
    labels: list[SwitchLabel]
    statements: list[Statement]


@dataclass(eq=False, slots=True)
class Switch(Statement):
    value: Expression
    sections: list[SwitchSection]


class Break(Statement):
    __slots__ = ()


class Continue(Statement):
    __slots__ = ()


@dataclass(eq=False, slots=True)
class Return(Statement):
    value: Expression | None


@dataclass(eq=False, slots=True)
class Label(Statement):
    """`name:`. The statement it labels comes next in the same list."""

    name: str


@dataclass(eq=False, slots=True)
class Goto(Statement):
    label: str


@dataclass(eq=False, slots=True)
class GotoCase(Statement):
    """`goto default` has no value."""

    value: Expression | None


@dataclass(eq=False, slots=True)
class KeywordBlock(Statement):
    """`checked`, `unchecked` or `unsafe`."""

    keyword: str
    body: Block


@dataclass(eq=False, slots=True)
class Fixed(Statement):
    declaration: LocalDeclaration
    body: Block


@dataclass(eq=False, slots=True)
class UnsupportedStatement(Statement):
    """`try`, `lock`, `using`, `yield` or `await`. The span is the keyword's."""

    keyword: str


# Declarations. The span of each is its name's.


@dataclass(eq=False, slots=True)
class Deferred(Node):
    """Text that the outline skipped. `state` is what the lexer needs to take it up again."""

    state: object


@dataclass(eq=False, slots=True)
class Attribute(Node):
    """`name` is the last part as written: `Cudafy` or `CudafyAttribute`. `arguments` includes the parentheses."""

    name: str
    arguments: Deferred | None


@dataclass(eq=False, slots=True)
class Parameter(Node):
    """`modifiers` holds any of `this ref out in readonly params scoped`."""

    modifiers: frozenset[str]
    type: TypeSyntax
    name: str
    default: Expression | None
    attributes: list[Attribute] = field(default_factory=list)


@dataclass(eq=False, slots=True)
class Constraint(Node):
    """One item of a `where` clause. `bound` is a type, or one of `class struct unmanaged notnull new default`."""

    parameter: str
    bound: TypeSyntax | str


@dataclass(eq=False, slots=True)
class Declaration(Node):
    name: str
    modifiers: frozenset[str]
    attributes: list[Attribute]
    comment: str
    constraints: list[Constraint] = field(default_factory=list, kw_only=True)


@dataclass(eq=False, slots=True)
class FieldDeclaration(Declaration):
    """One for each declarator. `const` and `fixed` are modifiers. `buffer_size` is the inside of `[...]`."""

    type: TypeSyntax
    value: Deferred | None
    buffer_size: Deferred | None


@dataclass(eq=False, slots=True)
class EnumMemberDeclaration(Declaration):
    value: Deferred | None


@dataclass(eq=False, slots=True)
class MethodDeclaration(Declaration):
    """A method, or one of these, by `name`: `.ctor` (no result), `operator +`, `operator implicit`,
    `operator explicit`. Returning by reference is the modifier `ref`. `chained` is `this(...)` or `base(...)`.
    """

    result: TypeSyntax | None
    type_parameters: list[str]
    parameters: Deferred | None
    chained: Deferred | None
    body: Deferred | None
    extension: tuple[TypeDeclaration, Declaration] | None = None
    """Of a method that stands for a member of an `extension` block: that block and that member."""


@dataclass(eq=False, slots=True)
class Accessor(Node):
    """`keyword` is `get`, `set` or `init`. An automatic accessor has no body."""

    keyword: str
    modifiers: frozenset[str]
    body: Deferred | None


@dataclass(eq=False, slots=True)
class PropertyDeclaration(Declaration):
    """An indexer is named `this[]` and has parameters. `=> x;` is a lone getter."""

    type: TypeSyntax
    parameters: Deferred | None
    accessors: list[Accessor]
    value: Deferred | None


@dataclass(eq=False, slots=True)
class TypeDeclaration(Declaration):
    """`kind` is `class`, `struct`, `enum`, `interface` or `delegate`; `record` is a modifier.

    `parameters` are a primary constructor's. Events and destructors are left out of `members`.
    A delegate's signature is its one member, the method `Invoke`.
    """

    kind: str
    type_parameters: list[str]
    parameters: Deferred | None
    bases: list[TypeSyntax]
    members: list[Declaration]
    skipped: list[Diagnostic] = field(default_factory=list)
    """The syntax errors of members that were dropped. They matter only if device code needs the type whole."""
    extensions: list[TypeDeclaration] = field(default_factory=list)
    """Its `extension(...) { }` blocks, each with the receiver as its `parameters`. A nameless one is in `bases`."""
    base_arguments: Deferred | None = None
    """What its primary constructor passes to that of its base class."""


@dataclass(eq=False, slots=True)
class Using(Node):
    target: TypeSyntax
    alias: str | None
    is_static: bool
    is_global: bool


@dataclass(eq=False, slots=True)
class Namespace(Node):
    """`names` are the parts of its dotted name; a whole file is a namespace with none."""

    names: list[str]
    usings: list[Using]
    members: list[NamespaceMember]


NamespaceMember: TypeAlias = Namespace | TypeDeclaration


@dataclass(eq=False, slots=True)
class CompilationUnit:
    source: Source
    root: Namespace
    comment: str
    """The comment at the head of the file, unless it belongs to the first declaration."""
    symbols: frozenset[str]
    """The conditional symbols defined in this file."""
    errors: list[Diagnostic] = field(default_factory=list)
    """The syntax errors that made the outline drop some device code."""
    is_reference: bool = False
    """It belongs to a referenced project: its types may be used, but its kernels were not asked for."""
    project: str | None = None
    """The project that compiles it, if that is known."""
    sees: frozenset[str] = frozenset()
    """The other projects whose public types it may use."""
    sees_internals: frozenset[str] = frozenset()
    """Those of them that name its assembly in an `InternalsVisibleTo`."""
