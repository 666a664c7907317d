"""Prints enums and structs, with assertions that their layout is the host's."""

from translator.cuda import namer, text
from translator.cuda.context import Context
from translator.cuda.functions import FunctionPrinter
from translator.cuda.lines import INDENT, wrapped
from translator.cuda.lower.places import owner_of
from translator.ir import nodes as ir
from translator.ir.layout import field_layout, layout_of
from translator.ir.reach import Reach
from translator.ir.scalars import scalar_name
from translator.ir.symbols import Function
from translator.ir.types import ArrayType, EnumType, Field, PointerType, StructType, Type, stored_type


def commented(comment: str, lines: list[str], indent: str = "") -> list[str]:
    return [indent + line for line in text.comment_lines(comment)] + lines


def enum_definition(context: Context, enum: EnumType) -> str:
    lines = commented(enum.comment, [f"enum {context.names.own(enum)} : {scalar_name(enum)}", "{"])
    is_counted = all(member.value == index for index, member in enumerate(enum.members))
    for member, name in zip(enum.members, context.names.enumerators(enum), strict=True):
        value = "" if is_counted else f" = {context.literals.print(ir.Literal(enum.underlying, member.value)).text}"
        lines += commented(member.comment, [f"{INDENT}{name}{value},"], INDENT)
    return "\n".join([*lines, "};"])


class StructPrinter:
    def __init__(self, context: Context, *, has_methods: bool = True) -> None:
        self.forward: dict[StructType, None] = {}
        """The structs that need a forward declaration."""
        self.definitions: dict[StructType, str] = {}
        self.defined_inside: set[Function] = set()
        self._context = context
        self._names = context.names
        self._defined: set[StructType] = set()
        self.methods: dict[Type, list[Function]] = {}
        reach = context.module.reach
        for function in reach.functions:
            if has_methods and (owner := owner_of(function)):
                self.methods.setdefault(owner, []).append(function)
        signatures = [Function("", function.parameters) for function in reach.functions if function.is_kernel]
        host_globals = [symbol for symbol in reach.globals if symbol.host_writable]
        self._host_structs = set(Reach(signatures, host_globals).structs)
        for struct in reach.structs:
            self._define(struct)

    def _define(self, struct: StructType) -> None:
        if struct in self._defined:
            return
        for member in struct.fields:
            if isinstance(inner := stored_type(member), StructType):
                self._define(inner)
        self._defined.add(struct)
        if not struct.external:
            self.definitions[struct] = "\n".join(self._body(struct) + self._assertions(struct))
        elif struct.fields and struct in self._host_structs:
            self.definitions[struct] = self._assertions(struct)[0]

    def _body(self, struct: StructType) -> list[str]:
        members, methods = self._context.module.symbols.fields_of(struct), self.methods.get(struct, [])
        self._names.hidden = self._names.members[struct]
        lines = [f"struct {self._names.own(struct)}", "{"]
        for member in members:
            self._mention(member.type)
            lines += commented(member.comment, [f"{INDENT}{self._field(member)};"], INDENT)
        lines += self._padding(struct)
        if members and methods:
            lines.append("")
        for method in methods:
            for type in (method.result, *[parameter.type for parameter in method.parameters]):
                self._mention(type)
            declaration = self._method(method)
            is_commented = method.comment and method in self.defined_inside
            lines += ["", *declaration] if is_commented and lines[-1] not in ("", "{") else declaration
        self._names.hidden = ()
        lines.append("};")
        if pack := self._context.module.packing.of(struct):
            lines = [f"#pragma pack(push, {pack})", *lines, "#pragma pack(pop)"]
        return commented(struct.comment, lines)

    def _method(self, method: Function) -> list[str]:
        """Defines a method inside its struct if it is short and uses nothing defined later; else declares it."""
        assert method.body
        owner, mentions = method.parameters[0].type, self._context.mentions[method]
        if len(method.body.statements) == 1 and all(symbol in self.methods[owner] for symbol in mentions.symbols):
            is_ready = self._defined.issuperset(Reach([method]).structs)
            if is_ready and (line := FunctionPrinter(self._context, method).one_line_definition()):
                self.defined_inside.add(method)
                return commented(method.comment, [line], INDENT)
        return wrapped(FunctionPrinter(self._context, method).prototype(), INDENT)

    def _field(self, member: Field) -> str:
        extent = "" if member.inline_length is None else f"[{member.inline_length}]"
        return f"{self._names.type(stored_type(member))} {self._names.own(member)}{extent}"

    def _padding(self, struct: StructType) -> list[str]:
        size, alignment, offsets = layout_of(struct)
        end = offsets[-1] + field_layout(struct.fields[-1]).size if offsets else 0
        if not struct.minimum_size or size - max(end, 1) < alignment:
            return []
        name = next(name for name in namer.candidates("padding", False) if name not in self._names.members[struct])
        return [f"{INDENT}char {name}[{size - end}];"]

    def _assertions(self, struct: StructType) -> list[str]:
        name, layout = self._names.own(struct), layout_of(struct)
        lines = [f"static_assert(sizeof({name}) == {layout.size});"]
        if struct in self._host_structs and not struct.external:
            for member, offset in list(zip(struct.fields, layout.offsets, strict=True))[1:]:
                first = self._context.module.symbols.fields(member)[0]
                lines.append(f"static_assert(offsetof({name}, {self._names.own(first)}) == {offset});")
        return lines

    def _mention(self, type: Type) -> None:
        while isinstance(type, ArrayType | PointerType):
            type = type.element if isinstance(type, ArrayType) else type.target
        if isinstance(type, StructType) and not type.external and type not in self._defined:
            self.forward[type] = None
