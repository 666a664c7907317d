"""Finds the functions, types and data that some kernels use, directly or through calls."""

from collections.abc import Iterable
from typing import Self

from translator.ir import nodes as ir
from translator.ir.symbols import Constant, Function, Global, Module
from translator.ir.types import ArrayType, EnumType, PointerType, StructType, Type
from translator.ir.walk import walk


class Reach:
    """In each list, an item follows those that it depends on. Within a cycle, the order is that of first use."""

    def __init__(self, roots: Iterable[Function], globals: Iterable[Global] = ()) -> None:
        self.functions: list[Function] = []
        self.structs: list[StructType] = []
        self.enums: list[EnumType] = []
        self.constants: list[Constant] = []
        self.globals: list[Global] = []
        self._seen: set[object] = set()
        for symbol in globals:
            self._add_global(symbol)
        for root in roots:
            self._add_function(root)

    @classmethod
    def of(cls, module: Module) -> Self:
        return cls(module.entry_points, module.globals)

    def has_type(self, type: Type) -> bool:
        return type in self._seen

    def _is_new(self, item: object) -> bool:
        is_new = item not in self._seen
        self._seen.add(item)
        return is_new

    def _add_function(self, function: Function) -> None:
        if not self._is_new(function):
            return
        for type in (function.result, *(parameter.type for parameter in function.parameters)):
            self._add_type(type)
        if function.body:
            self._add_tree(function.body)
        self.functions.append(function)

    def _add_tree(self, root: ir.Node) -> None:
        for node in walk(root):
            if isinstance(node, ir.Expr) and node.type not in self._seen:
                self._add_type(node.type)
            if isinstance(node, ir.Call):
                self._add_function(node.function)
            elif isinstance(node, ir.ChildLaunch):
                self._add_function(node.kernel)
            elif isinstance(node, ir.ConstantName | ir.DeclareConstant):
                self._add_constant(node.constant)
            elif isinstance(node, ir.GlobalName):
                self._add_global(node.symbol)
            elif isinstance(node, ir.Declare):
                self._add_type(node.variable.type)

    def _add_constant(self, constant: Constant) -> None:
        if self._is_new(constant):
            self._add_type(constant.type)
            if constant.definition:
                self._add_tree(constant.definition)
            self.constants.append(constant)

    def _add_global(self, symbol: Global) -> None:
        if self._is_new(symbol):
            self._add_type(symbol.type)
            self.globals.append(symbol)

    def _add_type(self, type: Type) -> None:
        if not self._is_new(type):
            return
        match type:
            case ArrayType(inner) | PointerType(inner):
                self._add_type(inner)
            case EnumType():
                self.enums.append(type)
            case StructType():
                for member in type.fields:
                    self._add_type(member.type)
                self.structs.append(type)
