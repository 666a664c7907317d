"""Programs written against the first release import these names, wherever their code now lives."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import translator
from translator import testing
from translator.run.module import LoadedModule

SAMPLE = Path(__file__).parents[1] / "samples" / "vector_add.cs"
ERRORS = ["ArgumentError", "BackendError", "LaunchError", "RunError", "TranslationError"]


def test_star_imports_bring_in_every_released_name():
    names = {}
    exec("from translator import *; from translator.testing import *", names)
    assert names.keys() >= {*ERRORS, "Diagnostic", "load", "translate", "assert_golden", "assert_verified", "verify"}
    assert all(issubclass(names[name], Exception) for name in ERRORS)


def test_translate_gives_text_kernels_and_diagnostics():
    translation = translator.translate(SAMPLE)
    assert f"void {translation.kernels[0]}(" in translation.cuda
    assert translation.diagnostics == []


def test_a_refusal_holds_diagnostics(tmp_path):
    with pytest.raises(translator.TranslationError) as caught:
        translator.translate(tmp_path / "missing.cs")
    assert isinstance(caught.value.diagnostics[0], translator.Diagnostic)


def test_load_gives_a_module_that_launches_and_raises_the_released_errors(tmp_path):
    source = tmp_path / "fill.py"
    source.write_text('from numba import cuda\n@cuda.jit("void(int32[:])")\ndef fill(a):\n    a[cuda.grid(1)] = 7\n')
    module, array = translator.load(source, backend="reference"), np.zeros(4, np.int32)
    assert isinstance(module, LoadedModule)
    module["fill"][1, 4](array)
    assert array.tolist() == [7, 7, 7, 7]
    with pytest.raises(translator.LaunchError):
        module["fill"][1, 5](array)
    with pytest.raises(translator.ArgumentError):
        module["fill"][1, 4]()


def test_assert_golden_fails_until_the_golden_is_written(tmp_path):
    source = shutil.copy(SAMPLE, tmp_path)
    with pytest.raises(AssertionError, match="missing"):
        testing.assert_golden(source)
    testing.assert_golden(source, update=True)
    testing.assert_golden(source)


def test_assert_verified_returns_the_documented_reports():
    report = testing.assert_verified(SAMPLE, backend="cpu")[0]
    assert report.name in translator.translate(SAMPLE).kernels
    assert (report.status, report.diagnostics, report.mismatches, report.unreached) == ("verified", [], [], {})
