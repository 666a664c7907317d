"""Finds the iteration spaces as which a kernel can be seen. Each is right under its own conditions.

    for each i below w * h: for (c = 0; c < n; c++) b[c, i / w, i % w] = ...;

is a line of `i`; or, with the division undone, a plane of `x` and `y`; or, with the loop as an axis too, a box.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from translator.analysis.restrict import Inapplicable
from translator.ir import plan
from translator.tuning.model.accumulators import with_accumulators
from translator.tuning.model.independence import proved_independent
from translator.tuning.model.loop_axes import with_loops_as_axes
from translator.tuning.model.loop_forms import with_common_rounds, without_wrapped_indices
from translator.tuning.model.space import Space, find_space, has_atomics
from translator.tuning.model.splitting import with_split_axes
from translator.tuning.subject import Subject


class Views(NamedTuple):
    plain: Space
    """One axis for each of the caller's thread positions."""
    split: Space | None
    """With the axes that the kernel finds by dividing."""
    rounds: Space | None
    """With those, and an axis for each outer loop whose rounds are independent."""

    @property
    def finest(self) -> Space:
        return self.rounds or self.split or self.plain


def find_views(subject: Subject, assumed: Sequence[plan.Condition]) -> Views:
    """The subject is right under the `assumed` conditions. Raises Inapplicable if its threads are not independent."""
    flat = find_space(subject)
    flat.conditions[:0] = assumed
    if not flat.axes:
        return _of_one_thread(flat)
    split = None
    with suppress(Inapplicable):
        if found := with_split_axes(flat):
            found.rewrite(with_common_rounds)
            found.rewrite(without_wrapped_indices)
            split = with_accumulators(proved_independent(found))
    try:
        plain = with_accumulators(proved_independent(flat))
    except Inapplicable:
        if not split:
            raise
        plain, split = split, None
    # Atomics in a loop usually go to a short row of a table, which a team handles better than a second axis.
    rounds = None if has_atomics(plain.body) else with_loops_as_axes(split or plain)
    return Views(plain, split, rounds and with_accumulators(rounds))


def _of_one_thread(flat: Space) -> Views:
    rounds = None if has_atomics(flat.body) else with_loops_as_axes(flat)
    if not rounds:
        raise Inapplicable("it does not use the thread's position, and has no loop whose rounds are independent")
    return Views(with_accumulators(rounds), None, None)
