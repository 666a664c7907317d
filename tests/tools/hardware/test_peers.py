"""The matrix between GPUs, on a stand-in for CuPy with three of them. GPU 2 has no peer access."""

import importlib
import sys
from contextlib import contextmanager
from types import SimpleNamespace

import pytest

from translator.cli.bandwidth import _peer_lines

SIZE = 1000
LINKED_RATE, STAGED_RATE, LOCAL_RATE = 50e9, 10e9, 500e9


class Machine:
    def __init__(self):
        self.current, self.now, self.links = 0, 0.0, set()
        self.runtime = SimpleNamespace(
            getDeviceCount=lambda: 3,
            deviceCanAccessPeer=lambda device, peer: {device, peer} == {0, 1},
            deviceEnablePeerAccess=lambda peer: self.links.add((self.current, peer)),
            deviceDisablePeerAccess=lambda peer: self.links.remove((self.current, peer)),
            memcpyPeerAsync=self.copy,
        )

    @contextmanager
    def Device(self, index):
        before, self.current = self.current, index
        yield
        self.current = before

    def alloc(self, size):
        return SimpleNamespace(ptr=self.current)

    def Stream(self, non_blocking):
        state = SimpleNamespace(device=self.current, done=0.0)
        return SimpleNamespace(ptr=state, synchronize=lambda: setattr(self, "now", max(self.now, state.done)))

    def copy(self, written, target, read, source, size, stream):
        assert (written, read, stream.device) == (target, source, self.current)
        rate = LOCAL_RATE if source == target else LINKED_RATE if (source, target) in self.links else STAGED_RATE
        stream.done = max(stream.done, self.now) + size / rate


@pytest.fixture
def tables(monkeypatch):
    machine = Machine()
    monkeypatch.setitem(sys.modules, "cupy", SimpleNamespace(cuda=machine))
    monkeypatch.setitem(sys.modules, "cupy.cuda", machine)
    spec = importlib.util.find_spec("translator.tools.hardware.peers")
    peers = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(peers)
    peers.time = SimpleNamespace(perf_counter=lambda: machine.now)
    found = {table.title: table for table in peers.measure_peers(SIZE)}
    assert not machine.links
    return found


def test_each_pair_is_measured_with_and_without_peer_access(tables):
    assert tables["One way, peer access off"].matrix[0] == pytest.approx([2 * LOCAL_RATE, STAGED_RATE, STAGED_RATE])
    assert tables["One way, peer access on"].matrix[1] == pytest.approx([LINKED_RATE, 2 * LOCAL_RATE, None])
    assert tables["Both ways, peer access off"].matrix[2][0] == pytest.approx(2 * STAGED_RATE)
    assert tables["Both ways, peer access on"].matrix[0][1] == pytest.approx(2 * LINKED_RATE)


def test_the_matrix_is_printed_as_a_table_or_as_csv(tables):
    table = tables["One way, peer access on"]
    assert _peer_lines(table, SIZE, csv=False)[3].split() == ["0", "1,000.0", "50.0", "n/a"]
    assert _peer_lines(table, SIZE, csv=True)[1:3] == ["gpu0->gpu1,peer,1000,50", "gpu0->gpu2,peer,1000,"]
