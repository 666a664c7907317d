"""Passes an array of a struct as one array for each field, so that a kernel fetches only the fields that it uses.

    Move(Particle[] p) { p[i].x += p[i].speed; }    ->    Move(float[] p_x, float[] p_speed) { p_x[i] += p_speed[i]; }

The arrays of the fields are called *parts*. A helper that is given a split array, or a reference to one of its
elements, gets a copy that takes the parts.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from translator.analysis.operands import written_place
from translator.ir import build
from translator.ir import nodes as ir
from translator.ir.source import Span, whole_file
from translator.ir.symbols import Function, Variable
from translator.ir.types import ArrayType, Field, PointerType, StructType, Type, holds_references
from translator.ir.walk import map_children, walk
from translator.passes.copying import copy_of, doubled_shared_arrays
from translator.support.codes.passes import PassCode
from translator.support.diagnostics import Diagnostic, TranslationError
from translator.support.names import ends_with_name

_Copies = dict[tuple[Function, tuple[bool, ...]], Function]
"""Functions that take parts, by the original and which of its parameters are split."""

_HELP = "index it, take its length, assign it or pass it to a helper; or leave this struct out of --soa"


def struct_of(type: Type) -> StructType | None:
    """What an array's elements are, if they are structs."""
    return type.element if isinstance(type, ArrayType) and isinstance(type.element, StructType) else None


def is_chosen(parameter: Variable, names: Sequence[str]) -> bool:
    struct = struct_of(parameter.type)
    return struct is not None and any(name == struct.name or ends_with_name(struct.source_name, name) for name in names)


def unknown_structs(kernels: Iterable[Function], names: Sequence[str], path: str) -> list[Diagnostic]:
    parameters = [parameter for kernel in kernels for parameter in kernel.parameters]
    known = dict.fromkeys(struct.source_name for each in parameters if (struct := struct_of(each.type)))
    help = f"choose from {', '.join(known)}" if known else ""
    return [
        PassCode.NO_SUCH_STRUCT.at(whole_file(path), f"no kernel takes an array of the struct '{name}'", help)
        for name in names
        if not any(is_chosen(parameter, [name]) for parameter in parameters)
    ]


def split_structs(kernels: Sequence[Function], names: Sequence[str]) -> dict[Function, Function]:
    """Maps each split kernel to its original, which is unchanged. A kernel with nothing to split maps to itself."""
    copies: _Copies = {}
    originals = {
        _split(kernel, tuple(is_chosen(parameter, names) for parameter in kernel.parameters), copies): kernel
        for kernel in kernels
    }
    for split, kernel in originals.items():
        if doubled := doubled_shared_arrays(kernel, split):
            message = "this helper is given both split and whole structs, and each form of it would have its own array"
            raise PassCode.CANNOT_SPLIT.refusal(doubled[0], message, "allocate the array in the kernel, and pass it in")
    return originals


def _split(function: Function, chosen: tuple[bool, ...], copies: _Copies) -> Function:
    if not any(chosen):
        return function
    if (function, chosen) not in copies:
        if not function.body:
            raise _refusal(f"'{function.name}' is hand-written CUDA, which expects whole structs", function.span)
        own = {parameter: replace(parameter) for parameter in function.parameters}
        body = copy_of(function.body, {old: build.name(new) for old, new in own.items()})
        split_parameters = [new for new, is_split in zip(own.values(), chosen, strict=True) if is_split]
        splitter = _Splitter(body, split_parameters, copies)
        parameters = [part for parameter in own.values() for part in splitter.parts.get(parameter, [parameter])]
        is_method = function.is_method and not chosen[0]
        copies[function, chosen] = copy = replace(function, parameters=parameters, is_method=is_method, operator=None)
        copy.body = splitter.rewrite(body)
    return copies[function, chosen]


def _refusal(message: str, span: Span) -> TranslationError:
    return PassCode.CANNOT_SPLIT.refusal(span, message, _HELP)


def _fields(type: Type) -> list[Field]:
    struct = struct_of(type) or type
    assert isinstance(struct, StructType)
    return struct.fields


def _part_type(type: Type, field: Field) -> Type:
    return ArrayType(field.type, type.rank) if isinstance(type, ArrayType) else field.type


class _Splitter:
    def __init__(self, body: ir.Block, parameters: list[Variable], copies: _Copies) -> None:
        self.parts: dict[Variable, list[Variable]] = {}
        self._copies = copies
        self._temporaries: list[ir.Stmt] = []
        for parameter in parameters:
            self._add(parameter)
        flows: list[tuple[Variable, ir.Expr]] = []
        for node in walk(body):
            match node:
                case ir.Declare(variable, ir.Expr() as value) if variable.by_reference or struct_of(variable.type):
                    flows.append((variable, value))
                case ir.Assign(type, ir.Name(_, variable), value) if struct_of(type):
                    flows.append((variable, value))
                case ir.InlineCode():
                    raise _refusal("inserted CUDA may expect whole structs", node.span)
        while found := [variable for variable, value in flows if variable not in self.parts and self._is_split(value)]:
            for variable in found:
                self._add(variable)

    def _add(self, variable: Variable) -> None:
        fields = _fields(variable.type)
        if not fields or any(holds_references(field.type) for field in fields):
            problem = "holds an array or a reference" if fields else "has no fields"
            raise _refusal(f"the struct of '{variable.name}' {problem}, so it cannot be split", variable.span)
        self.parts[variable] = [
            replace(variable, name=f"{variable.name}_{field.name}", type=_part_type(variable.type, field))
            for field in fields
        ]

    def _is_split(self, node: ir.Node) -> bool:
        """Whether it is an array in parts, or a whole element of one."""
        match node:
            case ir.Name():
                return node.variable in self.parts
            case ir.Element():
                return self._is_split(node.array)
            case ir.Select(ArrayType()):
                return self._is_split(node.if_true) or self._is_split(node.if_false)
        return False

    def _parts(self, node: ir.Expr, fields: Sequence[Field]) -> list[ir.Expr]:
        """One expression for each of the fields. They must be evaluated in order, with nothing between them."""
        match node:
            case ir.Name(_, variable) if variable in self.parts:
                every = _fields(node.type)
                return [build.name(self.parts[variable][every.index(field)], node.span) for field in fields]
            case ir.Zero():
                return [ir.Zero(_part_type(node.type, field)) for field in fields]
            case ir.Element():
                indices = [self._shared(index, len(fields)) for index in node.indices]
                return [
                    build.element(array, *[index[number] for index in indices], span=node.span)
                    for number, array in enumerate(self._parts(node.array, fields))
                ]
            case ir.Select():
                conditions = self._shared(node.condition, len(fields))
                arms = zip(
                    conditions, self._parts(node.if_true, fields), self._parts(node.if_false, fields), strict=True
                )
                return [ir.Select(first.type, condition, first, second) for condition, first, second in arms]
        raise _refusal("this is an array of whole structs, but stands where one in parts also does", node.span)

    def _shared(self, operand: ir.Expr, count: int) -> list[ir.Expr]:
        """An operand for each of `count` parts. If it has effects, the first evaluates it and the others reuse that."""
        value = self._expression(operand)
        if count == 1 or not any(written_place(node) or isinstance(node, ir.Call) for node in walk(value)):
            return [value] * count
        held = build.name(Variable("at", value.type, is_temporary=True))
        self._temporaries.append(ir.Declare(held.variable))
        return [ir.Assign(value.type, held, value), *[held] * (count - 1)]

    def rewrite(self, body: ir.Block) -> ir.Block:
        statements = self._statements(body.statements)
        return copy_of(replace(body, statements=(*self._temporaries, *statements)), {})

    def _statements(self, statements: Sequence[ir.Stmt]) -> tuple[ir.Stmt, ...]:
        result: list[ir.Stmt] = []
        for statement in statements:
            match statement:
                case ir.Declare(variable, value) if variable in self.parts:
                    parts = self.parts[variable]
                    values = self._parts(value, _fields(variable.type)) if value else [None] * len(parts)
                    result += [ir.Declare(*pair, span=statement.span) for pair in zip(parts, values, strict=True)]
                case ir.Evaluate(ir.Assign(_, target) as assignment) if self._is_split(target):
                    result += self._assignment(assignment)[0]
                case _:
                    new = self._visit(statement)
                    assert isinstance(new, ir.Stmt)
                    result.append(new)
        return tuple(result)

    def _assignment(self, node: ir.Assign) -> tuple[list[ir.Stmt], ir.Expr]:
        """The statements of an assignment, and its value. The stores come last, since one could change an index."""
        steps: list[ir.Stmt] = []

        def held(value: ir.Expr, name: str) -> ir.Expr:
            steps.append(ir.Declare(variable := Variable(name, value.type, is_temporary=True), value))
            return build.name(variable)

        fields, target = _fields(node.type), node.target
        if isinstance(node.type, ArrayType):
            values = self._parts(node.value, fields)
            if isinstance(node.value, ir.Select):
                values = [held(value, "chosen") for value in values]
            whole = node.target
        else:
            if isinstance(target, ir.Element):
                if not isinstance(target.array, ir.Name):
                    raise _refusal("an array in parts must be in a variable to have a struct stored in it", node.span)
                target = replace(target, indices=tuple(held(self._expression(index), "at") for index in target.indices))
            whole = held(self._expression(node.value), "whole")
            values = [ir.Member(field.type, whole, field) for field in fields]
        stores = [build.assign(*pair, node.span) for pair in zip(self._parts(target, fields), values, strict=True)]
        return [*steps, *stores], whole

    def _expression(self, node: ir.Expr) -> ir.Expr:
        new = self._visit(node)
        assert isinstance(new, ir.Expr)
        return new

    def _visit(self, node: ir.Node) -> ir.Node:
        match node:
            case ir.Block() | ir.Case():
                return replace(node, statements=self._statements(node.statements))
            case ir.Sequence():
                return replace(node, steps=self._statements(node.steps), value=self._expression(node.value))
            case ir.For():
                return replace(map_children(replace(node, setup=()), self._visit), setup=self._statements(node.setup))
            case ir.Member(_, struct, field) if self._is_split(struct):
                return self._parts(struct, [field])[0]
            case ir.Extent(_, array) if self._is_split(array):
                return replace(node, array=self._parts(array, _fields(array.type)[:1])[0])
            case ir.Binary(_, _, ir.DataPointer(_, array), ir.Zero()) if self._is_split(array):
                first = self._parts(array, _fields(array.type)[:1])[0]
                pointer = PointerType(_fields(array.type)[0].type)
                return replace(node, left=ir.DataPointer(pointer, first), right=ir.Zero(pointer))
            case ir.Call():
                return self._call(node)
            case ir.Assign(StructType(), target) if self._is_split(target):
                steps, whole = self._assignment(node)
                return ir.Sequence(node.type, tuple(steps), whole, span=node.span)
            case ir.AddressOf(_, place) if self._is_split(place):
                raise _refusal("a struct in parts has no address", node.span)
            case ir.Expr(StructType() as struct) if self._is_split(node):
                return ir.MakeStruct(struct, tuple(self._parts(node, struct.fields)), span=node.span)
            case ir.Expr() if self._is_split(node):
                raise _refusal("an array in parts cannot be used in this way", node.span)
        return map_children(node, self._visit)

    def _call(self, call: ir.Call) -> ir.Call:
        chosen: list[bool] = []
        arguments: list[ir.Expr] = []
        for parameter, argument in zip(call.function.parameters, call.arguments, strict=True):
            is_reference = parameter.by_reference or isinstance(argument.type, ArrayType)
            chosen.append(is_reference and self._is_split(argument))
            arguments += self._parts(argument, _fields(argument.type)) if chosen[-1] else [self._expression(argument)]
        return replace(call, function=_split(call.function, tuple(chosen), self._copies), arguments=tuple(arguments))
