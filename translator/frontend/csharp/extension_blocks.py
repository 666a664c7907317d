"""Turns the members of an `extension` block into static methods of the class around it, as C#'s compiler does.

extension(float x) { public float Square => x * x; }    becomes    public static float get_Square(float x) => x * x;
"""

from collections.abc import Iterator
from dataclasses import replace

from translator.frontend.csharp.syntax import nodes as syntax
from translator.frontend.csharp.syntax.bodies import parse_parameters
from translator.support.codes.csharp_syntax import SyntaxCode


def static_methods(block: syntax.TypeDeclaration) -> Iterator[syntax.MethodDeclaration]:
    for member in block.members:
        methods = [member] if isinstance(member, syntax.MethodDeclaration) else list(_accessors(member))
        for method in methods:
            yield replace(
                method,
                modifiers=method.modifiers | {"static"},
                type_parameters=[*block.type_parameters, *method.type_parameters],
                constraints=[*block.constraints, *method.constraints],
                extension=(block, member),
            )


def _accessors(member: syntax.Declaration) -> Iterator[syntax.MethodDeclaration]:
    if not isinstance(member, syntax.PropertyDeclaration):
        return
    for accessor in member.accessors:
        is_restricted = accessor.modifiers & {"private", "internal"}
        modifiers = (member.modifiers - {"public", "internal"} if is_restricted else member.modifiers) | is_restricted
        common = (member.span, f"{accessor.keyword}_{member.name}", modifiers, member.attributes, member.comment)
        result = member.type if accessor.keyword == "get" else None
        yield syntax.MethodDeclaration(*common, result, [], None, None, accessor.body)


def parameters_of(method: syntax.MethodDeclaration) -> list[syntax.Parameter]:
    """Parses the parameters of any method. One from an `extension` block gets its receiver and its `value`."""
    parameters = parse_parameters(method.parameters) if method.parameters else []
    if method.extension is None:
        return parameters
    block, member = method.extension
    if isinstance(member, syntax.PropertyDeclaration) and method.result is None:
        parameters = [syntax.Parameter(member.span, frozenset(), member.type, "value", None)]
    if "static" in member.modifiers:
        return parameters
    receiver = receiver_of(block)
    return [replace(receiver, modifiers=receiver.modifiers | {"this"}), *parameters]


def receiver_of(block: syntax.TypeDeclaration) -> syntax.Parameter:
    """The block's one parameter, which needs no name if all the members are static."""
    assert block.parameters
    if block.bases:
        return syntax.Parameter(block.span, frozenset(), block.bases[0], "", None)
    parameters = parse_parameters(block.parameters)
    if len(parameters) != 1:
        raise SyntaxCode.EXPECTED.refusal(block.parameters.span, "an `extension` block takes one parameter")
    return parameters[0]
