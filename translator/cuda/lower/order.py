"""Keeps the IR's left-to-right order of evaluation, which C++ leaves unspecified for most operands.

    y = x + Twice(ref x);      ->      int oldX = x;
                                       y = oldX + Twice(x);

An operand is *held*, that is, moved into a temporary, only if it conflicts with a later one: one of the two writes
what the other reads or writes. The statements that must then run before the expression are its *steps*.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from translator.analysis.operands import variable_of
from translator.cuda.lower.effects import BUILTIN_EFFECTS, EVERYTHING, OUTSIDE, CallEffects, Masks
from translator.cuda.lower.places import into_temporary, operands_of, with_operands
from translator.ir import build, fold
from translator.ir import nodes as ir
from translator.ir.builtins.row import Effect
from translator.ir.symbols import Variable
from translator.ir.types import VOID, EnumType, PointerType, Scalar
from translator.ir.walk import children, map_children, walk

NOTHING = ir.Zero(VOID)


@dataclass(eq=False, slots=True)
class Part:
    """An expression and its steps, each with masks (see `effects.py`) of what it reads and writes."""

    value: ir.Expr
    reads: int = 0
    writes: int = 0
    steps: list[ir.Stmt] = field(default_factory=list)
    step_reads: int = 0
    step_writes: int = 0
    name: str = ""
    """The name to give a temporary that holds the value, if its role suggests one."""

    def hold(self) -> None:
        """Moves the value into a temporary, which a new last step sets."""
        self.value = into_temporary(self.value, self.steps, self.name)
        self.name = ""
        self.count_as_steps()

    def count_as_steps(self) -> None:
        self.step_reads, self.step_writes = self.step_reads | self.reads, self.step_writes | self.writes
        self.reads = self.writes = 0


def _settle(parts: list[Part]) -> Part:
    """Holds each part that conflicts with a later one. Returns their combined effects and steps, with no value."""
    reads = writes = 0
    for part in reversed(parts):
        if part.writes & (reads | writes) or part.reads & writes:
            part.hold()
        reads |= part.reads | part.step_reads
        writes |= part.writes | part.step_writes
    whole = Part(NOTHING)
    for part in parts:
        whole.reads |= part.reads
        whole.writes |= part.writes
        if part.steps:
            if whole.steps:
                whole.steps += part.steps
            else:
                whole.steps = part.steps
            whole.step_reads |= part.step_reads
            whole.step_writes |= part.step_writes
    return whole


class ExpressionOrderer(ABC):
    def __init__(self, masks: Masks, calls: CallEffects, *, strict_float: bool) -> None:
        self.masks = masks
        self._calls = calls
        self._strict_float = strict_float
        self._rules: dict[type, Callable[[Any], Part]] = {
            **dict.fromkeys((ir.Literal, ir.Position, ir.ConstantName, ir.GlobalName, ir.Zero), Part),
            ir.Name: lambda node: Part(node, masks.of(node)),
            ir.Element: self._read,
            ir.Deref: self._read,
            ir.Member: self._read,
            ir.AddressOf: self._address,
            ir.Binary: self._binary,
            ir.Select: self._select,
            ir.Assign: self._assign,
            ir.Update: self._update,
            ir.Sequence: self._sequence,
            ir.Call: self._call,
            ir.Intrinsic: self._intrinsic,
            ir.InlineCode: Part,
        }

    @abstractmethod
    def steps(self, statements: tuple[ir.Stmt, ...]) -> Part:
        """Orders a list of statements, and returns them as the steps of a part with no value."""

    def part(self, node: ir.Expr) -> Part:
        return self._rules.get(type(node), self._operation)(node)

    def located(self, place: ir.Expr) -> Part:
        """Orders the operands that locate a place, without reading the place itself."""
        parts = self._locating(place)
        whole = _settle(parts)
        whole.value = _located(place, parts)
        return whole

    def _locating(self, place: ir.Expr) -> list[Part]:
        if isinstance(place, ir.Sequence):
            return [self.steps(place.steps), *self._locating(place.value)]
        parts = [self.part(operand) for operand in operands_of(place)]
        for index in parts[1:]:
            index.name = "index"
        return parts

    def _operation(self, node: ir.Expr) -> Part:
        parts = [self.part(child) for child in children(node) if isinstance(child, ir.Expr)]
        if isinstance(node, ir.Assert) and parts[0].writes:
            parts[0].hold()  # NDEBUG drops the condition.
        elif isinstance(node, ir.MakeStruct | ir.Allocate):
            for part in parts:
                if _chooses_struct(part.value):
                    part.hold()
        whole = _settle(parts)
        values = iter(parts)
        whole.value = map_children(node, lambda _: next(values).value)
        if isinstance(node, ir.ChildLaunch):
            whole.writes |= EVERYTHING
        elif isinstance(node, ir.Print | ir.Assert):
            whole.writes |= OUTSIDE
        return whole

    def _read(self, place: ir.Expr) -> Part:
        part = self.located(place)
        part.reads |= self.masks.of(place) if ir.is_place(place) else 0
        return part

    def _address(self, node: ir.AddressOf) -> Part:
        part = self.located(node.place)
        part.value = replace(node, place=part.value)
        return part

    def _binary(self, node: ir.Binary) -> Part:
        left, right = self.part(node.left), self.part(node.right)
        if node.op not in ir.SHORT_CIRCUITS:
            whole = _settle([left, right])
        elif right.steps:
            left.name = "condition"
            left.hold()
            needs_right = left.value if node.op is ir.Op.AND_THEN else build.negation(left.value)
            left.steps.append(ir.If(needs_right, _storing(left.value, right), span=node.span))
            return _with_branches(left, right)
        else:
            whole = replace(left, reads=left.reads | right.reads, writes=left.writes | right.writes)
        is_same = left.value is node.left and right.value is node.right
        whole.value = node if is_same else replace(node, left=left.value, right=right.value)
        return whole

    def _select(self, node: ir.Select) -> Part:
        whole, first, second = self.part(node.condition), self.part(node.if_true), self.part(node.if_false)
        if not first.steps and not second.steps:
            values = iter((whole.value, first.value, second.value))
            whole.value = map_children(node, lambda _: next(values))
            whole.reads |= first.reads | second.reads
            whole.writes |= first.writes | second.writes
            return whole
        result: ir.Expr = NOTHING
        if node.type is not VOID:
            result = build.name(variable := Variable("chosen", node.type, is_temporary=True))
            whole.steps.append(ir.Declare(variable, span=node.span))
        whole.steps.append(ir.If(whole.value, _storing(result, first), _storing(result, second), span=node.span))
        whole.value = result
        whole.count_as_steps()
        return _with_branches(whole, first, second)

    def _sequence(self, node: ir.Sequence) -> Part:
        steps, value = self.steps(node.steps), self.part(node.value)
        whole = _settle([steps, value])
        whole.value = value.value
        return whole

    def _assign(self, node: ir.Assign) -> Part:
        parts, value = self._locating(node.target), self.part(node.value)
        stored = self.masks.of(node.target)
        rest = value.value
        while isinstance(rest, ir.Assign) and not variable_of(node.target):
            rest = rest.value  # `a[0] = a[1] = 0` has a well-defined order.
        if value.writes & stored and _stores_to(node.target, rest):
            value.hold()
        whole = _settle([*parts, value])
        target = _located(node.target, parts)
        is_same = target is node.target and value.value is node.value
        whole.value = node if is_same else replace(node, target=target, value=value.value)
        whole.writes |= stored
        return whole

    def _update(self, node: ir.Update) -> Part:
        parts, value = self._locating(node.target), self.part(node.value)
        stored = self.masks.of(node.target)
        could_fuse = self._strict_float and node.op is ir.Op.MULTIPLY and node.operation_type.is_float
        if _has_compound_form(node) and not could_fuse and not (value.writes | value.step_writes) & stored:
            for part in parts if names_target_twice(node) else ():
                if part.writes or any(isinstance(each, ir.Call) for each in walk(part.value)):
                    part.hold()
            whole = _settle([*parts, value])
            whole.value = replace(node, target=_located(node.target, parts), value=value.value)
            whole.reads |= stored
            whole.writes |= stored
            return whole
        for part in parts:
            if part.writes or part.reads & (value.writes | value.step_writes | stored):
                part.hold()
        old = _settle(parts)
        old.value = target = _located(node.target, parts)
        old.reads |= stored
        if node.spelling is ir.Spelling.POSTFIX:
            old.hold()
        if value.writes & stored and _stores_to(node.target, value.value):
            value.hold()
        whole = _settle([old, value])
        operand = build.convert(old.value, node.operation_type)
        result = build.convert(build.binary(node.op, operand, value.value, wraps=node.wraps), node.type)
        whole.value = ir.Assign(node.type, target, result, span=node.span)
        whole.reads |= old.step_reads
        whole.writes |= stored
        if node.spelling is ir.Spelling.POSTFIX:
            whole.steps.append(ir.Evaluate(whole.value, span=node.span))
            whole.value = old.value
            whole.count_as_steps()
        return whole

    def _call(self, node: ir.Call) -> Part:
        reads, writes, written = self._calls.of(node.function)
        for parameter, argument in zip(node.function.parameters, node.arguments, strict=True):
            if parameter.by_reference:
                reads |= (place := self.masks.of(argument.value if isinstance(argument, ir.Sequence) else argument))
                writes |= place if parameter in written else 0
        return self._invocation(node, [parameter.by_reference for parameter in node.function.parameters], reads, writes)

    def _intrinsic(self, node: ir.Intrinsic) -> Part:
        is_atomic = node.builtin.effect is Effect.ATOMIC
        writes = self.masks.of(node.arguments[0]) | OUTSIDE if is_atomic else BUILTIN_EFFECTS[node.builtin.effect]
        return self._invocation(node, [is_atomic and not index for index in range(len(node.arguments))], 0, writes)

    def _invocation(self, node: ir.Call | ir.Intrinsic, are_located: list[bool], reads: int, writes: int) -> Part:
        pairs = list(zip(node.arguments, are_located, strict=True))
        groups = [self._locating(argument) if is_located else [self.part(argument)] for argument, is_located in pairs]
        whole = _settle([part for group in groups for part in group])
        arguments = [
            _located(argument, group) if is_located else group[0].value
            for (argument, is_located), group in zip(pairs, groups, strict=True)
        ]
        whole.value = replace(node, arguments=tuple(arguments))
        whole.reads |= reads
        whole.writes |= writes
        return whole


def _chooses_struct(value: ir.Expr) -> bool:
    """nvcc and NVRTC 13.0 crash on `T{flag ? S{1, 2} : s}`."""
    while isinstance(value, ir.Member | ir.Convert):
        value = value.struct if isinstance(value, ir.Member) else value.operand
    return isinstance(value, ir.Select) and not isinstance(value.type, Scalar | PointerType)


def _stores_to(target: ir.Expr, value: ir.Expr) -> bool:
    """Whether `value` also stores to `target`. C++17 defines `x = x++`, but compilers still warn about it."""
    storage = _storage_of(target)
    return any(isinstance(node, ir.Assign | ir.Update) and _storage_of(node.target) == storage for node in walk(value))


def _storage_of(place: ir.Expr) -> tuple[object, ...]:
    """The variable, fields and subscripts that lead to a place, without the values of the subscripts."""
    match place:
        case ir.Member():
            return (*_storage_of(place.struct), place.field)
        case ir.Element(_, pointer) | ir.Deref(_, pointer):
            return (*_storage_of(pointer), None)
    return (variable_of(place),)


def _located(place: ir.Expr, parts: list[Part]) -> ir.Expr:
    if isinstance(place, ir.Sequence):
        return _located(place.value, parts[1:])
    for part, operand in zip(parts, operands_of(place), strict=True):
        if part.value is not operand:
            return with_operands(place, iter([part.value for part in parts]))
    return place


def _storing(result: ir.Expr, arm: Part) -> ir.Block:
    if result is not NOTHING:
        return ir.Block((*arm.steps, build.assign(result, arm.value, arm.value.span)))
    return ir.Block((*arm.steps, *as_statement(arm)))


def _with_branches(whole: Part, *branches: Part) -> Part:
    for branch in branches:
        whole.step_reads |= branch.reads | branch.step_reads
        whole.step_writes |= branch.writes | branch.step_writes
    return whole


def as_statement(part: Part) -> list[ir.Stmt]:
    """The statement that evaluates a part whose value is discarded, or none if that has no effect."""
    has_effect = part.writes or isinstance(part.value, ir.Call | ir.InlineCode)
    return [ir.Evaluate(part.value, span=part.value.span)] if has_effect else []


def _has_compound_form(node: ir.Update) -> bool:
    """Whether C++'s own `op=` means the same."""
    assert isinstance(node.type, Scalar)
    if isinstance(node.type, EnumType) or (node.op is ir.Op.SHIFT_LEFT and node.wraps):
        return False
    if node.operation_type.is_float:
        is_widened = node.type.is_float and node.type.bits <= node.operation_type.bits
        return is_widened and node.op is not ir.Op.REMAINDER
    if node.op in ir.SHIFTS and (fold.constant_value(node.value) or 0) >= node.type.bits:
        return False  # Defined, since a byte or a short is widened first, but nvcc warns.
    if node.op in ir.SHIFTS or node.type.bits >= node.operation_type.bits:
        return node.operation_type is node.type or (node.type.bits < 32 and node.operation_type.dtype == "int32")
    return not node.type.is_float


def names_target_twice(node: ir.Update) -> bool:
    """Whether it may be printed as `x = wrapping(x) + y`, or as some other plain assignment."""
    if not _has_compound_form(node):
        return True
    if node.spelling is ir.Spelling.POSTFIX or (node.spelling is ir.Spelling.PREFIX and has_step_operator(node)):
        return False
    return node.wraps and node.op in ir.OVERFLOWING and node.operation_type.is_signed


def has_step_operator(node: ir.Update) -> bool:
    """Whether C++'s own `++` or `--` means the same."""
    assert isinstance(node.type, Scalar)
    return _has_compound_form(node) and not (node.wraps and node.type.is_signed and node.type.bits >= 32)
