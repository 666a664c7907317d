"""Each variant of random kernels with loops and shared arrays equals the plain kernel, bit for bit.

CS2CU_SEEDS=100:130 tries other kernels. All of them are compiled together, so take a few dozen at a time.
"""

import os
from collections import Counter
from contextlib import nullcontext
from functools import partial

import pytest

from tests.tuning.forcing import Forced, PlannedReference, kind_of, translate_forced
from tests.tuning.random_loops import RADIUS, TAPS, arguments_of, launch_of, random_kernel, source_of
from tests.tuning.random_windows import random_window_kernel
from translator.ir import plan
from translator.ir.validate import validate
from translator.run.backends.cpu.backend import CpuBackend
from translator.run.loading import backend_factory
from translator.tuning import Preferences

OTHER_SEEDS = os.environ.get("CS2CU_SEEDS")
SEEDS = range(*map(int, OTHER_SEEDS.split(":"))) if OTHER_SEEDS else (0, 10, 13, 14, 15, 19, 25, 49, 104)
"""The usual ones reach every kind of variant between them."""
WINDOW_SEEDS = SEEDS if OTHER_SEEDS else (0, 1, 2, 3)
KERNELS = [*map(random_kernel, SEEDS), *map(random_window_kernel, WINDOW_SEEDS)]
KINDS = ("team", "joined", "staged", "merged", "warps", "rows", "fixed", "inner", "held", "table")
SMALL_SIZES = [(37, 21, RADIUS), (5, 3, 0)]
SIZES = [*SMALL_SIZES, (301, 70, RADIUS), (132, 260, 1), (32, 32, 3)]
"""Width, height and radius. The larger ones cross several tiles and strips."""


def preferences(kernel):
    radius = plan.Argument(len(kernel.parameters) - 2)
    return Preferences(tries_everything=True, sizes=((radius, RADIUS),) if int(kernel.name[1:]) % 5 == 0 else ())


@pytest.fixture(scope="module")
def translation(source_file):
    translation = translate_forced(source_file(source_of(KERNELS)), preferences, for_each_name=1)
    validate(translation.module)
    return translation


def check(forced, sizes):
    forced.module.set_constant("Taps", TAPS)
    ran = Counter()
    for seed, kernel in enumerate(KERNELS):
        for w, h, r in sizes:
            for variant, wrong in forced.differences(kernel.name, launch_of(kernel, w, h), arguments_of(seed, w, h, r)):
                assert not wrong, f"{variant.name} with w={w}, h={h}, r={r}\n{kernel.body}"
                ran.update(kind_of(variant).split("_"))
    kinds = ("restrict",) if OTHER_SEEDS else KINDS
    assert all(ran[kind] for kind in kinds), ran


def test_compiled_variants_equal_plain(translation, compiled_backend):
    is_gpu = compiled_backend == "gpu"
    # Without CuPy's pool, compute-sanitizer sees where each array ends.
    with pytest.importorskip("cupy").cuda.using_allocator(None) if is_gpu else nullcontext():
        check(Forced(translation, backend_factory("gpu") if is_gpu else partial(CpuBackend, sanitize=True)), SIZES)


def test_variants_have_no_race_bad_index_or_overflow(translation):
    check(Forced(translation, PlannedReference), SMALL_SIZES)


@pytest.mark.nvrtc
def test_variants_compile_without_warnings(translation):
    from translator.run.backends.nvrtc import compile_translation

    assert compile_translation(translation, "PTX", 75).log == ""
