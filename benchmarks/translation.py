"""How long `cs2cu translate` takes, beside `nvcc -ptx` on its output, and how that grows with the input.

Run as `python benchmarks/translation.py`. It needs nvcc on PATH and no GPU. Each figure is the median of whole
processes, run in turn with warm caches. Peak memory is shown where the system reports it.
"""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import NamedTuple

import click

ROOT = Path(__file__).parents[1]
SAMPLES = ["vector_add.cs", "matrix_multiply.cs"]
SPEED_KERNELS = ROOT / "benchmarks" / "speed" / "kernels.cs"


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def measure(command: list[str]) -> Cost:
    start, megabytes = perf_counter(), float("nan")
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        if sys.platform == "linux":
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode, megabytes = os.waitstatus_to_exitcode(status), usage.ru_maxrss / 1024
    if process.returncode:
        raise click.ClickException(f"this failed: {' '.join(command)}")
    return Cost(perf_counter() - start, megabytes)


def in_turn(commands: list[list[str]], repeats: int) -> list[Cost]:
    rounds = [[measure(command) for command in commands] for _ in range(repeats)]
    return [Cost(*map(median, zip(*costs, strict=True))) for costs in zip(*rounds, strict=True)]


def program(name: str) -> str:
    found = shutil.which(name, path=Path(sys.executable).parent) or shutil.which(name)
    if found is None:
        raise click.ClickException(f"{name} is not on PATH")
    return found


def translation(source: Path, folder: Path) -> list[str]:
    return [program("cs2cu"), "translate", str(source), "-o", str(folder / "out.cu")]


def many_kernels(lines: int) -> str:
    """The speed kernels over and over, each copy in a namespace and under names of its own."""
    text = SPEED_KERNELS.read_text(encoding="utf-8")
    copies = [
        f"namespace Copy{number} {{\n" + re.sub(r"(static void \w+)", rf"\g<1>{number}", text) + "}\n"
        for number in range(-(-lines // text.count("\n")))
    ]
    return "".join(copies)


def kernel(body: str, members: str = "") -> str:
    head = "[Cudafy] public static void Run(GThread thread, float[] a, int[] b)"
    return f"using Cudafy;\nclass Generated {{\n{members}\n{head} {{\nint i = thread.threadIdx.x;\n{body}\n}}\n}}\n"


def long_sum(terms: int) -> str:
    return kernel("a[i] = " + "\n + ".join(f"{term}.5f * a[{term % 64}]" for term in range(terms)) + ";")


def else_if(branches: int) -> str:
    return kernel("\nelse ".join(f"if (b[i] == {branch}) a[i] = {branch};" for branch in range(branches)))


def table(entries: int) -> str:
    values = ",\n".join(str(entry * 7919 % 10007) for entry in range(entries))
    return kernel("b[i] = Table[b[i]];", f"static readonly int[] Table = {{ {values} }};")


GROWING: dict[str, tuple[Callable[[int], str], int]] = {
    "lines of kernels": (many_kernels, 5_000),
    "terms in a sum": (long_sum, 2_000),
    "branches of else if": (else_if, 500),
    "entries in a table": (table, 50_000),
}


def against_nvcc(folder: Path, repeats: int) -> None:
    large = folder / "large.cs"
    large.write_text(many_kernels(5_000), encoding="utf-8")
    compilation = [program("nvcc"), "-ptx", str(folder / "out.cu"), "-o", str(folder / "out.ptx")]
    print("| Source | Lines | translate | nvcc -ptx | Ratio | Peak memory |\n|---|---|---|---|---|---|")
    for source in [*(ROOT / "samples" / name for name in SAMPLES), large]:
        measure(translation(source, folder))
        ours, theirs = in_turn([translation(source, folder), compilation], repeats)
        lines = source.read_text(encoding="utf-8").count("\n")
        print(
            f"| {source.name} | {lines:,} | {ours.seconds:.2f} s | {theirs.seconds:.2f} s"
            f" | {ours.seconds / theirs.seconds:.2f} | {ours.megabytes:.0f} MB |",
            flush=True,
        )


def scaling(folder: Path) -> None:
    """The ratios are of what each run costs beyond that of an empty kernel."""

    def cost(text: str, repeats: int) -> Cost:
        (folder / "grown.cs").write_text(text, encoding="utf-8")
        return in_turn([translation(folder / "grown.cs", folder)], repeats)[0]

    start = cost(kernel(""), 5)
    print("\n| Input | As given | Ten times as many | Time | Memory |\n|---|---|---|---|---|")
    for name, (make, size) in GROWING.items():
        small, large = cost(make(size), 3), cost(make(size * 10), 1)
        cells = [f"{each.seconds:.2f} s, {each.megabytes:.0f} MB" for each in (small, large)]
        cells += [f"{(more - base) / (less - base):.1f}x" for base, less, more in zip(start, small, large, strict=True)]
        print(f"| {size:,} {name} | {' | '.join(cells)} |", flush=True)


@click.command(help=__doc__)
@click.option("--repeats", default=5, help="Runs of each command.")
@click.option("--part", type=click.Choice(["nvcc", "scaling"]), help="Run only this part.")
def main(repeats: int, part: str | None) -> None:
    with tempfile.TemporaryDirectory() as folder:
        if part != "scaling":
            against_nvcc(Path(folder), repeats)
        if part != "nvcc":
            scaling(Path(folder))


if __name__ == "__main__":
    main()
