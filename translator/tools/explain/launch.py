"""The facts of one launch, and one thread of it as a worked example."""

import math
from dataclasses import dataclass

from translator.ir.device import WARP_SIZE, Dim3

AXES = "xyz"
_EXAMPLE_BLOCK = (2, 1, 1)
_EXAMPLE_THREAD = (5, 3, 1)


@dataclass(frozen=True)
class Launch:
    grid: Dim3
    block: Dim3

    def __str__(self) -> str:
        return f"<<<{_argument(self.grid)}, {_argument(self.block)}>>>"

    @property
    def rank(self) -> int:
        """How many axes are worth showing."""
        return max(len(trimmed(self.grid)), len(trimmed(self.block)))

    @property
    def blocks(self) -> int:
        return math.prod(self.grid)

    @property
    def block_threads(self) -> int:
        return math.prod(self.block)

    @property
    def threads(self) -> int:
        return self.blocks * self.block_threads

    @property
    def warps(self) -> int:
        """The number of warps in each block."""
        return -(-self.block_threads // WARP_SIZE)

    @property
    def idle_lanes(self) -> int:
        return -self.block_threads % WARP_SIZE

    @property
    def extent(self) -> tuple[int, ...]:
        """Threads along each axis of the whole launch."""
        return tuple(blocks * threads for blocks, threads in zip(self.grid, self.block, strict=True))

    @property
    def example_block(self) -> tuple[int, ...]:
        return _within(_EXAMPLE_BLOCK, self.grid)

    @property
    def example_thread(self) -> tuple[int, ...]:
        return _within(_EXAMPLE_THREAD, self.block)

    @property
    def example_number(self) -> int:
        """The example thread's number in its block, counted along x first."""
        x, y, z = self.example_thread
        return (z * self.block[1] + y) * self.block[0] + x

    def position(self, index: tuple[int, ...]) -> str:
        return str(index[0]) if self.rank == 1 else str(index[: self.rank])

    def worked_index(self) -> list[tuple[str, str]]:
        """For each axis, the formula of the global index and its value for the example."""
        parts = zip(AXES[: self.rank], self.example_block, self.block, self.example_thread, strict=False)
        return [
            (
                f"{axis} = blockIdx.{axis} * blockDim.{axis} + threadIdx.{axis}",
                f"{block} * {size} + {thread} = {block * size + thread}",
            )
            for axis, block, size, thread in parts
        ]


def trimmed(sizes: tuple[int, ...]) -> tuple[int, ...]:
    """Without the trailing axes of size 1."""
    return trimmed(sizes[:-1]) if len(sizes) > 1 and sizes[-1] == 1 else sizes


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def arranged(sizes: tuple[int, ...], noun: str) -> str:
    """`4 x 2 = 8 blocks`, or `4 blocks`."""
    total = counted(math.prod(sizes), noun)
    return total if len(trimmed(sizes)) == 1 else f"{' x '.join(f'{size:,}' for size in trimmed(sizes))} = {total}"


def _argument(sizes: Dim3) -> str:
    return str(sizes[0]) if len(trimmed(sizes)) == 1 else f"dim3{trimmed(sizes)}"


def _within(index: Dim3, sizes: Dim3) -> tuple[int, ...]:
    return tuple(min(wanted, size - 1) for wanted, size in zip(index, sizes, strict=True))
