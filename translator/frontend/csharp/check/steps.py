"""Builds an expression that needs statements before it, so that each operand is evaluated once and in C#'s order.

    Next() ?? b    becomes the Sequence    value = Next(); and then `value != null ? value : b`

A temporary is made only where it is needed. A caller passes `undisturbed=True` to promise that nothing is written
between the evaluation and the later use, so that a simple expression can be repeated instead.
"""

from collections.abc import Iterable
from dataclasses import replace

from translator.frontend.csharp.check.values import NOTHING, Access, Value
from translator.ir import build
from translator.ir import nodes as ir
from translator.ir.builtins.row import Effect
from translator.ir.symbols import Variable
from translator.ir.walk import walk

_ACTIONS = (ir.Assign, ir.Update, ir.Call, ir.Sequence, ir.Allocate, ir.Print, ir.Assert, ir.InlineCode, ir.ChildLaunch)
_LEAVES = (ir.Literal, ir.ConstantName, ir.Name, ir.GlobalName, ir.Position, ir.Zero)


def is_inert(expression: ir.Expr) -> bool:
    """Whether the expression has no side effects, so it may be dropped, repeated, or reordered with others like it."""
    return not any(
        isinstance(node, _ACTIONS) or (isinstance(node, ir.Intrinsic) and node.builtin.effect is not Effect.PURE)
        for node in walk(expression)
    )


def all_inert(values: Iterable[Value]) -> bool:
    return all(all_inert(value.parts) if value.parts else is_inert(value.expr) for value in values)


def is_cheap(expression: ir.Expr) -> bool:
    """Whether the expression is so simple that repeating it reads as well as a temporary would."""
    match expression:
        case ir.Member(_, inner) | ir.Convert(_, inner) | ir.Extent(_, inner) | ir.Deref(_, inner):
            return is_cheap(inner)
        case ir.Element():
            return is_cheap(expression.array) and all(map(is_inert, expression.indices))
    return isinstance(expression, _LEAVES)


def _is_fixed_place(place: ir.Expr) -> bool:
    while isinstance(place, ir.Member):
        place = place.struct
    return isinstance(place, ir.Name | ir.GlobalName)


class Steps:
    def __init__(self) -> None:
        self.statements: list[ir.Stmt] = []

    def run(self, expression: ir.Expr) -> None:
        """Evaluates it for its effects alone."""
        if isinstance(expression, ir.Sequence):
            self.statements += expression.steps
            self.run(expression.value)
        elif not is_inert(expression):
            self.statements.append(ir.Evaluate(expression, span=expression.span))

    def opened(self, value: Value) -> Value:
        """If the value is a Sequence, moves its statements into these steps and returns its final value."""
        if not isinstance(value.expr, ir.Sequence):
            return value
        self.statements += value.expr.steps
        return self.opened(replace(value, expr=value.expr.value))

    def variable(self, value: Value, name: str) -> Value:
        """A new variable that starts as `value`."""
        variable = Variable(name, value.expr.type, is_temporary=True, span=value.span)
        self.statements.append(ir.Declare(variable, value.expr, span=value.span))
        return Value(value.type, build.name(variable, value.span), value.span, access=Access.WRITABLE)

    def hold(self, value: Value, name: str, *, undisturbed: bool = False) -> Value:
        """Evaluates `value` now, and returns an expression that gives the same result later."""
        if value.constant is not None or value.expr is NOTHING:
            return value
        value = self.opened(value)
        is_own = isinstance(value.expr, ir.Name) and any(
            isinstance(step, ir.Declare) and step.variable is value.expr.variable and not step.variable.by_reference
            for step in self.statements[-8:]
        )
        if is_own or (undisturbed and is_cheap(value.expr)):
            return value.read()
        return self.variable(value, name).read()

    def locate(self, place: Value, name: str, *, undisturbed: bool = False) -> Value:
        """Works out now which storage `place` names, and returns an expression that names the same storage later."""
        if not ir.is_place(place.expr):
            return self.hold(place, name)
        if _is_fixed_place(place.expr) or (undisturbed and is_inert(place.expr)):
            return place
        variable = Variable(name, place.expr.type, by_reference=True, is_temporary=True, span=place.span)
        self.statements.append(ir.Declare(variable, place.expr, span=place.span))
        return replace(place, expr=build.name(variable, place.span))

    def then(self, value: Value) -> Value:
        """Returns one expression that runs the steps and then gives `value`."""
        if not self.statements:
            return value
        if value.expr is NOTHING and isinstance(last := self.statements[-1], ir.Evaluate):
            before, result = self.statements[:-1], last.expression
        else:
            before, result = self.statements, value.expr
        return Value(value.type, ir.Sequence(result.type, tuple(before), result, span=value.span), value.span)
