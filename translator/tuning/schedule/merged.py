"""Proposes how many of the caller's blocks to merge, for a kernel whose threads work together.

Merging pays where the merged blocks fill a shared array alike, as neighbouring blocks of a tiled product do: one copy
then serves them all. It also pays where a block does little between its barriers, since they then share the waiting.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import cast

from translator.analysis.loops import Loop, counted_loop
from translator.analysis.restrict import Inapplicable
from translator.ir import nodes as ir
from translator.ir import plan, terms
from translator.ir.device import MAX_BLOCK_THREADS, MAX_SHARED_BYTES, WARP_SIZE
from translator.ir.fold import constant_value
from translator.ir.layout import layout_of
from translator.ir.symbols import Variable
from translator.ir.types import FLOAT64, INT32, ArrayType
from translator.ir.walk import walk
from translator.tuning.model.atomics import Atomics, sort_atomics
from translator.tuning.model.code import allocated_bytes, has_barrier, is_barrier, is_slow, used_names
from translator.tuning.model.shared_windows import find_shared_window
from translator.tuning.model.space import Space
from translator.tuning.model.speculation import is_read_only
from translator.tuning.model.symbolic import Symbolic
from translator.tuning.model.variation import THREADS, Variation
from translator.tuning.schedule.schedule import Candidate, Kind, Schedule, for_each_multiprocessor, points_of
from translator.tuning.schedule.target import Target

_USUAL_THREADS = 256
_FEWEST_LEVELS = 5
_MANY_ROUNDS = 128
_FEWEST_TAPS = 16
_MOST_UNROLLED_TAPS = 81 * 256
"""For all of a block's threads together."""
_MOST_BYTES_FOR_A_WARP = 8 << 10
_MANY_BYTES = 32
"""That a thread loads."""
_MOST_BYTES_FOR_A_THREAD = 256
"""Of the variables that live across a barrier, for all merged blocks together."""


def merged_candidates(space: Space, target: Target, tries_everything: bool) -> list[Candidate]:
    symbolic = space.symbolic()
    variation = Variation(symbolic, space.body)
    atomics = sort_atomics(symbolic, space.body, space.variables)
    stores = {name: value for name, value in symbolic.definitions.items() if isinstance(value, ir.Allocate)}
    shared = {name: store for name, store in stores.items() if store.space is ir.Space.SHARED}
    reused = [
        axis
        for axis in space.variables
        if any(axis not in variation.axes_of(name) for name in shared if variation.axes_of(name))
    ]
    loops = [node for node in symbolic.nodes if isinstance(node, Loop) and not _is_brief(symbolic, node)]
    is_iterative = any(_reads_arrays(symbolic, loop) for loop in loops)
    largest = max(
        (allocated_bytes(store) // layout_of(cast(ArrayType, store.type).element).size for store in shared.values()),
        default=0,
    )
    waits_for_tiles = any(has_barrier(loop) and _reads_arrays(symbolic, loop) for loop in loops)
    by_warps = [] if waits_for_tiles else _by_warps(space, symbolic, largest, atomics, tries_everything)
    by_warps = _for_windows(space, symbolic, sum(map(allocated_bytes, stores.values())), atomics) or by_warps
    if is_iterative and not reused:
        if not by_warps:
            raise Inapplicable("it loops over its arrays, and neighbouring blocks fill no shared array alike")
        return by_warps
    if is_iterative and len(reused) == 1 and _is_heavy(symbolic) and not by_warps and not tries_everything:
        raise Inapplicable("its loop is bound by slow arithmetic, so sharing its tiles gains nothing")
    if not is_iterative and not by_warps and _all_work_long(symbolic):
        raise Inapplicable("a block works so long between its barriers that sharing them gains nothing")
    threads = (
        min(max(1 << max(largest, 1).bit_length() - 1, _USUAL_THREADS), MAX_BLOCK_THREADS)
        if is_iterative
        else MAX_BLOCK_THREADS
    )
    carried = sum(layout_of(name.type).size for name in symbolic.unstable if variation.axes_of(name) - {THREADS})
    carried += sum(allocated_bytes(store) for name, store in stores.items() if name not in shared)

    def fits(tile: dict[Variable, int]) -> bool:
        copies = {
            name: math.prod(size for axis, size in tile.items() if axis in variation.axes_of(name)) for name in shared
        }
        needed = sum(allocated_bytes(store) * copies[name] for name, store in shared.items())
        # A block that hogs shared memory keeps others off the multiprocessor, and they are what hides its barriers.
        room = min(
            MAX_SHARED_BYTES - (1 << 10 if atomics.arrays else 0),
            max(largest, _USUAL_THREADS) * (160 if is_iterative else 64),
        )
        return (
            needed <= room
            and carried * math.prod(tile.values()) <= _MOST_BYTES_FOR_A_THREAD * _USUAL_THREADS // threads
        )

    if is_iterative and len(reused) > 1:
        tiles = [dict(zip(reused, sizes, strict=False)) for sizes in ((8, 8), (4, 8), (4, 4), (2, 4), (2, 2))]
    else:
        axis = reused[0] if is_iterative else space.variables[0]
        most = 8 if tries_everything else _most_in_a_row(symbolic, is_iterative)
        tiles = [{axis: size} for size in (8, 4, 2) if size <= most]
    tiles = [tile for tile in tiles if fits(tile)]
    if not tries_everything:
        smaller = [tile for tile in tiles[1:] if 4 * math.prod(tile.values()) <= math.prod(tiles[0].values())]
        tiles = tiles[:1] + (smaller[:1] if is_iterative else [])
    candidates = by_warps
    for number, tile in enumerate(tiles):
        sizes = tuple(tile.get(axis, 1) for axis in space.variables)
        kept = Atomics(atomics.in_registers, atomics.in_tables if _leaves_room_for_tables(shared, tile) else ())
        schedule = Schedule(Kind.MERGED, tuple(range(len(sizes))), sizes, (threads,), atomics=kept)
        candidate = Candidate("merged_small" if number else "merged", space, schedule, [])
        # Sharing tiles pays even if some multiprocessors stand idle. Sharing barriers needs several blocks on each.
        least = for_each_multiprocessor(1 if len(tile) > 1 else 4)
        candidate.thresholds = terms.threshold(least, terms.multiply(candidate.blocks, 2 if number else 1))
        for along, size in zip(space.axes, sizes, strict=True):
            candidate.thresholds += terms.threshold(size * 2 if size > 1 else 1, along.count)
        candidates.append(candidate)
    if not candidates:
        raise Inapplicable("two blocks together would need too much shared memory or too many registers")
    return candidates


def _most_in_a_row(symbolic: Symbolic, is_iterative: bool) -> int:
    """More blocks need more registers, and so leave fewer threads to hide the waits that they cannot share."""
    loads = [node for node in symbolic.nodes if isinstance(node, ir.Element) and is_read_only(symbolic, node.array)]
    if _is_heavy(symbolic) or sum(layout_of(load.type).size for load in loads) > _MANY_BYTES:
        return 2
    return 8 if len(loads) < 2 and not is_iterative else 4


def _is_heavy(symbolic: Symbolic) -> bool:
    """Whether it has a division, a root or the like, in a loop or in double precision."""
    looped = {id(part) for node in symbolic.nodes if isinstance(node, Loop) for part in walk(node.body)}
    slow = [node for node in symbolic.nodes if is_slow(node, symbolic.subject)]
    return any(id(node) in looped or cast(ir.Expr, node).type is FLOAT64 for node in slow)


def _loads_in_turn(symbolic: Symbolic) -> bool:
    """Whether the data decides on loads that lead to slow arithmetic. A lane cannot issue several of those together."""
    choices = [node for node in symbolic.nodes if isinstance(node, ir.If) and symbolic.is_loaded(node.condition)]
    return any(
        _reads_arrays(symbolic, choice.then) and any(is_slow(node, symbolic.subject) for node in walk(choice.then))
        for choice in choices
    )


def _by_warps(
    space: Space, symbolic: Symbolic, elements: int, atomics: Atomics, tries_everything: bool
) -> list[Candidate]:
    """For a block that works through a tree. It is taken to have a thread for each element of its largest array."""
    is_written_out = sum(map(is_barrier, symbolic.nodes)) >= _FEWEST_LEVELS
    has_tree = is_written_out or any(isinstance(node, Loop) and has_barrier(node) for node in symbolic.nodes)
    stores = [value for value in symbolic.definitions.values() if isinstance(value, ir.Allocate)]
    is_shared_only = all(store.space is ir.Space.SHARED for store in stores)
    if not has_tree or not is_shared_only or elements not in (64, 128, 256, 512, 1024):
        return []
    if _loads_in_turn(symbolic) and not tries_everything:
        return []
    # Each lane of a large block's warp has much in flight, unless slow arithmetic holds it up.
    is_light = not any(is_slow(node, symbolic.subject) for node in symbolic.nodes)
    blocks = min(max(4096 // elements, 8), WARP_SIZE) if is_light else WARP_SIZE
    candidates = []
    for warps in (4, 2, 8) if tries_everything else (4,):
        if warps * sum(map(allocated_bytes, stores)) <= 32 << 10:
            order = tuple(range(len(space.axes)))
            schedule = Schedule(
                Kind.WARP, order, (warps,), _block_of(symbolic, elements), atomics=Atomics(atomics.in_registers)
            )
            enough = terms.threshold(for_each_multiprocessor(blocks), points_of(space))
            candidates.append(Candidate("warps", space, schedule, enough + terms.threshold(warps, space.axes[0].count)))
    return candidates


def _for_windows(space: Space, symbolic: Symbolic, stored_bytes: int, atomics: Atomics) -> list[Candidate]:
    """A lane takes neighbouring threads: down a column if the window is small, or else four along a row."""
    window = find_shared_window(symbolic, space.body)
    if not window or not window.tiles or math.prod(window.rounds) < _FEWEST_TAPS or atomics.in_tables:
        return []
    threads, height = math.prod(window.block), window.block[-1]
    if threads not in (128, 256, 512) or stored_bytes > _MOST_BYTES_FOR_A_WARP:
        return []
    is_small = len(window.block) == 2 and math.prod(window.rounds) * threads <= _MOST_UNROLLED_TAPS
    goes_down = is_small and height * WARP_SIZE >= threads
    if not goes_down and (window.block[0] < 4 or (len(window.block) == 2 and window.pitch % 4)):
        return []  # Only wide reads keep lanes that lie four apart out of each other's banks.
    run, order = threads // WARP_SIZE if goes_down else 4, tuple(range(len(space.axes)))
    schedule = Schedule(Kind.WARP, order, (4,), window.block, run, goes_down=goes_down, atomics=atomics)
    enough = terms.threshold(for_each_multiprocessor(16), points_of(space)) + terms.threshold(4, space.axes[0].count)
    return [Candidate("warps", space, schedule, enough)]


def _block_of(symbolic: Symbolic, threads: int) -> tuple[int, ...]:
    """The likely shape of the caller's block: a row, or else a square, or else rows of a warp."""
    if ir.Position(INT32, ir.Register.THREAD_INDEX, 1) not in symbolic.nodes:
        return (threads,)
    width = math.isqrt(threads) if math.isqrt(threads) ** 2 == threads else WARP_SIZE
    return width, threads // width


def _leaves_room_for_tables(shared: Mapping[Variable, ir.Allocate], tile: Mapping[Variable, int]) -> bool:
    """Whether the merged shared arrays leave room for tables of atomics."""
    return sum(map(allocated_bytes, shared.values())) * math.prod(tile.values()) <= 15 << 10


def _is_brief(symbolic: Symbolic, node: ir.Node) -> bool:
    """Whether it is a loop over no more than the block's own tile, such as the one that loads it."""
    loop = counted_loop(node)
    bound = symbolic.peek(loop.bound) if loop and not has_barrier(node) else None
    if loop is None or bound is None or not all(isinstance(atom, plan.BlockSize) for atom in bound.atoms):
        return False
    return constant_value(loop.step) != 1 or bound.offset <= WARP_SIZE


def _all_work_long(symbolic: Symbolic) -> bool:
    """Whether all threads go through a long nest. One that a test for equality leaves to a few does not count."""
    choices = [node for node in symbolic.nodes if isinstance(node, ir.If)]
    picking = [each for each in choices if any(_is_equality(node) for node in walk(each.condition))]
    of_a_few = {id(node) for choice in picking for node in walk(choice.then)}
    loops = [node for node in symbolic.nodes if isinstance(node, Loop) and id(node) not in of_a_few]
    return any(_rounds_in_all(symbolic, loop) >= _MANY_ROUNDS for loop in loops)


def _is_equality(node: ir.Node) -> bool:
    return isinstance(node, ir.Binary) and node.op is ir.Op.EQUAL


def _rounds_in_all(symbolic: Symbolic, loop: ir.Node) -> int:
    """Of its innermost loops, as far as their lengths are constants."""
    counted = counted_loop(loop)
    rounds = symbolic.common_rounds(counted) if counted else None
    inner = [_rounds_in_all(symbolic, node) for node in walk(loop) if isinstance(node, Loop) and node is not loop]
    return ((rounds and rounds.constant) or 1) * max(inner, default=1)


def _reads_arrays(symbolic: Symbolic, loop: ir.Node) -> bool:
    return any(
        isinstance(name.type, ArrayType) and name in symbolic.parameters and name not in symbolic.subject.written
        for name in used_names(loop)
    )
