"""Lowers an expression's syntax tree to a Value, adding any statements that it needs to the frame.

0 <= f(i) < n   ->   value = f(i);  then  0 <= value && value < n
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from translator.frontend.python import types
from translator.frontend.python.host.calls import is_named_tuple_class
from translator.frontend.python.host.names import HostName
from translator.frontend.python.host.outline import Scope
from translator.frontend.python.host.symbols import SourceFunction, Symbol, as_type
from translator.frontend.python.lowering import arithmetic, arrays, closures, packing, pruning
from translator.frontend.python.lowering.builder import Purity
from translator.frontend.python.lowering.builtins import FUNCTIONS, find_method, numpy_types, symbol_value
from translator.frontend.python.lowering.conversions import convert, parts_of, truth, unify
from translator.frontend.python.lowering.frame import AlreadyReportedError, Frame
from translator.frontend.python.lowering.host_values import constant, host_value, literal_value
from translator.frontend.python.lowering.values import (
    Array,
    Fleeting,
    Member,
    Plain,
    Record,
    Static,
    Strided,
    Tuple,
    Value,
)
from translator.frontend.python.syntax import nodes as py
from translator.ir import build
from translator.ir import nodes as ir
from translator.ir.types import BOOL, INT64, Type
from translator.support.codes.python import PythonCode

MAX_CHAIN = 10_000
"""The longest chain of operators or branches. Each may take two of the IR's `ir.depth.MAX_TREE_DEPTH` levels."""


def descend(frame: Frame, node: py.Node) -> None:
    frame.depth += 1
    if frame.depth > MAX_CHAIN:
        message = f"more than {MAX_CHAIN} operators or branches in one chain"
        raise PythonCode.TOO_DEEP.refusal(node.span, message, "split it")


def lower(frame: Frame, node: py.Expression) -> Value:
    descend(frame, node)
    frame.span = node.span
    value = _lower(frame, node)
    frame.span = node.span
    frame.depth -= 1
    return settled(frame, node, value) if isinstance(node, py.Binary | py.Unary | py.Call) else value


def lower_all(frame: Frame, nodes: list[py.Expression], user: py.Node) -> list[Value]:
    values = frame.in_order([partial(lower, frame, node) for node in nodes])
    frame.span = user.span
    return values


def settled(frame: Frame, node: py.Node, value: Value) -> Value:
    """Widens an operation's result to hold every type that it had in earlier passes, as Numba does."""
    if not isinstance(value, Plain):
        return value
    earlier = frame.inference.results.get(node, value.type)
    unified = earlier if earlier == value.type else frame.unify(earlier, value.type, node.span.text, node.span.line)
    type = frame.inference.results[node] = unified or value.type
    return convert(frame, value, type)


def _lower(frame: Frame, node: py.Expression) -> Value:
    match node:
        case py.Name() if node.name in frame.inference.local_names:
            return closures.close(frame, frame.look_up(node.name))
        case py.Lambda():
            return closures.close(frame, closures.define(frame, node.function))
        case py.Name():
            return from_host(frame, frame.compiler.host.find(frame.inference.scope, node.name, node.span))
        case py.Literal():
            return literal_value(frame, node)
        case py.Binary():
            return arithmetic.binary(frame, node.operator, *lower_all(frame, [node.left, node.right], node))
        case py.Unary():
            if isinstance(node.operand, py.Logical) and node.operator == "not":
                operand: Value = Plain(condition(frame, node.operand))
            else:
                operand = lower(frame, node.operand)
            frame.span = node.span
            return arithmetic.unary(frame, node.operator, operand)
        case py.Subscript():
            return _subscript(frame, *lower_all(frame, [node.owner, node.index], node))
        case py.Attribute():
            owner = lower(frame, node.owner)
            frame.span = node.span
            return attribute(frame, owner, node.name)
        case py.Call():
            return _call(frame, node)
        case py.Comparison():
            return _chain(frame, node, None, 0)
        case py.Logical():
            return _logical(frame, node)
        case py.Conditional():
            test = known_or_tested(frame, node.condition)
            if isinstance(test, bool):
                return lower(frame, node.if_true if test else node.if_false)
            arms = [partial(_lower_or_skip, frame, arm) for arm in (node.if_true, node.if_false)]
            return _either(frame, node, test, *arms)
        case py.Slice():
            parts = [part or py.Literal(node.span, None) for part in (node.start, node.stop, node.step)]
            return Fleeting("slice", tuple(lower_all(frame, parts, node)))
        case py.Comprehension():
            help = "fill a cuda.local.array in a `for` loop"
            message = "a comprehension is not supported in device code"
            raise PythonCode.UNSUPPORTED.refusal(node.clauses[0].span, message, help)
        case py.Dict():
            raise frame.unsupported("a dict is not supported in device code", "use a tuple, or an array")
        case py.Tuple() if not node.is_list:
            return Tuple(tuple(lower_all(frame, node.items, node)))
    raise frame.unsupported("a list is not supported", "use a tuple, or a cuda.local.array")


def _subscript(frame: Frame, owner: Value, index: Value) -> Value:
    match owner, index:
        case Static(Scope() as scope), Static(str() as name) if frame.compiler.host.is_enum_member(scope, name):
            return attribute(frame, owner, name)
    return arrays.subscript(frame, owner, index)


def from_host(frame: Frame, host: HostName) -> Value:
    return symbol_value(frame, host.value) if isinstance(host.value, Symbol) else host_value(frame, host)


def attribute(frame: Frame, owner: Value, name: str) -> Value:
    match owner:
        case Static(Symbol() | Scope() as namespace):
            found = frame.compiler.host.attribute(frame.inference.scope, namespace, name, frame.span)
            return from_host(frame, found)
        case Static(Type()) if name == "type":
            return owner
        case Tuple() if name in owner.fields:
            return arrays.subscript(frame, owner, Plain(build.literal(owner.fields.index(name))))
        case Record():
            return arrays.record_field(frame, owner, name)
        case Array() | Strided() if value := arrays.array_attribute(frame, owner, name):
            return value
        case Fleeting("ctypes", (Array() as array,)) if name == "data":
            return arrays.address(frame, array)
        case Plain() if name in ("real", "imag") and owner.type in types.NUMBERS:
            if isinstance(owner.expr, ir.MakeStruct) or owner.type not in types.PARTS:
                owner = frame.saved(owner, lambda part: frame.purities.of(part) is Purity.ACTS)
            real, imag = parts_of(frame, owner)
            return real if name == "real" else imag
        case Member() if name == "value":
            return owner.value
        case Plain() if name == "value" and owner.type in (INT64, frame.index_type):  # A member of an IntEnum.
            return owner
    if member := find_method(owner, name) or numpy_types.limit(frame, owner, name):
        return member
    if overloaded := frame.compiler.host.overloaded_member(owner.type, name):
        callee, is_method = overloaded
        return (
            Fleeting("a method", (Static(callee), owner))
            if is_method
            else frame.compiler.call(frame, callee, [owner], {})
        )
    help = "write a loop over the elements" if isinstance(owner, Array | Strided) else ""
    raise frame.unsupported(f"'.{name}' is not supported on {types.type_name(owner.type)}", help)


def _call(frame: Frame, call: py.Call) -> Value:
    function, *values = lower_all(frame, [call.function, *[argument.value for argument in call.arguments]], call)
    positional: list[Value] = []
    keywords: dict[str, Value] = {}
    for argument, value in zip(call.arguments, values, strict=True):
        if argument.keyword in keywords or (keywords and not argument.keyword):
            raise PythonCode.SYNTAX.refusal(argument.span, "this argument is repeated, or follows a keyword argument")
        if argument.keyword:
            keywords[argument.keyword] = value
        elif argument.is_starred and not isinstance(value, Tuple):
            raise PythonCode.WRONG_TYPE.refusal(argument.span, "`*` unpacks only a tuple")
        else:
            positional += value.items if argument.is_starred and isinstance(value, Tuple) else [value]
    match function:
        case Static(SourceFunction() as callee):
            return frame.compiler.call(frame, callee, positional, keywords)
        case Tuple((Static(closures.Inner() as inner), *captured)):
            return closures.call(frame, inner, captured, positional, keywords)
        case Static(named) if is_named_tuple_class(named):
            return _named_tuple(frame, named, positional, keywords)
        case Static(Symbol(name)):
            return FUNCTIONS.call(frame, name, positional, keywords)
        case Static(named) if (type := as_type(named)) in (*types.NUMBERS, *types.SMALL_FLOATS) and type:
            return FUNCTIONS.call(frame, f".as_{types.type_name(type)}", positional, keywords)
        case Fleeting("a method", (Static(SourceFunction() as callee), owner)):
            return frame.compiler.call(frame, callee, [owner, *positional], keywords)
        case Fleeting(kind, parts) if kind.startswith("."):
            return FUNCTIONS.call(frame, kind, [*parts, *positional], keywords)
    raise PythonCode.WRONG_TYPE.refusal(call.function.span, f"{types.type_name(function.type)} cannot be called")


def _named_tuple(frame: Frame, kind: Any, positional: list[Value], keywords: dict[str, Value]) -> Tuple:
    try:
        made = kind(*positional, **keywords)
    except TypeError as error:
        raise frame.refusal(
            PythonCode.WRONG_ARGUMENTS, f"{kind.__name__}(): {str(error).partition('() ')[2]}"
        ) from None
    items = [item if isinstance(item, Value) else constant(frame, item) for item in made]
    return Tuple(tuple(items), fields=made._fields)


def known_or_tested(frame: Frame, node: py.Expression) -> ir.Expr | bool:
    """Lowers a condition. Returns a bool if Numba knows its value, and so drops a branch before inferring types.

    If only we know its value, the result is a Literal.
    """
    if isinstance(node, py.Logical):
        return _known_or_joined(frame, node)
    if isinstance(node, py.Unary) and node.operator == "not":
        descend(frame, node)
        test = known_or_tested(frame, node.operand)
        frame.depth -= 1
        frame.span = node.span
        if isinstance(test, ir.Literal):
            return build.literal(not test.value, BOOL)
        return not test if isinstance(test, bool) else arithmetic.negation(test)
    if (known := pruning.decided(frame, node)) is not None:
        return known
    value = lower(frame, node)
    if isinstance(value, Plain) and value.literal is not None:
        known = bool(value.literal)
    elif isinstance(test := truth(frame, value), ir.Literal) and not isinstance(value, Plain):
        known = bool(test.value)
    else:
        return test
    is_dropped = frame.inference.drops_every_dead_branch or pruning.is_type_test(frame, node)
    return known if is_dropped else build.literal(known, BOOL)


def _known_or_joined(frame: Frame, node: py.Logical) -> ir.Expr | bool:
    decisive = node.operator == "or"
    descend(frame, node)
    left = known_or_tested(frame, node.left)
    frame.depth -= 1
    if isinstance(left, bool):
        return left if left is decisive else known_or_tested(frame, node.right)
    with frame.apart() as steps:
        right = known_or_tested(frame, node.right)
    frame.span = node.span
    if right is decisive and not steps:
        frame.discard(Plain(left))
        return decisive
    if isinstance(left, ir.Literal) and bool(left.value) is decisive:
        return left
    if isinstance(left, ir.Literal):
        frame.statements += steps
        return _as_expression(right)
    return _short_circuit(frame, node.operator, left, steps, _as_expression(right))


def condition(frame: Frame, node: py.Expression) -> ir.Expr:
    return _as_expression(known_or_tested(frame, node))


def _as_expression(test: ir.Expr | bool) -> ir.Expr:
    return build.literal(test, BOOL) if isinstance(test, bool) else test


def _short_circuit(frame: Frame, operator: str, left: ir.Expr, steps: list[ir.Stmt], right: ir.Expr) -> ir.Expr:
    return frame.binary(ir.Op.AND_THEN if operator == "and" else ir.Op.OR_ELSE, left, build.after(steps, right))


def _chain(frame: Frame, node: py.Comparison, left: Value | None, at: int) -> Plain:
    """`a < b < c` is `a < b and b < c`, with `b` evaluated once."""
    operand, symbol = node.operands[at + 1], node.operators[at]
    if symbol.endswith("in"):
        operand = py.as_tuple(operand)
    is_last = at == len(node.operators) - 1

    def lower_right() -> Value:
        return lower(frame, operand) if is_last else frame.reusable(lower(frame, operand))

    first, second = frame.in_order([lambda: left or lower(frame, node.operands[0]), lower_right])
    frame.span = node.span
    test = arithmetic.compare(frame, symbol, first, second)
    if is_last:
        return test
    descend(frame, node)
    with frame.apart() as steps:
        rest = _chain(frame, node, second, at + 1)
    frame.depth -= 1
    return Plain(_short_circuit(frame, "and", test.expr, steps, rest.expr))


def _logical(frame: Frame, node: py.Logical) -> Value:
    """`and` and `or` yield one of their operands."""
    left = lower(frame, node.left)
    with frame.apart() as steps:
        right = _lower_or_skip(frame, node.right) or left
    frame.span = node.span
    if isinstance(left, Plain) and isinstance(right, Plain) and left.type is right.type is BOOL:
        return Plain(_short_circuit(frame, node.operator, left.expr, steps, right.expr))
    kept = frame.reusable(left)

    def lowered_right() -> Value:
        frame.statements += steps
        return right

    arms = (lowered_right, lambda: kept) if node.operator == "and" else (lambda: kept, lowered_right)
    return _either(frame, node, truth(frame, kept), *arms)


def _lower_or_skip(frame: Frame, node: py.Expression) -> Value | None:
    """In the first pass over a recursive function, only the arm that does not recurse has a type."""
    depth = frame.depth
    try:
        return lower(frame, node)
    except AlreadyReportedError as error:
        frame.report(error)
        frame.depth = depth
        return None


def _either(frame: Frame, node: py.Node, test: ir.Expr, *arms: Callable[[], Value | None]) -> Value:
    steps, values = [], []
    for arm in arms:
        with frame.apart() as own:
            values += [value] if (value := arm()) else []
        steps.append(own)
    if not values:
        raise AlreadyReportedError
    if len(values) == 1:
        return values[0]
    frame.span = node.span
    frame.check_storable(Tuple(tuple(values)))
    type = unify(frame, values, "this value")
    packed = []
    for own, value in zip(steps, values, strict=True):
        with frame.apart() as converting:
            result = packing.pack(frame, convert(frame, value, type))
        packed.append(build.after(own + converting, result or arithmetic.known_truth(False).expr))
    return packing.unpack(frame, type, frame.select(test, *packed))
