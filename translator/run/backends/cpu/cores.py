"""Decides how many cores run a launch."""

import os
from enum import Enum, auto
from typing import NamedTuple

from translator.analysis.dependence import nodes_of
from translator.analysis.operands import has_effect
from translator.ir import nodes as ir
from translator.ir.builtins.row import Effect
from translator.ir.depth import with_deep_stack
from translator.ir.launch_needs import launch_needs
from translator.ir.reach import Reach
from translator.ir.symbols import Function
from translator.support.errors import BackendError

CORES_VARIABLE = "CS2CU_CORES"
_MAX_CORES = 256


class Sharing(NamedTuple):
    core_count: int
    at_once: bool
    """Otherwise one core tries the first blocks, and the others join only if that seems worthwhile."""


ONE_CORE = Sharing(1, at_once=True)


class BlockOrder(Enum):
    """What can tell in which order a kernel's blocks ran."""

    ONLY_RACES = auto()
    ATOMICS = auto()
    ANYTHING = auto()
    """The kernel prints, launches other kernels, holds hand-written CUDA, or has a barrier for the grid."""


@with_deep_stack
def block_order(kernel: Function) -> BlockOrder:
    functions = Reach([kernel]).functions
    nodes = [node for function in functions for node in nodes_of(function)]
    is_hand_written = any(function.external for function in functions)
    if is_hand_written or any(isinstance(node, ir.Print | ir.ChildLaunch | ir.InlineCode) for node in nodes):
        return BlockOrder.ANYTHING
    if launch_needs(kernel).is_cooperative:
        return BlockOrder.ANYTHING
    return BlockOrder.ATOMICS if any(has_effect(node, Effect.ATOMIC) for node in nodes) else BlockOrder.ONLY_RACES


def sharing_for(order: BlockOrder, is_large: bool) -> Sharing:
    """A small launch with atomics stays on one core, so that a test of it gives the same result each time."""
    if order is BlockOrder.ANYTHING or (order is BlockOrder.ATOMICS and not is_large):
        return ONE_CORE
    return Sharing(min(core_count(), _MAX_CORES), at_once=is_large and order is BlockOrder.ONLY_RACES)


def core_count() -> int:
    """The number that CS2CU_CORES gives, or else that of the cores which this process may use."""
    chosen = os.environ.get(CORES_VARIABLE, "").strip()
    if not chosen:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if not chosen.isdecimal() or int(chosen) < 1:
        raise BackendError(f"{CORES_VARIABLE} must be a whole number of 1 or more, not '{chosen}'")
    return int(chosen)
