"""`cs2cu check`: says whether each kernel translates, and writes no files."""

import json
from dataclasses import replace
from pathlib import Path

import click

from translator import pipeline
from translator.cli.options import error_format_option, json_option, paths_argument, report, translation_options
from translator.frontend.csharp.msbuild.solution import is_solution
from translator.frontend.csharp.project import find_inputs
from translator.frontend.program import KernelOutcome, Program
from translator.support.diagnostics import Diagnostic, TranslationError, in_source_order
from translator.support.options import Options


@click.command("check")
@paths_argument
@json_option
@error_format_option
@translation_options
def command(paths: tuple[Path, ...], as_json: bool, options: Options) -> None:
    """List each kernel: it translates, or why not."""
    program = pipeline.read([*paths, *_referenced_projects(paths)], options)
    _add_printing_faults(program, options)
    diagnostics = pipeline.all_diagnostics(program)
    is_ok = not any(diagnostic.is_error for diagnostic in diagnostics)
    if as_json:
        kernels = [_kernel_json(kernel) for kernel in program.kernels]
        general = [diagnostic_json(diagnostic) for diagnostic in program.diagnostics]
        click.echo(json.dumps({"version": 1, "ok": is_ok, "kernels": kernels, "diagnostics": general}, indent=2))
    else:
        report(diagnostics)
        if program.kernels:
            _print_table(program.kernels)
    if not is_ok:
        raise click.exceptions.Exit(1)


def _referenced_projects(paths: tuple[Path, ...]) -> list[Path]:
    projects = [path for path in paths if path.suffix.lower() == ".csproj" or is_solution(path)]
    return [path for path, project in find_inputs(projects).projects if project.files and path not in paths]


def _add_printing_faults(program: Program, options: Options) -> None:
    """Adds the errors that show only when a kernel is printed, such as too much constant memory."""

    def found_in(kernels: list[KernelOutcome]) -> list[Diagnostic]:
        try:
            return pipeline.build(replace(program, kernels=kernels, diagnostics=[]), options).diagnostics
        except TranslationError as error:
            return error.diagnostics

    accepted = [kernel for kernel in program.kernels if kernel.function]
    known = set(pipeline.all_diagnostics(program))
    news = [diagnostic for diagnostic in found_in(accepted) if diagnostic not in known]
    if news:
        for kernel in accepted:
            kernel.diagnostics = found_in([kernel])
        known = set(pipeline.all_diagnostics(program))
        program.diagnostics += [diagnostic for diagnostic in news if diagnostic not in known]


def _first_error(kernel: KernelOutcome) -> Diagnostic | None:
    return next((diagnostic for diagnostic in in_source_order(kernel.diagnostics) if diagnostic.is_error), None)


def _print_table(kernels: list[KernelOutcome]) -> None:
    rows = [("Kernel", "Class", "Where", "Result")]
    for kernel in kernels:
        error = _first_error(kernel)
        result = f"refused: {error.message} [{error.code}]" if error else "translates"
        rows.append((kernel.name, kernel.scope, f"{Path(kernel.span.source.path).name}:{kernel.span.line}", result))
    widths = [max(len(cell) for cell in column) for column in zip(*rows, strict=True)]
    for row in rows:
        click.echo("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())
    count = sum(_first_error(kernel) is None for kernel in kernels)
    click.echo(f"\n{count} of {len(kernels)} kernel{'s translate' if len(kernels) > 1 else ' translates'}.")


def _kernel_json(kernel: KernelOutcome) -> dict[str, object]:
    return {
        "name": kernel.name,
        "class": kernel.scope,
        "file": kernel.span.source.path,
        "line": kernel.span.line,
        "translates": _first_error(kernel) is None,
        "diagnostics": [diagnostic_json(diagnostic) for diagnostic in in_source_order(kernel.diagnostics)],
    }


def diagnostic_json(diagnostic: Diagnostic) -> dict[str, object]:
    names = ("severity", "code", "file", "line", "column", "message", "help")
    return {name: getattr(diagnostic, name) for name in names}
