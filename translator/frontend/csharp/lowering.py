"""Lowers C# types to IR types, and refuses those that a GPU cannot hold.

char              becomes  uint16
(int, float)      becomes  a struct with the fields Item1 and Item2
class Particle    becomes  a pointer to the struct Particle
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from translator.frontend.csharp import attributes, declarations, primary_constructors
from translator.frontend.csharp import types as cs
from translator.frontend.csharp.catalog import Definition, find_attribute
from translator.frontend.csharp.resolver import Member, Site
from translator.frontend.csharp.syntax import nodes as syntax
from translator.frontend.csharp.syntax.bodies import parse_expression
from translator.frontend.csharp.types import ArrayOf, CsType, Named
from translator.ir import types as ir
from translator.ir.layout import layout_of
from translator.ir.source import Span
from translator.support.codes.csharp import CSharpCode
from translator.support.diagnostics import TranslationError

if TYPE_CHECKING:
    from translator.frontend.csharp.compilation import Compilation

MAX_RANK = 3
DELEGATE_HELP = (
    "a delegate is resolved at translation time, so it can only be called, passed to a method, "
    "or kept in a local or a `static readonly` field that never changes"
)
_MAX_STRUCT_NESTING = 100
# Every later stage visits each field of each nested struct, and thirty short declarations can nest a billion.
_MAX_NESTED_FIELDS = 20_000
_MAX_STRUCT_BYTES = 128 << 20
_UNSUPPORTED_OPERATOR = re.compile(r"operator (checked .*|([-+*/%&|^]|<<|>>>?)=)")
_PACKINGS = (0, 1, 2, 4, 8, 16, 32, 64, 128)


def is_automatic(declaration: syntax.Declaration) -> bool:
    """Whether the declaration is an auto-implemented property, such as `int X { get; set; }`."""
    return (
        isinstance(declaration, syntax.PropertyDeclaration)
        and all(accessor.body is None for accessor in declaration.accessors)
        and not declaration.modifiers & {"extern", "abstract"}
    )


class Lowering:
    def __init__(self, compilation: Compilation) -> None:
        self._compilation = compilation
        self._structs: dict[CsType, ir.StructType] = {}
        self._enums: dict[Named, ir.EnumType] = {}
        self._fields: dict[tuple[Named, syntax.Declaration], ir.Field] = {}
        self._open: list[ir.StructType] = []
        self._nested_fields: dict[ir.Type, int] = {}
        self.marshalled_arrays: set[ir.Field] = set()
        """The array fields that lie inside their struct here, and outside it on .NET."""

    def type(self, type: CsType, use: Span) -> ir.Type:
        match type:
            case cs.Primitive():
                return type.scalar
            case ArrayOf() if type.rank <= MAX_RANK:
                return ir.ArrayType(self.stored(type.element, use), type.rank)
            case cs.PointerTo():
                return ir.PointerType(self.type(type.target, use))
            case cs.TupleOf():
                return self._struct(type, use, lambda struct: self._fill_tuple(struct, type, use))
            case Named() if cs.is_half(type):
                return ir.FLOAT16
            case Named() if type.definition.kind == "enum":
                return self.enum(type)
            case Named() if type.definition.kind in ("struct", "class") and not cs.is_thread(type):
                struct = self.struct(type, use)
                return ir.PointerType(struct) if type.definition.is_reference else struct
        if type is cs.VOID:
            return ir.VOID
        message = f"the type `{type}` cannot be used here in device code"
        raise CSharpCode.UNSUPPORTED_TYPE.refusal(use, message, _advice(type))

    def stored(self, type: CsType, use: Span) -> ir.Type:
        """Lowers the type of a variable, field or element, which cannot be `void`."""
        if type is cs.VOID:
            raise CSharpCode.UNSUPPORTED_TYPE.refusal(use, "nothing can have the type `void`", "give it a value's type")
        return self.type(type, use)

    def scalar(self, type: CsType, use: Span) -> ir.Scalar:
        scalar = self.type(type, use)
        assert isinstance(scalar, ir.Scalar)
        return scalar

    def underlying(self, enum: Named) -> cs.Primitive:
        declaration, imports = enum.definition.parts[0]
        if not declaration.bases:
            return cs.INT
        base = self._compilation.resolver.type(declaration.bases[0], Site(imports, enum.outer))
        if not cs.is_integral(base) or base is cs.CHAR:
            message = f"an enum cannot be based on `{base}`"
            raise CSharpCode.NO_CONVERSION.refusal(declaration.span, message, "use `int`")
        return base

    def enum(self, type: Named) -> ir.EnumType:
        if type not in self._enums:
            type.definition.require_whole()
            declaration = type.definition.declaration
            enum = ir.EnumType(declaration.name, self.underlying(type).scalar, declaration.comment, declaration.span)
            enum.members = self._compilation.statics.enum_members(type)
            self._enums[type] = enum
        return self._enums[type]

    def struct(self, type: Named, use: Span) -> ir.StructType:
        """Returns the IR struct of a struct type. For a class, it is the struct that references point to."""
        return self._struct(type, use, lambda struct: self._fill_declared(struct, type, use))

    def _struct(self, type: CsType, use: Span, fill: Callable[[ir.StructType], None]) -> ir.StructType:
        if type in self._structs:
            return self._structs[type]
        if len(self._open) > _MAX_STRUCT_NESTING:
            message = f"structs are nested more than {_MAX_STRUCT_NESTING} deep"
            raise CSharpCode.CIRCULAR.refusal(use, message, "a generic struct cannot hold ever larger forms of itself")
        known = len(self._structs)
        struct = ir.StructType(cs.identifier_for(type), type.qualified_name if isinstance(type, Named) else str(type))
        self._structs[type] = struct
        self._open.append(struct)
        try:
            fill(struct)
            if layout_of(struct).size > _MAX_STRUCT_BYTES:
                raise _too_large(struct, f"takes more than {_MAX_STRUCT_BYTES >> 20} MB", use)
        except TranslationError:
            # Structs made since may refer to this unfinished one.
            self._structs = dict(list(self._structs.items())[:known])
            raise
        finally:
            self._open.pop()
        return struct

    def field(self, holder: Named, member: Member, use: Span) -> ir.Field:
        """The field of `holder` for a member that it declares or inherits."""
        self.struct(holder, use)
        return self._fields[holder, member.declaration]

    def stored_members(self, type: Named) -> list[Member]:
        """The fields and automatic properties of an instance, in the order of their storage."""
        members = [
            Member(declaration, owner, imports)
            for owner in reversed(self._compilation.resolver.lineage(type))
            for declaration, imports in owner.definition.all_declarations
            if isinstance(declaration, syntax.FieldDeclaration) or is_automatic(declaration)
        ]
        return [item for item in members if not item.is_static and not cs.is_thread(self.member_type(item))]

    def member_type(self, member: Member) -> CsType:
        """Returns the type of a field or property. For a fixed buffer, it is the type of the elements."""
        assert isinstance(member.declaration, syntax.FieldDeclaration | syntax.PropertyDeclaration)
        return self._compilation.resolver.type(member.declaration.type, member.site)

    def _fill_tuple(self, struct: ir.StructType, type: cs.TupleOf, use: Span) -> None:
        for number, element in enumerate(type.elements, 1):
            self._add_field(struct, ir.Field(f"Item{number}", self.stored(element, use)), use)

    def _fill_declared(self, struct: ir.StructType, type: Named, use: Span) -> None:
        definition = type.definition
        declaration = definition.declaration
        attributes.require_available(declaration, use)
        for holder in self._compilation.resolver.lineage(type):
            holder.definition.require_whole()
        for name, (first, *_) in definition.members.items():
            if _UNSUPPORTED_OPERATOR.fullmatch(name):
                help = "remove it; C# then uses the plain operator"
                message = f"`{name}` is not supported in device code"
                raise CSharpCode.UNSUPPORTED.refusal(first.declaration.span, message, help)
        if definition.has_modifier("static"):
            raise CSharpCode.WRONG_KIND.refusal(use, f"the static class `{type}` has no values", "use its members")
        for holder in self._compilation.resolver.lineage(type):
            self._require_clear_parameters(holder)
        if feature := _unsupported_feature(definition) or self._unsupported_storage(type):
            message = f"`{type}` {feature}, which device code does not support"
            raise CSharpCode.UNSUPPORTED_TYPE.refusal(use, message, "declare a struct with fields and a constructor")
        struct.comment, struct.span = declaration.comment, declaration.span
        struct.external = attributes.external_of(declaration)
        self._read_layout(struct, type)
        for holder in self._compilation.resolver.lineage(type):
            declarations.check_type(self._compilation.resolver, holder, use)
        for member in self.stored_members(type):
            span = use if definition.is_library else member.declaration.span
            self._fields[type, member.declaration] = field = self._field_for(member, span)
            self._add_field(struct, field, span)

    def _require_clear_parameters(self, holder: Named) -> None:
        """Refuses a primary constructor whose fields are in doubt."""
        for parameter in primary_constructors.unclear_parameters(holder.definition):
            message = (
                f"`{holder}` may keep its parameter `{parameter.name}` for a member that cannot be read, "
                "which device code does not support"
            )
            raise CSharpCode.UNSUPPORTED_TYPE.refusal(parameter.span, message, "copy it to a field, and use that")
        for name in primary_constructors.kept_parameters(holder.definition):
            members = self._compilation.resolver.all_members(holder, name)
            if (base := members[-1].owner) != holder:
                message = f"`{holder}` has a parameter `{name}` that the inherited `{base}.{name}` hides"
                help = "device code does not support that; rename the parameter"
                raise CSharpCode.UNSUPPORTED_TYPE.refusal(members[0].declaration.span, message, help)

    def _unsupported_storage(self, type: Named) -> str:
        if not cs.is_inline_array(type):
            return ""
        fields = [member.declaration for member in self.stored_members(type)]
        is_plain = len(fields) == 1 and isinstance(fields[0], syntax.FieldDeclaration) and not fields[0].value
        if not is_plain or type.definition.kind != "struct" or type.definition.declaration.parameters:
            return "is an `InlineArray` with other than one plain field"
        is_nested = "fixed" in fields[0].modifiers or find_attribute(fields[0], "MarshalAs")
        element = self.member_type(self.stored_members(type)[0])
        return "is an `InlineArray` of arrays" if is_nested or isinstance(element, ArrayOf) else ""

    def _add_field(self, struct: ir.StructType, field: ir.Field, span: Span) -> None:
        if _contains(ir.stored_type(field), struct):
            message = f"`{struct.source_name}` contains itself through `{field.name}`"
            raise CSharpCode.CIRCULAR.refusal(span, message, "store an index into an array instead")
        count = self._nested_fields.get(struct, 0) + 1 + self._nested_fields.get(ir.stored_type(field), 0)
        if count > _MAX_NESTED_FIELDS:
            raise _too_large(
                struct, f"has more than {_MAX_NESTED_FIELDS:,} fields, counting those of its structs", span
            )
        self._nested_fields[struct] = count
        struct.fields.append(field)

    def _field_for(self, member: Member, span: Span) -> ir.Field:
        declaration = member.declaration
        declarations.check_field_type(member.owner, declaration, self.member_type(member))
        type = self.stored(self.member_type(member), span)
        size = None
        if isinstance(declaration, syntax.FieldDeclaration) and declaration.buffer_size:
            size, type = parse_expression(declaration.buffer_size), ir.ArrayType(type)
        elif repeated := attributes.arguments_of(member.owner.definition.attribute("InlineArray")):
            size, type = repeated[0], ir.ArrayType(type)
        elif isinstance(type, ir.ArrayType) and type.rank == 1:
            size = attributes.named_argument(find_attribute(declaration, "MarshalAs"), "SizeConst")
        length = self._compilation.statics.integer(size, member.site) if size else None
        if size and not (length and length > 0):
            message = "a buffer needs at least one element"
            raise CSharpCode.BAD_CONSTANT.refusal(size.span, message, "give a positive size")
        field = ir.Field(declaration.name, type, length, declaration.comment)
        is_copied_by_dotnet = "fixed" in declaration.modifiers or cs.is_inline_array(member.owner)
        if length and not is_copied_by_dotnet and not declaration.span.source.is_library:
            self.marshalled_arrays.add(field)
        return field

    def require_known_layout(self, type: CsType, use: Span) -> None:
        """Refuses to show the bytes of a struct whose fields .NET may reorder."""
        if not isinstance(type, Named) or type.definition.kind != "struct":
            return
        if "Auto" in attributes.words_of(type.definition.attribute("StructLayout"))[:1]:
            message = f"`{type}` has `LayoutKind.Auto`, so its size and the order of its fields are .NET's choice"
            raise CSharpCode.UNSUPPORTED.refusal(use, message, "use `LayoutKind.Sequential`")
        for member in self.stored_members(type):
            self.require_known_layout(self.member_type(member), use)

    def _read_layout(self, struct: ir.StructType, type: Named) -> None:
        layout = type.definition.attribute("StructLayout")
        if layout is None:
            return
        if "Explicit" in attributes.words_of(layout):
            help = "use sequential layout, with `BitConverter` to read one type's bits as another's"
            raise CSharpCode.UNSUPPORTED_TYPE.refusal(layout.span, f"`{type}` has `LayoutKind.Explicit`", help)
        site = Site(type.definition.parts[0][1], type)
        if pack := attributes.named_argument(layout, "Pack"):
            packing = self._compilation.statics.integer(pack, site)
            if packing not in _PACKINGS:
                raise CSharpCode.BAD_CONSTANT.refusal(pack.span, f"`Pack` cannot be {packing}", "use a power of two")
            struct.pack = packing or None
        if size := attributes.named_argument(layout, "Size"):
            struct.minimum_size = self._compilation.statics.integer(size, site)


def _unsupported_feature(definition: Definition) -> str:
    if not definition.has_modifier("record"):
        return ""
    if definition.kind == "class":
        return "is a record class"
    for first, *others in definition.members.values():
        if others and not isinstance(first.declaration, syntax.MethodDeclaration):
            return "declares again a member that its parameters imply"
    return ""


def _contains(type: ir.Type, struct: ir.StructType) -> bool:
    fields = type.fields if isinstance(type, ir.StructType) else []
    return type is struct or any(_contains(ir.stored_type(field), struct) for field in fields)


def _too_large(struct: ir.StructType, problem: str, span: Span) -> TranslationError:
    name = struct.source_name if len(struct.source_name) < 80 else f"{struct.source_name[:77]}..."
    return CSharpCode.UNSUPPORTED_TYPE.refusal(span, f"`{name}` {problem}", "keep the data in an array instead")


def _advice(type: CsType) -> str:
    if isinstance(type, cs.Placeholder):
        return type.help or "write its type"
    if isinstance(type, Named) and type.definition.kind == "interface":
        return f"make the method generic, with `where T : {type}`"
    if cs.is_delegate(type):
        return DELEGATE_HELP
    return "pass the GThread as a parameter" if cs.is_thread(type) else f"arrays have at most {MAX_RANK} dimensions"
