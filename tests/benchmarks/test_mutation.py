"""A seeded slice of benchmarks/mutation."""

import random
import runpy
from pathlib import Path

import pytest

MUTATION = Path(__file__).parents[2] / "benchmarks" / "mutation"
KERNELS = ("Multiply", "CountBytes", "matrix_multiply", "TiledMatMul", "RowFirst", "Fir", "MagnitudeChunks")


@pytest.fixture(scope="module")
def script():
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(MUTATION)
        return runpy.run_path(str(MUTATION / "run.py"))


@pytest.mark.parametrize("name", KERNELS)
def test_no_mutant_that_changes_behaviour_is_verified(script, name):
    (launch,) = [launch for launch in script["every_launch"]() if launch.kernel == name]
    mutants = script["mutants"](launch)
    always = [mutant for mutant in mutants if mutant.kind in script["KINDS"][:2]]
    results = list(script["judge"](launch, [*always, *random.Random(0).sample(mutants, 4)]))
    assert sum(result.change is not None for result in results) >= 3
    assert [str(result) for result in results if result.survives] == []


def test_a_guard_that_skips_the_rest_of_a_round_is_made_to_skip_less(script):
    (launch,) = [launch for launch in script["every_launch"]() if launch.kernel == "DownConv"]
    lines = {each.text.splitlines()[each.span.line - 1].strip() for each in script["mutants"](launch)}
    assert {"if (iy < 0 || iy > inSize) continue;", "if (iy < 0 || false) continue;"} <= lines


def test_stopping_before_the_build_passes_the_original_and_catches_its_mutants(script):
    (launch,) = [launch for launch in script["launches"]() if launch.path.endswith("cpu/kernels.cs")][:1]
    check = script["verdict_before_building"]
    assert check(script["ROOT"] / launch.path, launch) == "verified"
    assert {(each.change, each.survives) for each in script["judge"](launch, script["mutants"](launch), check)} == {
        ("faults", False)
    }
