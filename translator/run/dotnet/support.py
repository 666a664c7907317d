"""Our C# stand-in for CUDAfy, from `templates/dotnet/`."""

from __future__ import annotations

from translator.templating import environment, render

_ROOT = "dotnet/"
_DEVICE_SIDE = ("device/", "emulator/", "layout/")


def support_sources(part: str) -> dict[str, str]:
    """The text of each file, by its relative path: the device side, and `part`, which is `runner` or `host`."""
    sources = {}
    for template in environment().list_templates():
        name = template.removeprefix(_ROOT)
        if name != template and name.startswith((*_DEVICE_SIDE, f"{part}/")):
            sources[name.removesuffix(".j2")] = render(template) if name.endswith(".j2") else _text_of(template)
    return sources


def _text_of(template: str) -> str:
    loader = environment().loader
    assert loader
    return loader.get_source(environment(), template)[0]
