"""Lowers calls of `Console`, `Debug` and `Trace` to Print and Assert nodes.

    Console.WriteLine("{0:F2}", x)    becomes a Print of `x` in the printf format "%.2f" and a newline

A format may be in .NET's style, or in the printf style that CUDAfy accepted.
"""

import re
from dataclasses import dataclass

from translator.frontend.csharp import types as cs
from translator.frontend.csharp.check import conversions, expressions, operators, specials
from translator.frontend.csharp.check.context import Context
from translator.frontend.csharp.check.steps import Steps, all_inert
from translator.frontend.csharp.check.values import NOTHING, Value
from translator.frontend.csharp.refusals import quoted
from translator.frontend.csharp.syntax import nodes as syntax
from translator.ir import build
from translator.ir import nodes as ir
from translator.ir.source import Span
from translator.ir.types import BOOL, FLOAT64, INT32, UINT32, VOID, Scalar, unsigned_of
from translator.support.codes.csharp import CSharpCode

_DOTNET_ITEM = re.compile(r"\{\{|\}\}|\{(\d{1,4})\s*(?:,\s*(-?\d{1,4})\s*)?(?::([^{}]*))?\}")
_PRINTF_ITEM = re.compile(r"%%|%([-+ #0]*\d*(?:\.\d+)?)(?:hh|h|ll|l)?([diuxXofFeEgGcs])")
_STANDARD_FORMAT = re.compile(r"([DdXxFfEeGg]?)(\d{0,2})")
_DIGITS_FORMAT = re.compile(r"0(?:\.(0+))?")
_MAX_ARGUMENTS = 32


@dataclass(eq=False, slots=True)
class Item:
    """A value to print: with .NET's `alignment` and `format`, or with printf's flags and conversion letter."""

    value: Value
    alignment: int = 0
    format: str = ""
    printf: tuple[str, str] | None = None


def call(context: Context, name: str, written: list[syntax.Expression], span: Span) -> ir.Expr:
    if name == "Fail":
        return ir.Assert(VOID, build.literal(False, BOOL), _message(context, written), span=span)
    if name != "Assert" and not name.endswith("If"):
        return _print(context, written, "\n" if name == "WriteLine" else "", span)
    if not written:
        raise CSharpCode.BAD_ARGUMENTS.refusal(span, f"`{name}` needs a condition", "add one")
    condition = expressions.typed(context, written[0], cs.BOOL).expr
    if name == "Assert":
        return ir.Assert(VOID, condition, _message(context, written[1:]), span=span)
    printed = _print(context, written[1:], "\n" if name == "WriteLineIf" else "", span)
    then_true = ir.Sequence(BOOL, (ir.Evaluate(printed, span=span),), build.literal(True, BOOL), span=span)
    return build.binary(ir.Op.AND_THEN, condition, then_true, span=span)


def _message(context: Context, written: list[syntax.Expression]) -> str:
    """Returns an assertion's message as fixed text. An interpolated or joined string is kept as its source text."""
    texts = []
    for item in written[:2]:
        is_literal = not isinstance(item, syntax.InterpolatedString | syntax.Binary)
        texts.append(specials.constant_text(context, item) if is_literal else item.span.text)
    return " ".join(texts)


def _print(context: Context, written: list[syntax.Expression], ending: str, span: Span) -> ir.Expr:
    steps = Steps()
    if len(written) > 1:
        values = [expressions.value(context, item) for item in written[1:]]
        if not all_inert(values):
            values = [steps.hold(value, "printed") for value in values]
        pieces = _formatted(specials.constant_text(context, written[0]), values, written[0].span)
    else:
        pieces = [piece for item in written for piece in _joined(context, item)]
    format, arguments = "", list[ir.Expr]()
    for piece in [*pieces, ending]:
        if isinstance(piece, Item) and isinstance(piece.value.constant, str):
            text, width = piece.value.constant, piece.alignment
            piece = text.rjust(width) if width > 0 else text.ljust(-width)
        if isinstance(piece, str):
            # A NUL would end the format, so it is printed as a value.
            format += piece.replace("%", "%%").replace("\0", "%c")
            arguments += [build.literal(0)] * piece.count("\0")
        else:
            conversion, argument = _conversion(context, piece)
            format += conversion
            arguments.append(argument)
    if len(arguments) > _MAX_ARGUMENTS:
        message = f"CUDA prints at most {_MAX_ARGUMENTS} values at once"
        raise CSharpCode.BAD_FORMAT.refusal(span, message, "split the call")
    return steps.then(Value(cs.VOID, ir.Print(VOID, format, tuple(arguments), span=span), span)).expr


def _joined(context: Context, node: syntax.Expression) -> list[str | Item]:
    """The pieces of `"x = " + x` or `$"x = {x}"`."""
    if isinstance(node, syntax.Parenthesized):
        return _joined(context, node.inner)
    if isinstance(node, syntax.InterpolatedString):
        return [part if isinstance(part, str) else _interpolation(context, part) for part in node.parts]
    if not isinstance(node, syntax.Binary) or node.op != "+":
        value = expressions.value(context, node)
        return [value.constant if isinstance(value.constant, str) else Item(value)]
    match [*_joined(context, node.left), *_joined(context, node.right)]:
        case [Item() as left, Item() as right] if '"' not in node.span.text:
            return [Item(operators.binary(context, "+", left.value, right.value, node.span))]
        case pieces:
            return pieces


def _interpolation(context: Context, part: syntax.Interpolation) -> Item:
    alignment = expressions.typed(context, part.alignment, cs.INT).constant if part.alignment else 0
    return Item(expressions.value(context, part.value), int(alignment or 0), part.format)


def _formatted(format: str, values: list[Value], span: Span) -> list[str | Item]:
    is_dotnet = any(match[1] for match in _DOTNET_ITEM.finditer(format))
    pieces: list[str | Item] = []
    end = used = 0
    for match in (_DOTNET_ITEM if is_dotnet else _PRINTF_ITEM).finditer(format):
        pieces.append(format[end : match.start()])
        end = match.end()
        if match[1] is None:
            pieces.append(match[0][0])
            continue
        number = int(match[1]) if is_dotnet else used
        used += 1
        if number >= len(values):
            raise CSharpCode.BAD_FORMAT.refusal(span, f"there is no value for `{match[0]}`", "add the argument")
        if is_dotnet:
            pieces.append(Item(values[number], int(match[2] or 0), match[3] or ""))
        else:
            pieces.append(Item(values[number], printf=(match[1], match[2])))
    return [*pieces, format[end:]]


def _conversion(context: Context, item: Item) -> tuple[str, ir.Expr]:
    value = item.value
    if cs.is_enum(value.type) and (item.printf or item.format in ("D", "d")):
        value = conversions.numeric(context, value, context.compilation.lowering.underlying(value.type))
    if not isinstance(value.type, cs.Primitive) or value.expr is NOTHING:
        message = f"device code cannot print {quoted(value.span)}, of type `{value.type}`"
        help = "print numbers, bools, characters and constant strings"
        raise CSharpCode.BAD_FORMAT.refusal(value.span, message, help)
    scalar = value.type.scalar
    flags, letter = item.printf or _as_printf(item, value.type)
    if scalar is BOOL and letter == "s":
        return f"%{flags}s", value.expr
    if scalar.is_float or letter in "fFeEgG":
        return f"%{flags}{letter if letter in 'fFeEgG' else 'g'}", build.convert(value.expr, FLOAT64)
    expression = value.expr
    if letter in "uxXo" and scalar is not BOOL:
        scalar = unsigned_of(scalar)
        expression = build.convert(expression, scalar)
    word: Scalar = INT32 if letter == "c" else scalar if scalar.bits >= 32 else UINT32 if letter in "uxXo" else INT32
    if letter in "dis":
        letter = "d" if word.is_signed else "u"
    return f"%{flags}{'ll' if word.bits == 64 else ''}{letter}", build.convert(expression, word)


def _as_printf(item: Item, type: cs.Primitive) -> tuple[str, str]:
    width = str(item.alignment or "")
    if type in (cs.BOOL, cs.CHAR):
        return width, "s" if type is cs.BOOL else "c"
    if digits := _DIGITS_FORMAT.fullmatch(item.format):
        return f"{width}.{len(digits[1] or '')}", "f"
    standard = _STANDARD_FORMAT.fullmatch(item.format)
    letter, precision = standard.groups() if standard else ("?", "")
    if letter in ("F", "f"):
        return f"{width}.{precision or 2}", "f"
    if letter in ("E", "e"):
        return f"{width}.{precision or 6}", letter
    if type.scalar.is_float and (letter in ("G", "g") or not item.format):
        return f"{width}.{precision or (7 if type is cs.FLOAT else 15)}", "G"
    if type.scalar.is_integer and (letter in ("D", "d", "X", "x") or item.format in ("", "G", "g")):
        return width + (f".{precision}" if precision else ""), letter if letter in ("X", "x") else "d"
    message = f"device code cannot print `{type}` in the format `{item.format}`"
    raise CSharpCode.BAD_FORMAT.refusal(item.value.span, message, "use one of D, X, F, E and G, with a precision")
