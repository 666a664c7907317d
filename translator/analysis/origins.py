"""What each integer is made from: positions and counters, parameters too, or loaded data."""

from __future__ import annotations

from collections import defaultdict
from enum import IntEnum
from typing import NamedTuple

from translator.analysis.operands import aliased_variables, assigned_variables, variable_of
from translator.ir import nodes as ir
from translator.ir.builtins.row import Effect
from translator.ir.nodes import Op, Register
from translator.ir.symbols import Constant, Function, Variable
from translator.ir.types import Scalar, StructType
from translator.ir.walk import children, walk

_LARGE = 1 << 15


class Origin(IntEnum):
    """Each takes in those before it."""

    POSITION = 0
    """Sums of thread positions, lengths, loop counters and small constants."""
    SUM = 1
    """Parameters too, and small multiples of the above."""
    PRODUCT = 2
    """Any arithmetic on those."""
    DATA = 3
    """Loaded data, floats, or a product with a large odd constant, which marks a hash."""


class _Fact(NamedTuple):
    origin: Origin = Origin.POSITION
    varies: bool = False
    """It depends on the thread's position or on a loop counter."""

    def __or__(self, other: _Fact) -> _Fact:
        return _Fact(max(self.origin, other.origin), self.varies or other.varies)


_DATA = _Fact(Origin.DATA, varies=True)


class Origins:
    """A helper's parameter has the origins of all the arguments that it is ever given."""

    def __init__(self, nodes: dict[Function, list[ir.Node]]) -> None:
        self._facts: dict[Variable | Function, _Fact] = defaultdict(_Fact)
        self._known: dict[int, _Fact] = {}
        self._users: dict[Variable | Function, set[int]] = defaultdict(set)
        self._definitions: list[tuple[Variable | Function, ir.Expr]] = []
        for function, body in nodes.items():
            self._scan(function, body)
        pending = set(range(len(self._definitions)))
        while pending:
            batch, pending = sorted(pending), set()
            for self._current in batch:
                defined, value = self._definitions[self._current]
                self._known.clear()
                if (fact := self._facts[defined] | self._fact(value)) != self._facts[defined]:
                    self._facts[defined] = fact
                    pending |= self._users[defined]
        self._known.clear()

    def of(self, expression: ir.Expr) -> Origin:
        return self._fact(expression).origin

    def varies(self, node: ir.Node) -> bool:
        return isinstance(node, ir.Expr) and self._fact(node).varies

    def _scan(self, function: Function, nodes: list[ir.Node]) -> None:
        self._current = 0
        if function.is_kernel:
            self._facts.update(dict.fromkeys(function.parameters, _Fact(Origin.SUM)))
        if not function.body:
            self._facts[function] = _DATA
        counters: set[Variable] = set()
        for node in nodes:
            match node:
                case ir.Declare(variable, ir.Expr() as value):
                    self._definitions.append((variable, value))
                case ir.Assign() | ir.Update() if target := variable_of(node.target):
                    self._definitions.append((target, node.value if isinstance(node, ir.Assign) else node))
                case ir.Return(ir.Expr() as value):
                    self._definitions.append((function, value))
                case ir.Call():
                    self._definitions += zip(node.function.parameters, node.arguments, strict=True)
                case ir.While() | ir.DoWhile() | ir.For():
                    counters.update(name.variable for name, _ in loop_counters(node))
        for variable in assigned_variables(nodes):
            self._facts[variable] |= _Fact(varies=True) if variable in counters else _Fact(Origin.PRODUCT)
        self._facts.update(dict.fromkeys(aliased_variables(nodes), _DATA))

    def _fact(self, node: ir.Expr) -> _Fact:
        if id(node) not in self._known:
            is_tracked = node.type.is_integer if isinstance(node.type, Scalar) else isinstance(node.type, StructType)
            self._known[id(node)] = self._compute(node) if is_tracked else _DATA
        return self._known[id(node)]

    def _compute(self, node: ir.Expr) -> _Fact:
        match node:
            case ir.Literal(_, value) | ir.ConstantName(_, Constant(value=value)):
                return _Fact(Origin.POSITION if abs(value) < _LARGE else Origin.PRODUCT)
            case ir.Extent() | ir.Zero():
                return _Fact()
            case ir.Position():
                return _Fact(varies=node.register in (Register.THREAD_INDEX, Register.BLOCK_INDEX))
            case ir.Name(_, defined) | ir.Call(_, defined):
                self._users[defined].add(self._current)
                return self._facts[defined]
            case ir.Binary(_, op, left, right) | ir.Update(_, left, op, right):
                fact = self._fact(left) | self._fact(right)
                if op in (Op.MULTIPLY, Op.SHIFT_LEFT) and not is_position(node):
                    return fact | _Fact(_product_origin(op, left, right, fact.origin))
                return fact
            case ir.Select():
                return self._fact(node.if_true) | self._fact(node.if_false)
            case ir.Assign(_, target) if variable_of(target):
                return self._fact(target)
            case ir.Assign() | ir.Sequence():
                return self._fact(node.value)
            case ir.Intrinsic() if node.builtin.effect is not Effect.PURE:
                return _DATA
            case ir.Unary() | ir.Convert() | ir.Member() | ir.MakeStruct() | ir.Intrinsic():
                fact = _Fact()
                for child in children(node):
                    fact |= self._fact(child) if isinstance(child, ir.Expr) else _DATA
                return fact
        return _DATA


def _product_origin(op: Op, left: ir.Expr, right: ir.Expr, operands: Origin) -> Origin:
    factors = [value for value in (_constant(left), _constant(right)) if value is not None]
    if op is Op.MULTIPLY and any(abs(factor) >= _LARGE and factor % 2 for factor in factors):
        return Origin.DATA
    is_small_multiple = op is Op.MULTIPLY and factors and operands is Origin.POSITION
    return Origin.SUM if is_small_multiple else Origin.PRODUCT


def _constant(node: ir.Expr) -> int | None:
    match _unconverted(node):
        case ir.Literal(_, int() as value) | ir.ConstantName(_, Constant(value=int() as value)):
            return value
    return None


def _unconverted(node: ir.Expr) -> ir.Expr:
    while isinstance(node, ir.Convert):
        node = node.operand
    return node


def is_position(node: ir.Expr) -> bool:
    """Whether this is the thread's place in the whole grid, its block's first place, or the grid's width."""
    if not isinstance(node, ir.Binary):
        return False
    left, right = _unconverted(node.left), _unconverted(node.right)
    if node.op is Op.ADD:
        thread, start = (left, right) if isinstance(left, ir.Position) else (right, left)
        is_product = isinstance(start, ir.Binary) and start.op is Op.MULTIPLY
        return isinstance(thread, ir.Position) and is_product and is_position(start)
    if node.op is Op.MULTIPLY and isinstance(left, ir.Position) and isinstance(right, ir.Position):
        return left.axis == right.axis and [left.register, right.register].count(Register.BLOCK_SIZE) == 1
    return False


def loop_counters(loop: ir.While | ir.DoWhile | ir.For) -> list[tuple[ir.Name, ir.Expr]]:
    """The variables that the loop both changes and compares in its condition, each with its bound."""
    compared: list[tuple[ir.Name, ir.Expr]] = []
    for node in walk(loop.condition) if loop.condition else ():
        if isinstance(node, ir.Binary) and node.op in ir.COMPARISONS:
            for side, bound in ((node.left, node.right), (node.right, node.left)):
                side = _unconverted(side.target if isinstance(side, ir.Update) else side)
                if isinstance(side, ir.Binary) and side.op in (Op.ADD, Op.SUBTRACT):
                    side = _unconverted(side.left)
                if isinstance(side, ir.Name):
                    compared.append((side, bound))
    if not compared:
        return []
    changing = [loop.condition, *loop.steps] if isinstance(loop, ir.For) and loop.steps else [loop]
    changed = assigned_variables([node for part in changing if part for node in walk(part)])
    return [(name, bound) for name, bound in compared if name.variable in changed]
