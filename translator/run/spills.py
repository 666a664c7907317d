"""Drops the variants that keep values in slow local memory for lack of registers, where the plain kernel does not.

Only a compiler for a known GPU can tell, so `translate` alone never does this.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import TypeAlias

from translator import pipeline
from translator.ir.symbols import Function
from translator.pipeline import Translation
from translator.run.backends.base import Backend, BackendFactory
from translator.tuning import Preferences

LocalBytes: TypeAlias = Callable[[Function], int]
"""The local memory that each thread of a compiled kernel or variant takes."""

_FEW_BYTES = 64
"""The slow paths of CUDA's sine and cosine take up to 40 bytes without any spill."""
_TOLERATED_BYTES = 16
_MOST_REBUILDS = 2


def spills(kernel: Function, variant: Function, local_bytes: LocalBytes) -> bool:
    return local_bytes(kernel) <= _FEW_BYTES and local_bytes(variant) > local_bytes(kernel) + _TOLERATED_BYTES


def without_spills(translation: Translation, compile: Callable[[Translation], LocalBytes]) -> Translation:
    """Tunes again without the variants that spill, so that other candidates can take their places."""
    for _ in range(_MOST_REBUILDS):
        if not (spilling := _spilling(translation, compile)):
            return translation
        preferences = dict(translation.preferences)
        for report in translation.reports:
            pairs = zip(report.variants, report.labels, strict=True)
            old = preferences.get(report.kernel.name, Preferences())
            rejected = old.rejected | {label for variant, label in pairs if variant.function in spilling}
            preferences[report.kernel.name] = replace(old, rejected=rejected)
        translation = pipeline.retune(translation, preferences)
    if not (spilling := _spilling(translation, compile)):
        return translation
    # Each rebuild costs a compilation, so the last ones that spill stay in the text, and only leave the plans.
    plans = translation.module.variants.items()
    kept = {kernel: [each for each in variants if each.function not in spilling] for kernel, variants in plans}
    return replace(translation, module=replace(translation.module, variants=kept))


def _spilling(translation: Translation, compile: Callable[[Translation], LocalBytes]) -> set[Function]:
    if not (plans := translation.module.variants.items()):
        return set()
    local_bytes = compile(translation)
    return {
        each.function for kernel, variants in plans for each in variants if spills(kernel, each.function, local_bytes)
    }


def load_without_spills(translation: Translation, factory: BackendFactory) -> tuple[Translation, Backend]:
    load = lru_cache(1)(factory)
    translation = without_spills(translation, lambda attempt: load(attempt).local_bytes)
    return translation, load(translation)
