"""Built-ins through which threads work together: barriers, warp operations and atomics."""

from collections.abc import Callable, Iterator
from typing import Any

from translator.ir.builtins.row import Builtin, Effect
from translator.ir.types import BOOL, FLOAT32, FLOAT64, INT32, INT64, UINT32, UINT64, VOID, PointerType, Scalar, Type

_INTEGERS = (INT32, UINT32, INT64, UINT64)
_NUMBERS = (*_INTEGERS, FLOAT32, FLOAT64)

GRID_BARRIER = Builtin(
    "grid_barrier",
    (),
    VOID,
    "cooperative_groups::this_grid().sync",
    "Waits for the whole grid, and orders its memory accesses. The launch must be cooperative.",
    effect=Effect.BARRIER,
    header="<cooperative_groups.h>",
)


def _barriers() -> Iterator[Builtin]:
    yield Builtin("barrier", (), VOID, "__syncthreads", "Waits for the block.", effect=Effect.BARRIER)
    for name, result, doc in (
        ("count", INT32, "how many threads passed true"),
        ("and", BOOL, "whether all threads passed true"),
        ("or", BOOL, "whether any thread passed true"),
    ):
        doc = f"Waits for the block, and yields {doc}."
        yield Builtin(f"barrier_{name}", (BOOL,), result, f"__syncthreads_{name}", doc, effect=Effect.BARRIER)
    for suffix, scope in (("_block", "block"), ("", "device"), ("_system", "system")):
        doc = f"Makes earlier writes visible to the {scope} before later ones."
        yield Builtin(f"fence{suffix}", (), VOID, f"__threadfence{suffix}", doc, effect=Effect.FENCE)


def _warp_operations() -> Iterator[Builtin]:
    def row(name: str, parameters: tuple[Type, ...], result: Type, cuda: str, doc: str) -> Builtin:
        return Builtin(name, parameters, result, cuda, doc, effect=Effect.WARP)

    yield row("active_mask", (), UINT32, "__activemask", "The lanes that run this call together.")
    yield row("warp_barrier", (UINT32,), VOID, "__syncwarp", "Waits for the lanes of the mask.")
    yield row("vote_any", (UINT32, BOOL), BOOL, "__any_sync", "Whether any lane passed true.")
    yield row("vote_all", (UINT32, BOOL), BOOL, "__all_sync", "Whether all lanes passed true.")
    yield row("ballot", (UINT32, BOOL), UINT32, "__ballot_sync", "One bit for each lane that passed true.")
    for type in _NUMBERS:
        for suffix, operand, source in (
            ("", INT32, "a given lane"),
            ("_up", UINT32, "a lane that many below"),
            ("_down", UINT32, "a lane that many above"),
            ("_xor", INT32, "the lane whose number differs in the given bits"),
        ):
            doc = f"The value of {source}, within groups of the given width."
            yield row(f"shuffle{suffix}", (UINT32, type, operand, INT32), type, f"__shfl{suffix}_sync", doc)


def _atomic(name: str, types: tuple[Scalar, ...], doc: str, evaluate: Callable[..., Any]) -> Iterator[Builtin]:
    cuda = "atomicCAS" if name == "cas" else f"atomic{name.title()}"
    for type in types:
        parameters = (type,) * (3 if name == "cas" else 2)
        yield Builtin(f"atomic_{name}", parameters, type, cuda, doc, evaluate, Effect.ATOMIC)


def _atomics() -> Iterator[Builtin]:
    """Those that CUDA has under their own names."""
    words = (INT32, UINT32, UINT64)
    yield from _atomic("add", (*words, FLOAT32, FLOAT64), "Adds.", lambda np, old, x: old + x)
    yield from _atomic("sub", (INT32, UINT32), "Subtracts.", lambda np, old, x: old - x)
    yield from _atomic("min", _INTEGERS, "Keeps the smaller.", lambda np, old, x: np.minimum(old, x))
    yield from _atomic("max", _INTEGERS, "Keeps the larger.", lambda np, old, x: np.maximum(old, x))
    yield from _atomic("and", words, "Keeps the bits set in both.", lambda np, old, x: old & x)
    yield from _atomic("or", words, "Sets bits.", lambda np, old, x: old | x)
    yield from _atomic("xor", words, "Flips bits.", lambda np, old, x: old ^ x)
    yield from _atomic("exch", (*words, FLOAT32), "Stores.", lambda np, old, x: x)
    doc = "Stores the last argument if the cell equals the one before."
    yield from _atomic("cas", words, doc, lambda np, old, expected, x: np.where(old == expected, x, old))
    doc = "Counts up, from the limit to 0."
    yield from _atomic("inc", (UINT32,), doc, lambda np, old, limit: np.where(old >= limit, 0, old + 1))
    doc = "Counts down, from 0 or above the limit to the limit."
    yield from _atomic(
        "dec", (UINT32,), doc, lambda np, old, limit: np.where((old == 0) | (old > limit), limit, old - 1)
    )


def _swap_if_same_bits(np: Any, old: Any, expected: Any, x: Any) -> Any:
    bits = f"u{old.itemsize}"
    return np.where(old.view(bits) == np.asarray(expected, old.dtype).view(bits), x, old)


def _atomics_on_bits() -> Iterator[Builtin]:
    """Those on floats that CUDA has only for integers of the same size."""
    doc = "Stores the last argument if the cell has the same bits as the one before."
    for type in (FLOAT32, FLOAT64):
        yield Builtin(
            "atomic_cas", (type,) * 3, type, "atomic_cas", doc, _swap_if_same_bits, Effect.ATOMIC, "atomic_bits"
        )
    [exchange] = _atomic("exch", (FLOAT64,), "Stores.", lambda np, old, x: x)
    yield exchange._replace(cuda=exchange.name, helper="atomic_bits")


def _dynamic_shared_parts() -> Iterator[Builtin]:
    """What `cuda/lower/` makes of a DynamicShared node. No other stage meets these rows."""
    for name, result, doc in (
        ("dynamic_shared", PointerType(VOID), "The block's dynamic shared memory."),
        ("dynamic_shared_bytes", INT32, "The size that the launch gave to the block's dynamic shared memory."),
    ):
        yield Builtin(name, (), result, name, doc, helper=name)


BARRIER_ANYWHERE = next(_barriers())._replace(cuda="syncthreads_anywhere", helper="barrier_anywhere")
"""Another spelling of the plain barrier, at which the lanes of a warp need not arrive together.

The counting barriers have no such spelling: a GPU can give a wrong count to lanes that wait at different places.
"""

ROWS = (GRID_BARRIER, *_barriers(), *_dynamic_shared_parts(), *_warp_operations(), *_atomics(), *_atomics_on_bits())
