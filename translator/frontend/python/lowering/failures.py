"""Lets a live kernel with `debug=True` raise exceptions. The first thread that fails says where, and each one ends.

assert n > 0   ->   if (fails(n <= 0, 1, failure)) return;
"""

import builtins
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from translator.frontend.python.host.symbols import CapturedArray, Symbol
from translator.frontend.python.lowering import parameters
from translator.frontend.python.lowering.frame import Frame
from translator.frontend.python.lowering.values import Plain
from translator.frontend.python.syntax import nodes as py
from translator.ir import build
from translator.ir import nodes as ir
from translator.ir.walk import rewrite
from translator.support.diagnostics import TranslationError

RECORD_LENGTH = 7
"""The number of the site, from 1, and then the thread's and the block's indices."""


class Site(NamedTuple):
    kind: type[BaseException]
    arguments: tuple[object, ...]
    where: str


@dataclass(eq=False, slots=True)
class Failures:
    record: CapturedArray
    sites: list[Site] = field(default_factory=list)

    def raise_recorded(self, record: Any) -> None:
        """The exception has the arguments that Numba gives it."""
        number, *indices = record.tolist()
        if number:
            kind, arguments, where = self.sites[number - 1]
            origin = f"{where}, tid={indices[:3]} ctaid={indices[3:]}"
            raise kind(f"{origin}: {arguments[0]}" if arguments else origin, *arguments[1:])


def are_reported(frame: Frame) -> bool:
    return bool(frame.compiler.failures) and frame.inference.function.is_kernel


def fail_if(frame: Frame, condition: ir.Expr, kind: type[BaseException], *arguments: object) -> None:
    failures, span = frame.compiler.failures, frame.span
    assert failures
    where = f"In function '{frame.inference.function.name}', file {span.source.path}, line {span.line}"
    if (site := Site(kind, arguments, where)) not in failures.sites:
        failures.sites.append(site)
    record, number = parameters.captured(frame, "failure", failures.record), failures.sites.index(site) + 1
    operands = [Plain(condition), Plain(build.literal(number)), record]
    [fails] = frame.compiler.call_library(frame, "failures", "fails", operands).leaves()
    frame.statements.append(ir.If(fails, ir.Block((ir.Return(span=span),)), span=span))


def exception_of(frame: Frame, node: py.Raise) -> tuple[type[BaseException], list[object]]:
    """The class and the arguments."""
    if node.unless:
        return AssertionError, [_argument(frame, node.error)] if node.error else []
    named, given = node.error, []
    if isinstance(node.error, py.Call):
        named, given = node.error.function, [_argument(frame, each.value) for each in node.error.arguments]
    found = frame.compiler.host.evaluate(frame.inference.scope, named) if named else None
    if isinstance(found, Symbol):
        kind = vars(builtins).get(found.name.removeprefix("builtins."))
    else:
        kind = getattr(found, "holder", None)
    if not (isinstance(kind, type) and issubclass(kind, BaseException)):
        raise frame.unsupported("`raise` takes a class of exceptions, or a call of one")
    return kind, given


def without_returns_in_operands(body: ir.Block) -> ir.Block:
    """The IR cannot return from inside an expression. A thread that fails there is reported, but runs on."""

    def change(node: ir.Node) -> ir.Node:
        if not isinstance(node, ir.Sequence):
            return node
        steps = [
            ir.Evaluate(each.condition, span=each.span) if isinstance(each, ir.If) else each for each in node.steps
        ]
        return replace(node, steps=tuple(steps))

    return rewrite(body, change)


def _argument(frame: Frame, node: py.Expression) -> object:
    """A constant's value. Anything else is known only to the thread, so its text stands for it."""
    if isinstance(node, py.Literal):
        return node.value
    if isinstance(node, py.Name) and node.name not in frame.inference.local_names:
        with suppress(TranslationError):
            if isinstance(value := frame.compiler.host.evaluate(frame.inference.scope, node), str | int | float):
                return value
    return node.span.text
