"""Finds the indices that follow the thread's position in the grid, with no guard to stop spare threads.

a[blockIdx.x * blockDim.x + threadIdx.x] = 0;      This overruns `a` unless the launch fits it exactly.
"""

from collections.abc import Iterator
from typing import NamedTuple

from translator.ir import nodes as ir
from translator.ir.source import Span
from translator.ir.symbols import Function, Variable
from translator.ir.walk import children, walk
from translator.tools.verify.infer.dependence import Kind, Origin
from translator.tools.verify.infer.hints import Hints, Indexing


class Unguarded(NamedTuple):
    span: Span
    extent: Origin
    is_deliberate: bool
    """The kernel looks written for a launch that fits its data exactly."""


def unguarded_indices(hints: Hints) -> Iterator[Unguarded]:
    dependence = hints.dependence
    limited = _limited_values(hints)
    has_guards = bool(_grid_axes(dependence.origins(limited)))
    used = {node.variable for node in dependence.nodes if isinstance(node, ir.Name)}
    ignores_a_size = any(
        parameter not in used and getattr(parameter.type, "is_integer", False)
        for parameter in dependence.kernel.parameters
    )
    for indexing in hints.indexings:
        axes, kinds = _grid_axes(indexing.origins), {origin.kind for origin in indexing.origins}
        untested = axes - _tested_axes(hints, limited, indexing)
        if not untested or _is_bounded(hints, indexing):
            continue
        columns = _columns_of_a_block_row(hints, limited, indexing, untested)
        if columns and not _has_an_idle_integer(hints):
            continue
        # Threads that loop along a row show that a block is meant to take one, even if nothing uses the count of rows.
        takes_a_row = any(not ignores_a_size or _is_stepped(hints, column) for column in columns)
        has_fixed_rows = len(axes) > 1 and kinds <= {Kind.THREAD, Kind.BLOCK}
        takes_whole_blocks = (hints.uses_barriers or hints.uses_warps or has_fixed_rows) and not has_guards
        has_fixed_grid = _reads_grid_size(hints) or untested <= hints.block_counts.keys()
        is_deliberate = has_fixed_grid or takes_a_row or (takes_whole_blocks and not ignores_a_size)
        yield Unguarded(indexing.span, indexing.extent, is_deliberate)


def guarded_axes(hints: Hints) -> list[int]:
    """The axes along which a guard shows that the kernel expects spare threads, so that more should do no harm."""
    positions = [position for size in hints.sizes.values() if size.is_limit for position in size.positions]
    axes = {axis for each in positions for axis in _grid_axes(set(each))} | _axes_tested_in_helpers(hints)
    return [] if _reads_grid_size(hints) else sorted(axes)


def _axes_tested_in_helpers(hints: Hints) -> set[int]:
    """A helper such as `Clamp(value, high)` that is called with several sizes has a limit that seems to vary."""
    axes: set[int] = set()
    for counter, limits in hints.guards.moving_limits.items():
        if not isinstance(counter, Variable):
            continue
        for limit in limits:
            sides = [hints.dependence.origins([each]) for each in (ir.Name(counter.type, counter), limit)]
            if any(side and all(each.kind in (Kind.SCALAR, Kind.EXTENT) for each in side) for side in sides):
                axes |= _grid_axes(sides[0] | sides[1])
    return axes


def _reads_grid_size(hints: Hints) -> bool:
    return any(register is ir.Register.GRID_SIZE for register, _ in hints.registers)


def _limited_values(hints: Hints) -> list[ir.Expr]:
    """What has an upper limit. One that moves along with the thread, as in `k < start + length`, stops no thread."""
    limited = [value for value, _ in hints.guards.tests if not _is_periodic(hints, value)]
    for counter, limits in hints.guards.moving_limits.items():
        if isinstance(counter, Variable) and not all(_follows_the_thread(hints, limit) for limit in limits):
            limited.append(ir.Name(counter.type, counter))
    return limited


def _is_periodic(hints: Hints, value: ir.Expr) -> bool:
    """Whether the thread's place goes into it only through remainders, so that to test it stops no spare thread."""
    seen: set[Variable] = set()
    pending: list[ir.Node] = [value]
    while pending:
        match node := pending.pop():
            case ir.Position() | ir.Call():
                return False
            case ir.Name(variable=variable) if variable not in seen:
                seen.add(variable)
                pending += hints.dependence.definitions.of(variable)
            case ir.Binary(op=ir.Op.REMAINDER):
                pass
            case _:
                pending += children(node)
    return True


def _follows_the_thread(hints: Hints, limit: ir.Expr) -> bool:
    unknowns = hints.lengths.polynomial(limit).unknowns
    is_formula = all(isinstance(each, ir.Position) or each in hints.lengths.fixed for each in unknowns)
    return is_formula and bool(_grid_axes(hints.dependence.origins([limit])))


def _tested_axes(hints: Hints, limited: list[ir.Expr], indexing: Indexing) -> set[int]:
    """The axes along which a guard may keep spare threads away from this index."""
    own = set(hints.guards.counters([indexing.value], until_guarded=True))
    found: set[Origin] = set()
    for value in limited:
        origins = hints.dependence.origins([value])
        threads, blocks = ({each.axis for each in origins if each.kind is kind} for kind in (Kind.THREAD, Kind.BLOCK))
        # A transposition tests a block's index along one axis plus a thread's along the other.
        is_crossed = threads and blocks and not threads & blocks
        if not is_crossed or own & set(hints.guards.counters([value])):
            found |= origins
    return _grid_axes(found)


def _columns_of_a_block_row(hints: Hints, limited: list[ir.Expr], indexing: Indexing, axes: set[int]) -> list[ir.Expr]:
    """The guarded columns, if along these axes the threads share out a row, and the index of the block picks it."""
    columns, covered = [], set()
    for value in limited:
        origins = hints.dependence.origins([value])
        threads = {each.axis for each in origins if each.kind is Kind.THREAD} & axes
        if threads and all(each.kind is not Kind.BLOCK for each in origins) and _is_column(hints, indexing, value):
            columns.append(value)
            covered |= threads
    return columns if covered == axes else []


def _is_column(hints: Hints, indexing: Indexing, column: ir.Expr) -> bool:
    """Whether the rest of the index is the same for the whole block, and an input says how far apart blocks lie."""
    rest = hints.lengths.polynomial(indexing.value) - hints.lengths.polynomial(column)
    return any(stride.atoms for stride in hints.lengths.strides(rest)) and all(
        isinstance(each, ir.Position) and each.register is ir.Register.BLOCK_INDEX for each in rest.unknowns
    )


def _is_stepped(hints: Hints, value: ir.Expr) -> bool:
    return any(counter in hints.dependence.definitions.unstable for counter in hints.guards.counters([value]))


def _has_an_idle_integer(hints: Hints) -> bool:
    """Whether a parameter goes into no guard and no index, so that it may be the size that a guard should test."""
    names = [each.name for each in hints.dependence.kernel.parameters if getattr(each.type, "is_integer", False)]
    return any(Origin(Kind.SCALAR, name) not in {*hints.sizes, *hints.steering} for name in names)


def _grid_axes(origins: set[Origin]) -> set[int]:
    """The axes for which the origins hold both the thread's index and the block's."""
    return {axis for axis in range(3) if {Origin(Kind.THREAD, axis=axis), Origin(Kind.BLOCK, axis=axis)} <= origins}


def _is_bounded(hints: Hints, indexing: Indexing) -> bool:
    """Whether the index may be wrapped round or clamped."""
    counters = hints.guards.counters([indexing.value], until_guarded=True)
    values = [
        value for each in counters if isinstance(each, Variable) for value in hints.dependence.definitions.of(each)
    ]
    return any(
        hints.shrinks(node)
        or isinstance(node, ir.Intrinsic)
        or (isinstance(node, ir.Call) and len(node.arguments) > 1 and _may_bound(node.function))
        for value in (hints.guards.plain(indexing.value), *values)
        for node in walk(value)
    )


def _may_bound(function: Function) -> bool:
    """Whether it does more than add and multiply, as a helper that only flattens coordinates does not."""
    return function.name != "get_global_id" and (
        not function.body
        or any(
            isinstance(node, ir.If | ir.Select | ir.Switch | ir.Call | ir.Intrinsic | ir.Element | ir.Update)
            or (isinstance(node, ir.Binary) and node.op not in ir.OVERFLOWING)
            for node in walk(function.body)
        )
    )
