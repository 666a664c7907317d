"""The Jinja templates under `templates/` and `translator/hosts/`, compiled once for each user."""

from functools import cache

from jinja2 import ChoiceLoader, Environment, FileSystemBytecodeCache, PackageLoader, StrictUndefined

from translator.support.cache import cache_directory


@cache
def environment() -> Environment:
    return Environment(
        loader=ChoiceLoader([PackageLoader("translator.templates", ""), PackageLoader("translator.hosts", "")]),
        bytecode_cache=FileSystemBytecodeCache(str(cache_directory("templates"))),
        undefined=StrictUndefined,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )


def render(name: str, /, **values: object) -> str:
    """`name` is a path below either folder, with forward slashes. Nothing is escaped."""
    return environment().get_template(name).render(values)
