"""Finds a loop over a window that treats one end unlike the other.

for (dy = -1; dy <= 2; dy++) for (dx = -1; dx <= 1; dx++)      One of the two is off centre.
for (k = -r; k <= r; k++) if (i + k >= 0) sum += a[i + k];     Only the start of `a` is guarded.
"""

from collections.abc import Iterator

from translator.analysis.polynomial import Polynomial
from translator.ir import nodes as ir
from translator.ir.symbols import Variable
from translator.ir.walk import walk
from translator.tools.verify.infer.hints import Hints
from translator.tools.verify.slips.elements import Slip


def window_slips(hints: Hints) -> Iterator[Slip]:
    yield from _off_centre(hints)
    yield from _guarded_at_the_start_only(hints)


def _off_centre(hints: Hints) -> Iterator[Slip]:
    """Alone, a window from -1 to 2 is that of cubic interpolation."""
    windows = [count for count in hints.counts.values() if count.first.sign < 0]
    for count in windows:
        if (count.first + count.last).constant != 1 or not count.loop.condition:
            continue
        for other in windows:
            is_nested = any(
                node is b for a, b in ((count.loop, other.loop), (other.loop, count.loop)) for node in walk(a)
            )
            if is_nested and other.first == count.first and not other.first + other.last:
                yield Slip(count.loop.condition.span, "this window is off centre, unlike the one along the other axis")


def _guarded_at_the_start_only(hints: Hints) -> Iterator[Slip]:
    tests = [node for node in hints.dependence.nodes if isinstance(node, ir.Binary) and not node.span.source.is_library]
    rooms = [(test, room) for test in tests if (room := hints.lengths.room(test)) is not None]
    for test, _ in rooms:
        if not (value := _compared_with_zero(hints, test)):
            continue
        counters = [atom for atom in value.unknowns if isinstance(atom, Variable) and atom in hints.counts]
        if len(counters) != 1 or not _reaches_ahead(hints, value, counters[0]):
            continue
        atoms = {atom for atom in value.unknowns if atom not in hints.lengths.fixed}
        if len(atoms) < 2 or sum(atoms <= set(room.atoms) for _, room in rooms) > 1:
            continue
        for indexing in hints.indexings:
            if atoms <= set(hints.lengths.polynomial(indexing.value).atoms):
                yield Slip(test.span, f"this keeps a window from the start of {indexing.extent.path}, but not its end")
                break


def _compared_with_zero(hints: Hints, test: ir.Binary) -> Polynomial | None:
    left, right = hints.lengths.polynomial(test.left), hints.lengths.polynomial(test.right)
    if not right and test.op in (ir.Op.LESS, ir.Op.GREATER_EQUAL):
        return left
    return right if not left and test.op in (ir.Op.GREATER, ir.Op.LESS_EQUAL) else None


def _reaches_ahead(hints: Hints, value: Polynomial, counter: Variable) -> bool:
    """Whether the window goes past the thread's own element, as that of a causal filter does not."""
    count = hints.counts[counter]
    if value.coefficient(counter).constant != 1 or any(each not in hints.lengths.fixed for each in count.last.unknowns):
        return False
    changing = [atom for atom in value.unknowns if atom not in hints.lengths.fixed]
    return any(factor > 0 for factor in (value.without(changing) + count.last).parts.values())
