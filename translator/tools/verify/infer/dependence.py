"""Traces the values of a kernel back to its inputs and to the thread's position, which are their *origins*.

    int i = blockIdx.x * 64 + threadIdx.x;      The origins of i are BLOCK and THREAD along x.
    int k = rows[i] + n;                        The origins of k are the DATA of `rows` and the SCALAR `n`.

An *input* is a scalar or an array that the host gives. It is named by its *path*: `n`, `image.pixels`, `rows[]`.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from typing import NamedTuple

from translator.analysis import indices
from translator.analysis.dependence import Definitions, Facts, Via, nodes_of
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
_PLAIN = (
    *(ir.Literal, ir.ConstantName, ir.Name, ir.Position, ir.Extent, ir.Member, ir.MakeStruct),
    *(ir.Unary, ir.Binary, ir.Convert, ir.Select, ir.Block, ir.Return, ir.Comment),
)


def as_input(type: Type) -> Type:
    """The type of the input that a parameter needs: a pointer to numbers is given an array."""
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


def _live_nodes(function: Function) -> list[ir.Node]:
    """Leaves out the variables that nothing reads. An unused copy of `threadIdx` says nothing about the launch."""
    nodes = nodes_of(function)
    while True:
        targets = {id(node.target) for node in nodes if isinstance(node, ir.Assign)}
        read = {node.variable for node in nodes if isinstance(node, ir.Name) and id(node) not in targets}
        dead = [node for node in nodes if (variable := _only_sets(node)) and variable not in read]
        if not dead:
            return nodes
        # Nodes may be shared, so each is dropped only as often as it occurs in dead code.
        counts = Counter(id(part) for node in dead for part in walk(node))
        live = []
        for node in nodes:
            counts[id(node)] -= 1
            if counts[id(node)] < 0:
                live.append(node)
        nodes = live


def _still_called(kernel: Function, bodies: dict[Function, list[ir.Node]]) -> dict[Function, list[ir.Node]]:
    called = [kernel]
    for function in called:
        for node in bodies[function]:
            callee = node.function if isinstance(node, ir.Call) else getattr(node, "kernel", None)
            if callee and callee not in called:
                called.append(callee)
    return {function: body for function, body in bodies.items() if function in called}


def _only_sets(node: ir.Node) -> Variable | None:
    """The variable that a statement gives a value, if it does nothing else and cannot fault."""
    match node:
        case ir.Declare(variable, ir.Expr() as value) | ir.Evaluate(ir.Assign(_, ir.Name(_, variable), value)):
            return variable if not variable.by_reference and _is_plain(value) else None
    return None


def _is_plain(value: ir.Node, depth: int = 3) -> bool:
    def is_plain(node: ir.Node) -> bool:
        if isinstance(node, ir.Call):
            return bool(depth and node.function.body and _is_plain(node.function.body, depth - 1))
        return isinstance(node, _PLAIN)

    return all(map(is_plain, walk(value)))


class Dependence:
    def __init__(self, kernel: Function) -> None:
        reach = Reach([kernel])
        self.kernel = kernel
        self.constants = [symbol for symbol in reach.globals if symbol.host_writable and symbol.values is None]
        """The constant memory whose contents the host must supply."""
        roots: list[Variable | Global] = [*kernel.parameters, *self.constants]
        self.inputs = dict(item for root in roots for item in _inputs(root.name, root.type))
        bodies = {function: _live_nodes(function) for function in reach.functions}
        bodies = _still_called(kernel, bodies)
        self.nodes = [node for body in bodies.values() for node in body]
        self.definitions = Definitions(bodies)
        self._enclosing: dict[Span, list[ir.Expr]] = {}
        self._ends: dict[int, int] = {}
        self._paths: dict[Variable, str | None] = {parameter: parameter.name for parameter in kernel.parameters}
        # What the kernel stores in its arguments is output, and says nothing about the inputs that it needs.
        flows = [
            each
            for each in self.definitions.made(Via.ANY)
            if each.via in Via.WHOLE or each.holder not in kernel.parameters
        ]
        self._origins = Facts(frozenset[Origin]())
        self._origins.propagate(flows, lambda value: frozenset(self.origins([value])))

    def sole_definition(self, node: ir.Expr) -> ir.Expr | None:
        """The value of a variable that is defined only once, or the only result of a property."""
        if isinstance(node, ir.Call) and node.function.is_method and len(node.arguments) == 1:
            values = self.definitions.of(node.function)
        elif isinstance(node, ir.Name) and node.variable not in self.kernel.parameters:
            values = self.definitions.of(node.variable)
        else:
            return None
        return values[0] if len(values) == 1 and not isinstance(values[0], ir.Update) else None

    def path(self, node: ir.Expr) -> str | None:
        """The path of the input, or of the struct of inputs, that an expression is another name for."""
        match node:
            case ir.Name():
                if node.variable not in self._paths:
                    self._paths[node.variable] = None
                    paths = {self.path(value) for value in self.definitions.of(node.variable)}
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
        origins: set[Origin] = set()
        pending = list(nodes)
        while pending:
            node = pending.pop()
            if isinstance(node, ir.Name):
                origins |= self._origins[node.variable]
            if isinstance(node, ir.Extent) and (path := self.path(node.array)):
                origins.add(Origin(Kind.EXTENT, path, node.axis))
            elif isinstance(node, ir.Extent) and isinstance(made := self.sole_definition(node.array), ir.Allocate):
                pending += made.extents  # What is stored in an array does not go into its length.
            elif isinstance(node, ir.Name | ir.GlobalName | ir.Member) and (path := self.path(node)):
                origins |= self._within(path)
            elif isinstance(node, ir.Position) and node.register in _POSITIONS:
                origins.add(Origin(_POSITIONS[node.register], axis=node.axis))
            elif isinstance(node, ir.Element):
                pending.append(node.array)
            elif isinstance(node, ir.Call) and self.sole_definition(node):
                origins |= self._origins[node.function]
            else:
                if isinstance(node, ir.Call) and not node.function.span.source.is_library:
                    origins |= self._origins[node.function]
                pending += children(node)
        return origins

    def _within(self, path: str) -> set[Origin]:
        return {
            Origin(Kind.SCALAR if isinstance(type, Scalar) else Kind.DATA, name)
            for name, type in self.inputs.items()
            if name == path or name.startswith((f"{path}.", f"{path}["))
        }

    def fields_in(self, values: list[ir.Expr], struct: StructType) -> list[str]:
        """The fields of a struct that some values are computed from."""
        found, seen = set(), set()
        pending: list[ir.Node] = list(values)
        while pending:
            node = pending.pop()
            if isinstance(node, ir.Member) and node.struct.type == struct:
                found.add(node.field.name)
                continue
            holder = node.variable if isinstance(node, ir.Name) else getattr(node, "function", None)
            if holder and holder not in seen:
                seen.add(holder)
                pending += self.definitions.of(holder)
            pending += [node.array] if isinstance(node, ir.Element) else children(node)
        return sorted(found)

    def operands_at(self, span: Span) -> list[ir.Expr]:
        """The expressions whose values decide whether the code at a span faults."""
        operands: list[ir.Expr] = []
        for node in self.nodes:
            if node.span != span:
                continue
            while isinstance(node, ir.Member) and isinstance(node.struct, ir.Member | ir.Element):
                node = node.struct
            match node:
                case ir.Element() | ir.View():
                    return indices.index_operands(node)
                case ir.Deref(pointer=ir.PointerOffset() as offset):
                    return [offset.count]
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

    def enclosing_conditions(self, span: Span) -> list[ir.Expr]:
        """The conditions of the branches and loops that enclose a span."""
        if span not in self._enclosing:
            self._enclosing[span] = [
                node.condition
                for node in self.nodes
                if isinstance(node, ir.If | ir.While | ir.DoWhile | ir.For | ir.Select) and node.condition
                if self.encloses(node, span)
            ]
        return self._enclosing[span]

    def encloses(self, node: ir.Node, span: Span) -> bool:
        return node.span.source is span.source and node.span.start <= span.start < self.end_of(node)

    def end_of(self, node: ir.Node) -> int:
        """Where a node ends in its source. The span of a Python statement leaves out its body."""
        if id(node) not in self._ends:
            self._ends[id(node)] = max(each.span.end for each in walk(node) if each.span.source is node.span.source)
        return self._ends[id(node)]


def leaves(branch: ir.If) -> bool:
    """Whether threads that meet the condition skip the code after the branch."""
    return any(isinstance(node, ir.Return | ir.Break | ir.Continue) for node in branch.then.statements)
