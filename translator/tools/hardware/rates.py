"""Measured copy rates, as data. A copy within one GPU counts its bytes twice, read and written."""

from enum import StrEnum
from typing import NamedTuple


class Direction(StrEnum):
    HTOD = "host to device"
    DTOH = "device to host"
    DTOD = "device to device"


class CopyRate(NamedTuple):
    direction: Direction
    size: int
    bytes_per_second: float


class PeerRates(NamedTuple):
    """`matrix[source][destination]` is in bytes per second, or None if the pair cannot have peer access."""

    both_ways: bool
    peer_access: bool
    matrix: list[list[float | None]]

    @property
    def title(self) -> str:
        return f"{'Both ways' if self.both_ways else 'One way'}, peer access {'on' if self.peer_access else 'off'}"


def format_bytes(size: int) -> str:
    """Formats a size to four digits, in the largest binary unit that it reaches."""
    power = min(max(size.bit_length() - 1, 0) // 10, 3)
    return f"{size / 1024**power:.4g} {('B', 'KiB', 'MiB', 'GiB')[power]}"
