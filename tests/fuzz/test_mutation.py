"""Whatever is done to a source, the outcome is a translation or a diagnostic."""

from pathlib import Path

import pytest

import translator
from tests.fuzz.mutation import mutated

ROOT = Path(__file__).parents[2]
SOURCES = sorted([*(ROOT / "samples").glob("*.cs"), *(ROOT / "tests" / "conformance").rglob("*.cs")])
ROUNDS, SEEDS_PER_ROUND = 4, 150


@pytest.mark.parametrize("round", range(ROUNDS))
def test_a_mutated_source_translates_or_is_refused(tmp_path, round):
    file, translated = tmp_path / "mutant.cs", 0
    for seed in range(round * SEEDS_PER_ROUND, (round + 1) * SEEDS_PER_ROUND):
        file.write_text(mutated(SOURCES[seed % len(SOURCES)].read_text(encoding="utf-8"), seed), encoding="utf-8")
        try:
            translated += bool(translator.translate(file, optimize=seed % 2 == 0).cuda.encode("utf-8"))
        except translator.TranslationError as error:
            assert any(diagnostic.is_error for diagnostic in error.diagnostics)
            assert str(error).startswith(str(file)), seed
    assert 0 < translated < SEEDS_PER_ROUND
