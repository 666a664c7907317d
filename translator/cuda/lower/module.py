"""Lowers every function that a module's kernels reach, so that the printer meets only what C++ can express.

Each body passes through four steps, and the lowered copies are kept in `symbols.py`:

    spread.py          `b = a`, of arrays, becomes `b = a; bLen0 = aLen0;`. Arithmetic is made safe too.
    long_indices.py    An index that is too long for its place gets a name.
    hoist.py           `a[i] = i++` gets a temporary, since C++ would evaluate it in another order.
    jumps.py           A declaration that a jump passes over is moved, since C++ forbids that.
"""

from translator.analysis.constness import const_variables
from translator.cuda.lower.effects import CallEffects, Masks
from translator.cuda.lower.hoist import Hoister
from translator.cuda.lower.jumps import clear_jumps
from translator.cuda.lower.long_indices import name_long_indices
from translator.cuda.lower.numbers import Constants
from translator.cuda.lower.packing import Packing
from translator.cuda.lower.spread import Spreader
from translator.cuda.lower.symbols import Symbols
from translator.cuda.lower.uses import Uses
from translator.ir.reach import Reach
from translator.ir.symbols import Function, Module
from translator.ir.types import StructType


class LoweredModule:
    """Lowered copies of a module's functions. The module itself is not changed."""

    def __init__(self, module: Module, *, strict_float: bool) -> None:
        kernels = module.entry_points
        self.packing = Packing(module)
        uses = Uses(kernels, self.packing)
        self.source = module
        self.symbols = Symbols(uses)
        self.constants = Constants()
        calls = CallEffects(uses, self.symbols)
        for function in uses.bodies:
            body = name_long_indices(Spreader(function, uses, self.symbols, self.constants, calls).body())
            body = Hoister(Masks(uses, self.symbols), calls, strict_float=strict_float).block(body)
            self.symbols.function(function).body = clear_jumps(body)
        self.reach = Reach([self.symbols.function(kernel) for kernel in kernels], module.globals)
        items: list[StructType | Function] = [*self.reach.structs, *self.reach.functions]
        self.externals = {item: item.external for item in items if item.external}
        self.const = const_variables(self.reach.functions)
