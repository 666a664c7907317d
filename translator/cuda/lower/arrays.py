"""Splits each array value into its *parts*: a pointer and a length for each axis. We call this *spreading*.

    a = flag ? b : c;      ->      a = flag ? b : c;
                                   aLen0 = flag ? bLen0 : cLen0;

The parts are free of side effects, so they can be repeated. Whatever must happen only once is appended to `steps`,
a list of statements that the caller runs before it uses the parts. A *steady* value is one that never changes.
"""

from abc import ABC, abstractmethod
from dataclasses import replace
from functools import reduce
from math import prod

from translator.analysis.operands import variable_of
from translator.cuda.lower.places import into_temporary, operands_of, with_operands
from translator.cuda.lower.storage import split_storage
from translator.cuda.lower.symbols import ArrayParts, Symbols, members, pointer_to_elements
from translator.cuda.lower.uses import Uses
from translator.ir import abi, build, layout, query
from translator.ir import nodes as ir
from translator.ir.symbols import Variable
from translator.ir.types import INT32, INT64, ArrayType, Scalar
from translator.ir.walk import walk

_WORK = (ir.Assign, ir.Update, ir.Call, ir.Intrinsic, ir.Sequence, ir.ChildLaunch)
_WHOLE_ARRAYS = (ir.Name, ir.GlobalName, ir.Member, ir.Zero, ir.Allocate, ir.Call)
_FIXED = (ir.Literal, ir.ConstantName, ir.Zero, ir.Position, ir.GlobalName)


class ArraySpreader(ABC):
    def __init__(self, uses: Uses, symbols: Symbols) -> None:
        self.uses = uses
        self.symbols = symbols
        self.arrays: dict[Variable, ArrayParts] = {}
        self.storage: set[Variable] = set()
        """The lowered variables that are C arrays."""
        self.lasting: list[ir.Stmt] = []
        """Storage that outlives its block, to be declared at the top of the function."""
        self.nesting = 0
        """Above 0 in code whose declarations end before the function does."""
        self.loops = 0
        """Above 0 in code that may run more than once."""
        self._shaped: set[Variable] = set()
        self._steady: set[Variable] = set()

    @abstractmethod
    def expression(self, node: ir.Expr) -> ir.Expr: ...

    @abstractmethod
    def statements(self, statements: tuple[ir.Stmt, ...]) -> list[ir.Stmt]: ...

    def bind(self, original: Variable, variables: list[Variable]) -> None:
        pointer, *lengths = [build.name(variable) for variable in variables]
        self.arrays[original] = ArrayParts(pointer, dict(zip(self.uses.axes(original), lengths, strict=True)))
        if not original.by_reference and original not in self.uses.reassigned and original not in self.uses.aliased:
            self._steady.update(variables)

    def parts(self, array: ir.Expr, axes: list[int], steps: list[ir.Stmt], name: str = "") -> ArrayParts:
        """The array's pointer and the lengths of `axes`. New storage is named after `name`, if that is given."""
        match array:
            case ir.Name():
                return self.arrays[array.variable].only(axes)
            case ir.GlobalName():
                return self.symbols.global_parts(array.symbol).only(axes)
            case ir.Zero():
                return ArrayParts(ir.Zero(pointer_to_elements(array.type)), dict.fromkeys(axes, build.literal(0)))
            case ir.Member():
                struct = self.pinned(self.expression(array.struct), steps)
                if array.field.inline_length is None:
                    return members(struct, self.symbols.fields(array.field)).only(axes)
                inline = ir.Member(pointer_to_elements(array.type), struct, array.field, span=array.span)
                return ArrayParts(inline, dict.fromkeys(axes, build.literal(array.field.inline_length)))
            case ir.Allocate():
                storage = Variable(f"{name}Storage" if name else "storage", array.type, is_temporary=True)
                return self.allocate(array, storage, steps).only(axes)
            case ir.DynamicShared():
                return _dynamic_shared(array).only(axes)
            case ir.View():
                return self._view(array, steps, name).only(axes)
            case ir.Select():
                return self._select(array, axes, steps)
            case ir.Assign():
                return self.assign(array, steps).only(axes)
            case ir.Sequence():
                steps += self.statements(array.steps)
                return self.parts(array.value, axes, steps, name)
            case ir.Convert():
                source = self.parts(array.operand, axes, steps, name)
                return source._replace(pointer=build.convert(source.pointer, pointer_to_elements(array.type)))
        return self.symbols.unboxed(self.pinned(self.expression(array), steps)).only(axes)

    def spread(self, array: ir.Expr, axes: list[int]) -> list[ir.Expr]:
        """The parts as consecutive operands, such as a call's arguments. The first one carries the steps."""
        steps: list[ir.Stmt] = []
        pointer, *lengths = self.parts(array, axes, steps).values
        return [build.after(steps, pointer), *lengths]

    def element(self, node: ir.Element) -> ir.Element:
        steps: list[ir.Stmt] = []
        array = self.parts(node.array, abi.all_axes(node.array.type)[1:], steps)
        indices = [self.expression(index) for index in node.indices]
        if len(indices) > 1 and not self._keeps_shape(array.pointer):
            if not all(self._is_steady(stride) for stride in array.lengths.values()) and do_work(indices):
                array = self.frozen(array, steps)
            indices = [_flat_index(indices, array.lengths)]
        return ir.Element(node.type, build.after(steps, array.pointer), tuple(indices), span=node.span)

    def assign(self, node: ir.Assign, steps: list[ir.Stmt]) -> ArrayParts:
        """Assigns an array part by part, and returns the target's parts."""
        name = ""
        if isinstance(node.target, ir.Name):
            target, name = self.arrays[node.target.variable], node.target.variable.name
        elif isinstance(node.target, ir.Member):
            struct = self.pinned(self.expression(node.target.struct), steps, against_stores=True)
            target, name = members(struct, self.symbols.fields(node.target.field)), node.target.field.name
        else:
            box = self.pinned(self.expression(node.target), steps, against_stores=True)
            steps.append(build.assign(box, self.expression(node.value), node.span))
            return self.symbols.unboxed(box)
        value = self.parts(node.value, list(target.lengths), steps, name)
        if self._may_disturb(target, node.value, value):
            value = self.frozen(value, steps)
        steps += [build.assign(*pair, node.span) for pair in zip(target.values, value.values, strict=True)]
        return target

    def allocate(self, node: ir.Allocate, named: Variable, steps: list[ir.Stmt], *, shaped: bool = False) -> ArrayParts:
        """Declares a C array with the name of `named`, in a scope that outlasts every use of it."""
        pointer = pointer_to_elements(node.type)
        variable = replace(named, type=pointer)
        extents = [self.expression(extent) for extent in node.extents]
        values = [self.expression(value) for value in node.values]
        if not values and node.space is ir.Space.LOCAL:
            values = [build.zero(pointer.target)]
        is_lasting = node.space is ir.Space.LOCAL and self.nesting > 0 and self.uses.escapes(node)
        if is_lasting and self.loops and len(values) > 1:
            # The values may be read from what the last evaluation left in this very storage.
            values = [self.held(value, steps) for value in values]
        if not extents and node.space is ir.Space.LOCAL and not node.alignment:
            whole = build.name(replace(named, type=pointer.target))
            self.uses.aliased.add(whole.variable)
            if is_lasting:
                self.lasting.append(ir.Declare(whole.variable, span=node.span))
                steps.append(build.assign(whole, values[0], node.span))
            else:
                steps.append(ir.Declare(whole.variable, values[0], span=node.span))
            return ArrayParts(ir.AddressOf(pointer, whole), {})
        declared = extents
        if not extents or not prod(query.allocated_shape(node)):
            declared = [build.literal(1)]
        elif shaped:
            self._shaped.add(variable)
        else:
            declared = [reduce(lambda left, right: build.binary(ir.Op.MULTIPLY, left, right, wraps=False), extents)]
        allocation = replace(node, type=pointer, extents=tuple(declared), values=tuple(values))
        self.storage.add(variable)
        self._steady.add(variable)
        if is_lasting:
            declaration, stores = split_storage(variable, allocation)
            self.lasting.append(declaration)
            steps += stores
        else:
            steps.append(ir.Declare(variable, allocation, span=node.span))
        return ArrayParts(build.name(variable), dict(enumerate(extents)))

    def frozen(self, array: ArrayParts, steps: list[ir.Stmt], *, always: bool = False) -> ArrayParts:
        """Copies the parts that could change into temporaries. With `always`, copies every part."""
        names = ["array", *[abi.length_name("array", axis) for axis in array.lengths]]
        hold = into_temporary if always else self.held
        return array.with_values([hold(part, steps, name) for part, name in zip(array.values, names, strict=True)])

    def _view(self, node: ir.View, steps: list[ir.Stmt], name: str) -> ArrayParts:
        if isinstance(node.base.type, ArrayType):
            base = self.parts(node.base, [], steps, name).pointer
        else:
            base = self.expression(node.base)
        values = [base, *[self.expression(part) for part in (node.offset, *node.extents)]]
        base, offset, *extents = [self.held(value, steps) for value in values] if do_work(values) else values
        pointer = build.convert(base, pointer_to_elements(node.type))
        if not (isinstance(offset, ir.Literal) and offset.value == 0):
            pointer = ir.PointerOffset(pointer.type, pointer, offset, span=node.span)
        return ArrayParts(pointer, dict(enumerate(extents)))

    def _select(self, node: ir.Select, axes: list[int], steps: list[ir.Stmt]) -> ArrayParts:
        condition = self.expression(node.condition)
        branches: list[list[ir.Stmt]] = [[], []]
        self.nesting += 1
        arms = [self.parts(node.if_true, axes, branches[0]), self.parts(node.if_false, axes, branches[1])]
        self.nesting -= 1
        if not any(branches):
            if not isinstance(condition, ir.Name) and (axes or do_work([condition])):
                condition = into_temporary(condition, steps)
            pairs = zip(arms[0].values, arms[1].values, strict=True)
            return arms[0].with_values([ir.Select(first.type, condition, first, second) for first, second in pairs])
        names = ["chosen", *[abi.length_name("chosen", axis) for axis in axes]]
        chosen = [Variable(n, part.type, is_temporary=True) for n, part in zip(names, arms[0].values, strict=True)]
        results: list[ir.Expr] = [build.name(variable) for variable in chosen]
        for branch, arm in zip(branches, arms, strict=True):
            branch += [build.assign(*pair) for pair in zip(results, arm.values, strict=True)]
        steps += [ir.Declare(variable) for variable in chosen]
        steps.append(ir.If(condition, ir.Block(tuple(branches[0])), ir.Block(tuple(branches[1])), span=node.span))
        return arms[0].with_values(results)

    def pinned(self, place: ir.Expr, steps: list[ir.Stmt], *, against_stores: bool = False) -> ir.Expr:
        """Rewrites a place so that repeating it repeats no work. A value that is not a place is copied."""
        operands = operands_of(place)
        if not ir.is_place(place):
            return with_operands(place, iter([into_temporary(operands[0], steps)]))
        if against_stores or do_work(operands):
            return with_operands(place, iter([self.held(operand, steps) for operand in operands]))
        return place

    def held(self, value: ir.Expr, steps: list[ir.Stmt], name: str = "") -> ir.Expr:
        return value if self._is_steady(value) else into_temporary(value, steps, name)

    def _is_steady(self, value: ir.Expr) -> bool:
        return isinstance(value, _FIXED) or (isinstance(value, ir.Name) and value.variable in self._steady)

    def _keeps_shape(self, pointer: ir.Expr) -> bool:
        if isinstance(pointer, ir.GlobalName):
            return self.symbols.keeps_shape(pointer.symbol)
        return isinstance(pointer, ir.Name) and pointer.variable in self._shaped

    def _may_disturb(self, target: ArrayParts, source: ir.Expr, value: ArrayParts) -> bool:
        """Whether storing one part may change the value of a later one."""
        variable = target.pointer.variable if isinstance(target.pointer, ir.Name) else None
        is_private = variable and not variable.by_reference and self.symbols.origins[variable] not in self.uses.aliased
        for index, length in enumerate(value.lengths.values(), 1):
            nodes = list(walk(length))
            if is_private:
                stored = {variable_of(part) for part in target.values[:index]}
                if any(isinstance(node, ir.Name) and node.variable in stored for node in nodes):
                    return True
            elif not isinstance(source, _WHOLE_ARRAYS) or any(
                isinstance(node, ir.Element | ir.Deref) for node in nodes
            ):
                return True
        return False


def do_work(values: list[ir.Expr]) -> bool:
    """Whether any of the values has a side effect or makes a call, and so must be evaluated exactly once."""
    return any(isinstance(node, _WORK) for value in values for node in walk(value))


def _dynamic_shared(node: ir.DynamicShared) -> ArrayParts:
    pointer = pointer_to_elements(node.type)
    length: ir.Expr = build.intrinsic("dynamic_shared_bytes")
    if (size := layout.layout_of(pointer.target).size) > 1:
        length = build.binary(ir.Op.DIVIDE, length, build.literal(size))
    return ArrayParts(build.convert(build.intrinsic("dynamic_shared"), pointer), {0: length})


def _flat_index(indices: list[ir.Expr], strides: dict[int, ir.Expr]) -> ir.Expr:
    """The row-major index. It is 64 bits wide only if an index is, since an array has under 2**31 elements."""
    flat = _narrowest(indices[0])
    for axis, stride in strides.items():
        flat = _within_array(ir.Op.ADD, _within_array(ir.Op.MULTIPLY, flat, stride), _narrowest(indices[axis]))
    return flat


def _narrowest(index: ir.Expr) -> ir.Expr:
    return index.operand if isinstance(index, ir.Convert) and index.operand.type is INT32 else index


def _within_array(op: ir.Op, *operands: ir.Expr) -> ir.Expr:
    is_wide = any(isinstance(operand.type, Scalar) and operand.type.bits == 64 for operand in operands)
    type = INT64 if is_wide else INT32
    left, right = [
        build.convert(operand, type)
        if operand.type is type or isinstance(operand, ir.Literal)
        else ir.Convert(type, operand, wraps=False)
        for operand in operands
    ]
    return build.binary(op, left, right, wraps=False)
