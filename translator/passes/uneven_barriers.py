"""Lets the lanes of a warp meet at different barriers, in kernels where they may.

    while (i < n) { __syncthreads(); ... }    ->    while (i < n) { syncthreads_anywhere(); ... }
    __syncthreads();                                syncthreads_anywhere();

The GPUs of CUDAfy's time ran such code to its end. Today's wait for ever at a `__syncthreads` while another lane of the
warp waits at a different one, so the plain barriers of such a kernel take the form that counts threads anywhere.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from translator.analysis.dependence import nodes_of
from translator.analysis.divergence import find_divergence
from translator.ir import nodes as ir
from translator.ir.builtins.threads import BARRIER_ANYWHERE
from translator.ir.reach import Reach
from translator.ir.symbols import Function
from translator.ir.walk import map_children


def allow_uneven_barriers(kernels: Sequence[Function], functions: Iterable[Function]) -> None:
    """`functions` are the kernels and all that they reach."""
    nodes = {function: nodes_of(function) for function in functions}
    divergent = find_divergence(nodes)
    uneven = {
        function for function, body in nodes.items() if any(_is_barrier(node) and divergent[id(node)] for node in body)
    }
    if not uneven:
        return
    affected = [kernel for kernel in kernels if uneven.intersection(Reach([kernel]).functions)]
    for function in Reach(affected).functions:
        if function.body:
            function.body = map_children(function.body, _rewrite)


def _is_barrier(node: ir.Node) -> bool:
    return isinstance(node, ir.Intrinsic) and node.builtin.name == BARRIER_ANYWHERE.name


def _rewrite(node: ir.Node) -> ir.Node:
    new = map_children(node, _rewrite)
    if isinstance(new, ir.Intrinsic) and _is_barrier(new):
        return replace(new, builtin=BARRIER_ANYWHERE)
    return new
