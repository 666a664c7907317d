"""Finds how each array and pointer is used, following assignments and calls, so that unused lengths are left out.

    float First(float[] a) => a[0];      ->      float First(const float* a)      with no aLen0

The result for each variable is its *demand*, a bit mask. It says whether the variable is used as a pointer (and not
only indexed), whether its storage may outlive its block, and which of its lengths are read.
"""

import re
from collections import defaultdict
from collections.abc import Hashable

from translator.analysis.operands import outermost, referenced_places, variable_of
from translator.cuda.lower.packing import Packing
from translator.cuda.lower.places import may_keep_references
from translator.cuda.lower.reachable import reachable_body
from translator.ir import nodes as ir
from translator.ir.abi import LENGTH_SUFFIX
from translator.ir.symbols import Function, Global, Variable
from translator.ir.types import ArrayType, PointerType, stored_type
from translator.ir.walk import children

_AS_POINTER = 1
_ESCAPES = 2
_FIRST_AXIS = 4
_EVERYTHING = -1
_ADDRESS = _AS_POINTER | _ESCAPES
_LEAVES = frozenset({ir.Literal, ir.Position, ir.ConstantName, ir.Comment, ir.BlankLine, ir.Zero})
_REFERENCES = (ArrayType, PointerType)


def is_unchecked(statement: ir.Node) -> bool:
    """Whether this is a check that only the interpreter makes."""
    check = statement.expression if isinstance(statement, ir.Evaluate) else None
    return isinstance(check, ir.Assert) and check.is_fault


def words_of(code: ir.InlineCode) -> list[str]:
    return re.findall(r"\w+", " ".join(code.text))


class Uses:
    """The analysis of the given kernels, and of every function that their reachable statements call."""

    def __init__(self, kernels: list[Function], packing: Packing) -> None:
        self.packing = packing
        self.bodies: dict[Function, ir.Block] = {}
        self.reassigned: set[Variable] = set()
        """The array and pointer variables that may change after their declaration."""
        self.aliased: set[Variable] = set()
        """The variables that have a reference to them which outlasts a single call."""
        self._demands: dict[Hashable, int] = defaultdict(int)
        self._sources: dict[Hashable, list[tuple[Hashable, int]]] = defaultdict(list)
        self._pending = list(kernels)
        self._variables: list[Variable] = []
        self._inline_words: set[str] = set()
        while self._pending:
            if (function := self._pending.pop()).body and function not in self.bodies:
                self._add(function)
        self._propagate()

    def axes(self, variable: Variable) -> list[int]:
        """The axes of an array variable whose lengths are needed."""
        assert isinstance(variable.type, ArrayType)
        return [axis for axis in range(variable.type.rank) if self._demands[variable] & _FIRST_AXIS << axis]

    def is_only_indexed(self, array: Variable | Global) -> bool:
        return not self._demands[array] & _AS_POINTER

    def escapes(self, allocation: ir.Allocate) -> bool:
        """Whether the storage may be used after the block that allocates it."""
        return bool(self._demands[id(allocation)] & _ESCAPES)

    def _add(self, function: Function) -> None:
        self.bodies[function] = body = reachable_body(function)
        self._variables, self._inline_words = list(function.parameters), set()
        self._visit(body)
        references = [variable for variable in self._variables if variable.by_reference]
        kernel_parameters = function.parameters if function.is_kernel else []
        self._demands.update(dict.fromkeys(references + kernel_parameters, _EVERYTHING))
        if self._inline_words:
            stems = {LENGTH_SUFFIX.sub("", word) for word in self._inline_words}
            for variable in self._variables:
                if variable.name in stems:
                    self._demands[variable] = _EVERYTHING
                    self.aliased.add(variable)

    def _propagate(self) -> None:
        pending = list(self._sources)
        while pending:
            demand = self._demands[destination := pending.pop()]
            for source, passed in self._sources.get(destination, ()):
                if demand & passed & ~self._demands[source]:
                    self._demands[source] |= demand & passed
                    pending.append(source)

    def _visit(self, node: ir.Node, demand: int = _EVERYTHING, into: tuple[tuple[Variable, int], ...] = ()) -> None:
        """Records `demand` on the array or pointer that `node` yields.

        `into` lists the variables that receive it, each with a mask of the demands that pass back from that variable.
        """
        if type(node) in _LEAVES:
            return
        match node:
            case ir.Name(type_, named) | ir.GlobalName(type_, named):
                if isinstance(type_, _REFERENCES):
                    self._use(named, demand, into)
            case ir.Binary():
                self._visit(node.left, _AS_POINTER)
                self._visit(node.right, _AS_POINTER)
            case ir.Element():
                self._visit(node.array, (_FIRST_AXIS << len(node.indices)) - 2 * _FIRST_AXIS)
                self._visit_all(node.indices)
            case ir.Evaluate():
                if not is_unchecked(node):
                    self._visit(node.expression, 0)
            case ir.Declare(variable, value):
                self._variables.append(variable)
                if value:
                    self._note_references(node)
                    self._bind(variable, value)
            case ir.Assign(type_, ir.Name(_, variable), value) if isinstance(type_, _REFERENCES):
                self.reassigned.add(variable)
                self._use(variable, demand, into)
                self._visit(value, _ADDRESS, ((variable, _EVERYTHING),))
            case ir.Extent():
                self._visit(node.array, _FIRST_AXIS << node.axis)
            case ir.Deref(_, ir.Convert(_, ir.AddressOf(_, ir.Element() as element))):
                # One access under another type, after which the address is gone.
                self.packing.require_aligned(element, node.type)
                self._visit(element)
            case ir.Deref():
                self._visit(node.pointer, _AS_POINTER)
            case ir.View(_, base) | ir.DataPointer(_, base) | ir.PointerOffset(_, base):
                self._visit(base, demand & _ESCAPES | _AS_POINTER, tuple([(flow[0], _ADDRESS) for flow in into]))
                self._visit_all(children(node)[1:])
            case ir.Select():
                self._visit(node.condition)
                self._visit(node.if_true, demand | _ADDRESS, into)
                self._visit(node.if_false, demand | _ADDRESS, into)
            case ir.Sequence():
                self._visit_all(node.steps)
                self._visit(node.value, demand | _AS_POINTER, into)
            case ir.Allocate():
                self._use(id(node), demand, into)
                self._visit_all(node.values)
            case ir.Call():
                self._pending.append(node.function)
                self._note_references(node)
                for parameter, argument in zip(node.function.parameters, node.arguments, strict=True):
                    if node.function.external:
                        self._visit(argument, _ADDRESS)
                    else:
                        self._bind(parameter, argument)
            case _:
                if isinstance(node, ir.ChildLaunch):
                    self._pending.append(node.kernel)
                elif isinstance(node, ir.InlineCode):
                    self._inline_words.update(words_of(node))
                elif isinstance(node, ir.Member | ir.AddressOf):
                    self._note_references(node)
                if isinstance(node, ir.Member) and node.field.inline_length and (into or demand & _ESCAPES):
                    self.packing.require_aligned(node, stored_type(node.field))
                self._visit_all(children(node))

    def _visit_all(self, nodes: list[ir.Node] | tuple[ir.Node, ...]) -> None:
        for node in nodes:
            self._visit(node)

    def _use(self, source: Hashable, demand: int, into: tuple[tuple[Variable, int], ...]) -> None:
        self._demands[source] |= demand
        for destination, passed in into:
            self._sources[destination].append((source, passed))

    def _bind(self, variable: Variable, value: ir.Expr) -> None:
        if variable.by_reference:
            self._visit(value)
        else:
            self._visit(value, _AS_POINTER, ((variable, _EVERYTHING),))

    def _note_references(self, node: ir.Node) -> None:
        places = referenced_places(node)
        is_kept = bool(places) and (not isinstance(node, ir.Call) or may_keep_references(node.function))
        for place in places:
            if variable := variable_of(place):
                self.reassigned.add(variable)
                if is_kept and not (isinstance(node, ir.Call) and isinstance(variable.type, ArrayType)):
                    self.aliased.add(variable)
            elif is_kept and isinstance(whole := outermost(place), ir.Element | ir.Deref):
                self._visit_reference(children(whole)[0])

    def _visit_reference(self, reference: ir.Node) -> None:
        """Marks the array or pointer into which an address is taken, without visiting its operands again."""
        while isinstance(reference, ir.View | ir.DataPointer | ir.PointerOffset | ir.Sequence):
            reference = reference.value if isinstance(reference, ir.Sequence) else children(reference)[0]
        if isinstance(reference, ir.Name):
            self._use(reference.variable, _ADDRESS, ())
        elif isinstance(reference, ir.GlobalName):
            self._use(reference.symbol, _ADDRESS, ())
        elif isinstance(reference, ir.Allocate):
            self._use(id(reference), _ADDRESS, ())
