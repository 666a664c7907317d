"""Results that were recorded from Numba on a GPU: for each part of the dialect, and for random kernels."""

import json
from functools import cache

import pytest
from numpy.testing import assert_allclose, assert_array_equal

import translator
from tests.frontend.python.recorded import record
from tests.fuzz import against_numba, numba_kernels
from translator.ir.validate import validate

# Their last digits come from a maths library, or from whether a product fuses with a sum.
APPROXIMATE = {"maths": 1e-13, "shifts_and_powers": 1e-15, "complex_numbers": 2e-7, "complex_functions": 1e-12}


@cache
def recorded(path):
    return json.loads(path.read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def module(backend):
    return translator.load(record.KERNELS, backend=backend, optimize=False, signatures={"": record.SIGNATURE})


@pytest.mark.filterwarnings("ignore:.*warning\\[W07")
@pytest.mark.parametrize("name", record.NAMES)
def test_a_part_of_the_dialect(module, name):
    (ints, floats), expected = record.outputs_of(module[name]), recorded(record.RESULTS)[name]
    assert_array_equal(ints.ravel(), expected[0])
    assert_allclose(floats.ravel(), expected[1], rtol=APPROXIMATE.get(name, 0))


@pytest.mark.nvrtc
def test_the_ir_is_valid_and_compiles_without_a_warning():
    from translator.run.backends.nvrtc import compile_translation

    translation = translator.translate(record.KERNELS, signatures={"": record.SIGNATURE})
    validate(translation.module)
    assert compile_translation(translation, "PTX").log == ""


@pytest.mark.filterwarnings("ignore:.*W0723")
def test_random_kernels(load_source, backend):
    digests = recorded(against_numba.RECORDED)
    source = numba_kernels.source_of(map(int, digests))
    module = load_source(source, backend, "kernels.py", signatures={"": numba_kernels.SIGNATURE})
    outputs = {seed: against_numba.outputs_of(module[f"kernel_{seed}"], int(seed)) for seed in digests}
    assert {seed: against_numba.digest(arrays) for seed, arrays in outputs.items()} == digests
