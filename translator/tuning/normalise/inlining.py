"""Writes out the helpers that hide a kernel's positions, indices, guards or array accesses from the analysis.

b[i] = At(a, i + 1, n);    ->    b[i] = a[min(i + 1, n - 1)];
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from translator.analysis.operands import changing_variables, has_effect, is_plain_arithmetic, outermost
from translator.ir import build, fold
from translator.ir import nodes as ir
from translator.ir.builtins.row import Effect
from translator.ir.query import is_integer, is_remark
from translator.ir.symbols import Function, Inlining, Variable
from translator.ir.types import BOOL, ArrayType
from translator.ir.walk import children, map_children, rewrite, walk
from translator.passes.copying import copy_of
from translator.tuning import builders
from translator.tuning.normalise.exits import without_exits
from translator.tuning.subject import Subject

_LARGEST_HELPER = 1000


class Inliner:
    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._bodies: dict[Function, ir.Block | None] = {}
        self._splicing: set[Function] = set()

    def body_of(self, function: Function) -> ir.Block | None:
        """With its calls written out. None for a function that has no body, or is being written out itself."""
        if function not in self._bodies:
            self._bodies[function] = None
            if function.body:
                self._bodies[function] = self._expand(function.body, changing_variables(function.body))
        return self._bodies[function]

    def _expand(self, body: ir.Block, unstable: set[Variable]) -> ir.Block:
        def visit(node: ir.Node) -> ir.Node:
            node = map_children(node, visit)
            if isinstance(node, ir.Call):
                return self._as_expression(node) or node
            if isinstance(node, ir.Block):
                statements: list[ir.Stmt] = []
                for old in node.statements:
                    new = self._as_statements(old, unstable)
                    statements += [old] if new is None else new
                return replace(node, statements=tuple(statements))
            return node

        expanded = visit(body)
        assert isinstance(expanded, ir.Block)
        return expanded

    def _inlinable(self, function: Function) -> ir.Block | None:
        body = None if function.inlining is Inlining.NEVER else self.body_of(function)
        nodes = list(walk(body)) if body else []
        is_plain = not any(isinstance(node, ir.Label | ir.Allocate) for node in nodes)
        return body if is_plain and len(nodes) <= _LARGEST_HELPER else None

    def _as_expression(self, call: ir.Call) -> ir.Expr | None:
        function = call.function
        body = self._inlinable(function)
        is_wanted = is_integer(call.type) or call.type is BOOL or (body and self._hides(function, body))
        if not body or not is_wanted or not self._subject.is_pure(call) or not self._subject.is_pure(body):
            return None
        result = _expression_of(body.statements, dict(zip(function.parameters, call.arguments, strict=True)))
        return result and rewrite(result, _chosen_arm)

    def _hides(self, function: Function, body: ir.Block) -> bool:
        if any(isinstance(parameter.type, ArrayType) for parameter in function.parameters):
            return True
        summary = self._subject.accesses.summary(function)
        return summary.is_ordered or any(isinstance(node, ir.Position) for node in walk(body))

    def _as_statements(self, statement: ir.Stmt, unstable: set[Variable]) -> list[ir.Stmt] | None:
        match statement:
            case ir.Evaluate(ir.Assert(is_fault=True)):
                return []
            case ir.Evaluate(ir.Call() as call):
                return self._spliced(call, None, unstable)
            case ir.Declare(Variable(by_reference=False) as variable, ir.Call() as call):
                return self._spliced(call, variable, unstable)
            case ir.Evaluate(ir.Assign(_, target, ir.Call() as call)) if _is_fixed_place(target, unstable):
                result = builders.temporary("result", call.type)
                spliced = self._spliced(call, result, unstable)
                return spliced and [*spliced, build.assign(target, builders.value(result), statement.span)]
            case ir.Evaluate(ir.Assign(_, target, value) | ir.Update(_, target, _, value)):
                return self._calls_first(statement, value, unstable) if self._subject.is_pure(target) else None
            case ir.Declare(Variable(by_reference=False), ir.Expr() as value) | ir.If(value):
                return self._calls_first(statement, value, unstable)
        return None

    def _calls_first(self, statement: ir.Stmt, value: ir.Expr, unstable: set[Variable]) -> list[ir.Stmt] | None:
        """Writes out, ahead of a statement, the calls within its value. Nothing must show the new order."""
        before: list[ir.Stmt] = []
        results: dict[int, ir.Node] = {}
        pending = [value]
        while pending:
            node = pending.pop()
            pending += [node.condition] if isinstance(node, ir.Select) else _operands(node)[::-1]
            if isinstance(node, ir.Call):
                result = builders.temporary("result", node.type)
                if spliced := self._spliced(node, result, unstable):
                    before += spliced
                    results[id(node)] = builders.value(result)
        if not results:
            return None
        rest = builders.replaced(statement, results)
        is_unseen = len(results) == 1 and self._sees_no_effects(builders.replaced(value, results), rest, unstable)
        return [*before, rest] if is_unseen or self._subject.is_pure(value) else None

    def _sees_no_effects(self, value: ir.Expr, statement: ir.Stmt, unstable: set[Variable]) -> bool:
        """Whether the statement touches no memory, and no variable that a call could change."""
        is_exposed = any(
            isinstance(node, ir.Element | ir.Deref | ir.GlobalName | ir.Call)
            or (isinstance(node, ir.Name) and (node.variable in unstable or node.variable.by_reference))
            for node in walk(statement)
        )
        return self._subject.is_pure(value) and not is_exposed

    def _effects(self, unused: ir.Expr, unstable: set[Variable]) -> list[ir.Stmt]:
        if self._subject.is_pure(unused):
            return []
        if operands := _operands(unused):
            return [statement for operand in operands for statement in self._effects(operand, unstable)]
        spliced = self._spliced(unused, None, unstable) if isinstance(unused, ir.Call) else None
        return [ir.Evaluate(unused)] if spliced is None else spliced

    def _spliced(self, call: ir.Call, result: Variable | None, unstable: set[Variable]) -> list[ir.Stmt] | None:
        function = call.function
        body = self._inlinable(function)
        if not body or function in self._splicing:
            return None
        pairs = list(zip(function.parameters, call.arguments, strict=True))
        if not self._hides(function, body) and not any(parameter.by_reference for parameter, _ in pairs):
            return None
        changed = changing_variables(body)
        bindings: list[ir.Stmt] = []
        values: dict[Variable, ir.Expr] = {}
        for parameter, argument in pairs:
            if parameter.by_reference and ir.is_place(argument):
                if isinstance(argument, ir.Element) and not _is_fixed_place(argument, unstable):
                    indices = [ir.Declare(builders.temporary("at", index.type), index) for index in argument.indices]
                    bindings += indices
                    argument = replace(argument, indices=tuple(builders.value(index.variable) for index in indices))
                if not _is_fixed_place(argument, unstable):
                    return None
                values[parameter] = argument
            elif (
                parameter not in changed
                and is_plain_arithmetic(argument, unstable)
                and not isinstance(argument, ir.Binary)
            ):
                values[parameter] = argument
            else:
                own = replace(parameter, by_reference=False)
                bindings.append(ir.Declare(own, argument))
                values[parameter] = builders.value(own)

        body = copy_of(body, values)

        def deliver(exit: ir.Stmt) -> list[ir.Stmt]:
            if not isinstance(exit, ir.Return) or not exit.value:
                return []
            if result:
                return [build.assign(builders.value(result), exit.value)]
            return self._effects(exit.value, unstable | changing_variables(body))

        self._splicing.add(function)
        statements = without_exits(body.statements, ir.Return, deliver)
        self._splicing.remove(function)
        if any(isinstance(node, ir.Return) for node in walk(builders.block(statements))):
            return None
        return [*([ir.Declare(result)] if result else []), *bindings, *statements]


def _expression_of(statements: Sequence[ir.Stmt], values: dict[Variable, ir.Expr]) -> ir.Expr | None:
    """What pure statements return, if they only declare, branch and return."""
    real = [statement for statement in statements if not is_remark(statement)]
    result: ir.Expr | None = None
    match real:
        case [ir.Return(ir.Expr() as value), *_]:
            result = copy_of(value, values)
        case [ir.Declare(variable, ir.Expr() as value), *rest] if builders.is_small(bound := copy_of(value, values)):
            result = _expression_of(rest, {**values, variable: bound})
        case [ir.If(condition, then, otherwise), *rest]:
            first = _expression_of(then.statements, values)
            second = first and _expression_of([*(otherwise.statements if otherwise else ()), *rest], values)
            result = first and second and ir.Select(first.type, copy_of(condition, values), first, second)
    return result if result and builders.is_small(result) else None


def _operands(node: ir.Node) -> list[ir.Expr]:
    """Of arithmetic that always evaluates them all, in order."""
    is_lazy = isinstance(node, ir.Binary) and node.op in (ir.Op.AND_THEN, ir.Op.OR_ELSE)
    is_arithmetic = isinstance(node, ir.Binary | ir.Unary | ir.Convert) or has_effect(node, Effect.PURE)
    return [child for child in children(node) if isinstance(child, ir.Expr)] if is_arithmetic and not is_lazy else []


def _chosen_arm(node: ir.Node) -> ir.Node:
    if isinstance(node, ir.Select) and (holds := fold.constant_value(node.condition)) is not None:
        return node.if_true if holds else node.if_false
    return node


def _is_fixed_place(place: ir.Expr, unstable: set[Variable]) -> bool:
    match outermost(place):
        case ir.Name():
            return True
        case ir.Element(_, array, indices):
            return all(is_plain_arithmetic(operand, unstable) for operand in (array, *indices))
    return False
