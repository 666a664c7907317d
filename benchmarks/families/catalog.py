"""Finds the suites and their cases. A suite NAME is suites/NAME_cases.py, with its kernels in NAME.cs or NAME.py."""

from __future__ import annotations

import argparse
import importlib
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from cases import Case
from ceilings import SUITES
from inputs import Data

import translator


class Entry(NamedTuple):
    """The name of a case."""

    suite: str
    name: str

    def case(self, data: Data) -> Case:
        return cases_of(self.suite)[self.name](data)


class Loaded(NamedTuple):
    """One version of a case's kernel, plain or tuned."""

    module: Any
    kernel: Any


def suite_names() -> list[str]:
    return sorted(path.name.removesuffix("_cases.py") for path in SUITES.glob("*_cases.py"))


def cases_of(suite: str) -> dict[str, Callable[[Data], Case]]:
    return importlib.import_module(f"suites.{suite}_cases").CASES


@cache
def load(entry: Entry, backend: str, *, optimize: bool) -> Loaded:
    case = entry.case(Data("tiny"))
    name = case.kernel or entry.name
    source = SUITES / f"{entry.suite}.cs"
    source = source if source.exists() else source.with_suffix(".py")
    module = translator.load(source, backend=backend, optimize=optimize, kernels=[name], defines=case.defines)
    # A Python kernel is compiled only once the types of its arguments are known.
    return Loaded(module, module[name].specialized(tuple(case.arguments)))


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    """The arguments that run.py and sweep.py share."""
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    suites = f"suites ({', '.join(suite_names())}), then the names of cases if not all are wanted"
    parser.add_argument("words", nargs="+", metavar="SUITE_OR_NAME", help=suites)
    parser.add_argument("--json", type=Path, metavar="FILE", help="write every measurement here")
    cpu = "compare tuned with plain on the cpu back end, and time nothing"
    parser.add_argument("--cpu", dest="backend", action="store_const", const="cpu", default="gpu", help=cpu)
    return parser


def chosen_entries(parser: argparse.ArgumentParser, words: Sequence[str]) -> list[Entry]:
    suites = [word for word in dict.fromkeys(words) if word in suite_names()]
    if not suites:
        parser.error(f"name a suite; there are {', '.join(suite_names())}")
    entries = [Entry(suite, name) for suite in suites for name in cases_of(suite)]
    names, known = [word for word in words if word not in suites], dict.fromkeys(entry.name for entry in entries)
    if unknown := [name for name in names if name not in known]:
        parser.error(f"no suite or case is called {', '.join(unknown)}; the cases are {', '.join(known)}")
    return [entry for entry in entries if entry.name in names or not names]
