"""Evaluates the conditions of a tuned variant, and makes a launch plan that forces that variant."""

from collections.abc import Callable
from dataclasses import replace

from translator.ir import plan
from translator.ir.symbols import Function
from translator.ir.terms import OPERATIONS
from translator.pipeline import Translation


def _necessary(variant: plan.Variant) -> tuple[plan.Condition, ...]:
    """Leaves out the thresholds, which only say whether a variant is worth running."""
    return tuple(each for each in variant.conditions if not (isinstance(each, plan.Holds) and each.is_threshold))


def unmet(variant: plan.Variant, value_of: Callable[[plan.Term], int | None]) -> list[plan.Term]:
    """The necessary conditions that fail. Those on addresses or on unknown values are left to the launch."""

    def value(term: plan.Term) -> int | None:
        if not isinstance(term, plan.Apply):
            return term if isinstance(term, int) else value_of(term)
        left, right = value(term.left), value(term.right)
        return None if left is None or right is None else OPERATIONS[term.op](left, right)

    return [each.term for each in _necessary(variant) if isinstance(each, plan.Holds) and value(each.term) == 0]


def forcing(translation: Translation, kernel: Function, chosen: plan.Variant) -> Translation:
    """The same CUDA, with a plan that runs `chosen` wherever it is right, and otherwise the plain kernel."""
    variants = [
        replace(each, conditions=_necessary(each) if each is chosen else (plan.Holds(0),))
        for each in translation.module.variants[kernel]
    ]
    module = replace(translation.module, variants={**translation.module.variants, kernel: variants})
    return replace(translation, module=module)
