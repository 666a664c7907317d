"""Measures how many planted mistakes `cs2cu verify` notices. It needs no GPU.

    python benchmarks/mutation/run.py [--no-build] [--shift N] [--every N] [KERNEL or FILE...]

A mutant *changes behaviour* if, on the launch that `launches.py` gives for its kernel, it faults or leaves other
results than the original. It *survives* if `verify`, with no inputs given, still reports it as verified.
"""

from __future__ import annotations

import argparse
import copy
import itertools
import tempfile
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from launches import Launch, launches
from mutants import CONSTANT_INDEX, INDEX, KINDS, Mutant, mutants_of
from own_launches import own_launches
from suite_launches import suite_launches

import translator
from translator import testing
from translator.support.codes.verify import VerifyCode
from translator.tools.verify.compare import compare
from translator.tools.verify.infer.guess import Given
from translator.tools.verify.infer.search import Search
from translator.tools.verify.runs import Interpreter
from translator.tools.verify.slips.finder import find_slips

ROOT = Path(__file__).parents[2]
FAULTS, DIFFERS = "faults", "differs"
VERIFIED, FAILED, SLIP, STOPPED = "verified", "failed", "slip", "stopped"
"""What `verify` makes of a kernel. SLIP is for one that only a pattern in its code keeps from being verified."""
Check = Callable[[Path, Launch], str]


class Result(NamedTuple):
    launch: Launch
    mutant: Mutant
    change: str | None
    """FAULTS, DIFFERS, or None if it behaves as the original does."""
    verdict: str | None
    """None if it behaves as the original does."""

    @property
    def survives(self) -> bool:
        return self.verdict == VERIFIED

    def __str__(self) -> str:
        return f"{self.launch.path}, {self.launch.kernel}, {self.mutant} ({self.change})"


def every_launch() -> list[Launch]:
    return [*launches(), *suite_launches(), *own_launches()]


def group_of(launch: Launch) -> str:
    if launch.path.startswith("samples/"):
        return "Samples"
    return "Own kernels" if launch.path.startswith("benchmarks/mutation/") else "Benchmarks"


def options(launch: Launch) -> dict[str, Any]:
    """Chooses the kernel, and gives a Python kernel the types of the launch's arguments."""
    if not launch.path.endswith(".py"):
        return {"kernels": [launch.kernel]}
    types = [f"{each.dtype}[{', '.join(':' * each.ndim)}]".removesuffix("[]") for each in launch.arguments]
    return {"kernels": [launch.kernel], "signatures": {launch.kernel: f"void({', '.join(types)})"}}


def mutants(launch: Launch, shift: int = 1) -> list[Mutant]:
    return mutants_of(translator.translate(ROOT / launch.path, **options(launch)).module.kernels[0], shift)


def results_of(path: Path, launch: Launch) -> dict[str, Any]:
    """Runs the hand-written launch on the interpreter, which raises LaunchError for a fault."""
    module = translator.load(path, backend="reference", **options(launch))
    for name, value in (launch.constants or {}).items():
        module.set_constant(name, value)
    arguments = [copy.deepcopy(argument) for argument in launch.arguments]
    with warnings.catch_warnings(action="ignore"):
        module[launch.kernel][launch.shape](*arguments)
    return {str(number): each for number, each in enumerate(arguments) if not np.isscalar(each)}


def change_of(path: Path, launch: Launch, original: dict[str, Any]) -> str | None:
    try:
        return DIFFERS if compare(original, results_of(path, launch)) else None
    except translator.LaunchError:
        return FAULTS


def whole_verdict(path: Path, launch: Launch) -> str:
    (report,) = testing.verify(path, backend="cpu", **options(launch))
    if report.status in (VERIFIED, FAILED):
        return report.status
    return SLIP if any(each.code == VerifyCode.SLIP for each in report.diagnostics) else STOPPED


def verdict_before_building(path: Path, launch: Launch) -> str:
    """Counts a kernel as verified if `verify` finds nothing before it compiles the CUDA."""
    translation = translator.translate(path, **options(launch))
    search = Search(Interpreter(translation, translation.module.kernels[0]), Given(), seed=0)
    inference = search.run()
    if inference.fault or inference.gap:
        return FAILED if inference.is_certain else STOPPED
    return VERIFIED if all(slip.is_often_meant for slip in find_slips(search)) else SLIP


def judge(launch: Launch, chosen: list[Mutant], check: Check = whole_verdict) -> Iterator[Result]:
    original = results_of(ROOT / launch.path, launch)
    for mutant in chosen:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, Path(launch.path).name)
            path.write_text(mutant.text, encoding="utf-8")
            change = change_of(path, launch, original)
            yield Result(launch, mutant, change, check(path, launch) if change else None)


def row(title: str, results: list[Result]) -> str:
    changed = [result for result in results if result.change]
    caught = sum(not result.survives for result in changed)
    return f"| {title} | {len(results)} | {len(changed)} | {caught} | {caught / max(1, len(changed)):.1%} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help="mutate only the kernels or files of these names")
    parser.add_argument("--no-build", action="store_true", help="count a mutant that verify would compile as verified")
    parser.add_argument("--shift", type=int, metavar="N", help="plant only shifted indices, and shift them by N, not 1")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take a sample: every Nth mutant")
    arguments = parser.parse_args()
    if arguments.shift == 0 or arguments.every < 1:
        parser.error("--shift must not be 0, and --every must be at least 1")
    names, check = set(arguments.names), verdict_before_building if arguments.no_build else whole_verdict
    known = [(each, {each.kernel, Path(each.path).name}) for each in every_launch()]
    if unknown := names.difference(*(own for _, own in known)):
        parser.error(f"there is no kernel or file called {', '.join(sorted(unknown))}")
    chosen = [launch for launch, own in known if own & names or not names]
    kinds = (INDEX, CONSTANT_INDEX) if arguments.shift else KINDS
    results, numbers = [], itertools.count()
    for launch in chosen:
        # A `verify` that passed nothing would catch every mutant.
        if check(ROOT / launch.path, launch) != VERIFIED:
            raise SystemExit(f"{launch.kernel} of {launch.path} is not verified as it stands")
        planted = [each for each in mutants(launch, arguments.shift or 1) if each.kind in kinds]
        for result in judge(launch, [each for each in planted if next(numbers) % arguments.every == 0], check):
            results.append(result)
            if result.survives:
                print(f"survives: {result}", flush=True)
    print(f"\n{len(chosen)} kernels, all of which pass as they stand.\n")
    print("| Mistake | Mutants | Change behaviour | Not `verified` | Share |\n|---|--:|--:|--:|--:|")
    for kind in kinds:
        print(row(kind, [result for result in results if result.mutant.kind == kind]))
    print(row("All", results))
    for group in dict.fromkeys(map(group_of, chosen)):
        print(row(group, [result for result in results if group_of(result.launch) == group]))
    print(row("Those that fault", [result for result in results if result.change == FAULTS]))
    print(row("Those that only give other results", [result for result in results if result.change == DIFFERS]))
    verdicts = Counter(result.verdict for result in results)
    print(f"\nOf those that are caught, {verdicts[FAILED]} are failed, and {verdicts[SLIP]} are only slips.")


if __name__ == "__main__":
    main()
