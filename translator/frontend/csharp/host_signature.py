"""Spells a kernel's parameters for generated host code, which has none of the `using` directives of its file."""

from translator.frontend.csharp import types as cs
from translator.frontend.csharp.methods import Method
from translator.frontend.program import HostSignature


def host_signature(method: Method) -> HostSignature | None:
    """None if a parameter's type is hidden from the rest of its assembly, or cannot be held as an object."""
    parameters = [parameter for parameter in method.parameters if not cs.is_thread(parameter.type)]
    try:
        spelled = tuple((_spelling(parameter.type), parameter.name) for parameter in parameters)
    except _UnspellableError:
        return None
    owners = [owner.definition for owner in method.site.owners()]
    is_public = "public" in method.declaration.modifiers and all(owner.has_modifier("public") for owner in owners)
    return HostSignature(method.owner.definition.namespace, spelled, is_public, suffix_of(method))


def suffix_of(method: Method) -> str:
    return "".join(f"_{cs.identifier_for(type)}" for _, type in method.site.type_arguments)


class _UnspellableError(Exception):
    pass


def _spelling(type: cs.CsType) -> str:
    """A span is spelled as an array, which is what a launch gives for it."""
    match type:
        case cs.Primitive() | cs.ArrayOf(flavour=cs.Flavour.STRING):
            return str(type)
        case cs.ArrayOf():
            ranks = ""
            while isinstance(type, cs.ArrayOf) and type != cs.STRING:
                ranks, type = f"{ranks}[{',' * (type.rank - 1)}]", type.element
            return _spelling(type) + ranks
        case cs.TupleOf(elements) if len(elements) > 1:
            return f"({', '.join(map(_spelling, elements))})"
        case cs.Named(definition, arguments, outer) if _is_visible(type):
            container = f"{_spelling(outer)}." if outer else "global::"
            name = definition.name if outer else definition.full_name
            generic = f"<{', '.join(map(_spelling, arguments))}>" if arguments else ""
            return f"{container}@{name.replace('.', '.@')}{generic}"
    raise _UnspellableError


def _is_visible(type: cs.Named) -> bool:
    has = type.definition.has_modifier
    return not (has("file") or has("ref")) and (type.outer is None or has("public") or has("internal"))
