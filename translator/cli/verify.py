"""`cs2cu verify`: turns the flags into a Request for the Verifier, and prints its reports."""

import json
import os
import shlex
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import click
from rich.console import Console
from rich.progress import Progress

from translator.cli import check, literals, options
from translator.interpreter.state import Settings
from translator.ir.depth import with_deep_stack
from translator.ir.reach import Reach
from translator.ir.symbols import Function, Global, Variable
from translator.support.diagnostics import Diagnostic, TranslationError
from translator.support.errors import ArgumentError
from translator.support.shape import launch_shape
from translator.tools.verify.cases import Case, cases_text
from translator.tools.verify.infer.guess import Given
from translator.tools.verify.report import KernelReport, Status
from translator.tools.verify.verifier import Request, Verifier

_EPILOG = """\b
Inputs come from --case, else from the flags, else from NAME.json beside the source.
Whatever is not given is inferred. A VALUE is written as for `cs2cu run`:
  data.npy  3  -2.5  1,2,3  zeros:1024  random:8,8
"""
_REFERENCES = {"builtin": "the reference interpreter", "dotnet": ".NET"}
_QUIET_SECONDS = 10


@click.command("verify", epilog=_EPILOG)
@options.paths_argument
@options.case_option
@options.kernels_option
@click.option("--grid", type=options.Sizes(), help="Blocks in the grid.")
@click.option("--block", type=options.Sizes(), help="Threads in a block.")
@click.option("--arg", "texts", multiple=True, metavar="NAME=VALUE", help="An argument, or constant memory.")
@click.option("--seed", type=click.IntRange(0), default=0, help="For inferred inputs.")
@click.option("--rtol", type=click.FloatRange(0), help="Allow floats this share of their array's largest magnitude.")
@click.option(
    "--step-limit", type=click.IntRange(1), metavar="N", help="When the interpreter takes a loop to be endless."
)
@click.option("--reference", type=click.Choice(list(_REFERENCES)), default="builtin", help="What the source is run on.")
@options.backend_option("gpu", "cpu")
@options.json_option
@options.translation_options
def command(
    grid: tuple[int, ...] | None,
    block: tuple[int, ...] | None,
    texts: tuple[str, ...],
    step_limit: int | None,
    as_json: bool,
    **choices: Any,
) -> None:
    """Find a kernel's own bugs, and check that its CUDA computes what the source does."""
    request = Request(**choices, settings=Settings(step_limit) if step_limit else Settings())
    if grid or block or texts:
        if request.case_file:
            raise click.UsageError("--case gives all the inputs, so it cannot go with --grid, --block or --arg")
        sizes = launch_shape(grid or 1, block or 1)
        request.given = partial(_given, Given(sizes[0] if grid else None, sizes[1] if block else None), _named(texts))
    try:
        verifier = Verifier(request)
    except TranslationError as error:
        if not as_json:
            raise
        _print_json(request, request.backend, [], error.diagnostics, is_ok=False)
        raise click.exceptions.Exit(1) from None
    if not as_json:
        options.report(verifier.diagnostics)
    reports = []
    with _progress() as request.on_progress:
        for result in verifier.reports():
            reports.append(result)
            if not as_json:
                _print(result, verifier.backend)
    starters = _save_starters(reports)
    count = sum(result.status is Status.VERIFIED for result in reports)
    is_ok = 0 < count == len(reports) and not any(diagnostic.is_error for diagnostic in verifier.diagnostics)
    if as_json:
        kernels = [_report_json(result, verifier.backend, starters.get(result.span.source.path)) for result in reports]
        _print_json(request, verifier.backend, kernels, verifier.diagnostics, is_ok=is_ok)
    elif reports:
        for source, starter in starters.items():
            name = Path(source).with_suffix(".json").name
            click.echo(f"\nA starter case file is {starter}: edit it, and rename it to {name}.")
        total = f"{len(reports)} kernels" if len(reports) > 1 else "1 kernel"
        click.echo(f"\n{count} of {total} verified on {verifier.backend}, against {_REFERENCES[request.reference]}.")
    if not is_ok:
        raise click.exceptions.Exit(1)


def _named(texts: tuple[str, ...]) -> dict[str, str]:
    named = {}
    for name, value in map(literals.split_name, texts):
        if name is None or name in named:
            problem = f"{value!r} is not NAME=VALUE" if name is None else f"{name} is given twice"
            raise click.BadParameter(problem, param_hint="--arg")
        named[name] = value
    return named


def _given(launch: Given, texts: dict[str, str], kernel: Function) -> Given:
    constants = [symbol for symbol in with_deep_stack(Reach)([kernel]).globals if symbol.host_writable]
    inputs: list[Global | Variable] = [*constants, *kernel.parameters]
    types = {each.name: each.type for each in inputs}
    for name in texts.keys() - types.keys():
        raise ArgumentError(f"{kernel.name} has no parameter or constant '{name}'; it has {', '.join(types) or 'none'}")
    return replace(launch, entries={name: literals.literal_entry(text, types[name]) for name, text in texts.items()})


@contextmanager
def _progress() -> Iterator[Callable[[str, float], None]]:
    """Yields a function that shows progress: as a bar on a terminal, and otherwise as an occasional line."""
    console = Console(stderr=True)
    if console.is_terminal:
        with Progress(console=console, transient=True, redirect_stdout=Console().is_terminal) as bar:
            task = bar.add_task("verifying", total=1)
            yield lambda text, share: bar.update(task, description=text, completed=share)
        return
    last = time.monotonic()

    def log(text: str, share: float) -> None:
        nonlocal last
        if time.monotonic() - last > _QUIET_SECONDS:
            last = time.monotonic()
            click.echo(f"{share:.0%}: {text}", err=True)

    yield log


def _print(result: KernelReport, backend: str) -> None:
    options.report(result.diagnostics)
    click.echo(str(result))
    if result.status is Status.FAILED:
        click.echo(f"  repeat: {_repeat_command(result, backend)}")


def _repeat_command(result: KernelReport, backend: str) -> str:
    """This run's command line, for one kernel and on the back end that was chosen."""
    context = click.get_current_context()
    values = {**context.params, "kernels": (result.name,), "backend": backend, "as_json": False}
    values["signatures"] = [f"{name}:{types}".lstrip(":") for name, types in values["signatures"].items()]
    words = ["cs2cu", "verify", *map(str, values["paths"])]
    for option in context.command.params:
        value = values[str(option.name)]
        if not isinstance(option, click.Option) or value is None or value is False or value == option.default:
            continue
        for item in value if option.multiple else [value]:
            text = ",".join(map(str, item)) if isinstance(item, tuple) else str(item)
            words += [option.opts[-1]] if option.is_flag else [option.opts[-1], text]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def _needs_starter(result: KernelReport) -> bool:
    return result.status is Status.NOT_VERIFIED and result.culprit is not None and result.culprit.path is None


def _save_starters(reports: list[KernelReport]) -> dict[str, Path]:
    """Saves guessed inputs as a *starter*, a case file for the user to edit. An existing one is never overwritten."""
    cases: dict[str, list[Case]] = {}
    for result in filter(_needs_starter, reports):
        assert result.culprit
        cases.setdefault(result.span.source.path, []).append(replace(result.culprit, about="A guess, to be edited"))
    saved = {}
    for source, group in cases.items():
        path, text, number = Path(source).with_suffix(".starter.json"), cases_text(group), 1
        try:
            while path.exists() and path.read_bytes() != text.encode():
                number += 1
                path = Path(source).with_suffix(f".starter{number}.json")
            path.write_bytes(text.encode())
            saved[source] = path
        except OSError as error:
            problem = f"Cannot write the starter case file {path} ({error.strerror})"
            click.echo(f"{problem}. It would hold:\n{text}", err=True)
    return saved


def _print_json(
    request: Request, backend: str, kernels: list[dict[str, object]], general: Sequence[Diagnostic], *, is_ok: bool
) -> None:
    head = {"version": 1, "ok": is_ok, "backend": backend, "reference": request.reference}
    diagnostics = [check.diagnostic_json(diagnostic) for diagnostic in general]
    click.echo(json.dumps({**head, "kernels": kernels, "diagnostics": diagnostics}, indent=2))


def _report_json(result: KernelReport, backend: str, starter: Path | None) -> dict[str, object]:
    mismatches = [
        {
            "element": each.element,
            "index": each.index,
            "expected": str(each.expected),
            "actual": str(each.actual),
            "count": each.count,
        }
        for each in result.mismatches
    ]
    return {
        "name": result.name,
        "file": result.span.source.path,
        "line": result.span.line,
        "status": result.status,
        "inputs": len(result.cases),
        "builds": result.builds,
        "variants": result.variants,
        "remarks": result.remarks,
        "unreached": result.unreached,
        "mismatches": mismatches,
        "diagnostics": [check.diagnostic_json(diagnostic) for diagnostic in result.diagnostics],
        "repeat": _repeat_command(result, backend),
        "starter": str(starter) if starter and _needs_starter(result) else None,
    }
