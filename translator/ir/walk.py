"""Generic traversal and rewriting of IR trees."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, TypeVar, cast

from translator.ir.nodes import Node

N = TypeVar("N", bound=Node)


def children(node: Node) -> list[Node]:
    """The nodes directly inside one, in the order of its fields."""
    found: list[Node] = []
    for name in node.child_fields:
        child = getattr(node, name)
        if type(child) is tuple:
            found += child
        elif child is not None:
            found.append(child)
    return found


def walk(root: Node) -> Iterator[Node]:
    """Every node of a tree, parents first, left to right. Does not enter the functions it calls."""
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        # `children`, backwards and without the call: every pass spends its time here.
        for name in node.child_fields[::-1]:
            child = getattr(node, name)
            if type(child) is tuple:
                pending += child[::-1]
            elif child is not None:
                pending.append(child)


def map_children(node: N, change: Callable[[Any], Node]) -> N:
    """The node with `change` applied to each child; the very same node if none changed."""
    changes: dict[str, Any] = {}
    for name in node.child_fields:
        old = getattr(node, name)
        if type(old) is tuple:
            parts = [change(part) for part in old]
            if any(new is not part for new, part in zip(parts, old, strict=True)):
                changes[name] = tuple(parts)
        elif old is not None and (new := change(old)) is not old:
            changes[name] = new
    return replace(node, **changes) if changes else node


def rewrite(root: N, change: Callable[[Node], Node]) -> N:
    """Applies `change` to every node, children first."""

    def visit(node: Node) -> Node:
        return change(map_children(node, visit))

    return cast(N, visit(root))
