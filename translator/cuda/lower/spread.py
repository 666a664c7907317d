"""The first stage of lowering, one walk that splits arrays (`arrays.py`) and makes arithmetic safe (`numbers.py`).

Sum(image, image[y, x] >> n)      ->      Sum(image, imageLen0, imageLen1, image[y * imageLen1 + x] >> (n & 31))
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from translator.analysis.operands import referenced_places, variable_of, written_place
from translator.cuda.lower.arrays import ArraySpreader, do_work
from translator.cuda.lower.effects import MEMORY, CallEffects
from translator.cuda.lower.numbers import Constants, Shifts
from translator.cuda.lower.order import has_step_operator
from translator.cuda.lower.places import into_temporary, is_member_function, may_keep_references
from translator.cuda.lower.symbols import Symbols
from translator.cuda.lower.uses import Uses, is_unchecked
from translator.ir import abi, build
from translator.ir import nodes as ir
from translator.ir.symbols import Function, Variable
from translator.ir.types import BOOL, VOID, ArrayType, PointerType, StructType, holds_references
from translator.ir.walk import map_children
from translator.support.codes.cuda import CudaCode

_SPREAD_ONLY = (
    *(ir.Name, ir.GlobalName, ir.Member, ir.Zero, ir.Allocate, ir.DynamicShared),
    *(ir.View, ir.Select, ir.Assign, ir.Convert),
)


class Spreader(ArraySpreader):
    def __init__(
        self, function: Function, uses: Uses, symbols: Symbols, constants: Constants, calls: CallEffects
    ) -> None:
        super().__init__(uses, symbols)
        self._function = function
        self._constants = constants
        self._calls = calls
        self._packing = uses.packing
        self._shifts = Shifts(function, constants)
        self._declared: set[Variable] = set()
        self._renamed: dict[Variable, ir.Expr] = {}
        self._rules: dict[type, Callable[[Any], ir.Expr]] = {
            ir.Literal: lambda node: node,
            ir.Position: lambda node: node,
            ir.Name: lambda node: self._renamed.get(node.variable, node),
            ir.ConstantName: lambda node: replace(node, constant=constants.named(node.constant)),
            ir.Binary: self._binary,
            ir.Update: self._update,
            ir.Element: self.element,
            ir.Extent: self._extent,
            ir.DataPointer: self._data_pointer,
            ir.Allocate: self._object,
            ir.AddressOf: self._address,
            ir.Intrinsic: self._intrinsic,
            ir.MakeStruct: self._make_struct,
            ir.Select: self._choice,
            ir.Sequence: self._sequence,
            ir.Call: self._call,
            ir.ChildLaunch: self._child_launch,
            ir.InlineCode: self._inline_code,
        }

    def body(self) -> ir.Block:
        for parameter in self._function.parameters:
            if isinstance(parameter.type, ArrayType):
                self.bind(parameter, self.symbols.parameter(parameter))
        body = self.uses.bodies[self._function]
        # A jump back over a declaration ends that storage's life.
        self.nesting = self.loops = 1 if _has_label(body.statements) else 0
        statements = self.statements(body.statements)
        return ir.Block((*self.lasting, *statements), span=body.span)

    # Statements

    def statements(self, statements: tuple[ir.Stmt, ...]) -> list[ir.Stmt]:
        steps: list[ir.Stmt] = []
        for statement in statements:
            match statement:
                case ir.Declare():
                    self._declare(statement, steps)
                case ir.Evaluate(ir.Expr(ArrayType()) as array):
                    self._evaluate_array(array, steps)
                case ir.Evaluate(expression):
                    if not is_unchecked(statement):
                        steps.append(ir.Evaluate(self.expression(_without_value(expression)), span=statement.span))
                case ir.DeclareConstant():
                    steps.append(replace(statement, constant=self._constants.named(statement.constant)))
                case _:
                    repeats = 1 if isinstance(statement, ir.While | ir.DoWhile | ir.For | ir.Switch) else 0
                    self.nesting, self.loops = self.nesting + 1, self.loops + repeats
                    steps.append(self._compound(statement))
                    self.nesting, self.loops = self.nesting - 1, self.loops - repeats
        return steps

    def _evaluate_array(self, array: ir.Expr, steps: list[ir.Stmt]) -> None:
        if isinstance(array, ir.Assign) and isinstance(array.target, ir.Element | ir.Deref):
            steps.append(build.assign(self.expression(array.target), self.expression(array.value), array.span))
        else:
            self.parts(array, [], steps)

    def _compound(self, node: Any) -> Any:
        match node:
            case ir.Expr():
                return self.expression(node)
            case ir.Block():
                repeats = 1 if _has_label(node.statements) else 0
                self.loops += repeats
                statements = self.statements(node.statements)
                self.loops -= repeats
                return ir.Block(tuple(statements), span=node.span)
            case ir.Case():
                labels = tuple([self.expression(label) for label in node.labels])
                return replace(node, labels=labels, statements=tuple(self.statements(node.statements)))
            case ir.For():
                setup = tuple(self.statements(node.setup))
                condition = node.condition and self.expression(node.condition)
                steps = tuple([self._step(step) for step in node.steps])
                return ir.For(setup, condition, steps, self._compound(node.body), node.unroll, span=node.span)
        return map_children(node, self._compound)

    def _step(self, step: ir.Expr) -> ir.Expr:
        if not isinstance(step.type, ArrayType):
            return self.expression(_without_value(step))
        steps: list[ir.Stmt] = []
        self._evaluate_array(step, steps)
        return build.after(steps, ir.Zero(VOID))

    def _declare(self, node: ir.Declare, steps: list[ir.Stmt]) -> None:
        variable, value = node.variable, node.value
        if variable.by_reference and value:
            self._packing.require_aligned(value)
        if self._declare_storage(node, steps):
            return
        if isinstance(variable.type, ArrayType):
            variables = self.symbols.variables(variable)
            self.bind(variable, variables)
            array = value and self.parts(value, self.uses.axes(variable), steps, variable.name)
            values = array.values if array else [None] * len(variables)
            steps += [ir.Declare(*pair, span=node.span) for pair in zip(variables, values, strict=True)]
            return
        if variable in self._declared:
            # Copies of one piece of code may end up in one scope.
            variable = replace(node.variable)
            self.symbols.origins[variable] = node.variable
            self._renamed[node.variable] = build.name(variable)
        self._declared.add(variable)
        if isinstance(value, ir.Allocate):
            value = self._object(value, f"{variable.name}Object")
        elif value:
            value = self.expression(value)
        steps.append(ir.Declare(variable, value, span=node.span))

    def _declare_storage(self, node: ir.Declare, steps: list[ir.Stmt]) -> bool:
        """Declares the variable itself as a C array, if it never refers to other storage. Says whether it did."""
        variable = node.variable
        allocation = node.value.array if isinstance(node.value, ir.DataPointer) else node.value
        if not isinstance(allocation, ir.Allocate) or not allocation.extents or variable in self.uses.reassigned:
            return False
        if isinstance(variable.type, ArrayType):
            array = self.allocate(allocation, variable, steps, shaped=self.uses.is_only_indexed(variable))
            self.arrays[variable] = array
            if variable in self.uses.aliased:
                # The author's own CUDA names it, and may name its lengths.
                lengths = self.symbols.variables(variable)[1:]
                steps += [ir.Declare(*pair) for pair in zip(lengths, array.lengths.values(), strict=True)]
        else:
            self._renamed[variable] = self.allocate(allocation, variable, steps).pointer
        return True

    # Expressions

    def expression(self, node: ir.Expr) -> ir.Expr:
        """Lowers an expression to a single value, so that an array becomes a struct of its parts."""
        if isinstance(node.type, ArrayType) and isinstance(node, _SPREAD_ONLY):
            return ir.MakeStruct(node.type, tuple(self.spread(node, abi.all_axes(node.type))), span=node.span)
        if rule := self._rules.get(type(node)):
            return rule(node)
        return self._constants.settle(map_children(node, self.expression))

    def _binary(self, node: ir.Binary) -> ir.Expr:
        left = self.expression(node.left)
        right = self._conditional(node.right) if node.op in ir.SHORT_CIRCUITS else self.expression(node.right)
        lowered = node
        if left is not node.left or right is not node.right:
            lowered = ir.Binary(node.type, node.op, left, right, node.wraps, span=node.span)
        if node.op in ir.SHIFTS:
            lowered = self._shifts.binary(node, lowered)
        elif isinstance(right, ir.Zero) and node.op in (ir.Op.EQUAL, ir.Op.NOT_EQUAL) and self._is_never_null(left):
            return ir.Literal(BOOL, node.op is ir.Op.NOT_EQUAL)
        return self._constants.settle(lowered)

    def _is_never_null(self, pointer: ir.Expr) -> bool:
        if isinstance(pointer, ir.GlobalName):
            return bool(pointer.symbol.shape)
        return isinstance(pointer, ir.Name) and pointer.variable in self.storage

    def _update(self, node: ir.Update) -> ir.Expr:
        lowered = map_children(node, self.expression)
        needs_helper = node.spelling is ir.Spelling.POSTFIX and not has_step_operator(node)
        if needs_helper and self._packing.is_misaligned(node.target):
            # The postfix helper takes a reference, which a misaligned field cannot give.
            steps: list[ir.Stmt] = []
            old = into_temporary(target := self.pinned(lowered.target, steps), steps)
            return build.after(
                [*steps, ir.Evaluate(_without_value(replace(lowered, target=target)), span=node.span)], old
            )
        return self._shifts.update(node, lowered) if node.op in ir.SHIFTS else self._constants.settle(lowered)

    def _conditional(self, node: ir.Expr) -> ir.Expr:
        self.nesting += 1
        lowered = self.expression(node)
        self.nesting -= 1
        return lowered

    def _choice(self, node: ir.Select) -> ir.Expr:
        condition = self.expression(node.condition)
        arms = self._conditional(node.if_true), self._conditional(node.if_false)
        return self._constants.settle(ir.Select(node.type, condition, *arms, span=node.span))

    def _sequence(self, node: ir.Sequence) -> ir.Expr:
        steps = self.statements(node.steps)
        return build.after(steps, self.expression(node.value))

    def _extent(self, node: ir.Extent) -> ir.Expr:
        steps: list[ir.Stmt] = []
        return build.after(steps, self.parts(node.array, [node.axis], steps).lengths[node.axis])

    def _data_pointer(self, node: ir.DataPointer) -> ir.Expr:
        return self.spread(node.array, [])[0]

    def _object(self, node: ir.Allocate, name: str = "object") -> ir.Expr:
        steps: list[ir.Stmt] = []
        return build.after(steps, self.allocate(node, Variable(name, node.type, is_temporary=True), steps).pointer)

    def _address(self, node: ir.AddressOf) -> ir.Expr:
        if isinstance(node.place.type, ArrayType) and not isinstance(node.place, ir.Element | ir.Deref):
            message = "cannot keep a reference to an array variable or field"
            raise CudaCode.ADDRESS_OF_ARRAY.refusal(node.span, message, "pass the array itself")
        self._packing.require_aligned(node.place)
        return map_children(node, self.expression)

    def _intrinsic(self, node: ir.Intrinsic) -> ir.Expr:
        if place := written_place(node):
            self._packing.require_aligned(place)
        return map_children(node, self.expression)

    def _make_struct(self, node: ir.MakeStruct) -> ir.Expr:
        assert isinstance(node.type, StructType)
        values: list[ir.Expr] = []
        for member, value in zip(node.type.fields, node.values, strict=True):
            if member.inline_length is not None:
                values.append(ir.Zero(VOID))
            elif isinstance(value.type, ArrayType):
                values += self.spread(value, abi.all_axes(value.type))
            else:
                values.append(self.expression(value))
        return replace(node, values=tuple(values))

    def _inline_code(self, node: ir.InlineCode) -> ir.Expr:
        operands = [
            self.spread(operand, [])[0] if isinstance(operand.type, ArrayType) else self.expression(operand)
            for operand in node.operands
        ]
        return replace(node, operands=tuple(operands))

    def _call(self, node: ir.Call) -> ir.Expr:
        arguments = self._arguments(node.function, node.arguments)
        call = ir.Call(node.type, self.symbols.function(node.function), arguments, span=node.span)
        places = referenced_places(node)
        if misaligned := [place for place in places if self._packing.is_misaligned(place)]:
            return self._call_on_copy(call, misaligned[0], is_only_reference=len(places) == 1)
        return call

    def _call_on_copy(self, call: ir.Call, place: ir.Expr, is_only_reference: bool) -> ir.Expr:
        """Passes an aligned copy of a packed field, or refuses the call if the copy would change its meaning."""
        reads, writes, written = self._calls.of(call.function)
        # Copying back could undo what another thread wrote meanwhile.
        is_private = (variable := variable_of(place)) is not None and not variable.by_reference
        can_tell = writes or (written and (reads or not is_private)) or may_keep_references(call.function)
        if can_tell or not is_only_reference or isinstance(place.type, ArrayType):
            self._packing.require_aligned(place)
        steps: list[ir.Stmt] = []
        arguments: list[ir.Expr] = []
        for parameter, argument in zip(call.function.parameters, call.arguments, strict=True):
            if parameter.by_reference and self._packing.is_misaligned(argument):
                field, index = self.pinned(argument, steps, against_stores=True), len(arguments)
                arguments.append(field)
            else:
                arguments.append(self.held(argument, steps))
        arguments[index] = copy = into_temporary(field, steps, "aligned")
        call = replace(call, arguments=tuple(arguments))
        if not written:
            return build.after(steps, call)
        result: ir.Expr = ir.Zero(VOID)
        if call.type is VOID:
            steps.append(ir.Evaluate(call, span=call.span))
        else:
            result = into_temporary(call, steps)
        return build.after([*steps, build.assign(field, copy, call.span)], result)

    def _child_launch(self, node: ir.ChildLaunch) -> ir.Expr:
        grid, block = [tuple([self.expression(size) for size in sizes]) for sizes in (node.grid, node.block)]
        arguments = self._arguments(node.kernel, node.arguments)
        return ir.ChildLaunch(node.type, self.symbols.function(node.kernel), grid, block, arguments, span=node.span)

    def _arguments(self, function: Function, arguments: tuple[ir.Expr, ...]) -> tuple[ir.Expr, ...]:
        lowered: list[ir.Expr] = []
        for index, (parameter, argument) in enumerate(zip(function.parameters, arguments, strict=True)):
            steps: list[ir.Stmt] = []
            if parameter.by_reference:
                argument = self._without_needless_copy(function, argument, arguments[index + 1 :])
            needs_copy = parameter.by_reference and not ir.is_place(argument)
            if isinstance(argument.type, ArrayType):
                array = self.parts(argument, [] if function.external else self.uses.axes(parameter), steps)
                first, *rest = (self.frozen(array, steps, always=True) if needs_copy else array).values
            else:
                first, rest = self.expression(argument), []
                if needs_copy and not (not lowered and _takes_temporary_receiver(function, first)):
                    first = into_temporary(first, steps, "copy")
                    self.uses.aliased.update([first.variable] if holds_references(function.result) else [])
            if function.external and parameter.by_reference:
                first = ir.AddressOf(PointerType(first.type), first)
            lowered += [build.after(steps, first), *rest]
        return tuple(lowered)

    def _without_needless_copy(self, function: Function, argument: ir.Expr, later: tuple[ir.Expr, ...]) -> ir.Expr:
        """Drops the defensive copy of a by-reference struct if nothing can change the struct during the call."""
        if not isinstance(argument, ir.Convert) or argument.operand.type is not argument.type:
            return argument
        _, writes, written = self._calls.of(self.symbols.function(function))
        can_tell = writes & MEMORY or written or may_keep_references(function) or do_work(list(later))
        return argument if can_tell or self._packing.is_misaligned(argument.operand) else argument.operand


def _without_value(node: ir.Expr) -> ir.Expr:
    """Turns a statement `x++` into `x += 1` where C++'s `++` does not fit: for an enum, or when it wraps."""
    if isinstance(node, ir.Update) and node.spelling is ir.Spelling.POSTFIX and not has_step_operator(node):
        return replace(node, spelling=ir.Spelling.COMPOUND)
    return node


def _has_label(statements: tuple[ir.Stmt, ...]) -> bool:
    return any(isinstance(statement, ir.Label) for statement in statements)


def _takes_temporary_receiver(function: Function, receiver: ir.Expr) -> bool:
    """Whether a method can be called directly on a temporary, as in `Make().Method()`."""
    is_temporary = isinstance(receiver, ir.Call | ir.MakeStruct | ir.Zero)
    return is_temporary and is_member_function(function) and not holds_references(function.result)
