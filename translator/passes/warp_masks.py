"""Gives votes and shuffles the full mask where all of a warp's lanes that have not returned reach them together.

    __shfl_down_sync(__activemask(), x, 1)   becomes   __shfl_down_sync(0xFFFFFFFF, x, 1)

The active mask holds only the lanes that happen to run together, which after a branch need not be all.
"""

from __future__ import annotations

from dataclasses import replace

from translator.analysis.operands import aliased_variables, assigned_variables, variable_of, written_place
from translator.ir import nodes as ir
from translator.ir.builtins.row import Effect
from translator.ir.nodes import Register
from translator.ir.symbols import Function, Variable
from translator.ir.types import UINT32, ArrayType, PointerType
from translator.ir.walk import children, map_children, walk

FULL_MASK = ir.Literal(UINT32, 0xFFFFFFFF, ir.Notation.HEX)
_SAME_FOR_ALL = ("vote_any", "vote_all", "ballot", "barrier_count", "barrier_and", "barrier_or")


def fill_warp_masks(nodes: dict[Function, list[ir.Node]]) -> None:
    if not any(_has_active_mask(node) for body in nodes.values() for node in body):
        return
    divergent = _Uniformity(nodes).divergent

    def visit(node: ir.Node) -> ir.Node:
        new = map_children(node, visit)
        if isinstance(new, ir.Intrinsic) and _has_active_mask(node) and id(node) not in divergent:
            return replace(new, arguments=(FULL_MASK, *new.arguments[1:]))
        return new

    for function in nodes:
        if function.body:
            function.body = map_children(function.body, visit)


def _has_active_mask(node: ir.Node) -> bool:
    match node:
        case ir.Intrinsic(_, builtin, (ir.Intrinsic(_, mask), *_)):
            return builtin.effect is Effect.WARP and mask.name == "active_mask"
    return False


class _Uniformity:
    """Starts from all being uniform, and repeats until nothing more is found to differ between lanes."""

    def __init__(self, nodes: dict[Function, list[ir.Node]]) -> None:
        self.divergent: set[int] = set()
        """The built-ins, loops and switches that only some lanes may reach or stay in."""
        self._varying: set[Variable | Function] = set()
        self._entered_apart: set[Function] = set()
        self._common_arrays: set[Variable] = set()
        for function, body in nodes.items():
            self._varying |= aliased_variables(body)
            if function.is_kernel:
                self._common_arrays |= set(function.parameters) - assigned_variables(body)
            if not function.body:
                self._varying.add(function)
        size = -1
        while size != (size := len(self.divergent) + len(self._varying) + len(self._entered_apart)):
            for self._function in reversed(nodes):
                self._enclosing: list[ir.Stmt] = []
                if self._function.body:
                    is_apart = self._function in self._entered_apart
                    self._run(self._function.body, is_apart, is_last=self._function.is_kernel)

    def _run(self, statement: ir.Stmt, apart: bool, is_last: bool = False) -> bool:
        """Returns whether lanes may be apart afterwards. After a last statement the thread ends."""
        match statement:
            case ir.Block():
                return self._run_all(statement.statements, apart, is_last)
            case ir.If():
                varies = self._varies(statement.condition, apart)
                arms = [statement.then, *([statement.otherwise] if statement.otherwise else [])]
                # Lanes that do nothing more but return hold up no one.
                is_alone = is_last and not statement.otherwise
                inner = apart or (varies and not is_alone)
                afterwards = [self._run(arm, inner, is_last) for arm in arms]
                return apart or (any(afterwards) and self._leaves(statement))
            case ir.While() | ir.DoWhile() | ir.For() | ir.Switch():
                return self._run_breakable(statement, apart)
            case ir.Break() | ir.Continue() if apart:
                skips_switches = isinstance(statement, ir.Continue)
                for outer in reversed(self._enclosing):
                    self.divergent.add(id(outer))
                    if not (skips_switches and isinstance(outer, ir.Switch)):
                        break
            case ir.Return():
                if (statement.value and self._varies(statement.value, apart)) or apart:
                    self._varying.add(self._function)
                    if apart and not self._function.is_kernel:
                        self.divergent.update(id(outer) for outer in self._enclosing)
            case ir.Goto() if apart:
                self._entered_apart.add(self._function)
            case ir.Declare(variable, ir.Expr() as value) if self._varies(value, apart):
                self._varying.add(variable)
            case ir.Evaluate():
                self._varies(statement.expression, apart)
        return apart

    def _run_all(self, statements: tuple[ir.Stmt, ...], apart: bool, is_last: bool = False) -> bool:
        real = [statement for statement in statements if not isinstance(statement, ir.Comment | ir.BlankLine)]
        for statement in real:
            apart = self._run(statement, apart, is_last and statement is real[-1])
        return apart

    def _run_breakable(self, statement: ir.While | ir.DoWhile | ir.For | ir.Switch, apart: bool) -> bool:
        if isinstance(statement, ir.For):
            self._run_all(statement.setup, apart)
        inner = apart or id(statement) in self.divergent
        test = statement.value if isinstance(statement, ir.Switch) else statement.condition
        if test and self._varies(test, inner):
            self.divergent.add(id(statement))
        self._enclosing.append(statement)
        if isinstance(statement, ir.Switch):
            for case in statement.cases:
                self._run_all(case.statements, inner)
        else:
            self._run(statement.body, inner)
        self._enclosing.pop()
        for step in statement.steps if isinstance(statement, ir.For) else ():
            self._varies(step, inner)
        return apart or (inner and self._leaves(statement))

    def _leaves(self, statement: ir.Stmt) -> bool:
        """Whether lanes may return from a helper in here, and run on elsewhere."""
        return not self._function.is_kernel and any(isinstance(node, ir.Return) for node in walk(statement))

    def _varies(self, node: ir.Expr, apart: bool) -> bool:
        """Whether the value may differ between lanes."""
        match node:
            case ir.Position():
                return node.register is Register.THREAD_INDEX
            case ir.Name():
                return node.variable in self._varying
            case ir.Select(_, test, _, _) | ir.Binary(_, ir.Op.AND_THEN | ir.Op.OR_ELSE, test, _):
                varies = self._varies(test, apart)
                arms = [self._varies(arm, apart or varies) for arm in _operands(node)[1:]]
                return varies or any(arms)
            case ir.Sequence():
                self._run_all(node.steps, apart)
                return self._varies(node.value, apart)
        operands = [self._varies(operand, apart) for operand in _operands(node)]
        if (variable := variable_of(written_place(node))) and (apart or any(operands)):
            self._varying.add(variable)
        match node:
            case ir.Call():
                if apart:
                    self._entered_apart.add(node.function)
                pairs = zip(node.function.parameters, operands, strict=True)
                self._varying.update(parameter for parameter, varies in pairs if varies)
                return node.function in self._varying
            case ir.Intrinsic() if node.builtin.effect is not Effect.PURE:
                if apart:
                    self.divergent.add(id(node))
                has_own_mask = node.builtin.effect is Effect.WARP and not _has_active_mask(node)
                return apart or has_own_mask or node.builtin.name not in _SAME_FOR_ALL
            case ir.Element(_, array):
                is_common = isinstance(array, ir.Name) and array.variable in self._common_arrays
                return any(operands) or not (is_common or isinstance(array, ir.GlobalName))
            case ir.Deref() | ir.ChildLaunch():
                return True
            case ir.Convert(_, ir.Expr(PointerType() | ArrayType())):
                return True
        return any(operands)


def _operands(node: ir.Expr) -> list[ir.Expr]:
    return [child for child in children(node) if isinstance(child, ir.Expr)]
