"""The limits that every CUDA GPU has."""

from typing import TypeAlias

Dim3: TypeAlias = tuple[int, int, int]

WARP_SIZE = 32
MAX_GRID: Dim3 = (2**31 - 1, 65535, 65535)
MAX_BLOCK: Dim3 = (1024, 1024, 64)
MAX_BLOCK_THREADS = 1024

MAX_SHARED_BYTES = 48 << 10
"""The shared memory that a block may declare with constant sizes."""
MAX_LOCAL_BYTES = 512 << 10
"""The memory that one thread may have for its own arrays."""
DYNAMIC_SHARED_ALIGNMENT = 16
MAX_COOPERATIVE_THREADS = 1 << 20
"""More than any GPU runs at once, as it must those of a cooperative launch. The driver knows the real limit."""
