"""Classifies each integer by what it is computed from, to tell index arithmetic from hashing.

threadIdx.x + 1      POSITION
i + offset           SUM, where `offset` is a parameter of the kernel
y * width            PRODUCT
data[i] + 1          DATA
"""

from __future__ import annotations

from enum import IntEnum
from typing import NamedTuple

from translator.analysis import indices
from translator.analysis.dependence import Definitions, Facts, Via
from translator.analysis.loops import Loop, compared_counters
from translator.analysis.operands import aliased_variables, assigned_variables, variable_of
from translator.ir import nodes as ir
from translator.ir import query, walk
from translator.ir.builtins.row import Effect
from translator.ir.symbols import Constant, Function
from translator.ir.types import Scalar, StructType

_LARGE = 1 << 15


class Origin(IntEnum):
    """The classes of integers. Each class may also use everything that the classes before it use."""

    POSITION = 0
    """Sums of thread positions, lengths, loop counters and small constants."""
    SUM = 1
    """Sums that also hold kernel parameters, or small multiples of positions."""
    PRODUCT = 2
    """Any other arithmetic on positions and parameters."""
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
        self._facts = Facts(_Fact())
        self._known: dict[int, _Fact] = {}
        for function, body in nodes.items():
            self._seed(function, body)
        self._facts.propagate(Definitions(nodes).made(Via.COPY | Via.UPDATE | Via.FIELD), self._fresh_fact)
        self._known.clear()

    def of(self, expression: ir.Expr) -> Origin:
        return self._fact(expression).origin

    def varies(self, node: ir.Node) -> bool:
        return isinstance(node, ir.Expr) and self._fact(node).varies

    def _seed(self, function: Function, nodes: list[ir.Node]) -> None:
        """Records the facts that do not follow from definitions."""
        for parameter in function.parameters if function.is_kernel else ():
            self._facts.add(parameter, _Fact(Origin.SUM))
        if not function.body:
            self._facts.add(function, _DATA)
        counters = {name.variable for node in nodes if isinstance(node, Loop) for name, _ in compared_counters(node)}
        for variable in assigned_variables(nodes):
            self._facts.add(variable, _Fact(varies=True) if variable in counters else _Fact(Origin.PRODUCT))
        for variable in aliased_variables(nodes):
            self._facts.add(variable, _DATA)

    def _fresh_fact(self, node: ir.Expr) -> _Fact:
        self._known.clear()  # The facts of variables are still growing.
        return self._fact(node)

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
                return _Fact(varies=node.register in indices.INDEX_REGISTERS)
            case ir.Name(_, defined) | ir.Call(_, defined):
                return self._facts[defined]
            case ir.Binary(_, op, left, right) | ir.Update(_, left, op, right):
                fact = self._fact(left) | self._fact(right)
                if op in (ir.Op.MULTIPLY, ir.Op.SHIFT_LEFT) and not indices.is_grid_position(node):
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
                for child in walk.children(node):
                    fact |= self._fact(child) if isinstance(child, ir.Expr) else _DATA
                return fact
        return _DATA


def _product_origin(op: ir.Op, left: ir.Expr, right: ir.Expr, operands: Origin) -> Origin:
    factors = [value for value in (_constant(left), _constant(right)) if value is not None]
    if op is ir.Op.MULTIPLY and any(abs(factor) >= _LARGE and factor % 2 for factor in factors):
        return Origin.DATA
    is_small_multiple = op is ir.Op.MULTIPLY and factors and operands is Origin.POSITION
    return Origin.SUM if is_small_multiple else Origin.PRODUCT


def _constant(node: ir.Expr) -> int | None:
    match query.without_conversions(node):
        case ir.Literal(_, int() as value) | ir.ConstantName(_, Constant(value=int() as value)):
            return value
    return None
