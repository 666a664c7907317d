"""Our C# stand-in for CUDAfy, from `hosts/dotnet/`."""

from importlib.resources import files
from pathlib import Path

from translator.support.templating import render

_ROOT = Path(str(files("translator.hosts") / "dotnet"))
_DEVICE_SIDE = ("device", "emulator", "layout")


def support_sources(part: str) -> dict[str, str]:
    """The text of each file, by its relative path: the device side, and `part`, which is `runner` or `host`."""
    paths = [path for folder in (*_DEVICE_SIDE, part) for path in (_ROOT / folder).rglob("*.cs*")]
    names = sorted(path.relative_to(_ROOT).as_posix() for path in paths)
    return {name.removesuffix(".j2"): _text_of(name) for name in names}


def _text_of(name: str) -> str:
    return render(f"dotnet/{name}") if name.endswith(".j2") else (_ROOT / name).read_text(encoding="utf-8")
