"""Finds what an earlier `migrate` wrote in a folder, and the latest one did not replace."""

from collections.abc import Container
from pathlib import Path

from translator.support.authorship import is_foreign

_IN_A_PROJECTS_FOLDER = ("*.csproj", "*.slnx", "kernels/*.cu", "Cudafy/*.*", ".cudafy/*.*")


def leftovers(folder: Path, written: Container[Path], report: str) -> list[Path]:
    # A folder with a report of its own is another migration.
    homes = [folder, *(path for path in folder.iterdir() if path.is_dir() and not (path / report).exists())]
    found = {path for home in homes for pattern in _IN_A_PROJECTS_FOLDER for path in home.glob(pattern)}
    others = [path for path in found if path not in written and path.is_file()]
    ours = [path for path in others if path.stat().st_size and not is_foreign(path, b"")]
    compiled = [path.with_suffix(".ptx") for path in ours if path.suffix == ".cu"]
    return sorted([*ours, *filter(Path.is_file, compiled)])
