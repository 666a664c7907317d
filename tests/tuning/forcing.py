"""Runs each variant of a kernel in turn, whatever its thresholds say, and compares it with the plain kernel.

The kernel's last parameter, `which`, is otherwise unused. Variant number n gets the added condition `which == n`.
"""

import random
from contextlib import nullcontext
from dataclasses import replace
from unittest.mock import patch

import numpy as np

import translator
from translator import tuning
from translator.cuda.emit import emit
from translator.interpreter.races import Shadow
from translator.ir import plan, terms
from translator.ir.abi import passed_types
from translator.ir.depth import with_deep_stack
from translator.run.backends.mirror import Mirror
from translator.run.backends.plans import planner
from translator.run.backends.reference import ReferenceBackend
from translator.run.module import LoadedModule

PLAIN = 0
_MULTIPROCESSORS = 2
_GUARD = 16
"""Elements on each side of an array. They keep its alignment."""


def translate_forced(path, preferences, for_each_name):
    """Keeps this many of the schedules that share a name, since each one costs compile time."""

    plain = translator.translate(path, optimize=False, strict_float=True)
    module = replace(plain.module, variants={})
    reports = with_deep_stack(tuning.tune)(module, {kernel.name: preferences(kernel) for kernel in module.kernels})
    for kernel, variants in module.variants.items():
        names = {}
        for variant in random.Random(kernel.name).sample(variants, len(variants)):
            names.setdefault(kind_of(variant.function), []).append(variant)
        kept = [variant for alike in names.values() for variant in alike[:for_each_name]]
        variants[:] = [_chosen_by(number, kernel, variant) for number, variant in enumerate(kept, 1)]
    emitted = with_deep_stack(emit)(module, line_directives=False, strict_float=True)
    return replace(plain, module=module, emitted=emitted, reports=reports)


def kind_of(function):
    """Such as "team_joined". The plain kernel's is empty, so a kernel's own name must have no underscore."""
    return function.name.partition("_")[2].rstrip("0123456789")


def _chosen_by(number, kernel, variant):
    needed = [each for each in variant.conditions if not (isinstance(each, plan.Holds) and each.is_threshold)]
    return replace(variant, conditions=(*terms.equal(plan.Argument(len(kernel.parameters) - 1), number), *needed))


class PlannedReference(ReferenceBackend):
    """The interpreter, made to follow launch plans. It finds races, bad indices and overflow in a variant."""

    def __init__(self, translation):
        super().__init__(translation, is_quiet=True)
        self._module = translation.module

    def launch(self, kernel, grid, block, arguments):
        # The interpreter does not know wide accesses.
        variants = [each for each in self._module.variants.get(kernel, ()) if not _is_packed(each)]
        choose = planner(kernel, variants, _MULTIPROCESSORS)
        choice, grid, block, extras = choose(grid, block, Mirror(arguments, None).flat_values(passed_types(kernel)))
        self.last_run = variants[choice - 1].function if choice else kernel
        values = [*arguments.values, *map(np.int32, extras)]
        # A merged block may read the unfilled shared arrays of blocks beyond the grid, and then drops what it read.
        with patch.object(Shadow, "_check_written") if "merged" in kind_of(self.last_run) else nullcontext():
            super().launch(self.last_run, grid, block, replace(arguments, values=values))


def _is_packed(variant):
    return any(isinstance(each, plan.Aligned) for each in variant.conditions)


class Forced:
    def __init__(self, translation, factory):
        self.backend = factory(translation)
        self.module = LoadedModule(translation, lambda _: self.backend)
        self.counts = {kernel.name: len(translation.module.candidates(kernel)) for kernel in translation.module.kernels}

    def run(self, name, which, launch, arguments):
        """The bytes of each array afterwards, with the guard zones round it."""
        zones, values = {}, []
        for parameter, value in arguments.items():
            if isinstance(value, np.ndarray):
                zones[parameter] = zone = np.full((value.size + 2 * _GUARD) * value.itemsize, 0x5A, "u1")
                inside = zone.view(value.dtype)[_GUARD:-_GUARD].reshape(value.shape)
                inside[...] = value
                value = inside
            values.append(value)
        self.module[name][launch](*values, which)
        return {parameter: zone.tobytes() for parameter, zone in zones.items()}

    def differences(self, name, launch, arguments):
        """For each variant whose conditions allow the launch, its function and the arrays that it gets wrong."""
        expected = self.run(name, PLAIN, launch, arguments)
        for which in range(1, self.counts[name]):
            actual = self.run(name, which, launch, arguments)
            if kind_of(self.backend.last_run):
                yield self.backend.last_run, [each for each in expected if actual[each] != expected[each]]
