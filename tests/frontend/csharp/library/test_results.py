"""The library gives what .NET gave, on every back end."""

import re

import numpy as np
import pytest

import translator
from docs.generate import library_types
from translator.run.loading import backend_factory
from translator.run.module import LoadedModule

from . import char_runs
from .number_suites import CHARACTERS
from .record import SUITES
from .suite import RECORDING, write_source

TOLERANCES = {"float": 1e-6, "double": 1e-13}
SHOWN_MISMATCHES = 3


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return write_source(SUITES, tmp_path_factory.mktemp("probes"))


@pytest.fixture(scope="module")
def translation(source):
    return translator.translate(source, strict_float=True)


@pytest.fixture(scope="module")
def module(translation, backend):
    return LoadedModule(translation, backend_factory(backend))


@pytest.fixture(scope="module")
def recording():
    with np.load(RECORDING) as arrays:
        yield arrays


def agreement(suite, expected, actual):
    agrees = (expected == actual) & (np.signbit(expected) == np.signbit(actual))
    agrees |= np.isnan(expected) & np.isnan(actual)
    if suite.close:
        rows = slice(len(suite.exact), None)
        floor = 4 * np.finfo(suite.inputs.dtype).smallest_subnormal
        agrees[rows] |= np.isclose(actual[rows], expected[rows], TOLERANCES[suite.element], floor)
    return agrees


@pytest.mark.parametrize("suite", SUITES, ids=lambda suite: suite.name)
def test_results_are_those_of_dotnet(suite, module, recording):
    assert recording[f"{suite.name}_digest"] == suite.digest(), "run python -m tests.frontend.csharp.library.record"
    expected, actual = recording[suite.name], suite.run(module)
    problems = [
        f"{probe} on {suite.inputs[i, :9].tolist()} is {actual[row, i]}, not {expected[row, i]}"
        for row, (probe, agrees) in enumerate(zip(suite.probes, agreement(suite, expected, actual), strict=True))
        for i in np.flatnonzero(~agrees)[:SHOWN_MISMATCHES]
    ]
    assert not problems, "\n".join(problems)


def test_the_character_tables_are_those_of_the_recording(recording):
    assert char_runs.TABLES.read_text(encoding="utf-8") == char_runs.tables_text(recording[CHARACTERS.name])


def test_every_member_has_a_probe(source):
    tested_elsewhere = re.compile(r"Cudafy\.(Rand|GThread|dim3|Dynamic)|System\.(Console|Diagnostics|Faults)")
    in_meaning_tests = re.compile(r"System\.(Action|Comparison|Func|Predicate|Nullable|Runtime)")
    words = set(re.findall(r"\w+", source.read_text(encoding="utf-8")))
    names = [
        (type.name, member.name)
        for type in library_types()
        if not tested_elsewhere.match(type.name) and not in_meaning_tests.match(type.name)
        for member in type.members
        if member.name.isidentifier() and member.name != "Deconstruct"
    ]
    assert len(names) > 500
    assert [name for name in names if name[1] not in words] == []
