"""Describes what lowered code reads and writes, so that `order.py` can tell whether two operands conflict.

Each bit of a mask stands for one class of storage, and two accesses may conflict only if their masks share a bit.
Masks keep this test cheap even in a sum of thousands of terms.
"""

from translator.analysis.accesses import Accesses
from translator.analysis.operands import outermost
from translator.analysis.points_to import Behind, Regions
from translator.cuda.lower.symbols import Symbols
from translator.cuda.lower.uses import Uses
from translator.ir import nodes as ir
from translator.ir.builtins.row import Effect
from translator.ir.symbols import Function, Variable
from translator.ir.types import PointerType, Scalar, StructType

OUTSIDE = 1
"""Effects that other threads or the user can observe: barriers, warp operations and output."""
_REFERENCES = 2
"""Pointers and lengths that lie in memory, which a store of a number cannot change."""
_FIELD_CLASSES = 16
_NUMBERS = (1 << _FIELD_CLASSES) - 1 << 2
MEMORY = _REFERENCES | _NUMBERS
EVERYTHING = MEMORY | OUTSIDE

BUILTIN_EFFECTS = {Effect.PURE: 0, Effect.WARP: OUTSIDE, Effect.BARRIER: EVERYTHING, Effect.FENCE: EVERYTHING}


class CallEffects:
    def __init__(self, uses: Uses, symbols: Symbols) -> None:
        self._accesses = Accesses([function for function in uses.bodies if not function.is_kernel])
        self._symbols = symbols
        self._known: dict[Function, tuple[int, int, set[Variable]]] = {}

    def of(self, function: Function) -> tuple[int, int, set[Variable]]:
        """What a call reads and writes besides its by-reference arguments, and which of those it writes."""
        if function.external:
            return EVERYTHING, EVERYTHING, set()
        if function not in self._known:
            summary = self._accesses.summary(self._symbols.originals[function])
            origins = {part: self._symbols.origins.get(part, part) for part in function.parameters if part.by_reference}
            arguments: Regions = frozenset(Behind(origin) for origin in origins.values())
            reads = MEMORY if summary.reads - arguments else 0
            writes = MEMORY if summary.writes - arguments or summary.synchronizes or summary.is_opaque else 0
            written = {part for part in origins if summary.is_opaque or Behind(origins[part]) in summary.writes}
            self._known[function] = reads, writes | (OUTSIDE if summary.is_ordered else 0), written
        return self._known[function]


class Masks:
    """Gives each place its mask.

    A local that nothing else refers to has a bit of its own. Struct fields in memory get a bit by their position.
    """

    def __init__(self, uses: Uses, symbols: Symbols) -> None:
        self._uses = uses
        self._symbols = symbols
        self._bits: dict[Variable, int] = {}

    def of(self, place: ir.Expr) -> int:
        whole = outermost(place)
        if isinstance(whole, ir.Name):
            variable = whole.variable
            if not variable.by_reference and self._symbols.origins.get(variable, variable) not in self._uses.aliased:
                return 1 << self._bits.setdefault(variable, EVERYTHING.bit_length() + len(self._bits))
            if variable in self._symbols.lengths:
                return _REFERENCES
        elif not isinstance(whole, ir.Element | ir.Deref):
            return 0
        if isinstance(place, ir.Deref):
            return MEMORY
        if isinstance(place.type, PointerType) or getattr(place, "field", None) in self._symbols.lengths:
            return _REFERENCES
        if not isinstance(place.type, Scalar):
            return MEMORY
        if isinstance(place, ir.Member) and isinstance(struct := place.struct.type, StructType):
            is_reinterpreted = isinstance(whole, ir.Deref) and not isinstance(whole.pointer, ir.Name)
            return MEMORY if is_reinterpreted else 4 << struct.fields.index(place.field) % _FIELD_CLASSES
        return _NUMBERS
