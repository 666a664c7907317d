"""Uses ranges to make integer code plain: 32 bits where they suffice, and C's own operators where they agree.

    long long k = 0;                             int k = 0;
    while (k < 256)                              while (k < 256)
        a[wrap_index(floor_div(k, 2), n)] = 0;       a[k / 2] = 0;

`narrow` keeps the meaning for every launch. `assume_small` also assumes that sizes are small, and returns the
conditions that a launch must meet. Both choose the new types here, and rewrite the code with `narrow_function.py`.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from translator.analysis.dependence import Definitions, Via, nodes_of
from translator.analysis.intervals import Interval
from translator.analysis.loops import Loop
from translator.analysis.operands import aliased_variables, assigned_variables
from translator.analysis.ranges import Known, Ranges
from translator.analysis.row_ranges import row_range
from translator.analysis.sizes import sizing_variables
from translator.ir import nodes as ir
from translator.ir import plan, walk
from translator.ir.nodes import Op, Register
from translator.ir.reach import Reach
from translator.ir.symbols import Function, Variable
from translator.ir.types import INT32, INT64
from translator.passes.narrow_function import Narrower, decided, is_plain_integer, is_wide

_SMALL = Interval(0, 1 << 30)
"""A position below a small bound stays within int32 when a small step is added to it."""

_SIGN_SENSITIVE = ("wrap_index", "floor_div", "floor_mod")


def narrow(functions: Sequence[Function]) -> None:
    """Rewrites kernels and all that they call, which are listed callees first."""
    parameters: dict[Variable, Interval] = {}
    passed: dict[Variable, list[Interval]] = defaultdict(list)
    results: dict[Function, Interval | None] = {}
    variables: dict[Variable, Variable] = {}
    analyses = {}

    def known(node: ir.Expr, of: Callable[[ir.Expr], Interval]) -> Interval | None:
        return parameters.get(node.variable) if isinstance(node, ir.Name) else row_range(node, of)

    for function in reversed(functions):
        nodes = nodes_of(function)
        is_recursive = any(isinstance(node, ir.Call) and node.function is function for node in nodes)
        for parameter in set(function.parameters) - assigned_variables(nodes):
            if passed[parameter] and not is_recursive:
                parameters[parameter] = _union(passed[parameter])
        ranges = analyses[function] = _analyse(function, known, results)
        for call in [node for node in nodes_of(function) if isinstance(node, ir.Call)]:
            for parameter, argument in zip(call.function.parameters, call.arguments, strict=True):
                passed[parameter] += [ranges.of(argument)] if is_plain_integer(parameter.type) else []
        variables |= _narrow_variables(function, ranges, {each: passed[each] for each in function.parameters})
    for function, ranges in analyses.items():
        function.parameters = [variables.get(parameter, parameter) for parameter in function.parameters]
        returned = [ranges.of(node.value) for node in nodes_of(function) if isinstance(node, ir.Return) and node.value]
        if is_wide(function.result) and all(values.fits(INT32) for values in returned):
            function.result = INT32
    for function, ranges in analyses.items():
        function.body = function.body and Narrower(function, ranges, variables).rewrite(function.body)


def _union(intervals: Sequence[Interval]) -> Interval:
    return Interval(min(values.low for values in intervals), max(values.high for values in intervals))


def _analyse(function: Function, known: Known, results: dict[Function, Interval | None]) -> Ranges:
    """Returns the function's ranges, after simplifying the loops whose direction those ranges decide.

    Such a loop tests `step > 0 ? i < n : i > n`. Once only one arm is left, it bounds the counter in the next round.
    """
    while True:
        ranges = Ranges(function, known, results)

        def settle(node: ir.Node, ranges: Ranges = ranges) -> ir.Node:
            match node:
                case ir.For(_, ir.Select() as test) if (holds := decided(test.condition, ranges)) is not None:
                    node = replace(node, condition=test.if_true if holds else test.if_false)
            return node if isinstance(node, ir.Expr) else walk.map_children(node, settle)

        body, function.body = function.body, function.body and walk.map_children(function.body, settle)
        if function.body is body:
            return ranges


def _narrow_variables(
    function: Function, ranges: Ranges, parameters: dict[Variable, list[Interval]]
) -> dict[Variable, Variable]:
    """Maps each 64-bit variable whose values fit int32 to its replacement.

    `parameters` holds the ranges of each parameter's arguments. A parameter with no known argument keeps its type.
    """
    nodes = nodes_of(function)
    held = defaultdict(list, {parameter: list(values) for parameter, values in parameters.items()})
    for holder, value, via in Definitions({function: nodes}).made(Via.DECLARATION | Via.ASSIGNMENT | Via.UPDATE):
        if isinstance(holder, Variable) and is_wide(holder.type):
            held[holder].append(ranges.exact(value) if via is Via.UPDATE else ranges.of(value))
    fixed = aliased_variables(nodes) | {parameter for parameter, values in parameters.items() if not values}
    return {
        variable: replace(variable, type=INT32)
        for variable, values in held.items()
        if is_wide(variable.type) and variable not in fixed and _fits(_union(values), variable)
    }


def _fits(values: Interval, variable: Variable) -> bool:
    return values.fits(INT32) and (variable.type is INT64 or values.low >= 0)


def assume_small(kernel: Function) -> tuple[Function, tuple[plan.Condition, ...]]:
    """A kernel with the same parameters, for launches small enough for 32 bits, and the conditions for that."""
    nodes = nodes_of(kernel)
    if not (before := _weight(nodes)):
        return kernel, ()
    assumptions = _Assumptions(kernel, nodes)
    small = replace(kernel)
    ranges = _analyse(small, assumptions.known, {})
    variables = _narrow_variables(small, ranges, {parameter: [] for parameter in kernel.parameters})
    small.body = small.body and Narrower(small, ranges, variables, assumptions.parameters).rewrite(small.body)
    return (small, assumptions.conditions()) if _weight(nodes_of(small)) < before else (kernel, ())


def _weight(nodes: Collection[ir.Node]) -> int:
    """Counts the 64-bit operations and the sign-sensitive built-ins, which narrowing might remove."""
    operations = [node for node in nodes if isinstance(node, ir.Binary | ir.Update | ir.Intrinsic)]
    operands = [node.left if isinstance(node, ir.Binary) else node for node in operations]
    rows = [node for node in nodes if isinstance(node, ir.Intrinsic) and node.builtin.name in _SIGN_SENSITIVE]
    return sum(is_wide(operand.type) for operand in operands) + len(rows)


class _Assumptions:
    """What is assumed small: the number of threads along x, parameters in indices, and extents that may bound loops."""

    def __init__(self, kernel: Function, nodes: list[ir.Node]) -> None:
        self._numbers = {parameter: number for number, parameter in enumerate(kernel.parameters)}
        definitions = Definitions({kernel: nodes})
        fixed = self._numbers.keys() - definitions.unstable
        sizes = sizing_variables({function: nodes_of(function) for function in Reach([kernel]).functions})
        self.parameters = {parameter for parameter in fixed & sizes if is_plain_integer(parameter.type)}
        self._values = definitions.stable_values
        has_loop = any(isinstance(node, Loop) for node in nodes)
        self._extents = {
            (node.array.variable, node.axis)
            for node in nodes
            if has_loop
            and isinstance(node, ir.Extent)
            and isinstance(node.array, ir.Name)
            and node.array.variable in fixed
        }

    def known(self, node: ir.Expr, of: Callable[[ir.Expr], Interval]) -> Interval | None:
        match node:
            case ir.Name(_, variable) if variable in self.parameters:
                return _SMALL
            case ir.Extent(_, ir.Name(_, variable), axis) if (variable, axis) in self._extents:
                return _SMALL
            case ir.Binary(_, Op.MULTIPLY, left, right):
                factors = {self._register(left), self._register(right)}
                if factors in ({Register.BLOCK_SIZE, Register.BLOCK_INDEX}, {Register.BLOCK_SIZE, Register.GRID_SIZE}):
                    return _SMALL
        return row_range(node, of)

    def _register(self, node: ir.Expr) -> Register | None:
        """The register that a value is a copy of, if it is one along x."""
        while (isinstance(node, ir.Convert) and is_wide(node.type)) or (
            isinstance(node, ir.Name) and node.variable in self._values
        ):
            node = node.operand if isinstance(node, ir.Convert) else self._values[node.variable]
        return node.register if isinstance(node, ir.Position) and node.axis == 0 else None

    def conditions(self) -> tuple[plan.Condition, ...]:
        arguments = [
            plan.Argument(number) for number in sorted(self._numbers[parameter] for parameter in self.parameters)
        ]
        extents = [
            plan.ArrayExtent(*key) for key in sorted((self._numbers[array], axis) for array, axis in self._extents)
        ]
        threads = plan.Apply(plan.TermOp.MULTIPLY, plan.GridSize(0), plan.BlockSize(0))
        terms: list[plan.Term] = [threads, *arguments, *extents]
        bounds: list[tuple[plan.Term, plan.Term]] = [(term, _SMALL.high) for term in terms]
        bounds += [(_SMALL.low, argument) for argument in arguments]
        return tuple(plan.Holds(plan.Apply(plan.TermOp.LESS_EQUAL, *bound)) for bound in bounds)
