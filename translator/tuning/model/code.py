"""Small questions about code that the model's parts share.

b[i] = sqrt(x) * a.Length;    ->    it changes b, uses b, i and x, and takes about ten instructions
"""

from __future__ import annotations

import math
from collections.abc import Sequence

from translator.analysis.loops import Loop
from translator.analysis.operands import changing_variables, has_effect, referenced_places, written_place
from translator.analysis.restrict import Inapplicable
from translator.ir import build
from translator.ir import nodes as ir
from translator.ir.builtins.row import Builtin, Effect
from translator.ir.fold import constant_value
from translator.ir.layout import layout_of
from translator.ir.nodes import Op
from translator.ir.query import is_integer
from translator.ir.reach import Reach
from translator.ir.symbols import Variable
from translator.ir.types import BOOL, INT32, ArrayType, Scalar, holds_references
from translator.ir.walk import children, walk
from translator.tuning import builders
from translator.tuning.model.variables import Variables
from translator.tuning.subject import Subject

_SLOW_BUILTINS = {"sqrt": 10, "rsqrt": 8, "exp": 10, "exp2": 6, "log": 20, "log2": 20, "log10": 20, "pow": 50}
_TRANSCENDENTAL = 30
_SLOW_OPERATION = 10
_DIVISION = 12


def instructions(node: ir.Node, subject: Subject) -> float:
    """About how many instructions this one node takes, without its operands. A multiply-add is two halves."""
    match node:
        case ir.Binary(_, op, ir.Expr(type)) | ir.Update(type, _, op):
            # Tests of integers are mostly guards, which the compiler moves out of the loop.
            is_guard = op in ir.SHORT_CIRCUITS or (op in ir.COMPARISONS and is_integer(type))
            count = (
                _DIVISION
                if op in (Op.DIVIDE, Op.REMAINDER)
                else 0.5
                if op in ir.OVERFLOWING
                else 0.02
                if is_guard
                else 1
            )
        case ir.Intrinsic(type, builtin):
            count = _SLOW_BUILTINS.get(builtin.name, 1 if builtin.is_exact else _TRANSCENDENTAL)
        case ir.Select(type):
            count = 1
        case ir.Call(_, function):
            parts = [part for callee in Reach([function]).functions for part in subject.accesses.nodes[callee]]
            return sum(instructions(part, subject) for part in parts if not isinstance(part, ir.Call))
        case _:
            return 0
    return 2 * count if isinstance(type, Scalar) and type.bits == 64 else count


def is_slow(node: ir.Node, subject: Subject) -> bool:
    """Whether it is a division of floats or the like, whose rare slow path keeps the compiler from overlapping work."""
    return isinstance(node, ir.Expr) and instructions(node, subject) >= _SLOW_OPERATION and not is_integer(node.type)


def forks(variables: Variables, node: ir.Node) -> bool:
    """Whether it is a choice by the data that the compiler leaves a real branch, since its arms touch memory."""
    if not isinstance(node, ir.If) or not variables.is_loaded(node.condition):
        return False
    tested = list(walk(node.condition))
    inner = [part for arm in filter(None, (node.then, node.otherwise)) for part in walk(arm)]
    return any(isinstance(part, ir.Element) and part not in tested for part in inner)


def is_index_declaration(variables: Variables, declaration: ir.Declare) -> bool:
    value = variables.definitions.get(declaration.variable)
    return value is not None and is_index_arithmetic(variables, value)


def is_index_arithmetic(variables: Variables, value: ir.Expr) -> bool:
    """Whether it is cheap integer arithmetic on stable values, which can be worked out afresh wherever it is used."""
    if not (is_integer(value.type) or value.type is BOOL):
        return False
    for node in walk(value):
        match node:
            case ir.Name(_, variable) if variable not in variables.unstable:
                continue
            case ir.Binary(_, Op.DIVIDE | Op.REMAINDER, _, right) if (constant_value(right) or 0) < 1:
                return False
            case ir.Literal() | ir.ConstantName() | ir.Position() | ir.Extent() | ir.Unary() | ir.Binary():
                continue
            case ir.Convert() | ir.Select() | ir.Intrinsic(_, Builtin(name="min" | "max")):
                continue
        return False
    return True


def is_local_array(variables: Variables, array: ir.Expr) -> bool:
    """Whether it names a thread's own array, or a block's shared one."""
    return isinstance(array, ir.Name) and isinstance(variables.definitions.get(array.variable), ir.Allocate)


def allocated_bytes(storage: ir.Allocate) -> int:
    element = storage.type.element if isinstance(storage.type, ArrayType) else storage.type
    return math.prod(int(constant_value(extent) or 1) for extent in storage.extents) * layout_of(element).size


def flat_index(element: ir.Element, first: int = 0) -> ir.Expr:
    """Where the element lies, counted in elements, by its indices from the `first` on."""
    place = builders.value(0)
    for number, index in enumerate(element.indices[first:], first):
        place = builders.times(place, ir.Extent(INT32, element.array, number))
        place = builders.plus(place, build.convert(index, INT32))
    return place


def is_barrier(node: ir.Node) -> bool:
    """Whether it is a statement that only waits for the block."""
    match node:
        case ir.Evaluate(ir.Intrinsic(_, builtin, () | (ir.Literal(),))):
            return builtin.effect is Effect.BARRIER
    return False


def has_barrier(root: ir.Node) -> bool:
    return any(has_effect(node, Effect.BARRIER) for node in walk(root))


def used_names(root: ir.Node) -> list[Variable]:
    """The variables whose values or elements the code uses. Asking for an array's length is no such use."""
    if isinstance(root, ir.Extent) and isinstance(root.array, ir.Name):
        return []
    if isinstance(root, ir.Name):
        return [root.variable]
    return [variable for child in children(root) for variable in used_names(child)]


def changed_by(root: ir.Node) -> set[Variable]:
    """The variables that the code may change, and the arrays whose elements it may change."""
    changed = changing_variables(root)
    for node in walk(root):
        places = [place for place in (written_place(node), *referenced_places(node)) if place]
        if isinstance(node, ir.Call):
            places += [argument for argument in node.arguments if isinstance(argument.type, ArrayType)]
        for place in places:
            while isinstance(place, ir.Member | ir.Element):
                place = place.struct if isinstance(place, ir.Member) else place.array
            if isinstance(place, ir.Name):
                changed.add(place.variable)
    return changed


def check_no_aliases(body: Sequence[ir.Stmt]) -> None:
    """Code that is cut into pieces is followed by its variables' names, so nothing may have a second name."""
    for node in walk(builders.block(body)):
        match node:
            case ir.Declare(variable, ir.Allocate(ArrayType(element))) if not holds_references(element):
                pass
            case ir.Declare(variable) if variable.by_reference or holds_references(variable.type):
                name = "a view that it takes" if variable.is_temporary else f"'{variable.name}'"
                raise Inapplicable(f"{name} is a second name for some memory")
            case ir.AddressOf() | ir.View() | ir.DataPointer():
                raise Inapplicable("it takes an address")


def deciding_parts(node: ir.Node) -> list[ir.Expr]:
    """What decides whether, or how often, the rest of this node is evaluated."""
    if isinstance(node, ir.If | ir.Select | Loop):
        return [node.condition] if node.condition else []
    if isinstance(node, ir.Switch):
        return [node.value]
    return [node.left] if isinstance(node, ir.Binary) and node.op in ir.SHORT_CIRCUITS else []
