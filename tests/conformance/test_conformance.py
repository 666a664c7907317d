"""Every case on every back end. The cases of a folder share one .cu file, so that each compiler runs once."""

import re
import subprocess
from functools import cache, partial
from pathlib import Path

import pytest

import translator
from translator import pipeline
from translator.frontend.program import Program
from translator.ir.validate import validate
from translator.run.backends import nvrtc
from translator.run.backends.cpu.backend import CpuBackend
from translator.run.loading import backend_factory
from translator.run.module import LoadedModule
from translator.support.options import Options
from translator.tools.verify.cases import read_cases
from translator.tools.verify.compare import compare

HERE = Path(__file__).parent
SUITES = {"core": ".cs", "rich": ".cs", "python": ".py"}
SOURCES = [path for suite, suffix in SUITES.items() for path in sorted((HERE / suite).glob(f"*{suffix}"))]
WAYS = [
    pytest.param("reference", False, id="reference"),
    pytest.param("cpu", False, id="cpu-plain"),
    pytest.param("cpu", True, id="cpu-tuned"),
    pytest.param("sanitizer", False, id="sanitizer-plain"),
    pytest.param("sanitizer", True, id="sanitizer-tuned"),
    pytest.param("gpu", False, id="gpu-plain", marks=pytest.mark.gpu),
    pytest.param("gpu", True, id="gpu-tuned", marks=pytest.mark.gpu),
]


def case_of(source):
    [case] = read_cases(source.with_suffix(".json"))
    return case


@cache
def program_of(source):
    """The case's kernel, renamed after its file."""
    case = case_of(source)
    signatures = {}
    if source.suffix == ".py":
        signatures[case.kernel] = ", ".join(
            dtype + (f"[{', '.join(':' * rank)}]" if rank else "") for dtype, rank in case.argument_types()
        )
    program = pipeline.read([source], Options(kernels=[case.kernel], signatures=signatures))
    for kernel in program.kernels:
        if kernel.function:
            kernel.function.name = f"case_{source.stem}"
    return program


@cache
def translation_of(suite, optimize):
    """A refused case is left out, so that it fails alone."""
    programs = [program_of(source) for source in SOURCES if source.parent.name == suite]
    kernels = [kernel for program in programs for kernel in program.kernels if kernel.function]
    return pipeline.build(Program(kernels), Options(optimize=optimize))


@cache
def module_of(suite, backend, optimize):
    factory = partial(CpuBackend, sanitize=True) if backend == "sanitizer" else backend_factory(backend)
    return LoadedModule(translation_of(suite, optimize), factory)


@pytest.mark.parametrize("source", SOURCES, ids=lambda path: f"{path.parent.name}/{path.stem}")
@pytest.mark.parametrize(("backend_name", "optimize"), WAYS)
def test_results(source, backend_name, optimize):
    pipeline.raise_errors(pipeline.all_diagnostics(program_of(source)))
    case = case_of(source)
    kernel = module_of(source.parent.name, backend_name, optimize)[f"case_{source.stem}"]
    arguments = case.inputs(kernel.function).arguments
    kernel[case.grid, case.block](*arguments.values())
    assert [str(mismatch) for mismatch in compare(case.expected(kernel.function), arguments, case.rtol)] == []


@pytest.mark.parametrize("suite", SUITES)
def test_ir_is_valid(suite):
    assert validate(translation_of(suite, True).module) is None


# A tuned file holds the plain kernels too.
@pytest.mark.nvrtc
@pytest.mark.parametrize("suite", SUITES)
def test_nvrtc_gives_no_warning(suite):
    assert nvrtc.compile_translation(translation_of(suite, True), "PTX").log == ""


@pytest.mark.nvcc
@pytest.mark.parametrize("suite", SUITES)
def test_nvcc_gives_no_warning(suite, tmp_path):
    (tmp_path / "kernels.cu").write_text(translation_of(suite, True).cuda, encoding="utf-8")
    command = ["nvcc", "-std=c++17", "-arch=compute_75", "-code=compute_75", "-c", "kernels.cu"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (result.returncode, result.stdout + result.stderr) == (0, "")


@pytest.mark.parametrize("source", sorted((HERE / "refuse").glob("*.cs")), ids=lambda path: path.stem)
def test_refusal(source, golden):
    lines = source.read_text(encoding="utf-8").splitlines()
    [(line, word)] = [(n, m[1]) for n, text in enumerate(lines, 1) if (m := re.search(r"// error: (.+)$", text))]
    with pytest.raises(translator.TranslationError) as refusal:
        translator.translate(source)
    assert any(each.line == line and word in each.message for each in refusal.value.diagnostics), str(refusal.value)
    golden(f"{refusal.value}\n".replace(str(source), source.name), source.with_suffix(".txt"))
