"""The Jinja templates under `templates/`, compiled once for each user."""

from __future__ import annotations

from functools import cache

from jinja2 import Environment, FileSystemBytecodeCache, PackageLoader, StrictUndefined

from translator.cache import cache_directory


@cache
def environment() -> Environment:
    return Environment(
        loader=PackageLoader("translator.templates", ""),
        bytecode_cache=FileSystemBytecodeCache(str(cache_directory("templates"))),
        undefined=StrictUndefined,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )


def render(name: str, /, **values: object) -> str:
    """`name` is a path below `templates/`, with forward slashes. Nothing is escaped."""
    return environment().get_template(name).render(values)
