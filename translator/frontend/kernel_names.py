"""Gives each kernel of a program a name of its own."""

import re
from collections import defaultdict
from collections.abc import Sequence

from translator.frontend.program import KernelOutcome
from translator.support.codes.program import ProgramCode
from translator.support.diagnostics import Diagnostic


def qualified_name(kernel: KernelOutcome) -> str:
    return f"{kernel.scope}.{kernel.name}" if kernel.scope else kernel.name


def unique_names(kernels: Sequence[KernelOutcome]) -> dict[KernelOutcome, str]:
    """A kernel keeps its bare name unless another has it too. Then each is `Class_Name`, or longer if need be.

    Refused kernels count, so that mending one never renames another.
    """
    namesakes = defaultdict(list)
    for kernel in kernels:
        namesakes[kernel.name].append(kernel)
    names = {group[0]: name for name, group in namesakes.items() if len(group) == 1}
    taken = set(names.values())
    for group in namesakes.values():
        if len(group) > 1:
            for kernel, wanted in zip(group, _names_with_owners(group), strict=True):
                name, count = wanted, 1
                while name in taken:
                    count += 1
                    name = f"{wanted}_{count}"
                taken.add(name)
                names[kernel] = name
    return names


def _names_with_owners(group: list[KernelOutcome]) -> list[str]:
    """Prefixes each name with as few enclosing names as tell the classes apart. Overloads get the same name."""
    owners = [tuple(re.findall(r"\w+", kernel.scope or _file_stem(kernel))) for kernel in group]
    depth, distinct = 0, len(set(owners))
    while len({owner[::-1][:depth] for owner in owners}) < distinct:
        depth += 1
    return ["_".join((*owner[::-1][:depth][::-1], group[0].name)) for owner in owners]


def _file_stem(kernel: KernelOutcome) -> str:
    return re.split(r"[\\/]", kernel.span.source.path)[-1].rpartition(".")[0]


def renaming_note(kernel: KernelOutcome, name: str) -> Diagnostic:
    message = f"several kernels are called '{kernel.name}', so this one is named '{name}'"
    return ProgramCode.KERNEL_RENAMED.at(kernel.span, message)
