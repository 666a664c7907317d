"""Makes a load safe to do early, or where the source would not do it at all.

    if (row < n) x = a[row * n + k];    ->    a[within(wrapping(row) * n + k, aLength)]

The array must be one that nothing writes. The index is worked out with arithmetic that wraps, and is then forced into
the array. Wherever the source does the load, this yields the same value.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import cast

from translator.analysis.polynomial import Polynomial
from translator.analysis.restrict import Inapplicable
from translator.ir import build, plan, terms
from translator.ir import nodes as ir
from translator.ir.builtins.row import Builtin, Effect
from translator.ir.nodes import Op
from translator.ir.query import conjuncts, is_integer, without_conversions
from translator.ir.symbols import Variable
from translator.ir.types import INT32, Scalar
from translator.ir.walk import map_children
from translator.tuning import builders
from translator.tuning.model.symbolic import Symbolic

_DIVISIONS = (Op.DIVIDE, Op.REMAINDER, "floor_div", "floor_mod")


def speculated(
    symbolic: Symbolic, load: ir.Expr, values: Mapping[Variable, ir.Expr], needs: list[plan.Condition]
) -> ir.Expr | None:
    """The load in terms of axes, counters and parameters, with `values` in place of some of those.

    What the launch must check is added to `needs`. Returns None if the load cannot be made safe.
    """
    try:
        result = _Speculator(symbolic, values, needs).visit(load)
    except Inapplicable:
        return None
    return cast(ir.Expr, result)


def is_speculated(element: ir.Element) -> bool:
    return all(isinstance(index, ir.Intrinsic) and index.builtin.name == "within" for index in element.indices)


def with_safe_abs(node: ir.Node) -> ir.Node:
    """The most negative integer has no `abs`, and code that runs early may meet it where the source does not."""
    if isinstance(node, ir.Intrinsic) and node.builtin.name == "abs" and node.builtin.fault:
        return build.intrinsic("wrapping_abs", *node.arguments)
    return node


def is_read_only(symbolic: Symbolic, array: ir.Expr) -> bool:
    """Whether it is an array of the launch, or a table of constants, that the kernel never writes."""
    match array:
        case ir.Name(_, variable):
            return variable in symbolic.parameters and variable not in symbolic.subject.written
        case ir.GlobalName(_, symbol):
            return bool(symbol.shape) and 0 not in (symbol.shape or ())
    return False


class _Speculator:
    def __init__(self, symbolic: Symbolic, values: Mapping[Variable, ir.Expr], needs: list[plan.Condition]) -> None:
        self._symbolic, self._values, self._needs = symbolic, values, needs
        self._budget = 200

    def visit(self, node: ir.Node) -> ir.Node:
        symbolic = self._symbolic
        self._budget -= 1
        if self._budget < 0:
            raise Inapplicable("the index is too long")
        match node:
            case ir.Name(_, variable) if variable in self._values:
                return build.convert(self._values[variable], node.type)
            case ir.Name(_, variable) if variable in symbolic.definitions:
                return self.visit(symbolic.definitions[variable])
            case ir.Name(_, variable) if variable not in symbolic.unstable:
                if variable in symbolic.axes or variable in symbolic.loops or variable in symbolic.parameters:
                    return node
            case ir.Literal() | ir.ConstantName() | ir.Position() | ir.Extent(_, ir.GlobalName()):
                return node
            case ir.Element(_, array, indices) if is_read_only(symbolic, array):
                return replace(
                    node, indices=tuple(self._within(array, axis, index) for axis, index in enumerate(indices))
                )
            case ir.Binary(_, kind, _, right) | ir.Intrinsic(_, Builtin(name=kind), (_, right)) if (
                kind in _DIVISIONS and is_integer(node.type)
            ):
                divisor = symbolic.term(right)
                if divisor is not None:
                    self._needs += terms.at_most(1, divisor.as_term())
                    return map_children(node, self.visit)
            case ir.Binary() | ir.Unary() | ir.Convert():
                return builders.folded(replace(map_children(node, self.visit), wraps=True))
            case ir.Intrinsic(_, Builtin(effect=Effect.PURE, fault=None)) | ir.Select() | ir.Member() | ir.Extent():
                return map_children(node, self.visit)
        raise Inapplicable("the index cannot be worked out early")

    def _within(self, array: ir.Expr, axis: int, index: ir.Expr) -> ir.Expr:
        length = ir.Extent(INT32, array, axis)
        extent = self._symbolic.of(length)
        assert extent is not None
        self._needs += terms.at_most(1, extent.as_term())
        return build.intrinsic("within", _low_word(cast(ir.Expr, self.visit(index))), length)


def _low_word(index: ir.Expr) -> ir.Expr:
    """The low 32 bits, which are all that a valid index has, worked out in 32 bits as far as possible."""
    match index:
        case ir.Expr(type) if type is INT32:
            return index
        case ir.Binary(_, op, left, right) if op in ir.OVERFLOWING:
            return build.binary(op, _low_word(left), _low_word(right))
        case ir.Convert(Scalar(bits=32 | 64), operand) if is_integer(operand.type):
            return _low_word(operand)
    return build.convert(index, INT32)


def is_boundary_test(symbolic: Symbolic, condition: ir.Expr) -> bool:
    """Whether a condition seems to fail only near an edge, so that work done ahead of it is seldom wasted."""
    for test in conjuncts(condition):
        if (
            not isinstance(test, ir.Binary)
            or test.op not in ir.COMPARISONS - {Op.EQUAL}
            or not is_integer(test.left.type)
        ):
            return False
        if symbolic.is_loaded(test) or not symbolic.is_fixed(test):
            return False
        sides = [trend(symbolic, side) for side in (test.left, test.right)]
        atoms = [atom for side in sides if side is not None for atom in side.atoms]
        if None in sides or not any(
            atom in symbolic.axes or isinstance(atom, plan.Argument | plan.ArrayExtent) for atom in atoms
        ):
            return False
    return True


def is_edge_test(symbolic: Symbolic, condition: ir.Expr) -> bool:
    """Whether the condition or its opposite is a boundary test."""
    return is_boundary_test(symbolic, condition) or is_boundary_test(symbolic, builders.opposite(condition))


def trend(symbolic: Symbolic, index: ir.Expr, depth: int = 12) -> Polynomial | None:
    """How an index moves away from the edges, where its clamps and wrap-arounds do nothing. Only a guess for speed."""
    known = len(symbolic.conditions)
    value = symbolic.modulo(index)
    del symbolic.conditions[known:]
    if not depth:
        return None
    if value is not None:
        for atom in value.unknowns:
            if isinstance(atom, Variable) and atom in symbolic.definitions:
                if (inner := trend(symbolic, symbolic.definitions[atom], depth - 1)) is not None:
                    value = value.substitute(atom, inner)
                elif not symbolic.is_loaded(symbolic.definitions[atom]):
                    return None
        return value
    match index:
        case ir.Binary(_, Op.ADD | Op.SUBTRACT | Op.MULTIPLY as op, first, second):
            # A loaded offset, such as the start of a row, is taken to stand still.
            left, right = [
                Polynomial.of(0)
                if isinstance(without_conversions(part), ir.Element)
                else trend(symbolic, part, depth - 1)
                for part in (first, second)
            ]
            if left is None or right is None:
                return None
            return left + right if op is Op.ADD else left - right if op is Op.SUBTRACT else left * right
        case ir.Binary(_, Op.REMAINDER | Op.AND, operand) | ir.Convert(_, operand):
            operands = [operand]
        case ir.Select(_, _, first, second):
            operands = [first, second]
        case ir.Intrinsic(_, Builtin(name="min" | "max" | "abs" | "wrapping_abs" | "wrap_index" | "floor_mod")):
            operands = list(index.arguments)
        case _:
            return None
    found = [each for operand in operands if (each := trend(symbolic, operand, depth - 1)) is not None]
    return max(found, key=lambda each: len(each.unknowns), default=None)
