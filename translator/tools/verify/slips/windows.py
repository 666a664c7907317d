"""Finds a loop over a window that treats one end unlike the other.

for (k = -r; k <= r; k++) if (i + k >= 0) sum += a[i + k];     Only the start of `a` is guarded.
"""

from collections.abc import Iterator

from translator.analysis.polynomial import Polynomial
from translator.ir import nodes as ir
from translator.ir.symbols import Variable
from translator.tools.verify.infer.hints import Hints
from translator.tools.verify.slips.elements import Slip


def window_slips(hints: Hints) -> Iterator[Slip]:
    lengths = hints.lengths
    tests = [node for node in hints.dependence.nodes if isinstance(node, ir.Binary) and node.op in ir.COMPARISONS]
    compared = [{*lengths.polynomial(test.left).atoms, *lengths.polynomial(test.right).atoms} for test in tests]
    for test in tests:
        if test.span.source.is_library or not (value := _compared_with_zero(hints, test)):
            continue
        atoms = {atom for atom in value.unknowns if atom not in lengths.fixed}
        counters = [atom for atom in atoms if isinstance(atom, Variable) and atom in hints.counts]
        if len(atoms) < 2 or len(counters) != 1 or not _reaches_ahead(hints, value, counters[0]):
            continue
        # Another test may guard the end, or the thread's own guard may stop short of it, as `i < n - r` does.
        guards = [
            guard for atom in atoms - {*counters} if isinstance(atom, Variable) for guard in hints.guards.of[atom]
        ]
        if sum(atoms <= each for each in compared) > 1 or not all(guard.is_exact and guard.limit for guard in guards):
            continue
        # Only a centred window is sure to reach ahead. The padding of a causal filter may take up all of its length.
        count = hints.counts[counters[0]]
        lead = lengths.doubled(value.without(atoms)) + count.first + count.last
        is_centred = lead.constant in (-1, 0) and all(value.coefficient(atom).constant in (None, 1) for atom in atoms)
        for indexing in hints.indexings:
            if atoms <= set(lengths.polynomial(indexing.value).atoms):
                reason = f"this keeps a window from the start of {indexing.extent.path}, but not its end"
                yield Slip(test.span, reason, is_often_meant=not is_centred)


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
