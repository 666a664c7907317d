"""A quick round of random programs. `python -m tests.fuzz --help` describes long runs."""

from dataclasses import replace

import pytest

from tests.fuzz import comparing
from tests.fuzz.programs import generate
from tests.fuzz.reducing import reduced
from translator.run.backends.dotnet.sdk import why_no_dotnet
from translator.run.backends.gpu.device import why_no_gpu

SEEDS = range(20)
WHY_NOT = {"dotnet": why_no_dotnet, "gpu": why_no_gpu, "gpu-tuned": why_no_gpu}


def why_not(way):
    return WHY_NOT[way]() if way in WHY_NOT else None


@pytest.fixture(scope="module")
def outcomes():
    return comparing.run(
        [generate(seed, is_tunable=seed % 4 == 0) for seed in SEEDS],
        [way for way in comparing.WAYS if not why_not(way)],
    )


@pytest.mark.parametrize("way", [way for way in comparing.WAYS if way != "reference"])
def test_random_programs_agree_with_the_interpreter(outcomes, way):
    if reason := why_not(way):
        pytest.skip(reason)
    wanted = (comparing.TRANSLATION, "reference", way)
    pairs = {
        seed: {key: each[key] for key in wanted if key in each} for seed, each in zip(SEEDS, outcomes, strict=True)
    }
    assert {seed: failure for seed, pair in pairs.items() if (failure := comparing.first_failure(pair))} == {}
    assert len({pair[way].digest for pair in pairs.values()}) == len(SEEDS)


def test_a_difference_or_a_refusal_is_noticed():
    program = generate(0)
    report = next(part for part in program.code.descendants() if str(part).startswith(("whole[", "real[")))
    changed, broken = [
        replace(program, code=program.code.replaced({report: replace(report, parts=[text])}))
        for text in ("whole[i] = 123456;", "whole[i] = missing;")
    ]
    first, second, third = comparing.run([program, changed, broken], ["cpu"])
    assert comparing.first_failure({"reference": first["cpu"], "cpu": second["cpu"]}) == ("cpu", "reference", "")
    assert "missing" in comparing.first_failure(third).error


def test_the_programs_hold_hashes_and_loops_that_wrap():
    sources = [generate(seed).source("K") for seed in SEEDS]
    assert sum("[hash" in source for source in sources) > len(SEEDS) // 2
    assert sum("rounds" in source for source in sources) > len(SEEDS) // 2


def test_a_seed_always_gives_the_same_program():
    assert generate(7).source("K") == generate(7).source("K") != generate(8).source("K")


def test_reduction_keeps_only_what_fails():
    program = generate(3)
    small = reduced(program, lambda programs: [" >> " in each.source("K") for each in programs])
    assert small.source("K").count(" >> ") == 1
    assert len(small.source("K")) < len(program.source("K")) / 5
