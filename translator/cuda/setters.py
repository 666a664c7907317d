"""Prints the host function that sets each piece of constant memory.

extern "C" cudaError_t set_Filters_Gain(const float* values, int valuesLen0)
{
    if (valuesLen0 != 4)
        return cudaErrorInvalidValue;
    return cudaMemcpyToSymbol(Gain, values, sizeof Gain);
}
"""

from typing import NamedTuple

from translator.cuda.context import Context
from translator.cuda.lines import wrapped
from translator.cuda.namer import candidates
from translator.cuda.reserved import identifier
from translator.cuda.signatures import Parameter, Signature
from translator.ir.abi import all_axes, bound_length_names, length_name
from translator.ir.symbols import Global
from translator.ir.types import ArrayType, PointerType


class Store(NamedTuple):
    symbol: str
    source: str
    """The address of its new bytes."""


class Setter(NamedTuple):
    signature: Signature
    misfit: str
    """The condition that the lengths are wrong, if they can be."""
    stores: list[Store]

    @property
    def head(self) -> list[str]:
        return wrapped(self.signature.text)


def setters_of(context: Context, symbols: list[Global], taken: set[str]) -> dict[Global, Setter]:
    """`taken` holds the names that the file uses. A setter's name has the class in it, as it is seen by the linker."""
    setters = {}
    for symbol in symbols:
        words = ["set", symbol.scope.rpartition(".")[2], symbol.name]
        options = candidates(identifier("_".join(filter(None, words))), is_reserved=False)
        taken.add(name := next(option for option in options if option not in taken))
        setters[symbol] = _setter(context, symbol, name)
    return setters


def _setter(context: Context, symbol: Global, name: str) -> Setter:
    names, type = context.names, symbol.type
    own = names.own(symbol)
    wanted = "value" if not isinstance(type, ArrayType) else "values" if symbol.shape else "deviceValues"
    hidden = {own, *bound_length_names(symbol, own), *names.everywhere}
    source = next(c for c in candidates(wanted, False) if hidden.isdisjoint([c, length_name(c, 0)]))
    lengths = [length_name(source, axis) for axis in all_axes(type)]

    misfit, stores = "", [Store(own, f"&{source}")]
    if not isinstance(type, ArrayType):
        spelling = names.type(type)
    elif symbol.shape is None:
        spelling = names.type(PointerType(type.element))
        stores += map(Store, bound_length_names(symbol, own), [f"&{length}" for length in lengths])
    else:
        spelling = f"{names.const(type.element)}*"
        misfit = " || ".join(f"{length} != {extent}" for length, extent in zip(lengths, symbol.shape, strict=True))
        stores = [Store(own, source)] if all(symbol.shape) else []
    parameters = (Parameter(spelling, source), *(Parameter("int", length, is_length=True) for length in lengths))
    return Setter(Signature('extern "C"', "cudaError_t", name, parameters), misfit, stores)
