"""Expressions and statements, each with its one meaning.

**Order.** Operands are evaluated completely, left to right, in the order of a node's fields; a value,
once read, is not changed by later effects. Only Select, AND_THEN and OR_ELSE skip an operand.

**Places.** Name, Element, Deref, GlobalName and a Member of a place denote storage. As an operand a
place is read. As the target of an Assign or an Update, the operand of AddressOf, the first argument of
an atomic or an argument for a by-reference parameter it is *located*: its own operands are evaluated
and nothing is read.

**Faults.** An index out of range, a null reference, integer division by zero or of the minimum by -1,
and overflow where `wraps` is false have no meaning. Compiled code does not check; the interpreter does.

Nodes compare by structure, apart from their spans.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from typing import TYPE_CHECKING, ClassVar

from translator.ir.source import NOWHERE, Span
from translator.ir.symbols import Constant, Function, Global, Number, Variable
from translator.ir.types import Field, Scalar, Type

if TYPE_CHECKING:
    from translator.ir.builtins.row import Builtin


@dataclass(frozen=True, slots=True)
class Node:
    span: Span = field(default=NOWHERE, kw_only=True, compare=False, repr=False)

    child_fields: ClassVar[tuple[str, ...]] = ()
    """The fields that hold a node, a tuple of nodes or None, in their order. `walk.py` follows them."""


@dataclass(frozen=True, slots=True)
class Expr(Node):
    type: Type


@dataclass(frozen=True, slots=True)
class Stmt(Node):
    pass


# Values


class Notation(Enum):
    DECIMAL = auto()
    HEX = auto()
    BINARY = auto()
    CHARACTER = auto()


@dataclass(frozen=True, slots=True)
class Literal(Expr):
    """A scalar. `notation` is how the author wrote an integer."""

    value: Number
    notation: Notation = Notation.DECIMAL

    # By text, so that -0.0 differs from 0.0 and a NaN equals itself.
    def __eq__(self, other: object) -> bool:
        return isinstance(other, Literal) and self.type is other.type and repr(self.value) == repr(other.value)

    def __hash__(self) -> int:
        return hash((self.type, repr(self.value)))


@dataclass(frozen=True, slots=True)
class Zero(Expr):
    """A struct of zeros, a null pointer, or a null array with extents of 0."""


@dataclass(frozen=True, slots=True)
class ConstantName(Expr):
    constant: Constant


class Register(StrEnum):
    THREAD_INDEX = "threadIdx"
    BLOCK_INDEX = "blockIdx"
    BLOCK_SIZE = "blockDim"
    GRID_SIZE = "gridDim"


@dataclass(frozen=True, slots=True)
class Position(Expr):
    """One component of the thread's position or of the launch's shape, as an int32. Axis 0 is x."""

    register: Register
    axis: int


@dataclass(frozen=True, slots=True)
class MakeStruct(Expr):
    """A struct from one value for each field. The value for an inline array is Zero."""

    values: tuple[Expr, ...]

    child_fields = ("values",)


# Places


@dataclass(frozen=True, slots=True)
class Name(Expr):
    variable: Variable


@dataclass(frozen=True, slots=True)
class GlobalName(Expr):
    symbol: Global


@dataclass(frozen=True, slots=True)
class Element(Expr):
    """One element. There is a 32- or 64-bit index for each axis, from 0 to below its extent."""

    array: Expr
    indices: tuple[Expr, ...]

    child_fields = ("array", "indices")


@dataclass(frozen=True, slots=True)
class Member(Expr):
    struct: Expr
    field: Field

    child_fields = ("struct",)


@dataclass(frozen=True, slots=True)
class Deref(Expr):
    pointer: Expr

    child_fields = ("pointer",)


# Arrays and pointers


class Space(Enum):
    LOCAL = auto()
    """One for each thread and call, valid until the function returns."""
    SHARED = auto()
    """One for each block, valid for the whole launch."""


@dataclass(frozen=True, slots=True)
class Allocate(Expr):
    """An array of constant int32 `extents`, or, with none, a pointer to one object.

    Each Allocate node owns one piece of storage and yields it every time. LOCAL storage is set on each
    evaluation, to the flat `values` or, with none, to zeros. SHARED storage is never set.
    """

    space: Space
    extents: tuple[Expr, ...]
    values: tuple[Expr, ...] = ()
    alignment: int | None = None
    """In bytes, where more than the element's own is needed."""

    child_fields = ("extents", "values")


@dataclass(frozen=True, slots=True)
class DynamicShared(Expr):
    """The shared memory whose size the launch gives, as an array of as many elements as fit, with one axis.

    All such nodes yield the same bytes, whatever their element types. Nothing sets them.
    """


@dataclass(frozen=True, slots=True)
class Extent(Expr):
    """The int32 length of one axis."""

    array: Expr
    axis: int

    child_fields = ("array",)


@dataclass(frozen=True, slots=True)
class View(Expr):
    """An array of int32 `extents` over the elements of `base`, an array or a pointer, from flat `offset`."""

    base: Expr
    offset: Expr
    extents: tuple[Expr, ...]

    child_fields = ("base", "offset", "extents")


@dataclass(frozen=True, slots=True)
class DataPointer(Expr):
    """The address of an array's elements. It is null for a null array, and only then."""

    array: Expr

    child_fields = ("array",)


@dataclass(frozen=True, slots=True)
class AddressOf(Expr):
    place: Expr

    child_fields = ("place",)


@dataclass(frozen=True, slots=True)
class PointerOffset(Expr):
    """The address `count` elements further on. `count` is a 32- or 64-bit integer."""

    pointer: Expr
    count: Expr

    child_fields = ("pointer", "count")


# Operations


class UnaryOp(StrEnum):
    NEGATE = "-"
    COMPLEMENT = "~"
    NOT = "!"


class Op(StrEnum):
    ADD = "+"
    SUBTRACT = "-"
    MULTIPLY = "*"
    DIVIDE = "/"
    """Integers round toward zero."""
    REMAINDER = "%"
    """Has the sign of the left operand; exact for floats, like C's fmod."""
    AND = "&"
    OR = "|"
    XOR = "^"
    SHIFT_LEFT = "<<"
    """The count is an int32, taken modulo the width. Bits shifted out are lost, whatever `wraps` says."""
    SHIFT_RIGHT = ">>"
    """The count is as for SHIFT_LEFT. Copies the sign of a signed type."""
    EQUAL = "=="
    NOT_EQUAL = "!="
    LESS = "<"
    LESS_EQUAL = "<="
    GREATER = ">"
    GREATER_EQUAL = ">="
    AND_THEN = "&&"
    OR_ELSE = "||"


COMPARISONS = frozenset({Op.EQUAL, Op.NOT_EQUAL, Op.LESS, Op.LESS_EQUAL, Op.GREATER, Op.GREATER_EQUAL})
SHIFTS = frozenset({Op.SHIFT_LEFT, Op.SHIFT_RIGHT})
SHORT_CIRCUITS = frozenset({Op.AND_THEN, Op.OR_ELSE})
OVERFLOWING = frozenset({Op.ADD, Op.SUBTRACT, Op.MULTIPLY})


@dataclass(frozen=True, slots=True)
class Unary(Expr):
    """NOT takes a bool; the others a number of 32 or 64 bits. `wraps` is as in Binary."""

    op: UnaryOp
    operand: Expr
    wraps: bool = True
    is_meant_to_wrap: bool = field(default=False, kw_only=True, compare=False)

    child_fields = ("operand",)


@dataclass(frozen=True, slots=True)
class Binary(Expr):
    """Both operands have one type, except in a shift.

    Arithmetic takes numbers of 32 or 64 bits; AND, OR and XOR take such integers or bools. Comparisons
    take any scalars or pointers. Integer ADD, SUBTRACT and MULTIPLY wrap round if `wraps`, and otherwise
    are taken not to overflow. A float multiplication may fuse with an addition.
    """

    op: Op
    left: Expr
    right: Expr
    wraps: bool = True
    is_meant_to_wrap: bool = field(default=False, kw_only=True, compare=False)
    """The author said that it may overflow, so it is never index arithmetic."""

    child_fields = ("left", "right")


@dataclass(frozen=True, slots=True)
class Convert(Expr):
    """The operand's value as another type; never a place, so converting a struct to its own type copies it.

    Integer to integer keeps the low bits, or, if not `wraps`, is taken to fit. A float becomes only a 32-
    or 64-bit integer: toward zero, saturating, with NaN as 0. Conversion to a float rounds to nearest even.
    A bool is 0 or 1, and nothing converts to bool. Pointers convert to pointers and to and from uint64.
    """

    operand: Expr
    wraps: bool = True

    child_fields = ("operand",)


@dataclass(frozen=True, slots=True)
class Select(Expr):
    """Yields one arm and leaves the other unevaluated. Both arms have `type`."""

    condition: Expr
    if_true: Expr
    if_false: Expr

    child_fields = ("condition", "if_true", "if_false")


@dataclass(frozen=True, slots=True)
class Assign(Expr):
    """Locates `target`, evaluates `value`, stores it and yields it."""

    target: Expr
    value: Expr

    child_fields = ("target", "value")


class Spelling(Enum):
    COMPOUND = auto()
    PREFIX = auto()
    POSTFIX = auto()


@dataclass(frozen=True, slots=True)
class Update(Expr):
    """Locates and reads the scalar `target`, evaluates `value`, and stores `target op value`.

    The old value is converted to `operation_type`, the Binary is done there, and its result converted back.
    Yields the old value if POSTFIX, else the new. PREFIX and POSTFIX add or subtract a literal 1.
    """

    target: Expr
    op: Op
    value: Expr
    operation_type: Scalar
    spelling: Spelling = Spelling.COMPOUND
    wraps: bool = True
    is_meant_to_wrap: bool = field(default=False, kw_only=True, compare=False)

    child_fields = ("target", "value")


@dataclass(frozen=True, slots=True)
class Sequence(Expr):
    """Runs `steps`, each a Declare or an Evaluate, and yields `value`. Their variables are its own."""

    steps: tuple[Stmt, ...]
    value: Expr

    child_fields = ("steps", "value")


@dataclass(frozen=True, slots=True)
class Call(Expr):
    """A by-reference parameter that is given a value, not a place, refers to a copy of its own."""

    function: Function
    arguments: tuple[Expr, ...]

    child_fields = ("arguments",)


@dataclass(frozen=True, slots=True)
class Intrinsic(Expr):
    """A call of a row of the table of built-ins."""

    builtin: Builtin
    arguments: tuple[Expr, ...]

    child_fields = ("arguments",)


# Effects. All but ChildLaunch have the type VOID.


@dataclass(frozen=True, slots=True)
class Print(Expr):
    """C's printf. Each conversion matches its argument, a number of 32 or 64 bits; `%s` takes a bool,
    and prints `True` or `False`."""

    format: str
    arguments: tuple[Expr, ...]

    child_fields = ("arguments",)


@dataclass(frozen=True, slots=True)
class Assert(Expr):
    """Stops the launch, with the message, unless the condition holds.

    One that `is_fault` stands for an exception of the source's runtime: like the other faults, only the
    interpreter checks it. It is a whole Evaluate statement, and its condition has no effects.
    """

    condition: Expr
    message: str = ""
    is_fault: bool = False

    child_fields = ("condition",)


@dataclass(frozen=True, slots=True)
class InlineCode(Expr):
    """The author's own CUDA: `text[0]`, `operands[0]`, `text[1]` and so on, pasted as a line by itself.

    It is always a whole Evaluate statement, and may read or write anything in scope.
    """

    text: tuple[str, ...]
    operands: tuple[Expr, ...]

    child_fields = ("operands",)


@dataclass(frozen=True, slots=True)
class ChildLaunch(Expr):
    """Queues a kernel from the device, on three int32 sizes each. Yields an int32 error code, 0 if none."""

    kernel: Function
    grid: tuple[Expr, ...]
    block: tuple[Expr, ...]
    arguments: tuple[Expr, ...]

    child_fields = ("grid", "block", "arguments")


# Statements


@dataclass(frozen=True, slots=True)
class Block(Stmt):
    """A scope."""

    statements: tuple[Stmt, ...]

    child_fields = ("statements",)


@dataclass(frozen=True, slots=True)
class Comment(Stmt):
    """The author's words, without comment marks. A `trailing` one stood at the end of the line before."""

    text: str
    trailing: bool = False


@dataclass(frozen=True, slots=True)
class BlankLine(Stmt):
    pass


@dataclass(frozen=True, slots=True)
class Declare(Stmt):
    """Brings a variable into scope for the rest of its block, even for a jump that passes it.

    With no `value` it is assigned before it is read. A by-reference variable is bound to the place `value`.
    """

    variable: Variable
    value: Expr | None = None

    child_fields = ("value",)


@dataclass(frozen=True, slots=True)
class DeclareConstant(Stmt):
    constant: Constant


@dataclass(frozen=True, slots=True)
class Evaluate(Stmt):
    expression: Expr

    child_fields = ("expression",)


@dataclass(frozen=True, slots=True)
class If(Stmt):
    """`else if` is an `otherwise` that holds only an If."""

    condition: Expr
    then: Block
    otherwise: Block | None = None

    child_fields = ("condition", "then", "otherwise")


@dataclass(frozen=True, slots=True)
class While(Stmt):
    condition: Expr
    body: Block

    child_fields = ("condition", "body")


@dataclass(frozen=True, slots=True)
class DoWhile(Stmt):
    body: Block
    condition: Expr

    child_fields = ("body", "condition")


@dataclass(frozen=True, slots=True)
class For(Stmt):
    """C's loop. `setup` holds Declare and Evaluate statements. `unroll` asks for that many copies, 0 for all."""

    setup: tuple[Stmt, ...]
    condition: Expr | None
    steps: tuple[Expr, ...]
    body: Block
    unroll: int | None = None

    child_fields = ("setup", "condition", "steps", "body")


@dataclass(frozen=True, slots=True)
class Case(Node):
    """`labels` are constants of the switch's type. Control never runs off the end of `statements`."""

    labels: tuple[Expr, ...]
    is_default: bool
    statements: tuple[Stmt, ...]

    child_fields = ("labels", "statements")


@dataclass(frozen=True, slots=True)
class Switch(Stmt):
    """Branches on an integer or an enum. All its cases share one scope."""

    value: Expr
    cases: tuple[Case, ...]

    child_fields = ("value", "cases")


@dataclass(frozen=True, slots=True)
class Break(Stmt):
    """Leaves the innermost loop or Switch."""


@dataclass(frozen=True, slots=True)
class Continue(Stmt):
    pass


@dataclass(frozen=True, slots=True)
class Return(Stmt):
    value: Expr | None = None

    child_fields = ("value",)


@dataclass(frozen=True, slots=True)
class Trap(Stmt):
    """Stops the launch: the source throws here."""

    message: str


@dataclass(eq=False, slots=True)
class Target:
    """The identity of a label."""

    name: str


@dataclass(frozen=True, slots=True)
class Label(Stmt):
    target: Target


@dataclass(frozen=True, slots=True)
class Goto(Stmt):
    """Jumps to a Label that stands directly in an enclosing Block, or in any Case of an enclosing Switch."""

    target: Target


def is_place(expression: Expr) -> bool:
    while isinstance(expression, Member):
        if expression.field.inline_length is not None:
            return False
        expression = expression.struct
    return isinstance(expression, Name | GlobalName | Element | Deref)
