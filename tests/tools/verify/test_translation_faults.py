"""Faults are planted in the emitted CUDA, and each must be caught however small it is."""

import re
from dataclasses import replace
from pathlib import Path

import pytest

from translator import pipeline, testing

STYLES = Path(__file__).with_name("kernels.cs")

# For each kernel, a pattern in its CUDA and what to put there.
FAULTS = {
    "SizeParameter": (r"i >= n\b", "i >= n - 1"),
    "ConstantSize": (r"\* 3", "* 3 + (a[i] < -1000000)"),
    "BlockOnly": (r"(a\[[\w.()]+\]) >>= 3", r"\1 = (unsigned long long)\1 >> 3"),
    "Rgba": (r"c < 4", "c < 3"),
    "Tiled": (r"float sum", "double sum"),
    "Reduce": (r"k > 0", "k > 1"),
    "Move": (r"X \+=", "X -="),
    "Filter": (r"Weights\[k\]", "Weights[4 - k]"),
    "Wave": (r"/ 9(\.0f)?", "/ 9.001f"),
    "Total": (r"i < aLen0", "i < aLen0 - 1"),
    "Tickets": (r"atomicAdd\((.*), 1\)", r"atomicAdd(\1, 1) | 1"),
}


@pytest.fixture
def plant(monkeypatch):
    def install(faults, *, in_tuned):
        build = pipeline.build

        def faulty_build(program, options):
            translation = build(program, options)
            text, symbols = translation.cuda, translation.emitted.symbols
            for kernel in translation.module.kernels:
                variants = [variant.function for variant in translation.module.variants.get(kernel, ())]
                for function in (variants if in_tuned else [kernel]) if kernel.name in faults else ():
                    body = re.search(rf" {symbols[function]}\([^;]*?^{{.*?^}}", text, re.MULTILINE | re.DOTALL)[0]
                    assert re.search(faults[kernel.name][0], body), body
                    text = text.replace(body, re.sub(*faults[kernel.name], body))
            return replace(translation, emitted=replace(translation.emitted, text=text))

        monkeypatch.setattr(pipeline, "build", faulty_build)

    return install


def test_the_unchanged_kernels_verify(compiled_backend):
    reports = testing.assert_verified(STYLES, backend=compiled_backend)
    assert len(reports) == 13
    assert [report.name for report in reports if report.unreached] == []


def test_each_fault_is_caught(plant, compiled_backend):
    plant(FAULTS, in_tuned=False)
    reports = testing.verify(STYLES, backend=compiled_backend, kernels=list(FAULTS))
    found = {report.name: (report.status, report.diagnostics and report.diagnostics[-1].code) for report in reports}
    assert found == dict.fromkeys(FAULTS, ("failed", "E0751"))


def test_a_fault_in_a_tuned_kernel_alone_is_caught(plant, compiled_backend):
    plant({"ConstantSize": (r"\* 3", "* 5")}, in_tuned=True)
    (report,) = testing.verify(STYLES, backend=compiled_backend, kernels=["ConstantSize"])
    assert report.status == "failed"
    assert (
        f"the tuned kernel on {compiled_backend} differs from the reference: b[0] is" in report.diagnostics[0].message
    )
