"""Refuses a write that may reach constant data, whether directly, through an alias or in a callee.

var row = Table; row[0] = 1;      is refused if Table is a static array
"""

from collections.abc import Iterator

from translator.analysis.accesses import Accesses
from translator.ir import nodes as ir
from translator.ir.symbols import Function, Global
from translator.support.codes.passes import PassCode
from translator.support.diagnostics import Diagnostic


def check_constant_writes(function: Function, accesses: Accesses) -> Iterator[Diagnostic]:
    if not any(isinstance(region, Global) for region in accesses.summary(function).writes):
        return
    for node in accesses.nodes[function]:
        written = accesses.own_effects(node).writes
        if isinstance(node, ir.Call):
            written -= accesses.summary(node.function).writes  # Those are reported in the callee.
        if names := sorted(region.name for region in written if isinstance(region, Global)):
            writer = f"'{node.function.name}'" if isinstance(node, ir.Call) else "this"
            message = f"{writer} may write to '{names[0]}', which device code can only read"
            help = "copy it into a local array first, or pass it to the kernel as a parameter"
            yield PassCode.WRITES_CONSTANT.at(node.span, message, help)
