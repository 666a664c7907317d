"""Records what .NET gives for every probe: `python -m tests.frontend.csharp.library.record`. Needs the .NET SDK."""

import os
import tempfile

import numpy as np

import translator
from translator.run.backends.dotnet.backend import DotnetBackend
from translator.run.module import LoadedModule

from . import char_runs, geometry_suites, half_suite, number_suites, type_suites
from .suite import RECORDING, write_source

SUITES = [*number_suites.SUITES, *type_suites.SUITES, half_suite.SUITE, *geometry_suites.SUITES]
# Otherwise the case mappings are those of whichever ICU library is installed.
INVARIANT_GLOBALIZATION = "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT"


def main():
    os.environ[INVARIANT_GLOBALIZATION] = "1"
    with tempfile.TemporaryDirectory() as folder:
        paths = [write_source(SUITES, folder)]
        module = LoadedModule(translator.translate(*paths), lambda translation: DotnetBackend(translation, paths))
        results = {suite.name: suite.run(module) for suite in SUITES}
    np.savez_compressed(RECORDING, **results, **{f"{suite.name}_digest": suite.digest() for suite in SUITES})
    tables = char_runs.tables_text(results[number_suites.CHARACTERS.name])
    char_runs.TABLES.write_text(tables, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
