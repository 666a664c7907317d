"""Gives names to the parts of a launch plan, so that a host states, and works out, each part once.

    long long iCount = smaller(block.x * grid.x, cLen0);        a term that is used more than once
    bool separate = disjoint(a, c) && disjoint(b, c);           conditions that several variants share
    bool packedFits = separate && aligned(c, 16);               what one variant needs in order to be right
    bool packedPays = iCount >= multiprocessors * 1024;         its thresholds

A term that could divide by zero or overflow is *risky*. It stays behind the conditions that come before it.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from translator.ir import plan
from translator.ir.device import MAX_BLOCK, MAX_GRID
from translator.ir.plan import Apply, Condition, Holds, Term, TermOp, Variant
from translator.ir.symbols import Function
from translator.ir.terms import OPERATIONS
from translator.ir.types import INT32, INT64, Scalar

_DIVISIONS = (TermOp.DIVIDE, TermOp.REMAINDER, TermOp.DIVIDE_UP)
_MOST_MULTIPROCESSORS = 1 << 16
_LONG_TERM = 6
_SHARED_NAMES = ("separate", "aligned", "shapeFits", "sizesFit")
_TERM_NAMES = {
    TermOp.ADD: "sum",
    TermOp.SUBTRACT: "difference",
    TermOp.MULTIPLY: "product",
    TermOp.DIVIDE: "quotient",
    TermOp.REMAINDER: "rest",
    TermOp.DIVIDE_UP: "parts",
    TermOp.MINIMUM: "least",
    TermOp.MAXIMUM: "most",
}


@dataclass(frozen=True, eq=False)
class Test:
    """Holds if all its parts do, tested in order. `name` is a wish, and need not be unique."""

    name: str
    parts: tuple[Part, ...]
    terms: tuple[tuple[Term, str], ...] = ()
    """Risky terms that deserve a name. They can be worked out once the parts that are tests hold."""


Part: TypeAlias = Test | Condition


class Outline:
    """A host works out `terms` and then `tests`, in order, and runs the first variant whose `guards` all hold."""

    def __init__(self, kernel: Function, variants: Sequence[Variant]) -> None:
        self._kernel, self._variants = kernel, variants
        self._types = plan.parameter_types(kernel, variants)
        self._wishes: dict[Term, str] = {}
        self._costs: set[Term] = set()
        for variant in reversed(variants):
            for condition in variant.conditions:
                match condition:
                    case Holds(Apply(TermOp.LESS_EQUAL, cost, rival), is_threshold=True) if _is_cost(cost):
                        self._costs |= {cost, rival}
                        self._wishes[cost] = f"{self._stem(variant)}Cost"
                        self._wishes.setdefault(rival, "plainCost")
            receivers = variant.function.parameters[len(self._types) :]
            self._wishes |= {term: each.name for term, each in zip(variant.extra_arguments, receivers, strict=False)}
        self._users: dict[Condition, frozenset[int]] = {}
        for number, variant in enumerate(variants):
            for condition in _needed(variant):
                self._users[condition] = self._users.get(condition, frozenset()) | {number}
        self._shared: dict[Condition, Test] = {}
        self.tests: list[Test] = []
        self._share()
        self.guards = [self._guard(variant) for variant in variants]
        roots = [part.term for test in self.tests for part in test.parts if isinstance(part, Holds)]
        roots += [term for variant in variants for term in launch_terms(variant)]
        self.terms = {term: name for term, name in self.repeated(roots).items() if not self._is_risky(term)}

    def repeated(self, roots: Iterable[Term]) -> dict[Term, str]:
        """The terms among these, or inside them, that deserve a name. Each comes after those that it is made of."""
        uses: Counter[Term] = Counter()

        def count(term: Term) -> None:
            if isinstance(term, Apply) and term not in uses:
                count(term.left)
                count(term.right)
            uses[term] += 1

        for root in roots:
            count(root)
        names: dict[Term, str] = {}
        for term, times in uses.items():
            if isinstance(term, plan.Multiprocessors):
                names[term] = "multiprocessors"
            elif isinstance(term, Apply) and term.op in _TERM_NAMES and (times > 1 or term in self._costs):
                operands = (term.left, term.right)
                is_short = any(isinstance(each, int) for each in operands) and not any(
                    isinstance(each, Apply) and each not in names for each in operands
                )
                is_short |= all(isinstance(each, plan.Argument | plan.ArrayExtent) for each in operands)
                if term in self._wishes or not is_short:
                    names[term] = self._wishes.get(term) or _described(term)
        return names

    def _share(self) -> None:
        """Makes one test of the conditions that are of one kind and serve the same variants."""
        groups: dict[tuple[str, frozenset[int]], list[Condition]] = {}
        for condition, users in self._users.items():
            if len(users) > 1 or not isinstance(condition, Holds | plan.Aligned):
                groups.setdefault((_kind(condition), users), []).append(condition)
        for name, users in sorted(groups, key=lambda key: (-len(key[1]), _SHARED_NAMES.index(key[0]))):
            parts: list[Part] = []
            own: list[Condition] = []
            for condition in groups[name, users]:
                ahead = self._ahead_of(condition, self._variants[min(users)])
                if all(self._users[each] >= users for each in ahead):
                    parts += [*(self._shared.get(each, each) for each in ahead), condition]
                    own.append(condition)
            is_first = all(test.name != name for test in self.tests)
            # A lone condition is quicker to read than a further name.
            if len(own) > 1 or (own and is_first):
                self._shared |= dict.fromkeys(own, self._add(name if is_first else self._named_for(users, name), parts))

    def _named_for(self, users: frozenset[int], name: str) -> str:
        """Such as `teamSizesFit`, if the variants that use the test are of one kind."""
        kinds = {re.split("[A-Z]", self._stem(self._variants[user]))[0] for user in users}
        return f"{kinds.pop()}{name[0].upper()}{name[1:]}" if len(kinds) == 1 else name

    def _ahead_of(self, condition: Condition, variant: Variant) -> list[Condition]:
        """The conditions that must hold before this one can be tested."""
        if not (isinstance(condition, Holds) and self._is_risky(condition.term)):
            return []
        needed = _needed(variant)
        return [each for each in needed[: needed.index(condition)] if isinstance(each, Holds)]

    def _stem(self, variant: Variant) -> str:
        stem = variant.function.name.removeprefix(self._kernel.name).lstrip("_") or "tuned"
        first, *rest = stem.split("_")
        return ("tuned" if first[0].isdigit() else "") + first + "".join(word[:1].upper() + word[1:] for word in rest)

    def _guard(self, variant: Variant) -> list[Test]:
        stem, needed = self._stem(variant), _needed(variant)
        shared = {self._shared[each] for each in needed if each in self._shared}
        implied = {part for test in shared for part in test.parts}
        guard = [test for test in self.tests if test in shared and test not in implied]
        if own := [each for each in needed if each not in self._shared and each not in implied]:
            guard = [self._add(f"{stem}Fits", [*guard, *own])]
        if thresholds := [each for each in variant.conditions if isinstance(each, Holds) and each not in needed]:
            if any(self._is_risky(each.term) for each in thresholds):
                named = self.repeated(each.term for each in thresholds)
                risky = tuple((term, name) for term, name in named.items() if self._is_risky(term))
                return [self._add(f"{stem}Pays", [*guard, *thresholds], risky if guard else ())]
            guard.append(self._add(f"{stem}Pays", thresholds))
        return guard

    def _add(self, name: str, parts: Sequence[Part], terms: tuple[tuple[Term, str], ...] = ()) -> Test:
        unique = tuple(dict.fromkeys(parts))
        same = next((test for test in self.tests if test.parts == unique), None)
        if not same:
            self.tests.append(Test(name, unique, terms))
        return same or self.tests[-1]

    def _is_risky(self, term: Term) -> bool:
        return self._range(term) is None

    def _range(self, term: Term) -> tuple[int, int] | None:
        """Bounds on the term's value, or None if working it out can fail."""
        match term:
            case int():
                return term, term
            case plan.GridSize(axis):
                return 1, MAX_GRID[axis]
            case plan.BlockSize(axis):
                return 1, MAX_BLOCK[axis]
            case plan.Multiprocessors():
                return 1, _MOST_MULTIPROCESSORS
            case plan.ArrayExtent():
                return 0, INT32.maximum
            case plan.Argument(parameter):
                type = self._types[parameter]
                assert isinstance(type, Scalar)
                return (type.minimum, type.maximum) if type.bits < 64 else (INT64.minimum, INT64.maximum)
        left, right = self._range(term.left), self._range(term.right)
        if not left or not right:
            return None
        if term.op in _DIVISIONS:
            # A grid or a block is the caller's, and may be empty, so only these divisors are sure not to be 0.
            is_clamped = isinstance(term.right, Apply) and term.right.op is TermOp.MAXIMUM and term.right.right == 1
            is_sure = is_clamped or (isinstance(term.right, int | plan.Multiprocessors) and right[0] >= 1)
            if not is_sure or (term.op is TermOp.DIVIDE_UP and left[1] + right[1] > INT64.maximum):
                return None
            least = 1 if term.op is TermOp.REMAINDER else right[0]
            return min(left[0] // least, 0), max(-(-left[1] // least), 0)
        if term.op in (TermOp.EQUAL, TermOp.LESS_EQUAL):
            return 0, 1
        corners = [OPERATIONS[term.op](first, second) for first in left for second in right]
        return (min(corners), max(corners)) if INT64.minimum <= min(corners) <= max(corners) <= INT64.maximum else None


def launch_terms(variant: Variant) -> list[Term]:
    """The terms that are worked out once the variant is chosen."""
    return [*variant.grid, *variant.block, *variant.extra_arguments]


def leaves(term: Term) -> Iterator[Term]:
    if isinstance(term, Apply):
        yield from leaves(term.left)
        yield from leaves(term.right)
    else:
        yield term


def _is_cost(term: Term) -> bool:
    """Whether it has the form of the cost model's estimates, which are long sums with a floor."""
    return isinstance(term, Apply) and term.op is TermOp.MAXIMUM and sum(1 for _ in leaves(term)) > _LONG_TERM


def _needed(variant: Variant) -> list[Condition]:
    return [each for each in variant.conditions if not (isinstance(each, Holds) and each.is_threshold)]


def _kind(condition: Condition) -> str:
    if not isinstance(condition, Holds):
        return "aligned" if isinstance(condition, plan.Aligned) else "separate"
    is_shape = all(isinstance(leaf, int | plan.GridSize | plan.BlockSize) for leaf in leaves(condition.term))
    return "shapeFits" if is_shape else "sizesFit"


def _described(term: Apply) -> str:
    for axis, letter in enumerate("XYZ"):
        if term.op is TermOp.MULTIPLY and {term.left, term.right} == {plan.GridSize(axis), plan.BlockSize(axis)}:
            return f"threads{letter}"
    return _TERM_NAMES[term.op]
