"""Runs random kernels under Numba and under cs2cu, on the GPU, and compares every bit of the results.

    python -m tests.fuzz.against_numba --count 500

With `--count 12 --record`, it also writes the digests of Numba's results that the test suite checks on any machine.
"""

import argparse
import hashlib
import json
import multiprocessing
import runpy
import sys
import tempfile
import time
import warnings
from collections import Counter
from pathlib import Path

import numpy as np

import translator
from tests.fuzz import numba_kernels
from tests.fuzz.numba_kernels import OUTPUTS, SIGNATURE, THREADS

RECORDED = Path(__file__).with_name("numba_results.json")
UNDEFINED = {312}
"""Seeds in which Numba infers a float for an integer, which is then too large for its cast."""
BLOCK = 16
WAYS = {"plain": ("gpu", False), "tuned": ("gpu", True), "reference": ("reference", False)}


def outputs_of(kernel, seed):
    """All NaNs count as one."""
    arguments = numba_kernels.arguments(seed)
    kernel[THREADS // BLOCK, BLOCK](*arguments)
    arguments[-1][np.isnan(arguments[-1])] = np.nan
    return arguments[-OUTPUTS:]


def digest(outputs):
    return hashlib.sha256(b"".join(array.tobytes() for array in outputs)).hexdigest()[:16]


def _first_difference(expected, actual):
    for name, wanted, found in zip(("cells", "ints", "floats"), expected, actual, strict=True):
        for index in np.argwhere(wanted.view(f"i{wanted.itemsize}") != found.view(f"i{found.itemsize}")):
            return f"{name}{index.tolist()} is {found[tuple(index)]!r}, and {wanted[tuple(index)]!r} in Numba"
    return None


def _compare(path, seed):
    # numba-cuda 0.30 needs a name that NumPy 2.5 dropped.
    np.row_stack = np.vstack
    from numba.core.errors import TypingError

    try:
        expected = outputs_of(runpy.run_path(str(path))[f"kernel_{seed}"], seed)
    except TypingError:
        expected = None
    for way, (backend, optimize) in WAYS.items():
        try:
            module = translator.load(path, backend=backend, optimize=optimize, signatures={"": SIGNATURE})
        except translator.TranslationError as error:
            return ("refused by both", None) if expected is None else ("differs", str(error))
        if expected is None:
            return "differs", "only Numba refuses it"
        if difference := _first_difference(expected, outputs_of(module[f"kernel_{seed}"], seed)):
            return "differs", f"{way}: {difference}"
    return "agrees", digest(expected)


def compare(seed):
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        path = Path(folder, f"kernel_{seed}.py")
        path.write_text(numba_kernels.source_of([seed]), encoding="utf-8")
        try:
            return seed, *_compare(path, seed)
        except Exception as error:
            return seed, "fails", f"{type(error).__name__}: {str(error)[:400]}"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=500)
    parser.add_argument("--seconds", type=float, default=float("inf"), help="stop after this long")
    parser.add_argument("--processes", type=int)
    parser.add_argument("--record", type=Path, nargs="?", const=RECORDED)
    options = parser.parse_args()
    deadline, counts, digests = time.monotonic() + options.seconds, Counter(), {}
    seeds = [seed for seed in range(options.first, options.first + options.count) if seed not in UNDEFINED]
    with multiprocessing.get_context("spawn").Pool(options.processes) as pool:
        for seed, outcome, detail in pool.imap_unordered(compare, seeds):
            counts[outcome] += 1
            if outcome == "agrees":
                digests[seed] = detail
            elif detail:
                print(f"seed {seed} {outcome}: {detail}", flush=True)
            if time.monotonic() > deadline:
                break
    print(", ".join(f"{count} {outcome}" for outcome, count in counts.most_common()))
    if options.record:
        options.record.write_text(json.dumps(dict(sorted(digests.items())), indent=0) + "\n", encoding="utf-8")
    return 1 if counts["differs"] or counts["fails"] else 0


if __name__ == "__main__":
    sys.exit(main())
