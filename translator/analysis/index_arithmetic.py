"""Finds index arithmetic, which is assumed not to overflow and so is printed as plain `+` and `*`.

    a[y * width + x]                 Both operations are index arithmetic.
    if (i + 1 < n - 1) a[i + 1]      So are all three here: the test guards the very value that is the index.
    a[data[i] + y * width]           Neither is, since the sum takes loaded data.
    h = i * seed; h &= 7; a[h]       The product is not: a hash is meant to wrap.

An operation must meet three conditions. `origins.py` allows its operands. Its value becomes an index, or is part of
the guard on one, through nothing but such operations. And no other use of the value suggests that it may overflow.
"""

from collections import defaultdict
from collections.abc import Hashable

from translator.analysis.dependence import Via
from translator.analysis.indices import index_operands, is_grid_position
from translator.analysis.origins import MOST_SOURCES, SMALL, Origins, is_authors, is_signed_arithmetic, keeps_value
from translator.analysis.reaching import Reaching
from translator.analysis.regions import Region, Regions
from translator.ir import nodes as ir
from translator.ir.fold import constant_value
from translator.ir.nodes import Op
from translator.ir.query import direct_operands, is_integer
from translator.ir.symbols import Function

_MOST_USES = 16
"""Further uses of one expression are not followed. They could only show more guards."""

_REDUCING_ROWS = ("floor_mod", "shift_left", "shift_right")
_ORDERINGS = ir.COMPARISONS - {Op.EQUAL, Op.NOT_EQUAL}


class IndexArithmetic:
    """No expression may stand in two places among the nodes."""

    def __init__(self, nodes: dict[Function, list[ir.Node]]) -> None:
        self._reaching = Reaching(nodes)
        self._origins = Origins(self._reaching)
        self._regions = Regions(nodes)
        self._numbers: dict[int, int] = {}
        self._numbering: dict[Hashable, int] = {}
        self._wanted: dict[int, set[Region]] = defaultdict(set)
        """For each expression that serves an index, the regions in which that index is used."""
        self._used_in: dict[Region, set[int]] = defaultdict(set)
        self._used_under: dict[Region, dict[int, ir.Expr]] = defaultdict(dict)
        """The values that serve an index in a region itself, and in it or any region inside it."""
        self._ended: set[int] = set()

        every = [node for body in nodes.values() for node in body]
        for node in every:
            for index in _indices_of(node):
                self._want(index, self._regions.of(node))
        comparisons = [node for node in every if isinstance(node, ir.Binary) and node.op in ir.COMPARISONS]
        comparisons = [comparison for comparison in comparisons if is_integer(comparison.left.type)]
        overflow_tests = [side for comparison in comparisons for side in self._tested_for_overflow(comparison)]
        for side, region in [found for comparison in comparisons for found in self._guarding_sides(comparison)]:
            self._want(side, region)
        self._end([*overflow_tests, *(each for node in every for each in self._reduced_by(node))], only_products=False)
        self._end(self._other_uses(every), only_products=True)

    def includes(self, operation: ir.Expr) -> bool:
        if is_grid_position(operation) and is_signed_arithmetic(operation):
            return True
        is_wanted = id(operation) in self._wanted and self._origins.of(operation) is not None
        return is_wanted and self._number(operation) not in self._ended

    # Values

    def _number(self, node: ir.Expr) -> int:
        """The same number for expressions that have the same value."""
        if id(node) not in self._numbers:
            self._numbers[id(node)] = self._numbering.setdefault(self._shape(node), len(self._numbering))
        return self._numbers[id(node)]

    def _shape(self, node: ir.Expr) -> Hashable:
        match node:
            case ir.Name():
                match self._reaching.sources(node):
                    case [ir.Declare(_, ir.Expr() as value)]:
                        return self._shape(value)
                return self._reaching.value_key(node) or id(node)
            case ir.Literal() | ir.ConstantName():
                return "constant", constant_value(node)
            case ir.Position() | ir.GlobalName():
                return node
            case ir.Convert() if keeps_value(node):
                return self._shape(node.operand)
            case ir.Binary():
                operands = [self._number(node.left), self._number(node.right)]
                return node.op, node.type, *(sorted(operands) if node.op in (Op.ADD, Op.MULTIPLY) else operands)
            case ir.Extent(_, whole, part) | ir.Member(_, whole, part) | ir.Unary(_, part, whole):
                return part, self._number(whole)
        return id(node)

    def _terms(self, node: ir.Expr, sign: int = 1) -> set[tuple[int, int]]:
        """The signed terms of a sum, leaving out small constants."""
        if isinstance(node, ir.Binary) and node.op in (Op.ADD, Op.SUBTRACT):
            return self._terms(node.left, sign) | self._terms(node.right, sign if node.op is Op.ADD else -sign)
        is_small = isinstance(node, ir.Literal | ir.ConstantName) and abs(constant_value(node) or 0) < SMALL
        return set() if is_small else {(sign, self._number(node))}

    def _inputs(self, node: ir.Expr) -> list[ir.Expr]:
        """The expressions that a value is a copy, a sum or a product of."""
        match node:
            case ir.Name():
                return [value for source in self._reaching.sources(node) for value in self._reaching.values(source)]
            case ir.Call() if is_authors(node.function):
                return self._reaching.definitions.of(node.function, Via.RESULT)
            case ir.Select():
                return [node.if_true, node.if_false]
            case ir.Assign() | ir.Sequence():
                return [node.value]
        if is_signed_arithmetic(node) or (isinstance(node, ir.Convert) and keeps_value(node)):
            return direct_operands(node)
        return []

    # From each index back to the operations that serve it

    def _want(self, start: ir.Expr, where: Region) -> None:
        pending = [(start, where)]
        while pending:
            node, region = pending.pop()
            earlier = self._wanted[id(node)]
            is_blocked = is_signed_arithmetic(node) and not self._origins.of(node)
            if len(earlier) > _MOST_USES or not earlier.isdisjoint(region.outward()):
                continue
            earlier.add(region)
            if is_blocked or len(inputs := self._inputs(node)) > MOST_SOURCES:
                continue
            self._record_use(node, region)
            is_choice = len(inputs) > 1 and not is_signed_arithmetic(node)
            pending += [(each, self._region_for(each, node, region, is_choice)) for each in inputs]

    def _record_use(self, node: ir.Expr, region: Region) -> None:
        number = self._number(node)
        self._used_in[region].add(number)
        for outer in region.outward():
            if number in self._used_under[outer]:
                break
            self._used_under[outer][number] = node

    def _region_for(self, value: ir.Expr, user: ir.Expr, region: Region, is_choice: bool) -> Region:
        """Where a value serves an index, given where its user does. One of a choice of values only sometimes does."""
        own = self._regions.of(value)
        if own.root is region.root:
            return region.part if is_choice else own.part if isinstance(user, ir.Call) else region
        # The value is an argument or a result of a helper.
        is_certain = isinstance(user, ir.Name) and region is region.root
        return own if is_certain else own.part

    # Guards

    def _guarding_sides(self, comparison: ir.Binary) -> list[tuple[ir.Expr, Region]]:
        """The sides of a comparison that controls the use of one of them as an index, each with that use's region."""
        found = []
        for region in self._regions.controlled_by(comparison):
            for side, bound in _both_orders(comparison):
                if (origin := self._origins.of(side)) and self._is_used_under(side, region, roughly=origin.varies):
                    found.append((side, region))
                    limit = self._origins.of(bound)
                    if origin.varies and limit and (region.repeats or not (limit.varies and limit.has_product)):
                        found.append((bound, region))
        return found

    def _is_used_under(self, side: ir.Expr, region: Region, *, roughly: bool) -> bool:
        """`roughly` also accepts some of the terms of an index, give or take a small constant."""
        used = self._used_under[region]
        if self._number(side) in used:
            return True
        terms = self._terms(side)
        return (
            roughly
            and all(number in used for _, number in terms)
            and any(terms <= self._terms(each) for each in used.values())
        )

    def _tested_for_overflow(self, comparison: ir.Binary) -> list[ir.Expr]:
        """The sides that are compared with their own operand, or with 0 when only overflow can make them negative."""
        found = []
        for side, other in _both_orders(comparison) if comparison.op in _ORDERINGS else ():
            if (limit := constant_value(other)) is not None:
                asks = limit <= 0 and (origin := self._origins.of(side)) and not origin.may_be_negative
                # `i > 0` and `i <= 0` have an everyday purpose: they set the first element apart.
                is_first = limit == 0 and (comparison.op in (Op.GREATER, Op.LESS_EQUAL)) == (side is comparison.left)
                found += [side] if asks and not is_first else []
            elif any(self._number(operand) == self._number(other) for operand in self._made_from(side)):
                found.append(side)
        return found

    def _made_from(self, node: ir.Expr) -> list[ir.Expr]:
        """The operands of the arithmetic that a side is, or that is the only value of its variable."""
        if isinstance(node, ir.Name) and len(values := self._inputs(node)) == 1:
            node = values[0]
        return direct_operands(node) if is_signed_arithmetic(node) else []

    # Uses that end it

    def _reduced_by(self, node: ir.Node) -> list[ir.Expr]:
        """What a mask, a remainder, a shift or a cast cuts down, and the results of a helper that serve no index."""
        match node:
            case ir.Binary(_, op, left, right) | ir.Update(_, left, op, right) if is_integer(node.type):
                if is_signed_arithmetic(node) or op is Op.DIVIDE:
                    return []
                return [left] if op is Op.REMAINDER or op in ir.SHIFTS else [left, right]
            case ir.Convert() if is_integer(node.type) and not keeps_value(node):
                return [node.operand]
            case ir.Intrinsic() if node.builtin.name in _REDUCING_ROWS:
                return [node.arguments[0]]
            case ir.Call() if id(node) not in self._wanted:
                return [node]
        return []

    def _other_uses(self, nodes: list[ir.Node]) -> list[ir.Expr]:
        """The reads that serve no index and no guard."""
        targets = {id(node.target) for node in nodes if isinstance(node, ir.Assign)}
        targets |= {
            id(each) for node in nodes if isinstance(node, ir.Call) and node.function.body for each in node.arguments
        }
        reads = [node for node in nodes if isinstance(node, ir.Name) and is_integer(node.type)]
        return [read for read in reads if id(read) not in self._wanted and id(read) not in targets]

    def _end(self, pending: list[ir.Expr], *, only_products: bool) -> None:
        """Ends all that flows into these values. One that is an index whenever it is computed is spared."""
        seen: set[int] = set()
        while pending:
            if id(node := pending.pop()) in seen or not is_integer(node.type):
                continue
            seen.add(id(node))
            number, origin = self._number(node), self._origins.of(node)
            if only_products and origin and not origin.has_product:
                continue
            if not any(number in self._used_in[region] for region in self._regions.of(node).outward()):
                self._ended.add(number)
                pending += self._inputs(node)


def _indices_of(node: ir.Node) -> list[ir.Expr]:
    is_from_end = isinstance(node, ir.Intrinsic) and node.builtin.name == "wrap_index"
    return direct_operands(node)[:1] if is_from_end else index_operands(node)


def _both_orders(comparison: ir.Binary) -> list[tuple[ir.Expr, ir.Expr]]:
    return [(comparison.left, comparison.right), (comparison.right, comparison.left)]
