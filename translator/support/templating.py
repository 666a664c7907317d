"""The Jinja templates under `templates/` and `translator/hosts/`, compiled once for each user."""

from contextlib import suppress
from functools import cache

from jinja2 import BytecodeCache, ChoiceLoader, Environment, PackageLoader, StrictUndefined
from jinja2.bccache import Bucket

from translator.support.cache import cache_directory, discard, is_intact, seal
from translator.support.writing import write_files


class _CheckedCache(BytecodeCache):
    """Jinja's own cache runs whatever bytecode it finds, damaged or not."""

    def load_bytecode(self, bucket: Bucket) -> None:
        entry = cache_directory("templates") / bucket.key
        with suppress(OSError):
            data = entry.read_bytes()
            if is_intact(entry):
                bucket.bytecode_from_string(data)

    def dump_bytecode(self, bucket: Bucket) -> None:
        entry = cache_directory("templates") / bucket.key
        discard(entry)
        with suppress(OSError):
            write_files({entry: bucket.bytecode_to_string()})
            seal(entry)


@cache
def environment() -> Environment:
    return Environment(
        loader=ChoiceLoader([PackageLoader("translator.templates", ""), PackageLoader("translator.hosts", "")]),
        bytecode_cache=_CheckedCache(),
        undefined=StrictUndefined,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )


def render(name: str, /, **values: object) -> str:
    """`name` is a path below either folder, with forward slashes. Nothing is escaped."""
    return environment().get_template(name).render(values)
