"""Drops the statements and labels that control never reaches, which compilers warn about.

return x; x++; unused: ...      ->      return x;
"""

from dataclasses import dataclass, replace

from translator.ir import fold, query
from translator.ir import nodes as ir
from translator.ir.symbols import Function
from translator.ir.types import VOID


def reachable_body(function: Function) -> ir.Block:
    """The pruned body. It ends in a Trap if a compiler could not tell that a result is always returned."""
    assert function.body
    targets: set[ir.Target] = set()
    while True:
        known = len(targets)
        body, ends = _Pruner(targets).block(function.body)
        if len(targets) == known:
            break
    if ends and function.result is not VOID:
        return replace(body, statements=(*body.statements, ir.Trap("")))
    return body


@dataclass(eq=False, slots=True)
class _Exits:
    is_loop: bool
    breaks: bool = False
    continues: bool = False


class _Pruner:
    """Each method returns the pruned code, and whether control can run off its end."""

    def __init__(self, targets: set[ir.Target]) -> None:
        self._targets = targets
        self._enclosing: list[_Exits] = []

    def block(self, block: ir.Block) -> tuple[ir.Block, bool]:
        statements, ends = self._statements(block.statements)
        return ir.Block(statements, span=block.span), ends

    def _statements(self, statements: tuple[ir.Stmt, ...]) -> tuple[tuple[ir.Stmt, ...], bool]:
        kept: list[ir.Stmt] = []
        passed: list[ir.Stmt] = []
        is_reached, has_dropped = True, False
        for statement in statements:
            if isinstance(statement, ir.Label):
                if statement.target in self._targets:
                    kept += [*passed, statement]
                    passed, is_reached, has_dropped = [], True, False
            elif is_reached:
                statement, is_reached = self._statement(statement)
                kept.append(statement)
            elif query.is_remark(statement):
                if not has_dropped:
                    kept.append(statement)
            else:
                has_dropped = True
                # Code after a later label may still use the name.
                if isinstance(statement, ir.DeclareConstant):
                    passed.append(statement)
                elif isinstance(statement, ir.Declare) and not statement.variable.by_reference:
                    passed.append(replace(statement, value=None))
        if self._enclosing and not self._enclosing[-1].is_loop:
            kept += passed
        return tuple(kept), is_reached

    def _statement(self, statement: ir.Stmt) -> tuple[ir.Stmt, bool]:
        match statement:
            case ir.Evaluate() | ir.Declare():
                return statement, True
            case ir.Block():
                return self.block(statement)
            case ir.If():
                return self._if(statement)
            case ir.While() | ir.For() | ir.DoWhile():
                return self._loop(statement)
            case ir.Switch():
                self._enclosing.append(exits := _Exits(is_loop=False))
                cases = [replace(case, statements=self._statements(case.statements)[0]) for case in statement.cases]
                self._enclosing.pop()
                return replace(statement, cases=tuple(cases)), exits.breaks or not any(c.is_default for c in cases)
            case ir.Break():
                self._enclosing[-1].breaks = True
            case ir.Continue():
                next(exits for exits in reversed(self._enclosing) if exits.is_loop).continues = True
            case ir.Goto():
                self._targets.add(statement.target)
        return statement, not isinstance(statement, ir.Break | ir.Continue | ir.Goto | ir.Return | ir.Trap)

    def _if(self, statement: ir.If) -> tuple[ir.Stmt, bool]:
        then, then_ends = self.block(statement.then)
        otherwise, otherwise_ends = self.block(statement.otherwise) if statement.otherwise else (None, True)
        known = fold.constant_value(statement.condition)
        ends = (then_ends or otherwise_ends) if known is None else then_ends if known else otherwise_ends
        return ir.If(statement.condition, then, otherwise, span=statement.span), ends

    def _loop(self, loop: ir.While | ir.For | ir.DoWhile) -> tuple[ir.Stmt, bool]:
        self._enclosing.append(exits := _Exits(is_loop=True))
        body, body_ends = self.block(loop.body)
        self._enclosing.pop()
        is_tested = body_ends or exits.continues or not isinstance(loop, ir.DoWhile)
        can_fail = loop.condition is not None and not fold.constant_value(loop.condition)
        return replace(loop, body=body), exits.breaks or (is_tested and can_fail)
