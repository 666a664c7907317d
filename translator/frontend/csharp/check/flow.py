"""Checks C#'s flow rules on the IR: definite assignment, missing returns and fall-through in a switch.

    int x; if (c) x = 1; Use(x);    gives    "`x` may be read before it is assigned"

A state is an integer with one bit for each scalar part of each variable, set where that part is certainly assigned.
Unreachable code has every bit set, which is the negative number UNREACHABLE, so two paths join with `&`.
"""

from collections.abc import Callable, Container
from dataclasses import dataclass

from translator.frontend.csharp.refusals import quoted
from translator.ir import fold, walk
from translator.ir import nodes as ir
from translator.ir.source import Span
from translator.ir.symbols import Function, Variable
from translator.ir.types import VOID, StructType, Type
from translator.support.codes.csharp import CSharpCode
from translator.support.diagnostics import Diagnostic

UNREACHABLE = -1


@dataclass(eq=False, slots=True)
class _Exits:
    """The states in which `break` and `continue` leave one loop or switch."""

    is_loop: bool
    broken: int = UNREACHABLE
    continued: int = UNREACHABLE


def fall_through(label: Span) -> Diagnostic:
    return CSharpCode.BAD_JUMP.at(label, f"control falls out of {quoted(label)}", "end it with `break;` or `goto case`")


def can_complete(body: ir.Block) -> bool:
    return _Flow((), {}, lambda _: True).run(body) >= 0


def check_flow(
    function: Function,
    out_parameters: Container[Variable],
    captured: dict[Function, list[Variable]],
    is_excused: Callable[[Variable], bool],
) -> list[Diagnostic]:
    """Checks one function. A call of a local function counts as reading the variables that it has `captured`.

    A variable that `is_excused` is never reported, because a local function or refused code may assign it.
    """
    assert function.body
    flow = _Flow(out_parameters, captured, is_excused)
    for parameter in function.parameters:
        if parameter in out_parameters:
            flow.outputs.append(parameter)
            flow.track(parameter)
    end = flow.run(function.body)
    flow.require_outputs(end, function.span)
    if end >= 0 and function.result is not VOID:
        message = f"`{function.name}` can reach its end without a `return`"
        flow.diagnostics.append(CSharpCode.BAD_RETURN.at(function.span, message, "return a value on every path"))
    return flow.diagnostics


def _part_count(type: Type) -> int:
    if isinstance(type, StructType):
        return sum(_part_count(field.type) for field in type.fields if field.inline_length is None)
    return 1


class _Flow:
    def __init__(
        self,
        out_parameters: Container[Variable],
        captured: dict[Function, list[Variable]],
        is_excused: Callable[[Variable], bool],
    ) -> None:
        self._captured = captured
        self.diagnostics: list[Diagnostic] = []
        self.outputs: list[Variable] = []
        self._out_parameters = out_parameters
        self._is_excused = is_excused
        self._first_bits: dict[Variable, int] = {}
        self._bit_count = 0
        self._labels: dict[ir.Target, int] = {}
        self._exits: list[_Exits] = []
        self._reported: set[Variable] = set()

    def track(self, variable: Variable) -> None:
        if variable not in self._first_bits and not self._is_excused(variable):
            self._first_bits[variable] = self._bit_count
            self._bit_count += _part_count(variable.type)

    def run(self, body: ir.Block) -> int:
        """Repeats until the states at labels settle, since a `goto` may jump backwards."""
        while True:
            before = dict(self._labels)
            self.diagnostics, self._reported, self._exits = [], set(), [_Exits(is_loop=True)]
            end = self._statement(body, 0)
            if self._labels == before:
                return end

    def require_outputs(self, state: int, span: Span) -> None:
        for output in self.outputs:
            if self._bits(ir.Name(output.type, output)) & ~state and output not in self._reported:
                self._reported.add(output)
                message = f"the `out` parameter `{output.name}` may not be assigned when the method returns"
                self.diagnostics.append(CSharpCode.UNASSIGNED.at(span, message, "assign it on every path"))

    def _first_bit(self, place: ir.Expr) -> int | None:
        if isinstance(place, ir.Name):
            return self._first_bits.get(place.variable)
        if not isinstance(place, ir.Member) or (first := self._first_bit(place.struct)) is None:
            return None
        assert isinstance(place.struct.type, StructType)
        earlier = place.struct.type.fields[: place.struct.type.fields.index(place.field)]
        return first + sum(_part_count(field.type) for field in earlier if field.inline_length is None)

    def _bits(self, place: ir.Expr) -> int:
        first = self._first_bit(place)
        if first is None or (isinstance(place, ir.Member) and place.field.inline_length is not None):
            return 0
        return (1 << _part_count(place.type)) - 1 << first

    def _read(self, place: ir.Expr, state: int) -> None:
        if self._bits(place) & ~state:
            root = place
            while isinstance(root, ir.Member):
                root = root.struct
            assert isinstance(root, ir.Name)
            if root.variable not in self._reported:
                self._reported.add(root.variable)
                name = root.variable.name if root is place else place.span.text
                message = f"`{name}` may be read before it is assigned"
                help = "give it a value where it is declared"
                self.diagnostics.append(CSharpCode.UNASSIGNED.at(place.span, message, help))

    def _locate(self, place: ir.Expr, state: int) -> int:
        while isinstance(place, ir.Member):
            place = place.struct
        return state if isinstance(place, ir.Name) else self._expression(place, state)

    def _expression(self, node: ir.Node, state: int) -> int:
        match node:
            case ir.Name() | ir.Member():
                self._read(node, state)
                return self._locate(node, state)
            case ir.Assign():
                return self._expression(node.value, self._locate(node.target, state)) | self._bits(node.target)
            case ir.AddressOf():
                return self._locate(node.place, state) | self._bits(node.place)
            case ir.Binary() if node.op in ir.SHORT_CIRCUITS:
                if_true, if_false = self._condition(node, state)
                return if_true & if_false
            case ir.Select():
                if_true, if_false = self._condition(node.condition, state)
                return self._expression(node.if_true, if_true) & self._expression(node.if_false, if_false)
            case ir.Call():
                written = 0
                for parameter, argument in zip(node.function.parameters, node.arguments, strict=True):
                    is_output = parameter in self._out_parameters
                    state = self._locate(argument, state) if is_output else self._expression(argument, state)
                    written |= self._bits(argument) if is_output else 0
                for variable in self._captured.get(node.function, ()):
                    if not isinstance(variable.type, StructType):
                        self._read(ir.Name(variable.type, variable, span=node.span), state)
                return state | written
            case ir.Assert(_, ir.Literal(_, False)) | ir.InlineCode():
                return state | (1 << self._bit_count) - 1  # Every variable now counts as assigned.
            case ir.Stmt():
                return self._statement(node, state)
        for child in walk.children(node):
            state = self._expression(child, state)
        return state

    def _condition(self, node: ir.Expr | None, state: int) -> tuple[int, int]:
        """Returns the state when the condition is true, and the state when it is false."""
        match node:
            case ir.Unary(_, ir.UnaryOp.NOT, operand):
                return self._condition(operand, state)[::-1]
            case ir.Binary(_, ir.Op.AND_THEN, left, right):
                left_true, left_false = self._condition(left, state)
                if_true, if_false = self._condition(right, left_true)
                return if_true, if_false & left_false
            case ir.Binary(_, ir.Op.OR_ELSE, left, right):
                left_true, left_false = self._condition(left, state)
                if_true, if_false = self._condition(right, left_false)
                return if_true & left_true, if_false
            case ir.Sequence():
                return self._condition(node.value, self._statements(node.steps, state))
        known = True if node is None else fold.constant_value(node)
        if node is None or known is not None:
            return (state, UNREACHABLE) if known else (UNREACHABLE, state)
        state = self._expression(node, state)
        return state, state

    def _statements(self, statements: tuple[ir.Stmt, ...], state: int) -> int:
        for statement in statements:
            state = self._statement(statement, state)
        return state

    def _statement(self, node: ir.Stmt, state: int) -> int:
        match node:
            case ir.Evaluate():
                return self._expression(node.expression, state)
            case ir.Declare(variable, value):
                self.track(variable)
                bits = self._bits(ir.Name(variable.type, variable))
                if value is None:
                    return state if state < 0 else state & ~bits
                return (self._locate(value, state) if variable.by_reference else self._expression(value, state)) | bits
            case ir.Block():
                return self._statements(node.statements, state)
            case ir.If():
                if_true, if_false = self._condition(node.condition, state)
                after_then = self._statement(node.then, if_true)
                return after_then & (self._statement(node.otherwise, if_false) if node.otherwise else if_false)
            case ir.While() | ir.DoWhile() | ir.For():
                return self._loop(node, state)
            case ir.Switch():
                return self._switch(node, self._expression(node.value, state))
            case ir.Label():
                return state & self._labels.get(node.target, UNREACHABLE)
            case ir.Goto():
                self._labels[node.target] = state & self._labels.get(node.target, UNREACHABLE)
            case ir.Break():
                self._exits[-1].broken &= state
            case ir.Continue():
                next(exits for exits in reversed(self._exits) if exits.is_loop).continued &= state
            case ir.Return():
                self.require_outputs(self._expression(node.value, state) if node.value else state, node.span)
            case ir.Comment() | ir.BlankLine() | ir.DeclareConstant():
                return state
        return UNREACHABLE

    def _loop(self, node: ir.While | ir.DoWhile | ir.For, state: int) -> int:
        exits = _Exits(is_loop=True)
        self._exits.append(exits)
        if isinstance(node, ir.DoWhile):
            state = self._statement(node.body, state)
            _, done = self._condition(node.condition, state & exits.continued)
        else:
            state = self._statements(node.setup, state) if isinstance(node, ir.For) else state
            state, done = self._condition(node.condition, state)
            state = self._statement(node.body, state) & exits.continued
            for step in node.steps if isinstance(node, ir.For) else ():
                state = self._expression(step, state)
        self._exits.pop()
        return done & exits.broken

    def _switch(self, node: ir.Switch, state: int) -> int:
        exits = _Exits(is_loop=False)
        self._exits.append(exits)
        known = fold.constant_value(node.value)
        taken = [case for case in node.cases if known is not None and known in map(fold.constant_value, case.labels)]
        for case in node.cases:
            is_entered = known is None or (case is taken[0] if taken else case.is_default)
            if self._statements(case.statements, state if is_entered else UNREACHABLE) >= 0:
                self.diagnostics.append(fall_through(case.span))
        self._exits.pop()
        return exits.broken & (UNREACHABLE if taken or any(case.is_default for case in node.cases) else state)
