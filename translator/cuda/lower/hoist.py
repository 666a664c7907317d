"""Hoists the statements that `order.py` extracts from expressions, restructuring a loop where that is needed.

while (x + Next(ref x) < n)      ->      while (true) {
    Work();                                  int oldX = x;
                                             if (!(oldX + Next(x) < n)) break;
                                             Work();
                                         }
"""

from dataclasses import replace
from functools import partial

from translator.cuda.lower.effects import MEMORY
from translator.cuda.lower.order import NOTHING, ExpressionOrderer, Part, as_statement
from translator.ir import build
from translator.ir import nodes as ir
from translator.ir.symbols import Variable
from translator.ir.types import BOOL
from translator.ir.walk import map_children, rewrite, walk


class Hoister(ExpressionOrderer):
    def block(self, block: ir.Block) -> ir.Block:
        return ir.Block(tuple(self.steps(block.statements).steps), span=block.span)

    def steps(self, statements: tuple[ir.Stmt, ...]) -> Part:
        whole = Part(NOTHING)
        for statement in statements:
            self._add(statement, whole)
        return whole

    def _value(self, part: Part, whole: Part) -> ir.Expr:
        whole.steps += part.steps
        self._count(part, whole)
        return part.value

    @staticmethod
    def _count(part: Part, whole: Part) -> None:
        whole.step_reads |= part.reads | part.step_reads
        whole.step_writes |= part.writes | part.step_writes

    def _nested(self, statements: tuple[ir.Stmt, ...], whole: Part) -> tuple[ir.Stmt, ...]:
        self._count(inner := self.steps(statements), whole)
        return tuple(inner.steps)

    def _block(self, block: ir.Block, whole: Part) -> ir.Block:
        return ir.Block(self._nested(block.statements, whole), span=block.span)

    def _add(self, statement: ir.Stmt, whole: Part) -> None:
        match statement:
            case ir.Evaluate():
                self._value(part := self.part(statement.expression), whole)
                whole.steps += [replace(rest, span=statement.span) for rest in as_statement(part)]
                return
            case ir.Declare(_, ir.Expr()):
                self._declare(statement, whole)
                return
            case ir.Return(ir.Expr() as value):
                statement = ir.Return(self._value(self.part(value), whole), span=statement.span)
            case ir.Block():
                statement = self._block(statement, whole)
            case ir.If():
                condition = self._value(self.part(statement.condition), whole)
                then = self._block(statement.then, whole)
                otherwise = statement.otherwise and self._block(statement.otherwise, whole)
                statement = ir.If(condition, then, otherwise, span=statement.span)
            case ir.Switch():
                value = self._value(self.part(statement.value), whole)
                cases = [replace(case, statements=self._nested(case.statements, whole)) for case in statement.cases]
                statement = ir.Switch(value, tuple(cases), span=statement.span)
            case ir.While() | ir.DoWhile():
                statement = self._while(statement, whole)
            case ir.For():
                statement = self._for(statement, whole)
        whole.steps.append(statement)

    def _declare(self, node: ir.Declare, whole: Part) -> None:
        assert node.value
        variable = node.variable
        part = self.located(node.value) if variable.by_reference else self.part(node.value)
        if _mentions(part.steps, variable):
            whole.steps.append(replace(node, value=None))
            value = self._value(part, whole)
            whole.steps.append(build.assign(build.name(variable), value, node.span))
        elif not variable.by_reference and (temporary := self._own_temporary(part)):
            part.steps = [rewrite(step, partial(_renamed, old=temporary, new=variable)) for step in part.steps]
            self._value(part, whole)
        else:
            value = self._value(part, whole)
            whole.steps.append(ir.Declare(variable, value, span=node.span))

    def _own_temporary(self, part: Part) -> Variable | None:
        """The temporary in which the steps build the value, if the declared variable can take its place."""
        if not isinstance(part.value, ir.Name) or self.masks.of(part.value) & MEMORY:
            return None
        variable = part.value.variable
        values = [step.value for step in part.steps if isinstance(step, ir.Declare) and step.variable is variable]
        return variable if variable.is_temporary and values and not isinstance(values[0], ir.Allocate) else None

    def _while(self, loop: ir.While | ir.DoWhile, whole: Part) -> ir.Stmt:
        test, body = self.part(loop.condition), self._block(loop.body, whole)
        self._count(test, whole)
        if not test.steps:
            return replace(loop, condition=test.value, body=body)
        if isinstance(loop, ir.DoWhile):
            body = _followed_by(body, _leaving_unless(test))
        else:
            body = ir.Block((*_leaving_unless(test), *body.statements))
        return ir.While(ir.Literal(BOOL, True), body, span=loop.span)

    def _for(self, loop: ir.For, whole: Part) -> ir.Stmt:
        setup = self._nested(loop.setup, whole)
        test = self.part(loop.condition) if loop.condition else None
        body = self._block(loop.body, whole)
        steps = self._nested(tuple([ir.Evaluate(step, span=step.span) for step in loop.steps]), whole)
        if not all(isinstance(step, ir.Evaluate) for step in steps):
            body, steps = _followed_by(body, list(steps)), ()
        if test:
            self._count(test, whole)
            if test.steps:
                body, test = ir.Block((*_leaving_unless(test), *body.statements)), None
        expressions = tuple([step.expression for step in steps if isinstance(step, ir.Evaluate)])
        return ir.For(setup, test.value if test else None, expressions, body, loop.unroll, span=loop.span)


def _mentions(steps: list[ir.Stmt], variable: Variable) -> bool:
    return any(isinstance(node, ir.Name) and node.variable is variable for step in steps for node in walk(step))


def _renamed(node: ir.Node, old: Variable, new: Variable) -> ir.Node:
    return replace(node, variable=new) if isinstance(node, ir.Name | ir.Declare) and node.variable is old else node


def _leaving_unless(test: Part) -> list[ir.Stmt]:
    return [*test.steps, ir.If(build.negation(test.value), ir.Block((ir.Break(),)), span=test.value.span)]


def _followed_by(body: ir.Block, rest: list[ir.Stmt]) -> ir.Block:
    """A loop's body with more statements at its end, to which `continue` now leads."""
    target = ir.Target("next")

    def redirect(node: ir.Node) -> ir.Node:
        if isinstance(node, ir.Continue):
            return ir.Goto(target, span=node.span)
        return node if isinstance(node, ir.Expr | ir.While | ir.DoWhile | ir.For) else map_children(node, redirect)

    redirected = map_children(body, redirect)
    label = () if redirected is body else (ir.Label(target),)
    return ir.Block((*redirected.statements, *label, *rest))
