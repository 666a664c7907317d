"""Works out the values that each integer expression of a function can take at its place in the code.

    for (int k = 0; k < 256; k++)      k is 0 to 255 in the body,
        sum += data[k] * 3;            and the product 0 to 765 if `data` holds bytes.

This is abstract interpretation: the function is run on intervals. Conditions narrow the variables, and loops are
repeated until nothing grows. Arithmetic that is marked as not wrapping is assumed to stay within its type.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from translator.analysis.dependence import nodes_of
from translator.analysis.intervals import MIRRORED, NEGATED, Interval, exact_result, satisfying
from translator.analysis.loops import Loop
from translator.analysis.operands import aliased_variables, assigned_variables
from translator.ir import nodes as ir
from translator.ir.device import MAX_BLOCK, MAX_GRID
from translator.ir.nodes import Op, Register, UnaryOp
from translator.ir.query import is_integer
from translator.ir.symbols import Constant, Function, Global, Variable
from translator.ir.types import BOOL, INT32, INT64, Scalar, Type
from translator.ir.walk import children, walk

__all__ = ["Interval", "Known", "Ranges"]

Known: TypeAlias = Callable[[ir.Expr, Callable[[ir.Expr], Interval]], Interval | None]
"""What the caller knows of an integer expression, given a way to ask for the ranges of its operands."""

_Facts: TypeAlias = dict[Variable, Interval]
_State: TypeAlias = _Facts | None
"""The ranges of variables at one point, where they differ from the defaults. It is None in unreachable code."""

_NOT_AN_INTEGER = Interval.of_type(INT64)
_LARGEST = {Register.BLOCK_SIZE: MAX_BLOCK, Register.GRID_SIZE: MAX_GRID}
_COUNTED_BY = {Register.THREAD_INDEX: Register.BLOCK_SIZE, Register.BLOCK_INDEX: Register.GRID_SIZE}


@dataclass(eq=False, slots=True)
class _Exits:
    """The states in which control has left a loop's body or a switch early."""

    breaks: _State = None
    continues: _State = None
    is_loop: bool = True


class Ranges:
    """`results` remembers what callees return, and may be shared between functions."""

    def __init__(
        self, function: Function, known: Known | None = None, results: dict[Function, Interval | None] | None = None
    ) -> None:
        self._known = known
        nodes = nodes_of(function)
        self._untracked = aliased_variables(nodes)
        self._assigned = assigned_variables(nodes)
        self._results = {} if results is None else results
        self._results.setdefault(function, None)
        self._defaults: _Facts = {}
        self._values: dict[int, Interval] = {}
        self._exact: dict[int, Interval] = {}
        self._loop_heads: dict[int, _State] = {}
        self._exits: list[_Exits] = []
        self._returned: Interval | None = None
        self._state: _State = {}
        self._kept: list[ir.Node] = nodes  # The tables are keyed by `id`, so their nodes must stay alive.
        if function.body:
            self._run(function.body)
        self._results[function] = self._returned

    def of(self, expression: ir.Expr) -> Interval:
        """The range of an expression. One that is unreachable, or not in the function, is evaluated by itself."""
        if id(expression) not in self._values:
            self._kept.append(expression)
            self._state = {}
            known, self._values = self._values, {}
            known_exact, self._exact = self._exact, {}
            self._evaluate(expression)
            found, found_exact = self._values, self._exact
            self._values, self._exact = known, known_exact
            for key, interval in found.items():
                known.setdefault(key, interval)
            for key, interval in found_exact.items():
                known_exact.setdefault(key, interval)
        return self._values.get(id(expression), _whole(expression.type))

    def exact(self, operation: ir.Expr) -> Interval:
        """The range of a Unary, Binary, Update or Convert before it wraps."""
        wrapped = self.of(operation)
        return self._exact.get(id(operation), wrapped)

    # Statements

    def _run(self, statement: ir.Stmt) -> None:
        match statement:
            case ir.Block():
                self._run_scope(statement.statements)
            case ir.Label():
                self._state = {}
            case _ if self._state is None:
                pass
            case ir.Declare():
                self._declare(statement)
            case ir.Evaluate():
                self._evaluate(statement.expression)
            case ir.If():
                self._state, otherwise = self._branch(statement.condition)
                self._run_if_reached(statement.then)
                then, self._state = self._state, otherwise
                if statement.otherwise:
                    self._run_if_reached(statement.otherwise)
                self._state = self._join(then, self._state)
            case ir.While() | ir.DoWhile() | ir.For():
                self._run_loop(statement)
            case ir.Switch():
                self._run_switch(statement)
            case ir.Break():
                self._exits[-1].breaks, self._state = self._join(self._exits[-1].breaks, self._state), None
            case ir.Continue():
                loop = next(exits for exits in reversed(self._exits) if exits.is_loop)
                loop.continues, self._state = self._join(loop.continues, self._state), None
            case ir.Return(ir.Expr() as value):
                result = self._evaluate(value)
                self._returned, self._state = result.union(self._returned or result), None
            case ir.Return() | ir.Goto() | ir.Trap():
                self._state = None

    def _run_if_reached(self, block: ir.Block) -> None:
        if self._state is not None:
            self._run(block)

    def _run_scope(self, statements: tuple[ir.Stmt, ...]) -> None:
        for statement in statements:
            if self._state is not None or isinstance(statement, ir.Label):
                self._run(statement)
        self._forget(statements)

    def _forget(self, statements: tuple[ir.Stmt, ...]) -> None:
        for statement in statements:
            if self._state and isinstance(statement, ir.Declare):
                self._state.pop(statement.variable, None)

    def _declare(self, declaration: ir.Declare) -> None:
        variable = declaration.variable
        value = self._evaluate(declaration.value) if declaration.value else None
        if self._state:
            self._state.pop(variable, None)
        if value and variable in self._assigned:
            self._set(variable, value)
        elif value and self._is_tracked(variable):
            self._defaults[variable] = value.union(self._defaults.get(variable, value))

    def _run_loop(self, loop: Loop) -> None:
        setup, steps = (loop.setup, loop.steps) if isinstance(loop, ir.For) else ((), ())
        for statement in setup:
            self._run(statement)
        # Starting from where it settled last time keeps nested loops from costing exponential time.
        head = self._join(self._state, self._loop_heads.get(id(loop)))
        while head is not None:
            self._state, done, exits = dict(head), None, _Exits()
            if loop.condition and not isinstance(loop, ir.DoWhile):
                self._state, done = self._branch(loop.condition)
            self._exits.append(exits)
            self._run_if_reached(loop.body)
            self._exits.pop()
            self._state = self._join(self._state, exits.continues)
            for step in steps:
                self._evaluate(step)
            if isinstance(loop, ir.DoWhile):
                self._state, done = self._branch(loop.condition)
            grown = self._widen(head, self._state)
            if grown == head:
                self._loop_heads[id(loop)], self._state = head, self._join(done, exits.breaks)
                break
            head = grown
        self._forget(setup)

    def _run_switch(self, switch: ir.Switch) -> None:
        self._evaluate(switch.value)
        entry = self._state
        exits = _Exits(None if any(case.is_default for case in switch.cases) else entry, is_loop=False)
        self._exits.append(exits)
        for case in switch.cases:
            self._state = None if entry is None else dict(entry)
            self._run_scope(case.statements)
        self._exits.pop()
        self._state = exits.breaks

    # States

    def _is_tracked(self, variable: Variable) -> bool:
        return is_integer(variable.type) and variable not in self._untracked

    def _get(self, facts: _State, variable: Variable) -> Interval:
        return (facts or {}).get(variable) or self._defaults.get(variable) or _whole(variable.type)

    def _set(self, variable: Variable, value: Interval) -> None:
        if self._state is not None and self._is_tracked(variable):
            self._state[variable] = value

    def _join(self, first: _State, second: _State) -> _State:
        if first is None or second is None:
            either = second if first is None else first
            return None if either is None else dict(either)
        return {
            variable: value if value is second[variable] else value.union(second[variable])
            for variable, value in first.items()
            if variable in second
        }

    def _widen(self, head: _Facts, end: _State) -> _Facts:
        if end is None:
            return head
        return {
            variable: value.widened(end[variable], _scalar(variable.type))
            for variable, value in head.items()
            if variable in end
        }

    # Conditions

    def _branch(self, condition: ir.Expr) -> tuple[_State, _State]:
        """Evaluates a condition. Returns the states in which it holds and in which it does not."""
        match condition:
            case _ if self._state is None:
                return None, None
            case ir.Literal():
                return (self._state, None) if condition.value else (None, self._state)
            case ir.Unary(_, UnaryOp.NOT, operand):
                holds, fails = self._branch(operand)
                return fails, holds
            case ir.Binary(_, Op.AND_THEN, left, right):
                self._state, skipped = self._branch(left)
                holds, fails = self._branch(right)
                return holds, self._join(skipped, fails)
            case ir.Binary(_, Op.OR_ELSE, left, right):
                skipped, self._state = self._branch(left)
                holds, fails = self._branch(right)
                return self._join(skipped, holds), fails
            case ir.Binary(_, op, left, right) if op in ir.COMPARISONS and is_integer(left.type):
                first, second = self._evaluate(left), self._evaluate(right)
                if_true = self._assuming(op, left, first, right, second)
                return if_true, self._assuming(NEGATED[op], left, first, right, second)
        self._evaluate(condition)
        return self._join(self._state, None), self._state

    def _assuming(self, op: Op, left: ir.Expr, first: Interval, right: ir.Expr, second: Interval) -> _State:
        new_first, new_second = satisfying(op, first, second), satisfying(MIRRORED[op], second, first)
        if self._state is None or new_first is None or new_second is None:
            return None
        facts = dict(self._state)
        if (variable := self._variable_in(left)) and not (variable in self._assigned and _may_assign(right)):
            facts[variable] = new_first
        if variable := self._variable_in(right):
            facts[variable] = new_second
        return facts

    def _variable_in(self, expression: ir.Expr) -> Variable | None:
        """The variable whose value the expression has."""
        while isinstance(expression, ir.Convert) and is_integer(expression.operand.type):
            if not self._exact[id(expression)].fits(_scalar(expression.type)):
                return None
            expression = expression.operand
        if isinstance(expression, ir.Update) and expression.spelling is not ir.Spelling.POSTFIX:
            expression = expression.target
        return (
            expression.variable if isinstance(expression, ir.Name) and self._is_tracked(expression.variable) else None
        )

    # Expressions

    def _evaluate(self, expression: ir.Expr) -> Interval:
        if self._state is None:
            return _whole(expression.type)
        value = self._compute(expression)
        if value is None or not is_integer(expression.type):
            value = _whole(expression.type)
        if self._known and is_integer(expression.type) and (known := self._known(expression, self._so_far)):
            value = value.intersection(known) or value
            exact = self._exact.get(id(expression))
            if exact and exact.fits(_scalar(expression.type)):
                self._exact[id(expression)] = exact.intersection(known) or exact
        _record(self._values, expression, value)
        return value

    def _so_far(self, operand: ir.Expr) -> Interval:
        return self._values.get(id(operand)) or _whole(operand.type)

    def _compute(self, node: ir.Expr) -> Interval | None:
        match node:
            case ir.Name():
                return self._get(self._state, node.variable)
            case ir.Literal(type, value) | ir.ConstantName(type, Constant(value=value)):
                return Interval(int(value), int(value)) if is_integer(type) else None
            case ir.Binary(_, Op.AND_THEN | Op.OR_ELSE):
                self._state = self._join(*self._branch(node))
                return None
            case ir.Binary():
                left, right = self._evaluate(node.left), self._evaluate(node.right)
                return self._operate(node, node.op, left, right, node.type, node.wraps)
            case ir.Unary():
                start = -1 if node.op is UnaryOp.COMPLEMENT else 0
                operand = self._evaluate(node.operand)
                wraps = node.wraps or node.op is UnaryOp.COMPLEMENT
                return self._operate(node, Op.SUBTRACT, Interval(start, start), operand, node.type, wraps)
            case ir.Convert():
                operand = self._evaluate(node.operand)
                if not is_integer(node.type) or not (is_integer(node.operand.type) or node.operand.type is BOOL):
                    return None
                _record(self._exact, node, operand)
                return operand.as_type(_scalar(node.type), node.wraps)
            case ir.Select():
                return self._select(node)
            case ir.Assign():
                self._evaluate(node.target)
                assigned = self._evaluate(node.value)
                if isinstance(node.target, ir.Name):
                    self._set(node.target.variable, assigned)
                return assigned
            case ir.Update():
                return self._update(node)
            case ir.Sequence():
                for step in node.steps:
                    self._run(step)
                return self._evaluate(node.value)
        operands = [self._evaluate(child) for child in children(node) if isinstance(child, ir.Expr)]
        return self._leaf(node, operands)

    def _leaf(self, node: ir.Expr, operands: list[Interval]) -> Interval | None:
        match node:
            case ir.Position(_, register, axis):
                return _position_range(register, axis)
            case ir.Extent(_, ir.GlobalName(_, Global(shape=tuple() as shape)), axis):
                return Interval(shape[axis], shape[axis])
            case ir.Extent():
                return Interval(0, INT32.maximum)
            case ir.Intrinsic(_, builtin) if builtin.name in ("min", "max") and is_integer(node.type):
                choose = min if builtin.name == "min" else max
                return Interval(choose(value.low for value in operands), choose(value.high for value in operands))
            case ir.Call(_, callee) if is_integer(node.type):
                if callee not in self._results:
                    Ranges(callee, self._known, self._results)
                return self._results[callee]
        return None

    def _operate(
        self, node: ir.Expr, op: Op, left: Interval, right: Interval, type: Type, wraps: bool
    ) -> Interval | None:
        if not is_integer(type):
            return None
        exact = exact_result(op, left, right, _scalar(type))
        _record(self._exact, node, exact)
        return exact.as_type(_scalar(type), wraps and op is not Op.DIVIDE)

    def _select(self, select: ir.Select) -> Interval | None:
        result, end = None, None
        for state, arm in zip(self._branch(select.condition), (select.if_true, select.if_false), strict=True):
            if state is not None:
                self._state = state
                value = self._evaluate(arm)
                result, end = value.union(result or value), self._join(end, self._state)
        self._state = end
        return result

    def _update(self, update: ir.Update) -> Interval | None:
        old, value = self._evaluate(update.target), self._evaluate(update.value)
        if not is_integer(update.type):
            return None
        operation_type, type = update.operation_type, _scalar(update.type)
        operand = old.as_type(operation_type, True)
        result = self._operate(update, update.op, operand, value, operation_type, update.wraps)
        new = result.as_type(type, wraps=True) if result else _whole(type)
        if isinstance(update.target, ir.Name):
            self._set(update.target.variable, new)
        return old if update.spelling is ir.Spelling.POSTFIX else new


def _position_range(register: Register, axis: int) -> Interval:
    if register in _COUNTED_BY:
        return Interval(0, _LARGEST[_COUNTED_BY[register]][axis] - 1)
    return Interval(1, _LARGEST[register][axis])


def _record(table: dict[int, Interval], node: ir.Expr, value: Interval) -> None:
    known = table.get(id(node))
    table[id(node)] = value.union(known) if known else value


def _may_assign(expression: ir.Expr) -> bool:
    return any(isinstance(node, ir.Assign | ir.Update) for node in walk(expression))


def _scalar(type: Type) -> Scalar:
    assert isinstance(type, Scalar)
    return type


def _whole(type: Type) -> Interval:
    return Interval.of_type(type) if isinstance(type, Scalar) and not type.is_float else _NOT_AN_INTEGER
