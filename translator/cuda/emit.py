"""Turns a module into pieces of CUDA, and those into the text of one .cu file."""

import re
from dataclasses import dataclass

from translator.cuda.context import Context
from translator.cuda.data import global_definitions
from translator.cuda.functions import Definition, FunctionPrinter
from translator.cuda.launchers import LauncherPrinter
from translator.cuda.lines import wrapped
from translator.cuda.lower.places import is_member_function
from translator.cuda.namer import Named
from translator.cuda.pieces import File, Piece, Pieces
from translator.cuda.setters import setters_of
from translator.cuda.signatures import Signature
from translator.cuda.statements import StatementPrinter
from translator.cuda.structs import StructPrinter, commented, enum_definition
from translator.ir import nodes as ir
from translator.ir.abi import bound_length_names
from translator.ir.depth import with_deep_stack
from translator.ir.symbols import Function, Global, Module, Variable
from translator.ir.types import FLOAT16, StructType
from translator.ir.walk import walk
from translator.support.diagnostics import Diagnostic
from translator.support.templating import render

_HELPER_NAME = re.compile(r"^\w[^(=\n]*?(\w+)(?:\(| =)", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Emitted:
    text: str
    symbols: dict[Function | Global, str]
    """The symbol of each kernel, variant and piece of constant memory."""
    kernels: dict[Function, Signature]
    """The signature of each kernel and variant that the text defines."""
    printed_kernels: dict[Function, Function]
    """Each of those after lowering, when its statements match those of the text one for one."""
    launchers: dict[Function, Signature]
    """The signature of each kernel's host launcher. A hand-written kernel has none."""
    pieces: Pieces
    diagnostics: list[Diagnostic]
    includes: tuple[str, ...] = ()
    """What the text includes, each with its quotes or angle brackets."""
    needs_relocatable_code: bool = False
    """A kernel launches another, which takes `-rdc=true` and the device runtime."""


@with_deep_stack
def emit(module: Module, *, line_directives: bool = False, strict_float: bool = False) -> Emitted:
    """Leaves the module as it is. Raises TranslationError for what the .cu cannot hold.

    With `strict_float`, no compiler can fuse a multiplication with an addition.
    """
    context = Context(module, line_directives=line_directives, strict_float=strict_float)
    names, reach, symbols = context.names, context.module.reach, context.module.symbols
    data = [symbol for symbol in reach.globals if symbol not in symbols.lengths]
    structs = StructPrinter(context)
    host_helpers: set[str] = set()
    # Helpers are defined in order of first use, so the parts are printed in the order of the file.
    sections = {
        "c_headers": _c_headers(context),
        **_includes(context),
        "enums": [Piece(e, enum_definition(context, e), (names.own(e), *names.enumerators(e))) for e in reach.enums],
        "constants": _constants(context),
        "forward_structs": [Piece(struct, f"struct {names.own(struct)};") for struct in structs.forward],
        "structs": [_struct(context, struct, structs) for struct in structs.definitions],
        "globals": _globals(context, data),
        "prototypes": _prototypes(context),
    }
    definitions = _definitions(context, structs.defined_inside)
    sections["functions"] = [Piece(f, each.text, needs=_needs(context, f)) for f, each in definitions.items()]
    launchers = {k: LauncherPrinter(context, k, host_helpers).launcher() for k in module.kernels if not k.external}
    settable = [symbol for symbol in data if symbol.host_writable]
    setters = setters_of(context, settable, {*map(names.own, reach.functions), *map(names.own, reach.globals)})
    sections |= {"arrays": own_type_pieces(context), "helpers": helper_pieces(context)}

    exported: dict[Function | Global, str] = {symbol: names.own(symbol) for symbol in settable}
    exported |= {original: names.own(lowered) for original, lowered in symbols.functions.items() if original.is_kernel}
    kernels = {symbols.originals[f]: each.signature for f, each in definitions.items() if f.is_kernel}
    externals = [external.include for external in context.module.externals.values() if external.include]
    return Emitted(
        File(module.comment, sections, list(launchers.values()), list(setters.values()), host_helpers).text,
        exported,
        kernels,
        {original: symbols.function(original) for original in kernels},
        {kernel: launcher.signature for kernel, launcher in launchers.items()},
        Pieces(context, sections, launchers, setters, host_helpers),
        names.diagnostics,
        tuple(dict.fromkeys([*externals, *(header for _, header in _builtin_headers(context))])),
        any(mentions.launches_kernels for mentions in context.mentions.values()),
    )


def own_type_pieces(context: Context) -> list[Piece]:
    """The types that no source declares."""
    texts = {f"Array{rank}D": render("cuda/array.cu.j2", rank=rank) for rank in sorted(context.names.array_ranks)}
    if context.module.reach.has_type(FLOAT16):
        texts["half"] = render("cuda/half.cu.j2")
    return [Piece(name, text.strip(), (name,)) for name, text in texts.items()]


def helper_pieces(context: Context) -> list[Piece]:
    return [Piece(text, text, tuple(_HELPER_NAME.findall(text))) for text in context.helpers.definitions]


def _c_headers(context: Context) -> list[Piece]:
    pieces = [
        Piece(f, f"#include <{header}>") for f, mentions in context.mentions.items() for header in mentions.headers
    ]
    return sorted(pieces, key=lambda piece: piece.text)


def _includes(context: Context) -> dict[str, list[Piece]]:
    """Hand-written functions come after the structs and the constant memory, so that they can use them."""
    externals = context.module.externals
    early = {external.include for item, external in externals.items() if isinstance(item, StructType)}
    sections: dict[str, list[Piece]] = {"includes": [], "late_includes": []}
    for item, (name, include) in externals.items():
        if include:
            is_late = include.startswith('"') and include not in early
            sections["late_includes" if is_late else "includes"].append(Piece(item, f"#include {include}", (name,)))
    sections["includes"] += [Piece(user, f"#include {header}") for user, header in _builtin_headers(context)]
    return sections


def _builtin_headers(context: Context) -> list[tuple[Function, str]]:
    return [(f, row.header) for f, mentions in context.mentions.items() for row in mentions.builtins if row.header]


def _constants(context: Context) -> list[Piece]:
    printer, pieces = StatementPrinter(context), []
    for constant in context.constants:
        assert constant.definition
        lines = wrapped(printer.constant_definition(constant, context.names.own(constant)))
        parts = tuple(node.constant for node in walk(constant.definition) if isinstance(node, ir.ConstantName))
        pieces.append(Piece(constant, "\n".join(commented(constant.comment, lines)), needs=parts))
    return pieces


def _globals(context: Context, data: list[Global]) -> list[Piece]:
    """A bound array's lengths are defined with it, so their names bring it in."""
    lengths = [tuple(bound_length_names(symbol, context.names.own(symbol))) for symbol in data]
    return list(map(Piece, data, global_definitions(context, data), lengths))


def _struct(context: Context, struct: StructType, printer: StructPrinter) -> Piece:
    methods = printer.methods.get(struct, [])
    needs = [each for method in methods for each in (method, *_needs(context, method))]
    return Piece(struct, printer.definitions[struct], (context.names.own(struct),), tuple(needs))


def _needs(context: Context, function: Function) -> tuple[object, ...]:
    mentions, reach = context.mentions[function], context.module.reach
    others: list[Named] = [*reach.functions, *reach.globals, *context.constants] if mentions.inline_words else []
    inlined = [item for item in others if context.names.own(item) in mentions.inline_words]
    return (*mentions.symbols, *mentions.constants, *inlined)


def _prototypes(context: Context) -> list[Piece]:
    """Declares the functions that are called before they are defined, which happens only with recursion."""
    defined: set[Function] = set()
    early: dict[Function, None] = {}
    for function, mentions in context.mentions.items():
        defined.add(function)
        for callee in mentions.symbols:
            if isinstance(callee, Function) and callee not in defined and not is_member_function(callee):
                early[callee] = None
    return [Piece(each, "\n".join(wrapped(FunctionPrinter(context, each).prototype()))) for each in early]


def _definitions(context: Context, done: set[Function]) -> dict[Function, Definition]:
    symbols = context.module.symbols
    restricted: dict[Function, set[Variable]] = {}
    for variants in context.module.source.variants.values():
        for variant in variants:
            pointers = {symbols.parameter(variant.function.parameters[index])[0] for index in variant.restricted}
            restricted[symbols.function(variant.function)] = pointers
    functions = [function for function in context.module.reach.functions if function.body and function not in done]
    return {each: FunctionPrinter(context, each, restricted.get(each)).definition() for each in functions}
