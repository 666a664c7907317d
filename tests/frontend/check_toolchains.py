"""Slow checks of grid barriers and halves with NVRTC, nvcc and .NET. `.ci/run` runs them, and `make test` does not."""

import subprocess
from textwrap import dedent

import pytest

from tests.frontend.csharp.library.test_half import SOURCE as HALVES
from tests.frontend.python.test_grid_barrier import SOURCE as BARRIERS
from translator.run.backends import nvrtc


@pytest.mark.nvrtc
@pytest.mark.nvcc  # It comes with the header.
def test_nvrtc_takes_a_grid_barrier(translate_source):
    assert nvrtc.compile_translation(translate_source(BARRIERS, "kernels.py"), "PTX").log == ""


@pytest.mark.nvrtc
@pytest.mark.nvcc
def test_a_records_layout_can_be_asserted_beside_cudas_headers(translate_source):
    source = """
        from numba import cuda
        from numba.cuda.random import xoroshiro128p_type

        @cuda.jit
        def k(states: xoroshiro128p_type[:]):
            cuda.cg.this_grid().sync()
            states[0].s1 = 1
    """
    translation = translate_source(dedent(source), "kernels.py")
    assert "offsetof(Xoroshiro128p, s1)" in translation.cuda
    assert ".entry k" in nvrtc.compile_ptx(translation)


@pytest.mark.nvcc
def test_nvcc_takes_a_named_half(translate_source, tmp_path):
    source = HALVES.replace("* factor", "* (i > 0 ? Third : factor)")
    source = source.replace("    [Cudafy]", "    static readonly Half Third = (Half)(1 / 3.0);\n    [Cudafy]")
    (tmp_path / "k.cu").write_text(translate_source(source).cuda, encoding="utf-8")
    result = subprocess.run(["nvcc", "-std=c++17", "-ptx", "k.cu"], cwd=tmp_path, capture_output=True, text=True)
    assert (result.returncode, result.stdout + result.stderr) == (0, "")


@pytest.mark.dotnet
def test_verify_agrees_with_dotnet(cs2cu, source_file):
    result = cs2cu("verify", source_file(HALVES), "--reference", "dotnet")
    assert result.exit_code == 0, result.stdout + result.stderr
