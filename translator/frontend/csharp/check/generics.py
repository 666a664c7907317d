"""Refuses generic code whose translation could behave differently from C#.

C# chooses the overloads and operators in a generic method once, knowing only the constraints. This checker chooses them
again for each list of type arguments, as C++ does for a template, so it could make a different choice.
"""

from __future__ import annotations

import re
from functools import cache
from typing import TYPE_CHECKING

from translator.frontend.csharp import types as cs
from translator.frontend.csharp.catalog import Definition, Imports
from translator.frontend.csharp.methods import Method
from translator.frontend.csharp.syntax import nodes as syntax
from translator.frontend.csharp.syntax.outline import parse_outline
from translator.ir.source import Source, Span
from translator.support.codes.csharp import CSharpCode
from translator.support.diagnostics import Diagnostic, TranslationError

if TYPE_CHECKING:
    from translator.frontend.csharp.check.context import Context
    from translator.frontend.csharp.check.overloads import Match
    from translator.frontend.csharp.compilation import Compilation, Instance


@cache
def _bare_type(kind: str, name: str) -> cs.Named:
    unit = parse_outline(Source("", f"public {kind} @{name} {{ }}"), frozenset())
    declaration = unit.root.members[0]
    assert isinstance(declaration, syntax.TypeDeclaration)
    return cs.Named(Definition(declaration, Imports("", [], None, unit), None))


def faults_for_other_types(compilation: Compilation, instance: Instance) -> list[Diagnostic]:
    """Finds operators and conversions that work only for these type arguments, and that C# would reject.

    It checks the method again with an empty struct or class for each type parameter.
    """
    generic = instance.method.generic
    if generic is None or generic.is_library or generic.enclosing:
        return []
    constraints = generic.declaration.constraints
    # An override or an explicit implementation inherits constraints that it does not repeat.
    is_inheriting = "override" in generic.declaration.modifiers or "." in generic.name
    if is_inheriting or not all(isinstance(item.bound, str) for item in constraints):
        return []
    classes = {item.parameter for item in constraints if item.bound == "class"}
    bare = [_bare_type("class" if name in classes else "struct", name) for name in generic.type_parameters]
    method = generic.instantiate(tuple(bare))
    if method is instance.method:
        return []
    try:
        probe = compilation.instance(method, instance.receiver, instance.first_use)
    except TranslationError:
        return []
    compilation.check(probe)
    return [found for found in probe.diagnostics if found.code in (CSharpCode.NO_OPERATOR, CSharpCode.NO_CONVERSION)]


def count_type_parts(method: Method) -> tuple[int, int]:
    """Counts the names and `[` in the parameters' types. Returns how many are type parameters, and the total."""
    variables = [name for name, _ in method.site.type_arguments] + method.owner.definition.declaration.type_parameters
    parts = re.findall(r"\w+|\[", " ".join(item.type.span.text for item in method.written_parameters))
    return sum(part in variables for part in parts), len(parts)


def require_same_for_all_types(context: Context, chosen: Match, matches: list[Match], span: Span) -> None:
    variable, method = context.site.variable_types(), chosen.method
    if not variable or context.site.source.is_library:
        return
    is_through_interface = method.has_receiver and method.owner in variable and not method.is_library
    if is_through_interface and (len(matches) > 1 or len(chosen.positions) < len(method.parameters)):
        message = f"in generic code, the overloads and defaults of `{method.shown_name}` would be the interface's"
        raise CSharpCode.AMBIGUOUS.refusal(span, message, "give every argument, to a method that has no overloads")
    uses_variable = any(type in variable or getattr(type, "element", None) in variable for type in chosen.types)
    if uses_variable and not count_type_parts(method)[0] and any(count_type_parts(m.method)[0] for m in matches):
        message = f"in generic code, `{method.shown_name}` has both a generic overload and one for these types"
        raise CSharpCode.AMBIGUOUS.refusal(span, message, "write its type arguments, or rename one overload")
