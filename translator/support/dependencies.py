"""Lists what a translation read as a Make rule, which build tools take as a "depfile"."""

import re
from collections.abc import Sequence
from pathlib import Path


def depfile_text(outputs: Sequence[Path], given: Sequence[Path], read: Sequence[Path]) -> str:
    """`given` are the paths on the command line.

    A folder or a project also depends on the folders that hold its files, which change when a file is added or removed.
    """
    files = [path.resolve() for path in read if path.is_file()]
    tops = [path.resolve() for path in given if path.is_dir()]
    tops += [path.resolve().parent for path in given if path.suffix.lower().endswith("proj")]
    folders = [folder for file in files for folder in file.parents if any(map(folder.is_relative_to, tops))]
    # Writing an output changes its folder, which would make the output seem out of date at once.
    written = {path.resolve().parent for path in outputs}
    inputs = dict.fromkeys([*files, *(folder for folder in [*tops, *folders] if folder not in written)])
    # Make compares targets as text, so each is spelt as it was given.
    rule = " \\\n  ".join([" ".join(map(_escaped, outputs)) + ":", *map(_escaped, inputs)])
    # Without a rule of its own, an input that has been deleted would stop Make.
    return "\n\n".join([rule, *(f"{_escaped(path)}:" for path in inputs)]) + "\n"


def _escaped(path: Path) -> str:
    return re.sub(r"[ #]", r"\\\g<0>", path.as_posix()).replace("$", "$$")
