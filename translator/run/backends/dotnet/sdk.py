"""The installed .NET SDK, and the parts of it that are used without MSBuild."""

import os
import re
import shutil
import subprocess
from functools import cache
from pathlib import Path
from typing import NamedTuple

from translator.support.errors import BackendError

OLDEST_VERSION = 10
"""Earlier runtimes give some conversions and library calls other results."""

_INSTALL_HINT = f"install the .NET SDK {OLDEST_VERSION} or later, and put `dotnet` on PATH or set DOTNET_ROOT"


class Sdk(NamedTuple):
    command: Path
    major: int
    compiler_folder: Path
    reference_folder: Path


@cache
def find_sdk() -> Sdk:
    """Finds the newest installed SDK, or raises BackendError."""
    root = os.environ.get("DOTNET_ROOT")
    command = shutil.which("dotnet") or (root and shutil.which("dotnet", path=root))
    if not command:
        raise BackendError(f"the dotnet command was not found: {_INSTALL_HINT}")
    listing = subprocess.run([command, "--list-sdks"], capture_output=True, encoding="utf-8", errors="replace").stdout
    # They are listed oldest first, as `10.0.100 [folder]`.
    for version, major, folder in reversed(re.findall(r"^((\d+)\.\S+) \[(.*)\]$", listing, re.MULTILINE)):
        packs = sorted(Path(folder).parent.glob(f"packs/Microsoft.NETCore.App.Ref/{major}.*/ref/net{major}.0"))
        if int(major) >= OLDEST_VERSION and packs:
            return Sdk(Path(command), int(major), Path(folder, version, "Roslyn", "bincore"), packs[-1])
    raise BackendError(f"{command} has no recent SDK: {_INSTALL_HINT}")


def why_no_dotnet() -> str | None:
    try:
        find_sdk()
    except BackendError as error:
        return str(error)
    return None
