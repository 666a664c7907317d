"""Moves a tree's shared arrays into registers, one element for each of a lane's slots.

    if (t < half)                           if (first < half)      // first is the slot's thread in lane 0
        cache[t] += cache[t + half];   ->   {
                                                cacheOther = the shuffled cache[slot of first + half];
                                                if (t < half) cache[slot] += cacheOther;
                                            }

Once the loops are unrolled, the outer test and every index are constants, so only the work that counts is left.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import cast

from translator.ir import build
from translator.ir import nodes as ir
from translator.ir.device import WARP_SIZE
from translator.ir.nodes import Op
from translator.ir.symbols import Variable
from translator.ir.types import INT32, UINT32, ArrayType, Scalar
from translator.ir.walk import map_children, rewrite
from translator.passes.copying import copy_of
from translator.passes.warp_masks import FULL_MASK
from translator.tuning import builders
from translator.tuning.model.code import used_names
from translator.tuning.model.symbolic import Symbolic
from translator.tuning.model.trees import Exchange, Trees, written_out
from translator.tuning.rewrite.slots import Slots


class Shuffles:
    def __init__(self, symbolic: Symbolic, trees: Trees, slots: Slots) -> None:
        self._symbolic, self._slots = symbolic, slots
        self._exchanges = {id(exchange.statement): exchange for exchange in trees.exchanges}
        self._others: set[Variable] = set()
        self.registers = {
            array: builders.array(array.name, cast(ArrayType, array.type).element, ir.Space.LOCAL, [slots.size])
            for array in trees.arrays
        }

    def rewritten(self, body: Sequence[ir.Stmt]) -> list[ir.Stmt]:
        def visit(node: ir.Node) -> ir.Node:
            if id(node) in self._exchanges:
                return self._exchange(self._exchanges[id(node)])
            return map_children(node, visit)

        body = self._with_own_elements(map_children(builders.block(body), visit)).statements
        return [part for part in body if not (isinstance(part, ir.Declare) and part.variable in self.registers)]

    def _with_own_elements(self, code: ir.Block) -> ir.Block:
        def change(node: ir.Node) -> ir.Node:
            match node:
                case ir.Element(_, ir.Name(_, array)) if array in self.registers:
                    return builders.element(self.registers[array], self._slots.slot)
                # Memory rounded the products that were stored. In registers, the compiler would fuse them with these.
                case ir.Binary(Scalar(is_float=True), Op.ADD, left, right) if self._are_elements(left, right):
                    return build.intrinsic("add_unfused", left, right)
                case ir.Evaluate(ir.Update(Scalar(is_float=True), own, Op.ADD, other)) if self._are_elements(
                    own, other
                ):
                    return build.assign(own, build.intrinsic("add_unfused", copy_of(own, {}), other), node.span)
            return node

        return rewrite(code, change)

    def _are_elements(self, *operands: ir.Expr) -> bool:
        """Whether they are elements of the arrays in registers."""
        held = {*self._others, *(declaration.variable for declaration in self.registers.values())}
        names = [operand.array if isinstance(operand, ir.Element) else operand for operand in operands]
        return all(isinstance(name, ir.Name) and name.variable in held for name in names)

    def _exchange(self, exchange: Exchange) -> ir.Stmt:
        slots, first = self._slots, builders.temporary("first")
        in_first_lane: dict[Variable, ir.Expr] = {slots.variable: builders.value(first)}
        fetches: list[ir.Stmt] = []
        others: dict[ir.Expr, Variable] = {}
        values: dict[ir.Element, Variable] = {}
        for partner in exchange.partners:
            index = builders.substituted(written_out(self._symbolic, partner.indices[0]), in_first_lane)
            if index not in others:
                others[index] = builders.temporary("other")
                fetches.append(ir.Declare(others[index], build.convert(index, INT32)))
            if partner not in values:
                array = used_names(partner.array)[0]
                values[partner] = builders.temporary(f"{array.name}Other", partner.type)
                fetches += self._fetch(values[partner], array, others[index])
        reads = {id(partner): builders.value(values[partner]) for partner in exchange.partners}
        work = [*fetches, builders.replaced(exchange.statement, reads)]
        self._others.update(values.values())
        tests = [builders.substituted(test, in_first_lane) for test in exchange.tests]
        start = ir.Declare(first, slots.distance(slots.slot))
        return builders.block([start, *builders.guarded(tests, work)])

    def _fetch(self, value: Variable, array: Variable, other: Variable) -> list[ir.Stmt]:
        """Each lane gets the element that lies as far from its own as the thread `other` does from lane 0."""
        run = self._slots.run
        slot = builders.plus(
            builders.times(builders.quotient(other, run * WARP_SIZE), run), builders.remainder(other, run)
        )
        lanes = builders.remainder(builders.quotient(other, run), WARP_SIZE)
        down = build.intrinsic(
            "shuffle_down", FULL_MASK, builders.value(value), build.convert(lanes, UINT32), build.literal(WARP_SIZE)
        )
        is_apart = build.binary(Op.GREATER, lanes, build.literal(0))
        return [
            ir.Declare(value, builders.element(self.registers[array], slot)),
            *builders.guarded([is_apart], [build.assign(builders.value(value), down)]),
        ]
