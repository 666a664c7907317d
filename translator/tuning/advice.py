"""What `--explain` says about a kernel."""

from __future__ import annotations

from collections.abc import Iterator

from translator.ir import nodes as ir
from translator.ir.layout import layout_of
from translator.ir.nodes import Register
from translator.ir.reach import Reach
from translator.ir.symbols import Function
from translator.ir.types import FLOAT32, FLOAT64, INT32, ArrayType, StructType, Type
from translator.ir.walk import children, walk
from translator.support.codes.passes import PassCode
from translator.support.diagnostics import Diagnostic
from translator.tuning.model.references import References
from translator.tuning.model.symbolic import Symbolic
from translator.tuning.normalise.steps import without_barriers
from translator.tuning.subject import Subject
from translator.tuning.tuner import Report

_SECTOR = 32
"""The bytes that one memory access fetches at least."""

_LANE = ir.Position(INT32, Register.THREAD_INDEX, 0)


def advise(report: Report) -> Iterator[Diagnostic]:
    kernel = report.kernel
    for variant, changes in zip(report.variants, report.applied, strict=True):
        yield PassCode.REWRITE_APPLIED.at(kernel.span, f"{variant.function.name}: {'; '.join(changes)}")
    for reason in dict.fromkeys(report.skipped) or ([] if report.variants else ["no rewrite would gain anything"]):
        yield PassCode.REWRITE_SKIPPED.at(kernel.span, f"{kernel.name}: {reason}")
    yield from _double_precision(kernel)
    if report.subject:
        yield from _uncoalesced(report.subject, report.coalesces)


def _double_precision(kernel: Function) -> Iterator[Diagnostic]:
    """Widening is taken for an accident unless the kernel is given doubles."""
    types = [parameter.type for parameter in kernel.parameters]
    if any(_holds_doubles(type.element) for type in types if isinstance(type, ArrayType)):
        return
    lines = set()
    for function in Reach([kernel]).functions:
        for node in walk(function.body) if function.body else ():
            is_double = isinstance(node, ir.Binary | ir.Intrinsic) and node.type is FLOAT64
            is_widened = is_double and any(_is_widened(operand) for operand in children(node))
            if (
                is_widened
                and not node.span.source.is_library
                and (line := (node.span.source, node.span.line)) not in lines
            ):
                lines.add(line)
                yield PassCode.DOUBLE_PRECISION.at(
                    node.span,
                    "this widens a float and computes in double precision, which most GPUs do far more slowly",
                    "if single precision is enough, give every literal and function here a 32-bit type",
                )


def _holds_doubles(type: Type) -> bool:
    return type is FLOAT64 or (isinstance(type, StructType) and any(_holds_doubles(each.type) for each in type.fields))


def _is_widened(node: ir.Node) -> bool:
    return isinstance(node, ir.Convert) and node.operand.type is FLOAT32


def _uncoalesced(subject: Subject, is_mended: bool) -> Iterator[Diagnostic]:
    body, _ = without_barriers(subject.kernel)
    symbolic = Symbolic(subject, body)
    for loop in symbolic.loops.values():
        # A short loop stays, since it shows how many channels a pixel has.
        if (start := symbolic.of(loop.start)) is not None and not symbolic.values_of(loop.counter):
            symbolic.assume(loop.counter, start)
    reported = set()
    for use in References(symbolic, body).all:
        if not use.indices or not use.mentions(_LANE) or use.array in reported:
            continue
        stride = use.stride(_LANE)
        if stride is None or (abs(stride) > 1 and abs(stride) * layout_of(use.node.type).size >= _SECTOR):
            reported.add(use.array)
            yield PassCode.UNCOALESCED.at(
                use.node.span,
                f"neighbouring threads touch elements of '{use.array.name}' that lie far apart",
                "tuned variants rearrange these accesses; the plain kernel keeps them"
                if is_mended
                else "memory is fastest when threadIdx.x steps the last index by one",
            )
