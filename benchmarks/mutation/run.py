"""Measures how many planted mistakes `cs2cu verify` notices. It needs no GPU.

    python benchmarks/mutation/run.py [--no-build] [KERNEL or FILE...]

A mutant *changes behaviour* if, on the launch that `launches.py` gives for its kernel, it faults or leaves other
results than the original. It *survives* if `verify`, with no inputs given, still reports it as verified.
"""

from __future__ import annotations

import argparse
import copy
import tempfile
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from later_launches import later_launches
from launches import Launch, launches
from more_launches import more_launches
from mutants import KINDS, Mutant, mutants_of

import translator
from translator import testing
from translator.tools.verify.compare import compare
from translator.tools.verify.infer.guess import Given
from translator.tools.verify.infer.search import Search
from translator.tools.verify.runs import Interpreter
from translator.tools.verify.slips.finder import find_slips

ROOT = Path(__file__).parents[2]
FAULTS, DIFFERS = "faults", "differs"
Check = Callable[[Path, Launch], bool]


class Result(NamedTuple):
    launch: Launch
    mutant: Mutant
    change: str | None
    """FAULTS, DIFFERS, or None if it behaves as the original does."""
    survives: bool

    def __str__(self) -> str:
        return f"{self.launch.path}, {self.launch.kernel}, {self.mutant} ({self.change})"


def every_launch() -> list[Launch]:
    return [*launches(), *more_launches(), *later_launches()]


def group_of(launch: Launch) -> str:
    if launch.path.startswith("samples/"):
        return "Samples"
    return "Later kernels" if launch.path.startswith("benchmarks/mutation/") else "Benchmarks"


def options(launch: Launch) -> dict[str, Any]:
    """Chooses the kernel, and gives a Python kernel the types of the launch's arguments."""
    if not launch.path.endswith(".py"):
        return {"kernels": [launch.kernel]}
    types = [f"{each.dtype}[{', '.join(':' * each.ndim)}]".removesuffix("[]") for each in launch.arguments]
    return {"kernels": [launch.kernel], "signatures": {launch.kernel: f"void({', '.join(types)})"}}


def mutants(launch: Launch) -> list[Mutant]:
    return mutants_of(translator.translate(ROOT / launch.path, **options(launch)).module.kernels[0])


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


def is_verified(path: Path, launch: Launch) -> bool:
    (report,) = testing.verify(path, backend="cpu", **options(launch))
    return report.status == "verified"


def would_be_built(path: Path, launch: Launch) -> bool:
    """Whether `verify` finds nothing before it compiles the CUDA. Every kernel that is verified gets that far."""
    translation = translator.translate(path, **options(launch))
    search = Search(Interpreter(translation, translation.module.kernels[0]), Given(), seed=0)
    inference = search.run()
    return not (inference.fault or inference.gap or find_slips(search))


def judge(launch: Launch, chosen: list[Mutant], passes: Check = is_verified) -> Iterator[Result]:
    original = results_of(ROOT / launch.path, launch)
    for mutant in chosen:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, Path(launch.path).name)
            path.write_text(mutant.text, encoding="utf-8")
            change = change_of(path, launch, original)
            yield Result(launch, mutant, change, change is not None and passes(path, launch))


def row(title: str, results: list[Result]) -> str:
    changed = [result for result in results if result.change]
    caught = sum(not result.survives for result in changed)
    return f"| {title} | {len(results)} | {len(changed)} | {caught} | {caught / max(1, len(changed)):.1%} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help="mutate only the kernels or files of these names")
    parser.add_argument("--no-build", action="store_true", help="count a mutant that verify would compile as verified")
    arguments = parser.parse_args()
    names, passes = set(arguments.names), would_be_built if arguments.no_build else is_verified
    known = [(each, {each.kernel, Path(each.path).name}) for each in every_launch()]
    if unknown := names.difference(*(own for _, own in known)):
        parser.error(f"there is no kernel or file called {', '.join(sorted(unknown))}")
    chosen = [launch for launch, own in known if own & names or not names]
    for launch in chosen:
        # A `verify` that passed nothing would catch every mutant.
        if not passes(ROOT / launch.path, launch):
            raise SystemExit(f"{launch.kernel} of {launch.path} is not verified as it stands")
    results = []
    for launch in chosen:
        for result in judge(launch, mutants(launch), passes):
            results.append(result)
            if result.survives:
                print(f"survives: {result}", flush=True)
    print(f"\n{len(chosen)} kernels, all of which pass as they stand.\n")
    print("| Mistake | Mutants | Change behaviour | Not `verified` | Share |\n|---|--:|--:|--:|--:|")
    for kind in KINDS:
        print(row(kind, [result for result in results if result.mutant.kind == kind]))
    print(row("All", results))
    for group in dict.fromkeys(map(group_of, chosen)):
        print(row(group, [result for result in results if group_of(result.launch) == group]))
    print(row("Those that fault", [result for result in results if result.change == FAULTS]))
    print(row("Those that only give other results", [result for result in results if result.change == DIFFERS]))


if __name__ == "__main__":
    main()
