"""C#'s finer rules. `recorded.json` holds what real .NET computes for the kernels in meaning/."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import translator
from translator.ir.validate import validate
from translator.run.loading import backend_factory
from translator.run.module import LoadedModule

FOLDER = Path(__file__).with_name("meaning")
RECORD = FOLDER / "recorded.json"
RECORDED = json.loads(RECORD.read_text(encoding="utf-8"))
UNWRITTEN = -12345.0


def run(module, kernel):
    values = np.full(64, UNWRITTEN)
    module[kernel][1, 1](values, 1)
    return " ".join(repr(value).removesuffix(".0") for value in values[values != UNWRITTEN].tolist())


@cache
def translated():
    return translator.translate(FOLDER)


@cache
def loaded(backend):
    return LoadedModule(translated(), backend_factory(backend))


@pytest.mark.dotnet
def test_the_record_is_what_dotnet_computes(golden):
    from translator.run.backends.dotnet.backend import DotnetBackend

    translation = translated()
    module = LoadedModule(translation, lambda translation: DotnetBackend(translation, [FOLDER]))
    golden(json.dumps({kernel: run(module, kernel) for kernel in translation.kernels}, indent=1) + "\n", RECORD)


@pytest.mark.parametrize("kernel", RECORDED)
def test_kernel_computes_what_dotnet_does(backend, kernel):
    assert run(loaded(backend), kernel).split() == RECORDED[kernel].split()


def test_the_ir_is_valid():
    validate(translated().module)
