import subprocess
import sys

import numpy as np
import pytest

import translator
from translator import TranslationError, pipeline
from translator.support.errors import InternalError


def in_class(name, *kernels, namespace="N", parameters="int[] a"):
    methods = "".join(f"[Cudafy.Cudafy] static void {kernel}({parameters}) {{ a[0] = 1; }}\n" for kernel in kernels)
    return f"namespace {namespace} {{ partial class {name} {{\n{methods}}} }}\n"


@pytest.mark.parametrize(
    ("source", "names"),
    [
        (in_class("A", "Add", "Sub"), ["Add", "Sub"]),
        (in_class("A", "Add", "Sub") + in_class("B", "Add"), ["A_Add", "Sub", "B_Add"]),
        (in_class("A", "Add") + in_class("A", "Add", namespace="M"), ["N_A_Add", "M_A_Add"]),
        (in_class("A", "Add") + in_class("A", "Add", parameters="long[] a"), ["Add", "Add_2"]),
        (in_class("A", "Add", "B_Add") + in_class("B", "Add"), ["A_Add", "B_Add", "B_Add_2"]),
    ],
)
def test_kernel_names(translate_source, source, names):
    translation = translate_source(source)
    assert translation.kernels == names
    assert all(f"__global__ void {name}(" in translation.cuda for name in names)
    assert all(note.code == "N0052" for note in translation.diagnostics)
    assert bool(translation.diagnostics) == (names != ["Add", "Sub"])


def test_choosing_classes_and_kernels(translate_source):
    source = in_class("A", "Add", "Sub") + in_class("B", "Add") + in_class("Broken", "Bad", parameters="Oops a")
    assert translate_source(source, classes="A").kernels == ["Add", "Sub"]
    assert translate_source(source, classes=["N.B"]).kernels == ["Add"]
    assert translate_source(source, kernels=["B.Add", "Sub"]).kernels == ["Sub", "B_Add"]
    with pytest.raises(TranslationError, match=r"there is no class 'C'\n  help: choose from N\.A, N\.B, N\.Broken"):
        translate_source(source, classes="C")
    with pytest.raises(TranslationError, match="Oops"):
        translate_source(source)


def test_a_lone_define_is_one_name(translate_source):
    assert translate_source(f"#if FAST\n{in_class('A', 'Add')}#endif\n", defines="FAST").kernels == ["Add"]


@pytest.mark.parametrize("name", ["host.cs", "host.py"])
def test_no_kernels(translate_source, name):
    with pytest.raises(TranslationError, match=rf"{name}:1:1: error\[E0050\]: no kernels found"):
        translate_source("", name)


def test_a_crash_is_called_our_bug(translate_source, monkeypatch):
    monkeypatch.setattr(pipeline, "unique_names", lambda kernels: {})
    with pytest.raises(InternalError, match="a bug in cs2cu"):
        translate_source(in_class("A", "Add"))


PYTHON = "from numba import cuda\n@cuda.jit\ndef scale(a, by):\n    a[cuda.grid(1)] *= by\n"


def test_a_folder_may_hold_both_languages(source_file):
    folder = source_file(in_class("A", "Add")).parent
    (folder / "scale.py").write_text(PYTHON, encoding="utf-8")
    (folder / "host.py").write_text("print 'not for us'", encoding="utf-8")
    assert translator.translate(folder, signatures="float32[:], float32").kernels == ["Add", "scale"]


def test_a_python_kernel_takes_its_types_from_the_arguments(load_source, backend):
    module = load_source(PYTHON, backend, "scale.py")
    for values, by in ((np.float32([1, 2]), 0.5), (np.int64([1, 2]), 2**40)):
        module.scale[1, 2](values, by)
        assert values.tolist() == [by, 2 * by]
    with pytest.raises(translator.ArgumentError, match=r"scale\(a, by\) takes 2 arguments"):
        module.scale[1, 2](values)


def test_a_python_kernel_is_the_one_that_was_loaded(source_file):
    source, values = source_file(PYTHON, "scale.py"), np.float32([3])
    module = translator.load(source, backend="reference")
    source.unlink()
    module.scale[1, 1](values, 2)
    assert values[0] == 6


def test_translating_imports_nothing_heavy(source_file):
    script = "import sys; from translator.cli import main; main(standalone_mode=False); print(*sys.modules)"
    command = [sys.executable, "-c", script, "translate", "-O", source_file(in_class("A", "Add"))]
    modules = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()[-1].split()
    assert "translator.cuda.emit" in modules
    assert not {"numpy", "cupy", "rich", "translator.frontend.python"} & set(modules)
