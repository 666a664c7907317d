"""Tuned equals plain, bit for bit, over random kernels, launch shapes, sizes, offsets and overlaps.

CS2CU_SEEDS=100:200 tries other kernels.
"""

import os
from collections import Counter
from contextlib import nullcontext

import numpy as np
import pytest

from tests.tuning.random_kernels import Launch, random_kernel, source_of
from translator.ir.validate import validate
from translator.run.loading import backend_factory
from translator.run.module import LoadedModule

SEEDS = range(*map(int, os.environ.get("CS2CU_SEEDS", "0:24").split(":")))
LAUNCHES = 6
GPU_SCALE = 48
"""A launch must fill the device before a variant takes it."""


@pytest.fixture(scope="module")
def kernels():
    return [random_kernel(seed) for seed in SEEDS]


@pytest.fixture(scope="module")
def translation(kernels, translate_source):
    return translate_source(source_of(kernels), optimize=True, strict_float=True)


@pytest.fixture
def exact_allocations(compiled_backend):
    """Without CuPy's pool, compute-sanitizer sees where each array ends."""
    with pytest.importorskip("cupy").cuda.using_allocator(None) if compiled_backend == "gpu" else nullcontext():
        yield


@pytest.mark.usefixtures("exact_allocations")
def test_tuned_equals_plain(kernels, translation, load_source, compiled_backend):
    validate(translation.module)
    plain = load_source(source_of(kernels), compiled_backend, optimize=False, strict_float=True)
    backend = backend_factory(compiled_backend)(translation)
    tuned = LoadedModule(translation, lambda _: backend)
    scale = GPU_SCALE if compiled_backend == "gpu" else 1
    ran = Counter()
    for seed, kernel in zip(SEEDS, kernels, strict=True):
        for number in range(LAUNCHES):
            launch = Launch(kernel, seed * LAUNCHES + number, scale)
            results = launch.run(tuned)
            ran[kind := backend.last_run.name.partition("_")[2] or "plain"] += 1
            # Where a kernel writes what it reads its threads may race, but then no variant may take it.
            if kind != "plain" or not launch.overlaps:
                for expected, actual in zip(launch.run(plain), results, strict=True):
                    assert np.array_equal(expected, actual, equal_nan=True), f"{backend.last_run}\n{kernel.text}"
    assert min(ran[kind] for kind in ("packed", "tiled", "restrict")) >= len(SEEDS) // 4, ran


@pytest.mark.nvrtc
def test_variants_compile_without_warnings(kernels, translate_source):
    from translator.run.backends.nvrtc import compile_translation

    assert compile_translation(translate_source(source_of(kernels[:8]), optimize=True), "PTX").log == ""
