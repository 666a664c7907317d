"""Where a kernel's values come from, whatever the order of its statements.

An *input* is a scalar or an array that the host gives, named by its path: `n`, `image.pixels`, `rows[]`.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from typing import NamedTuple

from translator.ir import nodes as ir
from translator.ir.reach import Reach
from translator.ir.source import Span
from translator.ir.symbols import Function, Global, Variable
from translator.ir.types import VOID, ArrayType, PointerType, Scalar, StructType, Type, holds_references
from translator.ir.walk import children, walk


class Kind(Enum):
    SCALAR = auto()
    EXTENT = auto()
    DATA = auto()
    THREAD = auto()
    BLOCK = auto()


class Origin(NamedTuple):
    kind: Kind
    path: str = ""
    axis: int = 0


_POSITIONS = {ir.Register.THREAD_INDEX: Kind.THREAD, ir.Register.BLOCK_INDEX: Kind.BLOCK}


def as_input(type: Type) -> Type:
    """A pointer to numbers is given an array."""
    is_buffer = isinstance(type, PointerType) and isinstance(type.target, Scalar)
    return ArrayType(type.target) if isinstance(type, PointerType) and is_buffer else type


def _inputs(path: str, type: Type, within: tuple[Type, ...] = ()) -> Iterator[tuple[str, Scalar | ArrayType]]:
    type = as_input(type)
    if isinstance(type, Scalar | ArrayType):
        yield path, type
    if isinstance(type, ArrayType) and holds_references(type.element):
        yield from _inputs(f"{path}[]", type.element, within)
    elif isinstance(type, PointerType) and type.target is not VOID:
        yield from _inputs(path, type.target, within)
    elif isinstance(type, StructType) and type not in within:
        for member in type.fields:
            if member.inline_length is None:
                yield from _inputs(f"{path}.{member.name}", member.type, (*within, type))


class Dependence:
    def __init__(self, kernel: Function) -> None:
        reach = Reach([kernel])
        self.kernel = kernel
        self.constants = [symbol for symbol in reach.globals if symbol.host_writable and symbol.values is None]
        """The constant memory that needs contents."""
        self._roots: list[Variable | Global] = [*kernel.parameters, *self.constants]
        self.inputs = dict(item for root in self._roots for item in _inputs(root.name, root.type))
        self.nodes: list[ir.Node] = []
        self.definitions: defaultdict[Variable | Function, list[ir.Expr]] = defaultdict(list)
        """What goes into each variable, and what each function returns."""
        self._paths: dict[Variable, str | None] = {parameter: parameter.name for parameter in kernel.parameters}
        self._direct: dict[Variable | Function, tuple[set[Origin], set[Variable | Function]]] = {}
        self._stored: defaultdict[Variable | Function, list[ir.Expr]] = defaultdict(list)
        for function in reach.functions:
            for node in walk(function.body) if function.body else ():
                self.nodes.append(node)
                self._note(function, node)

    def _note(self, function: Function, node: ir.Node) -> None:
        match node:
            case ir.Declare() if node.value:
                self.definitions[node.variable].append(node.value)
            case ir.Assign() | ir.Update():
                self._note_store(node.target, node if isinstance(node, ir.Update) else node.value)
            case ir.Return() if node.value:
                self.definitions[function].append(node.value)
            case ir.Call() | ir.ChildLaunch():
                callee = node.function if isinstance(node, ir.Call) else node.kernel
                for parameter, argument in zip(callee.parameters, node.arguments, strict=True):
                    self.definitions[parameter].append(argument)
                    if parameter.by_reference and isinstance(parameter.type, Scalar):
                        self._note_store(argument, ir.Name(parameter.type, parameter))

    def _note_store(self, target: ir.Expr, value: ir.Expr) -> None:
        table = self.definitions if isinstance(target, ir.Name) else self._stored
        while isinstance(target, ir.Member | ir.Element):
            target = target.struct if isinstance(target, ir.Member) else target.array
        if isinstance(target, ir.Name) and (table is self.definitions or target.variable not in self.kernel.parameters):
            table[target.variable].append(value)

    def sole_definition(self, node: ir.Expr) -> ir.Expr | None:
        """What a variable that is set once is set to, or what a property returns."""
        if isinstance(node, ir.Call) and node.function.is_method and len(node.arguments) == 1:
            values = self.definitions[node.function]
        elif isinstance(node, ir.Name) and node.variable not in self.kernel.parameters:
            values = self.definitions[node.variable]
        else:
            return None
        return values[0] if len(values) == 1 and not isinstance(values[0], ir.Update) else None

    def path(self, node: ir.Expr) -> str | None:
        """The input, or the struct of inputs, that an expression is another name for."""
        match node:
            case ir.Name():
                if node.variable not in self._paths:
                    self._paths[node.variable] = None
                    paths = {self.path(value) for value in self.definitions[node.variable]}
                    self._paths[node.variable] = paths.pop() if len(paths) == 1 else None
                return self._paths[node.variable]
            case ir.GlobalName():
                return node.symbol.name if node.symbol in self.constants else None
            case ir.Member() if whole := self.path(node.struct):
                return f"{whole}.{node.field.name}"
            case ir.Element() if holds_references(node.type) and (whole := self.path(node.array)):
                return f"{whole}[]"
            case ir.Deref() if isinstance(node.type, StructType):
                return self.path(node.pointer)
            case ir.Convert():
                return self.path(node.operand)
            case ir.Call() if isinstance(result := self.sole_definition(node), ir.Member):
                return self.path(result) if isinstance(result.struct, ir.Name | ir.Deref) else None
        return None

    def origins(self, nodes: Iterable[ir.Node]) -> set[Origin]:
        found, sources = self._scan(nodes)
        pending = list(sources)
        while pending:
            if (source := pending.pop()) not in self._direct:
                self._direct[source] = self._scan([*self.definitions[source], *self._stored[source]])
            origins, onward = self._direct[source]
            found |= origins
            pending += onward - sources
            sources |= onward
        return found

    def _scan(self, nodes: Iterable[ir.Node]) -> tuple[set[Origin], set[Variable | Function]]:
        origins: set[Origin] = set()
        sources: set[Variable | Function] = set()
        pending = list(nodes)
        while pending:
            node = pending.pop()
            if isinstance(node, ir.Name):
                sources.add(node.variable)
            if isinstance(node, ir.Extent) and (path := self.path(node.array)):
                origins.add(Origin(Kind.EXTENT, path, node.axis))
            elif isinstance(node, ir.Name | ir.GlobalName | ir.Member) and (path := self.path(node)):
                origins |= self._within(path)
            elif isinstance(node, ir.Position) and node.register in _POSITIONS:
                origins.add(Origin(_POSITIONS[node.register], axis=node.axis))
            elif isinstance(node, ir.Element):
                pending.append(node.array)
            elif isinstance(node, ir.Call) and self.sole_definition(node):
                sources.add(node.function)
            else:
                if isinstance(node, ir.Call) and not node.function.span.source.is_library:
                    sources.add(node.function)
                pending += children(node)
        return origins, sources

    def _within(self, path: str) -> set[Origin]:
        return {
            Origin(Kind.SCALAR if isinstance(type, Scalar) else Kind.DATA, name)
            for name, type in self.inputs.items()
            if name == path or name.startswith((f"{path}.", f"{path}["))
        }

    def operands_at(self, span: Span) -> list[ir.Expr]:
        """What decides whether the code at a span faults."""
        operands: list[ir.Expr] = []
        for node in self.nodes:
            if node.span != span:
                continue
            match node:
                case ir.Element():
                    return list(node.indices)
                case ir.Deref(pointer=ir.PointerOffset() as offset):
                    return [offset.count]
                case ir.View():
                    return [node.offset, *node.extents]
                case ir.Binary(op=ir.Op.DIVIDE | ir.Op.REMAINDER):
                    return [node.right]
                case ir.Intrinsic() if node.arguments and isinstance(node.arguments[0], ir.Element):
                    return list(node.arguments[0].indices)
                case ir.While() | ir.DoWhile() | ir.For():
                    inner = [part.condition for part in walk(node.body) if isinstance(part, ir.If) and leaves(part)]
                    return [*([node.condition] if node.condition else []), *inner]
                case ir.Expr():
                    operands.append(node)
        return operands

    def conditions_round(self, span: Span) -> list[ir.Expr]:
        """Of the branches and loops whose text holds a span."""
        return [
            node.condition
            for node in self.nodes
            if isinstance(node, ir.If | ir.While | ir.DoWhile | ir.For | ir.Select) and node.condition
            if node.span.source is span.source and node.span.start <= span.start < node.span.end
        ]


def leaves(branch: ir.If) -> bool:
    """Whether lanes that meet the condition skip what follows."""
    return any(isinstance(node, ir.Return | ir.Break | ir.Continue) for node in branch.then.statements)
