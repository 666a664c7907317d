"""Gives values to the static members that device code reads: constants, enum members, tables and constant memory.

    static readonly int[] Squares = { 0, 1, 2 * 2 };    becomes an IR global that holds 0, 1, 4

A kernel cannot see the host's memory, so each initialiser is evaluated at translation time, and a field that the host
could change afterwards is refused. A field marked `[Cudafy]` is constant memory instead, which the host may set.
"""

from __future__ import annotations

import struct
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from translator.analysis.evaluate import Elements, Evaluator, NotStatic, frozen
from translator.frontend.csharp import attributes, declarations, host_writes, refusals
from translator.frontend.csharp import types as cs
from translator.frontend.csharp.catalog import find_attribute
from translator.frontend.csharp.check import conversions, expressions, lambdas, specials
from translator.frontend.csharp.check.context import Context
from translator.frontend.csharp.check.values import Access, Value
from translator.frontend.csharp.resolver import Member, Site
from translator.frontend.csharp.syntax import nodes as syntax
from translator.frontend.csharp.syntax.bodies import parse_expression
from translator.ir import build, fold
from translator.ir import nodes as ir
from translator.ir.source import Span
from translator.ir.symbols import Constant, Data, Global, Number
from translator.ir.types import UINT16, VOID, ArrayType, EnumMember, Scalar, StructType, Type
from translator.ir.walk import walk
from translator.support.codes.csharp import CSharpCode
from translator.support.diagnostics import Diagnostic, TranslationError

if TYPE_CHECKING:
    from translator.frontend.csharp.compilation import Compilation

_HOST_HELP = "pass it as an argument, or mark it [Cudafy] and set it from the host as constant memory"


class Statics:
    def __init__(self, compilation: Compilation) -> None:
        self._compilation = compilation
        self._values: dict[Member, Value | TranslationError] = {}
        self._open: list[Member] = []
        self._texts: dict[tuple[str, str], Global] = {}
        self._enums_being_numbered: dict[cs.Named, dict[syntax.Declaration, int]] = {}
        self._warnings: dict[Global, Diagnostic] = {}
        self._tables: dict[Global, Member] = {}
        self._device_uses: dict[Member, list[Span]] = {}
        self._second_names: dict[Member, Span | None] = {}

    def warnings_for(self, symbols: list[Global]) -> Iterator[Diagnostic]:
        """Call this once all device code is checked: a mention of a table that is not known by then is the host's."""
        for symbol in symbols:
            if symbol in self._warnings:
                yield self._warnings[symbol]
            if (table := self._tables.get(symbol)) and table not in self._second_names:
                catalog, depth = (
                    self._compilation.resolver.catalog,
                    _array_depth(self._compilation.lowering.member_type(table)),
                )
                self._second_names[table] = host_writes.second_name(table, catalog, depth, self._device_uses[table])
            if table and (mention := self._second_names[table]):
                name = table.declaration.name
                message = f"host code could change `{name}` through this, but the device keeps its initial values"
                help = "if it does, mark the table [Cudafy] and set it from the host; if not, pass on a `Clone()`"
                yield CSharpCode.TABLE_MAY_CHANGE.at(mention, message, help)

    def value(self, member: Member, use: Span) -> Value:
        """A static field's value, or an enum member's."""
        self._compilation.resolver.sources_read.add(member.declaration.span.source)
        attributes.require_available(member.declaration, use)
        declarations.require_one_meaning(member.owner.definition, member.declaration.name)
        declarations.check_modifiers(member.owner.definition, member.declaration)
        if member.owner.definition.kind == "enum":
            return self._enum_member(member, use)
        self._check_order(member, use)
        self._device_uses.setdefault(member, []).append(use)
        if member not in self._values:
            self._open.append(member)
            try:
                self._values[member] = self._define(member)
            except TranslationError as error:
                self._values[member] = error
            finally:
                self._open.pop()
        known = self._values[member]
        if isinstance(known, TranslationError):
            # The field is valid C#, so an error that points at it is moved to the device code that reads it.
            own = member.declaration.span
            raise TranslationError(*[replace(d, span=use) if d.span == own else d for d in known.diagnostics])
        return replace(known, expr=replace(known.expr, span=use), span=use)

    def _check_order(self, member: Member, use: Span) -> None:
        name = member.declaration.name
        if member in self._open:
            raise CSharpCode.CIRCULAR.refusal(use, f"`{name}` is defined in terms of itself", "break the cycle")
        if not self._open or "const" in member.declaration.modifiers or self._open[-1].owner != member.owner:
            return
        reader = self._open[-1].declaration
        if member.declaration.span.start > reader.span.start and not reader.span.source.is_library:
            message = f"`{name}` is still zero when `{reader.name}` is initialised"
            raise CSharpCode.HOST_STATE.refusal(use, message, f"declare `{name}` first")

    def integer(self, written: syntax.Expression, site: Site) -> int:
        context = Context(self._compilation, site)
        return int(number_of(conversions.implicit(context, expressions.value(context, written), cs.INT)))

    def string(self, written: syntax.Expression, site: Site) -> str:
        return specials.constant_text(Context(self._compilation, site), written)

    def text(self, text: str, span: Span, name: str = "text", comment: str = "") -> Value:
        if (text, name) not in self._texts:
            units = tuple(unit for (unit,) in struct.iter_unpack("<H", text.encode("utf-16-le", "surrogatepass")))
            symbol = Global(name, ArrayType(UINT16), (len(units),), units, is_text=True, comment=comment, span=span)
            self._texts[text, name] = symbol
        return Value(cs.STRING, ir.GlobalName(ArrayType(UINT16), self._texts[text, name], span=span), span, text)

    def constant(self, name: str, value: Value, span: Span, *, scope: str | None, comment: str = "") -> Value:
        """Makes a named constant of a constant value. With no `scope`, the constant is local to its function."""
        if isinstance(value.constant, str):
            return self.text(value.constant, span, name, comment)
        number = number_of(value)
        type = self._compilation.lowering.scalar(value.type, span)
        definition = value.expr if fold.constant_value(value.expr) is not None else None
        symbol = Constant(name, type, number, definition, scope or "", scope is None, comment, span)
        return Value(value.type, ir.ConstantName(type, symbol), span, number)

    def enum_members(self, enum: cs.Named) -> list[EnumMember]:
        self._enums_being_numbered[enum] = {}
        try:
            return [
                EnumMember(item.name, self._number(Member(item, enum, imports)), item.comment)
                for item, imports in enum.definition.declarations
            ]
        finally:
            del self._enums_being_numbered[enum]

    def _number(self, member: Member) -> int:
        declaration, enum = member.declaration, member.owner
        assert isinstance(declaration, syntax.EnumMemberDeclaration)
        numbers = self._enums_being_numbered[enum]
        if declaration in numbers:
            return numbers[declaration]
        underlying = self._compilation.lowering.underlying(enum)
        if member in self._open:
            message = f"`{declaration.name}` is defined in terms of itself"
            raise CSharpCode.CIRCULAR.refusal(declaration.span, message, "break the cycle")
        self._open.append(member)
        try:
            if declaration.value:
                context = Context(self._compilation, member.site)
                value = expressions.value(context, parse_expression(declaration.value))
                cast = conversions.explicit if cs.is_enum(value.type) else conversions.implicit
                number = int(number_of(cast(context, value, underlying)))
            else:
                position = enum.definition.declaration.members.index(declaration)
                before = enum.definition.declaration.members[position - 1]
                number = self._number(member._replace(declaration=before)) + 1 if position else 0
        finally:
            self._open.pop()
        if number > underlying.scalar.maximum:
            message = f"`{declaration.name}` does not fit in `{underlying}`"
            raise CSharpCode.BAD_CONSTANT.refusal(declaration.span, message, "base the enum on a wider type")
        numbers[declaration] = number
        return number

    def _enum_member(self, member: Member, use: Span) -> Value:
        enum = member.owner
        if enum in self._enums_being_numbered:
            # Inside its own enum, a member has the underlying type.
            underlying, number = self._compilation.lowering.underlying(enum), self._number(member)
            return Value(underlying, build.literal(number, underlying.scalar, use), use, number)
        type = self._compilation.lowering.enum(enum)
        number = next(item.value for item in type.members if item.name == member.declaration.name)
        return Value(enum, build.literal(number, type, use), use, number)

    def _define(self, member: Member) -> Value:
        declaration = member.declaration
        assert isinstance(declaration, syntax.FieldDeclaration | syntax.PropertyDeclaration)
        name, span, owner = declaration.name, declaration.span, member.owner
        type = self._compilation.lowering.member_type(member)
        attributes.require_supported(declaration)

        def initial_value() -> Value:
            if declaration.value is None:
                raise CSharpCode.HOST_STATE.refusal(span, f"the static field `{name}` has no initial value", _HOST_HELP)
            return expressions.typed(Context(self._compilation, member.site), parse_expression(declaration.value), type)

        if span.source.is_library:
            name = f"{owner.definition.name}_{name}"
        if "const" in declaration.modifiers:
            return self.constant(name, initial_value(), span, scope=owner.qualified_name, comment=declaration.comment)
        if cs.is_delegate(type) and not find_attribute(declaration, "Cudafy"):
            self._require_fixed(member, VOID)
            return lambdas.christen(initial_value(), name)
        lowered = self._compilation.lowering.stored(type, span)
        symbol = Global(name, lowered, (), scope=owner.qualified_name, comment=declaration.comment, span=span)
        if find_attribute(declaration, "Cudafy"):
            self._fill_constant_memory(symbol, member, initial_value)
            return Value(type, ir.GlobalName(lowered, symbol), span, access=Access.READ_ONLY)
        self._require_fixed(member, lowered)
        value = initial_value()
        try:
            contents = self._evaluate(value)
            if isinstance(lowered, ArrayType) and isinstance(lowered.element, ArrayType):
                rows = _rows(symbol, contents)
                self._note_table(member, [node.symbol for node in walk(rows) if isinstance(node, ir.GlobalName)])
                return Value(type, rows, span, access=Access.READ_ONLY)
            symbol.shape, symbol.values = _shape_and_values(contents)
        except NotStatic:
            message = f"the value of `{name}` cannot be worked out at translation time"
            raise CSharpCode.HOST_STATE.refusal(span, message, _HOST_HELP) from None
        if isinstance(value.constant, str):
            return replace(self.text(value.constant, span, name, symbol.comment), constant=None)
        if isinstance(lowered, Scalar):
            value.constant = _single(symbol.values)
            return replace(self.constant(name, value, span, scope=symbol.scope, comment=symbol.comment), constant=None)
        if isinstance(lowered, StructType) and span.source.is_library:
            return Value(type, _expression_for(symbol.values[0], lowered), span)
        if isinstance(value.expr, ir.Allocate) and not value.expr.values:
            raise CSharpCode.HOST_STATE.refusal(span, f"the host must fill the static array `{name}`", _HOST_HELP)
        self._note_table(member, [symbol] if isinstance(lowered, ArrayType) else [])
        return Value(type, ir.GlobalName(lowered, symbol), span, access=Access.READ_ONLY)

    def _note_table(self, member: Member, symbols: list[Global]) -> None:
        if not member.declaration.span.source.is_library:
            self._tables |= dict.fromkeys(symbols, member)

    def _evaluate(self, value: Value) -> Any:
        return Evaluator(self._compilation.body_of).value(value.expr)

    def _fill_constant_memory(self, symbol: Global, member: Member, initial_value: Callable[[], Value]) -> None:
        symbol.host_writable = True
        symbol.shape = None if isinstance(symbol.type, ArrayType) else ()
        try:
            value = initial_value()
            if isinstance(value.expr, ir.Allocate) and not value.expr.values:
                symbol.shape = tuple([int(fold.constant_value(extent) or 0) for extent in value.expr.extents])
            else:
                symbol.shape, symbol.values = _shape_and_values(self._evaluate(value))
            is_set_by_host = host_writes.static_constructor_mentions(member)
        except (TranslationError, NotStatic):
            has_initializer = getattr(member.declaration, "value", None) is not None
            is_set_by_host = has_initializer or host_writes.static_constructor_mentions(member)
        if is_set_by_host and symbol.shape is not None:
            message = f"the value that host code gives `{symbol.name}` does not reach the device by itself"
            help = "set this constant memory before a launch"
            self._warnings[symbol] = CSharpCode.UNSET_CONSTANT_MEMORY.at(symbol.span, message, help)

    def _require_fixed(self, member: Member, type: Type) -> None:
        """Refuses a field that host code could change after its initialiser."""
        declaration = member.declaration
        if declaration.span.source.is_library or find_attribute(declaration, "CudafyDummy"):
            return
        name = declaration.name
        has_setter = isinstance(declaration, syntax.PropertyDeclaration) and len(declaration.accessors) > 1
        catalog = self._compilation.resolver.catalog
        if isinstance(type, ArrayType):
            self._compilation.resolver.names_sought.add(name)
        is_variable = isinstance(declaration, syntax.FieldDeclaration) and "readonly" not in declaration.modifiers
        # A struct field that is not `readonly` could be changed by any call of one of its methods.
        if has_setter or (
            is_variable and (isinstance(type, StructType) or host_writes.may_be_assigned(member, catalog))
        ):
            message = f"the host can change the static field `{name}`, and the device cannot see it"
            help = f"make it `const` or `readonly`; or {_HOST_HELP}"
            raise CSharpCode.HOST_STATE.refusal(declaration.span, message, help)
        if host_writes.static_constructor_mentions(member) or (
            isinstance(type, ArrayType) and host_writes.elements_are_stored(member, catalog)
        ):
            message = f"the static field `{name}` is changed after its initialiser"
            raise CSharpCode.HOST_STATE.refusal(declaration.span, message, _HOST_HELP)


def number_of(value: Value) -> Number:
    if value.constant is None or isinstance(value.constant, str):
        help = "use literals and `const` values here"
        raise CSharpCode.NOT_CONSTANT.refusal(value.span, f"{refusals.quoted(value.span)} is not a constant", help)
    return value.constant


def _array_depth(type: cs.CsType) -> int:
    """How many pairs of brackets lead to a value that cannot be written through."""
    return 1 + _array_depth(type.element) if isinstance(type, cs.ArrayOf) and type != cs.STRING else 0


def _single(values: tuple[Data, ...]) -> Number:
    assert not isinstance(values[0], tuple)
    return values[0]


def _shape_and_values(value: Any) -> tuple[tuple[int, ...], tuple[Data, ...]]:
    if isinstance(value, Elements):
        return value.shape, tuple([frozen(item) for item in value.items])
    return (), (frozen(value),)


def _rows(table: Global, contents: Any) -> ir.Expr:
    """Lowers a jagged table to one global for each row. The rows are gathered into a local array at each use."""
    assert isinstance(table.type, ArrayType)
    if not isinstance(contents, Elements):
        raise NotStatic
    if not isinstance(table.type.element, ArrayType):
        table.shape, table.values = _shape_and_values(contents)
        return ir.GlobalName(table.type, table)
    rows = [
        _rows(replace(table, name=f"{table.name}_{number}", type=table.type.element, comment=""), row)
        for number, row in enumerate(contents.items)
    ]
    return ir.Allocate(table.type, ir.Space.LOCAL, tuple(map(build.literal, contents.shape)), tuple(rows))


def _expression_for(data: Data, type: Type) -> ir.Expr:
    if isinstance(type, StructType) and isinstance(data, tuple):
        return ir.MakeStruct(type, tuple(_expression_for(d, f.type) for d, f in zip(data, type.fields, strict=True)))
    assert isinstance(type, Scalar) and not isinstance(data, tuple)
    return build.literal(data, type)
