"""Compares today's CUDA with *golden* files: earlier output that is stored beside each source as NAME.cu."""

import difflib
import os
from collections.abc import Iterator, Sequence
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from translator import pipeline
from translator.frontend.inputs import sources_in
from translator.frontend.program import Program
from translator.planning.winners import IGNORED_CODES
from translator.support.authorship import has_tuned_kernels, is_edited, is_foreign
from translator.support.codes.program import ProgramCode
from translator.support.diagnostics import Diagnostic, TranslationError
from translator.support.options import Options
from translator.support.seal import sealed, unsealed
from translator.support.writing import refuse_to_overwrite_source, write_files


class Status(StrEnum):
    SAME = "same"
    DIFFERENT = "different"
    MISSING = "missing"
    UPDATED = "updated"
    REFUSED = "refused"


class Comparison(NamedTuple):
    golden: Path
    status: Status
    diff: str = ""
    refusal: str = ""
    """Why this file can be neither compared nor updated."""
    warnings: tuple[Diagnostic, ...] = ()
    """About timed winners that were ignored, which may be why the text differs."""

    @property
    def passed(self) -> bool:
        return self.status in (Status.SAME, Status.UPDATED)


def compare_text(text: str, golden: Path, *, update: bool = False, seal: bool = False) -> Comparison:
    """Compares the text with its golden, ignoring its seal, line endings and byte-order mark."""
    kept = None
    if golden.exists():
        kept = unsealed(golden.read_text(encoding="utf-8-sig", errors="replace").encode()).decode()
    if kept == text:
        return Comparison(golden, Status.SAME)
    if update:
        write_files({golden: sealed(text.encode()) if seal else text.encode()})
        return Comparison(golden, Status.UPDATED)
    if kept is None:
        return Comparison(golden, Status.MISSING)
    lines = difflib.unified_diff(kept.split("\n"), text.split("\n"), str(golden), "translated now", lineterm="")
    return Comparison(golden, Status.DIFFERENT, "\n".join(lines))


def compare_paths(
    paths: Sequence[Path], options: Options, *, update: bool = False
) -> Iterator[Comparison | TranslationError]:
    """Compares each source that holds kernels with the NAME.cu beside it. A refused one does not stop the rest."""
    outcomes = [(source, _built(program, options)) for source, program in _programs(paths, options)]
    translations = [(source, each) for source, each in outcomes if not isinstance(each, TranslationError)]
    included = {_identity(path) for _, each in translations for path in each.included_paths if path.exists()}
    owners: dict[str, dict[str, Path]] = {}
    for source, _ in translations:
        owners.setdefault(_identity(source.with_suffix(".cu")), {})[_identity(source)] = source
    for source, outcome in outcomes:
        if isinstance(outcome, TranslationError):
            yield outcome
            continue
        golden = source.with_suffix(".cu")
        refuse_to_overwrite_source(golden, outcome.included_paths)
        sources = list(owners[_identity(golden)].values())
        if refusal := _refusal(golden, sources, included, outcome.cuda.encode(), options):
            yield Comparison(golden, Status.REFUSED, refusal=refusal)
        else:
            warnings = tuple(each for each in outcome.diagnostics if each.code in IGNORED_CODES)
            yield compare_text(outcome.cuda, golden, update=update, seal=True)._replace(warnings=warnings)


def _built(program: Program, options: Options) -> pipeline.Translation | TranslationError:
    try:
        return pipeline.build(program, options)
    except TranslationError as error:
        return error


def _refusal(golden: Path, sources: list[Path], included: set[str], cuda: bytes, options: Options) -> str:
    if len(sources) > 1:
        return f"{golden} would be the golden of {' and of '.join(map(str, sources))}; rename or move one of them"
    if _identity(golden) in included:
        return f"{golden} is hand-written CUDA that another source uses, so it is no golden; rename {sources[0]}"
    if is_edited(golden, cuda):
        return f"{golden} has been edited, so it is no golden and will not be replaced; move it, or delete it"
    if is_foreign(golden, cuda):
        return f"cs2cu did not write {golden}, so it is no golden and will not be replaced; rename it or its source"
    if not options.optimize and golden.exists() and has_tuned_kernels(golden.read_bytes()):
        return f"{golden} holds tuned kernels; add -O (optimize=True in Python), or delete it to drop the tuning"
    return ""


def _identity(path: Path) -> str:
    return os.path.normcase(os.path.realpath(path))


def _programs(paths: Sequence[Path], options: Options) -> Iterator[tuple[Path, Program]]:
    """Reads each file on its own, so that its golden does not depend on which other files were named."""
    for path in paths:
        programs = [(source, pipeline.read([source], options)) for source in sources_in(path)] if path.is_dir() else []
        with_kernels = [(source, program) for source, program in programs if not _is_host_code(program)]
        yield from with_kernels or [(path, pipeline.read([path], options))]


def _is_host_code(program: Program) -> bool:
    return any(diagnostic.code == ProgramCode.NO_KERNELS for diagnostic in program.diagnostics)
