"""Makes a parameter of each device array that a live kernel reaches by name, and hands it down to its helpers.

def price(i): return PRICES[i]           def price(i, PRICES): return PRICES[i]
def k(out): out[0] = price(0)      ->    def k(out, PRICES): out[0] = price(0, PRICES)
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from translator.frontend.python.host.symbols import CapturedArray
from translator.ir import build
from translator.ir import nodes as ir
from translator.ir.reach import Reach
from translator.ir.symbols import Function, Global, Variable
from translator.ir.walk import rewrite


def pass_as_parameters(kernel: Function, captured: Mapping[CapturedArray, Global]) -> tuple[object, ...]:
    """Returns the arrays that the kernel now takes after its own arguments."""
    if not captured:
        return ()
    arrays = {symbol: each.array for each, symbol in captured.items()}
    added = {
        function: {
            symbol: Variable(symbol.name, symbol.type, is_temporary=True, span=symbol.span)
            for symbol in Reach([function]).globals
            if symbol in arrays
        }
        for function in Reach([kernel]).functions
    }

    def with_parameters(own: Mapping[Global, Variable], node: ir.Node) -> ir.Node:
        match node:
            case ir.GlobalName() if node.symbol in own:
                return build.name(own[node.symbol], node.span)
            case ir.Call():
                extra = [build.name(own[symbol], node.span) for symbol in added[node.function]]
                return replace(node, arguments=(*node.arguments, *extra))
        return node

    for function, own in added.items():
        if own and function.body:
            function.parameters += own.values()
            function.body = rewrite(function.body, partial(with_parameters, own))
    return tuple([arrays[symbol] for symbol in added[kernel]])
