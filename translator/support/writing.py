"""Writes output files so that a failure never leaves half a file, and no source file is overwritten."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path

from translator.support.errors import RunError

_SOURCE_SUFFIXES = {".cs", ".csproj", ".sln", ".slnx", ".py"}


def write_files(contents: Mapping[Path, bytes]) -> None:
    """Replaces no file until all have been written in full."""
    drafts: dict[Path, Path] = {}
    try:
        for path, data in contents.items():
            if path.exists() and not path.is_file():
                path.write_bytes(data)  # A device or a pipe.
                continue
            target = path.resolve()
            target.parent.mkdir(parents=True, exist_ok=True)
            draft = drafts[target] = target.with_name(f".{target.name}.{os.getpid()}.tmp")
            draft.write_bytes(data)
            if target.exists():
                shutil.copymode(target, draft)
        for target, draft in drafts.items():
            os.replace(draft, target)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def refuse_to_overwrite_source(output: Path, included: list[Path]) -> None:
    """`included` is the hand-written CUDA that the kernels use."""
    is_included = output.exists() and any(path.exists() and output.samefile(path) for path in included)
    if is_included or output.resolve().suffix.lower() in _SOURCE_SUFFIXES:
        raise RunError(f"{output} is the name of a source file; choose another for the output")
