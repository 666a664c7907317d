"""The optimiser: gives kernels tuned variants, and the launch plans that choose among them."""

from __future__ import annotations

from translator.ir.depth import with_deep_stack
from translator.ir.symbols import Module
from translator.support.diagnostics import Diagnostic
from translator.tuning.tuner import Tuner


@with_deep_stack
def tune(module: Module) -> None:
    """Fills `module.variants`."""
    names = {kernel.name for kernel in module.kernels}
    for kernel in module.kernels:
        variants = Tuner(kernel).variants
        for variant in variants:
            while variant.function.name in names:
                variant.function.name += "2"
            names.add(variant.function.name)
        if variants:
            module.variants[kernel] = variants


@with_deep_stack
def explain(module: Module) -> list[Diagnostic]:
    """What is done to each kernel, what is not and why, and what in its source looks slow."""
    from translator.tuning.advice import advise

    return [diagnostic for kernel in module.kernels for diagnostic in advise(kernel)]
