"""Compiles built-in calls, `printf`, assertions and launches from device code into closures."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from translator.interpreter import arithmetic, cooperation, printing
from translator.interpreter.atomics import run_atomic
from translator.interpreter.state import Closure, Frame, Launch, Wrap, first
from translator.interpreter.values import Lanes, Leaf, Value, any_of, pick, slots_of
from translator.ir import nodes as ir
from translator.ir.builtins.row import Builtin, Effect
from translator.ir.source import Span
from translator.support.codes.faults import FaultCode
from translator.support.errors import ArgumentError
from translator.support.shape import launch_shape

if TYPE_CHECKING:
    from translator.interpreter.expressions import Compiler

NOISE_ULPS = 16
"""How far noise moves an inexact function's result. It exceeds the errors of CUDA and NumPy together."""

_COSTS = {Effect.PURE: 3, Effect.ATOMIC: 40, Effect.BARRIER: 10, Effect.WARP: 30, Effect.FENCE: 3}
_INVALID_CONFIGURATION = 9
_FORGIVING_DIVISIONS = ("floor_div", "floor_mod")


def compile_effect(compiler: Compiler, node: ir.Expr) -> Closure:
    match node:
        case ir.Intrinsic():
            return intrinsic(compiler, node, is_used=True)
        case ir.Print():
            return _print(compiler, node)
        case ir.Assert():
            return _assert(compiler, node)
        case ir.ChildLaunch():
            return _child_launch(compiler, node)
    assert isinstance(node, ir.InlineCode)
    if not node.operands and node.text[0].lstrip().startswith(("#pragma", "//")) and "\n" not in node.text[0].strip():
        return lambda frame, lanes: None
    return refusal("the text of InsertCode is hand-written CUDA", compiler.span(node))


def stop(code: FaultCode, message: str, span: Span) -> Closure:
    def run(frame: Frame, lanes: Lanes) -> None:
        raise frame.fault(code, span, lanes.index[0], message)

    return run


def refusal(reason: str, span: Span) -> Closure:
    return stop(FaultCode.UNSUPPORTED, f"{reason}, which the reference interpreter cannot run", span)


def intrinsic(compiler: Compiler, node: ir.Intrinsic, *, is_used: bool) -> Closure:
    row, span = node.builtin, compiler.span(node)
    compiler.cost += _COSTS[row.effect]
    if row.effect is Effect.ATOMIC:
        compiler.possible_unlocks += 1
        locate, operands = compiler.place(node.arguments[0]).locate, compiler.expressions(node.arguments[1:])

        def atomic(frame: Frame, lanes: Lanes) -> Leaf:
            location = locate(frame, lanes)
            return run_atomic(frame, lanes, row, span, location, [code(frame, lanes) for code in operands], is_used)

        return atomic
    arguments = compiler.expressions(node.arguments)

    def call(frame: Frame, lanes: Lanes) -> Leaf:
        values = [code(frame, lanes) for code in arguments]
        if row.effect is Effect.BARRIER:
            return cooperation.run_barrier(frame, lanes, row.name, span, values)
        if row.effect is Effect.WARP:
            return cooperation.run_warp_operation(frame, lanes, row.name, span, values)
        if row.name == "wrap_index" and frame.batch.settings.measures:
            _note_wrap(frame, lanes, node.arguments[0].span, *values)
        if row.evaluate:
            return _evaluate(frame, lanes, row, span, values)
        if row.name.startswith("fence"):
            frame.batch.ordering.pass_fence(lanes)
        elif row.name != "sleep":
            refusal(f"{row.cuda} asks the GPU itself", span)(frame, lanes)
        return None

    return call


def _note_wrap(frame: Frame, lanes: Lanes, span: Span, index: Leaf, length: Leaf) -> None:
    wraps = frame.batch.trace.wraps
    if span not in wraps and any_of(is_negative := index < 0):
        at = first(is_negative)
        wraps[span] = Wrap(int(pick(index, at)), int(pick(length, at)), frame.batch.who(int(lanes.index[at])))


def _evaluate(frame: Frame, lanes: Lanes, row: Builtin, span: Span, values: list[Leaf]) -> Leaf:
    assert row.evaluate
    if row.fault and any_of(is_bad := np.asarray(row.fault.applies(np, *values))):
        at = first(is_bad)
        given = ", ".join(str(pick(value, at)) for value in values)
        raise frame.fault(FaultCode.THROWS, span, lanes.index[at], f"{row.fault.message} (given {given})")
    if row.name in _FORGIVING_DIVISIONS and values[1].dtype.kind != "f" and any_of(is_zero := values[1] == 0):
        at = first(is_zero)
        message = f"division of {pick(values[0], at)} by zero, which yields 0"
        frame.warn(FaultCode.ZERO_DIVISOR, span, lanes.index[at], message)
    result = np.asarray(row.evaluate(np, *values)).astype(slots_of(row.result)[0].dtype, copy=False)[()]
    if row.is_exact:
        return result
    frame.batch.trace.is_inexact = True
    noise = frame.batch.settings.noise
    if not noise or result.dtype.kind != "f":
        return result
    return arithmetic.nudged(result, NOISE_ULPS, noise, row.error(np, result, *values) if row.error else 0)


def _print(compiler: Compiler, node: ir.Print) -> Closure:
    arguments = compiler.expressions(node.arguments)

    def run(frame: Frame, lanes: Lanes) -> None:
        values = [code(frame, lanes) for code in arguments]
        frame.batch.steps += lanes.size // 16
        for at, lane in enumerate(lanes.index.tolist()):
            frame.batch.printed.append((lane, printing.format_text(node.format, [pick(value, at) for value in values])))

    return run


def _assert(compiler: Compiler, node: ir.Assert) -> Closure:
    condition, span = compiler.expression(node.condition), compiler.span(node)
    message = f"the assertion fails: {node.message}" if node.message else "the assertion fails"

    def run(frame: Frame, lanes: Lanes) -> None:
        if any_of(fails := ~condition(frame, lanes)):
            raise frame.fault(FaultCode.THROWS, span, lanes.index[first(fails)], message)

    return run


def _child_launch(compiler: Compiler, node: ir.ChildLaunch) -> Closure:
    sizes, arguments = compiler.expressions((*node.grid, *node.block)), compiler.expressions(node.arguments)

    def queue(frame: Frame, lanes: Lanes) -> Leaf:
        extents, values = [code(frame, lanes) for code in sizes], [code(frame, lanes) for code in arguments]
        errors = np.zeros(lanes.size, np.int32)
        for at in range(lanes.size):
            shape = [int(pick(extent, at)) for extent in extents]
            try:
                grid, block = launch_shape(shape[:3], shape[3:], node.kernel.max_block_threads)
            except ArgumentError:
                errors[at] = _INVALID_CONFIGURATION
            else:
                frame.batch.children.append(Launch(node.kernel, grid, block, [_of_lane(value, at) for value in values]))
        return errors

    return queue


def _of_lane(value: Value, at: int) -> Value:
    return tuple([pick(leaf, at) for leaf in value]) if type(value) is tuple else pick(value, at)
