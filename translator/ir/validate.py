"""Checks that a module keeps the rules of `nodes.py`. A failure is a bug in a front end or a pass."""

from collections.abc import Iterable

from translator.ir import nodes as ir
from translator.ir import query, walk
from translator.ir.builtins.row import Effect
from translator.ir.reach import Reach
from translator.ir.symbols import Function, Module, Variable
from translator.ir.types import BOOL, FLOAT16, INT32, VOID, ArrayType, EnumType, PointerType, Scalar, StructType, Type


class InvalidIR(Exception):
    pass


def validate(module: Module) -> None:
    for function in Reach.of(module).functions:
        if function.body:
            _Validator(function).visit(function.body)


class _Validator:
    def __init__(self, function: Function) -> None:
        self._function = function
        self._visible: set[Variable | ir.Target] = set(function.parameters)

    def visit(self, node: ir.Node) -> None:
        if not (_is_well_typed(node) if isinstance(node, ir.Expr) else self._is_sound(node)):
            raise self._failure(node, "is ill-formed")
        match node:
            case ir.Name(_, symbol) | ir.Goto(symbol) if symbol not in self._visible:
                raise self._failure(node, f"uses `{symbol.name}` outside its scope")
            case ir.Block() | ir.For() | ir.Switch() | ir.Sequence():
                self._visit_scope(node)
            case _:
                for child in walk.children(node):
                    self.visit(child)
                if isinstance(node, ir.Declare):
                    self._visible.add(node.variable)

    def _visit_scope(self, scope: ir.Node) -> None:
        parts = walk.children(scope)
        own = [inner for part in parts for inner in (part.statements if isinstance(part, ir.Case) else (part,))]
        labels = {part.target for part in own if isinstance(part, ir.Label)}
        self._visible |= labels
        for part in parts:
            self.visit(part)
        self._visible -= labels | {part.variable for part in own if isinstance(part, ir.Declare)}

    def _failure(self, node: ir.Node, problem: str) -> InvalidIR:
        where = f"{self._function.name} ({node.span.source.path}:{node.span.line})"
        return InvalidIR(f"a {type(node).__name__} in {where} {problem}")

    def _is_sound(self, node: ir.Node) -> bool:
        match node:
            case ir.Declare(variable, None):
                return not variable.by_reference
            case ir.Declare(variable, ir.Expr() as value):
                return value.type == variable.type and (ir.is_place(value) or not variable.by_reference)
            case ir.If() | ir.While() | ir.DoWhile() | ir.For():
                return node.condition is None or node.condition.type is BOOL
            case ir.Switch():
                return all(label.type is node.value.type for case in node.cases for label in case.labels)
            case ir.Return():
                return (node.value.type if node.value else VOID) == self._function.result
        return True


def _types(expressions: Iterable[ir.Expr]) -> list[Type]:
    return [expression.type for expression in expressions]


def _is_word(type: Type) -> bool:
    return isinstance(type, Scalar) and not isinstance(type, EnumType) and type.bits >= 32


def _is_index(type: Type) -> bool:
    return query.is_integer(type) and _is_word(type)


def _accepts(op: ir.Op, left: Type, right: Type) -> bool:
    if op in ir.SHIFTS:
        return _is_index(left) and right is INT32
    if left != right:
        return False
    if op in ir.COMPARISONS:
        return isinstance(left, Scalar | PointerType) and left is not FLOAT16
    if op in ir.SHORT_CIRCUITS:
        return left is BOOL
    return left is BOOL or _is_index(left) if op in (ir.Op.AND, ir.Op.OR, ir.Op.XOR) else _is_word(left)


def _is_well_typed(node: ir.Expr) -> bool:
    match node:
        case ir.Literal(Scalar() as type, value):
            return isinstance(value, float) if type.is_float else type.minimum <= value <= type.maximum
        case ir.Zero(type):
            return isinstance(type, StructType | ArrayType | PointerType)
        case ir.Name(type, symbol) | ir.ConstantName(type, symbol) | ir.GlobalName(type, symbol):
            return type == symbol.type
        case ir.MakeStruct(StructType() as type, values):
            return _types(values) == [member.type for member in type.fields]
        case ir.Element(type, array, indices):
            return array.type == ArrayType(type, len(indices)) and all(map(_is_index, _types(indices)))
        case ir.Member(type, ir.Expr(StructType() as struct), member):
            return member in struct.fields and type == member.type
        case ir.Deref(type, pointer):
            return pointer.type == PointerType(type)
        case ir.Allocate(ArrayType(inner) | PointerType(inner)):
            return all(type == inner for type in _types(node.values)) and set(_types(node.extents)) <= {INT32}
        case ir.DynamicShared(type):
            return isinstance(type, ArrayType) and type.rank == 1
        case ir.Extent(type, ir.Expr(ArrayType() as array), axis):
            return type is INT32 and axis < array.rank
        case ir.View(ArrayType() as type, _, offset, extents):
            return _is_index(offset.type) and _types(extents) == [INT32] * type.rank
        case ir.AddressOf(type, place):
            return type == PointerType(place.type) and ir.is_place(place)
        case ir.PointerOffset(type, pointer, count):
            return type == pointer.type and _is_index(count.type)
        case ir.Unary(type, op, operand):
            return type is operand.type and (type is BOOL if op is ir.UnaryOp.NOT else _is_word(type))
        case ir.Binary(type, op, left, right):
            return type is (BOOL if op in ir.COMPARISONS else left.type) and _accepts(op, left.type, right.type)
        case ir.Convert(type, ir.Expr(source)) if FLOAT16 in (type, source):
            return type is source
        case ir.Convert(Scalar() as type, ir.Expr(Scalar() as source)):
            return type is source or (_is_word(type) if source.is_float else type is not BOOL)
        case ir.Select(type, condition, if_true, if_false):
            return condition.type is BOOL and type == if_true.type == if_false.type
        case ir.Assign(type, target, value):
            return ir.is_place(target) and type == target.type == value.type
        case ir.Update(type, target, op, value):
            return ir.is_place(target) and type is target.type and _accepts(op, node.operation_type, value.type)
        case ir.Sequence(type, steps, value):
            return type == value.type and all(isinstance(step, ir.Declare | ir.Evaluate) for step in steps)
        case ir.Call(type, function, arguments):
            expected = [parameter.type for parameter in function.parameters]
            return type == function.result and _types(arguments) == expected and not function.is_kernel
        case ir.Intrinsic(type, builtin, arguments):
            is_located = builtin.effect is not Effect.ATOMIC or ir.is_place(arguments[0])
            return type == builtin.result and tuple(_types(arguments)) == builtin.parameters and is_located
        case ir.Literal() | ir.MakeStruct() | ir.Member() | ir.Allocate() | ir.Extent() | ir.View():
            return False
    return True
