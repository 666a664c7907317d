"""Times cs2cu's tuned kernels beside line-for-line CUDA, hand-tuned CUDA, Numba and cuBLAS, on the GPU, in one run.

    python benchmarks/speed/run.py [RESULTS.json] [--no-numba] [--no-cublas]

Every version's result is checked against the first one's before it is timed.
"""

from __future__ import annotations

import argparse
import json
import re
import statistics
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import cases
import cupy as cp
import numpy as np

import translator

sys.path.append(str(Path(__file__).parent.parent / "families"))
import timer
from ceilings import import_torch

HERE = Path(__file__).parent
Launches = dict[str, Callable[[], object]]
Row = dict[str, Any]


def measure(case: cases.Case, launches: Launches) -> Row:
    """Milliseconds for each version."""
    output = case.arguments[case.output]
    numbers = output.view("f4") if output.dtype.names else output
    start, expected = numbers.copy(), None
    row: Row = {"kernel": case.name, "bytes": case.traffic}
    for version, launch in launches.items():
        numbers[...] = start
        launch()
        result = numbers.astype("f8")
        expected = result if expected is None else expected
        if not cp.linalg.norm(result - expected) <= tolerance(case) * cp.linalg.norm(expected):
            raise SystemExit(f"{case.name}: the result of '{version}' differs")
        row[version] = timer.time_launches([launch]).ms
    return row


def tolerance(case: cases.Case) -> float:
    """Compilers may fuse different multiply-adds, and float atomics have no fixed order."""
    if case.name in ("Mandelbrot", "Dot"):
        return 2e-3
    return 0 if case.arguments[case.output].dtype.kind in "iu" else 1e-5


def ours(module: Any, name: str, case: cases.Case) -> Callable[[], object]:
    return partial(module[name][case.grid, case.block], *case.arguments)


def under_numba(name: str, case: cases.Case) -> Callable[[], object]:
    np.row_stack = np.vstack  # numba-cuda 0.30 still needs this name, which NumPy 2.5 dropped.
    import numba_kernels
    from numba import cuda

    views = [cuda.as_cuda_array(array, sync=False) for array in case.arguments[:-1]]
    return partial(getattr(numba_kernels, name)[case.grid, case.block], *views, case.arguments[-1])


def cublas_product(case: cases.Case) -> Callable[[], object]:
    torch = import_torch()
    a, b, c = (torch.from_dlpack(matrix) for matrix in case.arguments[:3])
    return partial(torch.mm, a, b, out=c)


def standard_rows(*, with_numba: bool, with_cublas: bool) -> list[Row]:
    source = (HERE / "anchors.cu").read_text(encoding="utf-8")
    literal, by_hand = cp.RawModule(code=source), cp.RawModule(code=source, options=("-DRESTRICT",))
    plain = translator.load(HERE / "kernels.cs", backend="gpu", optimize=False)
    tuned, python = (translator.load(HERE / name, backend="gpu") for name in ("kernels.cs", "numba_kernels.py"))
    rows = []
    for case in cases.standard():
        name = re.sub(r"(?<=.)(?=[A-Z])", "_", case.name).lower().replace("mat_", "mat").replace("n_body", "nbody")
        case.arguments[-1] = np.int32(case.arguments[-1])
        launches: Launches = {
            "literal": partial(literal.get_function(name), case.grid, case.block, tuple(case.arguments)),
            "plain": ours(plain, case.name, case),
            "tuned": ours(tuned, case.name, case),
            "python": ours(python, name, case),
        }
        if with_numba:
            launches["numba"] = under_numba(name, case)
        if with_cublas and case.name == "MatMul":
            launches["cublas"] = cublas_product(case)
        if case.hand_grid:
            function = by_hand.get_function(f"{name}_tuned")
            launches["hand"] = partial(function, case.hand_grid, case.block, tuple(case.arguments))
        rows.append(measure(case, launches))
    return rows


def further_rows() -> list[Row]:
    plain, tuned = (translator.load(HERE / "further.cs", backend="gpu", optimize=on) for on in (False, True))
    rows = []
    for case in cases.further():
        rows.append(measure(case, {"plain": ours(plain, case.name, case), "tuned": ours(tuned, case.name, case)}))
        if case.name == "Drift":
            rows.append({**rows[-1], "kernel": "Drift, `--soa`", "tuned": drift_by_fields(plain, case)})
    return rows


def drift_by_fields(plain: Any, case: cases.Case) -> float:
    """Milliseconds on particles that are kept as one array for each field."""
    particles, seconds = case.arguments
    columns = particles.view("f4").reshape(particles.size, -1)
    fields = {name: columns[:, number].copy() for number, name in enumerate(particles.dtype.names)}
    split = translator.load(HERE / "further.cs", backend="gpu", kernels="Drift", soa="Particle")
    launch = partial(split.Drift[case.grid, case.block], fields, seconds)
    launch()
    ours(plain, "Drift", case)()
    if not cp.allclose(fields["X"], columns[:, 0], rtol=1e-6):
        raise SystemExit("Drift: the result with --soa differs")
    return timer.time_launches([launch]).ms


def print_table(rows: list[Row], times: dict[str, str], ratios: dict[str, tuple[str, str]], copy_rate: float) -> None:
    def line(*cells: str) -> None:
        print(f"| {' | '.join(cells)} |")

    line("Kernel", *times, *ratios, "Of copy rate")
    line("---", *["---:"] * (len(times) + len(ratios) + 1))
    for row in rows:
        share = f"{row['bytes'] / row['tuned'] * 1000 / copy_rate:.0%}" if row["bytes"] else ""
        milliseconds = [f"{row[version]:.3f}" if version in row else "" for version in times.values()]
        line(row["kernel"], *milliseconds, *(f"{row[slow] / row[fast]:.2f}" for slow, fast in ratios.values()), share)
    kernels = [row for row in rows if row["kernel"].isidentifier()]
    means = [statistics.geometric_mean(row[slow] / row[fast] for row in kernels) for slow, fast in ratios.values()]
    line("Geometric mean", *[""] * len(times), *(f"{mean:.2f}" for mean in means), "")
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("results", nargs="?", type=Path, help="write every measurement here, as JSON")
    parser.add_argument("--no-numba", action="store_true", help="leave out Numba, which needs numba-cuda")
    parser.add_argument("--no-cublas", action="store_true", help="leave out cuBLAS, which needs torch")
    options = parser.parse_args()
    if not options.no_cublas:
        import_torch()  # If it is missing, that shows before anything is timed.

    device = cp.cuda.runtime.getDeviceProperties(0)["name"].decode()
    copy_rate = timer.copy_rate()
    print(f"{device}; a copy moves {copy_rate / 1e9:,.0f} GB/s, read plus written. Times are in milliseconds.\n")
    standard = standard_rows(with_numba=not options.no_numba, with_cublas=not options.no_cublas)
    times = {"Literal": "literal", "Numba": "numba", "By hand": "hand"}
    times |= {"Plain C#": "plain", "Tuned C#": "tuned", "Tuned Python": "python"}
    ratios = {"C# over literal": ("literal", "tuned")}
    if options.no_numba:
        del times["Numba"]
    else:
        ratios |= {"C# over Numba": ("numba", "tuned"), "Python over Numba": ("numba", "python")}
    print_table(standard, times, ratios, copy_rate)
    for row in standard:
        if "cublas" in row:
            share = row["cublas"] / row["tuned"]
            print(
                f"cuBLAS, with TF32 off, takes {row['cublas']:.3f} for MatMul. Tuned C# has {share:.0%} of its speed.\n"
            )
    further = further_rows()
    print_table(further, {"Plain": "plain", "Tuned": "tuned"}, {"Tuned over plain": ("plain", "tuned")}, copy_rate)
    if options.results:
        results = {"device": device, "copy_rate": copy_rate, "standard": standard, "further": further}
        options.results.write_text(json.dumps(results, indent=1), encoding="utf-8")


if __name__ == "__main__":
    main()
