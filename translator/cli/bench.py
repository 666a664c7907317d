"""`cs2cu bench`: prints the times of each kernel's plain and tuned forms."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from translator.pipeline import raise_errors
from translator.support.diagnostics import TranslationError
from translator.support.errors import BackendError, RunError
from translator.support.options import Options
from translator.tools.explain.launch import trimmed
from translator.tools.verify.subjects import Subject, find_subjects

from .options import case_option, json_option, kernels_option, paths_argument, report, soa_option, translation_options

if TYPE_CHECKING:
    from translator.tools.bench.measuring import Timing

_EPILOG = "Inputs come from --case, else from NAME.json beside the source, else they are inferred and scaled up."
_COLUMNS = "{:<24} {:>10} {:>10} {:>8} {:>8} {:>8}  {}"


@click.command("bench", epilog=_EPILOG)
@paths_argument
@case_option
@kernels_option
@soa_option
@json_option
@translation_options
def command(paths: tuple[Path, ...], case_file: Path | None, as_json: bool, options: Options) -> None:
    """Time plain against tuned kernels on the GPU, after checking that their results agree."""
    from translator.run.backends.gpu.device import import_cupy, why_no_gpu

    subjects, diagnostics = find_subjects(paths, options, case_file, uses_files=True)
    raise_errors(diagnostics)
    if reason := why_no_gpu():
        raise BackendError(reason)
    from translator.tools.hardware.copies import device_copy_rate

    cuda = import_cupy().cuda
    properties = cuda.runtime.getDeviceProperties(cuda.Device().id)
    device, copy_rate = properties["name"].decode(), device_copy_rate()
    if not as_json:
        click.echo(f"{device}: a copy moves {copy_rate / 1e9:,.0f} GB/s, read plus written.\n")
        click.echo(_COLUMNS.format("kernel", "plain ms", "tuned ms", "speed-up", "GB/s", "of copy", "launch"))
    rows = []
    for subject in subjects:
        for timing in _timings(subject):
            rows.append(row := _row(timing, copy_rate, properties["l2CacheSize"]))
            if not as_json:
                click.echo(_line(row))
    is_ok = not any("problem" in row for row in rows)
    if as_json:
        head = {"version": 1, "ok": is_ok, "device": device, "copy_gb_per_s": copy_rate / 1e9}
        click.echo(json.dumps({**head, "kernels": rows}, indent=2))
    if not is_ok:
        raise click.exceptions.Exit(1)


def _timings(subject: Subject) -> Iterator[Timing]:
    """Yields a kernel's timings. An error becomes a Timing with a problem, so that the other kernels still run."""
    from translator.tools.bench.measuring import Bench, Timing
    from translator.tools.bench.rig import gpu_rig

    try:
        bench = Bench(subject, gpu_rig())
        report(bench.diagnostics)
        yield from bench.timings()
    except TranslationError as error:
        report(error.diagnostics)
        yield Timing(subject.kernel.name, problem="it, or its case, is refused")
    except RunError as error:
        yield Timing(subject.kernel.name, problem=str(error))


def _row(timing: Timing, copy_rate: float, cache_size: int) -> dict[str, Any]:
    if timing.problem or not timing.case:
        return {"name": timing.kernel, "problem": timing.problem}
    rate = timing.traffic / timing.tuned_seconds
    remarks = [timing.remark, "its arrays fit in the cache" if timing.footprint <= cache_size else ""]
    return {
        "name": timing.kernel,
        "variant": timing.variant,
        "grid": timing.case.grid,
        "block": timing.case.block,
        "plain_ms": 1000 * timing.plain_seconds,
        "tuned_ms": 1000 * timing.tuned_seconds,
        "speed_up": timing.plain_seconds / timing.tuned_seconds,
        "gb_per_s": rate / 1e9,
        "share_of_copy": rate / copy_rate,
        "remarks": [remark for remark in remarks if remark],
    }


def _line(row: dict[str, Any]) -> str:
    if "problem" in row:
        return f"{row['name']:<24} not timed: {row['problem']}"
    grid, block = (",".join(map(str, trimmed(row[key]))) for key in ("grid", "block"))
    launch = "; ".join([f"{grid} x {block}, ran {row['variant']}", *row["remarks"]])
    times = [f"{row[key]:.4f}" for key in ("plain_ms", "tuned_ms")]
    rates = [f"{row['speed_up']:.2f}x", f"{row['gb_per_s']:,.0f}", f"{row['share_of_copy']:.0%}"]
    return _COLUMNS.format(row["name"], *times, *rates, launch)
