"""Lowers all that a module's kernels reach."""

from __future__ import annotations

from translator.analysis.constness import const_variables
from translator.cuda.lower.effects import CallEffects, Masks
from translator.cuda.lower.hoist import Hoister
from translator.cuda.lower.jumps import clear_jumps
from translator.cuda.lower.numbers import Constants
from translator.cuda.lower.packing import Packing
from translator.cuda.lower.spread import Spreader
from translator.cuda.lower.symbols import Symbols
from translator.cuda.lower.uses import Uses
from translator.ir.reach import Reach
from translator.ir.symbols import Function, Module
from translator.ir.types import StructType


class LoweredModule:
    """The module that it is made from stays as it was."""

    def __init__(self, module: Module, *, strict_float: bool) -> None:
        kernels: list[Function] = []
        for kernel in module.kernels:
            kernels += [kernel, *[variant.function for variant in module.variants.get(kernel, ())]]
        self.packing = Packing(module)
        uses = Uses(kernels, self.packing)
        self.source = module
        self.symbols = Symbols(uses)
        self.constants = Constants()
        calls = CallEffects(uses, self.symbols)
        for function in uses.bodies:
            body = Spreader(function, uses, self.symbols, self.constants, calls).body()
            body = Hoister(Masks(uses, self.symbols), calls, strict_float=strict_float).block(body)
            self.symbols.function(function).body = clear_jumps(body)
        self.reach = Reach([self.symbols.function(kernel) for kernel in kernels], module.globals)
        items: list[StructType | Function] = [*self.reach.structs, *self.reach.functions]
        self.externals = {item: item.external for item in items if item.external}
        self.const = const_variables(self.reach.functions)
