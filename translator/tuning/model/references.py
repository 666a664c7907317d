"""Lists a body's uses of the kernel's arrays: where they point, and on which paths they happen.

if (x > 0) b[y, x] += a[x - 1];    ->    in the first arm: a is read at (x - 1), and b is read and written at (y, x)
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from translator.analysis.operands import outermost, referenced_places, written_place
from translator.analysis.polynomial import Atom, Polynomial
from translator.ir import nodes as ir
from translator.ir.symbols import Variable
from translator.ir.types import ArrayType
from translator.ir.walk import children
from translator.tuning.model.symbolic import Symbolic

MOST_CHANNELS = 4
"""Of a pixel or a point, and so the longest step between the elements of neighbouring lanes in a pack."""


class Turn(NamedTuple):
    """One way into a construct, which is known by its identity. A loop has one way; a choice has two."""

    construct: int
    arm: int = 0


Path = tuple[Turn, ...]


@dataclass(eq=False)
class Reference:
    node: ir.Element
    array: Variable
    indices: tuple[Polynomial, ...] | None
    """None unless all are polynomials."""
    path: Path
    loops: tuple[ir.Stmt, ...]
    """Those around it, outermost first."""
    follows: frozenset[Variable]
    """The axes along which it moves by arithmetic of any kind. `a[y, keys[x]]` follows y alone."""
    reads: bool = True
    writes: bool = False
    atomic: ir.Intrinsic | None = None
    channels: int = 1
    """If more than 1, the last two indices count as one: `image[y, x, 2]` has the indices `y` and `x * 3 + 2`."""

    def mentions(self, atom: Atom) -> bool:
        return any(atom in index.atoms for index in self.indices or ())

    def stride(self, variable: Atom) -> int | None:
        """How many elements apart it lies for neighbouring values of the variable, if that is a constant."""
        if not self.indices or any(variable in index.atoms for index in self.indices[:-1]):
            return None
        return self.indices[-1].coefficient(variable).constant


class References:
    def __init__(self, symbolic: Symbolic, body: Sequence[ir.Stmt], arrays: Collection[Variable] | None = None) -> None:
        """Looks at the given array parameters, or at all."""
        self.all: list[Reference] = []
        """In the order in which they happen."""
        self.escaping: set[Variable] = set()
        """The arrays that are also reached in some other way."""
        self._symbolic = symbolic
        parameters = symbolic.subject.kernel.parameters if arrays is None else arrays
        self._arrays = {parameter for parameter in parameters if isinstance(parameter.type, ArrayType)}
        self._loops: tuple[ir.Stmt, ...] = ()
        for statement in body:
            self._visit(statement, ())
        for array in self._arrays:
            self._merge_channels(self.to(array))

    def _merge_channels(self, uses: list[Reference]) -> None:
        """Distinct elements stay distinct. That they are neighbours is a guess, which a launch must check."""
        known = [use.indices for use in uses if use.indices and len(use.indices) > 1]
        splits = [self._symbolic.split_offsets(indices[-1]) for indices in known]
        if not uses or len(known) < len(uses) or any(base or offsets[0] < 0 for base, offsets in splits):
            return
        if 1 < (channels := 1 + max(offsets[-1] for _, offsets in splits)) <= MOST_CHANNELS:
            for use, (*rows, pixel, channel) in zip(uses, known, strict=True):
                use.indices, use.channels = (*rows, pixel * channels + channel), channels

    def to(self, array: Variable) -> list[Reference]:
        return [reference for reference in self.all if reference.array is array]

    def _visit(self, node: ir.Node, path: Path) -> None:
        match node:
            case ir.Extent(_, ir.Name()):
                pass
            case ir.Name(_, variable):
                if variable in self._arrays:
                    self.escaping.add(variable)
            case ir.Element() if reference := self._locate(node, path):
                self.all.append(reference)
            case ir.If(condition, first, second) | ir.Select(_, condition, first, second):
                self._visit(condition, path)
                for arm, part in enumerate((first, second)):
                    if part:
                        self._visit(part, (*path, Turn(id(node), arm)))
            case ir.Binary(_, ir.Op.AND_THEN | ir.Op.OR_ELSE, left, right):
                self._visit(left, path)
                self._visit(right, (*path, Turn(id(node))))
            case ir.For() | ir.While() | ir.DoWhile() | ir.Switch():
                self._visit_breakable(node, path)
            case _:
                self._visit_operands(node, path)

    def _visit_breakable(self, node: ir.For | ir.While | ir.DoWhile | ir.Switch, path: Path) -> None:
        setup = node.setup if isinstance(node, ir.For) else ()
        for statement in setup:
            self._visit(statement, path)
        outer = self._loops
        for child in children(node)[len(setup) :]:
            # Only the body is certain to run in each round.
            is_body = isinstance(child, ir.Block)
            self._loops = (*outer, node) if is_body else (*outer, ir.Block(()))
            self._visit(child, (*path, Turn(id(node) if is_body else id(child))))
        self._loops = outer

    def _visit_operands(self, node: ir.Node, path: Path) -> None:
        for place in referenced_places(node):
            if isinstance(whole := outermost(place), ir.Element):
                self._visit(whole.array, path)
                for index in whole.indices:
                    self._visit(index, path)
        passed = [id(place) for place in referenced_places(node) if isinstance(outermost(place), ir.Element)]
        target = written_place(node)
        stored = outermost(target) if target else None
        reference = self._locate(stored, path) if isinstance(stored, ir.Element) else None
        for child in children(node):
            if id(child) not in passed and not (reference and child is target):
                self._visit(child, path)
        if reference:
            reference.writes = True
            reference.reads = not isinstance(node, ir.Assign) or stored is not target
            reference.atomic = node if isinstance(node, ir.Intrinsic) else None
            self.all.append(reference)

    def _locate(self, element: ir.Element, path: Path) -> Reference | None:
        array = element.array.variable if isinstance(element.array, ir.Name) else None
        if array is None or array not in self._arrays:
            return None
        for index in element.indices:
            self._visit(index, path)
        known = [value for index in element.indices if (value := self._symbolic.of(index)) is not None]
        indices = tuple(known) if len(known) == len(element.indices) else None
        follows = [self._symbolic.follows(index) for index in element.indices]
        return Reference(element, array, indices, path, self._loops, frozenset().union(*follows))


def is_certain(paths: Sequence[Path], taken: Collection[int]) -> bool:
    """Whether control must follow one of the paths, given that it goes into the `taken` constructs."""
    return _cover([tuple(turn for turn in path if turn.construct not in taken) for path in paths])


def _cover(paths: list[Path]) -> bool:
    if () in paths:
        return True
    return any(
        all(_cover([path[1:] for path in paths if path[0] == Turn(construct, arm)]) for arm in (0, 1))
        for construct in {path[0].construct for path in paths}
    )
