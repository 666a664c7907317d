"""Finds what a kernel needs of its launch, besides a grid, a block and its arguments."""

from typing import NamedTuple

from translator.ir import nodes as ir
from translator.ir.builtins.threads import GRID_BARRIER
from translator.ir.depth import with_deep_stack
from translator.ir.reach import Reach
from translator.ir.symbols import Function
from translator.ir.walk import walk


class LaunchNeeds(NamedTuple):
    is_cooperative: bool
    """It has a barrier for the whole grid, so all its blocks must run at once."""
    has_dynamic_shared: bool


@with_deep_stack
def launch_needs(kernel: Function) -> LaunchNeeds:
    nodes = [node for function in Reach([kernel]).functions if function.body for node in walk(function.body)]
    return LaunchNeeds(
        any(isinstance(node, ir.Intrinsic) and node.builtin is GRID_BARRIER for node in nodes),
        any(isinstance(node, ir.DynamicShared) for node in nodes),
    )
