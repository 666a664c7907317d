"""Finds index arithmetic, which is assumed not to overflow and so is printed as plain `+` and `*`.

    a[y * width + x]           Both operations are index arithmetic.
    a[data[i] + y * width]     Only the product is: the sum takes loaded data.
    table[i * seed & 7]        None is: a hash is meant to wrap.

An operation must meet two conditions. It is computed from thread positions, lengths, parameters, constants and loop
counters, which `origins.py` works out. And it is *wanted*: its value flows into an index, a loop's counter or a guard
on one of those. This file follows that flow backward from each use.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from translator.analysis.indices import index_operands, is_grid_position
from translator.analysis.loops import compared_counters
from translator.analysis.origins import Origin, Origins
from translator.ir import nodes as ir
from translator.ir.fold import constant_value
from translator.ir.symbols import Function, Variable
from translator.ir.types import Scalar
from translator.ir.walk import children, walk

_PASSING = ir.OVERFLOWING | {ir.Op.DIVIDE, ir.Op.SHIFT_LEFT}


@dataclass(eq=False, slots=True)
class _Web:
    """The definitions that reach some reads of a variable. A variable reused for a new purpose gets a new web."""

    definitions: list[ir.Expr] = field(default_factory=list)
    reads: int = 0


class IndexArithmetic:
    def __init__(self, nodes: dict[Function, list[ir.Node]]) -> None:
        self._origins = Origins(nodes)
        self._wanted: set[int] = set()
        self._webs: dict[int, _Web] = {}
        self._current: dict[Variable, _Web] = defaultdict(_Web)
        self._wanted_variables: set[Variable] = set()
        self._returns: dict[Function, list[ir.Expr]] = defaultdict(list)
        self._unwanted_calls: Counter[Function] = Counter()
        self._comparisons: list[ir.Binary] = []
        seeds: list[ir.Expr] = []
        for function, body in nodes.items():
            seeds += self._scan(function, body)
        for function in nodes:
            if function.body:
                self._build_webs(function.body)
        self._want(seeds)
        for _ in range(2):  # A loop's bound may be what makes another comparison a guard.
            self._want([side for comparison in self._comparisons for side in self._guarding_sides(comparison)])

    def includes(self, operation: ir.Expr) -> bool:
        return is_grid_position(operation) or (
            id(operation) in self._wanted and self._origins.of(operation) < Origin.DATA
        )

    def _scan(self, function: Function, nodes: list[ir.Node]) -> list[ir.Expr]:
        """Records the comparisons, calls and results. Returns the expressions that are wanted from the start."""
        seeds: list[ir.Expr] = []
        for node in nodes:
            match node:
                case ir.Binary():
                    if node.op in ir.COMPARISONS:
                        self._comparisons.append(node)
                case ir.Element() | ir.View() | ir.PointerOffset():
                    seeds += index_operands(node)
                case ir.While() | ir.DoWhile() | ir.For():
                    seeds += [name for name, bound in compared_counters(node) if constant_value(bound) != 0]
                case ir.Return(ir.Expr() as value):
                    self._returns[function].append(value)
                case ir.Call():
                    self._unwanted_calls[node.function] += 1
                    for parameter, argument in zip(node.function.parameters, node.arguments, strict=True):
                        self._current[parameter].definitions.append(argument)
        return seeds

    def _build_webs(self, node: ir.Node) -> None:
        """Ties each use of a variable to the assignments before it in the text."""
        match node:
            case ir.Name():
                self._webs[id(node)] = web = self._current[node.variable]
                web.reads += 1
            case ir.Declare(variable, ir.Expr() as value) | ir.Assign(_, ir.Name(_, variable), value):
                earlier_reads = self._current[variable].reads
                self._build_webs(value)
                if 0 < earlier_reads == self._current[variable].reads:
                    self._current[variable] = _Web()
                self._current[variable].definitions.append(value)
            case _:
                for child in children(node):
                    self._build_webs(child)
                if isinstance(node, ir.Update) and isinstance(node.target, ir.Name):
                    self._current[node.target.variable].definitions.append(node)

    def _want(self, pending: list[ir.Expr]) -> None:
        while pending:
            expression = pending.pop()
            if id(expression) not in self._wanted:
                self._wanted.add(id(expression))
                pending += self._serving(expression)

    def _serving(self, node: ir.Expr) -> list[ir.Expr]:
        """The expressions that are wanted if this one is."""
        match node:
            case ir.Name() if self._origins.of(node) < Origin.DATA and (web := self._webs.get(id(node))):
                self._wanted_variables.add(node.variable)
                definitions, web.definitions = web.definitions, []
                return definitions
            case ir.Binary(_, op, left, right) | ir.Update(_, left, op, right):
                if op in _PASSING:
                    return [left, right]
                if op is ir.Op.REMAINDER:
                    return [*self._unless_hashed([left], Origin.SUM), right]
                return self._unless_hashed([left, right], Origin.POSITION)
            case ir.Unary() | ir.Convert():
                return [node.operand]
            case ir.Select():
                return [node.if_true, node.if_false]
            case ir.Assign() | ir.Sequence():
                return [node.value]
            case ir.Intrinsic():
                is_clamp = node.builtin.name in ("min", "max", "wrap_index")
                return self._unless_hashed(list(node.arguments), Origin.PRODUCT if is_clamp else Origin.SUM)
            case ir.Call():
                self._unwanted_calls[node.function] -= 1
                return [] if self._unwanted_calls[node.function] else self._returns[node.function]
        return []

    def _unless_hashed(self, operands: list[ir.Expr], limit: Origin) -> list[ir.Expr]:
        return [operand for operand in operands if self._origins.of(operand) <= limit]

    def _guarding_sides(self, comparison: ir.Binary) -> list[ir.Expr]:
        sides = [comparison.left, comparison.right]
        if id(sides[0]) in self._wanted and id(sides[1]) in self._wanted:
            return []
        indices = [side for side in sides if self._is_index(side)]
        if not indices or _variables(sides[0]) & _variables(sides[1]):  # `i + k > i` asks whether it overflows.
            return []
        return indices + [side for side in sides if not self._origins.varies(side)]

    def _is_index(self, side: ir.Expr) -> bool:
        if self._origins.of(side) is Origin.DATA or not self._origins.varies(side):
            return False
        for node in walk(side):
            is_product = isinstance(node, ir.Binary) and node.op is ir.Op.MULTIPLY and not is_grid_position(node)
            if is_product and all(self._origins.varies(factor) for factor in children(node)):
                return False
        return all(variable in self._wanted_variables for variable in _variables(side))


def _variables(expression: ir.Expr) -> set[Variable]:
    """The scalar variables that an expression reads."""
    names = [node for node in walk(expression) if isinstance(node, ir.Name)]
    return {name.variable for name in names if isinstance(name.type, Scalar)}
