"""Tuned equals plain, bit for bit, over random kernels, launch shapes, sizes, offsets and overlaps.

CS2CU_SEEDS=100:200 tries other kernels.
"""

import os
from collections import Counter
from functools import partial

import numpy as np
import pytest

from tests.passes.tuning.random_kernels import Launch, random_kernel, source_of
from translator.ir.validate import validate
from translator.run.backend import backend_factory
from translator.run.module import LoadedModule

SEEDS = range(*map(int, os.environ.get("CS2CU_SEEDS", "0:24").split(":")))
LAUNCHES = 6
GPU_SCALE = 48


@pytest.fixture(scope="module")
def kernels():
    return [random_kernel(seed) for seed in SEEDS]


@pytest.fixture(scope="module")
def translation(kernels, translate_source):
    return translate_source(source_of(kernels), optimize=True, strict_float=True)


def test_tuned_equals_plain(kernels, translation, load_source, compiled_backend):
    validate(translation.module)
    plain = load_source(source_of(kernels), compiled_backend, optimize=False, strict_float=True)
    backend = backend_factory(compiled_backend)(translation)
    tuned = LoadedModule(translation, lambda _: backend)
    # On a GPU, threads race where arrays overlap, and a launch must be larger before a variant takes it.
    make = partial(Launch, scale=GPU_SCALE, may_overlap=False) if compiled_backend == "gpu" else Launch
    ran = Counter()
    for seed, kernel in zip(SEEDS, kernels, strict=True):
        for number in range(LAUNCHES):
            launch = make(kernel, seed * LAUNCHES + number)
            for expected, actual in zip(launch.run(plain), launch.run(tuned), strict=True):
                assert np.array_equal(expected, actual, equal_nan=True), f"{backend.last_run}\n{kernel.text}"
            ran[backend.last_run.name.partition("_")[2] or "plain"] += 1
    print(ran)
    assert min(ran[kind] for kind in ("packed", "tiled", "restrict")) >= len(SEEDS) // 3


@pytest.mark.nvrtc
def test_variants_compile_without_warnings(kernels, translate_source):
    from translator.run.nvrtc import compile_translation

    assert compile_translation(translate_source(source_of(kernels[:8]), optimize=True), "PTX").log == ""
