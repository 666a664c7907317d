"""A project's items, such as its references and resources, with their conditions and properties worked out."""

from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from translator.ir.source import Span
from translator.support.reading import read_source


@dataclass(frozen=True, slots=True)
class Item:
    """One element of an `ItemGroup`. Its texts keep MSBuild's escapes."""

    kind: str
    """The element's name, in lower case."""
    action: str
    """`include`, `update` or `remove`."""
    written: str
    value: str
    """`written`, with the values of its properties. It is empty if that needs MSBuild itself."""
    details: dict[str, str]
    """Its other attributes and its children, by their names in lower case."""
    file: Path
    """The project, or the imported file, that holds it."""
    is_whole: bool
    """Each property in `written` has a value."""
    is_doubtful: bool
    """Its condition may hold, but only MSBuild can tell."""

    def detail(self, name: str) -> str:
        return self.details.get(name.lower(), "")

    @property
    def assembly_name(self) -> str:
        """What a `Reference` names, less any version or folder."""
        name = unquote(self.value).partition(",")[0].replace("\\", "/").rpartition("/")[2].strip()
        return name[:-4] if name.lower().endswith((".dll", ".exe")) else name

    @property
    def span(self) -> Span:
        source = read_source(self.file)
        start = source.text.find(f'"{self.written}"') + 1
        return Span(source, start, start + len(self.written) if start else 0)
