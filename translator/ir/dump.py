"""The IR as text, for `--emit ir` and golden tests. A `%` after an operator means that it wraps round."""

from collections import Counter
from dataclasses import fields
from enum import Enum

from translator.ir import nodes as ir
from translator.ir.builtins.row import Builtin
from translator.ir.layout import layout_of
from translator.ir.query import is_integer
from translator.ir.reach import Reach
from translator.ir.symbols import Constant, Function, Global, Module, Variable
from translator.ir.types import Field, Type

_INDENT = "  "


def dump(module: Module) -> str:
    reach = Reach.of(module)
    text = _Dumper()
    for enum in reach.enums:
        members = ", ".join(f"{member.name} = {member.value}" for member in enum.members)
        text.lines.append(f"enum {enum.name}: {enum.underlying} {{{members}}}")
    for struct in reach.structs:
        layout = layout_of(struct)
        text.lines.append(f"struct {struct.name}: {layout.size} bytes")
        for member, offset in zip(struct.fields, layout.offsets, strict=True):
            inline = "" if member.inline_length is None else f" of {member.inline_length}"
            text.lines.append(f"{_INDENT}{member.name}: {member.type}{inline} at {offset}")
    for constant in reach.constants:
        text.lines.append(f"constant {text.name(constant)}: {constant.type} = {constant.value}")
    for symbol in reach.globals:
        kind = "constant memory" if symbol.host_writable else "table"
        text.lines.append(f"{kind} {text.name(symbol)}: {symbol.type} shape {symbol.shape} = {symbol.values}")
    for function in reach.functions:
        text.function(function)
    for kernel, variants in module.variants.items():
        for variant in variants:
            text.lines += ["", f"plan {text.name(kernel)} -> {text.name(variant.function)}"]
            text.lines += [f"{_INDENT}if {condition}" for condition in variant.conditions]
            text.lines += [f"{_INDENT}{part} {getattr(variant, part)}" for part in ("grid", "block", "extra_arguments")]
    return "\n".join(text.lines).lstrip("\n") + "\n"


class _Dumper:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self._names: dict[object, str] = {}
        self._uses: Counter[tuple[object, str]] = Counter()
        self._function: Function | None = None

    def name(self, symbol: Variable | Constant | Global | Function | ir.Target) -> str:
        """Symbols that share a name are numbered."""
        if symbol not in self._names:
            key = (self._function if isinstance(symbol, Variable | ir.Target) else None, symbol.name)
            self._uses[key] += 1
            self._names[symbol] = symbol.name + (f"#{self._uses[key]}" if self._uses[key] > 1 else "")
        return self._names[symbol]

    def function(self, function: Function) -> None:
        self._function = function
        kind = "external" if function.external else "kernel" if function.is_kernel else "function"
        parameters = ", ".join(self._declared(parameter) for parameter in function.parameters)
        self.lines += ["", f"{kind} {self.name(function)}({parameters}) -> {function.result}"]
        if function.body:
            self._statements(function.body.statements, _INDENT)

    def _declared(self, variable: Variable) -> str:
        return f"{'ref ' if variable.by_reference else ''}{self.name(variable)}: {variable.type}"

    def _statements(self, statements: tuple[ir.Stmt, ...], indent: str) -> None:
        for statement in statements:
            if not isinstance(statement, ir.BlankLine):
                self._statement(statement, indent)

    def _statement(self, statement: ir.Stmt, indent: str) -> None:
        def section(head: str, statements: tuple[ir.Stmt, ...]) -> None:
            self.lines.append(indent + head)
            self._statements(statements, indent + _INDENT)

        match statement:
            case ir.Block():
                section("block", statement.statements)
            case ir.If():
                section(f"if {self._show(statement.condition)}", statement.then.statements)
                if statement.otherwise:
                    section("else", statement.otherwise.statements)
            case ir.While() | ir.DoWhile():
                keyword = "while" if isinstance(statement, ir.While) else "do while"
                section(f"{keyword} {self._show(statement.condition)}", statement.body.statements)
            case ir.For():
                head = [self._show(part) for part in (statement.setup, statement.condition, statement.steps)]
                section(f"for {'; '.join(head)}", statement.body.statements)
            case ir.Switch():
                self.lines.append(f"{indent}switch {self._show(statement.value)}")
                for case in statement.cases:
                    section(f"case {self._show(case.labels)}{' default' if case.is_default else ''}", case.statements)
            case _:
                self.lines.append(indent + self._show(statement))

    def _show(self, item: object) -> str:
        match item:
            case Builtin() | Field():
                return item.name
            case tuple():
                return f"[{', '.join([self._show(part) for part in item])}]"
            case Variable() | Constant() | Global() | Function() | ir.Target():
                return self.name(item)
            case ir.Node():
                return self._node(item)
            case Enum():
                return item.name.lower()
        return ascii(item)

    def _node(self, node: ir.Node) -> str:
        show = self._show
        match node:
            case ir.Literal():
                return f"{node.value}:{node.type}"
            case ir.Name(_, symbol) | ir.ConstantName(_, symbol) | ir.GlobalName(_, symbol):
                return show(symbol)
            case ir.Position():
                return f"{node.register}.{'xyz'[node.axis]}"
            case ir.Element():
                return show(node.array) + show(node.indices)
            case ir.Member():
                return f"{show(node.struct)}.{node.field.name}"
            case ir.Binary():
                return f"({show(node.left)} {_operator(node, node.type)} {show(node.right)})"
            case ir.Unary():
                return f"({_operator(node, node.type)} {show(node.operand)})"
            case ir.Convert():
                return f"{node.type}({show(node.operand)})"
            case ir.Assign():
                return f"({show(node.target)} = {show(node.value)})"
            case ir.Update():
                operator = _operator(node, node.operation_type)
                how = "postfix " if node.spelling is ir.Spelling.POSTFIX else ""
                return f"({how}{show(node.target)} {operator}= {show(node.value)} in {node.operation_type})"
            case ir.Call(_, callee, arguments) | ir.Intrinsic(_, callee, arguments):
                return f"{show(callee)}({show(arguments)[1:-1]})"
            case ir.Declare():
                return f"declare {self._declared(node.variable)}" + (f" = {show(node.value)}" if node.value else "")
            case ir.Evaluate():
                return show(node.expression)
        parts = [getattr(node, item.name) for item in fields(node) if item.compare]
        return f"{type(node).__name__}({', '.join([show(part) for part in parts if part is not None])})"


def _operator(node: ir.Binary | ir.Unary | ir.Update, type: Type) -> str:
    can_wrap = is_integer(type) and node.op in ir.OVERFLOWING
    return f"{node.op}%" if can_wrap and node.wraps else node.op
