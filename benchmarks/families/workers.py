"""Runs jobs in other processes: many to compile, and then one to measure."""

from __future__ import annotations

import json
import multiprocessing
import os
import sys
import time
import traceback
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from catalog import Entry, load
from measuring import Job, Row, measure, warm_up

import translator

# A CUDA context does not survive a fork.
SPAWN = multiprocessing.get_context("spawn")
MOST_COMPILERS = 16


def measured(jobs: Sequence[Job]) -> Iterator[Row]:
    """A row for each job. After a crash a fresh process goes on, because a bad address spoils a CUDA context."""
    worker = ProcessPoolExecutor(1, SPAWN)
    try:
        warming = worker.submit(warm_up, jobs) if jobs[0].backend == "gpu" else None
        _compile_ahead(jobs)
        # Any other error comes again, and is reported, in the job that it concerns.
        if warming and isinstance(warming.exception(), translator.BackendError):
            raise SystemExit(f"{warming.exception()}. With --cpu, results are compared without a GPU.")
        for job in jobs:
            try:
                row = worker.submit(measure, job).result()
            except Exception as error:
                traceback.print_exc()
                row = job.empty_row() | {"failures": [f"{error!r:.400}"], "crashed": True}
            if row.get("crashed"):
                worker.shutdown()
                worker = ProcessPoolExecutor(1, SPAWN)
            yield row
    finally:
        worker.shutdown()


def collect(rows: Iterable[Row], json_file: Path | None) -> list[Row]:
    """Reports and saves each row as it comes, so that a run that is cut short loses nothing."""
    collected, began = [], time.monotonic()
    for row in rows:
        collected.append(row)
        outcome = "; ".join(row["failures"]) or "right"
        print(f"{time.monotonic() - began:5.1f} s {row['kernel']}, {row['size_class']}: {outcome}", file=sys.stderr)
        if json_file:
            json_file.write_text(json.dumps(collected, indent=1), encoding="utf-8")
    return collected


def _compile_ahead(jobs: Sequence[Job]) -> None:
    """Fills cs2cu's cache on disk. A kernel that fails here fails again, and is reported, when it is measured."""
    entries = dict.fromkeys(job.entry for job in jobs)
    with ProcessPoolExecutor(min(2 * len(entries), os.cpu_count() or 1, MOST_COMPILERS), SPAWN) as pool:
        for optimize in (True, False):  # The slow ones first.
            for entry in entries:
                pool.submit(_compile, entry, jobs[0].backend, optimize)


def _compile(entry: Entry, backend: str, optimize: bool) -> None:
    load(entry, backend, optimize=optimize)
