"""Gives kernels their tuned variants."""

from __future__ import annotations

from dataclasses import replace

from translator.diagnostics import Diagnostic
from translator.ir import build
from translator.ir.depth import with_deep_stack
from translator.ir.plan import Variant
from translator.ir.symbols import Module
from translator.passes.accesses import Accesses
from translator.passes.copying import copy_of
from translator.passes.restrict import Inapplicable, separate_arrays


@with_deep_stack
def tune(module: Module) -> None:
    accesses = Accesses(module.kernels)
    for kernel in module.kernels:
        try:
            arrays = separate_arrays(kernel, accesses)
        except Inapplicable:
            continue
        if arrays.conditions and kernel.body:
            parameters = [replace(parameter) for parameter in kernel.parameters]
            body = copy_of(kernel.body, {old: build.name(new) for old, new in zip(kernel.parameters, parameters)})
            comment = f"{kernel.name} for arrays that do not overlap."
            function = replace(
                kernel, name=f"{kernel.name}_restrict", parameters=parameters, body=body, comment=comment
            )
            restricted = arrays.read_only + (() if accesses.summary(kernel).is_ordered else arrays.written)
            module.variants[kernel] = [Variant(function, arrays.conditions, restricted=tuple(sorted(restricted)))]


def explain(module: Module) -> list[Diagnostic]:
    return []
