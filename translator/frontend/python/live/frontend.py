"""Lowers a live kernel to IR, for the types of a launch's arguments."""

from dataclasses import dataclass

import numpy as np

from translator.frontend.program import KernelOutcome, Program
from translator.frontend.python.frontend import check_signature, choose_declared, refuse_variadic
from translator.frontend.python.host.symbols import CapturedArray, Signature
from translator.frontend.python.live.captures import pass_as_parameters
from translator.frontend.python.live.functions import Jitted
from translator.frontend.python.live.host import LiveHost
from translator.frontend.python.lowering.compiler import Compiler
from translator.frontend.python.lowering.failures import RECORD_LENGTH, Failures
from translator.ir.types import INT32, ArrayType, Type
from translator.support.diagnostics import TranslationError


@dataclass(eq=False, slots=True)
class LiveProgram(Program):
    captured: tuple[object, ...] = ()
    """The device arrays that the kernel names. It takes them after its own arguments."""
    failures: Failures | None = None
    """If the kernel may raise an exception. Their record is among `captured`."""


def declared_types(jitted: Jitted) -> list[tuple[Type, ...]]:
    jit = LiveHost().source_function(jitted).jit
    return [signature.parameters for signature in jit.signatures] if jit else []


def read_function(jitted: Jitted, given: tuple[Type, ...], precision: int) -> LiveProgram:
    """Annotations mean nothing here, as in Numba."""
    host = LiveHost()
    source = host.source_function(jitted)
    compiler, span = Compiler(host, precision), source.definition.span
    outcome = KernelOutcome(span.text, "", span, None, needs_polish=True)
    declared = source.jit.signatures if source.jit else ()
    program = LiveProgram([outcome])
    if source.jit and source.jit.is_debug:
        compiler.failures = Failures(CapturedArray(np.zeros(RECORD_LENGTH, np.int32), ArrayType(INT32)))
    try:
        refuse_variadic(compiler.tree(source.definition).parameters)
        signature = choose_declared(declared, given, outcome) if declared else Signature(given)
        check_signature(signature, compiler.tree(source.definition).parameters, outcome)
        outcome.function = compiler.kernel(source, signature.parameters)
        program.captured = pass_as_parameters(outcome.function, compiler.captured)
        if compiler.failures and any(each is compiler.failures.record.array for each in program.captured):
            program.failures = compiler.failures
    except TranslationError as error:
        outcome.diagnostics += error.diagnostics
    return program
