"""Whatever is done to a Python source, the outcome is a translation or a diagnostic."""

import re
from pathlib import Path

import translator
from tests.frontend.python.recorded import record
from tests.fuzz.mutation import mutated
from translator.ir.validate import validate

ROOT = Path(__file__).parents[2]
PRELUDE, *KERNELS = re.split(r"(?m)^(?=@cuda.jit\n)", record.KERNELS.read_text(encoding="utf-8"))
SAMPLES = [path.read_text(encoding="utf-8") for path in sorted((ROOT / "samples" / "python").glob("*.py"))]
SEEDS = 200


def mutant(seed):
    """A sample, one kernel after its constants and device functions, or those before one kernel."""
    kernel = KERNELS[seed // 4 % len(KERNELS)]
    if seed % 4 == 0:
        return mutated(SAMPLES[seed // 4 % len(SAMPLES)], seed)
    return mutated(PRELUDE, seed) + kernel if seed % 4 == 1 else PRELUDE + mutated(kernel, seed)


def translates(file, seed):
    file.write_text(mutant(seed), encoding="utf-8")
    try:
        translation = translator.translate(file, signatures={"": record.SIGNATURE}, precision=64 if seed % 3 else 32)
    except translator.TranslationError as error:
        assert any(diagnostic.is_error for diagnostic in error.diagnostics), seed
        assert str(error).startswith(str(file)), seed
        return False
    validate(translation.module)
    return True


def test_a_mutated_source_translates_or_is_refused(tmp_path):
    assert 0 < sum(translates(tmp_path / "mutant.py", seed) for seed in range(SEEDS)) < SEEDS
