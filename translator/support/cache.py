"""Where parsers, templates and compiled kernels are kept between runs, and how damage to them is found."""

import atexit
import os
import shutil
import sys
import tempfile
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path

CACHE_VARIABLE = "CS2CU_CACHE_DIR"


def cache_directory(topic: str) -> Path:
    """A writable folder in the user's cache. If the cache cannot be written, a temporary folder for this run."""
    with suppress(OSError, RuntimeError):  # Path.home raises RuntimeError for a user with no home.
        directory = _cache_root() / topic
        directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        if os.access(directory, os.W_OK):
            return directory
    return _temporary_directory(topic)


def is_intact(entry: Path) -> bool:
    """Whether a cached file is as it was when it was sealed. Loading a damaged one could crash, or run wrong code."""
    try:
        return _seal_of(entry).read_bytes() == _checksum(entry)
    except OSError:
        return False


def seal(entry: Path) -> None:
    """Records a cached file's checksum. If that fails, or races with another run, the file is only made again."""
    with suppress(OSError):
        discard(_seal_of(entry))
        _seal_of(entry).write_bytes(_checksum(entry))


def discard(entry: Path) -> None:
    with suppress(OSError):
        if entry.is_dir():
            entry.rmdir()
        else:
            entry.unlink()


def _seal_of(entry: Path) -> Path:
    return cache_directory("checksums") / entry.name


def _checksum(entry: Path) -> bytes:
    return b"%08x" % zlib.crc32(entry.read_bytes())


def _cache_root() -> Path:
    if chosen := os.environ.get(CACHE_VARIABLE):
        return Path(chosen).absolute()
    if sys.platform == "win32":
        return Path(os.environ.get("LOCALAPPDATA") or Path.home() / "AppData" / "Local") / "cs2cu" / "Cache"
    if sys.platform == "darwin":
        return Path.home() / "Library" / "Caches" / "cs2cu"
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "cs2cu"


@cache
def _temporary_directory(topic: str) -> Path:
    directory = tempfile.mkdtemp(prefix=f"cs2cu-{topic}-")
    atexit.register(shutil.rmtree, directory, ignore_errors=True)
    return Path(directory)
