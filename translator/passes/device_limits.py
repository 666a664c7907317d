"""Reports what .NET can run but a GPU cannot: an atomic on a thread's own memory, and too much memory.

int count = 0; t.atomicAdd(ref count, 1);      is refused
"""

from collections.abc import Iterator
from math import prod

from translator.analysis import indices, operands
from translator.analysis.accesses import Accesses
from translator.analysis.points_to import NONE, Behind, Regions, is_private
from translator.ir import layout, query
from translator.ir import nodes as ir
from translator.ir.device import MAX_LOCAL_BYTES, MAX_SHARED_BYTES
from translator.ir.symbols import Function
from translator.ir.types import ArrayType
from translator.support.codes.passes import PassCode
from translator.support.diagnostics import Diagnostic


def check_atomics(accesses: Accesses) -> dict[Function, list[Diagnostic]]:
    """For each function, the atomics and the calls that are sure to update private memory atomically."""
    problems: dict[Function, list[Diagnostic]] = {}
    passed_on: dict[Function, Regions] = {}
    for function, nodes in accesses.nodes.items():
        points_to, problems[function] = accesses.points_to[function], []
        for node in nodes if accesses.summary(function).is_ordered else ():
            if isinstance(node, ir.Intrinsic) and (place := operands.written_place(node)):
                targets = [points_to.place(place)]
            elif isinstance(node, ir.Call):
                targets = [points_to.at_call(node, [region]) for region in passed_on.get(node.function, NONE)]
            else:
                continue
            if any(regions and all(map(is_private, regions)) for regions in targets):
                message = "a GPU cannot do an atomic operation on a local variable or a local array"
                help = "no other thread sees it, so plain arithmetic will do; to share it, use an argument's element"
                problems[function].append(PassCode.PRIVATE_ATOMIC.at(node.span, message, help))
            certain = [region for regions in targets if len(regions) == 1 for region in regions]
            passed_on[function] = passed_on.get(function, NONE) | {r for r in certain if isinstance(r, Behind)}
    return problems


def check_shared_size(function: Function, nodes: list[ir.Node]) -> Iterator[Diagnostic]:
    """Warns of too much shared memory. It is no error, since CUDA drops an array that is never read."""
    total = 0
    for node in nodes:
        if indices.is_shared_array(node) and isinstance(node.type, ArrayType):
            count = prod(query.allocated_shape(node))
            total += count * layout.layout_of(node.type.element).size
            if total > MAX_SHARED_BYTES:
                message = (
                    f"'{function.name}' takes {total:,} bytes of shared memory, and CUDA allows {MAX_SHARED_BYTES:,}"
                )
                help = "work on smaller tiles, or pass an array in"
                yield PassCode.TOO_MUCH_SHARED.at(node.span, message, help)
                return


def check_local_sizes(nodes: list[ir.Node]) -> Iterator[Diagnostic]:
    """Warns of each array that is too large by itself. Several smaller ones may come to share their storage."""
    for node in nodes:
        if isinstance(node, ir.Allocate) and node.space is ir.Space.LOCAL and isinstance(node.type, ArrayType):
            size = prod(query.allocated_shape(node)) * layout.layout_of(node.type.element).size
            if size > MAX_LOCAL_BYTES:
                message = f"this array takes {size:,} bytes for each thread, and CUDA allows {MAX_LOCAL_BYTES:,}"
                yield PassCode.TOO_MUCH_LOCAL.at(node.span, message, "pass an array in, and give each thread a part")
