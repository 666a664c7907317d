"""The `cpu` back end beside `gcc -O3` and Numba's `njit(parallel=True)`, on one core and on all.

    python benchmarks/cpu/run.py [--baseline OTHER_CHECKOUT]

Each contender runs in a process of its own. A time is the median of half a second of calls from Python on NumPy
arrays, after one call that compiles the kernel and whose result is checked. The table comes once all have finished.
"""

import argparse
import json
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

HERE = Path(__file__).resolve().parent
GCC = "gcc -O3"


def measure(contender: str, cores: int, clock: str, checkout: Path = HERE.parents[1]) -> dict[str, float]:
    print(f"Timing {contender} with {cores} of the cores...", file=sys.stderr)
    search_path = os.pathsep.join([str(checkout), *filter(None, [os.environ.get("PYTHONPATH")])])
    settings = {"PYTHONPATH": search_path, "CS2CU_CORES": str(cores), "NUMBA_NUM_THREADS": str(cores)}
    command = [sys.executable, HERE / "measure.py", contender, clock]
    return json.loads(subprocess.run(command, env=os.environ | settings, stdout=subprocess.PIPE, check=True).stdout)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--baseline", type=Path, help="a checkout of another version of cs2cu, to time as well")
    parser.add_argument("--cores", type=int, nargs="+", default=[1, len(os.sched_getaffinity(0))])
    parser.add_argument("--clock", choices=["wall", "cpu"], default="wall", help="cpu suits one core of a busy machine")
    options = parser.parse_args()
    if options.baseline and not (options.baseline / "translator").is_dir():
        parser.error(f"{options.baseline} is not a checkout of cs2cu")

    rows = {GCC: measure("gcc", 1, options.clock)}
    if options.baseline:
        rows["Baseline, 1 core"] = measure("cs2cu", 1, options.clock, options.baseline.resolve())
    has_numba = find_spec("numba")
    for name in ["cs2cu", "Numba"] if has_numba else ["cs2cu"]:
        for cores in dict.fromkeys(options.cores):
            rows[f"{name}, {cores} core{'s' if cores > 1 else ''}"] = measure(name.lower(), cores, options.clock)

    print(f"Milliseconds, and in brackets the time as a multiple of that of `{GCC}`.\n")
    print("| |", " | ".join(rows[GCC]), "|")
    print("|---" * (len(rows[GCC]) + 1) + "|")
    for name, times in rows.items():
        cells = [f"{1000 * seconds:.2f} ({seconds / rows[GCC][case]:.2f}x)" for case, seconds in times.items()]
        print(f"| {name} |", " | ".join(cells), "|")
    if not has_numba:
        print("\nNumba is not installed, so it was skipped.")


if __name__ == "__main__":
    main()
