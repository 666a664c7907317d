"""Turns a module into the text of one .cu file."""

from dataclasses import dataclass

from translator.cuda.context import Context
from translator.cuda.data import global_definitions
from translator.cuda.functions import Definition, FunctionPrinter
from translator.cuda.launchers import LauncherPrinter
from translator.cuda.lines import wrapped
from translator.cuda.lower.places import is_member_function
from translator.cuda.signatures import Signature
from translator.cuda.statements import StatementPrinter
from translator.cuda.structs import StructPrinter, commented, enum_definition
from translator.cuda.text import comment_lines
from translator.ir.depth import with_deep_stack
from translator.ir.symbols import Function, Global, Module, Variable
from translator.ir.types import StructType
from translator.support.diagnostics import Diagnostic
from translator.support.templating import render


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
    externals = context.module.externals.values()
    includes = tuple(dict.fromkeys(external.include for external in externals if external.include))
    # Hand-written functions come after the structs and the constant memory, so that they can use them.
    early = {external.include for item, external in context.module.externals.items() if isinstance(item, StructType)}
    late_includes = [include for include in includes if include.startswith('"') and include not in early]
    data = [symbol for symbol in reach.globals if symbol not in symbols.lengths]
    structs = StructPrinter(context)
    host_helpers: set[str] = set()
    # Helpers are defined in order of first use, so the parts are printed in the order of the file.
    enums = [enum_definition(context, enum) for enum in reach.enums]
    constants, globals = _constants(context), global_definitions(context, data)
    prototypes, definitions = _prototypes(context), _definitions(context, structs.defined_inside)
    launchers = {k: LauncherPrinter(context, k, host_helpers).launcher() for k in module.kernels if not k.external}
    text = render(
        "cuda/file.cu.j2",
        comment=comment_lines(module.comment),
        includes=[include for include in includes if include not in late_includes],
        late_includes=late_includes,
        c_headers=sorted({header for mentions in context.mentions.values() for header in mentions.headers}),
        enums=enums,
        constants=constants,
        forward_structs=[names.own(struct) for struct in structs.forward],
        structs=structs.definitions,
        asserts_offsets=structs.asserts_offsets,
        globals=globals,
        prototypes=prototypes,
        functions=[definition.text for definition in definitions.values()],
        launchers=list(launchers.values()),
        host_helpers=host_helpers,
        array_ranks=sorted(names.array_ranks),
        helpers=context.helpers.definitions,
    )
    exported: dict[Function | Global, str] = {symbol: names.own(symbol) for symbol in data if symbol.host_writable}
    exported |= {original: names.own(lowered) for original, lowered in symbols.functions.items() if original.is_kernel}
    launches_kernels = any(mentions.launches_kernels for mentions in context.mentions.values())
    kernels = {
        symbols.originals[each]: definition.signature for each, definition in definitions.items() if each.is_kernel
    }
    printed = {original: symbols.function(original) for original in kernels}
    hosts = {kernel: launcher.signature for kernel, launcher in launchers.items()}
    return Emitted(
        text.strip("\n") + "\n", exported, kernels, printed, hosts, names.diagnostics, includes, launches_kernels
    )


def _constants(context: Context) -> list[str]:
    printer = StatementPrinter(context)
    texts = {each: printer.constant_definition(each, context.names.own(each)) for each in context.constants}
    return [line for constant, text in texts.items() for line in commented(constant.comment, wrapped(text))]


def _prototypes(context: Context) -> list[str]:
    """Declares the functions that are called before they are defined, which happens only with recursion."""
    defined: set[Function] = set()
    early: dict[Function, None] = {}
    for function, mentions in context.mentions.items():
        defined.add(function)
        for callee in mentions.symbols:
            if isinstance(callee, Function) and callee not in defined and not is_member_function(callee):
                early[callee] = None
    return [line for function in early for line in wrapped(FunctionPrinter(context, function).prototype())]


def _definitions(context: Context, done: set[Function]) -> dict[Function, Definition]:
    symbols = context.module.symbols
    restricted: dict[Function, set[Variable]] = {}
    for variants in context.module.source.variants.values():
        for variant in variants:
            pointers = {symbols.parameter(variant.function.parameters[index])[0] for index in variant.restricted}
            restricted[symbols.function(variant.function)] = pointers
    functions = [function for function in context.module.reach.functions if function.body and function not in done]
    return {each: FunctionPrinter(context, each, restricted.get(each)).definition() for each in functions}
