"""What the back ends that compile the .cu have in common."""

import hashlib
import os
import tempfile
from collections.abc import Callable
from pathlib import Path

from translator.support.cache import cache_directory, discard, is_intact, seal


def cached_build(topic: str, suffix: str, inputs: object, build: Callable[[Path], object]) -> Path:
    """The cached file for `inputs`, made by `build` if missing or damaged.

    It appears atomically, so builds may race.
    """
    folder = cache_directory(topic)
    path = folder / (hashlib.sha256(ascii(inputs).encode()).hexdigest()[:32] + suffix)
    if not is_intact(path):
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            fresh = Path(scratch, path.name)
            build(fresh)
            if path.is_dir():
                discard(path)
            try:
                os.replace(fresh, path)
                seal(path)
            except PermissionError:
                # Windows will not replace a library that another process has just built and loaded.
                if not path.exists():
                    raise
    return path


def first_error(log: str) -> str:
    """The first line of a compiler's log that reports an error, or else its first line."""
    lines = log.strip().splitlines() or ["no message"]
    return next((line for line in lines if "error" in line or "undefined" in line), lines[0]).strip()
