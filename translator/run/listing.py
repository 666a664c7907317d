"""Gathers kernels that were translated apart, such as one for each list of argument types, into one .cu."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from translator import pipeline
from translator.frontend.kernel_names import unique_names
from translator.frontend.program import KernelOutcome, Program
from translator.ir.symbols import Function
from translator.pipeline import Translation


class Built(NamedTuple):
    """A kernel as its source has it, and the translation that it is part of."""

    function: Function
    translation: Translation


def cuda_of(kernels: Sequence[Built]) -> str:
    """Kernels of one name become `name`, `name_2` and so on. The text is empty if there are none."""
    if not kernels:
        return ""
    first = kernels[0].translation
    if all(each.translation is first for each in kernels) and len(kernels) == len(first.kernels):
        return first.cuda
    outcomes = [
        KernelOutcome(function.name, "", function.span, function, file_comment=translation.module.comment)
        for function, translation in kernels
    ]
    for outcome, name in unique_names(outcomes).items():
        if outcome.function and name != outcome.name:
            outcome.name, outcome.function = name, replace(outcome.function, name=name)
    return pipeline.build(Program(outcomes, first.module.globals), first.options).cuda


def as_markdown(cuda: str) -> str | None:
    """A code block for a notebook. Its fence is longer than any run of backticks in the author's comments."""
    fence = "`" * max([3, *[len(run) + 1 for run in re.findall("`+", cuda)]])
    return f"{fence}cpp\n{cuda}{fence}" if cuda.strip() else None
