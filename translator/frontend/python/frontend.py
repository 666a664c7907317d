"""Finds the kernels in Python files, chooses the types of their parameters, and lowers each to IR."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

from translator.frontend.kernel_names import qualified_name, unique_names
from translator.frontend.program import KernelOutcome, Program
from translator.frontend.python import types
from translator.frontend.python.host.constants import Host
from translator.frontend.python.host.files import Modules
from translator.frontend.python.host.guesses import has_fields, likely_type
from translator.frontend.python.host.kernels import FoundKernel, file_comment, find_kernels, uses_of
from translator.frontend.python.host.order import always_follows
from translator.frontend.python.host.outline import Scope
from translator.frontend.python.host.symbols import Signature, SourceFunction, as_type
from translator.frontend.python.host.unreached import gpu_ufuncs, unreached_functions
from translator.frontend.python.lowering.builtins import EXPORTED
from translator.frontend.python.lowering.compiler import Compiler
from translator.frontend.python.lowering.parameters import can_be_passed
from translator.frontend.python.syntax import nodes as py
from translator.ir.depth import with_deep_stack
from translator.ir.source import Source, Span, whole_file
from translator.ir.types import ArrayType, Type
from translator.support.codes.program import ProgramCode
from translator.support.codes.python import PythonCode
from translator.support.diagnostics import Diagnostic, TranslationError
from translator.support.names import ends_with_name

GivenTypes: TypeAlias = str | tuple[Type, ...]
"""A signature's text, or the types of a launch's arguments."""


def split_signature(text: str) -> tuple[str, str]:
    """Splits `add=float32[:], int32` into the kernel's name, which may be left out, and its signature."""
    named = re.match(r"\s*([\w.]+)\s*[=:](.*)", text, re.DOTALL)
    return (named[1], named[2]) if named else ("", text)


@with_deep_stack
def read_program(
    paths: Sequence[Path],
    signatures: Mapping[str, GivenTypes] | None = None,
    precision: int = 64,
    sources: dict[Path, Source] | None = None,
) -> Program:
    """`signatures` are by kernel name; the one under "" is for every kernel that declares none.

    `sources` keeps the text of each file, so that a later call sees what this one saw.
    """
    sources = {} if sources is None else sources
    compiler, program = Compiler(Host(Modules(sources), EXPORTED), precision), Program([])
    found: dict[KernelOutcome, FoundKernel] = {}
    bodies: set[Scope] = set()
    modules = []
    for path in paths:
        try:
            modules.append(compiler.host.modules.read(path))
        except TranslationError as error:
            program.diagnostics += error.diagnostics
    for module in modules:
        marked = find_kernels(compiler.host, module)
        kernels = [kernel for kernel in marked if _is_launchable(compiler, kernel)]
        program.near_misses += [] if kernels else map(_not_a_kernel, marked)
        found |= _outcomes(kernels, file_comment(module))
        program.diagnostics += [] if kernels else _pasted_spaces(module.source)
        bodies |= {kernel.definition.inner for kernel in kernels}
    for module in modules:
        # Beside kernels, which are still translated, a ufunc is only warned of.
        program.diagnostics += gpu_ufuncs(module, PythonCode.NOT_REACHED) if found else []
        program.near_misses += gpu_ufuncs(module, PythonCode.UNSUPPORTED)
    program.diagnostics += unreached_functions(modules, compiler.host.modules.program(), bodies)
    program.kernels = list(found)
    given, names = dict(signatures or {}), unique_names(program.kernels)
    unused = given.keys() - {""}
    for outcome, kernel in found.items():
        keys = [key for key in given if key and (key == names[outcome] or ends_with_name(qualified_name(outcome), key))]
        unused -= set(keys)
        try:
            own = given[keys[0]] if keys else None
            source = kernel.without_options if own is not None and kernel.without_options else kernel.function
            if isinstance(source, TranslationError):
                raise source
            parameters = _parameter_types(compiler, source, outcome, own, given.get(""))
            outcome.function = compiler.kernel(source, parameters)
            outcome.needs_polish = True
            outcome.diagnostics += _ignored_options(source)
        except TranslationError as error:
            outcome.diagnostics += error.diagnostics
    for key in sorted(unused) if found else ():
        message = f"a signature is given for '{key}', which is no kernel"
        help = f"the Python kernels are {', '.join(names.values())}"
        program.diagnostics.append(PythonCode.UNUSED_SIGNATURE.at(whole_file(paths[0]), message, help))
    return program


def _not_a_kernel(function: FoundKernel) -> Diagnostic:
    message = f"no kernels found: '{function.name}' returns a value or is only called, so it is a device function"
    return ProgramCode.NO_KERNELS.at(function.span, message, "a kernel stores its results in an array, and is launched")


def _pasted_spaces(source: Source) -> list[Diagnostic]:
    """Code copied from a web page has no-break spaces, and an import with one hides the file's kernels."""
    pasted = re.search(r"^\s*(?:from|import)\b[^\n#]*?(\xa0)", source.text, re.MULTILINE)
    if pasted is None:
        return []
    message = "Python does not allow a no-break space (U+00A0) here"
    return [PythonCode.SYNTAX.at(Span(source, *pasted.span(1)), message, "replace each with a plain space")]


def _is_launchable(compiler: Compiler, kernel: FoundKernel) -> bool:
    """Tells a kernel from a device function by its uses, since Numba lets a plain `@cuda.jit` mark either."""
    uses = uses_of(kernel)
    if isinstance(kernel.function, TranslationError) or "[" in uses or "." in uses:
        return True
    with suppress(TranslationError):
        if py.returns_value(compiler.tree(kernel.function.definition)):
            return False
    return "(" not in uses or bool(kernel.function.jit and kernel.function.jit.signatures)


def _outcomes(kernels: list[FoundKernel], comment: str) -> dict[KernelOutcome, FoundKernel]:
    """Makes an outcome for each kernel. As in Python, a later definition replaces an earlier one of its name."""
    outcomes = {}
    for kernel in {(kernel.scope, kernel.name): kernel for kernel in kernels}.values():
        same = [other for other in kernels if (other.scope, other.name) == (kernel.scope, kernel.name)]
        outcome = KernelOutcome(kernel.name, kernel.scope.name, kernel.span, None, file_comment=comment)
        if not always_follows(kernel.scope, same[0].span, kernel.span):
            message = f"'{kernel.name}' is also defined on line {same[0].span.line}, and only a run shows which is used"
            help = "give each a name of its own, or run the program with `cs2cu capture`"
            kernel = replace(kernel, function=PythonCode.NOT_CONSTANT.refusal(kernel.span, message, help))
            kernel = replace(kernel, without_options=None)
        elif len(same) > 1:
            message = f"'{kernel.name}' is defined {len(same)} times, and only this one is translated"
            outcome.diagnostics.append(PythonCode.REDEFINED.at(kernel.span, message, "give each a name of its own"))
        outcomes[outcome] = kernel
    return outcomes


def _parameter_types(
    compiler: Compiler,
    source: SourceFunction,
    outcome: KernelOutcome,
    own: GivenTypes | None,
    common: GivenTypes | None,
) -> tuple[Type, ...]:
    """Chooses the kernel's parameter types. `own` was given for this kernel, and `common` for any that has none."""
    parameters = compiler.tree(source.definition).parameters
    refuse_variadic(parameters)
    outcome.parameter_names = tuple(parameter.name for parameter in parameters)
    declared = source.jit.signatures if source.jit else ()
    annotated = [_annotation(compiler, source, parameter) for parameter in parameters]
    given = own if own is not None or declared or all(annotated) else common
    if isinstance(given, str):
        signature = compiler.host.signature(given, outcome.span)
    elif declared:
        signature = choose_declared(declared, given, outcome)
    elif given is not None:
        fits = len(given) == len(annotated)
        signature = Signature(tuple(a or b for a, b in zip(annotated, given, strict=True)) if fits else given)
    elif all(annotated):
        signature = Signature(tuple(type for type in annotated if type))
    else:
        missing = [parameter.name for parameter, type in zip(parameters, annotated, strict=True) if not type]
        guesses = {
            parameter.name: types.type_name(type or likely_type(source.definition.inner, parameter.name))
            for parameter, type in zip(parameters, annotated, strict=True)
        }
        example = ", ".join(guesses.values())
        help = (
            f'with the types that you mean, write @cuda.jit("void({example})"), '
            f"or annotate as in `{missing[0]}: {guesses[missing[0]]}`, "
            f'or pass --signature "{outcome.name}={example}"; `load` and case files take the types from the arguments'
        )
        if records := [name for name in missing if has_fields(source.definition.inner, name)]:
            help = (
                f"`{records[0]}` seems to hold records: annotate it as `numba.from_dtype(DTYPE)[:]`, with its dtype; "
                "`load` and case files take the types from the arguments"
            )
        message = f"nothing gives the type of {', '.join(missing)} in '{outcome.name}'"
        raise PythonCode.NEEDS_SIGNATURE.refusal(outcome.span, message, help)
    check_signature(signature, parameters, outcome)
    return signature.parameters


def _annotation(compiler: Compiler, source: SourceFunction, parameter: py.Parameter) -> Type | None:
    """Numba ignores annotations, so one that is no type of ours, such as `np.ndarray`, is no error."""
    if parameter.annotation is None:
        return None
    with suppress(TranslationError):
        value = compiler.host.evaluate(source.definition.scope, parameter.annotation)
        return as_type(compiler.host.type_text(value) if isinstance(value, str) else value)
    with suppress(TranslationError):
        return as_type(compiler.host.type_text(parameter.annotation.span.text))
    return None


def choose_declared(declared: Sequence[Signature], given: tuple[Type, ...] | None, outcome: KernelOutcome) -> Signature:
    overloads = [(*signature.parameters, types.NONE) for signature in declared]
    if given is not None and (chosen := types.choose(overloads, [_as_declared(type) for type in given])):
        return declared[overloads.index(chosen)]
    if len(declared) > 1:
        message = f"'{outcome.name}' has {len(declared)} signatures, and the first is taken"
        outcome.diagnostics.append(PythonCode.SEVERAL_SIGNATURES.at(outcome.span, message, "--signature gives another"))
    return declared[0]


def _as_declared(type: Type) -> Type:
    """A signature says nothing of strides, and takes an array with no axes for a number."""
    if not isinstance(type, types.StridedType):
        return type
    return ArrayType(type.element, type.rank) if type.rank else type.element


def refuse_variadic(parameters: list[py.Parameter]) -> None:
    for parameter in [each for each in parameters if each.is_variadic]:
        message = "a kernel cannot have a `*` parameter"
        raise PythonCode.UNSUPPORTED.refusal(parameter.span, message, "name each, or pass a tuple")


def check_signature(signature: Signature, parameters: list[py.Parameter], outcome: KernelOutcome) -> None:
    if signature.result not in (None, types.NONE):
        help = "add device=True to a device function"
        raise PythonCode.BAD_SIGNATURE.refusal(outcome.span, "a kernel's signature returns void", help)
    if len(signature.parameters) != len(parameters):
        names = ", ".join(parameter.name for parameter in parameters)
        message = f"'{outcome.name}' takes ({names}), and {len(signature.parameters)} types are given"
        raise PythonCode.BAD_SIGNATURE.refusal(outcome.span, message)
    for parameter, type in zip(parameters, signature.parameters, strict=True):
        if not can_be_passed(type):
            message = f"a kernel cannot take {types.type_name(type)} for '{parameter.name}'"
            raise PythonCode.BAD_SIGNATURE.refusal(parameter.span, message)


def _ignored_options(source: SourceFunction) -> list[Diagnostic]:
    jit, notes = source.jit, []
    if jit and jit.is_fast_math:
        notes.append(("fastmath=True has no effect: the arithmetic stays exact", "compile with --use_fast_math"))
    if jit and jit.is_debug:
        notes.append(("debug=True makes `raise` and `assert` trap, and division by zero stays unchecked", ""))
    return [PythonCode.IGNORED_OPTION.at(source.definition.span, message, help) for message, help in notes]
