"""Lengthens the rows of a shared tile that a warp goes down, so that its lanes meet in no bank.

__shared__ float tile[32][32]; ... tile[threadIdx.x][threadIdx.y]    ->    __shared__ float tile[32][33];
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from translator.ir import build
from translator.ir import nodes as ir
from translator.ir.fold import constant_value
from translator.ir.walk import rewrite
from translator.tuning import builders
from translator.tuning.model.references import References
from translator.tuning.model.symbolic import Symbolic

_CROWDED = 8
"""With rows of a multiple of this many elements, at least so many lanes would share a bank."""


def with_padded_tiles(symbolic: Symbolic, body: Sequence[ir.Stmt]) -> list[ir.Stmt]:
    tiles = {
        name: store
        for name, store in symbolic.definitions.items()
        if isinstance(store, ir.Allocate) and store.space is ir.Space.SHARED and len(store.extents) == 2
    }
    references = References(symbolic, body, tiles)
    crossed = {use.array for use in references.all if use.indices and builders.THREAD in use.indices[0].atoms}
    widths = {name: int(constant_value(tiles[name].extents[1]) or 1) for name in crossed - references.escaping}
    padded = {name: width + 1 for name, width in widths.items() if width % _CROWDED == 0}

    def change(node: ir.Node) -> ir.Node:
        match node:
            case ir.Declare(name, ir.Allocate() as store) if name in padded:
                return replace(node, value=replace(store, extents=(store.extents[0], build.literal(padded[name]))))
            case ir.Extent(_, ir.Name(_, name), axis) if name in padded:
                return tiles[name].extents[axis]
        return node

    return list(rewrite(builders.block(body), change).statements)
