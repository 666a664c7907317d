"""Tells whether host code may change a static field, in which case its initial value cannot be built into a kernel.

Host code is never parsed, so these functions search its text for anything that looks like a store.
"""

import re

from translator.frontend.csharp.catalog import Catalog
from translator.frontend.csharp.methods import CONSTRUCTOR
from translator.frontend.csharp.resolver import Member, own_members

_STORE = r"\s*(?:(?:[-+*/%&|^]|<<|>>>?|\?\?)?=(?![=>])|\+\+|--)"
_INDEX = r"\s*\[(?:[^\[\]]|\[[^\[\]]*\])*\]"
_ARRAY_WRITERS = r"(?:Sort|Reverse|Fill|Clear|NextBytes|Shuffle|CopyTo|Copy\s*\([^;]*,)\s*\(?\s*"
_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
_VISIBLE = {"public", "internal", "protected"}


def static_constructor_mentions(member: Member) -> bool:
    name = re.compile(rf"\b{re.escape(member.declaration.name)}\b")
    constructors = [item.declaration for item in own_members(member.owner, CONSTRUCTOR) if item.is_static]
    bodies = [getattr(constructor, "body", None) for constructor in constructors]
    return any(name.search(_COMMENT.sub(" ", body.span.text)) for body in bodies if body)


def elements_are_stored(member: Member, catalog: Catalog) -> bool:
    name = re.escape(member.declaration.name)
    pattern = rf"\b{name}(?:{_INDEX})+(?:\.\w+)*{_STORE}|\b{_ARRAY_WRITERS}(?:\w+\.)*{name}\s*[,)]"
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


def _texts_that_see(member: Member, catalog: Catalog) -> list[str]:
    definition, declaration = member.owner.definition, member.declaration
    own_files = {part.span.source for part, _ in definition.parts}
    is_visible = bool(declaration.modifiers & _VISIBLE)
    sources = [unit.source for unit in catalog.units if declaration.name in unit.source.text]
    return [
        _COMMENT.sub(" ", source.text)
        for source in sources
        if source in own_files or (is_visible and definition.name in source.text)
    ]
