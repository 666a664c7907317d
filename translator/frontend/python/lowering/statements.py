"""Lowers Python statements to IR statements. After an error in one, the rest are still checked.

while c: ... break ...       while (c) { ... goto after_loop; ... }
else: f()               ->   f(); after_loop:
"""

from collections.abc import Iterator
from contextlib import contextmanager

from translator.frontend.python import types
from translator.frontend.python.lowering import arithmetic, assignments, closures, conversions, failures, joins, pruning
from translator.frontend.python.lowering.expressions import condition, descend, known_or_tested, lower
from translator.frontend.python.lowering.frame import AlreadyReportedError, Frame, Loop, Names, Path, Unusable
from translator.frontend.python.lowering.iteration import Iteration, iterate
from translator.frontend.python.lowering.packing import pack
from translator.frontend.python.lowering.unrolling import unrolled
from translator.frontend.python.lowering.values import NOTHING, Fleeting, Static, Tuple, Value, is_none
from translator.frontend.python.syntax import nodes as py
from translator.frontend.python.types import NONE, type_name
from translator.ir import build
from translator.ir import nodes as ir
from translator.ir.types import BOOL
from translator.support.codes.python import PythonCode
from translator.support.diagnostics import TranslationError

_FALSE = build.literal(False, BOOL)


@contextmanager
def _recovering(frame: Frame, spoiled: list[str]) -> Iterator[None]:
    depth = frame.depth
    try:
        yield
    except (TranslationError, AlreadyReportedError) as error:
        frame.report(error)
        frame.depth = depth
        frame.names |= dict.fromkeys(spoiled, Unusable())


def lower_statements(frame: Frame, block: py.Block) -> None:
    for node in block:
        frame.span = node.span
        match node:
            case py.Comment():
                frame.statements.append(ir.Comment(node.text, node.is_trailing, span=node.span))
            case py.BlankLine():
                frame.statements.append(ir.BlankLine())
            case _ if not frame.is_reachable:
                pass
            case _ if frame.is_dead:
                with frame.apart():
                    _lower_statement(frame, node)
            case _:
                _lower_statement(frame, node)


def _lower_statement(frame: Frame, node: py.Statement) -> None:
    match node:
        case py.If():
            _lower_if(frame, node)
        case py.While() | py.For():
            _lower_loop(frame, node)
        case _:
            with _recovering(frame, py.assigned_names([node])):
                _lower_simple(frame, node)


def _lower_simple(frame: Frame, node: py.Statement) -> None:
    match node:
        case py.Assign():
            value, origin = lower(frame, node.value), pruning.origin_of(frame, node.value)
            assignments.assign(frame, node.targets, value)
            pruning.note_assigned(frame, node.targets, origin)
        case py.Define():
            frame.names[node.function.name] = closures.define(frame, node.function)
        case py.Update():
            assignments.update(frame, node)
        case py.Evaluate():
            value = lower(frame, node.value)
            if isinstance(value, Static) and isinstance(value.value, str):
                frame.statements.append(ir.Comment(py.clean_docstring(value.value), span=node.span))
            frame.discard(value)
        case py.Return():
            frame.is_reachable = False
            value = lower(frame, node.value) if node.value else NOTHING
            frame.span = node.span
            lower_return(frame, value)
        case py.Global():
            for name in sorted(frame.inference.local_names.intersection(node.names)):
                message = f"device code cannot assign to '{name}', which belongs to the code around it"
                help = "keep a value that changes in an array parameter"
                if node.span.text.startswith("nonlocal"):
                    help += "; or call the inner function only as `f(...)` or `y = f(...)`, where it is defined"
                raise frame.unsupported(message, help)
        case py.Raise():
            _lower_raise(frame, node)
        case py.Break() | py.Continue():
            if not frame.loops:
                raise frame.refusal(PythonCode.SYNTAX, f"`{node.span.text}` is outside a loop")
            loop, is_break = frame.loops[-1], isinstance(node, py.Break)
            (loop.breaks if is_break else loop.continues).extend(joins.leave(frame))
            frame.statements.append(ir.Goto(loop.end, span=node.span) if is_break else ir.Continue(span=node.span))
            frame.is_reachable = False


def lower_return(frame: Frame, value: Value) -> None:
    inference = frame.inference
    frame.check_storable(value)
    closures.check_not_kept(frame, value)
    if not is_none(value) and not inference.is_result_declared:
        result = types.unify(inference.result or value.type, value.type, frame.precision)
        if result is None:
            message = f"this returns {type_name(value.type)}, and another path {type_name(inference.result or NONE)}"
            raise frame.wrong_type(message)
        frame.needs_another_pass |= result != inference.result and frame.has_relied_on_result
        inference.result = result
    frame.has_relied_on_result = True
    result = inference.result or NONE
    if result == NONE and not is_none(value):
        raise frame.wrong_type("this function cannot return a value", "store it in an array parameter")
    if is_none(value) and result != NONE:
        inference.meets_none = True
        # A predicate's caller tests the result, and None is false.
        stop = ir.Trap(f"{inference.function.name} returns None", span=frame.span)
        frame.statements.append(ir.Return(_FALSE, span=frame.span) if result is BOOL else stop)
    else:
        frame.statements.append(ir.Return(pack(frame, conversions.convert(frame, value, result)), span=frame.span))


def _lower_raise(frame: Frame, node: py.Raise) -> None:
    """Without `debug=True`, Numba ends the thread and tells no one. A device function cannot do that, and traps."""
    inference = frame.inference
    returns = inference.function.is_kernel and (not inference.jit.is_debug or failures.are_reported(frame))
    stop = ir.Return(span=node.span) if returns else ir.Trap(node.span.text, span=node.span)
    test = known_or_tested(frame, node.unless) if node.unless else False
    if isinstance(test, ir.Literal):
        test = bool(test.value)
    if test is True:
        return
    frame.span = node.span
    is_wrong = build.literal(True, BOOL) if test is False else arithmetic.negation(test)
    if failures.are_reported(frame):
        kind, arguments = failures.exception_of(frame, node)
        failures.fail_if(frame, is_wrong, kind, *arguments)
    elif test is not False:
        frame.statements.append(ir.If(is_wrong, ir.Block((stop,)), span=node.span))
    if test is False:
        frame.statements.append(stop)
        frame.is_reachable = False


def _lower_if(frame: Frame, first: py.If) -> None:
    """Lowers an `if` and its `elif`s as one chain with one join."""
    arms: list[tuple[py.If, ir.Expr, list[ir.Stmt]]] = []
    paths: list[Path] = []
    names, depth, rest = frame.names, frame.depth, list[py.Statement]([first])
    while len(rest) == 1 and isinstance(node := rest[0], py.If):
        test: ir.Expr | bool = _FALSE
        with frame.apart() as steps, _recovering(frame, []):
            rest = []
            descend(frame, node)
            rest = node.otherwise
            test = known_or_tested(frame, node.condition)
        if not arms:
            frame.statements += steps
        elif steps:
            test = build.after(steps, build.literal(test, BOOL) if isinstance(test, bool) else test)
        if isinstance(test, ir.Literal):
            _branch(frame, names, rest if test.value else node.then, paths, is_dead=True)
            test = bool(test.value)
        if test is True:
            rest = node.then
            break
        if test is not False:
            arms.append((node, test, _branch(frame, names, node.then, paths)))
    if not arms:
        lower_statements(frame, rest)
        if paths:
            frame.span = first.span
            joins.join(frame, joins.leave(frame) + paths)
    else:
        otherwise = _branch(frame, names, rest, paths) if rest else []
        if not rest:
            # What a missing `else` would copy is copied before the `if`, and overwritten by the arms.
            paths += joins.leave(frame)
        for node, test, then in reversed(arms):
            rest_block = ir.Block(tuple(otherwise)) if otherwise else None
            otherwise = [ir.If(test, ir.Block(tuple(then)), rest_block, span=node.span)]
        frame.statements += otherwise
        frame.span = first.span
        joins.join(frame, paths)
    frame.depth = depth


def _branch(frame: Frame, names: Names, block: py.Block, paths: list[Path], *, is_dead: bool = False) -> list[ir.Stmt]:
    was_dead = frame.is_dead
    frame.names, frame.is_dead = dict(names), was_dead or is_dead
    with frame.apart() as statements:
        lower_statements(frame, block)
        paths += joins.leave(frame)
    frame.names, frame.is_reachable, frame.is_dead = names, True, was_dead
    return statements


def _lower_loop(frame: Frame, node: py.While | py.For) -> None:
    iteration = None
    test: ir.Expr = _FALSE
    if isinstance(node, py.For):
        with _recovering(frame, []):
            match iterable := lower(frame, py.as_tuple(node.iterable)):
                case Fleeting("literal_unroll", (Tuple() as items,)):
                    node, iterable = unrolled(frame, node, items)
            iteration = iterate(frame, node.target, iterable, set(py.assigned_names([node])))
    targets = py.names_in(node.target) if isinstance(node, py.For) else []
    assigned = list(dict.fromkeys(targets + py.assigned_names(node.body)))
    frame.span = node.span
    head = joins.LoopHead(frame, node, assigned)
    if isinstance(node, py.While):
        with frame.apart() as steps, _recovering(frame, []):
            test = build.after(steps, condition(frame, node.condition))
    names, frame.names, was_dead = frame.names, dict(frame.names), frame.is_dead
    frame.loops.append(loop := Loop())
    with frame.apart() as body:
        if isinstance(node, py.For):
            with _recovering(frame, targets):
                _bind_targets(frame, node.target, iteration)
        lower_statements(frame, node.body)
        head.close(loop.continues + joins.leave(frame))
    frame.loops.pop()
    frame.is_dead = was_dead
    block = ir.Block(tuple(body))
    if iteration:
        setup = (ir.Declare(iteration.counter, iteration.start, span=node.span),)
        frame.statements.append(ir.For(setup, iteration.condition, (iteration.step,), block, span=node.span))
    else:
        frame.statements.append(ir.While(test, block, span=node.span))
    frame.names, frame.is_reachable = names, not (isinstance(test, ir.Literal) and test.value)
    lower_statements(frame, node.otherwise)
    if loop.breaks:
        paths = joins.leave(frame) + loop.breaks
        if not all(path.is_dead for path in loop.breaks):
            frame.statements.append(ir.Label(loop.end, span=node.span))
        frame.span = node.span
        joins.join(frame, paths, renewed=targets)


def _bind_targets(frame: Frame, target: py.Expression, iteration: Iteration | None) -> None:
    if iteration is None:
        raise AlreadyReportedError
    frame.span = target.span
    item = iteration.item(build.name(iteration.counter, target.span))
    if iteration.counted and isinstance(target, py.Name):
        frame.names[iteration.counted] = item
    elif iteration.counted and isinstance(target, py.Tuple) and isinstance(item, Tuple) and len(target.items) == 2:
        frame.names[iteration.counted] = item.items[0]
        assignments.assign(frame, target.items[1:], item.items[1])
    else:
        assignments.assign(frame, [target], item)
