"""Collects the IR statements of the function that is being lowered, in Python's order of evaluation.

    x = a[0] + f(a)      ->      value = a[0]; x = value + f(a)      if `f` may change `a`

Lowering an operand may add statements, which then run before the whole expression. So `Builder.in_order` saves in a
temporary each earlier operand that a later one could disturb. `Purity` says which operands those are.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from enum import IntEnum
from typing import TypeVar, cast

from translator.frontend.python.lowering.values import Value
from translator.ir import build
from translator.ir import nodes as ir
from translator.ir.builtins.row import Effect
from translator.ir.source import Span
from translator.ir.symbols import Function, Variable
from translator.ir.walk import children, walk
from translator.support.codes.python import PythonCode
from translator.support.diagnostics import TranslationError

V = TypeVar("V", bound=Value)


_IN_A_SIZE = ir.Name | ir.GlobalName | ir.Literal | ir.ConstantName | ir.Extent | ir.Binary | ir.Convert


class Purity(IntEnum):
    STABLE = 0
    """Gives the same value wherever in its statement it is evaluated."""
    READS = 1
    """Reads memory."""
    ACTS = 2
    """Has a side effect. Two expressions cannot be reordered if their purities add up to more than this."""


class Purities:
    """Finds the Purity of nodes. Answers are cached, so asking at every level of a tree takes linear time."""

    def __init__(self) -> None:
        self._known: dict[int, tuple[ir.Node, Purity]] = {}

    def of(self, node: ir.Node) -> Purity:
        if id(node) not in self._known:
            self._known[id(node)] = node, max([self._own(node), *[self.of(child) for child in children(node)]])
        return self._known[id(node)][1]

    def of_value(self, value: Value) -> Purity:
        return max([self.of(leaf) for leaf in value.leaves()], default=Purity.STABLE)

    def _own(self, node: ir.Node) -> Purity:
        match node:
            case ir.Element() | ir.Deref():
                return Purity.READS
            case ir.Assign() | ir.Update():
                return Purity.STABLE if isinstance(node.target, ir.Name) else Purity.ACTS
            case ir.Intrinsic():
                return Purity.STABLE if node.builtin.effect is Effect.PURE else Purity.ACTS
            case ir.Call(_, Function(body=ir.Block() as body)):
                self._known[id(node)] = node, Purity.ACTS  # Ends the recursion if the function calls itself.
                return self.of(body)
        return Purity.ACTS if isinstance(node, ir.Call | ir.Print | ir.Trap) else Purity.STABLE


def is_trivial(node: ir.Node) -> bool:
    """Whether the expression is so simple that repeating it reads as well as a temporary would."""
    match node:
        case ir.Convert(_, inner) | ir.Extent(_, inner) | ir.Member(_, inner) | ir.AddressOf(_, ir.Deref(_, inner)):
            return is_trivial(inner)
        case ir.View(_, base, ir.Literal(), extents):
            return is_trivial(base) and all(isinstance(part, _IN_A_SIZE) for extent in extents for part in walk(extent))
        case ir.Intrinsic() if node.builtin.name == "wrap_index":
            return is_trivial(node.arguments[0])
    return isinstance(node, ir.Name | ir.Literal | ir.ConstantName | ir.GlobalName | ir.Position | ir.DynamicShared)


class Builder:
    def __init__(self, purities: Purities, span: Span) -> None:
        self.purities = purities
        self.span = span
        """The source span given to the nodes that are built next."""
        self.statements: list[ir.Stmt] = []

    def refusal(self, code: PythonCode, message: str, help: str = "") -> TranslationError:
        return code.refusal(self.span, message, help)

    def unsupported(self, message: str, help: str = "") -> TranslationError:
        return self.refusal(PythonCode.UNSUPPORTED, message, help)

    def wrong_type(self, message: str, help: str = "") -> TranslationError:
        return self.refusal(PythonCode.WRONG_TYPE, message, help)

    def binary(self, op: ir.Op, left: ir.Expr, right: ir.Expr, *, wraps: bool = True) -> ir.Expr:
        return build.binary(op, left, right, wraps=wraps, span=self.span)

    def intrinsic(self, name: str, *arguments: ir.Expr) -> ir.Expr:
        return build.intrinsic(name, *arguments, span=self.span)

    def select(self, condition: ir.Expr, if_true: ir.Expr, if_false: ir.Expr) -> ir.Expr:
        if isinstance(condition, ir.Literal):
            return if_true if condition.value else if_false
        return ir.Select(if_true.type, condition, if_true, if_false, span=self.span)

    def evaluate(self, expression: ir.Expr) -> None:
        self.statements.append(ir.Evaluate(expression, span=self.span))

    def discard(self, value: Value) -> None:
        for leaf in value.leaves():
            if self.purities.of(leaf) is Purity.ACTS:
                self.evaluate(leaf)

    @contextmanager
    def apart(self) -> Iterator[list[ir.Stmt]]:
        """Collects statements in a list of their own, for a block or for an operand that may be skipped."""
        outer, self.statements = self.statements, []
        try:
            yield self.statements
        finally:
            self.statements = outer

    def temporary(self, value: ir.Expr, name: str = "value") -> ir.Expr:
        variable = Variable(name, value.type, is_temporary=True, span=value.span)
        self.statements.append(ir.Declare(variable, value, span=self.span))
        return build.name(variable, value.span)

    def once(self, value: ir.Expr, name: str = "value") -> ir.Expr:
        """Evaluates the expression once, into a temporary unless it is trivial, so that the result can be repeated."""
        return value if is_trivial(value) else self.temporary(value, name)

    def reusable(self, value: V, name: str = "value") -> V:
        return cast(V, value.map(lambda part: self.once(part, name)))

    def saved(self, value: V, is_at_risk: Callable[[ir.Expr], bool], name: str = "value") -> V:
        return cast(V, value.map(lambda part: self.temporary(part, name) if is_at_risk(part) else part))

    def in_order(self, operands: Sequence[Callable[[], Value]]) -> list[Value]:
        """Lowers operands from left to right, with temporaries so that the results can be evaluated in any order."""
        values, ends = [], []
        for operand in operands:
            values.append(operand())
            ends.append(len(self.statements))
        later = Purity.STABLE
        for index in reversed(range(len(values))):
            own = self.purities.of_value(values[index])
            if own + later > Purity.ACTS:
                with self.apart() as saves:
                    values[index] = self.saved(values[index], lambda part: self.purities.of(part) > Purity.STABLE)
                self.statements[ends[index] : ends[index]] = saves
            made_for_it = self.statements[ends[index - 1] : ends[index]] if index else []
            later = max([later, own, *[self.purities.of(statement) for statement in made_for_it]])
        return values
