"""Makes a copy of a kernel that takes the fields of its struct parameters as parameters of their own.

The optimiser understands parameters, so sizes and arrays in a struct are then tuned like any others.

    K(Image image) { image.Pixels[i * image.Width] = 0; }
    K(Image image, float[] imagePixels, int imageWidth) { imagePixels[i * imageWidth] = 0; }

The struct stays, for any use of it as a whole. Helpers that are given the struct are copied in the same way.
"""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from translator.analysis.operands import referenced_places, variable_of, written_place
from translator.ir import build
from translator.ir import nodes as ir
from translator.ir.depth import with_deep_stack
from translator.ir.layout import layout_of
from translator.ir.plan import FieldOf
from translator.ir.symbols import Function, Variable
from translator.ir.types import ArrayType, Scalar, StructType, Type
from translator.ir.walk import map_children, rewrite, walk
from translator.passes.copying import copy_of, doubled_shared_arrays

_MOST_STRUCT_BYTES = 1024
"""Fields are passed twice, and all of a kernel's parameters must fit in 4 KB."""


class FieldsApart(NamedTuple):
    function: Function
    fields: tuple[FieldOf, ...]
    """What feeds each of the parameters that were added."""


@with_deep_stack
def with_fields_apart(kernel: Function) -> FieldsApart:
    """Gives the kernel itself if there is nothing to gain."""
    types = [each.type for each in kernel.parameters if isinstance(each.type, StructType)]
    if not kernel.body or sum(layout_of(type).size for type in types) > _MOST_STRUCT_BYTES:
        return FieldsApart(kernel, ())
    copier = _Copier(kernel)
    parts = {
        each: FieldOf(number, ())
        for number, each in enumerate(kernel.parameters)
        if copier.is_worth_splitting(kernel, each)
    }
    copy = copier.copy(kernel, parts) if parts else None
    if copy and copy.fields and not doubled_shared_arrays(kernel, copy.function):
        return copy
    return FieldsApart(kernel, ())


class _Copier:
    """Copies a kernel, and its helpers."""

    def __init__(self, kernel: Function) -> None:
        self._kernel = kernel
        self._copies: dict[object, FieldsApart | None] = {}
        self._trimmed: dict[Function, Function] = {}
        self._is_fixed: dict[Variable, bool] = {}

    def is_worth_splitting(self, function: Function, variable: Variable) -> bool:
        return _holds_sizes(variable.type) and self._never_changes(function, variable)

    def copy(self, function: Function, parts: dict[Variable, FieldOf]) -> FieldsApart | None:
        """`parts` says which part of the kernel's parameters some parameters hold. Gives None in a recursion."""
        key = function, *parts.items()
        if key not in self._copies:
            self._copies[key] = None
            assert function.body
            rewriter = _Rewriter(self, function, parts)
            body = rewriter.visit(function.body)
            assert isinstance(body, ir.Block)
            body = _without_unused(body, set(rewriter.parts))
            parameters = {old: replace(old) for old in [*function.parameters, *rewriter.fields.values()]}
            body = copy_of(body, {old: build.name(new) for old, new in parameters.items()})
            copy = replace(function, parameters=list(parameters.values()), body=body, is_method=False, operator=None)
            self._copies[key] = FieldsApart(copy, tuple(rewriter.fields))
        return self._copies[key]

    def without(self, copy: Function, idle: set[Variable]) -> Function:
        """A copied helper without the parameters that it no longer uses."""
        parameters = [each for each in copy.parameters if each not in idle]
        return self._trimmed.setdefault(copy, replace(copy, parameters=parameters))

    def variable_for(self, field: FieldOf) -> Variable:
        owner = self._kernel.parameters[field.parameter]
        words = [member.name.strip("_") for member in field.path]
        name = owner.name + "".join(word[:1].upper() + word[1:] for word in words)
        return Variable(name, field.type, is_temporary=True, span=owner.span)

    def _never_changes(self, function: Function, variable: Variable) -> bool:
        if variable not in self._is_fixed:
            self._is_fixed[variable] = False
            if function.body:
                self._is_fixed[variable] = not any(self._may_change(node, variable) for node in walk(function.body))
        return self._is_fixed[variable]

    def _may_change(self, node: ir.Node, variable: Variable) -> bool:
        match node:
            case ir.InlineCode():
                return True
            case ir.Member():
                return False  # A store into an inline array leaves the other fields as they are.
            case ir.Call(_, callee, arguments):
                return any(
                    theirs.by_reference and variable_of(given) is variable and not self._never_changes(callee, theirs)
                    for theirs, given in zip(callee.parameters, arguments, strict=True)
                )
        return any(variable_of(place) is variable for place in [written_place(node), *referenced_places(node)])


class _Rewriter:
    """Rewrites one function's body. `fields` collects the parameters that it then needs."""

    def __init__(self, copier: _Copier, function: Function, parts: dict[Variable, FieldOf]) -> None:
        self.fields: dict[FieldOf, Variable] = {}
        self._copier, self._function, self.parts = copier, function, dict(parts)

    def visit(self, node: ir.Node) -> ir.Node:
        match node:
            case ir.Member(Scalar() | ArrayType()) if part := self._part_of(node):
                return build.name(self._parameter_for(part), node.span)
            case ir.Declare(variable, ir.Expr() as value) if part := self._part_of(value):
                if self._copier.is_worth_splitting(self._function, variable):
                    self.parts[variable] = part
            case ir.Call():
                return self._call(node)
        return map_children(node, self.visit)

    def _call(self, call: ir.Call) -> ir.Call:
        callee = call.function
        parts = {
            theirs: part
            for theirs, given in zip(callee.parameters, call.arguments, strict=True)
            if (part := self._part_of(given)) and self._copier.is_worth_splitting(callee, theirs)
        }
        call = map_children(call, self.visit)
        if not parts or not (copy := self._copier.copy(callee, parts)) or not copy.fields:
            return call
        added = [build.name(self._parameter_for(field), call.span) for field in copy.fields]
        # The struct itself is passed only if the copy still uses it.
        assert copy.function.body
        used, given = _named_in(copy.function.body), [*call.arguments, *added]
        idle = {
            new for old, new in zip(callee.parameters, copy.function.parameters, strict=False) if old in parts
        } - used
        arguments = [each for each, new in zip(given, copy.function.parameters, strict=True) if new not in idle]
        return replace(call, function=self._copier.without(copy.function, idle), arguments=tuple(arguments))

    def _part_of(self, node: ir.Expr) -> FieldOf | None:
        match node:
            case ir.Name():
                return self.parts.get(node.variable)
            case ir.Member() if node.field.inline_length is None and (whole := self._part_of(node.struct)):
                return FieldOf(whole.parameter, (*whole.path, node.field))
        return None

    def _parameter_for(self, field: FieldOf) -> Variable:
        if field not in self.fields:
            self.fields[field] = self._copier.variable_for(field)
        return self.fields[field]


def _named_in(body: ir.Block) -> set[Variable]:
    return {node.variable for node in walk(body) if isinstance(node, ir.Name)}


def _without_unused(body: ir.Block, copies: set[Variable]) -> ir.Block:
    """Drops the declarations of those local copies of a struct that nothing reads any more."""
    unused = copies - _named_in(body)

    def prune(node: ir.Node) -> ir.Node:
        if not isinstance(node, ir.Block):
            return node
        kept = [each for each in node.statements if not (isinstance(each, ir.Declare) and each.variable in unused)]
        return node if len(kept) == len(node.statements) else replace(node, statements=tuple(kept))

    pruned = rewrite(body, prune)
    return body if pruned is body else _without_unused(pruned, copies)


def _holds_sizes(type: Type) -> bool:
    """Whether it is a struct with an integer or an array in it."""
    members = [each.type for each in type.fields if each.inline_length is None] if isinstance(type, StructType) else []
    is_ours = isinstance(type, StructType) and not type.external
    return is_ours and any(
        isinstance(member, ArrayType) or (isinstance(member, Scalar) and member.is_integer) or _holds_sizes(member)
        for member in members
    )
