"""Measures copies between GPUs."""

import itertools
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import cupy
from cupy.cuda import runtime

from translator.tools.hardware.rates import PeerRates

_COPIES = 10


def measure_peers(size: int) -> Iterator[PeerRates]:
    devices = range(runtime.getDeviceCount())
    for both_ways, peer_access in itertools.product((False, True), repeat=2):
        matrix = [
            [_pair_rate(source, target, size, both_ways, peer_access) for target in devices] for source in devices
        ]
        yield PeerRates(both_ways, peer_access, matrix)


def _pair_rate(source: int, target: int, size: int, both_ways: bool, peer_access: bool) -> float | None:
    routes = [(source, target), (target, source)]
    linked = routes if peer_access and source != target else []
    if not all(runtime.deviceCanAccessPeer(*route) for route in linked):
        return None
    copies = [_Copy(*route, size) for route in (routes if both_ways else routes[:1])]
    with _peer_access(linked):
        _seconds(copies, 1)
        moved = size * _COPIES * len(copies) * (2 if source == target else 1)
        return moved / _seconds(copies, _COPIES)


class _Copy:
    """Two buffers and a stream of their own, so that opposite copies overlap."""

    def __init__(self, source: int, target: int, size: int) -> None:
        self.source, self.target, self.size = source, target, size
        with cupy.cuda.Device(target):
            self.written = cupy.cuda.alloc(size)
        with cupy.cuda.Device(source):
            self.read = cupy.cuda.alloc(size)
            self.stream = cupy.cuda.Stream(non_blocking=True)

    def queue(self) -> None:
        with cupy.cuda.Device(self.source):
            runtime.memcpyPeerAsync(
                self.written.ptr, self.target, self.read.ptr, self.source, self.size, self.stream.ptr
            )


def _seconds(copies: list[_Copy], repeats: int) -> float:
    """Times the copies with the host's clock, since the events of two GPUs cannot be compared."""
    start = time.perf_counter()
    for copy in copies * repeats:
        copy.queue()
    for copy in copies:
        copy.stream.synchronize()
    return time.perf_counter() - start


@contextmanager
def _peer_access(routes: list[tuple[int, int]]) -> Iterator[None]:
    def switch(call: Callable[[int], Any]) -> None:
        for device, peer in routes:
            with cupy.cuda.Device(device):
                call(peer)

    switch(runtime.deviceEnablePeerAccess)
    try:
        yield
    finally:
        switch(runtime.deviceDisablePeerAccess)
