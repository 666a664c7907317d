"""Recognises a C# file that could change what the kernels mean, even though none of their code comes from it.

A file reaches the code of another by declaring a name that this code looks up, by storing into a table that it reads,
or by a directive for the whole project. A migrated project's build makes this test without cs2cu, so it is a pattern
that Python and .NET read alike. It errs towards a match: it also finds comments, and code that `#if` leaves out.
"""

import re
from collections.abc import Iterable

from translator.frontend.csharp.host_writes import element_store

_WHATEVER_THE_NAMES = (
    r"\bglobal\s+using\b",
    r"\bInternalsVisibleTo",
    r"\bextension\s*[(<]",
    r"[\[,:]\s*(?:Cudafy\s*\.\s*)?Cudafy(?:Dummy)?\s*[\](,]",
    r"\bCudafy(?:Dummy)?Attribute\b",
)


def influence_pattern(names_sought: Iterable[str]) -> str:
    """The names are of the types, extension methods and tables that the translation looked for, found or not."""
    name = f"(?:{'|'.join(map(re.escape, sorted(names_sought))) or '(?!)'})"
    type = rf"\b(?:class|struct|interface|enum|record)\s+@?{name}\b"
    delegate = rf"\bdelegate\s[^;{{]*\b{name}\s*[(<]"
    extension_method = rf"\b{name}\s*(?:<[^;{{]*>\s*)?\((?:\s*\[[^;{{]*\])?[\w\s]*\bthis\b\s*[\w(@]"
    return f"(?:{'|'.join([*_WHATEVER_THE_NAMES, type, delegate, extension_method, element_store(name)])})"
