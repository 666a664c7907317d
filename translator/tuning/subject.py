"""The kernel that is being tuned, with the facts about it that no rewrite changes."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from translator.analysis.accesses import Accesses
from translator.analysis.operands import written_place
from translator.ir import nodes as ir
from translator.ir.builtins.row import Effect
from translator.ir.reach import Reach
from translator.ir.symbols import Function, Variable
from translator.ir.walk import walk


@dataclass(frozen=True)
class Subject:
    kernel: Function
    accesses: Accesses
    written: frozenset[Variable]
    """The array parameters that the kernel may write."""

    def called_by(self, nodes: Iterable[ir.Node]) -> list[ir.Node]:
        """The nodes of all the functions that these call, directly or not."""
        callees = Reach([node.function for node in nodes if isinstance(node, ir.Call)]).functions
        return [node for function in callees for node in self.accesses.nodes[function]]

    def is_pure(self, root: ir.Node) -> bool:
        """Whether the code only reads and computes, so that it may be dropped if its value is unused."""
        for node in walk(root):
            if isinstance(node, ir.Call):
                summary = self.accesses.summary(node.function)
                if summary.writes or summary.is_ordered:
                    return False
            elif isinstance(node, ir.Intrinsic):
                if node.builtin.effect is not Effect.PURE:
                    return False
            elif written_place(node) or isinstance(node, ir.Print | ir.Assert | ir.InlineCode | ir.ChildLaunch):
                return False
        return True
