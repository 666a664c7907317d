"""Runs the passes and the checks that every kernel needs, whatever its language, before it is printed or run.

It takes kernels as a front end made them, rewrites them in place, and returns the errors of each. In order:

    caller_storage.py      `return new float[3]` uses storage that the caller passes in.
    the checks             Refuse an array that outlives its storage, a write to constant memory or a broken limit.
    overflow.py            `a[y * width + x]`, and arithmetic that cannot overflow, no longer wrap.
    warp_masks.py          A shuffle or a vote gets the mask of the lanes that take part.
    uneven_barriers.py     Barriers that only some lanes of a warp may reach take a form that cannot hang.
"""

from collections.abc import Collection, Sequence

from translator.analysis.accesses import Accesses
from translator.ir.depth import with_deep_stack
from translator.ir.reach import Reach
from translator.ir.symbols import Function, Module
from translator.passes import caller_storage, constant_writes, device_limits, lifetimes, observer, warp_masks
from translator.passes.overflow import mark_index_arithmetic, mark_proven
from translator.passes.uneven_barriers import allow_uneven_barriers
from translator.support.diagnostics import Diagnostic, in_source_order


@with_deep_stack
def prepare(kernels: Sequence[Function], polished: Collection[Function] = ()) -> dict[Function, list[Diagnostic]]:
    """Rewrites the kernels, and all that they reach, in place. Returns what is wrong with each.

    The index arithmetic of `polished` kernels is marked already. Polishing drops casts that would end it.
    """
    module = Module(list(kernels))
    accesses = caller_storage.supply_storage(kernels)
    observer.after_pass("supply_storage", module)
    problems = _check(kernels, accesses)
    mark_index_arithmetic(Reach([kernel for kernel in kernels if kernel not in polished]).functions)
    observer.after_pass("mark_index_arithmetic", module)
    mark_proven(list(accesses.nodes))
    observer.after_pass("mark_proven", module)
    if any(accesses.summary(kernel).synchronizes for kernel in kernels):
        warp_masks.fill_warp_masks(accesses.nodes)
        observer.after_pass("fill_warp_masks", module)
        allow_uneven_barriers(kernels, accesses.nodes)
        observer.after_pass("allow_uneven_barriers", module)
    return problems


def _check(kernels: Sequence[Function], accesses: Accesses) -> dict[Function, list[Diagnostic]]:
    private_atomics = device_limits.check_atomics(accesses)
    problems = {
        function: [
            *lifetimes.check_lifetimes(function, nodes, accesses.points_to[function]),
            *constant_writes.check_constant_writes(function, accesses),
            *private_atomics[function],
            *device_limits.check_shared_size(function, nodes),
            *device_limits.check_local_sizes(nodes),
        ]
        for function, nodes in accesses.nodes.items()
    }
    is_clean = not any(problems.values())
    return {kernel: [] if is_clean else _reached_problems(kernel, problems) for kernel in kernels}


def _reached_problems(kernel: Function, problems: dict[Function, list[Diagnostic]]) -> list[Diagnostic]:
    return in_source_order(problem for function in Reach([kernel]).functions for problem in problems[function])
