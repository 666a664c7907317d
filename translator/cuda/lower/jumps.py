"""Moves declarations above the jumps that pass them, since C++ lets no `goto` or `case` skip an initialisation.

    if (done) goto end;      ->      int x;
    int x = Next();                  if (done) goto end;
    end: ...                         x = Next();
                                     end: ...

A case whose variables no other case uses gets braces instead.
"""

from dataclasses import replace

from translator.cuda.lower.storage import split_storage
from translator.ir import build
from translator.ir import nodes as ir
from translator.ir.symbols import Variable
from translator.ir.types import PointerType
from translator.ir.walk import children, map_children, rewrite, walk

_DECLARATIONS = (ir.Declare, ir.DeclareConstant)


def clear_jumps(body: ir.Block) -> ir.Block:
    clearer = _Clearer()
    body = clearer.block(body)
    return rewrite(body, clearer.through_pointer) if clearer.pointers else body


class _Clearer:
    def __init__(self) -> None:
        self.pointers: dict[Variable, ir.Name] = {}
        """A reference cannot be bound after its declaration, so it becomes a pointer."""

    def _visit(self, node: ir.Node) -> ir.Node:
        if isinstance(node, ir.Expr | ir.Evaluate | ir.Declare):
            return node
        if isinstance(node, ir.Case):
            return replace(node, statements=self._statements(node.statements))
        return self.block(node) if isinstance(node, ir.Block) else map_children(node, self._visit)

    def _statements(self, statements: tuple[ir.Stmt, ...]) -> tuple[ir.Stmt, ...]:
        cleared: list[ir.Stmt] = []
        for statement in statements:
            visited = self._visit(statement)
            assert isinstance(visited, ir.Stmt)
            cleared += self._switch(visited) if isinstance(visited, ir.Switch) else [visited]
        return tuple(cleared)

    def through_pointer(self, node: ir.Node) -> ir.Node:
        if isinstance(node, ir.Name) and node.variable in self.pointers:
            return ir.Deref(node.type, self.pointers[node.variable], span=node.span)
        return node

    def block(self, block: ir.Block) -> ir.Block:
        statements = self._statements(block.statements)
        labels = {item.target: index for index, item in enumerate(statements) if isinstance(item, ir.Label)}
        if not labels:
            return ir.Block(statements, span=block.span)
        early: list[ir.Stmt] = []
        rest: list[ir.Stmt] = []
        first, passed_up_to = len(statements), 0
        for index, statement in enumerate(statements):
            if index < passed_up_to and isinstance(statement, _DECLARATIONS):
                rest += self._split(statement, early)
                continue
            rest.append(statement)
            for target in _gotos(statement):
                if labels.get(target, 0) > index:
                    first, passed_up_to = min(first, index), max(passed_up_to, labels[target])
        first = min(first, *labels.values())
        while first and isinstance(above := rest[first - 1], ir.Comment) and not above.trailing:
            first -= 1
        return replace(block, statements=(*rest[:first], *early, *rest[first:]))

    def _switch(self, switch: ir.Switch) -> list[ir.Stmt]:
        owners = {
            _declared(statement): case
            for case in switch.cases
            for statement in case.statements
            if isinstance(statement, _DECLARATIONS)
        }
        if not owners:
            return [switch]
        shared = {
            id(owner)
            for case in switch.cases
            for node in walk(case)
            if (owner := owners.get(_mentioned(node), case)) is not case
        }
        early: list[ir.Stmt] = []
        cases = []
        for case in switch.cases:
            start = next((i for i, item in enumerate(case.statements) if not isinstance(item, ir.Label)), 0)
            head, rest = case.statements[:start], case.statements[start:]
            if id(case) in shared or any(isinstance(statement, ir.Label) for statement in rest):
                rest = tuple([step for statement in rest for step in self._split(statement, early)])
            elif any(isinstance(statement, _DECLARATIONS) for statement in rest):
                rest = (ir.Block(rest),)
            cases.append(replace(case, statements=head + rest))
        return [*early, replace(switch, cases=tuple(cases))]

    def _split(self, statement: ir.Stmt, early: list[ir.Stmt]) -> list[ir.Stmt]:
        """Moves a declaration to `early`, and returns the assignments that stay in its place."""
        match statement:
            case ir.Declare(variable, ir.Allocate() as allocation):
                declaration, stores = split_storage(variable, allocation)
                early.append(declaration)
                return stores
            case ir.Declare(variable, ir.Expr() as value):
                if variable.by_reference:
                    value = ir.AddressOf(PointerType(variable.type), value)
                    self.pointers[variable] = build.name(replace(variable, type=value.type, by_reference=False))
                    variable = self.pointers[variable].variable
                early.append(ir.Declare(variable, span=statement.span))
                return [build.assign(build.name(variable), value, statement.span)]
            case ir.Declare() | ir.DeclareConstant():
                early.append(statement)
                return []
        return [statement]


def _gotos(statement: ir.Node) -> list[ir.Target]:
    if isinstance(statement, ir.Goto):
        return [statement.target]
    inner = [child for child in children(statement) if not isinstance(child, ir.Expr)]
    return [target for child in inner for target in _gotos(child)]


def _declared(statement: ir.Declare | ir.DeclareConstant) -> object:
    return statement.variable if isinstance(statement, ir.Declare) else statement.constant


def _mentioned(node: ir.Node) -> object:
    return node.variable if isinstance(node, ir.Name) else node.constant if isinstance(node, ir.ConstantName) else None
