"""Asks the C# compiler whether a new project's code compiles. It runs without MSBuild, and so restores nothing."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from translator.ir.source import Span, whole_file
from translator.run.backends.dotnet.sdk import find_sdk
from translator.support.codes.migrate import MigrateCode
from translator.support.diagnostics import Diagnostic
from translator.support.errors import BackendError
from translator.tools.migrate.program import DEFAULT, UserProgram
from translator.tools.migrate.sources import UserFile
from translator.tools.package.nupkg import host_library, run_compiler

CONFIGURATION_LIBRARY = "System.Configuration.ConfigurationManager.dll"
"""Reads App.config. It is not part of .NET, but the SDK has a copy, which saves a download."""

_ERROR = re.compile(r"^(?:(.+)\((\d+),(\d+)\): )?error (CS\d+: .*)", re.MULTILINE)
_AMBIGUITY = re.compile(r"error CS0104: '(\w+)' is an ambiguous reference between '([\w.]+)' and '([\w.]+)'")
_MOST_ERRORS = 50


class Verdict(NamedTuple):
    """The code compiles only if there is an `assembly`. `doubt` says why the compiler could not tell."""

    assembly: Path | None = None
    errors: tuple[Diagnostic, ...] = ()
    doubt: str = ""
    ambiguities: tuple[tuple[str, str, str], ...] = ()
    """Each name that may mean either of two types, and those types."""


def compile_program(
    program: UserProgram,
    files: list[UserFile],
    generated: Mapping[str, str],
    libraries: list[Path],
    aliased: list[tuple[str, Path]],
    scratch: Path,
) -> Verdict:
    """The code names the types of each `aliased` library only through its alias."""
    try:
        sdk = find_sdk()
    except BackendError:
        return Verdict(doubt="no .NET SDK 10 or later was found")
    assembly = scratch / f"{program.assembly_name}.dll"
    references = [host_library(sdk), sdk.compiler_folder.parents[1] / CONFIGURATION_LIBRARY, *libraries]
    options = ["-fullpaths", "-warn:0", f'-out:"{assembly}"']
    options += [f"-define:{symbol}" for symbol in program.default.symbols]
    if program.is_library:
        options.append("-target:library")
    elif startup_class := program.startup_class(DEFAULT):
        options.append(f"-main:{startup_class}")
    if program.predates_csharp_14:
        options.append("-langversion:13")
    if program.default.checks_overflow:
        options.append("-checked")
    options += [f'-reference:"{path.resolve()}"' for path in references]
    options += [f'-reference:{alias}="{path}"' for alias, path in aliased]
    by_path = {str(file.path.resolve()): file for file in files}
    result = run_compiler(sdk, scratch, generated, [*options, *(f'"{path}"' for path in by_path)])
    if result.returncode == 0:
        return Verdict(assembly)
    errors = []
    for path, line, column, message in _ERROR.findall(result.stdout)[:_MOST_ERRORS]:
        span = _span(by_path[path], int(line), int(column)) if path in by_path else whole_file(program.path)
        errors.append(MigrateCode.DOES_NOT_COMPILE.at(span, message))
    doubt = "" if errors else "the C# compiler stopped without a reason"
    return Verdict(None, tuple(errors), doubt, tuple(_AMBIGUITY.findall(result.stdout)))


def _span(file: UserFile, line: int, column: int) -> Span:
    start = sum(len(text) + 1 for text in file.source.text.split("\n")[: line - 1]) + column - 1
    start = min(start, len(file.source.text))
    return Span(file.source, start, start)
