"""The C# syntax tree.

Declarations come from the outline pass. What it skips is `Deferred`, and is parsed only when a kernel
reaches it. Identifiers are stored without a leading `@` and with their escapes decoded. A `comment` is
the text of the comments that lead or trail a declaration, without comment marks or XML tags.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TypeAlias, TypeVar, dataclass_transform

from translator.diagnostics import Diagnostic
from translator.ir.source import Source, Span

T = TypeVar("T")


@dataclass_transform(eq_default=False)
def node(kind: type[T]) -> type[T]:
    # No generated comparisons, repr or docstring: there are many classes, and each of those costs start-up time.
    kind.__doc__ = kind.__doc__ or kind.__name__
    return dataclass(eq=False, repr=False, slots=True)(kind)


@node
class Node:
    span: Span


class TypeSyntax(Node):
    __slots__ = ()


class Expression(Node):
    __slots__ = ()


class Pattern(Node):
    __slots__ = ()


class Statement(Node):
    __slots__ = ()


# Types


@node
class KeywordType(TypeSyntax):
    """`int`, `void`, `string`, `object`, `decimal` and the like."""

    keyword: str


@node
class NamedType(TypeSyntax):
    """`A.B<C>`. `var`, `dynamic` and `nint` are names too. `global::A` has a qualifier named `global::`."""

    qualifier: NamedType | None
    name: str
    arguments: list[TypeSyntax]


@node
class ArrayType(TypeSyntax):
    """`int[][,]` is an array of rank 1 whose element is `int[,]`."""

    element: TypeSyntax
    rank: int


@node
class PointerType(TypeSyntax):
    target: TypeSyntax


@node
class NullableType(TypeSyntax):
    inner: TypeSyntax


@node
class TupleType(TypeSyntax):
    elements: list[TypeSyntax]
    names: list[str | None]


# Expressions


@node
class NumberLiteral(Expression):
    """The token as written, with its prefix, separators and suffix."""

    text: str


@node
class CharLiteral(Expression):
    value: int


@node
class StringLiteral(Expression):
    """Regular, verbatim or raw; decoded."""

    value: str


@node
class Interpolation(Node):
    value: Expression
    alignment: Expression | None
    format: str


@node
class InterpolatedString(Expression):
    parts: list[str | Interpolation]


@node
class KeywordExpression(Expression):
    """`true`, `false`, `null`, `this`, `base`, or `default` with no type."""

    keyword: str


@node
class Identifier(Expression):
    """`global::A` is a MemberAccess on the identifier `global::`."""

    name: str
    type_arguments: list[TypeSyntax]


@node
class TypeExpression(Expression):
    """The `int` of `int.MaxValue`."""

    type: TypeSyntax


@node
class MemberAccess(Expression):
    """`p->x` is `(*p).x`."""

    target: Expression
    name: str
    type_arguments: list[TypeSyntax]
    name_span: Span


@node
class Argument(Node):
    """`modifier` is '', `ref`, `out` or `in`."""

    value: Expression
    name: str | None
    modifier: str


@node
class Invocation(Expression):
    """`nameof(x)` is one too."""

    target: Expression
    arguments: list[Argument]


@node
class ElementAccess(Expression):
    target: Expression
    arguments: list[Argument]


@node
class Parenthesized(Expression):
    inner: Expression


@node
class Unary(Expression):
    """A prefix operator: `+ - ! ~ * & ^ ++ --`, or `ref`."""

    op: str
    operand: Expression


@node
class Postfix(Expression):
    """`++` or `--`. The null-forgiving `!` is dropped."""

    op: str
    operand: Expression


@node
class Binary(Expression):
    """Arithmetic, shifts with `>>>`, comparisons, logic and `??`."""

    op: str
    left: Expression
    right: Expression


@node
class Range(Expression):
    start: Expression | None
    end: Expression | None


@node
class Assignment(Expression):
    """`op` is '' for `=`, and `+` for `+=`."""

    op: str
    target: Expression
    value: Expression


@node
class Conditional(Expression):
    condition: Expression
    if_true: Expression
    if_false: Expression


@node
class Cast(Expression):
    type: TypeSyntax
    operand: Expression


@node
class TypeOperator(Expression):
    """`default(T)`, `sizeof(T)` or `typeof(T)`."""

    keyword: str
    type: TypeSyntax


@node
class CheckedExpression(Expression):
    is_checked: bool
    inner: Expression


@node
class Initializer(Expression):
    """`{ a, b }`, or a collection expression `[a, b]`. In an object initialiser the items are Assignments."""

    items: list[Expression]


@node
class ObjectCreation(Expression):
    """`type` is None in `new(...)`."""

    type: TypeSyntax | None
    arguments: list[Argument]
    initializer: Initializer | None


@node
class ArrayCreation(Expression):
    """`new` or `stackalloc`. `element` is None in `new[] {...}`, and `int[]` in `new int[3][]`."""

    element: TypeSyntax | None
    rank: int
    sizes: list[Expression]
    initializer: Initializer | None
    is_stackalloc: bool


@node
class TupleExpression(Expression):
    """`var (a, b)` is `(var a, var b)`."""

    items: list[Argument]


@node
class DeclarationExpression(Expression):
    """`out int x`, or `int x` in a tuple."""

    type: TypeSyntax
    name: str


@node
class IsExpression(Expression):
    operand: Expression
    pattern: Pattern


@node
class SwitchArm(Node):
    pattern: Pattern
    guard: Expression | None
    value: Expression


@node
class SwitchExpression(Expression):
    operand: Expression
    arms: list[SwitchArm]


@node
class WithExpression(Expression):
    operand: Expression
    initializer: Initializer


@node
class ThrowExpression(Expression):
    value: Expression | None


@node
class UnsupportedExpression(Expression):
    """Valid C# that no GPU runs. `what` names it, in the author's keyword if it has one: "a lambda", "`as`"."""

    what: str


# Patterns


@node
class ComparisonPattern(Pattern):
    """`< 5`. A constant pattern has the operator `==`."""

    op: str
    value: Expression


@node
class VariablePattern(Pattern):
    """`var x` or `int x`. The discard `_` has no type and the name `_`; so does a bare `int`, with a type."""

    type: TypeSyntax | None
    name: str


@node
class NotPattern(Pattern):
    inner: Pattern


@node
class BinaryPattern(Pattern):
    """`op` is `and` or `or`."""

    op: str
    left: Pattern
    right: Pattern


@node
class TuplePattern(Pattern):
    items: list[Pattern]


@node
class PropertyPattern(Pattern):
    """`{ X: > 0, Y: 1 }`."""

    members: list[tuple[str, Pattern]]


# Statements. Every embedded statement is wrapped in a Block, and an empty statement is dropped.


@node
class Block(Statement):
    statements: list[Statement]


@node
class Comment(Statement):
    """Comments and blank lines are statements, and stand wherever they can be kept nearest their place.

    `text` has no comment marks. A `trailing` comment ended the line of the statement before it.
    """

    text: str
    trailing: bool


class BlankLine(Statement):
    __slots__ = ()


@node
class Declarator(Node):
    """The span is the name's."""

    name: str
    value: Expression | None


@node
class LocalDeclaration(Statement):
    """`modifier` is '', `const`, `ref` or `ref readonly`."""

    modifier: str
    type: TypeSyntax
    declarators: list[Declarator]


@node
class LocalFunction(Statement):
    """An expression body is an Expression."""

    modifiers: frozenset[str]
    result: TypeSyntax
    name: str
    type_parameters: list[str]
    parameters: list[Parameter]
    body: Block | Expression


@node
class ExpressionStatement(Statement):
    """`throw x;` is one too."""

    expression: Expression


@node
class If(Statement):
    condition: Expression
    then: Block
    otherwise: Block | None


@node
class While(Statement):
    condition: Expression
    body: Block


@node
class DoWhile(Statement):
    body: Block
    condition: Expression


@node
class For(Statement):
    setup: list[Statement]
    condition: Expression | None
    steps: list[Expression]
    body: Block


@node
class ForEach(Statement):
    """`variable` is a DeclarationExpression or a TupleExpression. `modifier` is as in LocalDeclaration."""

    modifier: str
    variable: Expression
    collection: Expression
    body: Block


@node
class SwitchLabel(Node):
    """`default:` has no pattern."""

    pattern: Pattern | None
    guard: Expression | None


@node
class SwitchSection(Node):
    labels: list[SwitchLabel]
    statements: list[Statement]


@node
class Switch(Statement):
    value: Expression
    sections: list[SwitchSection]


class Break(Statement):
    __slots__ = ()


class Continue(Statement):
    __slots__ = ()


@node
class Return(Statement):
    value: Expression | None


@node
class Label(Statement):
    """`name:`. The statement it labels comes next in the same list."""

    name: str


@node
class Goto(Statement):
    label: str


@node
class GotoCase(Statement):
    """`goto default` has no value."""

    value: Expression | None


@node
class KeywordBlock(Statement):
    """`checked`, `unchecked` or `unsafe`."""

    keyword: str
    body: Block


@node
class Fixed(Statement):
    declaration: LocalDeclaration
    body: Block


@node
class UnsupportedStatement(Statement):
    """`try`, `lock`, `using`, `yield` or `await`. The span is the keyword's."""

    keyword: str


# Declarations. The span of each is its name's.


@node
class Deferred(Node):
    """Text that the outline skipped. `state` is what the lexer needs to take it up again."""

    state: object


@node
class Attribute(Node):
    """`name` is the last part as written: `Cudafy` or `CudafyAttribute`. `arguments` includes the parentheses."""

    name: str
    arguments: Deferred | None


@node
class Parameter(Node):
    """`modifiers` holds any of `this ref out in readonly params scoped`."""

    modifiers: frozenset[str]
    type: TypeSyntax
    name: str
    default: Expression | None


@node
class Declaration(Node):
    name: str
    modifiers: frozenset[str]
    attributes: list[Attribute]
    comment: str


@node
class FieldDeclaration(Declaration):
    """One for each declarator. `const` and `fixed` are modifiers. `buffer_size` is the inside of `[...]`."""

    type: TypeSyntax
    value: Deferred | None
    buffer_size: Deferred | None


@node
class EnumMemberDeclaration(Declaration):
    value: Deferred | None


@node
class MethodDeclaration(Declaration):
    """A method, or one of these, by `name`: `.ctor` (no result), `operator +`, `operator implicit`,
    `operator explicit`. Returning by reference is the modifier `ref`. `chained` is `this(...)` or `base(...)`.
    """

    result: TypeSyntax | None
    type_parameters: list[str]
    parameters: Deferred
    chained: Deferred | None
    body: Deferred | None


@node
class Accessor(Node):
    """`keyword` is `get`, `set` or `init`. An automatic accessor has no body."""

    keyword: str
    modifiers: frozenset[str]
    body: Deferred | None


@node
class PropertyDeclaration(Declaration):
    """An indexer is named `this[]` and has parameters. `=> x;` is a lone getter."""

    type: TypeSyntax
    parameters: Deferred | None
    accessors: list[Accessor]
    value: Deferred | None


@node
class TypeDeclaration(Declaration):
    """`kind` is `class`, `struct`, `enum`, `interface` or `delegate`; `record` is a modifier.

    `parameters` are a primary constructor's. Events and destructors are left out of `members`.
    """

    kind: str
    type_parameters: list[str]
    parameters: Deferred | None
    bases: list[TypeSyntax]
    members: list[Declaration]
    skipped: list[Diagnostic] = field(default_factory=list)
    """The syntax errors of members that were dropped. They matter only if device code needs the type whole."""


@node
class Using(Node):
    target: TypeSyntax
    alias: str | None
    is_static: bool
    is_global: bool


@node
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
    """Syntax errors that cost the outline some device code."""
    is_reference: bool = False
    """It belongs to a referenced project: its types may be used, but its kernels were not asked for."""
