"""Decides which of a kernel's arrays may be `__restrict__`, and what a launch must check first.

    c[i] = a[i] + b[i];      ->      c must not overlap a or b, though a and b may overlap each other

The keyword lets the CUDA compiler cache and reorder loads, but gives wrong results if the arrays do overlap.
"""

from itertools import combinations
from typing import NamedTuple

from translator.analysis.accesses import Accesses
from translator.analysis.points_to import UNKNOWN, Behind, has_deep_memory
from translator.ir import nodes as ir
from translator.ir.launch_needs import launch_needs
from translator.ir.plan import Disjoint
from translator.ir.reach import Reach
from translator.ir.symbols import Function
from translator.ir.types import ArrayType, holds_references


class Separation(NamedTuple):
    """Under `conditions`, no array that the kernel writes is reached through another parameter."""

    conditions: tuple[Disjoint, ...]
    read_only: tuple[int, ...]
    written: tuple[int, ...]


class Inapplicable(Exception):
    """A rewrite cannot be done. The message completes "not done, because ..."."""


def separate_arrays(kernel: Function, accesses: Accesses) -> Separation:
    summary, needs = accesses.summary(kernel), launch_needs(kernel)
    # A variant's launch has its own shape, is not cooperative, and gives no dynamic shared memory.
    if any(needs):
        raise Inapplicable("its blocks wait for each other" if needs.is_cooperative else "it has dynamic shared memory")
    if summary.is_opaque or UNKNOWN in summary.reads | summary.writes:
        raise Inapplicable("it reaches memory through hand-written CUDA, a child launch or a computed address")
    read_only: list[int] = []
    written: list[int] = []
    for number, parameter in enumerate(kernel.parameters):
        is_written = accesses.writes_through(parameter)
        if not holds_references(parameter.type) or not (is_written or accesses.reads_through(parameter)):
            continue
        if not isinstance(parameter.type, ArrayType) or has_deep_memory(parameter):
            raise Inapplicable(f"a launch cannot check whether the memory that '{parameter.name}' refers to overlaps")
        (written if is_written else read_only).append(number)
    pairs = combinations(sorted(read_only + written), 2)
    conditions = tuple(Disjoint(first, second) for first, second in pairs if first in written or second in written)
    return Separation(conditions, tuple(read_only), tuple(written))


def may_restrict_written(kernel: Function, accesses: Accesses) -> bool:
    """Whether the arrays that the kernel writes may be restricted too, as read-only arrays always may.

    They may not if threads can communicate through one, since it must then not be cached across a barrier, a fence or
    an atomic. Nor may they if a pointer is selected, swapped or stored: NVIDIA's compiler then loses track of it, and
    reorders accesses to the same element.
    """
    if accesses.summary(kernel).is_ordered:
        return False
    return not any(
        isinstance(region, Behind)
        for function in Reach([kernel]).functions
        for node in accesses.nodes[function]
        if isinstance(node, ir.Select | ir.Assign | ir.MakeStruct | ir.Call | ir.Allocate)
        for region in accesses.points_to[function].closure(accesses.points_to[function].targets(node))
    )
