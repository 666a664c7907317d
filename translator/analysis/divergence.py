"""Finds the values that may differ between the lanes of a warp, and the code that only some of them may reach."""

from translator.analysis.dependence import Facts
from translator.analysis.operands import aliased_variables, assigned_variables, variable_of, written_place
from translator.ir import nodes as ir
from translator.ir.builtins.row import Effect
from translator.ir.query import direct_operands, is_remark
from translator.ir.symbols import Function, Variable
from translator.ir.types import ArrayType, PointerType
from translator.ir.walk import walk

_SAME_FOR_ALL = ("vote_any", "vote_all", "ballot", "barrier_count", "barrier_and", "barrier_or")


def has_active_mask(node: ir.Node) -> bool:
    match node:
        case ir.Intrinsic(_, builtin, (ir.Intrinsic(_, mask), *_)):
            return builtin.effect is Effect.WARP and mask.name == "active_mask"
    return False


def find_divergence(nodes: dict[Function, list[ir.Node]]) -> Facts[bool]:
    """Finds what is divergent.

    A variable or a function is divergent if its value may differ between lanes. A built-in, a loop, a switch or a
    function's body, each keyed by its `id`, is divergent if only some lanes may reach it or stay in it.
    """
    divergent = Facts(False)
    common_arrays: set[Variable] = set()
    for function, body in nodes.items():
        for variable in aliased_variables(body):
            divergent.add(variable, True)
        if function.is_kernel:
            common_arrays |= set(function.parameters) - assigned_variables(body)
        if not function.body:
            divergent.add(function, True)
    divergent.solve(list(reversed(nodes)), lambda function: _Lanes(function, divergent, common_arrays).run())
    return divergent


class _Lanes:
    """Follows the lanes through one function. They are `apart` where only some of them may be running the code."""

    def __init__(self, function: Function, divergent: Facts[bool], common_arrays: set[Variable]) -> None:
        self._function, self._divergent, self._common_arrays = function, divergent, common_arrays
        self._enclosing: list[ir.Stmt] = []

    def run(self) -> None:
        if body := self._function.body:
            self._run(body, self._divergent[id(body)], is_last=self._function.is_kernel)

    def _run(self, statement: ir.Stmt, apart: bool, is_last: bool = False) -> bool:
        """Returns whether lanes may be apart afterwards. `is_last` says that the thread ends after this statement."""
        match statement:
            case ir.Block():
                return self._run_all(statement.statements, apart, is_last)
            case ir.If():
                varies = self._varies(statement.condition, apart)
                arms = [statement.then, *([statement.otherwise] if statement.otherwise else [])]
                # The lanes that skip a last `if` have exited, and a full mask does not wait for those.
                is_alone = is_last and not statement.otherwise
                inner = apart or (varies and not is_alone)
                afterwards = [self._run(arm, inner, is_last) for arm in arms]
                return apart or (any(afterwards) and self._leaves(statement))
            case ir.While() | ir.DoWhile() | ir.For() | ir.Switch():
                return self._run_breakable(statement, apart)
            case ir.Break() | ir.Continue() if apart:
                skips_switches = isinstance(statement, ir.Continue)
                for outer in reversed(self._enclosing):
                    self._divergent.add(id(outer), True)
                    if not (skips_switches and isinstance(outer, ir.Switch)):
                        break
            case ir.Return():
                if (statement.value and self._varies(statement.value, apart)) or apart:
                    self._divergent.add(self._function, True)
                    if apart and not self._function.is_kernel:
                        for outer in self._enclosing:
                            self._divergent.add(id(outer), True)
            case ir.Goto() if apart:
                self._divergent.add(id(self._function.body), True)
            case ir.Declare(variable, ir.Expr() as value) if self._varies(value, apart):
                self._divergent.add(variable, True)
            case ir.Evaluate():
                self._varies(statement.expression, apart)
        return apart

    def _run_all(self, statements: tuple[ir.Stmt, ...], apart: bool, is_last: bool = False) -> bool:
        real = [statement for statement in statements if not is_remark(statement)]
        for statement in real:
            apart = self._run(statement, apart, is_last and statement is real[-1])
        return apart

    def _run_breakable(self, statement: ir.While | ir.DoWhile | ir.For | ir.Switch, apart: bool) -> bool:
        if isinstance(statement, ir.For):
            self._run_all(statement.setup, apart)
        inner = apart or self._divergent[id(statement)]
        test = statement.value if isinstance(statement, ir.Switch) else statement.condition
        if test and self._varies(test, inner):
            self._divergent.add(id(statement), True)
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
        """Whether some lanes may return from a helper within the statement, while the others go on."""
        return not self._function.is_kernel and any(isinstance(node, ir.Return) for node in walk(statement))

    def _varies(self, node: ir.Expr, apart: bool) -> bool:
        """Whether the value may differ between lanes."""
        match node:
            case ir.Position():
                return node.register is ir.Register.THREAD_INDEX
            case ir.Name():
                return self._divergent[node.variable]
            case ir.Select(_, test, _, _) | ir.Binary(_, ir.Op.AND_THEN | ir.Op.OR_ELSE, test, _):
                varies = self._varies(test, apart)
                arms = [self._varies(arm, apart or varies) for arm in direct_operands(node)[1:]]
                return varies or any(arms)
            case ir.Sequence():
                self._run_all(node.steps, apart)
                return self._varies(node.value, apart)
        operands = [self._varies(operand, apart) for operand in direct_operands(node)]
        if (variable := variable_of(written_place(node))) and (apart or any(operands)):
            self._divergent.add(variable, True)
        match node:
            case ir.Call():
                if node.function.body:
                    self._divergent.add(id(node.function.body), apart)
                for parameter, varies in zip(node.function.parameters, operands, strict=True):
                    self._divergent.add(parameter, varies)
                return self._divergent[node.function]
            case ir.Intrinsic() if node.builtin.effect is not Effect.PURE:
                self._divergent.add(id(node), apart)
                has_own_mask = node.builtin.effect is Effect.WARP and not has_active_mask(node)
                return apart or has_own_mask or node.builtin.name not in _SAME_FOR_ALL
            case ir.Element(_, array):
                is_common = isinstance(array, ir.Name) and array.variable in self._common_arrays
                return any(operands) or not (is_common or isinstance(array, ir.GlobalName))
            case ir.Deref() | ir.ChildLaunch():
                return True
            case ir.Convert(_, ir.Expr(PointerType() | ArrayType())):
                return True
        return any(operands)
