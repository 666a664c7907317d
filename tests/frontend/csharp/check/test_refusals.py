"""Refused input. A source in refusals/ marks each line that must be reported with the code, in a comment."""

import re
from pathlib import Path

import pytest

from translator.frontend.csharp.frontend import read_program
from translator.support.diagnostics import TranslationError, in_source_order

FOLDER = Path(__file__).with_name("refusals")
SOURCES = sorted(path.name for path in FOLDER.glob("*.cs"))


@pytest.fixture(params=SOURCES)
def reported(request, monkeypatch):
    monkeypatch.chdir(FOLDER)
    program = read_program([Path(request.param)])
    assert not any(kernel.function for kernel in program.kernels)
    return FOLDER / request.param, in_source_order(d for kernel in program.kernels for d in kernel.diagnostics)


def test_exactly_the_marked_lines_are_reported(reported):
    path, diagnostics = reported
    lines = enumerate(path.read_text(encoding="utf-8").splitlines(), 1)
    marked = [(number, mark[1]) for number, line in lines if (mark := re.search(r"// (E\d+)$", line))]
    assert [(diagnostic.line, diagnostic.code) for diagnostic in diagnostics] == marked
    assert all(diagnostic.help for diagnostic in diagnostics)


def test_the_messages(reported, golden):
    path, diagnostics = reported
    golden("".join(f"{diagnostic}\n" for diagnostic in diagnostics), path.with_suffix(".txt"))


@pytest.mark.parametrize(
    ("body", "code"),
    [
        ("var v = Pair(1); for (int k = 0; k < 3; k++) v = Swapped(v); o[0] = v;", "E0502"),
        ("o[0] = Pair(1);", "E0501"),
        ("o[0][0] = Deep(3)[0];", "E0501"),
    ],
)
def test_returned_arrays_that_would_share_storage(translate_source, body, code):
    with pytest.raises(TranslationError) as refused:
        translate_source(f"""class K {{
            static int[] Pair(int x) => new[] {{ x, x + 1 }};
            static int[] Swapped(int[] v) => new[] {{ v[1], v[0] }};
            static int[] Deep(int n) => n == 0 ? new int[1] : Deep(n - 1);
            [Cudafy] static void Kernel(int[][] o) {{ {body} }}
        }}""")
    assert code in [diagnostic.code for diagnostic in refused.value.diagnostics]
