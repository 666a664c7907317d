"""Runs a batch of programs in several ways, each in one build, and finds where the results differ."""

import hashlib
import re
import tempfile
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tests.fuzz.programs import BLOCK, HEADER
from translator import LaunchError, TranslationError, pipeline
from translator.run.backends.cpu.backend import CpuBackend
from translator.run.backends.dotnet.backend import DotnetBackend
from translator.run.loading import backend_factory
from translator.run.module import LoadedModule

WAYS = ["dotnet", "reference", "cpu", "cpu-checked", "cpu-tuned", "gpu", "gpu-tuned"]
TRANSLATION = "translation"
_NAMES_AND_NUMBERS = re.compile(r"""`[^`]*`|'[^']*'|\u2018[^\u2019]*\u2019|"[^"]*"|\S*[/\\]\S*|(?<![A-Z\d])\d+""")


class Outcome(NamedTuple):
    """A digest of every array after the launch, or else the error."""

    digest: str = ""
    error: str = ""


class Failure(NamedTuple):
    """`way` either fails, or gives results that `baseline` does not."""

    way: str
    baseline: str = ""
    error: str = ""

    @property
    def kind(self):
        """What stays the same while a program is cut down."""
        cause = _NAMES_AND_NUMBERS.sub("_", self.error.partition("\n")[0])
        return f"{self.way}: {cause}" if self.error else f"{self.way} differs from {self.baseline}"


def run(programs, ways):
    """For each program, the Outcome of each way. One that is not translated has only that Outcome."""
    with tempfile.TemporaryDirectory() as folder:
        files = {Path(folder, f"K{number}.cs"): program for number, program in enumerate(programs)}
        for file, program in files.items():
            file.write_text(HEADER + program.source(file.stem), encoding="utf-8")

        @cache
        def read(batch):
            return pipeline.read(batch, pipeline.Options(strict_float=True))

        @cache
        def translate(batch, optimize):
            return pipeline.build(read(batch), pipeline.Options(strict_float=True, optimize=optimize))

        def launch_all(batch, way):
            translation = translate(batch, way.endswith("-tuned"))
            if way == TRANSLATION:
                return dict.fromkeys(batch, Outcome())
            module = LoadedModule(translation, _factory(way, batch))
            return {file: _launch(module[file.stem], files[file]) for file in batch}

        outcomes = {file: {} for file in files}
        batch = tuple(files)
        for way in [TRANSLATION, *ways]:
            for file, outcome in _isolated(batch, launch_all, way).items():
                outcomes[file][way] = outcome
            batch = tuple(file for file in batch if not outcomes[file][TRANSLATION].error)
        return list(outcomes.values())


def _factory(way, batch):
    if way == "dotnet":
        return lambda translation: DotnetBackend(translation, batch)
    if way == "cpu-checked":
        return partial(CpuBackend, sanitize=True)
    return backend_factory(way.removesuffix("-tuned"))


def _isolated(batch, attempt, way):
    """Keeps a program that breaks the build from hiding the others."""
    try:
        return attempt(batch, way) if batch else {}
    except Exception as error:
        diagnostics = [item for item in getattr(error, "diagnostics", []) if item.is_error and Path(item.file) in batch]
        blamed = {Path(item.file): Outcome(error=str(item).partition(" ")[2]) for item in reversed(diagnostics)}
        if blamed:
            return blamed | _isolated(tuple(file for file in batch if file not in blamed), attempt, way)
        if len(batch) == 1:
            return {batch[0]: Outcome(error=f"{type(error).__name__}: {error}")}
        half = len(batch) // 2
        return _isolated(batch[:half], attempt, way) | _isolated(batch[half:], attempt, way)


def _launch(kernel, program):
    arguments = program.arguments()
    try:
        kernel[program.grid, BLOCK](*arguments.values())
    except (LaunchError, TranslationError) as error:
        return Outcome(error=re.sub(r"^\S+:\d+: ", "", str(error)))
    digest = hashlib.sha256()
    for values in arguments.values():
        is_real = values.dtype.kind == "f"
        digest.update((np.where(np.isnan(values), np.nan, values) if is_real else values).tobytes())
    return Outcome(digest.hexdigest()[:16])


def first_failure(outcomes):
    """The ways are in order of trust, and a fault in one often shows in all that follow."""
    baseline = next((way for way, outcome in outcomes.items() if outcome.digest), "")
    for way, outcome in outcomes.items():
        if outcome.error:
            return Failure(way, error=outcome.error)
        if outcome.digest and outcome.digest != outcomes[baseline].digest:
            return Failure(way, baseline)
    return None
