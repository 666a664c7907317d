"""Tells whether host code may change a static field, in which case its initial value cannot be built into a kernel.

Host code is never parsed, so these functions search its text for anything that looks like a store.
"""

import re

from translator.frontend.csharp.catalog import Catalog
from translator.frontend.csharp.methods import CONSTRUCTOR
from translator.frontend.csharp.resolver import Member, own_members
from translator.ir.source import Source, Span

_STORE = r"\s*(?:(?:[-+*/%&|^]|<<|>>>?|\?\?)?=(?![=>])|\+\+|--)"
_INDEX = r"\s*\[(?:[^\[\]]|\[[^\[\]]*\])*\]"
_COPIERS = r"(?:Copy|BlockCopy|CopyFromDevice\w*)\s*\([^;]*,"
_ARRAY_WRITERS = rf"(?:Sort|Reverse|Fill|Clear|NextBytes|Shuffle|CopyTo|{_COPIERS})\s*\(?\s*"
_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
_TEXT = re.compile(rf"""{_COMMENT.pattern}|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)'""", re.DOTALL)
_BY_REFERENCE = re.compile(r"(?:\bref\s|\bout\s|[=(,]\s*&)\s*$")
_VALUE_START = re.compile(r"(?:(?<![=!])=|=>|[(),?:{\[]|\breturn)\s*$")
_VALUE_END = re.compile(r"\s*(?:[;,):}\]]|\?\?|as\b)")
_WRITING_MEMBER = re.compile(r"\.(?:AsSpan|AsMemory|SetValue|Initialize)\b")
_READER = re.compile(
    r"\b(?:nameof|Join|Write\w*|\w*Equal\w*|IndexOf|BinarySearch|CopyTo\w*|Copy|BlockCopy|Allocate)\s*(?:<\w+>)?\([^();]*$"
)
"""The start of a call that only reads its arrays, or whose stores `elements_are_stored` finds."""
_VISIBLE = {"public", "internal", "protected"}


def static_constructor_mentions(member: Member) -> bool:
    name = re.compile(rf"\b{re.escape(member.declaration.name)}\b")
    constructors = [item.declaration for item in own_members(member.owner, CONSTRUCTOR) if item.is_static]
    bodies = [getattr(constructor, "body", None) for constructor in constructors]
    return any(name.search(_COMMENT.sub(" ", body.span.text)) for body in bodies if body)


def element_store(name: str) -> str:
    """The pattern of a store into an array whose name matches `name`. A migrated project's build uses it too."""
    return rf"\b{name}(?:{_INDEX})+(?:\.\w+)*{_STORE}|\b{_ARRAY_WRITERS}(?:\w+\.)*{name}\s*[,)]"


def elements_are_stored(member: Member, catalog: Catalog) -> bool:
    pattern = element_store(re.escape(member.declaration.name))
    return any(re.search(pattern, text) for text in _texts_that_see(member, catalog))


def may_be_assigned(member: Member, catalog: Catalog) -> bool:
    """Whether a field that is not `readonly` may be assigned. One that is visible outside its class always may."""
    if member.declaration.modifiers & _VISIBLE:
        return True
    name = re.escape(member.declaration.name)
    in_tuple = r"\s*(?:,[^;(){}]*)?\)[\s)]*=(?![=>])"
    pattern = rf"\b{name}(?:{_STORE}|{in_tuple})|(?:\bref\s|\bout\s|\+\+|--|(?<![\w)\]&\s])\s*&)\s*(?:\w+\.)*{name}\b"
    # Its own initialiser is the one store that is allowed.
    return sum(len(re.findall(pattern, text)) for text in _texts_that_see(member, catalog)) > 1


def second_name(member: Member, catalog: Catalog, depth: int, device_uses: list[Span]) -> Span | None:
    """Finds a mention of a table by which host code could keep it, or a row or a reference, under another name."""
    declaration = member.declaration
    mention = re.compile(rf"(?<![\w.])((?:\w+\.)*){re.escape(declaration.name)}\b((?:{_INDEX})*)")
    for source in _sources_that_see(member, catalog):
        text = _TEXT.sub(lambda found: " " * len(found[0]), source.text)
        known = [span for span in (declaration.span, *device_uses) if span.source is source]
        is_own_file = any(part.span.source is source for part, _ in member.owner.definition.parts)
        for found in mention.finditer(text):
            qualifier = found[1].rstrip(".").rpartition(".")[2]
            is_same = qualifier == member.owner.definition.name or (
                not qualifier and (is_own_file or "using static" in text)
            )
            if not is_same or any(span.start <= found.end(1) < span.end for span in known):
                continue
            before, after = text[max(0, found.start() - 200) : found.start()], text[found.end() : found.end() + 40]
            is_array = len(re.findall(_INDEX, found[2])) < depth
            if _BY_REFERENCE.search(before) or (is_array and _gives_it_away(before, after)):
                return Span(source, found.start(), found.end())
    return None


def _gives_it_away(before: str, after: str) -> bool:
    if after.startswith("."):
        return _WRITING_MEMBER.match(after) is not None
    return bool(_VALUE_START.search(before) and _VALUE_END.match(after) and not _READER.search(before))


def _sources_that_see(member: Member, catalog: Catalog) -> list[Source]:
    definition, declaration = member.owner.definition, member.declaration
    own_files = {part.span.source for part, _ in definition.parts}
    is_visible = bool(declaration.modifiers & _VISIBLE)
    sources = [unit.source for unit in catalog.units if declaration.name in unit.source.text]
    return [source for source in sources if source in own_files or (is_visible and definition.name in source.text)]


def _texts_that_see(member: Member, catalog: Catalog) -> list[str]:
    return [_COMMENT.sub(" ", source.text) for source in _sources_that_see(member, catalog)]
