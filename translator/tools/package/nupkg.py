"""Builds the NuGet package: our CUDAfy library, compiled by the SDK's compiler, and the build targets."""

import hashlib
import subprocess
import zipfile
from collections.abc import Iterable, Mapping
from importlib.metadata import version
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from translator.run.backends.compiled import cached_build, first_error
from translator.run.backends.dotnet.sdk import Sdk
from translator.run.backends.dotnet.support import support_sources
from translator.support import templating
from translator.support.errors import BackendError

ID = "Cs2cu.Cudafy"
FORMAT = "1"
"""Projects keep their package while cs2cu is upgraded. Raise this if the listing changes its meaning, or if generated
code comes to need something that an earlier library lacks."""


_FIXED_DATE = (2000, 1, 1, 0, 0, 0)


class Package(NamedTuple):
    version: str
    data: bytes

    @property
    def file_name(self) -> str:
        return f"{ID}.{self.version}.nupkg"


def target_files() -> dict[str, str]:
    names = (f"{ID}.targets", "Cs2cu.Sources.targets")
    return {name: templating.render(f"package/{name}.j2", id=ID, format=FORMAT) for name in names}


def build_package(sdk: Sdk) -> Package:
    """NuGet never unpacks one version twice, so the version's last part is a hash of the contents."""
    targets = target_files()
    digest = hashlib.sha256(ascii([support_sources("host"), targets, sdk.major]).encode()).digest()
    number = f"{version('cs2cu')}.{int.from_bytes(digest[:3]) + 1}"
    entries = {
        f"{ID}.nuspec": templating.render(f"package/{ID}.nuspec.j2", id=ID, version=number).encode(),
        f"lib/net{sdk.major}.0/{ID}.dll": host_library(sdk).read_bytes(),
        # From here they also reach the projects that refer to this one, which may have kernels too.
        **{f"buildTransitive/{name}": text.encode() for name, text in targets.items()},
    }
    archive = BytesIO()
    with zipfile.ZipFile(archive, "w") as package:
        for name, data in entries.items():
            package.writestr(zipfile.ZipInfo(name, _FIXED_DATE), data, zipfile.ZIP_DEFLATED)
    return Package(number, archive.getvalue())


def host_library(sdk: Sdk) -> Path:
    """The compiled library, in the cache."""
    sources = support_sources("host")

    def build(path: Path) -> None:
        options = ["-target:library", "-optimize", "-nullable:enable", "-deterministic", f"-out:{ID}.dll"]
        result = run_compiler(sdk, path.parent, sources, options)
        if result.returncode:
            raise BackendError(f"the .NET SDK cannot build cs2cu's library: {first_error(result.stdout)}")
        (path.parent / f"{ID}.dll").replace(path)

    return cached_build("dotnet", ".dll", (sources, str(sdk.compiler_folder)), build)


def run_compiler(
    sdk: Sdk, folder: Path, sources: Mapping[str, str], options: Iterable[str]
) -> subprocess.CompletedProcess[str]:
    """Runs the C# compiler in a scratch folder, against all of .NET, after saving `sources` there."""
    for name, text in sources.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    lines = ["-nologo", "-unsafe", "-utf8output", "-preferreduilang:en", *options, *(f'"{name}"' for name in sources)]
    lines += [f'-reference:"{path}"' for path in sorted(sdk.reference_folder.glob("*.dll"))]
    (folder / "options.rsp").write_text("\n".join(lines), encoding="utf-8")
    command: list[Path | str] = [sdk.command, sdk.compiler_folder / "csc.dll", "-noconfig", "@options.rsp"]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", errors="replace")
