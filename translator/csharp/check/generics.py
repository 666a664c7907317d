"""Refuses a generic method that works only for the types it happens to be given, such as `x + y` on any T."""

from __future__ import annotations

import re
from functools import cache
from typing import TYPE_CHECKING

from translator.csharp import types as cs
from translator.csharp.catalog import Definition, Imports
from translator.csharp.codes import Code
from translator.csharp.methods import Method
from translator.csharp.syntax import nodes as syntax
from translator.csharp.syntax.outline import parse_outline
from translator.diagnostics import Diagnostic, TranslationError
from translator.ir.source import Source

if TYPE_CHECKING:
    from translator.csharp.compilation import Compilation, Instance

_MEMBERLESS_WORDS = {"where", "struct", "unmanaged", "new", "notnull"}


@cache
def _bare_struct(name: str) -> cs.Named:
    unit = parse_outline(Source("", f"public struct @{name} {{ }}"), frozenset())
    declaration = unit.root.members[0]
    assert isinstance(declaration, syntax.TypeDeclaration)
    return cs.Named(Definition(declaration, Imports("", [], None, unit), None))


def _is_unconstrained(generic: Method) -> bool:
    method = generic.declaration
    if not isinstance(method, syntax.MethodDeclaration) or method.body is None:
        return False
    clauses = method.span.source.text[method.parameters.span.end : method.body.span.start]
    return set(re.findall(r"\w+", clauses)) <= _MEMBERLESS_WORDS | set(generic.type_parameters)


def faults_for_other_types(compilation: Compilation, instance: Instance) -> list[Diagnostic]:
    """Checks the method again, with a struct that has no members for each type parameter."""
    generic = instance.method.generic
    if generic is None or generic.is_library or not _is_unconstrained(generic):
        return []
    method = generic.instantiate(tuple(map(_bare_struct, generic.type_parameters)))
    if method is instance.method:
        return []
    try:
        probe = compilation.instance(method, instance.receiver, instance.first_use)
    except TranslationError:
        return []
    compilation.check(probe)
    return [found for found in probe.diagnostics if found.code in (Code.NO_OPERATOR, Code.NO_CONVERSION)]
