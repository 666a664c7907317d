"""Finds the sections of an App.config that only the .NET Framework knew. One is enough to make every setting throw."""

import re
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, fromstring

from translator.ir.source import Span, whole_file
from translator.support.codes.migrate import MigrateCode
from translator.support.diagnostics import Diagnostic
from translator.support.reading import read_source

_STILL_KNOWN = re.compile(
    r"configSections|location|appSettings|connectionStrings|configProtectedData|mscorlib|runtime|assemblyBinding"
    r"|satelliteassemblies|startup|system\.diagnostics|system\.runtime\.remoting|windows"
)


def unknown_sections(path: Path) -> dict[str, Diagnostic]:
    """A warning for each, by its name."""
    source = read_source(path)
    try:
        root = fromstring(source.text)
    except ParseError:
        return {}  # It was unreadable before, too.
    declared = {each.get("name") for child in root if _tag(child) == "configSections" for each in child}
    found = {}
    for name in map(_tag, root):
        if not _STILL_KNOWN.fullmatch(name) and name not in declared:
            start = source.text.find(f"<{name}") + 1
            span = Span(source, start, start + len(name)) if start else whole_file(path)
            message = f"today's .NET does not know the section {name}, so the program's copy of this file lacks it"
            help = "if the program needs these settings, make them in code"
            found[name] = MigrateCode.LOST_SETTINGS.at(span, message, help)
    return found


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]
