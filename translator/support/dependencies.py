"""Lists what a translation read as a Make rule, which build tools take as a "depfile"."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

_MARKS_OF_GENERATED = ("CMakeCache.txt", "CACHEDIR.TAG", "pyvenv.cfg")


def depfile_text(outputs: Sequence[Path], read: Sequence[Path]) -> str:
    """`read` has the folders that were searched as well as the files. A folder changes when a file comes or goes."""
    files = [path.resolve() for path in read if path.is_file()]
    folders = [path.resolve() for path in read if path.is_dir()]
    inputs = dict.fromkeys([*files, *_folders_to_watch(folders, files, [path.resolve() for path in outputs])])
    # Make compares targets as text, so each is spelt as it was given.
    rule = " \\\n  ".join([" ".join(map(_escaped, outputs)) + ":", *map(_escaped, inputs)])
    # Without a rule of its own, an input that has been deleted would stop Make.
    return "\n\n".join([rule, *(f"{_escaped(path)}:" for path in inputs)]) + "\n"


def _folders_to_watch(folders: list[Path], files: list[Path], outputs: list[Path]) -> list[Path]:
    """Leaves out those that a build changes, which would make the output seem out of date at once."""
    above_outputs = {folder for output in outputs for folder in output.parents}
    generated = {
        folder
        for folder in set(folders).difference(*(file.parents for file in files))
        if folder in above_outputs
        or folder.name == "__pycache__"
        or any(os.path.exists(folder / mark) for mark in _MARKS_OF_GENERATED)
    }
    written = {output.parent for output in outputs}
    return [folder for folder in folders if folder not in written and generated.isdisjoint([folder, *folder.parents])]


def _escaped(path: Path) -> str:
    return re.sub(r"[ #]", r"\\\g<0>", path.as_posix()).replace("$", "$$")
