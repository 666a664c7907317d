"""Where a kernel asks which lanes are active, cpu runs a warp's lanes in step. Nothing else may change with that."""

from functools import cache
from pathlib import Path

import numpy as np

import translator
from translator.run.backends.cpu import scheduler

SOURCE = Path(__file__).parent / "threads" / "warps.cs"


@cache
def load(backend):
    return translator.load(SOURCE, backend=backend)


def zeros(count):
    return np.zeros(count, np.int32)


def test_atomics_lose_no_update(compiled_backend):
    cells, total, tickets = zeros(5), np.zeros(1, np.float32), zeros(210)
    load(compiled_backend).Count[3, 70](cells, total, tickets)
    assert cells.tolist() == [210, 210, 40, 9, 420]
    assert total[0] == 105
    assert sorted(tickets) == list(range(210))


def test_atomics_that_change_nothing_do_not_part_the_lanes():
    votes = zeros(31)
    load("cpu").VoteAfterIdleAtomics[1, 32](zeros(1), votes, 2500)
    assert votes.tolist() == [2**31 - 1] * 31


def test_a_lane_may_wait_for_another_of_its_warp():
    total = zeros(1)
    load("cpu").TakeTurns[2, 64](zeros(1), total)
    assert total[0] == 12 * 0b111


def test_lanes_that_wait_for_another_warp_stay_together():
    votes = zeros(5)
    load("cpu").WaitForAnotherWarp[1, 64](zeros(1), votes)
    assert votes.tolist() == [0b11111] * 5


def test_lanes_that_continue_wait_for_the_next_round():
    votes = np.zeros((5, 4), np.int32)
    load("cpu").Rounds[1, 4](votes)
    assert votes.tolist() == [[0, 0b1110, 0b1110, 0b1110]] * 4 + [[0, 3, 0, 3]]


def test_only_the_kernels_that_need_it_run_in_step(monkeypatch):
    in_step, run = [], scheduler.run
    monkeypatch.setattr(scheduler, "run", lambda ask, code: in_step.append(ask.lanes_in_step) or run(ask, code))
    module, count = load("cpu"), zeros(1)
    module.Alone[1, 64](count)
    module.WaitForAnotherWarp[1, 64](zeros(1), zeros(5))
    assert (count[0], in_step) == (64, [False, True])


def test_each_lane_gets_the_result_of_its_own_child_launch(load_source):
    module = load_source("""using Cudafy; using Cudafy.DynamicParallelism;
    class K {
        [Cudafy] static void Child() { }
        [Cudafy] static void Parent(GThread t, int[] o) {
            o[t.threadIdx.x] = t.Launch(1, t.threadIdx.x == 2 ? 5000 : 1, "Child");
            if (t.threadIdx.x == 0) o[4] = t.Ballot(true);
            t.SyncThreads();
        }
    }""")
    errors = zeros(5)
    module.Parent[1, 4](errors)
    assert errors.tolist() == [0, 0, 9, 0, 1]


def test_hand_written_cuda_may_ask_for_the_active_lanes(source_file):
    source = source_file("using Cudafy; class A { [CudafyDummy] static void Odd(int[] o) { } }")
    kernel = 'extern "C" __global__ void Odd(int* o) { if (threadIdx.x & 1) o[threadIdx.x] = __activemask(); }'
    source.with_name("Odd.cu").write_text(kernel, "utf-8")
    masks = zeros(4)
    translator.load(source, backend="cpu").Odd[1, 4](masks)
    assert masks.tolist() == [0, 0b1010, 0, 0b1010]
