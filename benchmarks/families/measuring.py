"""Checks and times one case at one size. The outcome is a row of the JSON."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
from cases import Case
from catalog import Entry, Loaded, load
from ceilings import BOUND, KEPT, Ceiling, import_torch
from inputs import Data
from timer import Launch, copy_rate, time_launches

from translator.run.backends.gpu.device import import_cupy

Row = dict[str, Any]
Binder = Callable[[list[Any]], Launch]
"""Makes a launch from one copy of a case's arguments."""

ROUNDING = {"float32": 1e-5, "float64": 1e-12}
MOST_COPIES = 16


class Job(NamedTuple):
    entry: Entry
    size_class: str
    backend: str
    with_ceilings: bool = False

    def empty_row(self) -> Row:
        return {"suite": self.entry.suite, "kernel": self.entry.name, "size_class": self.size_class, "failures": []}


def measure(job: Job) -> Row:
    data = Data(job.size_class)
    case = job.entry.case(data)
    plain, tuned = (load(job.entry, job.backend, optimize=on) for on in (False, True))
    row = job.empty_row() | {"family": case.family, "sizes": data.sizes, "bytes": case.traffic, "twin_of": case.twin_of}
    if job.backend == "cpu":
        row["tuned"] = compare(_results_on_cpu(tuned, case), _results_on_cpu(plain, case), case.tolerance)
    else:
        bench = Bench(case, partial(launcher, plain, case))
        row["device"] = _device_properties()["name"].decode()
        row["plain"] = bench.check_and_time(partial(launcher, plain, case), case.tolerance)
        row["tuned"] = bench.check_and_time(partial(launcher, tuned, case), case.tolerance)
        if job.with_ceilings:
            _add_ceilings(row, case, bench)
    row["variant"] = variant_last_run(tuned)
    versions = [(label, row[label]) for label in ("plain", "tuned") if label in row]
    for label, version in versions + [(each["label"], each) for each in row.get("ceilings", [])]:
        if not version["right"]:
            row["failures"].append(f"{label}: the result differs by {version['error']:.2g}")
    return row


def warm_up(jobs: Sequence[Job]) -> None:
    """Does the slow first steps on the GPU, which time nothing and so can go on while kernels are compiled."""
    # Before torch, which may bring another NVRTC than the one that fills the cache.
    cupy = import_cupy()
    for job in jobs:
        if job.with_ceilings:
            for ceiling in job.entry.case(Data("tiny")).ceilings:
                ceiling.prepare()
    for dtype in ("f4", "i4", "u1"):
        ones = cupy.asarray(np.ones(1000, dtype))
        compare([ones], [cupy.copy(ones)], 0)  # CuPy compiles a kernel for each operation and type.


def compare(results: Sequence[Any], expected: Sequence[Any], tolerance: float) -> Row:
    """The largest difference as a share of the largest expected value, and whether it is allowed. NaN never is."""
    errors, right, same_bits = [], True, True
    for result, wanted in zip(results, expected, strict=True):
        allowed = max(tolerance, ROUNDING.get(wanted.dtype.name, 0))
        result, wanted = result.ravel(), wanted.ravel()
        same_bits &= result.dtype == wanted.dtype and int((result.view("u1") ^ wanted.view("u1")).max()) == 0
        result, wanted = result.astype("f8"), wanted.astype("f8")
        errors.append(float(abs(result - wanted).max()) / (float(abs(wanted).max()) or 1))
        right &= errors[-1] <= allowed
    return {"error": max(errors), "right": right, "same_bits": same_bits}


def launcher(loaded: Loaded, case: Case, arguments: Sequence[Any]) -> Launch:
    passed = list(arguments)
    for position, struct in case.structs.items():
        passed[position] = passed[position].reshape(-1).view(loaded.module.dtype(struct))
    return partial(loaded.kernel[case.grid, case.block], *passed)


def variant_last_run(loaded: Loaded) -> str:
    """What the launch plan chose, as the back end noted it on starting the kernel."""
    function = loaded.kernel._backend.last_run
    return "plain" if function is loaded.kernel.function else function.name


def copied(arguments: Sequence[Any], copy: Callable[[Any], Any]) -> list[Any]:
    return [copy(each) if getattr(each, "ndim", 0) else each for each in arguments]


class Bench:
    """A case's arguments on the GPU, with the results that the plain kernel makes of them."""

    def __init__(self, case: Case, plain: Binder) -> None:
        self._cupy = cupy = import_cupy()
        self._outputs = case.outputs
        self._start = copied(case.arguments, cupy.asarray)
        # Launches take turns on copies of the arguments, so that none finds its inputs in the cache.
        count = min(max(math.ceil(4 * _device_properties()["l2CacheSize"] / case.traffic), 2), MOST_COPIES)
        self._copies = [copied(self._start, cupy.copy) for _ in range(count)]
        self._expected = self._results(plain)

    def check_and_time(self, bind: Binder, tolerance: float) -> Row:
        checked = compare(self._results(bind), self._expected, tolerance)
        return checked | time_launches([bind(each) for each in self._copies])._asdict()

    def _results(self, bind: Binder) -> Sequence[Any]:
        cupy = self._cupy
        arguments = copied(self._start, cupy.copy)
        returned = bind(arguments)()
        cupy.cuda.Device().synchronize()
        return [cupy.from_dlpack(each.contiguous()) for each in returned] if returned else self._outputs(*arguments)


def _results_on_cpu(loaded: Loaded, case: Case) -> Sequence[Any]:
    arguments = copied(case.arguments, np.copy)
    launcher(loaded, case, arguments)()
    return case.outputs(*arguments)


def _add_ceilings(row: Row, case: Case, bench: Bench) -> None:
    row["copy_gb_per_s"], row["ceilings"] = copy_rate() / 1e9, []
    if case.streams:
        bound = case.traffic / copy_rate() * 1000
        row["ceilings"].append({"label": "copy rate", "order": BOUND, "ms": bound, "right": True})
    for ceiling in case.ceilings:
        try:
            timed = bench.check_and_time(partial(_ceiling_launcher, ceiling), case.ceiling_tolerance)
        except Exception as error:
            row["failures"].append(f"{ceiling.label}: {error!r:.400}")
            row["crashed"] = True
            continue
        # A library promises no order, but one that gives the plain kernel's very bits has kept it.
        order = KEPT if ceiling.takes_tensors and timed["error"] == 0 else ceiling.order
        row["ceilings"].append({"label": ceiling.label, "order": order, **timed})


def _ceiling_launcher(ceiling: Ceiling, arguments: list[Any]) -> Launch:
    if not ceiling.takes_tensors:
        return partial(ceiling.run, *arguments)
    torch = import_torch()
    return partial(ceiling.run, torch, *copied(arguments, torch.from_dlpack))


@cache
def _device_properties() -> dict[str, Any]:
    cupy = import_cupy()
    return cupy.cuda.runtime.getDeviceProperties(cupy.cuda.Device().id)
