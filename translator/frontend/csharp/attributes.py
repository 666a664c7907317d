"""Reads the attributes that mark device code, those of the device library, and those of .NET that change meaning."""

from dataclasses import replace

from translator.frontend.csharp import catalog, refusals
from translator.frontend.csharp.syntax import nodes as syntax
from translator.frontend.csharp.syntax.bodies import parse_arguments
from translator.ir.source import Span
from translator.ir.symbols import Inlining
from translator.ir.types import External
from translator.support.codes.csharp import CSharpCode

_CALLER_ATTRIBUTES = ("CallerLineNumber", "CallerMemberName", "CallerFilePath", "CallerArgumentExpression")
_REFUSED = {
    "ThreadStatic": "each .NET thread has its own value; pass it as an argument, or remove the attribute",
    "FieldOffset": "use sequential layout, with `BitConverter` to read one type's bits as another's",
    "UnmanagedCallersOnly": "C# cannot call such a method; move its body to one without the attribute",
}


def arguments_of(attribute: syntax.Attribute | None) -> list[syntax.Expression]:
    if attribute is None or attribute.arguments is None:
        return []
    return [argument.value for argument in parse_arguments(attribute.arguments)]


def words_of(attribute: syntax.Attribute | None) -> list[str]:
    """Returns the strings and enum member names among an attribute's arguments: `eCudafyType.Device` gives "Device"."""
    return [word for argument in arguments_of(attribute) for word in _words(argument)]


def _words(argument: syntax.Expression) -> list[str]:
    match argument:
        case syntax.StringLiteral(_, word) | syntax.Identifier(_, word) | syntax.MemberAccess(_, _, word):
            return [word]
        case syntax.Binary():
            return _words(argument.left) + _words(argument.right)
    return []


def named_argument(attribute: syntax.Attribute | None, name: str) -> syntax.Expression | None:
    for argument in arguments_of(attribute):
        match argument:
            case syntax.Assignment(_, "", syntax.Identifier(_, written), value) if written == name:
                return value
    return None


def library_mark(declaration: syntax.Declaration, name: str) -> list[str] | None:
    """Returns the `words_of` an attribute that only the library may use, or None if the declaration lacks it."""
    attribute = catalog.find_attribute(declaration, name) if declaration.span.source.is_library else None
    return None if attribute is None else words_of(attribute)


def require_available(declaration: syntax.Declaration, use: Span) -> None:
    if reason := library_mark(declaration, "Unavailable"):
        raise CSharpCode.UNSUPPORTED.refusal(use, f"{refusals.quoted(use)} is not available in device code", reason[0])


def require_supported(declaration: syntax.Declaration) -> None:
    """Refuses a member with an attribute whose meaning a GPU cannot keep."""
    for name, help in _REFUSED.items():
        if attribute := catalog.find_attribute(declaration, name):
            raise CSharpCode.UNSUPPORTED.refusal(attribute.span, f"`[{name}]` is not supported in device code", help)
    if (options := catalog.find_attribute(declaration, "MethodImpl")) and "Synchronized" in words_of(options):
        message = "`MethodImplOptions.Synchronized` takes a lock, which device code does not support"
        raise CSharpCode.UNSUPPORTED.refusal(options.span, message, "share data through atomics such as `atomicAdd`")


def with_default_from_attributes(parameter: syntax.Parameter) -> syntax.Parameter:
    """Turns `[Optional, DefaultParameterValue(3)] int n` into `int n = 3`."""
    if parameter.default or not catalog.find_attribute(parameter, "Optional") or parameter.modifiers & {"ref", "out"}:
        return parameter
    given = arguments_of(catalog.find_attribute(parameter, "DefaultParameterValue"))
    return replace(parameter, default=given[0] if given else syntax.KeywordExpression(parameter.span, "default"))


def require_plain_default(parameter: syntax.Parameter, call: Span) -> None:
    """Refuses to leave out an argument that C# would fill with something other than the default."""
    for name in _CALLER_ATTRIBUTES:
        if catalog.find_attribute(parameter, name):
            message = f"`{parameter.name}` has `[{name}]`, which device code does not support"
            raise CSharpCode.UNSUPPORTED.refusal(call, message, "give the argument")


def external_of(declaration: syntax.Declaration) -> External | None:
    if dummy := catalog.find_attribute(declaration, "CudafyDummy"):
        is_included = "SuppressInclude" not in words_of(dummy)
        return External(declaration.name, f'"{declaration.name}.cu"' if is_included else None)
    words = library_mark(declaration, "External")
    return External(*words) if words else None


def inlining_of(declaration: syntax.Declaration) -> Inlining:
    attribute = catalog.find_attribute(declaration, "CudafyInline")
    words = words_of(attribute)
    if attribute is None or "Auto" in words:
        return Inlining.AUTO
    return Inlining.NEVER if "No" in words else Inlining.ALWAYS
